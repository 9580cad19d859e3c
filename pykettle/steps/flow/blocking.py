from collections.abc import Iterable

from pykettle.engine import BlockingStep, setting, step
from pykettle.engine.spool import Spool
from pykettle.values import Batch


@step("BlockingStep")
class Blocking(BlockingStep):
    """Waits for its last row, then passes on that row or all of them."""

    pass_all_rows: bool = setting("pass_all_rows")

    ignores = ("directory", "prefix", "cache_size", "compress")

    def consume(self, batch: Batch) -> None:
        if not self.pass_all_rows:
            self.held.close()
            batch = batch.slice(-1)
        super().consume(batch)

    def conclude(self, rows: Spool) -> Iterable[Batch]:
        return rows.drain()
