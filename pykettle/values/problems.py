"""Failures that belong to single rows, and so can take an error hop."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl

from pykettle.errors import KettleError


@dataclass(frozen=True)
class Problem:
    """What an error hop tells about a row."""

    message: str
    field: str | None = None
    code: str | None = None  # None takes the step's own
    count: int = 1


class BadValue(KettleError):
    """One value cannot be converted or computed."""


class RowErrors(KettleError):
    """Every row of a batch that fails at one point of a step, by position.

    The step's shape sets these rows aside and tries the others again, so raise all of them at once. Positions are
    those of the batch: to leave rows out of a conversion, make them null rather than filtering them away.
    """

    def __init__(self, problems: dict[int, Problem]) -> None:
        self.problems = problems
        super().__init__(problems[min(problems)].message)

    @classmethod
    def check(cls, bad: pl.Series, problem: Callable[[int], Problem]) -> None:
        """Raises for the rows where `bad` is true, if there are any."""
        if bad.any():
            raise cls({row: problem(row) for row in bad.arg_true()})


def map_distinct(
    column: pl.Series, function: Callable[[Any], Any], dtype: pl.DataType, field: str | None = None
) -> pl.Series:
    """Calls a Python function once for each distinct value but null. Its BadValues become RowErrors."""
    # Floats go by their bits, since 0.0 and -0.0 are equal but print differently.
    keys = column.reinterpret(dtype=pl.Int64) if column.dtype == pl.Float64 else column
    firsts = keys.arg_unique()
    results, failures = [], {}
    for number, value in enumerate(column.gather(firsts).to_list()):
        try:
            results.append(None if value is None else function(value))
        except BadValue as error:
            results.append(None)
            failures[number] = Problem(str(error), field)
    mapped = pl.Series(results, dtype=dtype)
    if len(firsts) == len(column) and not failures:
        return mapped
    numbers = keys.replace_strict(keys.gather(firsts), range(len(firsts)), return_dtype=pl.UInt32)
    if failures:
        RowErrors.check(numbers.is_in(list(failures)), lambda row: failures[numbers[row]])
    return mapped.gather(numbers)
