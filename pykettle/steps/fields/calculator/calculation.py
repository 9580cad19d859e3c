"""What a calculation is given, and what it gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from pykettle.engine import Step
from pykettle.errors import KettleError
from pykettle.values import Field, Type, convert, java_text
from pykettle.values.columns import only


@dataclass(frozen=True)
class Operand:
    field: Field
    column: pl.Series

    @property
    def type(self) -> Type:
        return self.field.type

    def to(self, type: Type) -> pl.Series:
        return convert(self.column, self.field, type)

    @property
    def text(self) -> pl.Series:
        """Java's toString, which most calculations on text use in place of the field's mask."""
        return java_text(self.column, self.type)

    def where(self, rows: pl.Series) -> "Operand":
        return Operand(self.field, only(self.column, rows))


@dataclass(frozen=True)
class Call:
    step: Step
    target: Field
    operands: list[Operand]
    needs_file: bool

    @property
    def a(self) -> Operand:
        return self.operands[0]

    @property
    def b(self) -> Operand:
        return self.operands[1]

    @property
    def numeric_type(self) -> Type:
        """Kettle computes in the type of A, whatever the result's."""
        if not self.a.type.is_numeric and self.a.column.count():
            raise KettleError(f"it needs a number, but field {self.a.field.name!r} is a {self.a.type.value}")
        return self.a.type if self.a.type.is_numeric else Type.INTEGER

    def values(self, *types: Type) -> list[pl.Series]:
        """A, B and so on as these types. In a row that has a null, the others are not converted, so cannot fail."""
        operands = self.operands[: len(types)]
        for other in operands[:]:
            if other.column.has_nulls() and len(operands) > 1:
                operands = [operand.where(other.column.is_not_null()) for operand in operands]
        return [operand.to(type) for operand, type in zip(operands, types, strict=True)]


class Outcome(NamedTuple):
    type: Type
    column: pl.Series
    taken_for_text: bool = False  # Kettle believes it a String, so a String field gets it as Java prints it


class Calculation(NamedTuple):
    compute: Callable[[Call], Outcome]
    default_type: Type  # of the result's field
    operand_count: int = 1


def giving(type: Type, compute: Callable[[Call], pl.Series], operand_count: int = 1) -> Calculation:
    """A calculation whose result has one type, whatever its operands are."""
    return Calculation(lambda call: Outcome(type, compute(call)), type, operand_count)
