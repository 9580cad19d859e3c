"""Failures that belong to single rows, and so can take an error hop."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl

from pykettle.errors import KettleError

FEW_ROWS = 48  # up to here a loop costs less than starting a few column operations


@dataclass(frozen=True)
class Problem:
    """What an error hop tells about a row."""

    message: str
    field: str | None = None
    code: str | None = None  # None takes the step's own
    count: int = 1


class BadValue(KettleError):
    """One value cannot be converted or computed."""


class BadMask(BadValue):
    """A mask that Java would refuse. As in Kettle, that shows only when a value needs it."""


class RowErrors(KettleError):
    """Every row of a batch that fails at one point of a step, by position.

    The step's shape sets these rows aside and tries the others again, so raise all of them at once. Positions are
    those of the batch: to leave rows out of a conversion, make them null rather than filtering them away.
    """

    def __init__(self, problems: dict[int, Problem], partial: pl.Series | None = None) -> None:
        self.problems = problems
        self.partial = partial  # from a conversion: its result, with null in the bad rows
        super().__init__(problems[min(problems)].message)

    @classmethod
    def check(cls, bad: pl.Series, problem: Callable[[int], Problem]) -> None:
        """Raises for the rows where `bad` is true, if there are any."""
        if bad.any():
            raise cls({row: problem(row) for row in bad.arg_true()})


def map_distinct(
    column: pl.Series,
    function: Callable[[Any], Any],
    dtype: pl.DataType,
    field: str | None = None,
    quick: Callable[[pl.Series], pl.Series] | None = None,
) -> pl.Series:
    """Calls a Python function once for each distinct value but null. Its BadValues become RowErrors.

    `quick` does the same to a whole column, and gives null wherever it is not sure: only those rows are left.
    """
    if len(column) <= FEW_ROWS:
        result, problems = _map_each(column.to_list(), function, dtype, field)
    elif quick is None:
        result, problems = _map_once_each(column, function, dtype, field)
    else:
        result, problems = quick(column), {}
        if result.null_count() > column.null_count():
            left = (result.is_null() & column.is_not_null()).arg_true()
            others, problems = _map_once_each(column.gather(left), function, dtype, field)
            result = result.clone().scatter(left, others) if others.count() else result
            problems = dict(zip(left.gather(list(problems)), problems.values(), strict=True)) if problems else {}
    if problems:
        raise RowErrors(problems, result)
    return result


def map_pairs(a: pl.Series, b: pl.Series, function: Callable[[Any, Any], Any], dtype: pl.DataType) -> pl.Series:
    """Calls a Python function for each row in which neither value is null. Its BadValues become RowErrors."""
    pairs = [None if x is None or y is None else (x, y) for x, y in zip(a.to_list(), b.to_list(), strict=True)]
    result, problems = _map_each(pairs, lambda pair: function(*pair), dtype, None)
    if problems:
        raise RowErrors(problems, result)
    return result


def _map_each(
    values: list[Any], function: Callable[[Any], Any], dtype: pl.DataType, field: str | None
) -> tuple[pl.Series, dict[int, Problem]]:
    results, problems = [], {}
    for row, value in enumerate(values):
        try:
            results.append(None if value is None else function(value))
        except BadValue as error:
            results.append(None)
            problems[row] = Problem(str(error), field)
    return pl.Series(results, dtype=dtype), problems


def _map_once_each(
    column: pl.Series, function: Callable[[Any], Any], dtype: pl.DataType, field: str | None
) -> tuple[pl.Series, dict[int, Problem]]:
    # Floats go by their bits, since 0.0 and -0.0 are equal but print differently.
    keys = column.reinterpret(dtype=pl.Int64) if column.dtype == pl.Float64 else column
    firsts = keys.arg_unique()
    mapped, problems = _map_each(column.gather(firsts).to_list(), function, dtype, field)
    if len(firsts) == len(column):
        return mapped, problems
    numbers = keys.replace_strict(keys.gather(firsts), pl.int_range(len(firsts), eager=True), return_dtype=pl.UInt32)
    if problems:
        bad = numbers.is_in(list(problems)).arg_true()
        problems = {row: problems[number] for row, number in zip(bad, numbers.gather(bad), strict=True)}
    return mapped.gather(numbers), problems
