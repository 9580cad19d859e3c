"""Functions that decide, and those that ask what a value is."""

import operator
from functools import reduce

import polars as pl

from pykettle.scripting.formula.cells import Cells, Column, Kind, compute, pick
from pykettle.scripting.formula.library import ANY, INTEGER, LOGICAL, NUMBER, TEXT, Context, function, special
from pykettle.scripting.formula.operators import comparison, whole
from pykettle.values import Batch, Layout, Type

_FIELD_KINDS = {
    Type.STRING: Kind.TEXT,
    Type.INTEGER: Kind.LONG,
    Type.NUMBER: Kind.DOUBLE,
    Type.BIGNUMBER: Kind.DECIMAL,
    Type.BOOLEAN: Kind.BOOLEAN,
    Type.DATE: Kind.INSTANT,
    Type.TIMESTAMP: Kind.UNTYPED_TEXT,
    Type.BINARY: Kind.BINARY,
}


def field_cells(batch: Batch, name: str) -> Cells:
    if name not in batch.layout:
        return Cells.error(f"there is no field {name!r}")
    if not (kind := _FIELD_KINDS.get(batch.layout[name].type)):
        return Cells(1)
    layout = Layout([batch.layout[name]])  # a lazy value that does not convert is an error like any other
    raw = Cells.of(kind, batch.raw(name))
    cells = compute(lambda raw: Column(kind, Batch.of(layout, [raw.values]).column(0, kind.type)), raw)
    cells.is_field = True
    return cells


def truth(value: bool) -> Cells:
    return Cells.constant(Kind.LOGICAL, value)


special("TRUE")(lambda: truth(True))
special("FALSE")(lambda: truth(False))
special("NA", "NULL")(lambda: Cells(1))
function("NOT", LOGICAL, gives=Kind.LOGICAL)(operator.invert)


@special("IF")
def if_(condition: Cells, yes: Cells, no: Cells | None = None, *ignored: Cells) -> Cells:
    condition = LOGICAL(condition)
    holds = condition.values(Kind.LOGICAL)
    no = truth(False) if no is None or list(no.columns) == [Kind.NOTHING] else no
    return pick((holds, yes), (~holds, no), failures=condition.failures)


@special("AND")
def and_(first: Cells, *others: Cells) -> Cells:
    return reduce(lambda result, other: if_(result, LOGICAL(other)), others, LOGICAL(first))


@special("OR")
def or_(first: Cells, *others: Cells) -> Cells:
    return reduce(lambda result, other: if_(result, truth(True), LOGICAL(other)), others, LOGICAL(first))


@function("XOR", LOGICAL, gives=Kind.LOGICAL)
def xor(first: pl.Series, *others: pl.Series) -> pl.Series:
    return reduce(operator.xor, others, first)


@special("IN")
def in_(value: Cells, first: Cells, *others: Cells) -> Cells:
    return or_(*(comparison("=", value, other) for other in (first, *others)))


@special("IFNA")
def if_na(value: Cells, other: Cells, *ignored: Cells) -> Cells:
    return pick((value.present, value), (_is_null(value), other), failures=value.failures)


@special("CHOOSE")
def choose(index: Cells, first: Cells, second: Cells, *others: Cells) -> Cells:
    index, choices = INTEGER(index), (first, second, *others)
    numbers = index.values(Kind.LONG)
    outside = ~numbers.is_between(1, len(choices)), Cells.error("CHOOSE has no such choice")
    return pick(outside, *((numbers == at, each) for at, each in enumerate(choices, 1)), failures=index.failures)


@function("ERROR", TEXT, INTEGER)
def error(messages: pl.Series, codes: pl.Series | None = None) -> Cells:
    return Cells(len(messages), errors=messages)


@special("LOOKUP")
def lookup(name: Cells, *, context: Context) -> Cells:
    name = TEXT(name)
    names = name.values(Kind.TEXT)
    fields = [(names == each, field_cells(context.batch, each)) for each in names.drop_nulls().unique()]
    return pick(*fields, failures=name.failures) if fields else name


@special("HASCHANGED")
def has_changed(*names: Cells) -> Cells:
    """To Kettle every field has."""
    return compute(lambda name: Column(Kind.LOGICAL, name.values.is_not_null()), names[0]) if names else truth(False)


def _is_null(cells: Cells) -> pl.Series:
    return ~cells.present & ~cells.failed


def _is_text(cells: Cells) -> pl.Series:
    return cells.holding(lambda kind: kind in (Kind.TEXT, Kind.UNTYPED_TEXT))


def _answer(rows: pl.Series) -> Cells:
    return Cells.of(Kind.LOGICAL, rows)


special("ISBLANK")(lambda cells, *ignored: _answer(_is_null(cells)))
special("ISNA")(lambda cells: _answer(_is_null(cells) | cells.holding(lambda kind: kind is Kind.NOTHING)))
special("ISERR")(lambda cells: _answer(cells.failed))
special("ISERROR")(lambda cells: _answer(~cells.present))
special("ISTEXT")(lambda cells: _answer(_is_text(cells)))
special("ISNONTEXT")(lambda cells: _answer(~_is_text(cells)))
function("ISNUMBER", ANY)(lambda column: truth(column.kind.type.is_numeric))
function("ISLOGICAL", ANY)(lambda column: truth(column.kind.type is Type.BOOLEAN))
special("ISREF")(lambda cells: compute(lambda column: truth(cells.is_field), cells))


def _count(found: list[pl.Series]) -> Cells:
    return Cells.of(Kind.LONG, reduce(operator.add, (rows.cast(pl.Int64) for rows in found)))


def flattened(*arguments: Cells) -> list[Cells]:
    """With the items of each array that is written out in its place."""
    return [item for cells in arguments for item in ([cells] if cells.items is None else cells.items)]


@special("COUNT")
def count(first: Cells, *others: Cells) -> Cells:
    found = [NUMBER(cells).present for cells in (first, *others) if cells.items is None]
    items = [item for cells in (first, *others) for item in cells.items or ()]
    return _count([pl.Series([False]), *found, *(item.holding(lambda kind: kind.type.is_numeric) for item in items)])


@special("COUNTA")
def count_all(first: Cells, *others: Cells) -> Cells:
    """Null counts too, since to libformula it is an error."""
    return whole(sum(list(cells.columns) != [Kind.NOTHING] for cells in flattened(first, *others)))


function("COUNTBLANK", ANY)(lambda column: whole(0))
