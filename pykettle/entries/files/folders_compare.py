from pathlib import Path
from typing import Literal

from pykettle.engine import Result, entry, setting
from pykettle.entries.files.file_entry import FileEntry
from pykettle.files.listing import wildcard


@entry("FOLDERS_COMPARE")
class FoldersCompare(FileEntry):
    """True if two folders hold the same names, in whichever subfolders, or if two files hold the same bytes."""

    first: str = setting("filename1", variables=True, role="reads_file")
    second: str = setting("filename2", variables=True, role="reads_file")
    deep: bool = setting("include_subfolders")
    only: Literal["all", "only_files", "only_folders", "specify"] = setting("compareonly")
    mask: str = setting("wildcard")
    compares_sizes: bool = setting("compare_filesize")
    compares_contents: bool = setting("compare_filecontent")

    def execute(self, result: Result) -> None:
        first, second = self.existing(self.first), self.existing(self.second)
        if first.is_dir() and second.is_dir():
            ones, others = self._chosen(first), self._chosen(second)
            result.ok = len(ones) == len(others) and all(map(self._agree, ones, others))
        else:
            result.ok = first.is_file() and second.is_file() and self.hold_the_same(first, second)

    def _chosen(self, folder: Path) -> list[Path]:
        matches = wildcard(self.mask if self.only == "specify" else "")
        left_out = {"only_files": True, "only_folders": False}.get(self.only)
        paths = (path for path in self.below(folder, self.deep) if matches(path.name) and path.is_dir() != left_out)
        return sorted(paths, key=lambda path: path.name)

    def _agree(self, one: Path, other: Path) -> bool:
        if one.name != other.name or one.is_dir() != other.is_dir():
            return False
        if one.is_dir():
            return True
        if self.compares_sizes and one.stat().st_size != other.stat().st_size:
            return False
        return not self.compares_contents or self.hold_the_same(one, other)
