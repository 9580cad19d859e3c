"""Runs of neighbouring rows with equal keys, which is all that a group is to Kettle's streaming steps."""

from functools import reduce
from operator import or_

import polars as pl

from pykettle.values import Batch
from pykettle.values.columns import changes
from pykettle.values.compare import Keys


def run_starts(keys: pl.DataFrame) -> pl.Series:
    """True for the first row, and for each whose keys differ from those of the row before."""
    return pl.concat([pl.Series([True]), reduce(or_, map(changes, keys))], rechunk=True).head(keys.height)


class Runs:
    """Follows the runs of a stream from batch to batch. Give it each batch once."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self._last: tuple[object, ...] | None = None
        self.count = 0

    def starts(self, batch: Batch) -> pl.Series:
        """True for each row that begins a run."""
        keys = self._keys.of(batch)
        starts = run_starts(keys).scatter(0, keys.row(0) != self._last)
        self._last = keys.row(-1)
        self.count += int(starts.sum())
        return starts

    def numbers(self, batch: Batch) -> pl.Series:
        """Each row's run, counted from 0 at the start of the stream."""
        before = self.count
        return (self.starts(batch).cast(pl.Int64).cum_sum() + (before - 1)).set_sorted()


class PlaceInRun:
    """Counts the rows of each run from 0, from batch to batch."""

    def __init__(self) -> None:
        self._next = 0

    def of(self, starts: pl.Series) -> pl.Series:
        rows = pl.int_range(len(starts), eager=True)
        places = rows - rows.set(~starts, None).forward_fill().fill_null(-self._next)
        self._next = places[-1] + 1
        return places
