from pykettle.engine import Result, entry, setting
from pykettle.entries.files.file_entry import ManyFilesEntry, MaskedLine
from pykettle.errors import KettleError
from pykettle.files.moving import is_locked


@entry("CHECK_FILES_LOCKED")
class CheckFilesLocked(ManyFilesEntry):
    """True if none of several files is locked. On Linux that says only that their folders may be written."""

    lines: list[MaskedLine] = setting("fields/field")
    from_rows: bool = setting("arg_from_previous")
    deep: bool = setting("include_subfolders")

    def work(self, result: Result) -> None:
        for name, mask in self.lines_or_rows(self.lines, result if self.from_rows else None, 2):
            for path in self.files_at(self.path(name), mask, self.deep) if name else ():
                if is_locked(path):
                    raise KettleError(f"the file {path} is locked")
