import polars as pl

from pykettle.engine import MapStep, Settings, setting, step
from pykettle.errors import KettleError
from pykettle.steps.condition import compatible_text
from pykettle.values import Batch, Field, Layout, convert
from pykettle.values.columns import only
from pykettle.values.text import length_of


class Mapping(Settings):
    source: str = setting("source_value", inject="SOURCE")
    target: str = setting("target_value", inject="TARGET")


@step("ValueMapper")
class ValueMapper(MapStep):
    """Maps a field's values to others. An empty source stands for null, to which the default never applies."""

    field: str = setting("field_to_use", role="input_field", inject="FIELDNAME")
    target_field: str = setting("target_field", inject="TARGET_FIELDNAME")
    default: str = setting("non_match_default", inject="NON_MATCH_DEFAULT")
    mappings: list[Mapping] = setting("fields/field", inject="VALUES")

    def layout(self, incoming: Layout) -> Layout:
        if not self.target_field:
            return incoming.replace(self.field, incoming[self.field].converted)
        longest = max(map(length_of, [self.default, *(mapping.target for mapping in self.mappings)]))
        return incoming.add(Field(self.target_field, length=longest or -1))

    def prepare(self, incoming: Layout) -> None:
        if sum(not mapping.source for mapping in self.mappings) > 1:
            raise KettleError("only one mapping may have an empty source value")
        # "" makes a value null, and None leaves it as it is.
        targets: dict[str, str | None] = {mapping.source: mapping.target for mapping in self.mappings}
        targets[""] = targets.get("") or None
        self._sources = pl.Enum(list(targets))
        self._mapped = pl.Series([*targets.values(), self.default or None], dtype=pl.String)

    def apply(self, batch: Batch) -> Batch:
        values, field = batch.column(self.field), batch.layout[self.field].converted
        sources = compatible_text(values, field).fill_null("")
        lines = sources.cast(self._sources, strict=False).to_physical().cast(pl.UInt32)
        mapped = self._mapped.gather(lines.fill_null(len(self._mapped) - 1))
        texts = only(mapped, mapped != "")
        if self.target_field:
            return batch.extended(self.outgoing, [texts])
        values = convert(texts, Field(field.name), field.type).zip_with(mapped.is_not_null(), values)
        return batch.replaced(self.outgoing, {batch.layout.index(self.field): values})
