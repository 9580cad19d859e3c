"""The queue of one hop, between one copy of a step and one copy of the next."""

import time
from typing import TYPE_CHECKING

from pykettle.engine.spool import Spool
from pykettle.model.transformation import Partitioning
from pykettle.values import Batch

if TYPE_CHECKING:
    from pykettle.engine.step import Step

_FEWEST_ROWS = 10_000  # Kettle's own queue
_MEMORY_BYTES = 64 * 2**20


class Channel:
    """Bounded, unless that would deadlock the transformation: then it overflows to disk until it is next empty.

    Callers hold the board's lock for all but `put`.
    """

    def __init__(self, source: "Step", target: "Step", partitioning: Partitioning | None = None) -> None:
        self.source, self.target = source, target
        self.partitioning = partitioning  # the target's, if rows are partitioned on their way here
        self.sent = 0  # rows
        self.ended = False  # the source will send no more
        self.cut = False  # and it did not get to the end of its rows
        self.waiting_since = 0.0
        self._abandoned = self._overflowing = False
        self._queue = Spool(_MEMORY_BYTES, source.variables.get("java.io.tmpdir"))
        self._capacity = _FEWEST_ROWS

    @property
    def rows(self) -> int:
        return self._queue.rows

    @property
    def full(self) -> bool:
        return self._queue.rows >= self._capacity

    @property
    def has_room(self) -> bool:
        return self._overflowing or not self.full

    @property
    def exhausted(self) -> bool:
        return self.ended and not self._queue.rows

    def put(self, batch: Batch) -> None:
        worker = self.source.worker
        with worker.board.lock:
            self._capacity = max(self.source.batch_rows(batch.layout), _FEWEST_ROWS)
            worker.wait(lambda: self.has_room, relief=self.overflow)
            self.sent += batch.size
            if not self._abandoned:
                if not self.rows:
                    self.waiting_since = time.monotonic()
                self._queue.append(batch)
                worker.board.changed()

    def take(self) -> list[Batch]:
        """The next batch, and those behind it that fit with it into one."""
        taken = [self._queue.pop()]
        room = self.source.batch_rows(taken[0].layout) - taken[0].size
        while self.rows and (following := self._queue.peek())[0] == taken[0].layout and following[1] <= room:
            taken.append(self._queue.pop())
            room -= following[1]
        self._overflowing &= self.rows > 0
        return taken

    def abandon(self) -> None:
        """The target has ended; what is still sent to it is dropped."""
        self._abandoned = True
        self._queue.close()

    def overflow(self) -> None:
        self._overflowing = True
