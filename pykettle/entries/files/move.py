from pathlib import Path
from typing import Literal

from pykettle.engine import Result, entry, setting
from pykettle.entries.files.copy import TransferEntry
from pykettle.entries.files.file_entry import TolerantEntry
from pykettle.entries.stamps import NameStamp, inserted, stamp
from pykettle.errors import KettleError
from pykettle.files.listing import wildcard
from pykettle.files.moving import refuse_same

_UNIQUE_MASK = "ddMMyyyy_HHmmssSSS"


class SpareStamp(NameStamp):
    adds_date: bool = setting("add_moved_date")
    adds_time: bool = setting("add_moved_time")
    uses_mask: bool = setting("SpecifyMoveFormat")
    mask: str = setting("moved_date_time_format")
    before_extension: bool = setting("AddMovedDateBeforeExtension")


@entry("MOVE_FILES")
class MoveFiles(TransferEntry, TolerantEntry):
    """Moves files, or the matching files of folders."""

    name_stamp: NameStamp = setting(".")
    flattens: bool = setting("DoNotKeepFolderStructure")
    moves_empty_folders: bool = setting("move_empty_folders")
    simulates: bool = setting("simulate")
    if_exists: Literal["do_nothing", "overwrite_file", "unique_name", "delete_file", "move_file", "fail"] = setting(
        "iffileexists"
    )
    # With "move_file", a file whose destination is taken goes to a spare folder.
    spare_folder: str = setting("destinationFolder", variables=True, role="writes_file")
    creates_spare_folder: bool = setting("create_move_to_folder")
    spare_stamp: SpareStamp = setting(".")
    if_spare_exists: Literal["do_nothing", "overwrite_file", "unique_name", "fail"] = setting("ifmovedfileexists")

    def removes_sources(self) -> bool:
        return True

    def work(self, result: Result) -> None:
        if self.if_exists == "move_file":
            self.folder_for_files(self.named(self.spare_folder, writing=True), self.creates_spare_folder)
        super().work(result)
        result.lines.written = self.successes

    def transfer(self, source: Path, destination: Path, mask: str, result: Result) -> None:
        if not source.is_dir():
            target = destination / source.name if destination.is_dir() else destination
            if not self._place(source, target, result):  # for a single file, unlike a folder's, that is an error
                raise KettleError(f"{source} was not moved to {target}, which exists already")
            return
        matches = wildcard(mask)
        for path in list(self.below(source, self.deep)):
            target = destination / (path.name if self.flattens else path.relative_to(source))
            with self.attempt():
                if not path.is_dir() and matches(path.name):
                    self._place(path, target, result)
                elif self.deep and self.moves_empty_folders and not mask and not self.simulates:
                    self._move_emptied_folder(path, target, destination)

    def _move_emptied_folder(self, folder: Path, target: Path, destination: Path) -> None:
        if not (folder.is_symlink() or destination.is_relative_to(folder) or any(folder.iterdir())):
            target.mkdir(parents=True, exist_ok=True)
            folder.rmdir()

    def _place(self, source: Path, target: Path, result: Result) -> bool:
        """Whether the file counts as moved."""
        now = self.run.now()
        target = target.with_name(self.name_stamp.applied(target.name, now))
        action, counts = self.if_exists if target.exists() else "overwrite_file", True
        if action == "unique_name":
            target = target.with_name(
                inserted(target.name, stamp(now, _UNIQUE_MASK), self.spare_stamp.before_extension)
            )
        elif action == "move_file":
            target = self.path(self.spare_folder) / self.spare_stamp.applied(target.name, now)
            action, counts = (self.if_spare_exists, True) if target.exists() else ("overwrite_file", False)
            if action == "unique_name":
                target = target.with_name(f"{target.name}_{stamp(now, _UNIQUE_MASK)}")
        if action == "fail" or (action == "unique_name" and target.exists()):
            raise KettleError(f"{source} was not moved to {target}, which exists already")
        if action == "do_nothing":
            return False
        if action == "delete_file":
            refuse_same(source, target)
            if not self.simulates:
                source.unlink()
        else:
            if not self.simulates:
                self.move_file(source, target)
            if self.adds_to_result and self.if_exists not in ("fail", "do_nothing"):  # as in Kettle
                self.add_file(result, target)
        self.successes += counts
        return counts
