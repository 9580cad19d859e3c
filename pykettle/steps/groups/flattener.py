import polars as pl

from pykettle.engine import StreamStep, setting, step
from pykettle.errors import KettleError
from pykettle.values import Batch, Layout


@step("Flattener", "Flatterner")
class Flattener(StreamStep):
    """Spreads one field of so many rows over the target fields of one row. The other fields are the last row's."""

    field: str = setting("field_name", role="input_field")
    targets: list[str] = setting("fields/field/name")

    def _kept(self, incoming: Layout) -> list[int]:
        return [at for at in range(len(incoming)) if at != incoming.index(self.field)]

    def layout(self, incoming: Layout) -> Layout:
        if not self.targets:
            raise KettleError("no target field is named")
        targets = [incoming[self.field].with_(name=name) for name in self.targets]
        return Layout(incoming[at] for at in self._kept(incoming)).add(*targets)

    def prepare(self, incoming: Layout) -> None:
        self._held = Batch.from_rows(incoming, [])

    def consume(self, batch: Batch) -> None:
        rows = Batch.concat([self._held, batch])
        whole = rows.size - rows.size % len(self.targets)
        self._flatten(rows.slice(0, whole))
        self._held = rows.slice(whole)

    def finish(self) -> None:
        if self.counters.read:
            self._flatten(self._held)

    def _flatten(self, rows: Batch) -> None:
        width = len(self.targets)
        firsts = pl.int_range(0, rows.size, width, eager=True)
        last_rows = rows.select(self._kept(rows.layout)).take((firsts + width).clip(upper_bound=rows.size) - 1)
        values = (rows.raw(self.field).gather(firsts + at, null_on_oob=True) for at in range(width))
        self.emit(last_rows.extended(self.outgoing, values))
