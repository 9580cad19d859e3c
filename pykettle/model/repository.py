"""A file repository: a folder whose jobs and transformations name each other by their path below it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pykettle.model.connection import ConnectionDefinition
from pykettle.model.xml import read_xml


@dataclass(frozen=True)
class Repository:
    root: Path
    name: str = ""  # if the run was started with one

    def find(self, name: str) -> Path:
        """The file or folder at a repository path. Case counts only where it has to, as in a database repository."""
        path = self.root
        for part in filter(None, name.replace("\\", "/").split("/")):
            if path.is_dir() and not (path / part).exists():
                part = next((each.name for each in sorted(path.iterdir()) if each.name.lower() == part.lower()), part)
            path = path.parent if part == ".." else path / part
        return path

    def directory_of(self, file: Path) -> str | None:
        """A file's folder as a repository path, such as /etl/daily, if the file lies in the repository."""
        if not file.is_relative_to(self.root):
            return None
        return "/" + "/".join(file.parent.relative_to(self.root).parts)

    @cached_property
    def connections(self) -> list[ConnectionDefinition]:
        """Those of the .kdb files in the root. They replace a file's own connections of the same names."""
        return [ConnectionDefinition.from_xml(read_xml(path)) for path in sorted(self.root.glob("*.kdb"))]
