import polars as pl

from pykettle.engine import MapStep, Settings, setting, step
from pykettle.errors import KettleError
from pykettle.values import Batch, Field, Layout


class Previous(Settings):
    source: str = setting("in_stream_name", role="input_field")
    name: str = setting("out_stream_name", variables=True)


@step("GetPreviousRowField")
class GetPreviousRowField(MapStep):
    """Adds the values that fields had in the row before."""

    fields: list[Previous] = setting("fields/field")

    def layout(self, incoming: Layout) -> Layout:
        sources = [(line.name, incoming[line.source]) for line in self.fields]
        return incoming.add(*(Field(name, each.type, each.length, each.precision, each.mask) for name, each in sources))

    def prepare(self, incoming: Layout) -> None:
        if nameless := next((line for line in self.fields if not line.name), None):
            raise KettleError(f"the previous value of {nameless.source} has no field to go to")
        self._last = [pl.Series([None], dtype=incoming[line.source].type.dtype) for line in self.fields]

    def apply(self, batch: Batch) -> Batch:
        columns = [batch.column(line.source) for line in self.fields]
        shifted = [pl.concat([last, column[:-1]]) for last, column in zip(self._last, columns, strict=True)]
        self._last = [column[-1:] for column in columns]
        return batch.extended(self.outgoing, shifted)
