from typing import Literal

from pykettle.engine import StreamStep, setting, step
from pykettle.engine.waiting import Timer
from pykettle.values import Batch

_SECONDS = {"milliseconds": 0.001, "seconds": 1, "minutes": 60, "hours": 3600}


@step("Delay")
class Delay(StreamStep):
    """Waits before it passes on each row."""

    timeout: int = setting("timeout", variables=True)
    unit: Literal["seconds", "milliseconds", "minutes", "hours"] = setting("scaletime")

    def consume(self, batch: Batch) -> None:
        for rows in batch.split(1 if self.timeout > 0 else batch.size):
            self.run.service(Timer).wait(self, max(self.timeout, 0) * _SECONDS[self.unit])
            self.emit(rows)
