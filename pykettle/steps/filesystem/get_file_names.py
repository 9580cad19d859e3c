from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pykettle.engine import setting, step
from pykettle.files.paths import extension_of, name_of, root_url_of, url_of
from pykettle.steps.file_list import FileLine
from pykettle.steps.filesystem.names import ACCESS_FIELDS, NamesStep, access
from pykettle.values import Batch, Field, Row, Type


@step("GetFileNames")
class GetFileNames(NamesStep):
    """Lists files and folders by wildcard, with their sizes and times."""

    kinds: Literal["only_files", "only_folders", "all_files"] = setting("filter/filterfiletype")
    allows_none: bool = setting("doNotFailIfNoFile")
    adds_to_result: bool = setting("isaddresult")
    from_rows: bool = setting("filefield")
    name_field: str = setting("filename_Field")
    wildcard_field: str = setting("wildcard_Field")
    exclude_field: str = setting("exclude_wildcard_Field")
    subfolders: bool = setting("dynamic_include_subfolders")

    def added_fields(self) -> list[Field]:
        return [
            *(Field(name, length=500) for name in ("filename", "short_filename", "path", "type")),
            Field("exists", Type.BOOLEAN),
            *ACCESS_FIELDS,
            Field("size", Type.INTEGER, 10, 0),
            *map(Field, ("extension", "uri", "rooturi")),
        ]

    def open(self) -> None:
        if not self.from_rows:
            self._listing = self.list_files(wanted=self._is_wanted)
            if self._listing.found or not self.allows_none:
                self._listing.check()

    def _is_wanted(self, path: Path) -> bool:
        return (self.kinds != "only_folders" and path.is_file()) or (self.kinds != "only_files" and path.is_dir())

    def paths(self, row: Batch | None) -> Iterable[Path]:
        if not row:
            return self._listing.found
        name = self.substitute(row.text(self.name_field)[0] or "")
        wildcard, exclude = (
            self.substitute((field and row.text(field)[0]) or "") for field in (self.wildcard_field, self.exclude_field)
        )
        line = FileLine(name=name, wildcard=wildcard, exclude=exclude, subfolders=self.subfolders)
        return self.list_files([line], self._is_wanted).found

    def describe(self, path: Path) -> Row:
        self.start_file(path)
        kind, size = ("folder", None) if path.is_dir() else ("file", path.stat().st_size)
        names = name_of(path), path.name, name_of(path.parent)
        return *names, kind, True, *access(path), size, extension_of(path), url_of(path), root_url_of(path)
