"""A formula's results as the values of a Kettle field."""

import polars as pl

from pykettle.errors import KettleError
from pykettle.scripting.formula import decimals
from pykettle.scripting.formula.cells import Cells, Column, Kind, compute
from pykettle.scripting.formula.conversions import to_string
from pykettle.values import Field, Problem, RowErrors, Type, convert

_STORED_AS = {kind.type.dtype: kind for kind in (Kind.TEXT, Kind.LONG, Kind.DOUBLE, Kind.LOGICAL, Kind.BINARY)}


class ResultField:
    """Kettle decides by the first row's result whether to convert at all, so this remembers it."""

    def __init__(self, field: Field, declared: Type, source: str) -> None:
        self._field, self._declared, self._source = field, declared, source
        self._first: Type | None = None

    def column(self, cells: Cells) -> pl.Series:
        """Raises RowErrors."""
        if self._first is None and not cells.failed[0]:
            first = next((kind.type for kind, values in cells.columns.items() if values[0] is not None), Type.STRING)
            self._first = Type.BIGNUMBER if first.is_numeric else first
            if self._first in (Type.BOOLEAN, Type.BINARY) and self._first is not self._declared:
                raise KettleError(
                    f"field {self._field.name!r} must be a {self._first.value}, as {self._source} gives one"
                )
        # A Timestamp is stored in a way that no kind is.
        type = Type.DATE if self._field.type is Type.TIMESTAMP else self._field.type
        kind = _STORED_AS[type.dtype]
        results = compute(lambda column: Column(kind, self._converted(column, type)), cells)
        if (errors := results.errors) is not None:
            name, start = self._field.name, f"field {self._field.name!r}, formula {self._source}: "
            RowErrors.check(errors.is_not_null(), lambda row: Problem(start + errors[row], name))
        return convert(results.values(kind), Field(self._field.name, type), self._field.type)

    def _converted(self, column: Column, target: Type) -> pl.Series:
        kind, values = column
        if kind is Kind.NOTHING:
            return pl.Series(dtype=target.dtype).extend_constant(None, len(values))
        if kind.type.is_numeric:
            if (quickly := _without_decimals(column, target)) is not None:
                return quickly
            kind, values = column = Column(Kind.DECIMAL, decimals.tuned(decimals.as_decimals(column)))
        if target is Type.STRING and self._first is self._declared:
            return to_string(column)
        return convert(values, Field(self._field.name, kind.type), target)


def _without_decimals(numbers: Column, target: Type) -> pl.Series | None:
    """A numeric result where its rounding to 34 places cannot show."""
    if target is Type.INTEGER and numbers.kind is Kind.LONG:
        return numbers.values
    if target not in (Type.NUMBER, Type.INTEGER):
        return None
    doubles = decimals.as_doubles(numbers)
    if target is Type.NUMBER:
        is_sure = doubles.is_finite() & ((doubles.abs() > 1e-9) | (doubles == 0))
        return doubles.zip_with(doubles.ne_missing(0), doubles.abs()) if is_sure.all() else None
    is_sure = doubles.abs() < 2.0**53
    if numbers.kind is Kind.DECIMAL:
        is_sure &= ~numbers.values.str.contains(r"\.9{9}") & (doubles.abs() < 1e6) | (
            numbers.values.str.len_bytes() <= 15
        )
    return doubles.cast(pl.Int64) if is_sure.all() else None
