"""What the two steps that write workbooks share."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from pykettle.errors import KettleError, Unsupported, explain
from pykettle.files.paths import shown
from pykettle.steps.file_output import FileOutputStep
from pykettle.steps.workbooks.cells import cell_values, width_of
from pykettle.values import Batch, Field, Layout, Type


class WorkbookLocks:
    """Steps that write sheets of one workbook take turns, so that none undoes another's work."""

    def __init__(self, run: object) -> None:
        self.of: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)


class WorkbookOutput(FileOutputStep):
    """Holds a file's rows, and writes them when the last has come: the old file stays whole until then."""

    def choose(self, incoming: Layout) -> list[tuple[int, Type]]:
        """The fields to hold, each with the type of its cells."""
        raise NotImplementedError

    def cell_values(self, batch: Batch, at: int, type: Type) -> pl.Series:
        return cell_values(batch, at, type)

    def save(self, path: Path) -> None:
        raise NotImplementedError

    @property
    def rows_in_a_file(self) -> int:
        return self.split_every

    def open(self) -> None:
        self.incoming, self.held = Layout(), self.spool()
        self.target_file: Path | None = None
        self._split = 0

    def start(self) -> None:
        self.target_file = self.start_file(self.with_extension(self.stem(self._split)))
        self._split += 1

    def prepare(self, incoming: Layout) -> None:
        self._chosen = self.choose(incoming)
        self._cells = Layout(Field("", type) for _, type in self._chosen)
        if not self.target_file:
            self.start()

    def write(self, batch: Batch) -> None:
        cells = Batch.of(self._cells, (self.cell_values(batch, at, type) for at, type in self._chosen), batch.size)
        while cells.size:
            if self.held.rows == self.rows_in_a_file > 0:
                self._save()
                self.start()
            room = self.rows_in_a_file - self.held.rows if self.rows_in_a_file > 0 else cells.size
            self.held.append(cells.slice(0, room))
            cells = cells.slice(room)
        self.counters.output += batch.size

    def finish(self) -> None:
        if not self.target_file and not self.waits_for_rows:
            self.start()
        if self.target_file:
            self._save()

    def _save(self) -> None:
        assert self.target_file
        with self.run.service(WorkbookLocks).of[self.target_file], _naming(self.target_file):
            self.save(self.target_file)
        self.held.close()
        self.held = self.spool()

    def frames(self) -> Iterator[pl.DataFrame]:
        for batch in self.held:
            for part in batch.split(4096):
                self.stop.check()
                yield part.frame

    def widths(self, titles: list[str], formats: list[str]) -> list[float]:
        widths = [width_of(pl.Series([title]), "") for title in titles]
        for batch in self.held:
            widths = list(map(max, widths, map(width_of, batch.frame, formats)))
        return widths


def check_sheet_name(name: str) -> None:
    if not 0 < len(name) <= 31 or re.search(r"[\x00-\x1f\\/*?:\[\]]|^'|'$", name):
        raise KettleError(f"{name!r} cannot name a sheet: a name has 1 to 31 characters, and none of \\ / * ? : [ ]")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except Unsupported:
        raise
    except (KettleError, OSError) as error:
        raise KettleError(f"cannot write {shown(path)}: {explain(error)}") from None
