"""Conversions from text, once it is trimmed and known not to be empty."""

import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import polars as pl

from pykettle.values.addresses import read_address, read_addresses
from pykettle.values.calendar import instant
from pykettle.values.columns import only
from pykettle.values.conventions import conventions
from pykettle.values.conversion import Conversion
from pykettle.values.date_columns import read_dates
from pykettle.values.date_mask import compile_date_mask, date_mask
from pykettle.values.digits import EXACT, LONG_MAX, LONG_MIN, clamped, plain
from pykettle.values.layout import Field
from pykettle.values.number_columns import read_numbers
from pykettle.values.number_mask import NumberMask, number_mask
from pykettle.values.problems import BadValue
from pykettle.values.types import NANOS_PER_MILLI, Type

_TRUE = ("Y", "YES", "TRUE", "1")
_BIG_DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?0*\d{1,4})?")
_JDBC_TIMESTAMP = re.compile(
    r"(\d{4})-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01]) ([-+]?\d{1,9}):([-+]?\d{1,9}):([-+]?\d{1,9})(?:\.(\d{1,9}))?"
)


def reader(field: Field, target: Type) -> Conversion | None:
    if target.is_numeric:
        return _number_reader(field, target)
    if target is Type.DATE:
        mask = date_mask(field, target)
        return Conversion(_or_fail(mask.parse, target, mask.pattern), lambda texts: read_dates(texts, mask))
    if target is Type.TIMESTAMP:
        return _timestamp_reader(field)
    if target is Type.BOOLEAN:
        return Conversion(lambda text: text.upper() in _TRUE, lambda texts: texts.str.to_uppercase().is_in(_TRUE))
    return Conversion(_or_fail(read_address, target), read_addresses) if target is Type.INET else None


def _or_fail(read: Callable[[str], Any], target: Type, pattern: str = "") -> Callable[[str], Any]:
    def checked(text: str) -> Any:
        if (value := read(text)) is None:
            shown = text if len(text) <= 200 else text[:200] + "…"
            raise BadValue(f"{shown!r} is no {target.value}" + (pattern and f" under the mask {pattern!r}"))
        return value

    return checked


def _number_reader(field: Field, target: Type) -> Conversion:
    mask = number_mask(field)
    lenient = field.lenient_number or conventions().switch("KETTLE_LENIENT_STRING_TO_NUMBER_CONVERSION")

    def read(text: str) -> Any:
        written = mask.read(text, lenient)
        if target is Type.BIGNUMBER:
            if written is not None and written.is_finite():
                return plain(written if mask.multiplier == 1 else EXACT.divide(written, mask.multiplier))
            return big_decimal(text)  # Kettle's second try
        if written is None:
            return None
        number = _long_or_double(written, mask)
        if target is Type.NUMBER:
            return float(number)
        if math.isinf(number) or (abs(number) >= 2**63 and not LONG_MIN <= written <= LONG_MAX):
            raise BadValue(f"{text[:200]!r} is too large for an Integer, which has 64 bits")
        return clamped(number)

    return Conversion(_or_fail(read, target, mask.pattern), lambda texts: read_numbers(texts, mask, target))


def big_decimal(text: str) -> str | None:
    """As Java's `new BigDecimal(text)`."""
    return plain(Decimal(text)) if _BIG_DECIMAL.fullmatch(text) else None


def _long_or_double(written: Decimal, mask: NumberMask) -> int | float:
    if written.is_finite() and written and LONG_MIN <= written <= LONG_MAX and written == int(written):
        whole, rest = divmod(int(written), mask.multiplier)
        if not rest:
            return whole
    return float(written) / mask.multiplier


def jdbc_timestamp(text: str) -> int | None:
    """As Java's Timestamp.valueOf."""
    if not (found := _JDBC_TIMESTAMP.fullmatch(text.strip())):
        return None
    year, month, day, hour, minute, second = map(int, found.groups()[:6])
    millis = instant(year, month, day, ((hour * 60 + minute) * 60 + second) * 1000)
    return millis * NANOS_PER_MILLI + int((found[7] or "").ljust(9, "0"))


def _timestamp_reader(field: Field) -> Conversion:
    """Whatever the mask, Kettle first tries JDBC's form, leniently and in the run's zone."""
    mask = date_mask(field, Type.TIMESTAMP)
    jdbc_masks = [compile_date_mask("yyyy-MM-dd HH:mm:ss" + end, in_nanos=True) for end in (".SSSSSSSSS", "")]

    def read(text: str) -> int | None:
        return mask.parse(text) if (value := jdbc_timestamp(text)) is None else value

    def read_column(texts: pl.Series) -> pl.Series:
        is_jdbc = texts.str.contains(r"^\s*\d{4}-\d\d?-\d\d? .*:.*:[-+\d.]*\s*$")
        has_fraction = texts.str.contains(".", literal=True)
        values = pl.Series(dtype=pl.Int128).clear(len(texts))
        for each, rows in zip(jdbc_masks, (has_fraction, ~has_fraction), strict=True):
            if (is_jdbc & rows).any():
                values = values.fill_null(read_dates(only(texts, is_jdbc & rows), each, whole=True))
        if not is_jdbc.all():
            values = values.fill_null(read_dates(only(texts, ~is_jdbc), mask))
        return values

    return Conversion(_or_fail(read, Type.TIMESTAMP, mask.pattern), read_column)
