from pykettle.engine import StreamStep, step
from pykettle.values import Batch


@step("RowsToResult")
class RowsToResult(StreamStep):
    """Hands its rows to the next job entry."""

    mixes_layouts = True

    def open(self) -> None:
        self._rows: list[Batch] = []

    def consume(self, batch: Batch) -> None:
        self._rows.append(batch)
        self.emit(batch)

    def finish(self) -> None:
        self.transformation.result.rows.extend(self._rows)
        self.transformation.sets_result_rows = True
