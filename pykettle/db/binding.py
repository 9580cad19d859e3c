"""What Kettle does to values on their way to a statement's marks."""

import polars as pl

from pykettle.values import Batch, Field, Layout, Type, conventions
from pykettle.values.arithmetic import round_to


def bound(rows: Batch, has_booleans: bool) -> Batch:
    """An empty String becomes null, a Number is rounded to its precision, and a Boolean may become Y or N."""
    pairs = [_bound(rows, at, field.converted, has_booleans) for at, field in enumerate(rows.layout)]
    return Batch.of(Layout(field for field, _ in pairs), (column for _, column in pairs), rows.size)


def _bound(rows: Batch, at: int, field: Field, has_booleans: bool) -> tuple[Field, pl.Series]:
    column = rows.column(at)
    match field.type:
        case Type.STRING:
            empty = None if conventions().empty_differs_from_null else (column == "").fill_null(False)
            column = rows.text(at)
            if empty is not None and empty.any():
                column = column.set(empty, None)
        case Type.NUMBER if field.precision >= 0:
            # A value that rounds to itself in binary has no more decimals; most come from a column of that scale.
            if (
                field.precision > 15
                or not ((column.round(field.precision) == column) & (column.abs() < 1e15 / 10**field.precision)).all()
            ):
                column = round_to(column, field.precision, Type.NUMBER)
        case Type.BOOLEAN if not has_booleans:
            return Field(field.name), column.replace_strict({True: "Y", False: "N"}, return_dtype=pl.String)
        case Type.NONE | Type.SERIALIZABLE:
            return Field(field.name), rows.constant(None, Type.STRING)
    return field, column
