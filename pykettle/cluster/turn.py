"""One run of a spread entry, as a worker does it."""

import threading
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from distributed import Client, Event, Worker, get_client, get_worker

from pykettle.api.log_tables import LogTables
from pykettle.api.recorder import Recorder, StepKey
from pykettle.cluster.bundle import Bundle
from pykettle.engine import Entry, Result
from pykettle.engine.job import JobRun
from pykettle.engine.log import Level, LogLine
from pykettle.engine.logged import Logged
from pykettle.engine.options import Options
from pykettle.engine.registry import entries
from pykettle.engine.result import Counters
from pykettle.engine.run import Run
from pykettle.engine.scope import Call
from pykettle.engine.stopping import StopSignal
from pykettle.engine.variables import Variables
from pykettle.entries.children.child_entry import ChildEntry
from pykettle.errors import Refusal, Stopped
from pykettle.model.job import EntryDefinition
from pykettle.values import Batch

_POLL_SECONDS = 0.3
START_MORE, GO_ON = "start more", "go on"  # flags; so is the number of each turn that has yet to begin


class JobAbove(NamedTuple):
    path: Path
    parameters: dict[str, str]
    arguments: list[str | None]
    logged: Logged


@dataclass(frozen=True)
class Context:
    """What all turns of one entry share."""

    id: str
    bundle: Bundle
    options: Options
    level: Level
    jobs: list[JobAbove]  # from the root job down
    entry: str
    spaces: list[dict[str, str]]  # the variables of the run, of each job and of the entry
    previous: Result

    def flag(self, name: object, client: Client | None = None) -> Event:
        """The scheduler keeps it while it is set. All are leave to do something, so none is left at the end."""
        return Event(f"pykettle-{self.id}-{name}", client or get_client())


@dataclass
class Report:
    result: Result | None = None  # None: it did not run
    repeated: bool = False
    log: list[LogLine] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    counters: dict[StepKey, Counters] = field(default_factory=dict)
    changes: list[dict[str, str | None]] = field(default_factory=list)  # to each of the context's spaces


def take_turn(context: Context, number: int, row: Batch) -> Report:
    """Dask calls this again if the worker dies, during the call or even after it. The work must not be done twice."""
    if not (turn := context.flag(number)).is_set():
        context.flag(START_MORE).clear()
        return Report(repeated=True)
    turn.clear()
    if not context.flag(START_MORE).is_set():
        return Report()
    report, recorder, worker = Report(), Recorder(capture=False), get_worker()
    options = replace(context.options, hooks=[LogTables(), recorder], log=[report.log.append], level=context.level)
    run = context.bundle.run_on_copies(options, Path(worker.local_directory))
    ended, go_on = threading.Event(), context.flag(GO_ON)

    def watch_for_stop() -> None:
        while not ended.wait(_POLL_SECONDS):
            if not go_on.is_set():
                run.stop.set()

    run.spawn(watch_for_stop, "stop")
    try:
        with closing_signal(worker).on_stop(run.stop.set):
            report.result = run.call(lambda: _run(context, run, row, report))
    finally:
        ended.set()
    report.errors, report.refusals, report.counters = list(run.errors), run.refusals, recorder.counters()
    if report.result.errors and not closing_signal(worker).is_set:
        context.flag(START_MORE).clear()
    return report


def closing_signal(worker: Worker) -> StopSignal:
    return vars(worker).setdefault("pykettle_closing", StopSignal())


def _run(context: Context, run: Run, row: Batch, report: Report) -> Result:
    result, entry = context.previous.copy(), _entry_in_its_place(context, run)
    entry.stop = run.stop
    try:
        try:
            entry.take_turn(entry.load_child(), result, row)
        finally:
            run.service.close()
    except Stopped:
        result.fail()
    except Exception as error:
        entry.report(error)
        result.fail()
    for before, after in zip(context.spaces, spaces_of(entry), strict=True):
        report.changes.append({name: after.get(name) for name in before | after if before.get(name) != after.get(name)})
    return result


def _entry_in_its_place(context: Context, run: Run) -> ChildEntry:
    """Under stand-ins for the jobs above it, which hold their variables but never run."""
    caller = None
    for path, parameters, arguments, logged in context.jobs:
        job = JobRun(run, run.load(run.file_of(run.path(str(path))) or path), Call(caller, None, parameters, arguments))
        vars(job.service(Logged)).update(vars(logged))
        caller = Entry().attached(job, EntryDefinition(), job.variables)
    node = job.definition.find_entry(context.entry)
    assert node
    entry = entries.settings_of(node).attached(job, node, Variables(context.spaces[-1]))
    assert isinstance(entry, ChildEntry)
    for space, values in zip(spaces_of(entry), context.spaces, strict=True):
        space.clear()
        space.update(values)
    return entry


def spaces_of(entry: ChildEntry) -> list[Variables]:
    jobs = [*reversed(entry.scope.jobs_above), entry.scope]
    return [entry.run.properties, *(job.variables for job in jobs), entry.variables]
