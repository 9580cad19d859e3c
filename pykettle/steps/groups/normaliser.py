import polars as pl

from pykettle.engine import Settings, StreamStep, setting, step
from pykettle.values import Batch, Field, Layout, Type, java_text
from pykettle.values.text import length_of


class NormalisedField(Settings):
    name: str = setting("name", role="input_field", inject="NAME")
    type_value: str = setting("value", inject="VALUE")
    new_name: str = setting("norm", inject="NORMALISED")


@step("Normaliser")
class Normaliser(StreamStep):
    """Turns a row into one row for each type. A type's fields fill the new fields in the order they are listed."""

    type_field: str = setting("typefield")
    fields: list[NormalisedField] = setting("fields/field", inject="FIELDS")

    def _kept(self, incoming: Layout) -> list[int]:
        used = {incoming.index(each.name) for each in self.fields}
        return [at for at in range(len(incoming)) if at not in used]

    def layout(self, incoming: Layout) -> Layout:
        new: dict[str, Field] = {}
        for each in self.fields:
            new.setdefault(each.new_name, incoming[each.name].converted.with_(name=each.new_name))
        longest = max((length_of(each.type_value) for each in self.fields), default=0)
        # The old fields go only afterwards, so a new one with the name of one of them is renamed.
        added = incoming.add(Field(self.type_field, length=longest), *new.values()).fields[len(incoming) :]
        return Layout([*(incoming[at] for at in self._kept(incoming)), *added])

    def prepare(self, incoming: Layout) -> None:
        self._copied = self._kept(incoming)
        self._sources: dict[str, list[str]] = {}
        for each in self.fields:
            self._sources.setdefault(each.type_value, []).append(each.name)

    def consume(self, batch: Batch) -> None:
        if self._sources:
            self.attempt(self._normalise, batch)

    def _normalise(self, batch: Batch) -> None:
        count, size = len(self._sources), self.batch_rows(self.outgoing)
        stacked = [pl.concat(batch.constant(value or None, Type.STRING) for value in self._sources)]
        for at, field in enumerate(self.outgoing.fields[len(self._copied) + 1 :]):
            stacked.append(pl.concat(_column(batch, names[at : at + 1], field) for names in self._sources.values()))
        stacked = [column.rechunk() for column in stacked]
        for start in range(0, batch.size * count, size):
            places = pl.int_range(start, min(start + size, batch.size * count), eager=True)
            rows = places // count
            added = (column.gather(places % count * batch.size + rows) for column in stacked)
            self.emit(batch.select(self._copied).take(rows).extended(self.outgoing, added))


def _column(batch: Batch, names: list[str], field: Field) -> pl.Series:
    """The one field named, or nulls. Kettle leaves a value of another type as it is, and text shows it as Java does."""
    if not names:
        return batch.constant(None, field.type)
    column, type = batch.column(names[0]), batch.layout[names[0]].type
    if type is field.type:
        return column
    return java_text(column, type) if field.type is Type.STRING else batch.column(names[0], field.type)
