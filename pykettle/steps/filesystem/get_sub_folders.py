from collections.abc import Iterable
from pathlib import Path

from pykettle.engine import setting, step
from pykettle.files.paths import name_of, root_url_of, url_of
from pykettle.steps.file_list import FileLine
from pykettle.steps.filesystem.names import ACCESS_FIELDS, NamesStep, access
from pykettle.values import Batch, Field, Row, Type


@step("GetSubFolders")
class GetSubFolders(NamesStep):
    """Lists the folders below a folder, at any depth."""

    from_rows: bool = setting("foldername_dynamic")
    name_field: str = setting("foldername_field", variables=True)

    def added_fields(self) -> list[Field]:
        names = [Field(name, length=500) for name in ("folderName", "short_folderName", "path")]
        return [*names, *ACCESS_FIELDS, Field("uri"), Field("rooturi"), Field("childrens", Type.INTEGER, 10, 0)]

    def paths(self, row: Batch | None) -> Iterable[Path]:
        lines = [FileLine(name=self.substitute(row.text(self.name_field)[0] or ""))] if row else self.files
        listing = self.list_files((line.with_(subfolders=True) for line in lines), lambda path: path.is_dir())
        listing.check()
        return [path for path in listing.found if path.is_dir()]

    def describe(self, path: Path) -> Row:
        names = name_of(path), path.name, name_of(path.parent)
        return *names, *access(path), url_of(path), root_url_of(path), len(list(path.iterdir()))
