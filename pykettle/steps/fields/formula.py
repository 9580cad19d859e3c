from collections.abc import Iterable
from contextlib import suppress

from pykettle.engine import MapStep, Settings, setting, step
from pykettle.errors import KettleError
from pykettle.scripting.formula import Formula, FormulaSyntaxError, ResultField
from pykettle.values import Batch, Field, Layout, Type


class Line(Settings):
    name: str = setting("field_name")
    formula: str = setting("formula_string")
    type: Type = setting("value_type")
    length: int = setting("value_length", default=-1)
    precision: int = setting("value_precision", default=-1)
    replaces: str = setting("replace_field", role="input_field")


@step("Formula")
class FormulaStep(MapStep):
    """Computes fields by spreadsheet formulas: see formulas.md. A field that is replaced keeps its type."""

    lines: list[Line] = setting("formula")

    def unsupported(self) -> Iterable[str]:
        for line in self.lines:
            with suppress(FormulaSyntaxError):  # that fails at the first row, as in Kettle
                yield from Formula(line.formula).unsupported()

    def layout(self, incoming: Layout) -> Layout:
        for line in self.lines:
            if line.replaces:
                field = incoming[line.replaces].converted
                incoming = incoming.replace(line.replaces, field.with_(length=line.length, precision=line.precision))
            elif line.name:
                incoming = incoming.add(Field(line.name, line.type, line.length, line.precision))
        return incoming

    def prepare(self, incoming: Layout) -> None:
        self._formulas: list[tuple[int, Formula, ResultField]] = []
        new_positions = iter(range(len(incoming), len(self.outgoing)))
        for line in self.lines:
            if not line.name:
                raise KettleError(f"the formula {line.formula} has no field name")
            try:
                formula = Formula(line.formula)
            except FormulaSyntaxError as error:
                raise KettleError(f"field {line.name!r}, formula {line.formula[:200]}: {error}") from None
            at = incoming.index(line.replaces) if line.replaces else next(new_positions)
            self._formulas.append((at, formula, ResultField(self.outgoing[at], line.type, line.formula[:200])))

    def apply(self, batch: Batch) -> Batch:
        """A formula sees the results of earlier ones, and null for those of later ones."""
        now, known = self.run.now(), len(batch.layout)
        columns = {at: batch.column(at) for at, _, _ in self._formulas if at < known}
        columns |= {at: batch.constant(None, self.outgoing[at].type) for at in range(known, len(self.outgoing))}
        batch = batch.replaced(self.outgoing, columns)
        for at, formula, result in self._formulas:
            batch = batch.replaced(self.outgoing, {at: result.column(formula.evaluate(batch, now))})
        return batch
