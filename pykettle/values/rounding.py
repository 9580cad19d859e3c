"""Kettle's rounding, which works on a number's decimal digits: 1.005 to two places is 1.01."""

import math
from decimal import Decimal
from enum import IntEnum
from typing import Any, cast

import polars as pl

from pykettle.values.big_numbers import measured
from pykettle.values.columns import DECIMAL_DIGITS, divided, only, scaled_down, wide
from pykettle.values.conventions import conventions
from pykettle.values.digits import EXACT, decimal_of, plain, wrapped
from pykettle.values.problems import BadValue, map_distinct, map_pairs
from pykettle.values.types import Type

MOST_PLACES = 9999


class Rounding(IntEnum):
    """By the numbers of Java's BigDecimal, and Kettle's own for halves that go toward plus infinity."""

    HALF_CEILING = -1
    UP = 0
    DOWN = 1
    CEILING = 2
    FLOOR = 3
    HALF_UP = 4
    HALF_DOWN = 5
    HALF_EVEN = 6

    @classmethod
    def usual(cls) -> "Rounding":
        is_old = conventions().properties.get("ROUND_2_MODE", "").upper() == "ROUND_HALF_EVEN"
        return cls.HALF_EVEN if is_old else cls.HALF_CEILING


def round_to(numbers: pl.Series, places: pl.Series | int, type: Type, mode: Rounding) -> pl.Series:
    """Negative places round to tens, hundreds and so on."""
    if isinstance(places, int):
        quick = {Type.NUMBER: _round_doubles, Type.BIGNUMBER: _round_texts}.get(type)
        if type is Type.INTEGER and places >= 0:
            return numbers
        return map_distinct(
            numbers,
            lambda number: round_value(number, places, type, mode),
            type.dtype,
            quick=(lambda column: quick(column, places, mode)) if quick and 0 <= places <= 15 else None,
        )
    counts = places.drop_nulls().unique().to_list() if places.min() != places.max() else [places.min() or 0]
    if len(counts) > 16:
        return map_pairs(numbers, places, lambda number, count: round_value(number, count, type, mode), type.dtype)
    first, *others = (round_to(only(numbers, places == count), cast(int, count), type, mode) for count in counts)
    for other in others:
        first = first.fill_null(other)
    return first


def round_value(number: Any, places: int, type: Type, mode: Rounding) -> Any:
    if type is Type.NUMBER and not math.isfinite(number):
        return number
    if abs(places) > MOST_PLACES:
        raise BadValue(f"a number cannot be rounded to {places} places; the limit is {MOST_PLACES}")
    exact = decimal_of(number) if type is Type.NUMBER else Decimal(number)
    if mode is Rounding.HALF_CEILING:
        mode = Rounding.HALF_DOWN if exact < 0 else Rounding.HALF_UP
    rounded = exact.quantize(Decimal((0, (1,), -places)), f"ROUND_{mode.name}", EXACT)
    if type is Type.BIGNUMBER:
        return plain(rounded)
    return float(rounded) + 0.0 if type is Type.NUMBER else wrapped(int(rounded))


def _goes_up(mode: Rounding, size: pl.Series, below: pl.Series, half: Any, negative: pl.Series, odd: pl.Series) -> Any:
    """1 where a size that lies from `below` up to the next unit, with `half` between them, is rounded away from 0."""
    match mode:
        case Rounding.UP | Rounding.DOWN | Rounding.CEILING | Rounding.FLOOR:
            toward = {Rounding.CEILING: ~negative, Rounding.FLOOR: negative}.get(mode, mode is Rounding.UP)
            return ((size > below) & toward).cast(pl.Int64)
        case _:
            on_half = {Rounding.HALF_CEILING: ~negative, Rounding.HALF_EVEN: odd}.get(mode, mode is Rounding.HALF_UP)
            return ((size > half) | ((size == half) & on_half)).cast(pl.Int64)


def _round_doubles(numbers: pl.Series, places: int, mode: Rounding) -> pl.Series:
    """A decimal of up to 15 digits compares with a double's digits as its own nearest double compares with that."""
    scale, size, negative = 10.0**places, numbers.abs(), numbers < 0
    size = only(size, size * scale < 1e14)
    units = (size * scale + 0.5).cast(pl.Int64)
    units -= (divided(units.cast(pl.Float64), scale) > size).cast(pl.Int64)
    below, half = (divided(units.cast(pl.Float64) + extra, scale) for extra in (0.0, 0.5))
    units += _goes_up(mode, size, below, half, negative, units % 2 == 1)
    return divided((units * -1).zip_with(negative, units).cast(pl.Float64), scale)


def _round_texts(texts: pl.Series, places: int, mode: Rounding) -> pl.Series:
    _, scale, width = measured(texts)
    scale = max(scale, places + 1)
    if width + scale >= DECIMAL_DIGITS:
        return texts.clear(len(texts))
    unscaled = texts.cast(pl.Decimal(DECIMAL_DIGITS, scale)).to_physical()
    unit, size, negative = wide(10 ** (scale - places)), unscaled.abs(), unscaled < wide(0)
    units = size // unit
    half = units * unit + wide(10 ** (scale - places) // 2)
    units += _goes_up(mode, size, units * unit, half, negative, units % wide(2) == wide(1))
    return scaled_down((units * wide(-1)).zip_with(negative, units), places).cast(pl.String)
