"""The batch scheduler: a thread for each copy of each step."""

import gc
import threading
from collections.abc import Callable
from functools import partial

from pykettle.engine.board import Board
from pykettle.engine.log import Level
from pykettle.engine.preflight import require_support
from pykettle.engine.result import Counters, Result
from pykettle.engine.run import Run
from pykettle.engine.scope import Call, Scope
from pykettle.engine.step import Step
from pykettle.engine.wiring import wire
from pykettle.errors import Stopped
from pykettle.model.definition import Definition
from pykettle.model.transformation import Transformation

_DRAIN_SECONDS = 5.0


class _Leftovers:
    """Steps and channels refer to each other, so only the garbage collector frees what a finished step held.

    It goes by the number of objects, not by their size, and so would let a loop pile up hundreds of runs.
    """

    def __init__(self, run: Run) -> None:
        self._weight = 0

    def add(self, steps: list[Step]) -> None:
        self._weight += sum(100 + step.counters.read + step.counters.input for step in steps)

    def sweep(self) -> None:
        if self._weight > 20_000:
            self._weight = 0
            gc.collect(1)


class TransformationRun(Scope):
    definition: Transformation

    def __init__(self, run: Run, definition: Definition, call: Call) -> None:
        super().__init__(run, definition, call)
        self.board = Board()
        self.result = Result()  # steps add rows and files to it
        self.sets_result_rows = False  # even none: they replace the previous result's
        self.initialised = False
        self.safely_stopped = False
        self._prepared = False
        self.wired_steps: list[Step] = []
        self._draining: threading.Timer | None = None

    @property
    def steps(self) -> list[Step]:
        """Every copy of every step that runs. Wiring them can fail, so it waits until they are needed."""
        self.wired_steps = self.wired_steps or wire(self)
        return self.wired_steps

    def components(self) -> list[Step]:
        return self.steps

    def copies_of(self, step_name: str) -> list[Step]:
        return [step for step in self.steps if step.name.lower() == step_name.lower()]

    def safe_stop(self) -> None:
        """Stops the steps that make rows. The others finish with the rows that are on their way."""
        self.safely_stopped = True
        self._stop_steps([step for step in self.steps if not step.channels_in()])

    def prepare(self) -> bool:
        """Opens the steps, and tells whether all did. A mapping does so early, along with its parent's steps."""
        if not self._prepared:
            self._prepared = True
            self.run.service(_Leftovers).sweep()
            require_support(self)
            self.log.basic(f"Dispatching started for transformation [{self.definition.name}]")
            with self.stop.on_stop(partial(self._stop_steps, self.steps)):
                self.initialised = self._open_steps()
            for step in self.steps if self.initialised else ():
                step.worker.join()
        return self.initialised

    def _execute(self) -> Result:
        if self.prepare():
            with self.stop.on_stop(partial(self._stop_steps, self.steps)):
                self._process_steps()
            self.result.lines = self.counted_lines()
            self.run.service(_Leftovers).add(self.steps)
        if self.errors and self.initialised:
            self.log.minimal("Transformation detected one or more steps with errors.")
        self.result.errors = self.errors or int((self.caller or self.run).stop.is_set)
        self.result.ok = not self.result.errors
        return self.result

    def _open_steps(self) -> bool:
        for count, step in enumerate(self.steps, 1):
            if self.stop.is_set or not self._guarded(step, step.open):
                if step.errors:
                    self.log.error(f"Step [{step.log.subject}] failed to initialize!")
                self._stop_steps(self.steps)
                for opened in self.steps[:count]:
                    self._close(opened)
                return False
        return True

    def _process_steps(self) -> None:
        threads = [self.run.spawn(partial(self._process, step), step.log.subject) for step in self.steps[1:]]
        for step in self.steps[:1]:
            self._process(step)
        for thread in threads:
            thread.join()
        if self._draining:
            self._draining.cancel()

    def counted_lines(self) -> Counters:
        lines = Counters()
        for counted in self.definition.counted_steps:
            counter = counted.counter.removeprefix("LINES_").lower()
            total = sum(getattr(step.counters, counter) for step in self.copies_of(counted.step))
            setattr(lines, counter, total)
        return lines

    def _process(self, step: Step) -> None:
        complete = not step.stop.is_set and self._guarded(step, step.process)
        complete |= self.safely_stopped and not step.channels_in()
        self._close(step)  # first, so that the end of its rows tells the next step that they are committed
        self._summarise(step)
        for hooks in self.run.hooks:
            self._guarded(step, partial(hooks.step_finished, step))
        with self.board.lock:
            step.done = True
            for channel in step.channels_out():
                channel.ended, channel.cut = True, not complete or step.errors > 0
            for channel in step.channels_in():
                channel.abandon()
            step.worker.leave()

    def _close(self, step: Step) -> None:
        self._guarded(step, step.close)
        self._guarded(step, step.cleanup.close)

    def _guarded(self, step: Step, work: Callable[[], object]) -> bool:
        try:
            work()
            return True
        except Stopped:
            step.stop.set()
        except BaseException as error:  # Polars' panics are no Exceptions
            if not step.stop.is_set or work not in (step.open, step.process):  # else it is the interruption's echo
                step.report(error)
                self._fail(step)
        return False

    def _fail(self, step: Step) -> None:
        """Stops the other steps. Those after the failed one first take the rows that it sent before it failed.

        Kettle leaves it to a race how many of those rows get through. This way it does not depend on the batch size.
        """
        with self.board.lock:
            step.errors += 1
            self.errors += 1
            if self.errors == 1 and self.initialised:
                self._draining = threading.Timer(_DRAIN_SECONDS, partial(self._stop_steps, self.steps))
                self._draining.daemon = True
                self._draining.start()
        after = self.definition.downstream_of(step.node)
        self._stop_steps([other for other in self.steps if other.node not in after and other is not step])

    def _stop_steps(self, steps: list[Step]) -> None:
        for step in steps:
            step.stop.set()
            step.worker.wake()

    @staticmethod
    def _summarise(step: Step) -> None:
        n = step.counters
        counts = (n.input, n.output, n.read, n.written, n.updated, step.errors + n.rejected)
        message = "Finished processing (I={}, O={}, R={}, W={}, U={}, E={})".format(*counts)
        step.log.write(Level.BASIC if any(counts) else Level.DETAILED, message)
