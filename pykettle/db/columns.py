"""A result's columns as Kettle's fields. Each server says what its JDBC driver would; Kettle's rule does the rest."""

from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from enum import Enum, auto

import polars as pl

from pykettle.db import moments
from pykettle.values import BadValue, Field, Type, map_distinct, parse

CLOB_LENGTH = 9_999_999


class SqlType(Enum):
    """JDBC's types, as far as Kettle tells them apart."""

    VARCHAR = auto()
    CLOB = auto()
    TINYINT = auto()
    SMALLINT = auto()
    INTEGER = auto()
    BIGINT = auto()
    UNSIGNED_BIGINT = auto()
    DECIMAL = auto()
    DOUBLE = auto()
    BOOLEAN = auto()
    DATE = auto()  # or a time
    TIMESTAMP = auto()
    BINARY = auto()
    INET = auto()
    OTHER = auto()


_FIXED = {
    SqlType.CLOB: (Type.STRING, CLOB_LENGTH, -1),
    SqlType.TINYINT: (Type.INTEGER, 2, 0),
    SqlType.SMALLINT: (Type.INTEGER, 4, 0),
    SqlType.INTEGER: (Type.INTEGER, 9, 0),
    SqlType.BIGINT: (Type.INTEGER, 15, 0),
    SqlType.UNSIGNED_BIGINT: (Type.BIGNUMBER, 16, 0),
    SqlType.BOOLEAN: (Type.BOOLEAN, -1, -1),
    SqlType.DATE: (Type.DATE, -1, -1),
    SqlType.BINARY: (Type.BINARY, -1, -1),
    SqlType.INET: (Type.INET, -1, -1),
    SqlType.OTHER: (Type.STRING, -1, -1),
}


@dataclass(frozen=True)
class Column:
    name: str
    type: SqlType
    precision: int = -1  # or a text's length; -1 if there is none
    scale: int = -1
    native: object = None  # the server's own type, for its module
    is_guessed: bool = False  # SQLite has neither a declaration nor a value to tell its type

    def field(self, has_timestamps: bool) -> Field:
        length, scale = (-1 if size >= 126 else size for size in (self.precision, self.scale))
        match self.type:
            case SqlType.VARCHAR:
                return Field(self.name, Type.STRING, self.precision)
            case SqlType.TIMESTAMP:
                return Field(self.name, Type.TIMESTAMP if has_timestamps else Type.DATE, self.scale)
            case SqlType.DOUBLE:
                return Field(self.name, Type.BIGNUMBER if max(length, scale) > 15 else Type.NUMBER, length, scale or -1)
            case SqlType.DECIMAL if self.precision < 0:
                return Field(self.name, Type.BIGNUMBER)
            case SqlType.DECIMAL if scale == 0 and length > 0:
                return Field(self.name, Type.INTEGER if length <= 18 else Type.BIGNUMBER, length, 0)
            case SqlType.DECIMAL:  # Kettle makes a Number of 126 digits or more, and loses most of them
                wide = max(self.precision, scale) > 15
                return Field(self.name, Type.BIGNUMBER if wide else Type.NUMBER, length, scale)
        return Field(self.name, *_FIXED[self.type])


def stored(values: pl.Series, field: Field, zone: str = "") -> pl.Series:
    """A driver's values, or a server's text for them, as the field stores them."""
    if field.type.is_date:
        return moments.read(values.cast(pl.String), field, zone)
    if field.type is Type.INET:
        return parse(values.cast(pl.String), field)
    if field.type is Type.BIGNUMBER:
        texts = values.cast(pl.String)
        if not texts.str.contains(r"[^-.\d]|^-?\.").any():
            return texts
        return map_distinct(texts, lambda text: _plain_decimal(text, field), pl.String(), field.name)
    if values.dtype == field.dtype:
        return values
    if field.type is Type.BOOLEAN and values.dtype == pl.String:
        return ~values.is_in(["0", "f", "false"])
    result = values.cast(field.dtype, strict=False)
    if result.null_count() > values.null_count():
        value = values.filter(result.is_null()).drop_nulls()[0]
        raise BadValue(f"column {field.name!r} holds {value!r}, which is no {field.type.value}")
    return result


def _plain_decimal(text: str, field: Field) -> str:
    try:
        if (number := Decimal(text)).is_finite():
            return f"{number:f}"
    except InvalidOperation:
        pass
    raise BadValue(f"column {field.name!r} holds {text!r}, which is no BigNumber")
