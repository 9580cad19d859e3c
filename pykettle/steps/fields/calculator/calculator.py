from collections.abc import Iterable
from dataclasses import replace
from typing import Self

import polars as pl

from pykettle.engine import MapStep, Settings, setting, step
from pykettle.errors import KettleError, Unsupported
from pykettle.model.xml import Element
from pykettle.steps.fields.calculator import dates, files, numbers, texts
from pykettle.steps.fields.calculator.calculation import Calculation, Call, Operand, Outcome
from pykettle.values import Batch, Field, Layout, RowErrors, Type, convert, java_text


def _first_not_null(call: Call) -> Outcome:
    a, b = call.a, call.b.where(call.a.column.is_null())
    return Outcome(a.type, a.to(a.type).zip_with(a.column.is_not_null(), b.to(a.type)))


def _copy(call: Call) -> Outcome:
    return Outcome(call.a.type, call.a.column)


_CALCULATIONS = {
    "CONSTANT": Calculation(_copy, Type.STRING),  # its operand is the text in place of a field's name
    "COPY_FIELD": Calculation(_copy, Type.NONE),
    "NVL": Calculation(_first_not_null, Type.NONE, 2),
    "-": Calculation(lambda call: Outcome(call.a.type, call.a.column.clear(len(call.a.column))), Type.NONE),
    **numbers.CALCULATIONS,
    **dates.CALCULATIONS,
    **texts.CALCULATIONS,
    **files.CALCULATIONS,
}


class Line(Settings):
    name: str = setting("field_name")
    calculation: str = setting("calc_type", default="-")
    a: str = setting("field_a")
    b: str = setting("field_b")
    c: str = setting("field_c")
    type: Type = setting("value_type")
    length: int = setting("value_length", default=-1)
    precision: int = setting("value_precision", default=-1)
    remove: bool = setting("remove")
    mask: str = setting("conversion_mask")
    decimal: str = setting("decimal_symbol")
    grouping: str = setting("grouping_symbol")
    currency: str = setting("currency_symbol")

    @classmethod
    def from_xml(cls, element: Element) -> Self:
        line = super().from_xml(element)
        if element.find("conversion_mask") is None and line.type in (Type.INTEGER, Type.NUMBER):  # saved before 3.2
            mask = "0" if line.type is Type.INTEGER else "0.0"
            return line.with_(mask=mask, decimal=line.decimal or ".", grouping=line.grouping or ",")
        return line

    @property
    def rule(self) -> Calculation:
        return _CALCULATIONS.get(self.calculation.upper(), _CALCULATIONS["-"])

    def field(self) -> Field:
        type = self.rule.default_type if self.type is Type.NONE else self.type
        return Field(
            self.name, type, self.length, self.precision, self.mask, self.decimal, self.grouping, self.currency
        )


@step("Calculator")
class Calculator(MapStep):
    """Adds fields computed from others: arithmetic, dates, text and files. A line may use the lines above it."""

    lines: list[Line] = setting("calculation")
    needs_file: bool = setting("failIfNoFile")

    def unsupported(self) -> Iterable[str]:
        for line in self.lines:
            if line.calculation.upper() not in _CALCULATIONS:
                yield f"the calculation {line.calculation!r}"

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(*(line.field() for line in self.lines if line.name and not line.remove))

    def prepare(self, incoming: Layout) -> None:
        self._fields = incoming.converted.add(*(line.field() for line in self.lines))
        self._constants: dict[int, pl.Series] = {}
        for number, line in enumerate(self.lines, 1):
            if not line.name:
                raise KettleError(f"calculation {number} has no name")
            if line.field().type is Type.NONE:
                raise KettleError(f"the calculation of {line.name!r} needs a value type")
            for letter, name in list(zip("ABC", (line.a, line.b, line.c), strict=True))[: line.rule.operand_count]:
                if not name:
                    raise KettleError(f"the calculation of {line.name!r} needs field {letter}")

    def apply(self, batch: Batch) -> Batch:
        columns: dict[int, pl.Series] = {}

        def operand(name: str) -> Operand:
            field = self._fields[at := self._fields.index(name)]
            if at not in columns:  # a line that is yet to come is null
                columns[at] = batch.column(at) if at < len(batch.layout) else batch.constant(None, field.type)
            return Operand(field, columns[at])

        added = []
        for at, line in enumerate(self.lines, len(batch.layout)):
            if line.calculation.upper() == "CONSTANT":
                if at not in self._constants:
                    self._constants[at] = self._compute(line, at, [Operand(Field(""), pl.Series([line.a]))])
                columns[at] = self._constants[at].new_from_index(0, batch.size)
            else:
                columns[at] = self._compute(line, at, [operand(name) for name in (line.a, line.b, line.c) if name])
            if not line.remove:
                added.append(columns[at])
        return batch.extended(self.outgoing, added)

    def _compute(self, line: Line, at: int, operands: list[Operand]) -> pl.Series:
        target = self._fields[at]
        try:
            type, column, taken_for_text = line.rule.compute(Call(self, target, operands, self.needs_file))
            if type is target.type:
                return column
            if taken_for_text and target.type is Type.STRING:
                return java_text(column, type)
            return convert(column, target.with_(type=type, length=-1, precision=-1), target.type)
        except RowErrors as error:
            told = {
                row: replace(p, message=f"calculating {line.name!r}: {p.message}") for row, p in error.problems.items()
            }
            raise RowErrors(told) from None
        except Unsupported:
            raise
        except KettleError as error:
            raise KettleError(f"calculating {line.name!r}: {error}") from None
