from pykettle.engine import StreamStep, step
from pykettle.values import Batch


@step("DetectEmptyStream")
class DetectEmptyStream(StreamStep):
    """Gives one row of nulls if no row comes, and nothing otherwise."""

    def consume(self, batch: Batch) -> None:
        pass

    def finish(self) -> None:
        if not self.counters.read:
            layout = self.input.layout
            self.emit(Batch.from_rows(layout, [[None] * len(layout)]))
