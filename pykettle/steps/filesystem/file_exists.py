from collections.abc import Iterable

from pykettle.engine import RowStep, setting, step
from pykettle.errors import KettleError
from pykettle.values import Field, Layout, Row, Type


@step("FileExists")
class FileExists(RowStep):
    """Adds whether the file or folder that a field names exists."""

    name_field: str = setting("filenamefield", role="input_field")
    result_field: str = setting("resultfieldname", variables=True)
    includes_type: bool = setting("includefiletype")
    type_field: str = setting("filetypefieldname", variables=True)
    adds_to_result: bool = setting("addresultfilenames")

    error_code = "FileExistsO01"  # with a letter O, as Kettle has it

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(Field(self.result_field, Type.BOOLEAN), *[Field(self.type_field)] * self._tells_type)

    @property
    def _tells_type(self) -> bool:
        return self.includes_type and bool(self.type_field)

    def open(self) -> None:
        if not self.result_field:
            raise KettleError("it has no field for the result")

    def apply_row(self, row: Row) -> Iterable[Row]:
        kind = None
        if (name := self.value(row, self.name_field)) and (path := self.path(name)).exists():
            kind = "folder" if path.is_dir() else "file"
            if self.adds_to_result and kind == "file":
                self.add_result_file(path, "File was found by a File exists step")
        yield (*row, kind is not None, *[kind] * self._tells_type)
