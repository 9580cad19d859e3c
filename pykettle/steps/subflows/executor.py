"""What the Transformation executor and the Job executor share: groups of rows in, three kinds of results out."""

import time
import uuid
from collections.abc import Iterator, Mapping
from typing import Any

from pykettle.engine import Result, Settings, Step, StreamStep, setting
from pykettle.engine.children import Caller
from pykettle.engine.log import Log, LogLine
from pykettle.files.paths import url_of
from pykettle.steps.field_spec import FieldSpec
from pykettle.values import Batch, Field, Layout, Type
from pykettle.values.compare import sort_key


class ParameterLine(Settings):
    name: str = setting("variable", role="sets_variable")
    field: str = setting("field")
    value: str = setting("input", variables=True)


class Report(Settings):
    """The names of the fields in the row that tells how a run went. One without a name is left out."""

    milliseconds: str = setting("execution_time_field")
    ok: str = setting("execution_result_field")
    errors: str = setting("execution_errors_field")
    read: str = setting("execution_lines_read_field")
    written: str = setting("execution_lines_written_field")
    input: str = setting("execution_lines_input_field")
    output: str = setting("execution_lines_output_field")
    rejected: str = setting("execution_lines_rejected_field")
    updated: str = setting("execution_lines_updated_field")
    deleted: str = setting("execution_lines_deleted_field")
    files_retrieved: str = setting("execution_files_retrieved_field")
    exit_status: str = setting("execution_exit_status_field")
    log_text: str = setting("execution_log_text_field")
    log_channel: str = setting("execution_log_channelid_field")

    def fields(self) -> dict[str, Field]:
        unusual = {
            "milliseconds": (Type.INTEGER, 15, 0),
            "ok": (Type.BOOLEAN, -1, -1),
            "exit_status": (Type.INTEGER, 3, 0),
            "log_text": (Type.STRING, -1, -1),
            "log_channel": (Type.STRING, 50, 0),
        }
        named = (key for key in self.declared if getattr(self, key))
        return {key: Field(getattr(self, key), *unusual.get(key, (Type.INTEGER, 9, 0))) for key in named}


class Executor(StreamStep, Caller):
    group_size: int = setting("group_size", default=-1, variables=True)  # 0 is all rows
    group_field: str = setting("group_field", variables=True)
    group_milliseconds: int = setting("group_time", default=-1, variables=True)
    lines: list[ParameterLine] = setting("parameters/variablemapping")
    inherits: bool = setting("parameters/inherit_all_vars")
    report_target: str = setting("execution_result_target_step", role="target_step")
    report_fields: Report = setting(".")
    rows_target: str = setting("result_rows_target_step", role="target_step")
    row_fields: list[FieldSpec] = setting("result_rows_field")
    files_target: str = setting("result_files_target_step", role="target_step")
    file_field: str = setting("result_files_file_name_field")

    def run_child(self, rows: list[Batch], log: Log, is_full: bool) -> Result:
        """Runs the child for a group. `is_full` tells that the group ended by reaching its size."""
        raise NotImplementedError

    def result_rows(self, batch: Batch) -> Batch:
        return batch

    def file_layout(self) -> Layout:
        return Layout([Field(self.file_field)] if self.file_field else [])

    def rows_layout(self) -> Layout:
        return Layout().add(*(spec.field().with_(mask=None) for spec in self.row_fields if spec.name))

    def known_parameters(self) -> Mapping[str, str]:
        return {line.name: line.value for line in self.lines if line.value}

    def declared_layout(self, to: Step | None = None) -> Layout:
        layouts = {
            self.rows_target.lower(): self.rows_layout(),
            self.files_target.lower(): self.file_layout(),
            self.report_target.lower(): Layout().add(*self.report_fields.fields().values()),
        }
        if to and to.name.lower() in layouts:
            return layouts[to.name.lower()]
        return self.layout(self.input.declared_layout())

    def open(self) -> None:
        self.child = self.load_child()
        self._group: list[Batch] = []
        self._held = 0
        self._began = time.monotonic()
        self._last_key: Any = None

    def consume(self, batch: Batch) -> None:
        start = 0
        for end in self._group_ends(batch):
            self._hold(batch.slice(start, end - start))
            self._run_group()
            start = end
        self._hold(batch.slice(start))

    def finish(self) -> None:
        self._run_group()

    def _group_ends(self, batch: Batch) -> Iterator[int]:
        if self.group_size > 0:
            yield from range(self.group_size - self._held, batch.size + 1, self.group_size)
        elif self.group_size < 0 and self.group_field:
            keys = sort_key(batch.column(self.group_field), batch.layout[self.group_field])
            before = keys.shift(1).scatter(0, self._last_key)
            self._last_key = keys[-1]
            yield from (keys.ne_missing(before) & before.is_not_null()).arg_true()  # null joins the next group
        elif self.group_size < 0 and 0 < self.group_milliseconds <= (time.monotonic() - self._began) * 1000:
            yield 0

    def _hold(self, rows: Batch) -> None:
        if rows.size:
            self._group.append(rows)
            self._held += rows.size

    def _run_group(self) -> None:
        if not self._group:
            return
        group, is_full = self._group, self._held == self.group_size
        self._group, self._held, self._began = [], 0, time.monotonic()
        lines: list[LogLine] = []
        wants_log = self.report_fields.log_text and self.leads_to(self.report_target)
        result = self.run_child(
            group, self.log.also_to(lines.append, self.log.level) if wants_log else self.log, is_full
        )
        self.stop.check()
        if self.leads_to(self.rows_target):
            for batch in result.rows:
                self.emit(self.result_rows(batch), self.rows_target)
        if self.leads_to(self.report_target):
            self.emit(self._report(result, lines), self.report_target)
        if self.leads_to(self.files_target):
            layout = self.file_layout()
            self.emit(
                Batch.from_rows(layout, [[url_of(each)][: len(layout)] for each in result.files]), self.files_target
            )

    def leads_to(self, name: str) -> bool:
        return any(channel.target.name.lower() == name.lower() for channel in self.channels_out())

    def _report(self, result: Result, lines: list[LogLine]) -> Batch:
        values = vars(result) | vars(result.lines)
        values["milliseconds"] = int((time.monotonic() - self._began) * 1000)
        values["log_text"] = "".join(f"{line}\n" for line in lines)
        values["log_channel"] = str(uuid.UUID(int=self.run.random.getrandbits(128), version=4))
        fields = self.report_fields.fields()
        return Batch.from_rows(Layout().add(*fields.values()), [[values[key] for key in fields]])
