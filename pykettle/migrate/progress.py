"""Follows a run, to mark its diagrams with rows, times and failures."""

import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from pykettle.engine import Entry, Result, Step
from pykettle.engine.component import Component
from pykettle.engine.hooks import Hooks
from pykettle.engine.log import Secrets
from pykettle.engine.result import Counters
from pykettle.engine.scope import Scope
from pykettle.migrate.diagram import Mark, nodes_of
from pykettle.model.definition import Definition


@dataclass
class Tally:
    """One step or entry, over all its copies and runs."""

    runs: int = 0
    running: int = 0
    seconds: float = 0.0
    counters: Counters = field(default_factory=Counters)
    ok: bool = True
    turn: str = ""


@dataclass
class FileProgress:
    definition: Definition
    runs: int = 0
    seconds: float = 0.0
    ok: bool = True
    tallies: dict[str, Tally] = field(default_factory=dict)


class Progress(Hooks):
    def __init__(self) -> None:
        self.files: dict[Path, FileProgress] = {}  # in the order in which they first started
        self.errors: dict[str, str] = {}  # the last one of each place
        self.secrets = Secrets()
        self._began: dict[Scope | Entry, float] = {}
        self._lock = threading.Lock()

    def marks(self, file: FileProgress) -> dict[str, Mark]:
        kind = "entry" if file.definition.kind == "job" else "step"
        marks = {}
        for node in nodes_of(file.definition):
            error = self.errors.get(f"{file.definition.path.name}, {kind} [{node.name}]", "")
            if not (tally := file.tallies.get(node.name)):
                marks[node.name] = Mark("failed", "failed", error) if error else Mark("idle")
                continue
            rows = "1 row" if tally.counters.rows == 1 else f"{tally.counters.rows:,} rows"
            facts = [rows] if kind == "step" else [f"{tally.runs:,} runs"] * (tally.runs > 1)
            facts += [f"{tally.counters.rejected:,} rejected"] * bool(tally.counters.rejected)
            if tally.running:
                marks[node.name] = Mark("running", tally.turn or "running")
            else:
                detail = " · ".join([*facts, f"{tally.seconds:.2f} s"])
                marks[node.name] = Mark("failed" if error else "done" if tally.ok else "false", detail, error)
        return marks

    def started(self, scope: Scope) -> None:
        self.secrets, self._began[scope] = scope.log.secrets, time.monotonic()
        self.files.setdefault(scope.definition.path, FileProgress(scope.definition))

    def finished(self, scope: Scope, result: Result) -> None:
        with self._lock:
            if file := self.files.get(scope.definition.path):
                file.runs, file.ok = file.runs + 1, result.ok
                file.seconds += time.monotonic() - self._began.pop(scope, time.monotonic())

    def entry_started(self, entry: Entry) -> None:
        with self._lock:
            self._began[entry] = time.monotonic()
            self._tally(entry).running += 1

    def loop_advanced(self, entry: Entry, number: int, total: int) -> None:
        self._tally(entry).turn = f"run {number:,} of {total:,}"

    def entry_finished(self, entry: Entry, result: Result) -> None:
        with self._lock:
            tally = self._tally(entry)
            tally.runs, tally.running, tally.ok, tally.turn = tally.runs + 1, tally.running - 1, result.ok, ""
            tally.seconds += time.monotonic() - self._began.pop(entry)
            if result.errors and entry.children():
                self.errors.setdefault(entry.where, "what it ran has failed")

    def step_finished(self, step: Step) -> None:
        with self._lock:
            tally = self._tally(step)
            tally.counters += step.counters
            tally.seconds += (time.monotonic() - self._began[step.scope]) / step.copy_count
            tally.ok = not step.stop.is_set

    def failed(self, where: str, message: str) -> None:
        self.errors[where] = message

    def _tally(self, component: Component) -> Tally:
        return self.files[component.scope.definition.path].tallies.setdefault(component.name, Tally())
