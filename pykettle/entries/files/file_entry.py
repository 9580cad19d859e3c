"""What the file entries share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Literal

from pykettle.engine import Entry, Result, Settings, setting
from pykettle.engine.variables import unresolved
from pykettle.entries.arguments import leading_texts
from pykettle.errors import KettleError, Unsupported
from pykettle.files.listing import in_order, wildcard
from pykettle.files.moving import copy_file, move_file

_CHUNK_BYTES = 2**20


class FileEntry(Entry):
    def named(self, name: str, writing: bool = False) -> Path:
        if not name.strip():
            raise KettleError("it names no file or folder")
        return self.path(name, writing)

    def existing(self, name: str, removing: bool = False) -> Path:
        path = self.removable(name) if removing else self.named(name)
        if not path.exists():
            raise KettleError(f"there is no file or folder {path}")
        return path

    def removable(self, name: str) -> Path:
        """A path that is about to be deleted, emptied or moved away."""
        if names := unresolved(name):
            raise KettleError(f"nothing is removed from {name}, as the variable {names[0]} is not set")
        path = self.named(name, writing=True)
        if isinstance(path, Path) and path == path.parent:
            raise KettleError(f"nothing is removed from {path}, the root folder; is a variable in the name empty?")
        return path

    def folder_for_files(self, path: Path, create: bool) -> Path:
        if create:
            path.mkdir(parents=True, exist_ok=True)
        if not path.is_dir():
            raise KettleError(f"there is no folder {path}")
        return path

    def below(self, folder: Path, deep: bool) -> Iterator[Path]:
        """Files and folders in order, a folder after what it holds. It never follows a link to another folder."""
        for path in in_order(list(folder.iterdir())):
            self.stop.check()
            if deep and path.is_dir() and not path.is_symlink():
                yield from self.below(path, deep)
            yield path

    def files_at(self, path: Path, mask: str, deep: bool) -> list[Path]:
        """The file itself, or a folder's files whose names match."""
        if not path.is_dir():
            return [path]
        matches = wildcard(mask)
        return [each for each in self.below(path, deep) if matches(each.name) and each.is_file()]

    def add_file(self, result: Result, path: Path, comment: str = "") -> None:
        result.files[path] = self.result_file(path, comment)

    def pour(self, source: IO[bytes], target: IO[bytes]) -> None:
        while chunk := source.read(_CHUNK_BYTES):
            self.stop.check()
            target.write(chunk)

    def hold_the_same(self, one: Path, other: Path) -> bool:
        with one.open("rb") as first, other.open("rb") as second:
            while (same := (chunk := first.read(_CHUNK_BYTES)) == second.read(_CHUNK_BYTES)) and chunk:
                self.stop.check()
        return same

    def copy_file(self, source: Path, target: Path) -> None:
        copy_file(source, target, self.stop.check)

    def move_file(self, source: Path, target: Path) -> None:
        move_file(source, target, self.stop.check)


class _GivenUp(Exception):
    """Too much has failed for the entry to succeed."""


class ManyFilesEntry(FileEntry):
    """Works through many files. One that fails is logged and counted, and the others go on."""

    def work(self, result: Result) -> None:
        """Puts each part that may fail on its own in `with self.attempt()`."""
        raise NotImplementedError

    def is_hopeless(self) -> bool:
        return False

    def has_succeeded(self) -> bool:
        return not self.failures

    def execute(self, result: Result) -> None:
        self.failures = self.successes = 0
        try:
            self.work(result)
            result.ok, result.errors = self.has_succeeded(), self.failures
        except _GivenUp:
            result.fail(self.failures)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        self.stop.check()
        if self.is_hopeless():
            raise _GivenUp
        try:
            yield
        except Unsupported:
            raise
        except (KettleError, OSError) as error:
            self.report(error)
            self.failures += 1

    def lines_or_rows(self, lines: Iterable[Settings], result: Result | None, width: int) -> list[tuple[str, ...]]:
        """The texts of the grid's lines; or, given a result, of its rows, with variables substituted in those too."""
        if result:
            return [tuple(map(self.substitute, row)) for row in leading_texts(result, width)]
        return [tuple(getattr(line, name) for name in line.declared) for line in lines]


class TolerantEntry(ManyFilesEntry):
    """It has a choice of success conditions."""

    condition: Literal[
        "success_if_no_errors", "success_when_at_least", "success_if_errors_less", "success_if_bad_formed_files_less"
    ] = setting("success_condition")
    limit: int = setting("nr_errors_less_than", "limit_folders", "nr_limit", default=10, variables=True)

    def is_hopeless(self) -> bool:
        if self.condition == "success_when_at_least":
            return False
        return self.failures >= (1 if self.condition == "success_if_no_errors" else max(self.limit, 1))

    def has_succeeded(self) -> bool:
        if self.condition == "success_when_at_least":
            return self.successes >= self.limit
        return self.failures <= (0 if self.condition == "success_if_no_errors" else self.limit)


class MaskedLine(Settings):
    name: str = setting("name", "source_filefolder", variables=True, role="reads_file")
    mask: str = setting("filemask", "wildcard", variables=True)


class TransferLine(Settings):
    source: str = setting("source_filefolder", variables=True, role="reads_file")
    destination: str = setting("destination_filefolder", variables=True, role="writes_file")
    mask: str = setting("wildcard", variables=True)

    ignores = ("source_configuration_name", "destination_configuration_name")
