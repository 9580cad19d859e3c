"""Follows a run inside its process, and sums up the news for the server."""

import re
import threading
from collections import deque
from pathlib import Path

from pykettle.engine.hooks import D
from pykettle.engine.log import Level, LogLine
from pykettle.engine.result import Counters, Result
from pykettle.engine.scope import Scope
from pykettle.errors import LoadError
from pykettle.files.paths import shown
from pykettle.migrate.diagram import Mark, svg
from pykettle.migrate.progress import FileProgress, Progress, Tally
from pykettle.migrate.stated import without_secrets
from pykettle.server.records import Diagram, Line, Order, Report, StepCounts

_LONGEST_LINE = 10_000
_LAST_LINES = 1000
UNFIT = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")  # for a database, JSON or XML

Counts = dict[tuple[str, str], Counters]


def storable(text: str) -> str:
    return UNFIT.sub("\ufffd", text if len(text) <= _LONGEST_LINE else text[:_LONGEST_LINE] + "…")


class LogBuffer:
    """Past its limit, it keeps the last lines, which tell how the run ended."""

    def __init__(self, limit: int) -> None:
        self._room, self._beyond = limit, 0
        self._fresh: list[Line] = []
        self._last: deque[Line] = deque(maxlen=_LAST_LINES)
        self._lock = threading.Lock()

    def write(self, message: LogLine) -> None:
        with self._lock:
            for text in str(message).split("\n"):
                line = Line(text=storable(text), error=message.level is Level.ERROR)
                if self._room:
                    self._fresh.append(line)
                    self._room -= 1
                    continue
                if not self._beyond:
                    self._fresh.append(
                        Line(text="The log has reached max_log_lines; its last lines follow at the end.")
                    )
                self._last.append(line)
                self._beyond += 1

    def take(self, is_final: bool) -> list[Line]:
        with self._lock:
            lines, self._fresh = self._fresh, []
            if is_final and (left_out := self._beyond - len(self._last)):
                lines.append(Line(text=f"{left_out:,} lines are left out."))
            return [*lines, *self._last] if is_final else lines


class Watch(Progress):
    def __init__(self, order: Order) -> None:
        super().__init__()
        self.log = LogBuffer(order.max_log_lines)
        self._order = order
        self._running: set[Scope] = set()
        self._drawn: dict[Path, tuple[dict[str, Mark], int]] = {}  # the marks last sent, and their version
        self._told: tuple[list[StepCounts], list[Diagram]] = [], []
        order.hide_in(self.secrets)

    def adapt(self, definition: D) -> D:
        """Every file that is loaded passes here, so children too are held to the root."""
        if not (isinstance(definition.path, Path) and definition.path.resolve().is_relative_to(self._order.root)):
            raise LoadError(f"{shown(definition.path)} is outside the server's folder")
        return definition

    def started(self, scope: Scope) -> None:
        if not scope.parent:
            self._order.hide_in(scope.log.secrets)
        super().started(scope)
        self._running.add(scope)

    def finished(self, scope: Scope, result: Result) -> None:
        super().finished(scope, result)
        self._running.discard(scope)

    def report(self, counts: Counts, is_final: bool = False) -> Report:
        report = Report(lines=self.log.take(is_final))
        running = set() if is_final else {scope.definition.path for scope in self._running.copy()}
        steps, diagrams = [], []
        for number, (path, file) in enumerate(self.files.copy().items()):
            marks = self.marks(file)
            if file.definition.kind == "transformation":
                own = {name: counts[path.stem, name] for name in marks if (path.stem, name) in counts}
                steps += [self._step(file, name, counters, marks[name]) for name, counters in own.items()]
                if path in running:
                    marks |= {name: Mark("running", f"{each.rows:,} rows") for name, each in own.items()}
            last, version = self._drawn.get(path, (None, 0))
            if marks != last:
                self._drawn[path] = marks, (version := version + 1)
                report.drawings[number] = svg(without_secrets(file.definition, self.secrets), marks)
            failed = any(mark.state == "failed" for mark in marks.values())
            diagrams.append(Diagram(file=path.name, running=path in running, failed=failed, version=version))
        if (steps, diagrams) != self._told:
            report.steps, report.diagrams = self._told = steps, diagrams
        return report

    def _step(self, file: FileProgress, name: str, counters: Counters, mark: Mark) -> StepCounts:
        return StepCounts(
            transformation=file.definition.path.stem,
            step=name,
            counters=counters,
            failed=mark.state == "failed",
            seconds=round(file.tallies.get(name, Tally()).seconds, 3),
        )
