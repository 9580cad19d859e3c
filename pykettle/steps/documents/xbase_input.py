from collections.abc import Iterator
from pathlib import Path

from pykettle.engine import LayoutUnknown, setting, step
from pykettle.errors import KettleError
from pykettle.files.paths import shown, url_of
from pykettle.steps.documents.dbase import Table
from pykettle.steps.file_list import FileLine, FileListStep, assembled, numbers
from pykettle.values import Batch, Field, Layout, Type


@step("XBaseInput")
class XBaseInput(FileListStep):
    """Reads dBase (.dbf) files."""

    file_name: str = setting("file_dbf", variables=True, role="reads_file")
    encoding: str = setting("charset_name", default="ISO-8859-1")
    limit: int = setting("limit")
    numbers_rows: bool = setting("add_rownr")
    row_number_field: str = setting("field_rownr")
    includes_name: bool = setting("include")
    file_field: str = setting("include_field")
    names_from_rows: bool = setting("accept_filenames")
    name_field: str = setting("accept_field")
    names_step: str = setting("accept_stepname")

    def layout(self, incoming: Layout) -> Layout:
        raise LayoutUnknown("the fields are those of the file")

    def open(self) -> None:
        self._listed = [] if self.names_from_rows else self.list_files([FileLine(name=self.file_name)]).found
        if not self._listed and not self.names_from_rows:
            raise KettleError(f"there is no file {shown(self.path(self.file_name))}")

    def produce(self) -> Iterator[Batch]:
        self._layout: Layout | None = None
        rows = self.stream(self.names_step) if self.names_from_rows else ()
        for path in self._listed or (path for path, _ in self.named_files(self.name_field, rows)):
            self.start_file(path)
            try:
                yield from self._read(path)
            except KettleError as error:
                raise KettleError(f"{shown(path)}: {error}") from None
            if 0 < self.limit <= self.counters.input:
                return

    def _read(self, path: Path) -> Iterator[Batch]:
        numbered = self.numbers_rows and bool(self.row_number_field)
        with path.open("rb") as file:
            table = Table(file, self.encoding)
            added = [Field(self.row_number_field, Type.INTEGER, 10, 0)] * numbered
            added += [Field(self.file_field, length=100)] * self.includes_name
            layout = Layout().add(*(column.field for column in table.columns), *added)
            self._layout = self._layout or layout
            if [field.type for field in layout] != [field.type for field in self._layout]:
                raise KettleError("its fields differ from those of the first file")
            for columns in table.blocks(self.batch_rows(layout)):
                size, first = len(columns[0]), self.counters.input + 1
                batch = assembled(
                    self._layout,
                    size,
                    [*columns, *[numbers(first, size)] * numbered, *[url_of(path)] * self.includes_name],
                )
                batch = batch.slice(0, self.limit - first + 1) if self.limit > 0 else batch
                self.counters.input += batch.size
                yield batch
                if 0 < self.limit <= self.counters.input:
                    return
