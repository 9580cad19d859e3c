"""Java's long, double and BigDecimal over columns of equal length. `type` is that of both sides and of the result."""

import math
from decimal import Context

import polars as pl

from pykettle.values import big_numbers
from pykettle.values.problems import Problem, RowErrors, map_pairs
from pykettle.values.rounding import Rounding, round_to
from pykettle.values.types import Type

__all__ = ["Rounding", "absolute", "add", "divide", "multiply", "negate", "remainder", "round_to", "subtract"]


def add(a: pl.Series, b: pl.Series, type: Type) -> pl.Series:
    return big_numbers.add(a, b) if type is Type.BIGNUMBER else a + b


def subtract(a: pl.Series, b: pl.Series, type: Type) -> pl.Series:
    return big_numbers.subtract(a, b) if type is Type.BIGNUMBER else a - b


def multiply(a: pl.Series, b: pl.Series, type: Type) -> pl.Series:
    return big_numbers.multiply(a, b) if type is Type.BIGNUMBER else a * b


def divide(a: pl.Series, b: pl.Series, type: Type, precision: Context | None = None) -> pl.Series:
    """Integers are cut toward zero. Only a Number may be divided by zero: the others raise RowErrors."""
    if type is Type.BIGNUMBER:
        return big_numbers.divide(a, b, precision)
    return a / b if type is Type.NUMBER else (a - remainder(a, b, type)) // b


def remainder(a: pl.Series, b: pl.Series, type: Type) -> pl.Series:
    """It has the sign of `a`, where that of Polars has the sign of `b`."""
    if type is Type.BIGNUMBER:
        return big_numbers.remainder(a, b)
    if type is Type.NUMBER:
        return _double_remainders(a, b)
    RowErrors.check((b == 0) & a.is_not_null(), lambda row: Problem(f"{a[row]} cannot be divided by zero"))
    rest = a % b
    return (rest - b).zip_with((rest != 0) & ((a < 0) != (b < 0)), rest)


def _double_remainders(a: pl.Series, b: pl.Series) -> pl.Series:
    whole_a, whole_b = (column.cast(pl.Int64, strict=False) for column in (a, b))
    if ((whole_a.cast(pl.Float64).eq_missing(a) & whole_b.cast(pl.Float64).eq_missing(b)) & (a > 0) & (b > 0)).all():
        return (whole_a % whole_b).cast(pl.Float64)
    return map_pairs(a, b, lambda x, y: math.fmod(x, y) if y and math.isfinite(x) else math.nan, pl.Float64())


def negate(a: pl.Series, type: Type) -> pl.Series:
    if type is not Type.BIGNUMBER:
        return a * -1
    return ("-" + a).str.strip_prefix("--").zip_with(a.str.contains("[1-9]"), a)


def absolute(a: pl.Series, type: Type) -> pl.Series:
    return a.str.strip_prefix("-") if type is Type.BIGNUMBER else a.abs()
