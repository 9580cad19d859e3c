"""A run in the background."""

import threading
import time
from collections.abc import Collection
from dataclasses import replace

from pykettle.api.log_tables import LogTables
from pykettle.api.outcome import Outcome
from pykettle.api.recorder import Recorder
from pykettle.engine.launch import scope_for
from pykettle.engine.options import Options
from pykettle.engine.result import Counters, Result
from pykettle.engine.run import Run
from pykettle.engine.scope import Call, Scope
from pykettle.engine.transformation import TransformationRun
from pykettle.errors import Status
from pykettle.model.definition import Definition


class Execution:
    def __init__(self, definition: Definition, options: Options, call: Call, capture: bool | Collection[str]) -> None:
        self._recorder = Recorder(capture)
        self._run = Run(replace(options, hooks=[LogTables(), self._recorder, *options.hooks]))
        self._outcome: Outcome | None = None
        self._ended = threading.Event()
        self._run.spawn(lambda: self._execute(definition, call), definition.name)

    def poll(self) -> Outcome | None:
        """The outcome, or None while it runs."""
        return self._outcome

    def wait(self, timeout: float | None = None) -> Outcome:
        """Raises TimeoutError if the run, which goes on, has not ended in that many seconds."""
        if not self._ended.wait(timeout):
            raise TimeoutError(f"the run has not ended after {timeout} seconds")
        assert self._outcome
        return self._outcome

    def stop(self) -> None:
        """Asks the run to stop, and returns at once."""
        self._run.spawn(self._run.stop.set, "stop")

    def counters(self) -> dict[tuple[str, str], Counters]:
        """The rows so far, by transformation and step."""
        return self._recorder.counters()

    def _execute(self, definition: Definition, call: Call) -> None:
        run, began = self._run, time.monotonic()
        scope, result = None, Result(errors=1)
        try:
            try:
                scope = scope_for(run, run.adapt(definition), call)
                result = scope.execute()
            finally:
                run.service.close()
        except BaseException as error:
            run.report(error, definition.path.name, run.log)
            result.fail()
        finally:
            self._outcome = Outcome(
                self._status(scope, result), result, time.monotonic() - began, run, scope, self._recorder
            )
            self._ended.set()

    def _status(self, scope: Scope | None, result: Result) -> Status:
        if self._run.refusals:
            return Status.UNSUPPORTED
        if self._run.stop.is_set:
            return Status.FAILED
        if isinstance(scope, TransformationRun) and not scope.initialised:
            return Status.NOT_INITIALISED
        return Status.SUCCESS if result.ok and not result.errors else Status.FAILED
