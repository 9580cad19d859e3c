from collections.abc import Iterable

from pykettle.engine import RowStep, setting, step
from pykettle.errors import KettleError
from pykettle.files.moving import is_locked
from pykettle.values import Field, Layout, Row, Type


@step("FileLocked")
class FileLocked(RowStep):
    """Adds whether the file that a field names is locked. On Linux that means that its folder may not be written."""

    name_field: str = setting("filenamefield", role="input_field")
    result_field: str = setting("resultfieldname")
    adds_to_result: bool = setting("addresultfilenames")

    error_code = "FileLocked001"

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(Field(self.result_field, Type.BOOLEAN))

    def open(self) -> None:
        if not self.result_field:
            raise KettleError("it has no field for the result")

    def prepare(self, incoming: Layout) -> None:
        incoming.index(self.name_field)

    def apply_row(self, row: Row) -> Iterable[Row]:
        path = self.path(name) if (name := self.value(row, self.name_field)) else None
        if path and self.adds_to_result:
            self.add_result_file(path, "File was checked by a File locked step")
        yield (*row, bool(path and is_locked(path)))
