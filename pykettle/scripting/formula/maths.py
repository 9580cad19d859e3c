"""Functions of numbers."""

import math
from collections.abc import Callable
from functools import partial, reduce

import polars as pl

from pykettle.scripting.formula import decimals
from pykettle.scripting.formula.cells import Cells, Column, Kind, compute, repeated, require
from pykettle.scripting.formula.library import DOUBLE, NUMBER, TEXT, function, special
from pykettle.scripting.formula.logic import if_
from pykettle.scripting.formula.operators import comparison, number_or_zero, whole
from pykettle.values import Type
from pykettle.values.columns import divided

_OF_DOUBLES: dict[str, Callable[[pl.Series], pl.Series]] = {
    "ACOS": pl.Series.arccos,
    "ACOSH": lambda x: (x + (x * x - 1).sqrt()).log(),
    "ASIN": pl.Series.arcsin,
    "ATAN": pl.Series.arctan,
    "COS": pl.Series.cos,
    "EXP": pl.Series.exp,
    "LN": lambda x: x.log(),
    "SIN": pl.Series.sin,
    "SQRT": pl.Series.sqrt,
}


def _exact(doubles: pl.Series) -> Column:
    return Column(Kind.EXACT_DOUBLE, decimals.require_finite(doubles))


for _name, _work in _OF_DOUBLES.items():
    function(_name, DOUBLE)(partial(lambda work, x: _exact(work(x)), _work))
function("POWER", DOUBLE)(lambda x, y: _exact(x**y))
function("INT", NUMBER)(decimals.floor)
function("MOD", NUMBER)(decimals.modulo)
special("PI")(lambda: Cells.constant(Kind.EXACT_DOUBLE, math.pi))
special("N")(number_or_zero)


@special("VALUE")
def value(cells: Cells) -> Cells:
    return NUMBER(TEXT(cells))


@function("ABS", NUMBER)
def absolute(numbers: Column) -> Column:
    if numbers.kind.type is Type.NUMBER or (numbers.kind is Kind.LONG and (numbers.values > -(2**63)).all()):
        return Column(numbers.kind, numbers.values.abs())
    return Column(Kind.DECIMAL, decimals.as_decimals(numbers).str.strip_prefix("-"))


@function("ATAN2", DOUBLE)
def atan2(x: pl.Series, ignored: pl.Series) -> Column:
    """libformula takes its first argument for both."""
    require(x != 0, "ATAN2 needs numbers other than 0")
    return _exact(pl.select(pl.arctan2(pl.lit(x), pl.lit(x))).to_series())


@function("LOG10", DOUBLE)
def log10(x: pl.Series) -> Column:
    return decimals.divide(_exact(x.log()), _exact(repeated(math.log(10), Type.NUMBER, len(x))))


def _away_from_zero(parity: int, x: pl.Series) -> pl.Series:
    size = decimals.require_finite(x).abs().ceil().clip(0, 2**53).cast(pl.Int64)
    size = size + (size + parity) % 2
    return (-size).zip_with((x < 0).fill_null(False), size)


def _has_parity(parity: int, numbers: Column) -> pl.Series:
    return decimals.as_decimals(numbers).str.contains(rf"\A-?[0-9]*[{('02468', '13579')[parity]}](?:\.|\z)")


for _parity, _name in enumerate(("EVEN", "ODD")):
    function(_name, DOUBLE, gives=Kind.LONG)(partial(_away_from_zero, _parity))
    function(f"IS{_name}", NUMBER, gives=Kind.LOGICAL)(partial(_has_parity, _parity))


@function("VAR", DOUBLE)
def variance(first: pl.Series, second: pl.Series, *others: pl.Series) -> Column:
    values = (first, second, *others)
    mean = divided(sum(values[1:], first), len(values))
    squares = [(each - mean) * (each - mean) for each in values]
    return _exact(divided(sum(squares[1:], squares[0]), len(values) - 1))


def _numbers(arguments: tuple[Cells, ...], strict: bool) -> list[Cells]:
    """The strict functions fail on other values, but skip them within an array. The others take them for 0."""
    numbers = []
    for cells in arguments:
        if cells.items is None:
            numbers.append(NUMBER(cells) if strict else number_or_zero(cells))
        for item in cells.items or ():
            if all(kind.type.is_numeric for kind in item.columns):
                numbers.append(item)
            elif not strict:
                numbers.append(whole(0))
    return numbers


def _sum(strict: bool, first: Cells, *others: Cells) -> Cells:
    return reduce(partial(compute, partial(decimals.calculate, "+")), _numbers((first, *others), strict) or [whole(0)])


def _average(first: Cells, *others: Cells) -> Cells:
    return compute(decimals.divide, _sum(True, *map(NUMBER, (first, *others))), whole(1 + len(others)))


def _extreme(sign: str, strict: bool, *arguments: Cells) -> Cells:
    numbers = _numbers(arguments, strict) or [whole(0)]
    return reduce(lambda best, other: if_(comparison(sign, best, other), other, best), numbers)


special("AVERAGE", "AVERAGEA")(_average)
for _suffix, _strict in (("", True), ("A", False)):
    special(f"SUM{_suffix}")(partial(_sum, _strict))
    special(f"MAX{_suffix}")(partial(_extreme, "<", _strict))
    special(f"MIN{_suffix}")(partial(_extreme, ">", _strict))
