"""Entries that delete. None acts on a name with an unset variable in it, or follows a link out of its folder."""

from pykettle.engine import Result, entry, setting
from pykettle.entries.arguments import leading_texts
from pykettle.entries.files.file_entry import FileEntry, ManyFilesEntry, MaskedLine, TolerantEntry
from pykettle.errors import KettleError


@entry("DELETE_FILE")
class DeleteFile(FileEntry):
    """Deletes a file, or an empty folder."""

    filename: str = setting("filename", variables=True, role="writes_file")
    fails_if_missing: bool = setting("fail_if_file_not_exists")

    def execute(self, result: Result) -> None:
        path = self.removable(self.filename)
        result.ok = True
        if not path.exists():
            if self.fails_if_missing:
                self.report(KettleError(f"there is no file {path}"))
                result.ok = False
        elif not path.is_dir() or path.is_symlink():
            path.unlink()
        elif any(path.iterdir()):  # Kettle follows the success hop, with an error counted
            self.report(KettleError(f"{path} is a folder that is not empty"))
            result.errors = 1
        else:
            path.rmdir()


class DeletedLine(MaskedLine):
    name: str = setting("name", variables=True, role="writes_file")


@entry("DELETE_FILES")
class DeleteFiles(ManyFilesEntry):
    """Deletes files, or the matching files of folders. What does not exist is no error."""

    lines: list[DeletedLine] = setting("fields/field")
    from_rows: bool = setting("arg_from_previous")
    deep: bool = setting("include_subfolders")

    def work(self, result: Result) -> None:
        if self.from_rows and any(len(batch.layout) < 2 for batch in result.rows):
            self.log.error("nothing is deleted: the result rows need two fields, a name and a wildcard")
            return  # and succeed, as in Kettle
        for name, mask in self.lines_or_rows(self.lines, result if self.from_rows else None, 2):
            with self.attempt():
                if name.strip() and (path := self.removable(name)).exists():
                    for file in self.files_at(path, mask, self.deep):
                        file.unlink(missing_ok=True)


@entry("DELETE_FOLDERS")
class DeleteFolders(TolerantEntry):
    """Deletes folders with all that they hold. Of a link to a folder, only the link goes."""

    folders: list[str] = setting("fields/field/name", variables=True, role="writes_file")
    from_rows: bool = setting("arg_from_previous")

    def work(self, result: Result) -> None:
        names = [name for (name,) in leading_texts(result, 1)] if self.from_rows else self.folders
        for name in filter(None, names):
            with self.attempt():
                self._delete(name)
                self.successes += 1
        result.lines.deleted = self.successes

    def _delete(self, name: str) -> None:
        if not (folder := self.removable(name)).exists():
            return
        self.folder_for_files(folder, create=False)
        for path in [folder] if folder.is_symlink() else [*self.below(folder, deep=True), folder]:
            if path.is_dir() and not path.is_symlink():
                path.rmdir()
            else:
                path.unlink(missing_ok=True)
