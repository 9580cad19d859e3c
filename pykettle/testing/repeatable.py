"""What makes a run come out the same each time: its clock, and an order for what goes on at once."""

import itertools
import threading
from collections.abc import Iterator

from pykettle.engine import Entry, Result
from pykettle.engine.component import Component
from pykettle.engine.hooks import Hooks
from pykettle.engine.job import JobRun
from pykettle.engine.scope import Scope
from pykettle.engine.waiting import Timer
from pykettle.model.job import EntryDefinition, JobHop

Place = tuple[tuple[int, str], ...]  # sorts as a run would go that took its parallel branches one after the other
_GLANCE_SECONDS, _PAUSE_SECONDS = 0.001, 0.05


class FrozenClock(Timer, Hooks):
    """It stands still, except that an entry's wait moves it on at once. A step's wait is only skipped.

    With parallel entries it moves when all of them are waiting, so one can still wait for another's file.
    """

    def __init__(self, start: float) -> None:
        self._now = start
        self._running: set[Entry] = set()
        self._due: dict[Component, float] = {}
        self._pause = _GLANCE_SECONDS
        self._lock = threading.Lock()

    def seconds(self) -> float:
        return self._now

    def entry_started(self, entry: Entry) -> None:
        with self._lock:
            self._running.add(entry)
        if is_fork(entry):
            self._pause = _PAUSE_SECONDS  # time for a branch to get from one entry to the next

    def entry_finished(self, entry: Entry, result: Result) -> None:
        with self._lock:
            self._running.discard(entry)

    def wait(self, waiter: Component, seconds: float) -> None:
        waiter.stop.check()
        if not isinstance(waiter, Entry):
            return
        with self._lock:
            due = self._due[waiter] = self._now + seconds
        try:
            while self._now < due:
                waiter.stop.sleep(self._pause)
                with self._lock:
                    if self._running <= {each for entry in self._due for each in _with_callers(entry)}:
                        self._now = max(self._now, min(self._due.values()))
        finally:
            with self._lock:
                del self._due[waiter]


def is_fork(entry: Entry) -> bool:
    return isinstance(entry.node, EntryDefinition) and entry.node.parallel


def _with_callers(component: Component | None) -> Iterator[Component]:
    while component:
        yield component
        component = component.scope.caller


class Order:
    """Gives each start of an entry, a job or a transformation a place that does not depend on which thread is first."""

    def __init__(self) -> None:
        self.places: dict[Scope, Place] = {}
        self._branches: dict[tuple[Scope, str], Place] = {}
        self._thread = threading.local()

    def fork(self, job: JobRun, hop: JobHop) -> None:
        """Called in the thread that follows a hop, which may be about to start a branch."""
        self._branches[job, hop.target] = self._next(())

    def of_entry(self, entry: Entry) -> Place:
        return self._next(self._branches.get((entry.scope, entry.name), ()))

    def of_scope(self, scope: Scope) -> Place:
        caller = scope.caller
        above = (*self.places.get(caller.scope, ()), (getattr(caller, "copy_number", 0), caller.name)) if caller else ()
        self.places[scope] = self._next(above)
        return self.places[scope]

    def _next(self, origin: Place) -> Place:
        """`origin` counts only in a thread that is new."""
        if not hasattr(self._thread, "origin"):
            self._thread.origin, self._thread.count = origin, itertools.count()
        return (*self._thread.origin, (next(self._thread.count), ""))
