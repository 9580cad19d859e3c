"""A transformation that runs inside a step, with rows streaming in and out."""

from collections.abc import Iterable, Iterator
from threading import Thread

from pykettle.engine import Step
from pykettle.engine.channel import Channel
from pykettle.engine.scope import Call
from pykettle.engine.transformation import TransformationRun
from pykettle.errors import KettleError, Stopped
from pykettle.model.definition import Definition
from pykettle.values import Batch


class Embedded(TransformationRun):
    """Its steps wait on the same board as those of its host, so a deadlock across the two shows and is relieved."""

    def __init__(self, host: Step, definition: Definition, call: Call) -> None:
        super().__init__(host.run, definition, call)
        self.board = host.transformation.board
        self._host = host
        self._taps: list[Channel] = []
        self._thread: Thread | None = None

    def step_named(self, name: str) -> Step:
        if not (copies := self.copies_of(name)):
            raise KettleError(f"{self.definition.path.name} has no step [{name}] that runs")
        return copies[0]

    def feed(self, step: Step, channels: Iterable[Channel]) -> None:
        """Lets one of its steps read hops that lead to the host."""
        step.input.channels += channels

    def tap(self, step: Step) -> None:
        """Has `rows` give all that this step of it emits."""
        self._taps.append(Channel(step, self._host))
        step.taps.append(self._taps[-1])

    def open(self) -> None:
        self._host.cleanup.callback(self._end)
        self._host.cleanup.enter_context(self._host.stop.on_stop(self.stop.set))
        if not self.prepare():
            self._host.stop.check()
            raise KettleError(f"{self.definition.path.name} failed to initialize")

    def rows(self) -> Iterator[tuple[Step, Batch]]:
        """Runs it, and gives the tapped rows with the step that they come from."""
        self._thread = self.run.spawn(self.execute, self.definition.name)
        while tapped := self._next():
            yield tapped
        self._thread.join()
        if self.errors:
            raise KettleError(f"{self.definition.path.name} failed")
        if self._host.stop.is_set or any(channel.cut for channel in self._host.channels_in()):
            raise Stopped

    def _next(self) -> tuple[Step, Batch] | None:
        with self.board.lock:
            self._host.worker.wait(lambda: any(tap.rows for tap in self._taps) or all(s.done for s in self.steps))
            if not (tap := next((tap for tap in self._taps if tap.rows), None)):
                return None
            batches = tap.take()
            self.board.changed()
        return tap.source, Batch.concat(batches)

    def _end(self) -> None:
        """Whatever became of the host, its steps are closed by the time the host is."""
        if not self._thread:
            self.stop.set()
            self.execute()
        elif self._thread.is_alive():
            self.stop.set()
            self._thread.join()
        for tap in self._taps:
            tap.abandon()
