"""Hands an entry's turns to workers, and takes in what they report in the order of the rows."""

import logging
import time
import uuid
from collections import deque
from collections.abc import Collection
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from pykettle.api import Flow
from pykettle.cluster.bundle import Bundle, shared_objects
from pykettle.engine import Result
from pykettle.engine.hooks import Hooks
from pykettle.engine.preflight import components_below
from pykettle.engine.run import Run
from pykettle.engine.scope import Scope
from pykettle.engine.variables import unresolved
from pykettle.entries.children.child_entry import ChildEntry, RowLoop
from pykettle.errors import KettleError, explain, import_extra

if TYPE_CHECKING:
    from pykettle.cluster.turn import Context, Report

_POLL_SECONDS = 0.2
_SECONDS_WITHOUT_WORKERS = 60


def spread(flow: Flow, entries: Collection[str], workers: int = 0, scheduler: str = "") -> None:
    """Runs the turns of these entries at once: on that many local processes, or on the cluster at that address."""
    if not entries or (workers > 0) == bool(scheduler):
        raise KettleError("name the entries to spread, and give either a number of workers or a scheduler's address")
    import_extra("distributed", "cluster")
    flow.options.stand_ins[RowLoop] = partial(SpreadLoop, entries, workers, scheduler)
    flow.options.hooks.append(_NamesChecked(entries))


class _NamesChecked(Hooks):
    def __init__(self, entries: Collection[str]) -> None:
        self._entries = entries

    def started(self, scope: Scope) -> None:
        known = [] if scope.parent else list(components_below(scope))
        if known and not any(unresolved(str(child)) for each in known for child in each.children()):
            loops = {each.name for each in known if isinstance(each, ChildEntry) and each.for_every_row}
            for name in set(self._entries) - loops:
                raise KettleError(
                    f"no entry called {name!r} runs for every row; these do: {', '.join(sorted(loops)) or 'none'}"
                )


class SpreadLoop(RowLoop):
    def __init__(self, entries: Collection[str], workers: int, scheduler: str, run: Run) -> None:
        super().__init__(run)
        self._entries, self._workers, self._scheduler = entries, workers, scheduler

    def execute(self, entry: ChildEntry, result: Result) -> None:
        if entry.name not in self._entries or not result.row_count:
            super().execute(entry, result)
            return
        cluster = entry.run.service(_Cluster)
        client = cluster.connect(entry, self._workers, self._scheduler)
        _Turns(client, entry, result).take_all()


class _Cluster:
    def __init__(self, run: Run) -> None:
        self._closing = ExitStack()
        self._client: Any = None

    def connect(self, entry: ChildEntry, workers: int, scheduler: str) -> Any:
        from distributed import Client, LocalCluster

        if not self._client:
            try:
                local = {
                    "host": "127.0.0.1",
                    "dashboard_address": "127.0.0.1:0",
                    "scheduler_kwargs": {"dashboard": False},
                }
                target = scheduler or self._closing.enter_context(
                    LocalCluster(
                        n_workers=workers, threads_per_worker=1, memory_limit=0, silence_logs=logging.CRITICAL, **local
                    )
                )
                self._client = entry.interruptibly(lambda: Client(target, set_as_default=False, timeout=10))
            except (OSError, ValueError) as error:
                raise KettleError(f"cannot reach the scheduler {scheduler}: {explain(error)}") from None
            self._closing.callback(self._client.close)
        return self._client

    def close(self) -> None:
        self._closing.close()


class _Turns:
    def __init__(self, client: Any, entry: ChildEntry, result: Result) -> None:
        self._client, self._entry, self._result = client, entry, result
        self._total, self._failed = result.row_count, False
        self._context = _context_of(entry, result)

    def take_all(self) -> None:
        """Keeps only a few turns ahead of the one it waits for, so that a million rows cost no more than ten."""
        from pykettle.cluster.turn import take_turn

        client, context = self._client, self._context
        shared = client.submit(lambda: context, pure=False)  # sent once, and again only if its workers are lost
        rows, pending = enumerate(self._result.each_row(), 1), deque[tuple[int, Any]]()
        halt, stop = context.event("halt", client), context.event("stop", client)
        with self._entry.stop.on_stop(lambda: (halt.set(), stop.set())):
            while True:
                room = 4 * max(sum(client.nthreads().values()), 1) - len(pending)
                for number, row in islice(rows, 0 if self._failed or self._entry.stop.is_set else max(room, 0)):
                    pending.append((number, client.submit(take_turn, shared, number, row, pure=False)))
                if not pending:
                    break
                number, future = pending.popleft()
                self._take_in(number, future)
                future.release()
                if self._failed:
                    halt.set()
        self._entry.stop.check()

    def _take_in(self, number: int, future: Any) -> None:
        entry, place = self._entry, f"run {number:,} of {self._total:,}"
        try:
            report = self._wait(future)
            if report.repeated:
                raise KettleError("its worker was lost")
        except Exception as error:
            entry.report(
                KettleError(
                    f"{place} failed: {explain(error)}. It may have done some or all of its work, so it is not repeated"
                )
            )
            self._failed = True
            self._result.fail()
            return
        if report.result:
            self._replay(number, report, report.result)

    def _wait(self, future: Any) -> "Report":
        last_worker = time.monotonic()
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=_POLL_SECONDS)
            if self._client.nthreads():
                last_worker = time.monotonic()
            elif self._failed or self._entry.stop.is_set or time.monotonic() > last_worker + _SECONDS_WITHOUT_WORKERS:
                raise KettleError("the cluster has no worker")

    def _replay(self, number: int, report: "Report", outcome: Result) -> None:
        from pykettle.cluster.turn import spaces_of

        entry, run = self._entry, self._entry.run
        for hooks in run.hooks:
            hooks.loop_advanced(entry, number, self._total)
            hooks.counted_elsewhere(report.counters)
        for line in report.log:
            entry.log.about(line.subject).write(line.level, line.message)
        run.errors.extend(map(run.log.secrets.hide, report.errors))
        for space, changes in zip(spaces_of(entry), report.changes, strict=True):
            for name, value in changes.items():
                space.set(name, value)
        files = self._result.files | outcome.files
        if not self._failed:  # the result is the last run's, or else the first failure's
            vars(self._result).update(vars(outcome))
        self._result.files = files
        self._failed |= bool(outcome.errors)
        if report.refusals:
            run.refusals += report.refusals
            run.stop.set()


def _context_of(entry: ChildEntry, result: Result) -> "Context":
    from pykettle.cluster.turn import Context, spaces_of

    run, jobs = entry.run, [*reversed(entry.scope.jobs_above), entry.scope]
    conventions = run.conventions
    options = replace(
        run.options, log=[], hooks=[], stand_ins={}, read_kettle_properties=False, secrets=run.log.secrets.known
    )
    options = replace(options, locale=conventions.locale, timezone=conventions.zone, encoding=conventions.encoding)
    options.working_folder = run.path(".")
    spaces = [{"KETTLE_SHARED_OBJECTS": shared_objects(entry), **space} for space in spaces_of(entry)]
    calls = [(job.definition.path, job.passed_parameters, list(job.arguments)) for job in jobs]
    return Context(
        uuid.uuid4().hex,
        Bundle.around(entry),
        options,
        entry.log.level,
        calls,
        entry.name,
        spaces,
        replace(result, rows=[]),
    )
