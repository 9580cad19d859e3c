"""Conversion between Kettle's types. The source field's mask, symbols and trim decide, as in Kettle."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import polars as pl

from pykettle.errors import KettleError, Unsupported
from pykettle.values import charsets
from pykettle.values.blanks import clean_cells, trim, trim_value
from pykettle.values.casts import cast_between
from pykettle.values.columns import only
from pykettle.values.conventions import Conventions, conventions
from pykettle.values.conversion import Conversion
from pykettle.values.layout import Field
from pykettle.values.problems import FEW_ROWS, BadValue, map_distinct
from pykettle.values.reading import reader
from pykettle.values.types import Trim, Type
from pykettle.values.writing import java_text, java_text_of, writer

__all__ = [
    "convert",
    "convert_value",
    "converter",
    "is_null",
    "java_text",
    "java_text_of",
    "parse",
    "parse_cells",
    "parse_value",
    "trim",
]
_TEXT = (Type.STRING, Type.NONE)


def convert(column: pl.Series, source: Field, target: Type) -> pl.Series:
    """A column of `source` as `target`. Raises RowErrors for the values that do not convert."""
    if source.type in _TEXT and target in _TEXT:
        column = trim(column, source.trim)
    elif source.type is not target:
        if source.type in _TEXT and target is not Type.BINARY and len(column) > FEW_ROWS:
            column = trim(column, source.trim)
            column = only(column, column != "")
        conversion = _conversion(source, target, conventions())
        column = map_distinct(column, conversion.value, target.dtype, source.name, conversion.column)
    if target is Type.STRING and _is_padded(source):
        return column.fill_null("").str.pad_end(source.length).str.head(source.length)
    return column


def convert_value(value: Any, source: Field, target: Type) -> Any:
    """The same for one value. Raises BadValue."""
    value = None if value is None else converter(source, target)(value)
    if target is Type.STRING and _is_padded(source):
        return (value or "").ljust(source.length)[: source.length]
    return value


def converter(source: Field, target: Type) -> Callable[[Any], Any]:
    """A function from a value of `source`, not null, to `target`. It does not pad."""
    return _conversion(source, target, conventions()).value


def parse(texts: pl.Series, field: Field) -> pl.Series:
    """Text read as this field's type, with this field's mask."""
    return convert(texts, _as_text(field), field.type)


def parse_value(text: str | None, field: Field) -> Any:
    return convert_value(text, _as_text(field), field.type)


def parse_cells(
    texts: pl.Series, field: Field, null_if: str = "", if_null: str = "", trim: Trim = Trim.NONE
) -> pl.Series:
    """Text as typed in a grid or read from a text file: blanks, or the text `null_if`, mean no value."""
    return parse(clean_cells(texts, field.type, null_if, if_null, trim), field)


def is_null(column: pl.Series, field: Field) -> pl.Series:
    """Kettle's test for null, which by default an empty String passes."""
    if field.type is Type.STRING and not conventions().empty_differs_from_null:
        return column.is_null() | column.eq_missing("")
    return column.is_null()


@lru_cache(maxsize=4096)
def _as_text(field: Field) -> Field:
    return field.with_(type=Type.STRING, padded=False)


def _is_padded(field: Field) -> bool:
    return field.padded and field.length > 0 and field.type not in (Type.TIMESTAMP, Type.INET)


@lru_cache(maxsize=4096)
def _conversion(source: Field, target: Type, _: Conventions) -> Conversion:
    try:
        conversion = _find(source, target) or _failing(
            BadValue(f"a {source.type.value} cannot become a {target.value}")
        )
    except KettleError as error:  # as in Kettle, a bad mask shows only when a value needs it
        conversion = _failing(error)
    is_read = source.type in _TEXT and target not in (*_TEXT, Type.BINARY)

    def convert_one(value: Any) -> Any:
        if is_read and not (value := trim_value(value, source.trim)):
            return None
        try:
            return conversion.value(value)
        except BadValue as error:
            raise BadValue(f"field {source.name!r}: {error}") from None

    return Conversion(convert_one, conversion.column)


def _find(source: Field, target: Type) -> Conversion | None:
    if source.type in _TEXT:
        if target is Type.BINARY:
            is_utf8 = charsets.codec(source.encoding) == "utf-8"
            quick = (lambda texts: texts.cast(pl.Binary)) if is_utf8 else None
            return Conversion(lambda text: charsets.encode(text, source.encoding), quick)
        return Conversion(lambda text: trim_value(text, source.trim)) if target in _TEXT else reader(source, target)
    if source.type is target:
        return Conversion(lambda value: value)
    return writer(source) if target in _TEXT else cast_between(source.type, target)


def _failing(error: KettleError) -> Conversion:
    def fail(_: Any) -> None:
        raise Unsupported(error.refusals) if isinstance(error, Unsupported) else type(error)(str(error))

    return Conversion(fail)
