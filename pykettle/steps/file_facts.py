"""The "Additional output fields" tab: facts about the file that a row comes from."""

import os
import stat
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pykettle.engine import Settings, setting
from pykettle.files.paths import extension_of, name_of, root_url_of, url_of
from pykettle.values import Field, Type


def is_hidden(path: Path) -> bool:
    if os.name == "nt":
        return bool(getattr(path.stat(), "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN)
    return path.name.startswith(".")


def modified(path: Path) -> int:
    return int(path.stat().st_mtime * 1000)


class FileFacts(Settings):
    """Mixed into a step. Each setting names a field, or is empty."""

    short_name_field: str = setting("shortFileFieldName", variables=True, inject="FILE_SHORT_FILE_FIELDNAME")
    extension_field: str = setting("extensionFieldName", variables=True, inject="FILE_EXTENSION_FIELDNAME")
    folder_field: str = setting("pathFieldName", variables=True, inject="FILE_PATH_FIELDNAME")
    size_field: str = setting("sizeFieldName", variables=True, inject="FILE_SIZE_FIELDNAME")
    hidden_field: str = setting("hiddenFieldName", variables=True, inject="FILE_HIDDEN_FIELDNAME")
    modified_field: str = setting(
        "lastModificationTimeFieldName", variables=True, inject="FILE_LAST_MODIFICATION_FIELDNAME"
    )
    uri_field: str = setting("uriNameFieldName", variables=True, inject="FILE_URI_FIELDNAME")
    root_uri_field: str = setting("rootUriNameFieldName", variables=True, inject="FILE_ROOT_URI_FIELDNAME")

    def fact_fields(self) -> list[Field]:
        return [field for field, _ in self._facts()]

    def facts(self, path: Path) -> list[Any]:
        return [fact(path) for _, fact in self._facts()]

    def _facts(self) -> list[tuple[Field, Callable[[Path], Any]]]:
        facts: list[tuple[Field, Callable[[Path], Any]]] = [
            (Field(self.short_name_field, length=100), lambda path: path.name),
            (Field(self.extension_field, length=100), extension_of),
            (Field(self.folder_field, length=100), lambda path: name_of(path.parent)),
            (Field(self.size_field, Type.INTEGER, 9, 0), lambda path: path.stat().st_size),
            (Field(self.hidden_field, Type.BOOLEAN), is_hidden),
            (Field(self.modified_field, Type.DATE), modified),
            (Field(self.uri_field, length=100), url_of),
            (Field(self.root_uri_field, length=100), root_url_of),
        ]
        return [(field, fact) for field, fact in facts if field.name.strip()]
