from collections.abc import Iterable

from pykettle.engine import LayoutUnknown, RoutingStep, setting, step
from pykettle.errors import KettleError
from pykettle.scripting.java.expressions import Evaluator, Formula, unsupported_in
from pykettle.values import Batch, Field, Layout, Type


@step("JavaFilter")
class JavaFilter(RoutingStep):
    """Passes the rows for which a Java expression is true or, with two target steps, sends each row to one."""

    condition: str = setting("condition", variables=True, role="script")
    true_step: str = setting("send_true_to", role="target_step")
    false_step: str = setting("send_false_to", role="target_step")

    def unsupported(self) -> Iterable[str]:
        try:
            return unsupported_in(self, [self._formula(0)], self.input.declared_layout())
        except LayoutUnknown:
            return unsupported_in(self, [self._formula(0)], None)

    def open(self) -> None:
        # Kettle forgets a target that is no step of the transformation.
        self._targets_named = list(filter(self.transformation.definition.find_step, (self.true_step, self.false_step)))
        if len(self._targets_named) == 1:
            raise KettleError("it needs both a step for true and a step for false, or neither")

    def prepare(self, incoming: Layout) -> None:
        self._evaluator = Evaluator(self, [self._formula(len(incoming))], Layout([*incoming, Field("", Type.BOOLEAN)]))

    def route(self, batch: Batch) -> Iterable[tuple[str | None, Batch]]:
        (holds,) = self._evaluator.results(batch).values()
        if not self._targets_named:
            return [(None, batch.filter(holds))]
        return [(self.true_step, batch.filter(holds)), (self.false_step, batch.filter(~holds))]

    def _formula(self, position: int) -> Formula:
        return Formula("the condition", self.condition, Type.BOOLEAN, position, required=True)
