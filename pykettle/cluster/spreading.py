"""Hands an entry's turns to workers, and takes in what they report in the order of the rows."""

import time
import uuid
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from pykettle.api import Flow
from pykettle.cluster.bundle import Bundle, shared_objects
from pykettle.cluster.cluster import Cluster
from pykettle.engine import Result
from pykettle.engine.hooks import Hooks
from pykettle.engine.logged import Logged
from pykettle.engine.preflight import components_below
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
    flow.options.stand_ins[RowLoop] = lambda run: SpreadLoop(entries, Cluster(workers, scheduler))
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
    def __init__(self, entries: Collection[str], cluster: Cluster) -> None:
        self._entries, self._cluster = entries, cluster

    def execute(self, entry: ChildEntry, result: Result) -> None:
        if entry.name in self._entries and result.row_count:
            _Turns(self._cluster, entry, result).take_all()
        else:
            super().execute(entry, result)

    def close(self) -> None:
        self._cluster.close()


class _Turns:
    def __init__(self, cluster: Cluster, entry: ChildEntry, result: Result) -> None:
        self._cluster, self._client, self._entry, self._result = cluster, cluster.connect(entry), entry, result
        self._total, self._failed = result.row_count, False
        self._context = _context_of(entry, result, Bundle({}) if cluster.is_local else Bundle.around(entry))
        self._flag = partial(self._context.flag, client=self._client)
        self._threads = 0
        self._counted = self._last_worker = time.monotonic()

    def take_all(self) -> None:
        from pykettle.cluster.turn import GO_ON, START_MORE

        flags = [self._flag(START_MORE), self._flag(GO_ON)]
        for flag in flags:
            flag.set()
        try:
            with self._entry.stop.on_stop(lambda: [flag.clear() for flag in flags]):
                for number, future in self._submitted():
                    self._take_in(number, future)
                    if self._failed:
                        flags[0].clear()
        finally:
            for flag in flags:
                flag.clear()
        self._entry.stop.check()

    def _submitted(self) -> Iterator[tuple[int, Any]]:
        """Keeps only a few turns ahead of the one it waits for, so that a million rows cost no more than ten."""
        from pykettle.cluster.turn import take_turn

        client, context = self._client, self._context
        shared = client.submit(lambda: context, pure=False)  # sent once, and again only if its workers are lost
        rows, pending = enumerate(self._result.each_row(), 1), deque[tuple[int, Any]]()
        while True:
            room = 0 if self._failed or self._entry.stop.is_set else 4 * max(self._count_threads(), 1) - len(pending)
            for number, row in islice(rows, max(room, 0)):
                self._flag(number).set()
                pending.append((number, client.submit(take_turn, shared, number, row, pure=False)))
            if not pending:
                return
            yield pending.popleft()

    def _count_threads(self) -> int:
        if (now := time.monotonic()) > self._counted + _POLL_SECONDS or not self._threads:
            self._threads, self._counted = sum(self._client.nthreads().values()), now
            self._last_worker = now if self._threads else self._last_worker
        return self._threads

    def _take_in(self, number: int, future: Any) -> None:
        try:
            report = self._wait(future)
            if report.repeated:
                raise KettleError("its worker was lost")
        except Exception as error:
            has_begun = not self._flag(number).is_set()
            self._flag(number).clear()
            if has_begun or not (self._failed or self._entry.stop.is_set):
                doubt = ". It may have done some or all of its work, so it is not repeated" * has_begun
                self._entry.report(KettleError(f"run {number:,} of {self._total:,} failed: {explain(error)}{doubt}"))
            self._failed = True
            self._result.fail()
        else:
            if report.result:
                self._replay(number, report, report.result)

    def _wait(self, future: Any) -> "Report":
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=_POLL_SECONDS)
            is_over = self._failed or self._entry.stop.is_set or self._cluster.has_died_out
            if not self._count_threads() and (is_over or self._counted > self._last_worker + _SECONDS_WITHOUT_WORKERS):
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


def _context_of(entry: ChildEntry, result: Result, bundle: Bundle) -> "Context":
    from pykettle.cluster.turn import Context, JobAbove, spaces_of

    run, jobs = entry.run, [*reversed(entry.scope.jobs_above), entry.scope]
    conventions = run.conventions
    options = replace(
        run.options, log=[], hooks=[], stand_ins={}, read_kettle_properties=False, secrets=run.log.secrets.known
    )
    options = replace(options, locale=conventions.locale, timezone=conventions.zone, encoding=conventions.encoding)
    options.working_folder = run.path(".")
    spaces = [{"KETTLE_SHARED_OBJECTS": shared_objects(entry), **space} for space in spaces_of(entry)]
    calls = [
        JobAbove(job.definition.path, job.passed_parameters, [*job.arguments], job.service(Logged)) for job in jobs
    ]
    return Context(
        uuid.uuid4().hex,
        bundle,
        options,
        entry.log.level,
        calls,
        entry.name,
        spaces,
        replace(result, rows=[]),
    )
