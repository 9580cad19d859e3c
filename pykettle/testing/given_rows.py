"""Rows that a test writes down: as dicts, as a Polars frame or in a CSV file."""

import csv
import datetime
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import dropwhile
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from pykettle.errors import KettleError
from pykettle.testing.written import as_text
from pykettle.values import Batch, Field, Layout, Type, parse

Rows: TypeAlias = Sequence[Mapping[str, Any]] | pl.DataFrame | str | Path
_TYPES: dict[type, Type] = {
    bool: Type.BOOLEAN,
    int: Type.INTEGER,
    float: Type.NUMBER,
    Decimal: Type.BIGNUMBER,
    datetime.date: Type.DATE,
    bytes: Type.BINARY,
}
_TYPE_NAMES = {type.value.lower() for type in Type}
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
_SURELY_A_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})([.,][0-9]+)?")  # not 007, nor a card's number
_DATE = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d)(?:\.(\d+))?)?)?", re.ASCII)
_FLAGS = dict.fromkeys(("true", "y", "yes", "1"), "true") | dict.fromkeys(("false", "n", "no", "0"), "false")


class GivenRows:
    """A column's type is the one written after its name ("id:Integer"), else the one expected, else its values'."""

    def __init__(self, rows: Rows, folder: Path) -> None:
        self._source, self._separator = "the test's rows", ""
        if isinstance(rows, str | Path):
            self._source = str(rows)
            self._separator, headings, self.rows = _read_csv(folder / rows)
        elif isinstance(rows, pl.DataFrame):
            headings, self.rows = rows.columns, [list(row) for row in rows.rows()]
        elif isinstance(rows, list | tuple) and all(isinstance(row, Mapping) for row in rows):
            headings = list(dict.fromkeys(name for row in rows for name in row))
            self.rows = [[row.get(name) for name in headings] for row in rows]
        else:
            raise KettleError(f"rows are a CSV file's name, or a list such as [{{ id = 1 }}], but not {rows!r:.80}")
        self.names, self._types = [], []
        for heading in map(str, headings):
            name, _, type = heading.rpartition(":")
            typed = name and type.strip().lower() in _TYPE_NAMES
            self.names.append(name if typed else heading)
            self._types.append(Type(type.strip()) if typed else None)

    def layout(self, expected: Layout) -> Layout:
        return Layout(self._field(at, expected) for at in range(len(self.names))) if self.names else expected.converted

    def batch(self, layout: Layout) -> Batch:
        return Batch.of(layout, (self._column(at, field) for at, field in enumerate(layout)), len(self.rows))

    def _field(self, at: int, expected: Layout) -> Field:
        name, type = self.names[at], self._types[at]
        if name in expected and type in (None, expected[name].type):
            return expected[name].converted
        found = {self._type_of(row[at]) for row in self.rows if row[at] is not None}
        if found == {Type.INTEGER, Type.NUMBER}:
            found = {Type.NUMBER}
        return Field(name, type or (found.pop() if len(found) == 1 else Type.STRING))

    def _type_of(self, value: Any) -> Type:
        if not self._separator:
            return next((type for python, type in _TYPES.items() if isinstance(value, python)), Type.STRING)
        if (number := _SURELY_A_NUMBER.fullmatch(value)) and ("," not in value or self._separator == ";"):
            return Type.NUMBER if number[1] else Type.INTEGER
        if value.lower() in ("true", "false"):
            return Type.BOOLEAN
        return Type.DATE if _DATE.fullmatch(value) else Type.STRING

    def _column(self, at: int, field: Field) -> pl.Series:
        """Tests write values one way, whatever the field's mask. Kettle's masks would take 1,5 for 1, so we check."""
        values = [row[at] for row in self.rows]
        if field.type is Type.BINARY:
            encoded = [value if value is None or isinstance(value, bytes) else str(value).encode() for value in values]
            return pl.Series(encoded, dtype=pl.Binary)
        texts = []
        for number, value in enumerate(values, 1):
            try:
                texts.append(None if value is None else self._text(as_text(value), field.type))
            except ValueError as error:
                place = f"{self._source}, row {number}, {field.name}"
                raise KettleError(f"{place}: {as_text(value)!r} is no {field.type.value}; {error}") from None
        mask = "yyyy-MM-dd HH:mm:ss." + "S" * (3 if field.type is Type.DATE else 9) if field.type.is_date else "0.#"
        return parse(
            pl.Series(texts, dtype=pl.String), Field(field.name, field.type, mask=mask, decimal=".", grouping="_")
        )

    def _text(self, text: str, type: Type) -> str | None:
        if type is Type.STRING:
            return text
        if not (text := text.strip()):
            return None
        if type.is_numeric:
            return _number(text, type, decimal_comma=self._separator == ";")
        if type.is_date:
            return _date(text, 3 if type is Type.DATE else 9)
        if type is Type.BOOLEAN and text.lower() not in _FLAGS:
            raise ValueError("write true or false")
        return _FLAGS[text.lower()] if type is Type.BOOLEAN else text


def _number(text: str, type: Type, decimal_comma: bool) -> str:
    if decimal_comma and re.fullmatch(r"-?[1-9][0-9]{0,2}\.[0-9]{3}", text):
        raise ValueError("between semicolons its point may mark thousands, so write it with a comma or without a mark")
    if not _NUMBER.fullmatch(text := text.replace(",", ".") if decimal_comma else text):
        raise ValueError("write a number as 1234.5")
    number = Decimal(text)
    if type is Type.INTEGER and (number != int(number) or "e" in text.lower()):  # a spreadsheet's 1.2E+11 lost digits
        raise ValueError("write a whole number, with all its digits")
    return str(int(number)) if type is Type.INTEGER else f"{number:f}"


def _date(text: str, fraction_digits: int) -> str:
    if not (found := _DATE.fullmatch(text)):
        raise ValueError("write local time with the year first, as 2024-03-01 or 2024-03-01 09:30:00")
    *parts, fraction = found.groups("0")
    year, month, day, hour, minute, second = map(int, parts)
    moment = datetime.datetime(year, month, day, hour, minute, second)
    return f"{moment}.{fraction.ljust(fraction_digits, '0')[:fraction_digits]}"


def _read_csv(path: Path) -> tuple[str, list[str], list[list[Any]]]:
    """The separator, the headings and the rows. Spreadsheets add empty columns at the side, and empty rows below."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = [*dropwhile(str.isspace, file)]
        if not lines:
            raise KettleError(f"{path} is empty; it needs a line of headings at least")
        hint = re.fullmatch(r"sep=(.)\s*", lines[0])
        separator = hint[1] if hint else max(",;\t", key=re.sub('".*?"', "", lines[0]).count)
        spaced = f"{separator} " in lines[0]
        reader = csv.reader(lines[bool(hint) :], delimiter=separator, skipinitialspace=spaced, strict=True)
        table = [row for row in reader if any(map(str.strip, row))]
    except UnicodeDecodeError:
        raise KettleError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    except csv.Error as error:
        raise KettleError(f"{path} is not valid CSV: {error}") from None
    headings, *rows = table or [[]]
    named = [at for at, heading in enumerate(headings) if heading.strip()]
    for number, row in enumerate(rows, 1):
        if len(row) <= max(named, default=0) or any(cell for at, cell in enumerate(row) if at not in named):
            raise KettleError(f"{path}: row {number} does not fit the headings in the first line, which are {headings}")
    return separator, [headings[at].strip() for at in named], [[row[at] or None for at in named] for row in rows]
