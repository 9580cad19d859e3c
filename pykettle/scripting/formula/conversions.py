"""How libformula makes text, numbers, truth and dates out of each other."""

import json
import re
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from pykettle.scripting.formula import decimals
from pykettle.scripting.formula.cells import Column, Kind, repeated, require
from pykettle.values import BadValue, Field, Type, conventions, convert, java_text, java_text_of, map_distinct
from pykettle.values.columns import only
from pykettle.values.date_mask import compile_date_mask
from pykettle.values.digits import plain
from pykettle.values.locales import java_locale
from pykettle.values.number_mask import compile_number_mask
from pykettle.values.text import lower
from pykettle.values.zones import DAY, java_zone

_DAY_ZERO = -25_567  # 1 January 1900, from which a date as a number counts
_STYLES = {Kind.DATE: "date", Kind.TIME: "time", Kind.DATETIME: "datetime"}
_SQL_MASKS = {Kind.DATE: "yyyy-MM-dd", Kind.TIME: "HH:mm:ss"}
_ISO_MASKS = {
    "datetime": ["yyyy-MM-dd HH:mm:ss", "yyyy-MM-dd'T'HH:mm:ss.SSSZ"],
    "date": ["yyyy-MM-dd"],
    "time": ["HH:mm:ss", "HH:mm"],
}
_END = "\x01"  # a date mask ignores what follows the date, unless it ends in something that must be there


def locale_masks(style: str, locale: str = "") -> list[str]:
    """Java's masks for a `date`, `time` or `datetime`, from full to short, or its one for `currency` or `percent`."""
    locale, table = locale or conventions().locale, _masks()
    return next(table[name][style] for name in (locale, locale.partition("_")[0], "") if style in table.get(name, ()))


@cache
def _masks() -> dict[str, dict[str, list[str]]]:
    return json.loads(Path(__file__).with_name("masks.json").read_bytes())


def formatted(column: Column, mask: str) -> pl.Series:
    kind, values = Column(Kind.DECIMAL, decimals.as_decimals(column)) if column.kind is Kind.EXACT_DOUBLE else column
    return convert(values, Field(kind.value, kind.type, mask=mask), Type.STRING)


def to_string(column: Column) -> pl.Series:
    """Java's toString."""
    kind, values = column
    if kind in _SQL_MASKS:
        return formatted(column, _SQL_MASKS[kind])
    if kind is Kind.EXACT_DOUBLE:
        return java_text(decimals.as_decimals(column), Type.BIGNUMBER)
    if kind is Kind.ARRAY:
        return map_distinct(values, lambda array: ", ".join(map(item_text, items_of(array))), pl.String())
    return java_text(values, kind.type)


def items_of(array: str) -> list[list[Any]]:
    return [item for row in json.loads(array) for item in row]


def item_text(item: list[Any]) -> str:
    return java_text_of(item[1], Kind[item[0]].type)


def to_text(column: Column) -> Column:
    if column.kind in _STYLES:
        masks = locale_masks(_STYLES[column.kind])
        return Column(Kind.TEXT, formatted(column, masks[2 if column.kind is Kind.TIME else 0]))
    texts = to_string(column)
    return Column(Kind.TEXT, texts.str.to_uppercase() if column.kind is Kind.LOGICAL else texts)


def to_logical(column: Column) -> Column:
    kind, values = column
    if kind.type.is_numeric:
        values = decimals.as_doubles(column) != 0
    elif kind.type is Type.STRING:
        require(lower(values).is_in(["true", "false"]) | (kind is not Kind.TEXT), "a text is neither TRUE nor FALSE")
        values = lower(values) == "true"
    elif kind.type is not Type.BOOLEAN:
        values = values.is_null()
    return Column(Kind.LOGICAL, values)


def to_number(column: Column) -> Column:
    kind, values = column
    if kind.type.is_numeric:
        return column
    if kind.type is Type.BOOLEAN:
        return Column(Kind.LONG, values.cast(pl.Int64))
    if kind.type is Type.DATE:
        return _serials(to_clock(column).values, kind)
    if kind not in (Kind.TEXT, Kind.UNTYPED_TEXT):
        raise BadValue(f"a number is needed, not: {kind.value}")
    return decimals.narrowed(map_distinct(values, _read_number, pl.String(), quick=_read_plain_numbers))


def to_integer(column: Column) -> Column:
    """Cut toward zero, and kept within Java's int."""
    numbers = to_number(column)
    if numbers.kind is Kind.DECIMAL:
        numbers = Column(Kind.DECIMAL, numbers.values.str.splitn(".", 2).struct[0])
    return Column(Kind.LONG, decimals.as_doubles(numbers).fill_nan(0).clip(-(2**31), 2**31 - 1).cast(pl.Int64))


def to_double(column: Column) -> Column:
    return Column(Kind.DOUBLE, decimals.as_doubles(to_number(column)))


def to_clock(column: Column) -> Column:
    """A date as the local clock shows it, in milliseconds since 1970."""
    kind, values = column
    if kind.type is Type.DATE:
        return Column(Kind.LONG, java_zone().to_local(values))
    clocks = _iso_clocks(values) if kind is Kind.TEXT else repeated(None, Type.INTEGER, len(values))
    if clocks.null_count() > values.null_count():
        days = to_double(Column(kind, only(values, clocks.is_null()))).values + _DAY_ZERO
        require(days.abs() < 1e8, "the number is too large for a date")
        clocks = clocks.fill_null((days * DAY).round().cast(pl.Int64))
    return Column(Kind.LONG, clocks)


def date_key(column: Column) -> pl.Series:
    """Equal where two dates are equal as numbers."""
    clocks = to_clock(column).values
    return clocks - clocks % DAY if column.kind is Kind.DATE else clocks % DAY if column.kind is Kind.TIME else clocks


def _serials(clocks: pl.Series, kind: Kind) -> Column:
    if kind is Kind.DATE:
        return Column(Kind.LONG, clocks // DAY - _DAY_ZERO)
    millis = Column(Kind.LONG, clocks % DAY if kind is Kind.TIME else clocks - _DAY_ZERO * DAY)
    return Column(Kind.DECIMAL, decimals.quotient(millis, Column(Kind.LONG, repeated(DAY, Type.INTEGER, len(clocks)))))


def _iso_clocks(texts: pl.Series) -> pl.Series:
    texts = only(texts, texts.str.contains(r"\A(1[6-9]|2[0-9])[0-9]{2}-[0-9]{2}-[0-9]{2}( [0-9:]{6}[0-5][0-9])?\z"))
    moments = (texts + " 00:00:00").str.head(19).str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="ms", strict=False)
    return moments.cast(pl.Int64)


def _read_plain_numbers(texts: pl.Series) -> pl.Series:
    longs = only(texts, texts.str.contains(r"\A-?[0-9]+\z")).cast(pl.Int64, strict=False).cast(pl.String)
    return longs.fill_null(only(texts, texts.str.contains(r"\A(?:0|-?[1-9][0-9]*)\.[0-9]+\z")))


def _read_number(text: str) -> str:
    """As a plain number; else as a date, and then a number, in any style of the run's locale or the American."""
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text):
        return decimals.read_decimal(text)
    if re.search(r"\d", text):
        locales = [conventions().locale, "en_US"]
        for style, iso_masks in _ISO_MASKS.items():
            masks = [(mask, name) for name in locales for mask in locale_masks(style, name)[2 * (style == "time") :]]
            for mask, name in (*masks, *((mask, "en_US") for mask in iso_masks)):
                if (instant := compile_date_mask(mask + _END, locale=name).parse(text + _END)) is not None:
                    millis = java_zone().to_local(instant) - _DAY_ZERO * DAY
                    return plain(decimals.exact_quotient(Decimal(millis), Decimal(DAY)))
        for name in locales:
            for mask in (
                *locale_masks("currency", name),
                java_locale(name).number_mask,
                *locale_masks("percent", name),
            ):
                if (number := compile_number_mask(mask, locale=name).parse(text)) is not None and number.is_finite():
                    return plain(number)
    raise BadValue(f"{text[:80]!r} is no number and no date")
