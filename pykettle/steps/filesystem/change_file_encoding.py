import codecs
from collections.abc import Iterable
from pathlib import Path

from pykettle.engine import RowStep, setting, step
from pykettle.errors import KettleError
from pykettle.files.moving import refuse_same
from pykettle.files.paths import shown
from pykettle.files.streams import replacing
from pykettle.values import BadValue, Layout, Row, charsets


@step("ChangeFileEncoding")
class ChangeFileEncoding(RowStep):
    """Writes the file that a field names in another encoding."""

    source_field: str = setting("filenamefield", role="input_field")
    target_field: str = setting("targetfilenamefield", role="input_field")
    source_encoding: str = setting("sourceencoding", variables=True)
    target_encoding: str = setting("targetencoding", variables=True)
    creates_folder: bool = setting("createparentfolder")
    adds_source: bool = setting("addsourceresultfilenames")
    adds_target: bool = setting("addtargetresultfilenames")

    error_code = "ChangeFileEncoding001"

    def prepare(self, incoming: Layout) -> None:
        for name in (self.source_field, self.target_field):
            incoming.index(name)
        if not self.target_encoding:
            raise KettleError("it names no encoding to write")

    def apply_row(self, row: Row) -> Iterable[Row]:
        names = self.value(row, self.source_field), self.value(row, self.target_field)
        if not all(names):
            raise KettleError(f"the field {self.target_field if names[0] else self.source_field} is empty")
        source, target = self.path(names[0]), self.path(names[1], writing=True)
        if not isinstance(target, Path):  # a remote file is emptied as soon as it is opened for writing
            refuse_same(source, target)
        if self.creates_folder:
            target.parent.mkdir(parents=True, exist_ok=True)
        elif not target.parent.is_dir():
            raise KettleError(f"the folder of {shown(target)} does not exist")
        try:
            with replacing(target) as file:
                file.writelines(self._encoded(self._texts(source)))
        except UnicodeDecodeError as error:
            bad = error.object[error.start : error.end].hex(" ")
            encoding = charsets.codec(self.source_encoding)
            raise KettleError(f"{shown(source)}: the bytes {bad} are not {encoding} text") from None
        except BadValue as error:
            raise KettleError(f"{shown(source)}: {error}") from None
        for path in [source] * self.adds_source + [target] * self.adds_target:
            self.add_result_file(path, "File was used by a Change file encoding step")
        yield row

    def _texts(self, source: Path) -> Iterable[str]:
        codec = charsets.codec(self.source_encoding)
        with source.open("rb") as file:
            data = file.read(2**20)
            if codec in ("utf-16", "utf-32") and not data.startswith((b"\xff\xfe", b"\xfe\xff", codecs.BOM_UTF32_BE)):
                codec += "-be"
            decoder = codecs.getincrementaldecoder(codec)(charsets.errors())
            while data:
                self.stop.check()
                yield decoder.decode(data)
                data = file.read(2**20)
            yield decoder.decode(b"", final=True)

    def _encoded(self, texts: Iterable[str]) -> Iterable[bytes]:
        mark = None  # of the byte order, which each encoded piece begins with
        for text in filter(None, texts):
            if mark is None:
                one, two = (charsets.encode(sample, self.target_encoding) for sample in ("a", "aa"))
                yield (mark := one[: 2 * len(one) - len(two)])
            yield charsets.encode(text, self.target_encoding)[len(mark) :]
