"""From a file's cells to typed columns."""

from collections.abc import Callable, Iterable

import polars as pl

from pykettle.values import RowErrors

Failures = dict[int, dict[int, str]]  # a row -> a column -> what is wrong there


def converted(conversions: Iterable[Callable[[], pl.Series]]) -> tuple[list[pl.Series], Failures]:
    """The column of each conversion, with null for the values that fail, and those failures in row order."""
    columns: list[pl.Series] = []
    failures: Failures = {}
    for at, conversion in enumerate(conversions):
        try:
            columns.append(conversion())
        except RowErrors as error:
            assert error.partial is not None
            columns.append(error.partial)
            for row, problem in error.problems.items():
                failures.setdefault(row, {})[at] = problem.message
    return columns, dict(sorted(failures.items()))


def without(rows: Iterable[int], size: int) -> pl.Series:
    """A filter that keeps the other rows."""
    return ~pl.int_range(size, eager=True).is_in(list(rows))


class Repeater:
    """The Repeat option: a null takes the value of the row before."""

    def __init__(self) -> None:
        self._last: dict[int, pl.Series] = {}

    def fill(self, at: int, column: pl.Series) -> pl.Series:
        if at in self._last:
            filled = pl.concat([self._last[at], column]).forward_fill().slice(1)
        else:
            filled = column.forward_fill()
        if len(filled):
            self._last[at] = filled.tail(1)
        return filled
