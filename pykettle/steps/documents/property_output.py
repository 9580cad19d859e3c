from pathlib import Path

import polars as pl

from pykettle.engine import setting, step
from pykettle.errors import KettleError
from pykettle.files.streams import replacing
from pykettle.model.properties import parse_properties
from pykettle.steps.documents.property_files import comment_lines, in_java_order, property_lines
from pykettle.steps.file_output import FileOutputStep
from pykettle.values import Batch, Layout, Problem, RowErrors, Type, java_text_of


@step("PropertyOutput")
class PropertyOutput(FileOutputStep):
    """Writes a Java properties file. A row whose key has come before is dropped."""

    key_field: str = setting("keyfield", role="input_field")
    value_field: str = setting("valuefield", role="input_field")
    comment: str = setting("comment", variables=True)
    appends: bool = setting("file/append")
    name_in_field: bool = setting("fileNameInField")
    name_field: str = setting("fileNameField", variables=True)
    extension: str = setting("file/extention")
    adds_to_result: bool = setting("file/AddToResult")

    ignores = ("file/haspartno",)

    def open(self) -> None:
        self._name = ""
        self._file: Path | None = None

    def prepare(self, incoming: Layout) -> None:
        if not self.name_in_field:
            self._switch_to(self.with_extension(self.stem()))

    def apply(self, batch: Batch) -> Batch:
        keys, values = batch.text(self.key_field), batch.text(self.value_field).fill_null("")
        RowErrors.check(keys.is_null(), lambda _: Problem(f"the key in field {self.key_field!r} is null"))
        names = batch.text(self.name_field) if self.name_in_field else batch.constant(self._name, Type.STRING)
        kept = []
        for name, key, value in zip(names.to_list(), keys.to_list(), values.to_list(), strict=True):
            if not name:
                raise KettleError(f"field {self.name_field!r} is empty, and should name a file")
            if name != self._name:
                self._switch_to(name)
            kept.append(key not in self._added)
            self._added.setdefault(key, value)
        self.counters.output += sum(kept)
        return batch.filter(pl.Series(kept))

    def _switch_to(self, name: str) -> None:
        self.close()
        path = self.start_file(name)
        self._added: dict[str, str] = {}
        self._earlier = parse_properties(path.read_bytes().decode("latin-1")) if self.appends and path.exists() else {}
        self._name, self._file = name, path

    def close(self) -> None:
        path, self._file = self._file, None
        if path:
            lines = [*comment_lines(self.comment), f"#{java_text_of(self.run.now(), Type.DATE)}"]
            lines += [*property_lines(in_java_order(self._earlier | self._added)), ""]
            with replacing(path) as file:
                file.write(self.variables["line.separator"].join(lines).encode("latin-1"))
