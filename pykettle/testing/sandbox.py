"""The test's folder: a copy of the files under test, which a run may change as it likes."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from pykettle.errors import KettleError

MOST_BYTES = 500 * 2**20
_NOT_COPIED = ("__pycache__", "node_modules", "snapshots", "venv")


class Sandbox:
    def __init__(self, scratch: Path) -> None:
        self.copy, self.temporary, self.private = scratch / "files", scratch / "tmp", scratch / "databases"
        self.original = Path()
        self._scratch, self._filled = scratch, False
        for folder in (self.copy, self.temporary, self.private):
            folder.mkdir(parents=True, exist_ok=True)

    def fill(self, original: Path, file: Path, more: Mapping[str, bytes]) -> Path:
        """Copies a folder, the first time only, and adds more files. Gives the copy of `file`."""
        if not self._filled:
            self.original, self._filled = original, True
            self._copy()
        if not file.is_relative_to(self.original):
            raise KettleError(f"{file} lies outside {self.original}, which is what the test copies; set `root`")
        for name, content in more.items():
            if not (path := self.copy / name).resolve().is_relative_to(self.copy.resolve()):
                raise KettleError(f"{name} lies outside the test's folder")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return self.copy / file.relative_to(self.original)

    def state(self) -> dict[str, tuple[int, int]]:
        """Each file's size and time, by its name within the copy."""
        found = {path: path.stat() for path in sorted(self.copy.rglob("*")) if path.is_file()}
        return {path.relative_to(self.copy).as_posix(): (s.st_size, s.st_mtime_ns) for path, s in found.items()}

    @property
    def placeholders(self) -> dict[str, str]:
        """What to show in place of the paths that differ from run to run."""
        return {self.copy.as_posix(): "<folder>", self.temporary.as_posix(): "<tmp>"}

    def _copy(self) -> None:
        room = MOST_BYTES
        for folder, subfolders, names in os.walk(self.original, followlinks=True):
            here = Path(folder)
            subfolders[:] = [name for name in subfolders if self._is_copied(here / name)]
            (target := self.copy / here.relative_to(self.original)).mkdir(exist_ok=True)
            for name in (name for name in names if (here / name).is_file()):
                if (room := room - (here / name).stat().st_size) < 0:
                    raise KettleError(
                        f"{self.original} holds over {MOST_BYTES >> 20} MB; set `root` to a smaller folder"
                    )
                shutil.copy2(here / name, target / name)  # a link's content, so that nothing is written through it

    def _is_copied(self, folder: Path) -> bool:
        loops = folder.is_symlink() and folder.parent.resolve().is_relative_to(folder.resolve())
        return not (folder.name.startswith(".") or folder.name in _NOT_COPIED or folder == self._scratch or loops)
