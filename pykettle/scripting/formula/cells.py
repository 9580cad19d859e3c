"""What a part of a formula gives for a whole batch.

A formula has no static types: IF may give text in one row and a number in the next. So there is a column for each kind
of value that occurs. An error is a value too, which is why both branches of an IF can be computed for all rows.
"""

import itertools
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property, reduce
from typing import Any, NamedTuple

import polars as pl

from pykettle.errors import KettleError, Unsupported
from pykettle.values import RowErrors, Type
from pykettle.values.columns import only


class Kind(Enum):
    """A value's Java class together with libformula's type. Fields other than String and numbers have no such type."""

    TEXT = "text"
    UNTYPED_TEXT = "untyped text"
    LONG = "whole number"
    DECIMAL = "number"
    DOUBLE = "double"  # stands for the shortest decimal that reads as it
    EXACT_DOUBLE = "exact double"  # stands for its whole binary expansion
    LOGICAL = "logical"
    BOOLEAN = "Boolean"
    INSTANT = "Date"
    DATE = "date"
    TIME = "time"
    DATETIME = "date and time"
    BINARY = "Binary"
    ARRAY = "array"  # as JSON: rows of [kind, value] pairs
    NOTHING = "missing argument"

    @cached_property
    def type(self) -> Type:
        """Kettle's type that is stored in the same way."""
        return _TYPES.get(self.name, Type.STRING)


_TYPES = {
    "LONG": Type.INTEGER,
    "DECIMAL": Type.BIGNUMBER,
    "DOUBLE": Type.NUMBER,
    "EXACT_DOUBLE": Type.NUMBER,
    "LOGICAL": Type.BOOLEAN,
    "BOOLEAN": Type.BOOLEAN,
    "BINARY": Type.BINARY,
    **dict.fromkeys(("INSTANT", "DATE", "TIME", "DATETIME"), Type.DATE),
}


class Column(NamedTuple):
    kind: Kind
    values: pl.Series


class Failure(Exception):
    def __init__(self, rows: pl.Series, message: str) -> None:
        self.rows, self.message = rows, message


def require(condition: pl.Series, message: str) -> None:
    """Within `compute`: the rows where the condition is false become errors."""
    if not condition.all():
        raise Failure(~condition, message)


def repeated(value: Any, type: Type, size: int) -> pl.Series:
    return pl.Series([value], dtype=type.dtype).new_from_index(0, size)


@dataclass(eq=False)
class Cells:
    """A row is in one of the columns, or is an error, or else is null (#N/A). A constant has the size 1."""

    size: int
    columns: dict[Kind, pl.Series] = field(default_factory=dict)
    errors: pl.Series | None = None
    items: Sequence["Cells"] | None = None  # of an array that is written out
    is_field: bool = False

    @classmethod
    def of(cls, kind: Kind, values: pl.Series) -> "Cells":
        return cls(len(values), {kind: values})

    @classmethod
    def constant(cls, kind: Kind, value: Any) -> "Cells":
        return cls.of(kind, repeated(value, kind.type, 1))

    @classmethod
    def error(cls, message: str, size: int = 1) -> "Cells":
        return cls(size, errors=repeated(message, Type.STRING, size))

    @classmethod
    def merged(cls, parts: Iterable["Cells"], size: int) -> "Cells":
        """From parts that have no row in common."""
        whole = cls(size)
        for part in parts:
            for kind, values in part.columns.items():
                whole.columns[kind] = _either(whole.columns.get(kind), values)
            if part.errors is not None:
                whole.errors = _either(whole.errors, part.errors)
        return whole

    def holding(self, test: Callable[[Kind], bool]) -> pl.Series:
        found = (values.is_not_null() for kind, values in self.columns.items() if test(kind))
        return reduce(operator.or_, found, repeated(False, Type.BOOLEAN, self.size))

    @property
    def present(self) -> pl.Series:
        return self.holding(lambda kind: True)

    @property
    def failed(self) -> pl.Series:
        return repeated(False, Type.BOOLEAN, self.size) if self.errors is None else self.errors.is_not_null()

    @property
    def failures(self) -> "Cells":
        return Cells(self.size, errors=self.errors)

    def values(self, kind: Kind) -> pl.Series:
        return self.columns[kind] if kind in self.columns else repeated(None, kind.type, self.size)

    def spread(self, size: int) -> "Cells":
        return self if size == self.size else self._mapped(size, lambda values: values.new_from_index(0, size))

    def where(self, rows: pl.Series) -> "Cells":
        size, rows = max(self.size, len(rows)), rows.fill_null(False)
        if not rows.any():
            return Cells(size)
        if rows.all():
            return self.spread(size)
        return self.spread(size)._mapped(size, lambda values: only(values, rows))

    def _mapped(self, size: int, change: Callable[[pl.Series], pl.Series]) -> "Cells":
        columns = {kind: change(values) for kind, values in self.columns.items()}
        return Cells(size, columns, None if self.errors is None else change(self.errors))


def pick(*choices: tuple[pl.Series, Cells], failures: Cells) -> Cells:
    """Each choice in its own rows, beside the errors of what decides among them."""
    size = max(failures.size, *(cells.size for _, cells in choices))
    parts = [failures, *(cells.where(rows) for rows, cells in choices)]
    return Cells.merged((part.spread(size) for part in parts), size)


def compute(work: Callable[..., Column | Cells], *arguments: Cells) -> Cells:
    """Calls `work` with a Column for each argument, once for each combination of kinds.

    In each row, the first argument that is null or an error decides. `work` fails rows by `require` or by RowErrors.
    """
    size = max(each.size for each in arguments)
    spread = [each.spread(size) for each in arguments]
    parts = []
    for number, each in enumerate(spread):
        if each.errors is not None:
            reached = reduce(operator.and_, (earlier.present for earlier in spread[:number]), each.failed)
            parts.append(each.failures.where(reached))
    for combination in itertools.product(*(each.columns.items() for each in spread)):
        parts += _attempts(work, [Column(*column) for column in combination], size)
    return Cells.merged(parts, size)


def _attempts(work: Callable[..., Column | Cells], columns: list[Column], size: int) -> Iterable[Cells]:
    left = reduce(operator.and_, (values.is_not_null() for _, values in columns))
    while left.any():
        if not left.all():
            columns = [Column(kind, only(values, left)) for kind, values in columns]
        try:
            result = work(*columns)
        except Failure as failure:
            errors = Cells.error(failure.message, size).where(failure.rows & left)
        except RowErrors as error:
            messages = [problem.message for problem in error.problems.values()]
            errors = Cells(size, errors=repeated(None, Type.STRING, size).scatter(list(error.problems), messages))
        except Unsupported:
            raise
        except KettleError as error:
            errors = Cells.error(str(error), size).where(left)
        else:
            yield (Cells.of(*result) if isinstance(result, Column) else result).where(left)
            return
        assert (errors.failed & left).any(), "only rows that have values can fail"
        yield errors.where(left)
        left &= ~errors.failed


def _either(first: pl.Series | None, second: pl.Series) -> pl.Series:
    return second if first is None else first.zip_with(first.is_not_null(), second)
