from typing import Literal

import polars as pl

from pykettle.engine import Settings, StreamStep, setting, step
from pykettle.steps.order.runs import Runs
from pykettle.values import Batch, Layout
from pykettle.values.compare import Keys


class Neighbour(Settings):
    name: str = setting("aggregate", inject="OUTPUT.AGGREGATE_FIELD")
    subject: str = setting("subject", role="input_field", inject="OUTPUT.SUBJECT_FIELD")
    function: Literal["LEAD", "LAG"] = setting("type", inject="OUTPUT.AGGREGATE_TYPE")
    rows: int = setting("valuefield", inject="OUTPUT.VALUE_FIELD")

    @property
    def offset(self) -> int:
        return self.rows if self.function == "LEAD" else -self.rows


@step("AnalyticQuery")
class AnalyticQuery(StreamStep):
    """Adds values from so many rows before or after, within a run of equal group fields."""

    group: list[str] = setting("group/field/name", role="input_field", inject="GROUP_FIELDS")
    fields: list[Neighbour] = setting("fields/field")

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(*(incoming[each.subject].with_(name=each.name) for each in self.fields))

    def prepare(self, incoming: Layout) -> None:
        self._runs = Runs(Keys(incoming, self.group))
        offsets = [0, *(each.offset for each in self.fields)]
        self._ahead, self._behind = max(offsets), -min(offsets)
        # Rows that were emitted but may yet be looked back at, then those that wait for the rows after them.
        self._rows, self._groups = Batch.from_rows(incoming, []), pl.Series(dtype=pl.Int64)
        self._emitted = 0

    def consume(self, batch: Batch) -> None:
        self._groups = pl.concat([self._groups, self._runs.numbers(batch)], rechunk=True)
        self._rows = Batch.concat([self._rows, batch])
        self._emit_up_to(max(self._rows.size - self._ahead, self._emitted))

    def finish(self) -> None:
        if self.counters.read:
            self._emit_up_to(self._rows.size)

    def _emit_up_to(self, end: int) -> None:
        columns = []
        for each in self.fields:
            values = self._rows.raw(each.subject)
            in_group = self._groups.shift(-each.offset).eq_missing(self._groups)
            columns.append(values.shift(-each.offset).zip_with(in_group, values.clear(1)))
        self.emit(self._rows.extended(self.outgoing, columns).slice(self._emitted, end - self._emitted))
        kept = max(end - self._behind, 0)
        self._rows, self._groups, self._emitted = self._rows.slice(kept), self._groups.slice(kept), end - kept
