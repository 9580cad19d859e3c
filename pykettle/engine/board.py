"""Where a transformation's threads wait for each other, and so where a deadlock shows."""

import threading
from collections.abc import Callable

from pykettle.engine.stopping import StopSignal
from pykettle.errors import KettleError


class Board:
    """One lock over all of a transformation's channels. It is taken once a batch, so it is never the bottleneck."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.workers: list[Worker] = []

    def changed(self) -> None:
        """Wakes whoever can go on. If nobody can, lets one who waits for room overflow instead. Hold the lock."""
        stuck = []
        for worker in self.workers:
            if worker.until and (worker.stop.is_set or worker.until()):
                worker.wake()
            elif worker.until and not worker.timed:
                stuck.append(worker)
        if stuck and len(stuck) == len(self.workers):
            chosen = next((worker for worker in stuck if worker.relief), stuck[0])
            chosen.deadlocked = True
            chosen.wake()


class Worker:
    """One thread's place on the board."""

    def __init__(self, board: Board, stop: StopSignal) -> None:
        self.board, self.stop = board, stop
        self.until: Callable[[], object] | None = None
        self.relief: Callable[[], None] | None = None
        self.timed = self.deadlocked = False
        self._condition = threading.Condition(board.lock)

    def join(self) -> None:
        with self.board.lock:
            self.board.workers.append(self)

    def leave(self) -> None:
        with self.board.lock:
            self.board.workers.remove(self)
            self.board.changed()

    def wake(self) -> None:
        with self.board.lock:
            self.until = None
            self._condition.notify()

    def wait(
        self, until: Callable[[], object], relief: Callable[[], None] | None = None, timeout: float | None = None
    ) -> None:
        """Waits for something that another worker will do. `relief` makes it come true if none ever could."""
        with self.board.lock:
            while not self.stop.is_set and not until():
                self.until, self.relief, self.timed = until, relief, timeout is not None
                self.board.changed()
                woken = self.until is None or self._condition.wait(timeout)
                self.until = None
                if self.deadlocked:
                    self.deadlocked = False
                    if not relief:
                        raise KettleError("this step and others wait for each other; do the hops form a loop?")
                    relief()
                if not woken:
                    break
        self.stop.check()
