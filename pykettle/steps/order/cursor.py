"""Reading several sorted streams side by side."""

import itertools
from collections.abc import Iterable, Sequence

import polars as pl

from pykettle.steps.order.runs import run_starts
from pykettle.values import Batch
from pykettle.values.compare import Keys


class Cursor:
    """The rows of a stream that have been read and not yet used, with their keys."""

    def __init__(self, batches: Iterable[Batch], keys: Keys) -> None:
        self._batches, self.by = iter(batches), keys
        self.ended = False
        self.size = 0
        self.rows: Batch
        self.keys: pl.DataFrame

    def fill(self, size: int) -> None:
        """Reads until it holds that many rows, or all."""
        read = []
        missing = size - self.size
        while missing > 0 and not self.ended:
            if batch := next(self._batches, None):
                read.append(batch)
                missing -= batch.size
            self.ended = batch is None
        if read:
            rows = Batch.concat(read)
            keys = self.by.of(rows)
            self.rows = Batch.concat([self.rows, rows]) if self.size else rows
            self.keys = pl.concat([self.keys, keys], rechunk=True) if self.size else keys
            self.size = self.rows.size

    def take(self, size: int) -> tuple[Batch, pl.DataFrame]:
        taken = self.rows.slice(0, size), self.keys.head(size)
        self.rows, self.keys, self.size = self.rows.slice(size), self.keys.slice(size), self.size - size
        return taken


def joint_ranks(frames: Sequence[pl.DataFrame], keys: Keys) -> list[pl.Series]:
    """For each frame of keys, small numbers that compare among all the frames as the keys do."""
    together = pl.concat(frames, rechunk=True)
    order = keys.order(together)
    ranks = pl.zeros(together.height, pl.Int64, eager=True).scatter(order, run_starts(together[order]).cum_sum())
    starts = itertools.accumulate((frame.height for frame in frames), initial=0)
    return [ranks.slice(start, frame.height) for start, frame in zip(starts, frames, strict=False)]
