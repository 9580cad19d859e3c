"""Entries that ask a question about files and change none."""

from pathlib import Path

from pykettle.engine import Result, entry, setting
from pykettle.engine.waiting import Timer
from pykettle.entries.files.file_entry import FileEntry, ManyFilesEntry
from pykettle.files.listing import wildcard

_OLD_ERROR_COUNTS = "KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES"


@entry("FILE_EXISTS")
class FileExists(FileEntry):
    """True if a file or folder exists."""

    filename: str = setting("filename", variables=True, role="reads_file")

    def execute(self, result: Result) -> None:
        result.ok = self.named(self.filename).exists()


@entry("FILES_EXIST")
class FilesExist(ManyFilesEntry):
    """True if all of several files or folders exist."""

    names: list[str] = setting("fields/field/name", variables=True, role="reads_file")

    ignores = ("filename",)

    def work(self, result: Result) -> None:
        for name in self.names:
            with self.attempt():
                self.successes += self.named(name).exists()
        if self.variables.get(_OLD_ERROR_COUNTS, "").upper() == "Y":
            self.failures = len(self.names) - self.successes

    def has_succeeded(self) -> bool:
        return self.successes == len(self.names)


@entry("FOLDER_IS_EMPTY")
class FolderIsEmpty(FileEntry):
    """True if a folder holds no file, or none that matches."""

    folder: str = setting("foldername", variables=True, role="reads_file")
    deep: bool = setting("include_subfolders")
    uses_mask: bool = setting("specify_wildcard")
    mask: str = setting("wildcard", variables=True)

    def execute(self, result: Result) -> None:
        folder = self.folder_for_files(self.named(self.folder), create=False)
        matches = wildcard(self.mask if self.uses_mask else "")
        result.ok = not any(matches(path.name) and path.is_file() for path in self.below(folder, self.deep))
        result.errors = int(self.variables.get(_OLD_ERROR_COUNTS, "").upper() == "Y")
        if result.ok:
            result.lines.input = sum(path.is_dir() for path in self.below(folder, deep=True))


@entry("FILE_COMPARE")
class FileCompare(FileEntry):
    """True if two files hold the same bytes."""

    first: str = setting("filename1", variables=True, role="reads_file")
    second: str = setting("filename2", variables=True, role="reads_file")
    adds_to_result: bool = setting("add_filename_result")

    def execute(self, result: Result) -> None:
        paths = self.existing(self.first), self.existing(self.second)
        result.ok = self.hold_the_same(*paths)
        for path in paths if self.adds_to_result else ():
            self.add_file(result, path, "File was read by a File compare entry")


@entry("WAIT_FOR_FILE")
class WaitForFile(FileEntry):
    """Waits until a file exists and, if asked, has stopped growing."""

    filename: str = setting("filename", variables=True, role="reads_file")
    timeout_seconds: int = setting("maximum_timeout", variables=True)  # 0 is for ever
    cycle_seconds: int = setting("check_cycle_time", default=60, variables=True)
    succeeds_on_timeout: bool = setting("success_on_timeout")
    waits_for_size: bool = setting("file_size_check")
    adds_to_result: bool = setting("add_filename_result")

    def execute(self, result: Result) -> None:
        path, cycle = self.named(self.filename), self.cycle_seconds if self.cycle_seconds > 0 else 60
        self.log.basic(f"Waiting for file [{path}]")
        if not self._appears(path, cycle):
            self.log.basic(f"Didn't detect file [{path}] before timeout")
            result.ok = self.succeeds_on_timeout
            return
        size = -1
        while self.waits_for_size and size != (size := path.stat().st_size):
            self.run.service(Timer).wait(self, cycle)
        if self.adds_to_result and path.is_file():
            self.add_file(result, path, "File was found by a Wait for file entry")
        result.ok = True

    def _appears(self, path: Path, cycle: int) -> bool:
        timer = self.run.service(Timer)
        deadline = timer.seconds() + (self.timeout_seconds if self.timeout_seconds > 0 else float("inf"))
        while not path.exists():
            if (left := deadline - timer.seconds()) <= 0:
                return False
            timer.wait(self, min(cycle, left))
        return True
