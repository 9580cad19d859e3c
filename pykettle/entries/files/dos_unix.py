from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pykettle.engine import Result, Settings, entry, setting
from pykettle.entries.files.file_entry import ManyFilesEntry
from pykettle.files.line_ends import with_line_ends
from pykettle.files.listing import wildcard
from pykettle.files.paths import url_of
from pykettle.files.streams import replacing

_LINE_ENDS = {"dostounix": b"\n", "unixtodos": b"\r\n"}


class Conversion(Settings):
    name: str = setting("source_filefolder", variables=True, role="writes_file")
    mask: str = setting("wildcard", variables=True)  # over a file's whole URL
    direction: Literal["guess", "dostounix", "unixtodos"] = setting("ConversionType")


@entry("DOS_UNIX_CONVERTER")
class DosUnixConverter(ManyFilesEntry):
    """Changes the line ends of files, in place. Left to guess, it gives each file the kind that it does not have."""

    lines: list[Conversion] = setting("fields/field")
    from_rows: bool = setting("arg_from_previous")
    deep: bool = setting("include_subfolders")
    condition: Literal["success_if_no_errors", "success_when_at_least", "success_if_error_files_less"] = setting(
        "success_condition"
    )
    limit: int = setting("nr_errors_less_than", default=10, variables=True)
    adds: Literal["nothing", "all_filenames", "only_processed_filenames", "only_error_filenames"] = setting(
        "resultfilenames"
    )

    def is_hopeless(self) -> bool:
        if self.condition == "success_if_error_files_less":
            return self._files - self.successes >= self.limit
        return self.condition == "success_if_no_errors" and self.failures > 0

    def has_succeeded(self) -> bool:
        return self.successes >= self.limit if self.condition == "success_when_at_least" else not self.is_hopeless()

    def execute(self, result: Result) -> None:
        self._files = 0
        super().execute(result)
        result.lines.written, result.lines.rejected = self.successes, self._files - self.successes
        if result.ok:
            result.succeed()

    def work(self, result: Result) -> None:
        for name, mask, direction in self.lines_or_rows(self.lines, result if self.from_rows else None, 3):
            paths = []
            with self.attempt():
                self.named(name, writing=True)
                source, matches = self.existing(name), wildcard(mask)
                paths = [
                    path for path in self.files_at(source, "", self.deep) if path == source or matches(url_of(path))
                ]
            for path in paths:
                before = self.successes
                with self.attempt():
                    self._files += 1
                    self._convert(path, _LINE_ENDS.get(direction.lower()) or self._guess(path))
                    self.successes += 1
                wanted = "only_processed_filenames" if self.successes > before else "only_error_filenames"
                if self.adds in ("all_filenames", wanted):
                    self.add_file(result, path)

    def _chunks(self, path: Path) -> Iterator[bytes]:
        with path.open("rb") as file:
            while chunk := file.read(2**20):
                self.stop.check()
                yield chunk

    def _guess(self, path: Path) -> bytes | None:
        """None for a file that is no text."""
        is_dos, last = True, b""
        for chunk in self._chunks(path):
            if b"\0" in chunk:
                return None
            chunk, last = last + chunk, b"\r" * chunk.endswith(b"\r")
            is_dos = is_dos and chunk.count(b"\r") - len(last) == chunk.count(b"\r\n") == chunk.count(b"\n")
        return b"\n" if is_dos else b"\r\n"

    def _convert(self, path: Path, line_end: bytes | None) -> None:
        if not line_end:
            self.log.basic(f"The file [{path.name}] is no text, so it stays as it is")
            return
        # A remote file is emptied as soon as it is opened for writing.
        chunks = self._chunks(path) if isinstance(path, Path) else [path.read_bytes()]
        with replacing(path) as file:
            file.writelines(with_line_ends(chunks, line_end))
