"""From documents to columns."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from types import NoneType
from typing import Any

import polars as pl
from bson import DatetimeMS, Decimal128, Int64

from pykettle.errors import KettleError
from pykettle.steps.mongodb.json_text import text_of
from pykettle.values import NANOS_PER_MILLI, BadValue, Field, Type, convert_value
from pykettle.values.charsets import encode

Path = Sequence[str | int]
_NEEDING_NO_CHANGE: dict[Type, set[type]] = {
    Type.STRING: {str},
    Type.INTEGER: {int, Int64},
    Type.NUMBER: {float},
    Type.BOOLEAN: {bool},
}


def follow(values: list[Any], path: Path) -> list[Any]:
    """What lies at the path in each of the values, or None."""
    for step in path:
        if isinstance(step, str):
            values = [value.get(step) if type(value) is dict else None for value in values]
        else:
            values = [value[step] if type(value) is list and 0 <= step < len(value) else None for value in values]
    return values


def unwind(documents: list[Any], path: Path) -> tuple[list[int], list[Any]]:
    """The items of each document's array, and whose each is. No array gives one None, but an empty one nothing."""
    arrays = [value if type(value) is list else [None] for value in follow(documents, path)]
    return [at for at, array in enumerate(arrays) for _ in array], [item for array in arrays for item in array]


def within(items: list[Any], path: Path) -> list[Any]:
    """As in Kettle, a plain item is itself whatever the path, and a document or an array needs one."""
    found = follow(items, path) if path else [None] * len(items)
    return [value if type(item) in (dict, list) else item for item, value in zip(items, found, strict=True)]


def column(values: list[Any], field: Field) -> pl.Series:
    if set(map(type, values)) - {NoneType} <= _NEEDING_NO_CHANGE.get(field.type, set()):
        return pl.Series(values, dtype=field.dtype)
    convert, converted = _CONVERSIONS.get(field.type, lambda _: None), []
    for value in values:
        try:
            converted.append(None if value is None else convert(value))
        except (ValueError, ArithmeticError, BadValue):
            shown = repr(value)[:100] if isinstance(value, str | bytes) else text_of(value)[:100]
            raise KettleError(f"field {field.name}: cannot read {shown} as {field.type.value}") from None
    return pl.Series(converted, dtype=field.dtype)


def _number(value: Any) -> int | float | Decimal | None:
    return value.to_decimal() if type(value) is Decimal128 else value if type(value) in (int, Int64, float) else None


def _number_or_text(value: Any) -> Any:
    if (number := _number(value)) is not None:
        return number
    return value if isinstance(value, bytes) else text_of(value)


def _integer(value: Any) -> int:
    if not -(2**63) <= (whole := int(_number_or_text(value))) < 2**63:
        raise OverflowError
    return whole


def _big_number(value: Any) -> str:
    number = int(value) if type(value) is DatetimeMS else _number_or_text(value)
    if type(value) in (int, Int64, float) and float(number) == number:  # Kettle goes through a double: 5 is 5.0
        return convert_value(float(number), Field("", Type.NUMBER), Type.BIGNUMBER)
    if isinstance(number, bytes) or not (exact := Decimal(number)).is_finite() or abs(exact.adjusted()) > 10_000:
        raise ValueError
    return f"{exact:f}"


def _date(value: Any) -> int:
    if type(value) is DatetimeMS:
        return int(value)
    if _number(value) is None:
        raise ValueError
    return _integer(value)


def _boolean(value: Any) -> bool:
    if type(value) is DatetimeMS or _number(value) is not None:
        return _date(value) != 0
    return value is True or text_of(value).upper() in ("Y", "T", "1")


_CONVERSIONS: dict[Type, Callable[[Any], Any]] = {
    Type.STRING: text_of,
    Type.INTEGER: _integer,
    Type.NUMBER: lambda value: float(_number_or_text(value)),
    Type.BIGNUMBER: _big_number,
    Type.DATE: _date,
    Type.TIMESTAMP: lambda value: _date(value) * NANOS_PER_MILLI,
    Type.BOOLEAN: _boolean,
    Type.BINARY: lambda value: bytes(value) if isinstance(value, bytes) else encode(text_of(value)),
    Type.INET: lambda value: convert_value(text_of(value), Field(""), Type.INET),
}
