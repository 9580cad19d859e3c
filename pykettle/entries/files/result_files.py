"""Entries that work on the result's list of files."""

from pathlib import Path
from typing import Literal

from pykettle.engine import Result, entry, setting
from pykettle.entries.files.file_entry import FileEntry, ManyFilesEntry, MaskedLine, TolerantEntry
from pykettle.entries.stamps import NameStamp
from pykettle.errors import KettleError
from pykettle.files.listing import wildcard


@entry("ADD_RESULT_FILENAMES")
class AddResultFiles(ManyFilesEntry):
    """Adds files, or the matching files of folders, to the result."""

    lines: list[MaskedLine] = setting("fields/field")
    from_rows: bool = setting("arg_from_previous")
    deep: bool = setting("include_subfolders")
    clears_first: bool = setting("delete_all_before")

    def work(self, result: Result) -> None:
        if self.clears_first:
            result.files = {}
        for name, mask in self.lines_or_rows(self.lines, result if self.from_rows else None, 2):
            with self.attempt():
                for path in self.files_at(self.existing(name), mask, self.deep):
                    self.add_file(result, path)


class ChoosesResultFiles(FileEntry):
    uses_masks: bool = setting("specify_wildcard")
    mask: str = setting("wildcard", variables=True)
    exclude_mask: str = setting("wildcardexclude", variables=True)

    ignores = ("foldername",)

    def is_chosen(self, path: Path) -> bool:
        return not self.uses_masks or wildcard(self.mask, self.exclude_mask)(path.name)


@entry("DELETE_RESULT_FILENAMES")
class DeleteResultFiles(ChoosesResultFiles):
    """Takes files off the result's list: all, or those that match and exist. The files themselves stay."""

    def execute(self, result: Result) -> None:
        for path in list(result.files):
            if self.is_chosen(path) and (not self.uses_masks or path.exists()):
                del result.files[path]
        result.ok = True


@entry("COPY_MOVE_RESULT_FILENAMES")
class ProcessResultFiles(ChoosesResultFiles, TolerantEntry):
    """Copies, moves or deletes the result's files."""

    action: Literal["copy", "move", "delete"] = setting("action")
    destination: str = setting("destination_folder", variables=True, role="writes_file")
    creates_folder: bool = setting("CreateDestinationFolder")
    overwrites: bool = setting("OverwriteFile")
    name_stamp: NameStamp = setting(".")
    unlists_source: bool = setting("RemovedSourceFilename")
    lists_destination: bool = setting("AddDestinationFilename")

    def work(self, result: Result) -> None:
        if self.action != "delete":
            self.folder_for_files(self.named(self.destination, writing=True), self.creates_folder)
        for path in list(result.files):
            with self.attempt():
                if not path.exists():
                    raise KettleError(f"the result's file {path} does not exist")
                if self.is_chosen(path):
                    self._process(path, result)
        result.lines.written = 0  # Kettle counts no successes here, so "at least" is never met

    def _process(self, path: Path, result: Result) -> None:
        if self.action != "copy":
            self.run.permit("write", str(path))
        if self.action == "delete":
            path.unlink()
            del result.files[path]
            return
        target = self.path(self.destination) / self.name_stamp.applied(path.name, self.run.now())
        if self.overwrites or not target.exists():
            (self.copy_file if self.action == "copy" else self.move_file)(path, target)
            if self.unlists_source:
                del result.files[path]
            if self.lists_destination:
                self.add_file(result, target)
