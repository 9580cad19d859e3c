"""Rows that a test writes down: as dicts, as a Polars frame or in a CSV file."""

import csv
import datetime
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from pykettle.errors import KettleError
from pykettle.values import Batch, Field, Layout, Type, parse

Rows: TypeAlias = Sequence[Mapping[str, Any]] | pl.DataFrame | str | Path
_TYPES: dict[type, Type] = {
    bool: Type.BOOLEAN,
    int: Type.INTEGER,
    float: Type.NUMBER,
    Decimal: Type.BIGNUMBER,
    datetime.datetime: Type.DATE,
    datetime.date: Type.DATE,
    bytes: Type.BINARY,
}
_TYPE_NAMES = {type.value.lower() for type in Type}


class GivenRows:
    """A column's type is the one written after its name ("id:Integer"), else the one expected, else its values'."""

    def __init__(self, rows: Rows, folder: Path) -> None:
        self._is_csv = isinstance(rows, str | Path)
        if isinstance(rows, str | Path):
            headings, self.rows = _read_csv(folder / rows)
        elif isinstance(rows, pl.DataFrame):
            headings, self.rows = rows.columns, [list(row) for row in rows.rows()]
        elif all(isinstance(row, Mapping) for row in rows):
            headings = list(dict.fromkeys(name for row in rows for name in row))
            self.rows = [[row.get(name) for name in headings] for row in rows]
        else:
            raise KettleError(
                "rows must be the name of a CSV file, or a list with a table of names and values for each"
            )
        self.names, self._types = [], []
        for heading in map(str, headings):
            name, _, type = heading.rpartition(":")
            typed = name and type.lower() in _TYPE_NAMES
            self.names.append(name if typed else heading)
            self._types.append(Type(type) if typed else None)

    def layout(self, expected: Layout) -> Layout:
        return Layout(self._field(at, expected) for at in range(len(self.names))) if self.names else expected.converted

    def batch(self, layout: Layout) -> Batch:
        columns = (_column([row[at] for row in self.rows], field) for at, field in enumerate(layout))
        return Batch.of(layout, columns, len(self.rows))

    def _field(self, at: int, expected: Layout) -> Field:
        name, type = self.names[at], self._types[at]
        if name in expected and type in (None, expected[name].type):
            return expected[name].converted
        found = {self._type_of(row[at]) for row in self.rows if row[at] is not None}
        if found == {Type.INTEGER, Type.NUMBER}:
            found = {Type.NUMBER}
        return Field(name, type or (found.pop() if len(found) == 1 else Type.STRING))

    def _type_of(self, value: Any) -> Type:
        if self._is_csv and (number := re.fullmatch(r"-?(?:0|[1-9][0-9]{0,14})(\.[0-9]+)?", value)):  # not 007
            return Type.NUMBER if number[1] else Type.INTEGER
        return _TYPES.get(type(value), Type.STRING)


def _read_csv(path: Path) -> tuple[list[str], list[list[Any]]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = [line for line in csv.reader(file, strict=True) if line]
    except (csv.Error, UnicodeDecodeError) as error:
        raise KettleError(f"{path} is not CSV in UTF-8: {error}") from None
    headings, *rows = lines or [[]]
    if len(headings) == 1 and any(mark in headings[0] for mark in ";\t"):
        raise KettleError(f"{path}: separate the columns with commas")
    for number, row in enumerate(rows, 2):
        if len(row) != len(headings):
            raise KettleError(f"{path}, row {number}: {len(row)} values under {len(headings)} headings")
    return headings, [[cell or None for cell in row] for row in rows]


def _column(values: list[Any], field: Field) -> pl.Series:
    """Tests write values one way, whatever the field's mask: 1234.5, true, 2024-03-01 or 2024-03-01 09:30:00.25."""
    texts = pl.Series([None if value is None else _text(value, field.type) for value in values], dtype=pl.String)
    if field.type is Type.BINARY:
        return pl.Series([value.encode() if isinstance(value, str) else value for value in values], dtype=pl.Binary)
    mask = "yyyy-MM-dd HH:mm:ss." + "S" * (3 if field.type is Type.DATE else 9) if field.type.is_date else "0.#"
    return parse(texts, Field(field.name, field.type, mask=mask, decimal=".", grouping="_"))


def _text(value: Any, type: Type) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if type.is_numeric and isinstance(value, float | Decimal):
        return f"{Decimal(str(value)):f}"
    if not type.is_date:
        return str(value)
    if isinstance(value, datetime.datetime) and value.tzinfo:
        raise KettleError(f"write {value} as local time, without a zone")
    moment, _, fraction = str(value).replace("T", " ").partition(".")
    digits = 3 if type is Type.DATE else 9
    return f"{moment}{'0000-00-00 00:00:00'[len(moment) :]}.{fraction.ljust(digits, '0')[:digits]}"
