"""What one run of a job or a transformation puts in its log tables."""

import getpass
import socket
import threading
import uuid
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from pykettle.db.log_tables import date_range
from pykettle.db.log_tables.writer import LogWriter, Record, number
from pykettle.engine.component import Component
from pykettle.engine.log import LogLine
from pykettle.engine.logged import Logged
from pykettle.engine.preflight import require_support
from pykettle.engine.result import Counters, Result
from pykettle.engine.scope import Scope
from pykettle.engine.step import Step
from pykettle.engine.stopping import StopSignal
from pykettle.engine.transformation import TransformationRun
from pykettle.errors import KettleError, Stopped
from pykettle.model.definition import Node
from pykettle.model.job import Job
from pykettle.model.log_tables import LogKind

_COUNTERS = ("read", "written", "updated", "input", "output", "rejected")
_LINES_KEPT = 5000  # as in Kettle's buffer
_GRACE_SECONDS = 1.5  # for writing that a run was stopped


def _batch_lock(run: object) -> "threading.Lock":
    return threading.Lock()


def _counts(lines: Counters, errors: int) -> dict[str, int]:
    return {f"LINES_{name.upper()}": getattr(lines, name) for name in _COUNTERS} | {"ERRORS": errors}


class Logbook:
    def __init__(self, scope: Scope, above: "Logbook | None") -> None:
        self._scope, self._above, self._logged = scope, above, scope.service(Logged)
        self._kind: LogKind = "job" if isinstance(scope.definition, Job) else "trans"
        self._lines: deque[LogLine] = deque(maxlen=_LINES_KEPT)
        self._channels: dict[object, str] = defaultdict(
            lambda: str(uuid.UUID(int=scope.run.random.getrandbits(128), version=4))
        )
        self._entries: dict[Node, Record] = {}
        self._snapshots: list[Record] = []
        self._sampled: dict[str, dict[str, int]] = {}
        self._dependency: int | None = None  # known once the run has its row
        self._is_sampled = False
        self._ended = threading.Event()
        self._timers: list[threading.Thread] = []
        self._writers = {}
        for kind, writer in LogWriter.all_of(scope).items():
            if writer.user.knows(name := writer.settings.connection):
                self._writers[kind] = writer
            else:
                scope.log.minimal(f"Nothing is logged to [{writer.settings.table}]: there is no connection [{name}]")
        if any("LOG_FIELD" in writer.columns for writer in self._writers.values()):
            scope.log = scope.log.also_to(self._lines.append, scope.log.level)
        # Channels are logged to the nearest table, of this file or of one that runs it.
        self.channel_owner: Logbook | None = self if "channel" in self._writers else above and above.channel_owner
        if above and above.channel_owner and "channel" in self._writers:
            tables = (each._writers["channel"].settings for each in (self, above.channel_owner))
            if len({(each.connection, each.schema, each.table) for each in tables}) == 1:
                self.channel_owner = above.channel_owner

    # The course of a run

    def start(self) -> None:
        scope, logged = self._scope, self._logged
        if not (writer := self._writers.get(self._kind)):
            return
        require_support(scope)
        with scope.run.service(_batch_lock), writer.opened(locked=writer.counts_batches) as table:
            if writer.batch_column:
                logged.batch_id = writer.next_batch_id(table)
                if self._kind == "job" and logged.passed_batch_id <= 0:
                    logged.passed_batch_id = logged.batch_id
            self._dependency = date_range.settle(writer.user, table, logged)
            writer.insert(table, [self._run_record("start", None)])
        if (seconds := number(writer.settings.interval)) >= 1:
            self._every(seconds, partial(self._write_run, "running", None))
        if isinstance(scope, TransformationRun) and "perf" in self._writers and scope.definition.captures_performance:
            self._is_sampled = True
            self._every(max(scope.definition.performance_delay, 100) / 1000, self._sample)

    def _every(self, seconds: float, work: Callable[[], None]) -> None:
        def repeat() -> None:
            try:
                while not self._ended.wait(seconds):
                    work()
            except Stopped:
                return
            except KettleError as error:
                self._scope.log.error(str(error))

        self._timers.append(self._scope.run.spawn(repeat, "log table"))

    def entry_finished(self, entry: Component, result: Result, began: float) -> None:
        lines = (line for line in tuple(self._lines) if line.time >= began)
        wants_text = "jobentry" in self._writers and "LOG_FIELD" in self._writers["jobentry"].columns
        self._entries[entry.node] = _counts(result.lines, result.errors) | {
            "RESULT": str(result.ok).lower(),
            "NR_RESULT_ROWS": result.row_count,
            "NR_RESULT_FILES": len(result.files),
            "LOG_FIELD": self._text(lines) if wants_text else None,
        }

    def finish(self, result: Result) -> None:
        self._ended.set()
        for timer in self._timers:
            timer.join()
        if self._scope.run.refusals and self._dependency is None:
            return
        patience = StopSignal()
        if (owner := self.channel_owner) and "channel" not in self._writers:
            self._writers["channel"] = LogWriter(owner._scope, owner._writers["channel"].settings)
        for writer in self._writers.values():
            writer.user.stop = patience
        deadline = threading.Timer(_GRACE_SECONDS, patience.set)
        deadline.daemon = True
        try:
            with self._scope.run.stop.on_stop(deadline.start), suppress(Stopped):
                self._write_all(result)
        except KettleError as error:
            self._scope.run.report(error, self._scope.definition.path.name, self._scope.log)
            result.fail(result.errors + 1)
        finally:
            deadline.cancel()

    def _write_all(self, result: Result) -> None:
        if self._dependency is not None:
            self._write_run("stop" if result.stopped or (self._kind == "trans" and result.errors) else "end", result)
        if self._is_sampled:
            self._sample()
        records = {"step": self._step_records, "jobentry": self._entry_records, "perf": lambda: self._snapshots}
        for kind, writer in self._writers.items():
            if kind in records:
                self._write(writer, records[kind]())
        if self.channel_owner:
            self._write(self._writers["channel"], self._channel_records(self.channel_owner))

    def _write(self, writer: LogWriter, records: Iterable[Record]) -> None:
        name = self._scope.definition.name
        shared = {
            "ID_BATCH": self._logged.batch_id,
            "LOG_DATE": self._scope.run.now(),
            "TRANSNAME": name,
            "JOBNAME": name,
        }
        if rows := [{**shared, **record} for record in records]:
            with writer.opened() as table:
                writer.insert(table, rows)
                writer.forget_old(table, name)

    def _write_run(self, status: str, result: Result | None) -> None:
        writer = self._writers[self._kind]
        with writer.opened() as table:
            writer.update(table, self._run_record(status, result))
            if result:
                writer.forget_old(table, self._scope.definition.name)

    # Records

    @property
    def _steps(self) -> list[Step]:
        return self._scope.wired_steps if isinstance(self._scope, TransformationRun) else []

    def _text(self, lines: Iterable[LogLine], status: str = "", most: str = "") -> str:
        kept = "\n".join(map(str, lines)).splitlines()
        limit = int(number(most or self._scope.variables.get("KETTLE_LOG_SIZE_LIMIT", "")))
        end = self._scope.variables["line.separator"]
        return "".join(line + end for line in kept[-max(limit, 0) :]) + (status and f"{end}{status.upper()}{end}")

    def _run_record(self, status: str, result: Result | None) -> Record:
        scope, logged = self._scope, self._logged
        if result is None and isinstance(scope, TransformationRun):
            result = Result(errors=scope.errors, lines=scope.counted_lines())
        return (_counts(result.lines, result.errors) if result else {}) | {
            **dict.fromkeys(("ID_BATCH", "ID_JOB"), logged.batch_id),
            **dict.fromkeys(("TRANSNAME", "JOBNAME"), scope.definition.name),
            "CHANNEL_ID": self._channels[None],
            "STATUS": status,
            "STARTDATE": logged.start,
            "ENDDATE": logged.end,
            "LOGDATE": scope.run.now(),
            "DEPDATE": self._dependency,
            "REPLAYDATE": scope.started,
            "LOG_FIELD": self._text(tuple(self._lines), status, self._writers[self._kind].settings.most_lines),
            "EXECUTING_SERVER": socket.gethostname(),
            "EXECUTING_USER": scope.variables.get("user.name") or getpass.getuser(),
            "CLIENT": "KITCHEN" if self._root.definition.kind == "job" else "PAN",
        }

    @property
    def _root(self) -> Scope:
        scope = self._scope
        while scope.parent:
            scope = scope.parent
        return scope

    def _channel_of(self, component: Component) -> str:
        return self._channels[component.name.lower(), getattr(component, "copy_number", 0)]

    def _step_records(self) -> Iterator[Record]:
        for step in self._steps:
            text = self._text((line for line in self._lines if line.subject == step.log.subject), "start")
            own = {"CHANNEL_ID": self._channel_of(step), "STEPNAME": step.name, "STEP_COPY": step.copy_number}
            yield {**own, **_counts(step.counters, step.errors), "LOG_FIELD": text}

    def _entry_records(self) -> Iterator[Record]:
        """Every entry, with its last result, whether it ran or not."""
        unvisited = _counts(Counters(), 0) | {"RESULT": "false", "NR_RESULT_ROWS": 0, "NR_RESULT_FILES": 0}
        for node in self._scope.definition.entries if isinstance(self._scope.definition, Job) else ():
            own = {
                "CHANNEL_ID": self._channels[node.name.lower(), 0],
                "JOBENTRYNAME": node.name,
                "COPY_NR": node.number,
            }
            yield {**own, **self._entries.get(node, unvisited)}

    def _sample(self) -> None:
        """What each step has done since the last time."""
        sequence = self._snapshots[-1]["SEQ_NR"] + 1 if self._snapshots else 1
        for step in self._steps:
            counts, before = _counts(step.counters, step.errors), self._sampled.get(step.log.subject, {})
            self._sampled[step.log.subject] = counts
            own = {
                "SEQ_NR": sequence,
                "LOGDATE": self._scope.run.now(),
                "STEPNAME": step.name,
                "STEP_COPY": step.copy_number,
            }
            self._snapshots.append({**own, **{id: count - before.get(id, 0) for id, count in counts.items()}})

    def _channel_records(self, owner: "Logbook") -> Iterator[Record]:
        scope, own = self._scope, self._channels[None]
        shared = {"ID_BATCH": owner._logged.batch_id, "ROOT_CHANNEL_ID": owner._channels[None]}
        yield shared | {
            "CHANNEL_ID": own,
            "LOGGING_OBJECT_TYPE": self._kind.upper(),
            "OBJECT_NAME": scope.definition.name,
            "FILENAME": str(scope.definition.path),
            "PARENT_CHANNEL_ID": self._above._channel_of(scope.caller) if self._above and scope.caller else None,
        }
        parts = [("STEP", step.name, step.copy_number) for step in self._steps]
        parts += dict.fromkeys(("JOBENTRY", node.name, 0) for node in self._entries)
        for type, name, copy in parts:
            named = {
                "LOGGING_OBJECT_TYPE": type,
                "OBJECT_NAME": name,
                "OBJECT_COPY": str(copy) if type == "STEP" else None,
            }
            yield {**shared, **named, "CHANNEL_ID": self._channels[name.lower(), copy], "PARENT_CHANNEL_ID": own}
