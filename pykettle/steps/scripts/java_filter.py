from collections.abc import Iterable

import polars as pl

from pykettle.engine import LayoutUnknown, setting, step
from pykettle.errors import KettleError
from pykettle.scripting.java.expressions import Evaluator, Formula, unsupported_in
from pykettle.steps.routing.filter_rows import TwoWayStep
from pykettle.values import Batch, Field, Layout, Type


@step("JavaFilter")
class JavaFilter(TwoWayStep):
    """Passes the rows for which a Java expression is true or, with two target steps, sends each row to one."""

    condition: str = setting("condition", variables=True, role="script")

    def unsupported(self) -> Iterable[str]:
        try:
            return unsupported_in(self, [self._formula(0)], self.input.declared_layout())
        except LayoutUnknown:
            return unsupported_in(self, [self._formula(0)], None)

    def open(self) -> None:
        super().open()
        if len(self._ways) == 1:
            raise KettleError("it needs both a step for true and a step for false, or neither")

    def prepare(self, incoming: Layout) -> None:
        self._evaluator = Evaluator(self, [self._formula(len(incoming))], Layout([*incoming, Field("", Type.BOOLEAN)]))

    def holds(self, batch: Batch) -> pl.Series:
        return self._evaluator.results(batch)[len(batch.layout)]

    def _formula(self, position: int) -> Formula:
        return Formula("the condition", self.condition, Type.BOOLEAN, position, required=True)
