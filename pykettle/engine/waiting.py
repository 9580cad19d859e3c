"""The waits that a Kettle file asks for."""

import time

from pykettle.engine.component import Component
from pykettle.engine.run import Run


class Timer:
    """A test with a frozen clock stands in for this service, so that an hour's wait takes no time."""

    def __init__(self, run: Run) -> None:
        pass

    def seconds(self) -> float:
        """Counted from no particular moment, for deadlines."""
        return time.monotonic()

    def wait(self, waiter: Component, seconds: float) -> None:
        waiter.stop.sleep(seconds)
