from collections.abc import Iterable

import polars as pl

from pykettle.engine import Settings, setting, step
from pykettle.steps.generate.adding import AddingStep
from pykettle.steps.generate.system_facts import FACTS, Fact
from pykettle.values import Batch, Field, Type


class InfoField(Settings):
    name: str = setting("name", inject="FIELD_NAME")
    kind: str = setting("type", inject="FIELD_TYPE")

    @property
    def fact(self) -> Fact:
        return FACTS.get(self.kind.lower(), FACTS[""])


@step("SystemInfo")
class SystemInfo(AddingStep):
    """Adds dates around today, arguments, the previous entry's result, and facts about the run and the machine."""

    fields: list[InfoField] = setting("fields/field")

    def unsupported(self) -> Iterable[str]:
        return (f"the system information {spec.kind!r}" for spec in self.fields if spec.kind.lower() not in FACTS)

    def added_fields(self) -> Iterable[Field]:
        for spec in self.fields:
            type = spec.fact.type
            yield Field(spec.name, type, 10, 0) if type is Type.INTEGER else Field(spec.name, type)

    def added_columns(self, batch: Batch) -> Iterable[pl.Series]:
        return [batch.constant(spec.fact.find(self), spec.fact.type) for spec in self.fields]
