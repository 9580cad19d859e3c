"""What Kettle does to values on their way to a statement's marks."""

import polars as pl

from pykettle.values import Batch, Field, Layout, Type, conventions
from pykettle.values.rounding import Rounding, round_to


def bound(rows: Batch, has_booleans: bool) -> Batch:
    """An empty String becomes null, a Number is rounded to its precision, and a Boolean may become Y or N."""
    pairs = [_bound(rows, at, field.converted, has_booleans) for at, field in enumerate(rows.layout)]
    return Batch.of(Layout(field for field, _ in pairs), (column for _, column in pairs), rows.size)


def _bound(rows: Batch, at: int, field: Field, has_booleans: bool) -> tuple[Field, pl.Series]:
    column = rows.column(at)
    match field.type:
        case Type.STRING:
            empty, column = column == "", rows.text(at)
            if empty.any() and not conventions().empty_differs_from_null:
                column = column.set(empty.fill_null(False), None)
        case Type.NUMBER if field.precision >= 0 and not _is_rounded(column, field.precision):
            column = round_to(column, field.precision, Type.NUMBER, Rounding.HALF_EVEN)
        case Type.BOOLEAN if not has_booleans:
            return Field(field.name), column.replace_strict({True: "Y", False: "N"}, return_dtype=pl.String)
        case Type.NONE | Type.SERIALIZABLE:
            return Field(field.name), rows.constant(None, Type.STRING)
    return field, column


def _is_rounded(numbers: pl.Series, places: int) -> bool:
    """Most come from a column of that scale. One of 15 digits that rounds to itself in binary has no more decimals."""
    most = 1e15 / 10 ** min(places, 15)
    return places <= 15 and ((numbers.round(places) == numbers) & (numbers < most) & (numbers > -most)).all()
