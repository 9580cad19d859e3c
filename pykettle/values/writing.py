"""Conversions to text: under a field's mask, and as Java's own toString."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

import polars as pl

from pykettle.values import charsets
from pykettle.values.columns import only
from pykettle.values.conventions import conventions
from pykettle.values.conversion import Conversion
from pykettle.values.date_columns import write_dates
from pykettle.values.date_mask import DateMask, compile_date_mask, date_mask
from pykettle.values.digits import double_text
from pykettle.values.layout import Field
from pykettle.values.number_columns import write_numbers
from pykettle.values.number_mask import number_mask
from pykettle.values.problems import map_distinct
from pykettle.values.types import Type


def writer(field: Field) -> Conversion:
    if field.type.is_numeric:
        return _number_writer(field)
    if field.type.is_date:
        return _date_writer(date_mask(field, field.type))
    if field.type is Type.BOOLEAN:
        words = ("false", "true") if field.length >= 3 else ("N", "Y")
        return Conversion(words.__getitem__, lambda column: pl.Series(words).gather(column.cast(pl.UInt32)))
    if field.type is Type.BINARY:
        empty = "" if conventions().empty_differs_from_null else None
        return Conversion(lambda data: charsets.decode(data, field.encoding) if data else empty)
    return Conversion(str, lambda column: column)


def _number_writer(field: Field) -> Conversion:
    mask = number_mask(field)
    read_mask = (field.stored_as.mask or "") if field.stored_as else field.read_mask
    if field.type is Type.NUMBER and field.mask and read_mask not in (None, field.mask):
        mask = replace(mask, max_fraction=50, min_fraction=min(mask.min_fraction, 50))
    write = (lambda text: mask.format(Decimal(text))) if field.type is Type.BIGNUMBER else mask.format
    return Conversion(write, lambda column: write_numbers(column, mask, field.type))


def _date_writer(mask: DateMask) -> Conversion:
    return Conversion(mask.format, lambda column: write_dates(column, mask))


def java_text(column: pl.Series, type: Type) -> pl.Series:
    """Java's toString of each value, which no mask changes."""
    if type is Type.STRING:
        return column
    write = _java_writer(type)
    return map_distinct(column, write.value, pl.String(), quick=write.column)


def java_text_of(value: Any, type: Type) -> str:
    return _java_writer(type).value(value)


def _java_writer(type: Type) -> Conversion:
    if type is Type.DATE:
        return _date_writer(compile_date_mask("EEE MMM dd HH:mm:ss zzz yyyy", locale="en_US"))
    if type is Type.TIMESTAMP:
        mask = compile_date_mask("yyyy-MM-dd HH:mm:ss.SSSSSSSSS", locale="en_US", in_nanos=True)
        return Conversion(
            lambda nanos: (text := mask.format(nanos))[:-8] + text[-8:].rstrip("0"),
            lambda column: write_dates(column, mask).str.replace(r"0{1,8}$", ""),
        )
    if type is Type.NUMBER:
        return Conversion(
            double_text, lambda column: only(column, column.abs().is_between(1e-3, 1e7, "left")).cast(pl.String)
        )
    if type is Type.BIGNUMBER:
        return Conversion(lambda text: str(Decimal(text)), lambda column: only(column, ~column.str.contains(r"\.0{6}")))
    if type is Type.INET:
        return Conversion(lambda address: "/" + address, lambda column: "/" + column)
    if type is Type.BINARY:  # Java would give the array's address in memory
        return Conversion(charsets.decode)
    return Conversion(lambda value: str(value).lower() if type is Type.BOOLEAN else str(value), _cast_to_text)


def _cast_to_text(column: pl.Series) -> pl.Series:
    return column.cast(pl.String)
