"""Conversion between Kettle's types. The source field's mask, symbols and trim decide, as in Kettle."""

import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import polars as pl

from pykettle.values.blanks import clean_cells
from pykettle.values.conventions import conventions
from pykettle.values.date_mask import date_mask
from pykettle.values.digits import double_text
from pykettle.values.layout import Field
from pykettle.values.number_mask import number_mask
from pykettle.values.problems import BadValue, map_distinct
from pykettle.values.types import NANOS_PER_MILLI, Trim, Type


def convert(column: pl.Series, source: Field, target: Type) -> pl.Series:
    """A column of `source` as `target`. Raises RowErrors for the values that do not convert."""
    if source.type is target and (target is not Type.STRING or source.trim is Trim.NONE):
        return column
    return map_distinct(column, converter(source, target), target.dtype, source.name)


def convert_value(value: Any, source: Field, target: Type) -> Any:
    """The same for one value. Raises BadValue."""
    return None if value is None else converter(source, target)(value)


def parse(texts: pl.Series, field: Field) -> pl.Series:
    """Text read as this field's type, with this field's mask."""
    return convert(texts, field.with_(type=Type.STRING), field.type)


def parse_value(text: str | None, field: Field) -> Any:
    return convert_value(text, field.with_(type=Type.STRING), field.type)


def parse_cells(
    texts: pl.Series, field: Field, null_if: str = "", if_null: str = "", trim: Trim = Trim.NONE
) -> pl.Series:
    """Text as typed in a grid or read from a text file: blanks, or the text `null_if`, mean no value."""
    return parse(clean_cells(texts, field.type, null_if, if_null, trim), field)


def java_text(column: pl.Series, type: Type) -> pl.Series:
    return map_distinct(column, lambda value: java_text_of(value, type), pl.String())


def java_text_of(value: Any, type: Type) -> str:
    return double_text(value) if type is Type.NUMBER else str(value).lower() if type is Type.BOOLEAN else str(value)


def is_null(column: pl.Series, field: Field) -> pl.Series:
    """Kettle's test for null, which by default an empty String passes."""
    if field.type is Type.STRING and not conventions().empty_differs_from_null:
        return column.fill_null("") == ""
    return column.is_null()


def converter(source: Field, target: Type) -> Callable[[Any], Any]:
    """A function from a value of `source`, not null, to `target`."""
    if source.type in (Type.STRING, Type.NONE):
        return _reader(source, target)
    if source.type is target:
        return lambda value: value
    if target is Type.STRING:
        return _writer(source)
    read: Callable[[Any], Any] = {
        Type.BIGNUMBER: Decimal,
        Type.TIMESTAMP: lambda nanos: nanos // NANOS_PER_MILLI,
    }.get(source.type, lambda value: value)
    if (source.type, target) == (Type.NUMBER, Type.INTEGER):
        return lambda value: math.floor(value + 0.5)
    return lambda value: _FROM_NUMBER[target](read(value))


_FROM_NUMBER: dict[Type, Callable[[Any], Any]] = {
    Type.INTEGER: int,
    Type.NUMBER: float,
    Type.BIGNUMBER: lambda number: f"{Decimal(str(number + 0)):f}",
    Type.BOOLEAN: bool,
    Type.DATE: int,
    Type.TIMESTAMP: lambda millis: int(millis) * NANOS_PER_MILLI,
}


def _writer(source: Field) -> Callable[[Any], str]:
    if source.type.is_numeric:
        mask = number_mask(source, source.type)
        return lambda value: mask.format(Decimal(value))
    if source.type.is_date:
        return date_mask(source, source.type).format
    if source.type is Type.BOOLEAN:
        return (("false", "true") if source.length >= 3 else ("N", "Y")).__getitem__
    return bytes.decode if source.type is Type.BINARY else str


def _reader(source: Field, target: Type) -> Callable[[str], Any]:
    trims: dict[Trim, Callable[[str], str]] = {
        Trim.NONE: str,
        Trim.LEFT: str.lstrip,
        Trim.RIGHT: str.rstrip,
        Trim.BOTH: str.strip,
    }
    trim = trims[source.trim]
    if target is Type.BOOLEAN:
        return lambda text: trim(text).upper() in ("Y", "YES", "TRUE", "1") if trim(text) else None
    if not (target.is_numeric or target.is_date):
        return str.encode if target is Type.BINARY else trim
    mask = number_mask(source, target) if target.is_numeric else date_mask(source, target)

    def read(text: str) -> Any:
        if not (text := trim(text)):
            return None
        if (value := mask.parse(text)) is None:
            raise BadValue(f"field {source.name!r}: {text!r} is no {target.value} under the mask {mask.pattern!r}")
        return _FROM_NUMBER[target](value) if target.is_numeric else value

    return read
