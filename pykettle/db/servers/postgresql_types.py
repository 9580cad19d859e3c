"""PostgreSQL's types, and values in its text forms."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import polars as pl

from pykettle.db import moments
from pykettle.db.columns import Column, SqlType, stored
from pykettle.values import Field, Type

BOOL, BYTEA, CHAR, NAME, INT8, INT2, INT4, TEXT, OID = 16, 17, 18, 19, 20, 21, 23, 25, 26
FLOAT4, FLOAT8, MONEY, INET, BPCHAR, VARCHAR, BIT, NUMERIC = 700, 701, 790, 869, 1042, 1043, 1560, 1700
DATE, TIME, TIMESTAMP, TIMESTAMPTZ, TIMETZ = 1082, 1083, 1114, 1184, 1266

# The type that the JDBC driver gives a value of each of Kettle's.
BOUND_AS = {
    Type.STRING: VARCHAR,
    Type.INTEGER: INT8,
    Type.NUMBER: FLOAT8,
    Type.BIGNUMBER: NUMERIC,
    Type.BOOLEAN: BOOL,
    Type.BINARY: BYTEA,
}
NAMES = {VARCHAR: "varchar", INT8: "int8", FLOAT8: "float8", NUMERIC: "numeric", BOOL: "bool", BYTEA: "bytea"}

_READ_AS: dict[int, tuple[Any, ...]] = {
    INT2: (SqlType.SMALLINT,),
    INT4: (SqlType.INTEGER,),
    INT8: (SqlType.BIGINT,),
    OID: (SqlType.UNSIGNED_BIGINT,),
    FLOAT4: (SqlType.DOUBLE, 8, 8),
    FLOAT8: (SqlType.DOUBLE,),
    MONEY: (SqlType.DOUBLE,),
    BYTEA: (SqlType.BINARY,),
    INET: (SqlType.INET,),
    **dict.fromkeys((BOOL, BIT), (SqlType.BOOLEAN,)),
    **dict.fromkeys((DATE, TIME, TIMETZ), (SqlType.DATE,)),
}
_TEXTS = (TEXT, VARCHAR, BPCHAR)
# The columns that read a value's text as they would store the value itself.
_COPIES_INTO = {
    Type.STRING: _TEXTS,
    Type.INTEGER: (INT2, INT4, INT8, NUMERIC, FLOAT4, FLOAT8, *_TEXTS),
    Type.BIGNUMBER: (NUMERIC, FLOAT4, FLOAT8),
    Type.BOOLEAN: (BOOL, *_TEXTS),
    Type.BINARY: (BYTEA,),
}


def columns(result: Any) -> list[Column]:
    return [_column(result.fname(at).decode(), result.ftype(at), result.fmod(at)) for at in range(result.nfields)]


@lru_cache(maxsize=4096)
def _column(name: str, oid: int, modifier: int) -> Column:
    if oid in (*_TEXTS, CHAR, NAME):
        return Column(name, SqlType.VARCHAR, modifier - 4 if modifier >= 0 else 2**31 - 1, native=oid)
    if oid == NUMERIC:
        sizes = divmod(modifier - 4, 2**16) if modifier >= 0 else (-1, -1)
        return Column(name, SqlType.DECIMAL, *sizes, native=oid)
    if oid in (TIMESTAMP, TIMESTAMPTZ):
        return Column(name, SqlType.TIMESTAMP, scale=modifier if modifier >= 0 else 6, native=oid)
    return replace(Column(name, *_READ_AS.get(oid, (SqlType.OTHER,))), native=oid)


def parsed_as(column: Column) -> pl.DataType:
    """What the CSV reader can make of a column by itself."""
    if column.native in (INT2, INT4, INT8):
        return pl.Int64()
    return pl.Float64() if column.native in (FLOAT4, FLOAT8) else pl.String()


def decoded(values: pl.Series, column: Column, field: Field) -> pl.Series:
    if column.native == BYTEA:
        return values.str.slice(2).str.decode("hex")
    if column.native == MONEY:
        values = values.str.replace("(", "-", literal=True).str.replace_all(r"[^-.\d]", "")
    elif column.native == INET:
        values = values.str.replace("/.*", "")
    return stored(values, field)


def texts(column: pl.Series, field: Field) -> pl.Series:
    if field.type.is_date:
        return moments.write(column, field, with_offset=True)
    return "\\x" + column.bin.encode("hex") if field.type is Type.BINARY else column.cast(pl.String)


def array(column: pl.Series, field: Field) -> str:
    elements = texts(column, field)
    if not field.type.is_numeric:
        elements = '"' + elements.str.replace_many(["\\", '"'], ["\\\\", '\\"']) + '"'
    return f"{{{elements.fill_null('NULL').str.join(',').item()}}}"


def copied(values: pl.Series, field: Field, column: Column, untyped: bool) -> pl.Series | None:
    """Values for COPY to write into this column, or None if it might store something else than INSERT would."""
    if field.type.is_date:
        if column.native in (DATE, TIMESTAMP) and (local := moments.local_datetimes(values, field)) is not None:
            return local
        return moments.write(values, field, with_offset=True)
    if field.type is Type.NUMBER:
        if column.native == NUMERIC and column.precision > 0:  # a cast would keep just 15 digits
            if 0 <= field.precision < 15 and ((values < (most := 1e15 / 10**field.precision)) & (values > -most)).all():
                return values
            digits = values.cast(pl.String)
            return digits if (digits.str.len_bytes() <= 16).all() else None
        return values if column.native in (FLOAT4, FLOAT8) else None
    if untyped or column.native in _COPIES_INTO[field.type]:
        return texts(values, field) if field.type is Type.BINARY else values
    return None
