"""Kettle's serialisation. All is big-endian; a value is a byte that is 1 for null, and then its own bytes."""

import ipaddress
import struct

import polars as pl

from pykettle.errors import KettleError
from pykettle.values import NANOS_PER_MILLI, Batch, Field, Layout, Trim, Type, conventions, map_distinct
from pykettle.values.columns import wide
from pykettle.values.masks import default_mask

_SIZES = {Type.INTEGER: ">i8", Type.DATE: ">i8", Type.NUMBER: ">f8", Type.BOOLEAN: "?"}


def header_of(layout: Layout) -> bytes:
    return struct.pack(">i", len(layout)) + b"".join(map(_description, layout))


def _texts(*texts: str) -> bytes:
    return b"".join(struct.pack(">i", len(data) if data else -1) + data for data in map(str.encode, texts))


def _description(field: Field) -> bytes:
    mask, decimal = field.mask or "", field.decimal
    if field.mask is None and field.type.is_numeric:
        mask, decimal = default_mask(field.type), decimal or "." * (field.type is Type.BIGNUMBER)
    usual = conventions()
    return b"".join(
        [
            struct.pack(">ii", field.type.code, 0),  # never stored lazily
            _texts(field.name),
            struct.pack(">ii", field.length, field.precision),
            _texts(field.origin, field.comment, mask, decimal, field.grouping, field.currency),
            struct.pack(">i?", list(Trim).index(field.trim), field.case_insensitive),
            _texts(usual.locale.replace("_", "-")),
            struct.pack(">?i", field.collation is None, field.collation or 0),
            struct.pack("???", field.descending, field.padded, field.lenient_date),
            _texts(field.gregorian_change, field.locale or usual.locale, field.zone or usual.zone),
            struct.pack("?", field.lenient_number),
        ]
    )


def rows_of(batch: Batch) -> bytes:
    if not len(batch.layout):
        return b"\1" * batch.size
    rows = pl.Series([b""])
    for at, field in enumerate(batch.layout):
        column = batch.column(at)
        if column.null_count() == len(column):
            rows = rows + pl.repeat(b"\1", len(column), eager=True)
        else:
            cells = pl.Series([b"\0"]) + _bytes(column, field)
            rows = rows + cells.zip_with(column.is_not_null(), pl.Series([b"\1"]))
    return b"".join(rows.to_list())


def _bytes(column: pl.Series, field: Field) -> pl.Series:
    if field.type in _SIZES:
        return _fixed(column, _SIZES[field.type])
    if field.type is Type.TIMESTAMP:
        millis, nanos = (part.cast(pl.Int64) for part in (column // wide(NANOS_PER_MILLI), column % wide(10**9)))
        return _fixed(millis, ">i8") + _fixed(nanos, ">i4")
    if field.type is Type.INET:
        column = map_distinct(column, lambda address: ipaddress.ip_address(address).packed, pl.Binary())
    elif field.type in (Type.NONE, Type.SERIALIZABLE):
        raise KettleError(f"field {field.name}: a value of the type {field.type.value} cannot be serialized")
    column = column.cast(pl.Binary)
    return _fixed(column.bin.size(), ">i4") + column


def _fixed(column: pl.Series, form: str) -> pl.Series:
    numbers = column.fill_null(strategy="zero").to_numpy().astype(form)
    return pl.Series(numbers.view("u1").reshape(len(column), -1)).cast(pl.List(pl.UInt8)).cast(pl.Binary)
