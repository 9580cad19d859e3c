"""Rows that multiply, a batch at a time."""

from collections.abc import Iterator

import polars as pl


def repeats(counts: pl.Series, size: int) -> Iterator[tuple[pl.Series, pl.Series]]:
    """Each position as often as its count says, with the number of the repetition from 0; `size` of them at a time."""
    ends = counts.cum_sum()
    total = int(counts.sum())
    once = total == len(counts) and counts.min() == 1
    for start in range(0, total, size):
        rows = pl.int_range(start, min(start + size, total), eager=True)
        positions = rows if once else ends.search_sorted(rows, side="right")
        yield positions, rows - ends.gather(positions) + counts.gather(positions)
