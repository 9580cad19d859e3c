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
        self.original: Path | None = None  # what `copy` is a copy of
        self.folder = self.copy  # where relative names start; it lies deeper if the files reach into ../
        self._scratch = scratch
        for folder in (self.copy, self.temporary, self.private):
            folder.mkdir(parents=True, exist_ok=True)

    def fill(self, original: Path, home: Path) -> None:
        self.original, room = original, MOST_BYTES
        files = []
        for folder, subfolders, names in os.walk(original, followlinks=True):
            here = Path(folder)
            subfolders[:] = [
                name for name in subfolders if home.is_relative_to(here / name) or self._wants(here / name)
            ]
            self.copy_of(here).mkdir(exist_ok=True)
            for file in filter(Path.is_file, map(here.joinpath, names)):
                if (room := room - file.stat().st_size) < 0:
                    raise KettleError(f"{original} holds over {MOST_BYTES >> 20} MB; set `root` to a smaller folder")
                files.append(file)
        for file in files:
            shutil.copy2(file, self.copy_of(file))  # a link's content, so that nothing is written through it
        self.folder = self.copy_of(home)

    def copy_of(self, path: Path) -> Path:
        if not (self.original and path.is_relative_to(self.original)):
            raise KettleError(f"{path} lies outside {self.original}, which is what the test copies; set `root`")
        return self.copy / path.relative_to(self.original)

    def inside(self, name: str) -> Path:
        if not (path := Path(os.path.normpath(self.folder / name))).resolve().is_relative_to(self.copy.resolve()):
            raise KettleError(f"{name} lies outside the test's folder")
        return path

    def add(self, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            (path := self.inside(name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def state(self) -> dict[str, tuple[int, int]]:
        """Each file's size and time, by its name from `folder`."""
        found = {path: path.stat() for path in sorted(self.copy.rglob("*")) if path.is_file()}
        return {
            Path(os.path.relpath(path, self.folder)).as_posix(): (status.st_size, status.st_mtime_ns)
            for path, status in found.items()
        }

    @property
    def placeholders(self) -> dict[str, str]:
        """What to show in place of the paths that differ from run to run."""
        shown = {self.folder: "<folder>", self.temporary: "<tmp>"}
        shown.setdefault(self.copy, "<root>")
        return {path.as_posix(): placeholder for path, placeholder in shown.items()}

    def _wants(self, folder: Path) -> bool:
        loops = folder.is_symlink() and folder.parent.resolve().is_relative_to(folder.resolve())
        return not (folder.name.startswith(".") or folder.name in _NOT_COPIED or folder == self._scratch or loops)
