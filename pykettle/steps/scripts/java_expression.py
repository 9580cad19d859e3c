from collections.abc import Iterable

from pykettle.engine import LayoutUnknown, MapStep, Settings, setting, step
from pykettle.errors import KettleError, Unsupported
from pykettle.scripting.java.expressions import Evaluator, Formula, unsupported_in
from pykettle.values import Batch, Field, Layout, Problem, RowErrors, Type


class Expression(Settings):
    name: str = setting("field_name", inject="NEW_FIELDNAME")
    source: str = setting("formula_string", role="script", inject="JAVA_EXPRESSION")
    type: Type = setting("value_type", inject="VALUE_TYPE")
    length: int = setting("value_length", default=-1, inject="LENGTH")
    precision: int = setting("value_precision", default=-1, inject="PRECISION")
    replaces: str = setting("replace_field", role="input_field", inject="REPLACE_VALUE")


@step("Janino")
class JavaExpression(MapStep):
    """Computes fields with Java expressions. Each sees the fields of the row and the results before it."""

    error_code = "UJE001"

    expressions: list[Expression] = setting("formula", inject="EXPRESSION_FIELDS")

    def layout(self, incoming: Layout) -> Layout:
        layout = incoming
        for each in self.expressions:
            size = {"length": each.length, "precision": each.precision, "origin": self.name}
            if each.replaces:  # the field keeps its type, whatever the expression's is
                layout = layout.replace(each.replaces, layout[each.replaces].converted.with_(**size))
            elif each.name:
                layout = layout.add(Field(each.name, each.type).with_(**size))
        return layout

    def unsupported(self) -> Iterable[str]:
        try:
            incoming = self.input.declared_layout()
            return unsupported_in(self, self._formulas(incoming), self.layout(incoming))
        except LayoutUnknown:
            return unsupported_in(self, [self._formula(each, 0) for each in self.expressions], None)

    def prepare(self, incoming: Layout) -> None:
        self._evaluator: Evaluator | None = None

    def apply(self, batch: Batch) -> Batch:
        try:
            self._evaluator = self._evaluator or Evaluator(self, self._formulas(self.incoming), self.outgoing)
        except Unsupported:
            raise
        except KettleError as error:  # Kettle compiles for the first row, so this too takes the error hop
            raise RowErrors(dict.fromkeys(range(batch.size), Problem(str(error)))) from None
        return batch.replaced(self.outgoing, self._evaluator.results(batch))

    def _formulas(self, incoming: Layout) -> list[Formula]:
        added = iter(range(len(incoming), len(incoming) + len(self.expressions)))
        return [
            self._formula(each, incoming.index(each.replaces) if each.replaces else next(added))
            for each in self.expressions
        ]

    @staticmethod
    def _formula(expression: Expression, position: int) -> Formula:
        if not expression.name:
            raise KettleError(f"the expression {expression.source!r} has no field name")
        return Formula(f"the expression for {expression.name!r}", expression.source, expression.type, position)
