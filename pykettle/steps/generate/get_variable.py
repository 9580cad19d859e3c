from collections.abc import Iterable

import polars as pl

from pykettle.engine import setting, step
from pykettle.steps.field_spec import FieldSpec
from pykettle.steps.generate.adding import AddingStep
from pykettle.values import Batch, Field, Layout, Trim, Type, parse_value


class VariableField(FieldSpec):
    name: str = setting("name", inject="FIELDNAME")
    text: str | None = setting("variable", variables=True, inject="VARIABLE")
    type: Type = setting("type", inject="FIELDTYPE")
    format: str = setting("format", inject="FIELDFORMAT")
    length: int = setting("length", default=-1, inject="FIELDLENGTH")
    precision: int = setting("precision", default=-1, inject="FIELDPRECISION")
    currency: str = setting("currency", inject="CURRENCY")
    decimal: str = setting("decimal", inject="DECIMAL")
    grouping: str = setting("group", inject="GROUP")
    trim: Trim = setting("trim_type", inject="TRIMTYPE")


@step("GetVariable")
class GetVariable(AddingStep):
    """Adds fields whose values are texts with variables in them, read as each field's type."""

    fields: list[VariableField] = setting("fields/field", inject="FIELDS")

    def added_fields(self) -> Iterable[Field]:
        longest = max((len(spec.text) for spec in self.fields if spec.text is not None), default=-1)
        for spec in self.fields:
            yield spec.field().with_(length=longest if spec.length < 0 else spec.length, trim=spec.trim)

    def prepare(self, incoming: Layout) -> None:
        pairs = zip(self.fields, self.outgoing.fields[len(incoming) :], strict=True)
        self._values = [(parse_value(spec.text, field), field.type) for spec, field in pairs]

    def added_columns(self, batch: Batch) -> Iterable[pl.Series]:
        return [batch.constant(value, type) for value, type in self._values]
