"""Kettle's types, and how a column of each is stored."""

from enum import Enum
from typing import Self

import polars as pl


class Type(Enum):
    NONE = "None"
    NUMBER = "Number"
    STRING = "String"
    DATE = "Date"
    BOOLEAN = "Boolean"
    INTEGER = "Integer"
    BIGNUMBER = "BigNumber"
    SERIALIZABLE = "Serializable"
    BINARY = "Binary"
    TIMESTAMP = "Timestamp"
    INET = "Internet Address"

    @classmethod
    def _missing_(cls, value: object) -> Self:
        """Kettle reads a type's name in any case, and any other name as None."""
        return next((type for type in cls if type.value.lower() == str(value).lower()), cls("None"))

    @classmethod
    def from_code(cls, code: int) -> "Type":
        """The type that Java code and old files know by this number."""
        return list(cls)[code]

    @property
    def code(self) -> int:
        return list(Type).index(self)

    @property
    def dtype(self) -> pl.DataType:
        return _STORAGE.get(self, _TEXT)

    @property
    def is_numeric(self) -> bool:
        return self in (Type.INTEGER, Type.NUMBER, Type.BIGNUMBER)

    @property
    def is_date(self) -> bool:
        return self in (Type.DATE, Type.TIMESTAMP)


# BigNumber is plain decimal text that keeps its scale ("1.50"), since Polars' Decimal has one scale for a column and
# 38 digits. An Internet Address is its canonical text.
_TEXT = pl.String()
_STORAGE: dict[Type, pl.DataType] = {
    Type.NUMBER: pl.Float64(),
    Type.INTEGER: pl.Int64(),
    Type.BOOLEAN: pl.Boolean(),
    Type.BINARY: pl.Binary(),
    Type.DATE: pl.Int64(),  # milliseconds since 1970, as java.util.Date
    Type.TIMESTAMP: pl.Int128(),  # nanoseconds since 1970; 64 bits would end in 2262
}
NANOS_PER_MILLI = 1_000_000


class Trim(Enum):
    NONE = "none"
    LEFT = "left"
    RIGHT = "right"
    BOTH = "both"
