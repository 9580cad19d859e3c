from pykettle.engine import StreamStep, step
from pykettle.values import Batch


@step("Dummy")
class Dummy(StreamStep):
    """Passes rows on."""

    mixes_layouts = True

    def consume(self, batch: Batch) -> None:
        self.emit(batch)
