"""What steps that read a list of files share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from pykettle.engine import Settings, SourceStep, setting
from pykettle.errors import KettleError
from pykettle.files.listing import in_order, walk, wildcard
from pykettle.files.paths import shown
from pykettle.model.xml import Element
from pykettle.values import Batch, Layout


class FileLine(Settings):
    """A file, or a folder with wildcards."""

    name: str = setting("name", variables=True, role="reads_file", inject="FILENAME")
    wildcard: str = setting("filemask", variables=True, inject="FILEMASK")
    exclude: str = setting("exclude_filemask", variables=True, inject="EXCLUDE_FILEMASK")
    required: bool = setting("file_required", inject="FILE_REQUIRED")
    subfolders: bool = setting("include_subfolders", inject="INCLUDE_SUBFOLDERS")


def file_lines(inject: str = "FILENAME_LINES", kind: type[FileLine] = FileLine) -> Any:
    """Declares the list. Its lines have no element of their own: the nth of each tag under <file> make up the nth."""
    paths = {name: f"file/{declared.paths[0]}" for name, declared in FileLine.declared.items()}

    def read(step: Element) -> list[FileLine]:
        lines: list[dict[str, Any]] = [{} for _ in step.findall(paths["name"])]
        for name, path in paths.items():
            for line, element in zip(lines, step.findall(path), strict=False):
                line[name] = FileLine.declared[name].from_text(element.text)
        return [kind(**line) for line in lines]

    return setting(*paths.values(), read=read, inject=inject)


@dataclass
class Listing:
    found: list[Path] = field(default_factory=list)
    missing: list[Path] = field(default_factory=list)  # required, and not there
    empty: list[Path] = field(default_factory=list)  # required folders in which nothing matches

    @property
    def complete(self) -> bool:
        return not self.missing and not self.empty

    def check(self) -> None:
        faults = [f"the required file {shown(path)} does not exist" for path in self.missing]
        faults += [f"nothing matches in the required folder {shown(path)}" for path in self.empty]
        if faults:
            raise KettleError("; ".join(faults))


class FileListStep(SourceStep):
    """Reads the files of its grid, or those that incoming rows name."""

    files: list[FileLine] = file_lines()
    adds_to_result: bool = setting("add_to_result_filenames", default=True, inject="ADD_FILES_TO_RESULT")

    def list_files(
        self, lines: Iterable[FileLine] | None = None, wanted: Callable[[Path], bool] = lambda path: path.is_file()
    ) -> Listing:
        """By default, the grid's. `wanted` chooses among what a folder holds."""
        listing = Listing()
        for line in self.files if lines is None else lines:
            if not line.name:
                continue
            path = self.path(line.name)
            if path.is_dir():
                matches, found = wildcard(line.wildcard, line.exclude), []
                for each in walk(path, line.subfolders):
                    self.stop.check()
                    if matches(each.name) and wanted(each):
                        found.append(each)
                listing.found = in_order(listing.found + found)  # Kettle sorts the earlier lines' files too
                listing.empty += [path] * (line.required and not found)
            elif path.exists():
                listing.found.append(path)
            elif line.required:
                listing.missing.append(path)
        return listing

    def named_files(
        self, field: str, rows: Iterable[Batch] | None = None, adapt: Callable[[str], str] = str
    ) -> Iterator[tuple[Path, Batch]]:
        """The file that each incoming row names in a field, and that row as a batch of one."""
        for batch in self.input if rows is None else rows:
            for name, row in zip(batch.text(field), batch.split(1), strict=True):
                if not name:
                    raise KettleError(f"field {field!r} is empty, and should name a file")
                yield self.path(adapt(name)), row

    def start_file(self, path: Path) -> None:
        self.stop.check()
        self.log.detailed(f"Opening file: {shown(path)}")
        if self.adds_to_result:
            self.add_result_file(path, "File was read by a step")


def assembled(layout: Layout, size: int, parts: Iterable[Any], before: Batch | None = None) -> Batch:
    """A batch whose columns are the fields of one row `before`, if given, and then parts: columns or single values."""
    columns = [column.new_from_index(0, size) for column in before.frame] if before else []
    for part, dtype in zip(parts, layout.dtypes[len(columns) :], strict=True):
        columns.append(part if isinstance(part, pl.Series) else pl.Series([part], dtype=dtype).new_from_index(0, size))
    return Batch.of(layout, columns, size)


def numbers(first: int, size: int) -> pl.Series:
    return pl.int_range(first, first + size, eager=True)
