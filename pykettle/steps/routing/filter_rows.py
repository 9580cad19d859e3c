from collections.abc import Mapping

import polars as pl

from pykettle.engine import RoutingStep, Settings, setting, step
from pykettle.steps.condition import Condition, Constant
from pykettle.values import Batch, Layout, Type


class OldKey(Settings):
    """One comparison, as the oldest files have it. Any of them may hold."""

    name: str = setting("name", role="input_field")
    function: str = setting("condition")
    field: str = setting("field", role="input_field")
    value: str | None = setting("value")

    def condition(self) -> Condition:
        function = Condition.declared["function"].from_text(self.function.strip())
        constant = Constant(type=Type.STRING, text=self.value)
        return Condition(operator="OR", left=self.name, function=function, right=self.field, constant=constant)


class TwoWayStep(RoutingStep):
    """Sends rows one way or the other. If it names no target, the true rows go on and the others are dropped."""

    true_target: str = setting("send_true_to", role="target_step", inject="SEND_TRUE_STEP")
    false_target: str = setting("send_false_to", role="target_step", inject="SEND_FALSE_STEP")

    def holds(self, batch: Batch) -> pl.Series:
        raise NotImplementedError

    def open(self) -> None:
        """A target that no hop reaches fails only once rows come. One that is not in the file is no target."""
        named = {True: self.true_target, False: self.false_target}
        self._ways = {
            way: name for way, name in named.items() if name and self.transformation.definition.find_step(name)
        }

    def route(self, batch: Batch) -> Mapping[str | None, pl.Series]:
        holds = self.holds(batch)
        if not self._ways:
            return {None: holds}
        if len(self._ways) == 2 and self.true_target.lower() == self.false_target.lower():
            return {self.true_target: holds.is_not_null()}
        return {name: holds == way for way, name in self._ways.items()}


@step("FilterRows")
class FilterRows(TwoWayStep):
    """Sends each row to one step or another by a condition, or passes on only the rows that meet it."""

    condition: Condition | None = setting("compare/condition", inject="CONDITION")
    old_keys: list[OldKey] = setting("compare/key")

    def prepare(self, incoming: Layout) -> None:
        self._condition = self.condition or Condition(parts=[key.condition() for key in self.old_keys])
        for name in self._condition.field_names():
            incoming.index(name)

    def holds(self, batch: Batch) -> pl.Series:
        return self._condition.holds(batch)
