"""What the steps share that add values from outside the rows."""

from collections.abc import Iterable

import polars as pl

from pykettle.engine import MapStep
from pykettle.values import Batch, Field, Layout


class AddingStep(MapStep):
    """Adds fields to each row; with no hop into it, it makes one row of them."""

    def added_fields(self) -> Iterable[Field]:
        raise NotImplementedError

    def added_columns(self, batch: Batch) -> Iterable[pl.Series]:
        raise NotImplementedError

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(*self.added_fields())

    def apply(self, batch: Batch) -> Batch:
        return batch.extended(self.outgoing, self.added_columns(batch))

    def process(self) -> None:
        if self.input:
            super().process()
            return
        self.counters.read += 1
        self.incoming, self.outgoing = Layout(), self.layout(Layout())
        self.prepare(self.incoming)
        self.consume(Batch.of(self.incoming, [], 1))
