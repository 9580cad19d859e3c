import polars as pl

from pykettle.engine import Settings, setting, step
from pykettle.steps.groups.duplicates import DuplicatesStep
from pykettle.steps.order.runs import Runs
from pykettle.values import Batch, Field, Layout, Type
from pykettle.values.compare import Keys


class ComparedField(Settings):
    name: str = setting("name", role="input_field")
    case_insensitive: bool = setting("case_insensitive", default=True)


@step("Unique")
class Unique(DuplicatesStep):
    """Keeps the first of each run of rows that are equal in these fields; with no fields, in all."""

    fields: list[ComparedField] = setting("fields/field")
    count_rows: bool = setting("count_rows")
    count_field: str = setting("count_field")

    error_code = "UNR001"

    def layout(self, incoming: Layout) -> Layout:
        for each in self.fields:
            incoming = incoming.replace(each.name, incoming[each.name].with_(case_insensitive=each.case_insensitive))
        return incoming.add(Field(self.count_field, Type.INTEGER, 10, 0)) if self.count_rows else incoming

    def prepare(self, incoming: Layout) -> None:
        self._runs = Runs(Keys(self.outgoing, [each.name for each in self.fields] or range(len(incoming))))
        # The first row of the latest run waits for the run's end. `_places` is where in the stream it came.
        self._first, self._places = Batch.from_rows(incoming, []), pl.Series(dtype=pl.Int64)
        self._seen = 0

    def consume(self, batch: Batch) -> None:
        starts = self._runs.starts(batch)
        self._first = Batch.concat([self._first, batch.filter(starts)])
        self._places = pl.concat([self._places, starts.arg_true().cast(pl.Int64) + self._seen])
        self._seen += batch.size
        self._emit_runs(self._first.size - 1)
        self.drop(batch, ~starts, [each.name for each in self.fields])

    def finish(self) -> None:
        if self.counters.read:
            self._emit_runs(1)

    def _emit_runs(self, count: int) -> None:
        sizes = self._places.shift(-1, fill_value=self._seen) - self._places
        self.emit(self._first.extended(self.outgoing, [sizes] * self.count_rows).slice(0, count))
        self._first, self._places = self._first.slice(count), self._places.slice(count).rechunk()
