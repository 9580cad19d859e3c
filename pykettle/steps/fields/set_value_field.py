import polars as pl

from pykettle.engine import MapStep, Settings, setting, step
from pykettle.errors import KettleError
from pykettle.values import Batch, Layout


class Copy(Settings):
    target: str = setting("name", variables=True, role="input_field", inject="FIELD_NAME")
    source: str = setting("replaceby", variables=True, role="input_field", inject="REPLACE_BY_FIELD_VALUE")


@step("SetValueField")
class SetValueField(MapStep):
    """Sets fields to the values of others of the same type, one after the other."""

    error_code = "SetValueField001"

    fields: list[Copy] = setting("fields/field", inject="FIELDS")

    def layout(self, incoming: Layout) -> Layout:
        for line in self.fields:
            incoming = incoming.replace(line.target, incoming[line.target].converted)
        return incoming

    def prepare(self, incoming: Layout) -> None:
        for line in self.fields:
            if sum(other.target == line.target for other in self.fields) > 1:
                raise KettleError(f"field {line.target!r} is listed more than once")
            target, source = incoming[line.target], incoming[line.source]
            if target.type is not source.type:
                raise KettleError(
                    f"{target.type.value} field {target.name!r} "
                    f"cannot be set to {source.type.value} field {source.name!r}"
                )

    def apply(self, batch: Batch) -> Batch:
        columns: dict[int, pl.Series] = {}
        for line in self.fields:
            source = batch.layout.index(line.source)
            columns[batch.layout.index(line.target)] = columns[source] if source in columns else batch.column(source)
        return batch.replaced(self.outgoing, columns)
