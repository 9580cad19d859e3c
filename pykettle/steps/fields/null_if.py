import polars as pl

from pykettle.engine import MapStep, Settings, setting, step
from pykettle.values import Batch, Field, Layout, parse_value
from pykettle.values.columns import only
from pykettle.values.compare import equal


class NullValue(Settings):
    name: str = setting("name", role="input_field", inject="FIELDNAME")
    value: str | None = setting("value", inject="FIELDVALUE")


@step("NullIf")
class NullIf(MapStep):
    """Makes a field null where it equals a value, which is read with the field's mask."""

    fields: list[NullValue] = setting("fields/field", inject="FIELDS")

    def prepare(self, incoming: Layout) -> None:
        self._values = []
        for line in self.fields:
            field = incoming[line.name]
            value = parse_value(line.value, Field(field.name, field.type, mask=field.mask))
            self._values.append((incoming.index(line.name), pl.Series([value], dtype=field.type.dtype)))

    def apply(self, batch: Batch) -> Batch:
        for at, value in self._values:
            field = batch.layout[at].converted
            differs = ~equal(batch.column(at), field, value, field)
            batch = batch.replaced(batch.layout, {at: only(batch.raw(at), differs)})
        return batch
