"""Keeps what an outcome tells about steps: their counters and, on request, their rows."""

import threading
from collections.abc import Collection, Mapping

from pykettle.engine.hooks import Hooks
from pykettle.engine.result import Counters, Result
from pykettle.engine.scope import Scope
from pykettle.engine.step import Step
from pykettle.engine.transformation import TransformationRun
from pykettle.errors import KettleError
from pykettle.values import Batch

StepKey = tuple[str, str]  # a transformation's file name, without .ktr, and a step's name


class Recorder(Hooks):
    def __init__(self, capture: bool | Collection[str]) -> None:
        self.batches: dict[StepKey, list[Batch]] = {}
        self._capture = [capture] if isinstance(capture, str) else capture
        self._totals: dict[StepKey, Counters] = {}
        self._running: list[TransformationRun] = []
        self._written: dict[Step, list[Batch]] = {}
        self._lock = threading.Lock()

    def counters(self) -> dict[StepKey, Counters]:
        """Each step's counters, summed over its copies and its runs."""
        with self._lock:
            totals = dict(self._totals)
            for transformation in self._running:
                _add_counters(totals, transformation)
            return totals

    def counted_elsewhere(self, counters: Mapping[StepKey, Counters]) -> None:
        with self._lock:
            self._totals |= {key: self._totals.get(key, Counters()) + each for key, each in counters.items()}

    def started(self, scope: Scope) -> None:
        if isinstance(scope, TransformationRun):
            with self._lock:
                self._running.append(scope)

    def rows_written(self, step: Step, batch: Batch) -> None:
        if self.wants_rows(step):
            self._written.setdefault(step, []).append(batch)

    def finished(self, scope: Scope, result: Result) -> None:
        with self._lock:
            if isinstance(scope, TransformationRun) and scope in self._running:
                self._running.remove(scope)
                _add_counters(self._totals, scope)
                for step in filter(self.wants_rows, scope.wired_steps):
                    batches = self._written.pop(step, None) or _no_rows(step)
                    self.batches.setdefault((scope.definition.path.stem, step.name), []).extend(batches)

    def wants_rows(self, step: Step) -> bool:
        return self._capture if isinstance(self._capture, bool) else step.name in self._capture


def _add_counters(totals: dict[StepKey, Counters], transformation: TransformationRun) -> None:
    for step in transformation.wired_steps:
        key = transformation.definition.path.stem, step.name
        totals[key] = totals.get(key, Counters()) + step.counters


def _no_rows(step: Step) -> list[Batch]:
    try:
        return [Batch.from_rows(step.declared_layout(), [])]
    except KettleError:
        return []
