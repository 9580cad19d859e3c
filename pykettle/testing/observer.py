"""Watches a test's run, and keeps what it sees."""

from email.message import EmailMessage
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from pykettle.engine import Entry, Result, Step
from pykettle.engine.hooks import Hooks
from pykettle.engine.job import JobRun
from pykettle.engine.log import LogLine, Secrets
from pykettle.engine.scope import Scope
from pykettle.model.job import JobHop
from pykettle.model.transformation import Transformation
from pykettle.testing.http_stubs import SentRequest
from pykettle.testing.repeatable import Order, Place, is_fork
from pykettle.testing.sandbox import Sandbox
from pykettle.values import Batch

ALL, ERROR_HOP = "", "its error hop"  # as the targets of rows


class _Sent(NamedTuple):
    place: Place
    copy: int
    batch: Batch


class MailCatcher:
    def __init__(self) -> None:
        self.messages: list[EmailMessage] = []

    def send(self, message: EmailMessage, *_: object) -> None:
        self.messages.append(message)


class Observer(Hooks):
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox, self.files_before = sandbox, sandbox.state()
        self.sent: dict[str, dict[str, list[_Sent]]] = {}  # by step, then by target
        self.log: list[LogLine] = []
        self.requests: list[SentRequest] = []
        self.mail_catcher = MailCatcher()
        self.secrets = Secrets()
        self.encoding = "UTF-8"
        self.shuffled: set[str] = set()  # the steps whose rows come from several copies
        self.has_parallel_entries = False
        self._order = Order()
        self._entries: list[tuple[Place, str]] = []
        self._runs: list[tuple[Place, Transformation]] = []

    @property
    def entries(self) -> list[str]:
        return [name for _, name in sorted(self._entries)]

    @cached_property
    def runs(self) -> dict[str, list[Place]]:
        """Each transformation's runs. Like `steps`, it is for when the run has ended."""
        runs: dict[str, list[Place]] = {}
        for place, definition in sorted(self._runs, key=lambda run: run[0]):
            runs.setdefault(definition.path.name, []).append(place)
        return runs

    @cached_property
    def steps(self) -> dict[str, tuple[str, str]]:
        """Each "file.ktr:step", upstream first, with its key in the outcome."""
        files = dict.fromkeys(definition for _, definition in sorted(self._runs, key=lambda run: run[0]))
        return {f"{file.path.name}:{name}": (file.path.stem, name) for file in files for name in _upstream_first(file)}

    def started(self, scope: Scope) -> None:
        self.secrets, self.encoding = scope.run.log.secrets, scope.run.conventions.encoding
        place = self._order.of_scope(scope)
        if isinstance(scope.definition, Transformation):
            self._runs.append((place, scope.definition))

    def finished(self, scope: Scope, result: Result) -> None:
        steps = [step for step in getattr(scope, "wired_steps", ()) if step.copy_number]
        for step in steps:
            onward = {channel.target for channel in step.channels_out()} - set(steps)
            steps += (each for each in onward if each.node.type != "SortRows")
        self.shuffled.update(f"{scope.definition.path.name}:{step.name}" for step in steps)

    def hop_followed(self, job: JobRun, hop: JobHop) -> None:
        self._order.fork(job, hop)

    def rows_written(self, step: Step, batch: Batch) -> None:
        self.rows_routed(step, batch, ALL)

    def rows_rejected(self, step: Step, batch: Batch) -> None:
        self.rows_routed(step, batch, ERROR_HOP)

    def rows_routed(self, step: Step, batch: Batch, target: str) -> None:
        sent = self.sent.setdefault(f"{step.scope.definition.path.name}:{step.name}", {}).setdefault(target, [])
        sent.append(_Sent(self._order.places.get(step.scope, ()), step.copy_number, batch))

    def entry_started(self, entry: Entry) -> None:
        self.has_parallel_entries |= is_fork(entry)
        place = self._order.of_entry(entry)
        if entry.node is not entry.job.definition.start:
            self._entries.append((place, entry.name))

    def log_tail(self) -> str:
        return "\n".join(["The end of its log:", *(f"  {line.subject} - {line.message}" for line in self.log[-15:])])


def _upstream_first(transformation: Transformation) -> list[str]:
    order = TopologicalSorter[str]({step.name: [] for step in transformation.active_steps})
    for source, target in transformation.links:
        order.add(target.name, source.name)
    try:
        return list(order.static_order())
    except CycleError:
        return [step.name for step in transformation.active_steps]
