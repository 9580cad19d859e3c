"""Functions of arrays. They are rare in transformations, and so run once for each distinct array."""

import csv
import json
import re
from collections.abc import Callable
from typing import Any

import polars as pl

from pykettle.scripting.formula.cells import Cells, Column, Kind, compute, repeated, require
from pykettle.scripting.formula.conversions import item_text, items_of, to_string
from pykettle.scripting.formula.library import INTEGER, LOGICAL, TEXT, Parameter, function, special
from pykettle.scripting.formula.logic import flattened
from pykettle.values import BadValue, Type, map_distinct
from pykettle.values.columns import only
from pykettle.values.text import map_rows

Item = list[Any]  # the name of its kind, and its value


def _listed(items: list[Item]) -> str:
    return json.dumps([[item] for item in items])


def _to_array(column: Column) -> Column:
    kind, values = Column(Kind.TEXT, to_string(column)) if column.kind is Kind.BINARY else column
    if kind is Kind.ARRAY:
        return column
    return Column(Kind.ARRAY, map_distinct(values, lambda value: _listed([[kind.name, value]]), pl.String()))


ARRAY = Parameter(_to_array)


def _joined(join: Callable[..., str], parts: list[Cells]) -> Cells:
    def work(*columns: Column) -> Column:
        return Column(Kind.ARRAY, map_rows([each.values for each in columns], join, pl.String()))

    return compute(work, *map(ARRAY, parts)) if parts else Cells.constant(Kind.ARRAY, "[]")


@special("row")
def row(*items: Cells) -> Cells:
    cells = _joined(lambda *arrays: json.dumps([[item for each in arrays for item in items_of(each)]]), list(items))
    cells.items = flattened(*items)
    return cells


@special("array")
def array(*rows: Cells) -> Cells:
    cells = _joined(lambda *arrays: json.dumps([line for each in arrays for line in json.loads(each)]), list(rows))
    cells.items = flattened(*rows)
    return cells


@special("ARRAYCONCATENATE")
def concatenate(first: Cells, *others: Cells) -> Cells:
    return _joined(lambda *arrays: _listed([item for each in arrays for item in items_of(each)]), [first, *others])


special("NORMALIZEARRAY")(lambda cells, without_nulls=None: concatenate(cells))


def _sliced(arrays: pl.Series, counts: pl.Series | None, cut: Callable[..., list[Item]], *more: pl.Series) -> pl.Series:
    counts = repeated(1, Type.INTEGER, len(arrays)) if counts is None else counts
    require(counts >= 0, "a number of items is negative")
    return map_rows([arrays, counts, *more], lambda each, *numbers: _listed(cut(items_of(each), *numbers)), pl.String())


@function("ARRAYLEFT", ARRAY, INTEGER, gives=Kind.ARRAY)
def left(arrays: pl.Series, counts: pl.Series | None = None) -> pl.Series:
    return _sliced(arrays, counts, lambda items, count: items[:count])


@function("ARRAYRIGHT", ARRAY, INTEGER, gives=Kind.ARRAY)
def right(arrays: pl.Series, counts: pl.Series | None = None) -> pl.Series:
    return _sliced(arrays, counts, lambda items, count: items[max(len(items) - count, 0) :])


@function("ARRAYMID", ARRAY, INTEGER, gives=Kind.ARRAY)
def middle(arrays: pl.Series, starts: pl.Series, counts: pl.Series) -> pl.Series:
    require(starts >= 1, "a position is less than 1")
    return _sliced(arrays, counts, lambda items, count, start: items[start - 1 : start - 1 + count], starts)


@function("ARRAYCONTAINS", ARRAY, gives=Kind.LOGICAL)
def contains(arrays: pl.Series, *sought: pl.Series) -> pl.Series:
    def has_all(among: str, *wanted: str) -> bool:
        return all(any(_equal(a, b) for a in items_of(among)) for each in wanted for b in items_of(each))

    return map_rows([arrays, *sought], has_all, pl.Boolean())


def _equal(a: Item, b: Item) -> bool:
    try:
        return a[1] == b[1] or (any(Kind[item[0]].type.is_numeric for item in (a, b)) and float(a[1]) == float(b[1]))
    except ValueError:
        return False


@function("INDEX", ARRAY, INTEGER)
def index(arrays: pl.Series, rows: pl.Series, columns: pl.Series | None = None, area: pl.Series | None = None) -> Cells:
    def item(each: str, row: int, column: int = 1) -> str:
        lines = json.loads(each)
        if not (0 < row <= len(lines) and 0 < column <= len(lines[row - 1])):
            raise BadValue(f"the array has no item in row {row}, column {column}")
        return json.dumps(lines[row - 1][column - 1])

    items = map_rows(
        [arrays, rows] if columns is None or area is not None else [arrays, rows, columns], item, pl.String()
    )
    kinds = map_distinct(items, lambda each: json.loads(each)[0], pl.String())
    found = Cells(len(arrays))
    for name in kinds.drop_nulls().unique():
        chosen = only(items, kinds == name)
        found.columns[Kind[name]] = map_distinct(chosen, lambda each: json.loads(each)[1], Kind[name].type.dtype)
    return found


@function("CSVARRAY", TEXT, LOGICAL, TEXT, gives=Kind.ARRAY)
def csv_array(texts: pl.Series, *options: pl.Series) -> pl.Series:
    def split(text: str, quoted: bool = False, separator: str = ",", quote: str = '"', *ignored: str) -> str:
        if not quoted:
            parts = re.findall(f"[^{re.escape(separator)}]+" if separator else "(?s).+", text)
        else:
            try:
                parts = next(csv.reader([text], delimiter=separator, quotechar=quote))
            except (csv.Error, TypeError, ValueError) as error:
                raise BadValue(f"CSVARRAY cannot split {text[:80]!r}: {error}") from None
        return _listed([[Kind.TEXT.name, part] for part in parts])

    return map_rows([texts, *options], split, pl.String())


@function("CSVTEXT", ARRAY, LOGICAL, TEXT, gives=Kind.TEXT)
def csv_text(arrays: pl.Series, *options: pl.Series) -> pl.Series:
    def joined(each: str, quoted: bool = False, separator: str = ",", quote: str = '"', *ignored: str) -> str:
        quote = quote[:1] * quoted
        return separator.join(quote + item_text(item).replace(quote, quote * 2) + quote for item in items_of(each))

    return map_rows([arrays, *options], joined, pl.String())


@function("SEQUENCEQUOTER", ARRAY, TEXT, gives=Kind.TEXT)
def sequence_quoter(arrays: pl.Series, *options: pl.Series) -> pl.Series:
    def joined(each: str, separator: str = ",", quote: str = '"', *ignored: str) -> str:
        return separator.join(quote + item_text(item) + quote for item in items_of(each))

    return map_rows([arrays, *options], joined, pl.String())
