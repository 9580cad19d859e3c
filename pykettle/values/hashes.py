"""Java's hash codes, which decide a row's partition and the order of a HashMap."""

import ipaddress
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from pykettle.values.convert import convert, is_null
from pykettle.values.layout import Field
from pykettle.values.problems import map_distinct
from pykettle.values.types import NANOS_PER_MILLI, Type

_NULLS = (Type.BOOLEAN, Type.DATE, Type.NUMBER, Type.STRING, Type.INTEGER, Type.BIGNUMBER, Type.BINARY)
_HASH_OF_NULL = {type: 1 << bit for bit, type in enumerate((*_NULLS, Type.TIMESTAMP, Type.INET))}


def java_hash(column: pl.Series, type: Type) -> pl.Series:
    """Each value's hashCode(), as Int32. That of null is 0."""
    match type:
        case Type.INTEGER | Type.DATE:
            return _long_hash(column)
        case Type.TIMESTAMP:
            return _long_hash(pl.select(pl.lit(column) // NANOS_PER_MILLI).to_series().cast(pl.Int64))
        case Type.NUMBER:
            return _long_hash(column.fill_nan(float("nan")).reinterpret(dtype=pl.Int64))
        case Type.BOOLEAN:
            return (1237 - 6 * column.cast(pl.Int32)).fill_null(0)
        case Type.BIGNUMBER | Type.BINARY | Type.INET:
            return (
                map_distinct(column, _ONE_AT_A_TIME[type], pl.Int64()).cast(pl.Int32, wrap_numerical=True).fill_null(0)
            )
    return _text_hash(column.fill_null(""))


def kettle_hash(column: pl.Series, field: Field) -> pl.Series:
    """ValueMeta.hashCode(value), in which null has a code for each type."""
    hashes = java_hash(convert(column, field, field.type), field.type)
    return hashes.set(is_null(column, field), _HASH_OF_NULL.get(field.type, 0))


def row_hash(hashes: Iterable[pl.Series], size: int) -> pl.Series:
    """Arrays.hashCode of each row, from the hash codes of its values."""
    return reduce(lambda total, each: total * 31 + each, hashes, pl.repeat(1, size, dtype=pl.Int32, eager=True))


def hash_map_bucket(hashes: pl.Series, entries: int | pl.Series, capacity: int = 16) -> pl.Series:
    """Where a HashMap that has grown to so many entries keeps each. It lists them by bucket, then as they came."""
    needed = np.maximum(np.asarray(entries) / 0.75, capacity)
    buckets = (2 ** np.ceil(np.log2(needed))).astype(np.int64)
    bits = hashes.to_numpy().view(np.uint32)
    return pl.Series((bits ^ (bits >> 16)) & (buckets - 1))


def _long_hash(column: pl.Series) -> pl.Series:
    values = column.fill_null(0).to_numpy()
    return pl.Series((values ^ (values >> 32)).astype(np.int32))


def _text_hash(column: pl.Series) -> pl.Series:
    # A NUL before each text adds nothing to its hash, and leaves no text empty.
    units = np.frombuffer(("\0" + column).str.join("").item().encode("utf-16-le"), np.uint16)
    lengths = (column.str.len_chars() + column.str.count_matches(r"[^\x00-\uffff]") + 1).cast(pl.Int64).to_numpy()
    ends = lengths.cumsum()
    powers = np.cumprod([1] + [31] * int(lengths.max(initial=0)), dtype=np.uint32)
    terms = units * powers[np.repeat(ends - 1, lengths) - np.arange(len(units))]
    return pl.Series(np.add.reduceat(terms, ends - lengths, dtype=np.uint32).view(np.int32))


def _polynomial(numbers: Iterable[int], start: int = 0) -> int:
    return reduce(lambda total, each: (31 * total + each) % 2**32, numbers, start)


def _decimal_hash(text: str) -> int:
    whole, _, fraction = text.partition(".")
    unscaled = int(Decimal(whole + fraction))
    words = (abs(unscaled) >> shift & 0xFFFFFFFF for shift in range(unscaled.bit_length() // 32 * 32, -1, -32))
    return 31 * _polynomial(words) * (-1 if unscaled < 0 else 1) + len(fraction)


def _bytes_hash(data: bytes) -> int:
    return _polynomial(memoryview(data).cast("b"), 1)


def _address_hash(text: str) -> int:
    address = ipaddress.ip_address(text)
    if address.version == 4:
        return int(address)
    return sum(byte << 8 * (3 - at % 4) for at, byte in enumerate(memoryview(address.packed).cast("b")))


_ONE_AT_A_TIME: dict[Type, Callable[[Any], int]] = {
    Type.BIGNUMBER: _decimal_hash,
    Type.BINARY: _bytes_hash,
    Type.INET: _address_hash,
}
