"""Arithmetic, joining and comparison."""

import operator
from functools import partial

import polars as pl

from pykettle.scripting.formula import decimals
from pykettle.scripting.formula.cells import Cells, Column, Kind, compute, pick
from pykettle.scripting.formula.conversions import date_key, to_text
from pykettle.scripting.formula.library import NUMBER, TEXT, function, special
from pykettle.values import BadValue, Field, Type
from pykettle.values.compare import compare

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_UNTYPED = (Kind.BOOLEAN, Kind.INSTANT, Kind.UNTYPED_TEXT, Kind.BINARY, Kind.ARRAY)


def whole(number: int) -> Cells:
    return Cells.constant(Kind.LONG, number)


def number_or_zero(cells: Cells) -> Cells:
    """In arithmetic, what is no number counts as 0."""
    numbers = NUMBER(cells)
    if numbers.errors is None:
        return numbers
    return pick((numbers.present, numbers), (cells.present & numbers.failed, whole(0)), failures=cells.failures)


def _power(a: Column, b: Column) -> Column:
    return Column(Kind.DOUBLE, decimals.as_doubles(a) ** decimals.as_doubles(b))


def _arithmetic(sign: str, a: Cells, b: Cells) -> Cells:
    work = {"/": decimals.divide, "^": _power}.get(sign) or partial(decimals.calculate, sign)
    return compute(work, number_or_zero(a), number_or_zero(b))


for _sign in "+-*/^":
    special(_sign)(partial(_arithmetic, _sign))


def _numeric(cells: Cells) -> Cells:
    def checked(column: Column) -> Column:
        if column.kind is Kind.TEXT:
            raise BadValue("a sign cannot be applied to text")
        return column

    return compute(checked, cells)


@special("negative")
def negative(cells: Cells) -> Cells:
    return _arithmetic("-", whole(0), _numeric(cells))


@special("%")
def percent(cells: Cells) -> Cells:
    return _arithmetic("/", _numeric(cells), whole(100))


function("&", TEXT, gives=Kind.TEXT)(operator.add)


def _signs(a: Column, b: Column, equality: bool) -> Cells:
    """As values of one class if they are; else as numbers if one is a number and the other can be; else as text."""
    if a.kind.type.is_numeric and b.kind.type.is_numeric:
        return _as_numbers(a, b)
    if a.kind.type is b.kind.type is Type.DATE:
        differs = a.values != b.values
        signs = differs & (date_key(a) != date_key(b)) if equality else (a.values - b.values).sign()
        return Cells.of(Kind.LONG, signs.cast(pl.Int64))
    if a.kind.type is b.kind.type or all(kind in (Kind.TEXT, *_UNTYPED) for kind in (a.kind, b.kind)):
        if a.kind.type is b.kind.type is Type.BOOLEAN:
            return Cells.of(Kind.LONG, a.values.cast(pl.Int64) - b.values.cast(pl.Int64))
        return _as_texts(a, b, equality)
    numbers = compute(_as_numbers, NUMBER(Cells.of(*a)), NUMBER(Cells.of(*b)))
    if numbers.errors is None:
        return numbers
    return pick((numbers.present, numbers), (numbers.failed, _as_texts(a, b, equality)), failures=Cells(numbers.size))


def _as_numbers(a: Column, b: Column) -> Cells:
    return Cells.of(Kind.LONG, decimals.signs(a, b).cast(pl.Int64))


def _as_texts(a: Column, b: Column, equality: bool) -> Cells:
    x, y = to_text(a).values, to_text(b).values
    return Cells.of(Kind.LONG, (x != y if equality else compare(x, Field(""), y, Field(""))).cast(pl.Int64))


def comparison(sign: str, a: Cells, b: Cells) -> Cells:
    signs = compute(partial(_signs, equality=sign not in _ORDERS), a, b)
    test = _ORDERS.get(sign) or (operator.eq if sign == "=" else operator.ne)
    return Cells(signs.size, {Kind.LOGICAL: test(signs.values(Kind.LONG), 0)}, signs.errors)


for _sign in ("=", "<>", *_ORDERS):
    special(_sign)(partial(comparison, _sign))
special("EQUALS")(partial(comparison, "="))
