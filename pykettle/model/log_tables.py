"""The tables that a job or a transformation logs its runs in, and those that its date range comes from."""

from collections.abc import Iterator
from typing import Literal

from pykettle.model.settings import Settings, setting
from pykettle.model.xml import Element

LogKind = Literal["trans", "step", "perf", "job", "jobentry", "channel"]
_LINES = "LINES_READ LINES_WRITTEN LINES_UPDATED LINES_INPUT LINES_OUTPUT LINES_REJECTED ERRORS"
_RUN = f"STATUS {_LINES} STARTDATE ENDDATE LOGDATE DEPDATE REPLAYDATE LOG_FIELD EXECUTING_SERVER= EXECUTING_USER="
# Each table's fields in order, as ID, or as ID=COLUMN where those differ. A field without a column is off.
_FIELDS: dict[LogKind, str] = {
    "trans": f"ID_BATCH CHANNEL_ID TRANSNAME {_RUN} CLIENT=",
    "step": f"ID_BATCH CHANNEL_ID LOG_DATE TRANSNAME STEPNAME STEP_COPY {_LINES} LOG_FIELD=",
    "perf": f"ID_BATCH SEQ_NR LOGDATE TRANSNAME STEPNAME STEP_COPY {_LINES} INPUT_BUFFER_ROWS OUTPUT_BUFFER_ROWS",
    "job": f"ID_JOB CHANNEL_ID JOBNAME {_RUN} START_JOB_ENTRY= CLIENT=",
    "jobentry": f"ID_BATCH CHANNEL_ID LOG_DATE JOBNAME=TRANSNAME JOBENTRYNAME=STEPNAME {_LINES} RESULT NR_RESULT_ROWS "
    "NR_RESULT_FILES LOG_FIELD= COPY_NR=",
    "channel": "ID_BATCH CHANNEL_ID LOG_DATE LOGGING_OBJECT_TYPE OBJECT_NAME OBJECT_COPY REPOSITORY_DIRECTORY FILENAME "
    "OBJECT_ID OBJECT_REVISION PARENT_CHANNEL_ID ROOT_CHANNEL_ID",
}
KINDS: dict[str, tuple[LogKind, ...]] = {
    "transformation": ("trans", "step", "perf", "channel"),
    "job": ("job", "jobentry", "channel"),
}


class LogField(Settings):
    id: str = setting("id")
    column: str = setting("name")  # empty if the field is off


class LogTable(Settings):
    kind: LogKind = setting()
    connection: str = setting("connection", variables=True)
    schema: str = setting("schema", variables=True)
    table: str = setting("table", variables=True)
    most_lines: str = setting("size_limit_lines", variables=True)
    interval: str = setting("interval", variables=True)  # seconds
    timeout_days: str = setting("timeout_days", variables=True)
    fields: list[LogField] = setting()  # those that differ from a new table's

    @property
    def columns(self) -> dict[str, str]:
        """The column for each field that is on."""
        columns = _default_columns(self.kind) | {field.id: field.column for field in self.fields}
        return {id: column for id, column in columns.items() if column}


class DateColumn(Settings):
    connection: str = setting("connection")
    table: str = setting("table")
    column: str = setting("field")


class LatestDate(DateColumn):
    """Ends a transformation's date range."""

    offset: float = setting("offset")  # seconds
    longest_range: float = setting("maxdiff")


def variable_prefix(kind: LogKind) -> str:
    """Of the variables that name a table for every file: they end in DB, SCHEMA and TABLE."""
    return f"KETTLE_{'TRANS_PERFORMANCE' if kind == 'perf' else kind.upper()}_LOG_"


def _default_columns(kind: LogKind) -> dict[str, str]:
    return {field.partition("=")[0]: field.rpartition("=")[2] for field in _FIELDS[kind].split()}


def read_log_tables(root: Element) -> list[LogTable]:
    """Those that the file says something about."""
    is_job = root.tag == "job"
    if (holder := root if is_job else root.find("info/log")) is None:
        return []
    found = {kind: holder.find(f"{kind}-log-table") for kind in KINDS["job" if is_job else "transformation"]}
    tables = [_read(kind, element) for kind, element in found.items() if element is not None]
    if found["job" if is_job else "trans"] is None:
        tables += _read_old_style(holder, is_job)
    return [each for each in tables if each.connection or each.schema or each.table or each.timeout_days or each.fields]


def _read(kind: LogKind, element: Element) -> LogTable:
    defaults, changed = _default_columns(kind), []
    for by_position, field in zip(defaults, element.iterfind("field"), strict=False):
        id = field.findtext("id") or ""
        id = id if id in defaults else by_position
        column = (field.findtext("name") or "") if field.findtext("enabled") in ("Y", "y") else ""
        if column != defaults[id]:
            changed.append(LogField(id=id, column=column))
    return LogTable.from_xml(element).with_(kind=kind, fields=changed)


def _read_old_style(holder: Element, is_job: bool) -> Iterator[LogTable]:
    switches = {"ID_JOB" if is_job else "ID_BATCH": "use_batchid", "LOG_FIELD": "use_logfield"}
    off = [
        "CHANNEL_ID",
        "LINES_REJECTED",
        *(id for id, tag in switches.items() if holder.findtext(tag) not in ("Y", "y")),
    ]
    table = LogTable.from_xml(holder).with_(kind="trans", fields=[LogField(id=id) for id in off])
    if is_job:
        named = {"connection": holder.findtext("logconnection") or "", "table": holder.findtext("logtable") or ""}
        table = LogTable(kind="job", fields=table.fields, **named)
    if table.connection or table.table or holder.find("use_batchid") is not None:
        yield table
    if performance := holder.findtext("step_performance_table"):
        yield LogTable(kind="perf", connection=table.connection, table=performance)
