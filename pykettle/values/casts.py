"""Conversions in which no text takes part."""

import math
from decimal import Decimal
from typing import Any

import polars as pl

from pykettle.values.addresses import address_of, number_of
from pykettle.values.columns import only, wide
from pykettle.values.conventions import conventions
from pykettle.values.conversion import Conversion
from pykettle.values.digits import clamped, double_text, plain, wrapped
from pykettle.values.problems import BadValue
from pykettle.values.types import NANOS_PER_MILLI, Type


def cast_between(source: Type, target: Type) -> Conversion | None:
    """None where Kettle knows no way."""
    if (source, target) in _DIRECT:
        return _DIRECT[source, target]
    if not (source.is_numeric or target.is_numeric):
        return None
    first, second = _to_long(source), _from_long(target)
    if not (first and second):
        return None
    quick_first, quick_second = first.column, second.column
    return Conversion(
        lambda value: second.value(first.value(value)),
        (lambda column: quick_second(quick_first(column))) if quick_first and quick_second else None,
    )


def _to_long(source: Type) -> Conversion | None:
    if source is Type.TIMESTAMP:
        unit = 1 if _timestamp_unit() == "NANOSECONDS" else NANOS_PER_MILLI
        return Conversion(
            lambda nanos: wrapped(nanos // unit), lambda column: (column // unit).cast(pl.Int64, strict=False)
        )
    return {
        Type.INTEGER: _SAME,
        Type.DATE: _SAME,
        Type.BOOLEAN: Conversion(int, lambda column: column.cast(pl.Int64)),
        Type.NUMBER: Conversion(clamped, lambda column: column.cast(pl.Int64, strict=False)),
        Type.BIGNUMBER: Conversion(lambda text: wrapped(int(Decimal(text))), _whole_parts),
        Type.INET: Conversion(lambda address: number_of(address, bits=64)),
    }.get(source)


def _from_long(target: Type) -> Conversion | None:
    if target is Type.TIMESTAMP:
        unit = NANOS_PER_MILLI if _timestamp_unit() == "MILLISECONDS" else 1
        return Conversion(lambda number: number * unit, lambda column: column.cast(pl.Int128) * wide(unit))
    return {
        Type.INTEGER: _SAME,
        Type.DATE: _SAME,
        Type.BOOLEAN: Conversion(bool, lambda column: column != 0),
        Type.NUMBER: Conversion(float, lambda column: column.cast(pl.Float64)),
        Type.BIGNUMBER: Conversion(str, lambda column: column.cast(pl.String)),
        Type.INET: Conversion(address_of),
    }.get(target)


def _timestamp_unit() -> str:
    """By default a Timestamp gives milliseconds, but is made from nanoseconds."""
    return conventions().properties.get("KETTLE_TIMESTAMP_NUMBER_CONVERSION_MODE", "").upper()


def _whole_parts(texts: pl.Series) -> pl.Series:
    return texts.str.split_exact(".", 1).struct[0].cast(pl.Int64, strict=False)


def java_round(number: float) -> int:
    """Java's Math.round: halves go up, and what is too large becomes the largest long."""
    if not abs(number) < 2**52:
        return clamped(number)
    return math.floor(number) + (number - math.floor(number) >= 0.5)


def _java_rounds(numbers: pl.Series) -> pl.Series:
    floors = numbers.floor()
    return floors.cast(pl.Int64, strict=False) + (numbers - floors >= 0.5).cast(pl.Int64)


def _big_number(number: float) -> str:
    if not math.isfinite(number):
        raise BadValue(f"{double_text(number)} is no BigNumber")
    return plain(Decimal(double_text(number)))


def _big_numbers(numbers: pl.Series) -> pl.Series:
    size = numbers.abs()
    texts = only(numbers, size.is_between(1e-3, 1e15)).cast(pl.String)
    return texts.zip_with(size < 1e7, texts.str.strip_suffix(".0"))  # Java's 1.0E7 has no decimal


def _identity(value: Any) -> Any:
    return value


_SAME = Conversion(_identity, _identity)
_DIRECT = {
    (Type.NUMBER, Type.INTEGER): Conversion(java_round, _java_rounds),
    (Type.NUMBER, Type.BIGNUMBER): Conversion(_big_number, _big_numbers),
    (Type.BIGNUMBER, Type.NUMBER): Conversion(float, lambda column: column.cast(pl.Float64)),
    (Type.BIGNUMBER, Type.BOOLEAN): Conversion(lambda text: bool(Decimal(text)), lambda c: c.str.contains("[1-9]")),
    (Type.INET, Type.BIGNUMBER): Conversion(lambda address: str(number_of(address, bits=128))),
    (Type.DATE, Type.TIMESTAMP): Conversion(
        lambda millis: millis * NANOS_PER_MILLI, lambda column: column.cast(pl.Int128) * wide(NANOS_PER_MILLI)
    ),
    (Type.TIMESTAMP, Type.DATE): Conversion(
        lambda nanos: nanos // NANOS_PER_MILLI, lambda column: (column // NANOS_PER_MILLI).cast(pl.Int64)
    ),
}
