from typing import Literal

from pykettle.engine import Level, StreamStep, setting, step
from pykettle.errors import KettleError
from pykettle.steps.logs.row_text import row_texts
from pykettle.values import Batch

_LABELS = {
    "ABORT": "Abort the running transformation",
    "ABORT_WITH_ERROR": "Abort and log as an error",
    "SAFE_STOP": "Stop input processing",
}


@step("Abort")
class Abort(StreamStep):
    """Ends the transformation once more rows than the threshold have passed."""

    threshold: int = setting("row_threshold", default=-1, variables=True)
    message: str = setting("message", variables=True)
    log_rows: bool = setting("always_log_rows")
    option: Literal["ABORT_WITH_ERROR", "ABORT", "SAFE_STOP"] | None = setting("abort_option")
    with_error: bool = setting("abort_with_error", default=True)  # in files that have no option

    def open(self) -> None:
        self._seen, self._aborted = 0, False

    def consume(self, batch: Batch) -> None:
        if self._aborted:
            return self.emit(batch)
        allowed = batch.slice(0, max(self.threshold - self._seen, 0))
        if self.log_rows and self.log.level.shows(Level.MINIMAL):
            for number, text in enumerate(row_texts(allowed), self._seen + 1):
                self.log.minimal(f"Seen row nr {number} : {text}")
        self._seen += allowed.size
        self.emit(batch.slice(0, allowed.size + 1))
        if allowed.size < batch.size:
            self._abort(batch.slice(allowed.size, 1))
            self.emit(batch.slice(allowed.size + 1))
        return None

    def _abort(self, row: Batch) -> None:
        option = self.option or ("ABORT_WITH_ERROR" if self.with_error else "ABORT")
        self.log.error(f'Row nr {self._seen + 1} causing abort "{_LABELS[option]}": {row_texts(row)[0]}')
        message = self.message or f"Aborting after having seen {self._seen + 1} rows."
        if option == "ABORT_WITH_ERROR":
            raise KettleError(message)
        self.log.error(message)
        self._aborted = True
        if option == "SAFE_STOP":
            self.transformation.safe_stop()
        else:
            self.scope.stop.set()
            self.stop.check()
