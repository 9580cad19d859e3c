import itertools

import pytest

import pykettle
from pykettle.errors import Status
from pykettle.model.log_tables import LogTable
from tests.database.steps import table_output
from tests.kit import entry, fields, grid, rows, step

EARLIEST = "1899-12-31 23:00:00"
DAY = 86400
FIRST_DAY = 1_704_067_200  # 2024-01-01


def result_column(server):
    return '"RESULT"' if server.kind == "postgresql" else "RESULT"  # a reserved word to Kettle


def make(server, *kinds, without=()):
    """Each table as Spoon would make it, named after its kind."""
    for kind in kinds:
        columns = [name for id, name in LogTable(kind=kind).columns.items() if id not in without]
        counts = ("ID_", "LINES_", "NR_", "SEQ", "ERRORS", "STEP_COPY", "INPUT", "OUTPUT")
        types = (
            "DATETIME" if name.endswith("DATE") else "INTEGER" if name.startswith(counts) else "TEXT"
            for name in columns
        )
        declared = ", ".join(map(" ".join, zip(columns, types, strict=True)))
        server.table(f"{kind}_log", declared.replace(" RESULT ", f" {result_column(server)} "))


def tables(*kinds, **settings):
    return {f"{kind}-log-table": {"connection": "db", "table": f"{kind}_log", **settings} for kind in kinds}


def info(*kinds):
    return step(
        "info", "SystemInfo", fields=fields(*({"name": f"f{at}", "type": kind} for at, kind in enumerate(kinds)))
    )


def run_on(day, lab, path, **given):
    return lab.run(path, {"clock": lambda: FIRST_DAY + (day - 1) * DAY}, **given)


def test_a_range_starts_where_the_last_good_one_ended(plain_lab, server):
    make(server, "trans")
    facts, more = (
        info("batch ID", "start date range", "end date range"),
        {"info": {"log": tables("trans")}, "connection": server.connection()},
    )
    found = []
    for day, last in enumerate(["Dummy", "Abort", "Dummy"], 1):
        found += rows(run_on(day, plain_lab, plain_lab.transformation(facts, step("last", last), **more)), "info")
    first, second, third = (f"2024-01-0{day} 00:00:00" for day in (1, 2, 3))
    assert found == [(0, EARLIEST, first), (1, first, second), (2, first, third)]
    assert server.rows("trans_log", "id_batch, transname, status, errors") == [
        (0, "main", "end", 0),
        (1, "main", "stop", 1),
        (2, "main", "end", 0),
    ]
    text = server.rows("trans_log", "id_batch, log_field")[1][1]
    assert "Aborting after having seen 1 rows" in text and text.endswith("\n\nSTOP\n")


def test_steps_and_chosen_counts(lab, sqlite):
    make(sqlite, "trans", "step", "perf")
    sqlite.execute("ALTER TABLE trans_log RENAME lines_written TO 写入", "ALTER TABLE trans_log DROP channel_id")
    chosen = [
        {"id": "LINES_WRITTEN", "enabled": True, "name": "写入", "subject": "rows"},
        {"id": "CHANNEL_ID", "enabled": False, "name": "CHANNEL_ID"},
    ]
    log = {
        "log": tables("trans", field=chosen, size_limit_lines=1) | tables("step", "perf"),
        "capture_step_performance": True,
    }
    lab.rows(
        grid("rows", "n Integer", 1, 2, 3, 4), step("pass", "Dummy", copies=2), info=log, connection=sqlite.connection()
    )
    ((written, text),) = sqlite.rows("trans_log", "写入, log_field")
    assert (written, len(text.splitlines())) == (4, 3)
    expected = [("pass", 0, 2), ("pass", 1, 2), ("rows", 0, 4)]
    assert sqlite.rows("step_log", "stepname, step_copy, lines_written", "1, 2") == expected
    assert sqlite.execute("SELECT stepname, step_copy, SUM(lines_written) FROM perf_log GROUP BY 1, 2") == expected


def test_a_job_logs_its_entries_and_passes_its_id(plain_lab, server):
    lab = plain_lab
    make(server, "job", "jobentry", "channel")
    child = lab.transformation(info("job batch ID", "job start date range"), step("keep", "RowsToResult"), name="child")
    entries = entry("child", "TRANS", filename=child), entry("never", "ABORT")
    hops = [("START", "child"), ("child", "never", "failure")]
    job = lab.job(
        *entries, hops=hops, connection=server.connection(), pass_batchid=True, **tables("job", "jobentry", "channel")
    )
    found = [rows(run_on(day, lab, job).check(), "info") for day in (1, 2)]
    assert found == [[(0, EARLIEST)], [(1, "2024-01-01 00:00:00")]]
    assert server.rows("job_log", "id_job, jobname, status, errors") == [(0, "main", "end", 0), (1, "main", "end", 0)]
    logged = server.execute(
        f"SELECT stepname, {result_column(server)}, nr_result_rows FROM jobentry_log WHERE id_batch = 1"
    )
    assert sorted(logged) == [("START", "true", 0), ("child", "true", 1), ("never", "false", 0)]
    family = server.execute(
        """SELECT p.logging_object_type, c.logging_object_type, c.object_name FROM channel_log c
        JOIN channel_log p ON p.channel_id = c.parent_channel_id WHERE c.id_batch = 1"""
    )
    assert sorted(map(" ".join, family)) == [
        "JOB JOBENTRY START",
        "JOB JOBENTRY child",
        "JOBENTRY TRANS child",
        "TRANS STEP info",
        "TRANS STEP keep",
    ]


def test_old_files_and_no_batch_id(plain_lab, sqlite):
    make(sqlite, "trans", "job", without=("ID_BATCH", "ID_JOB", "CHANNEL_ID", "LINES_REJECTED", "LOG_FIELD"))
    old = {"log": {"connection": "db", "table": "trans_log", "write": "rows", "use_batchid": False}}
    child = plain_lab.transformation(
        grid("rows", "n", 1, 2), step("end", "Dummy"), name="child", info=old, connection=sqlite.connection()
    )
    job = plain_lab.job(
        entry("child", "TRANS", filename=child), logconnection="db", logtable="job_log", connection=sqlite.connection()
    )
    for day in (1, 2):
        run_on(day, plain_lab, job).check()
    assert sqlite.rows("trans_log", "status, lines_written", "rowid") == [("start", 0), ("end", 2)] * 2
    assert sqlite.rows("job_log", "status", "rowid") == [("start",), ("end",)] * 2


def test_variables_name_a_table_and_old_rows_go(plain_lab, sqlite):
    make(sqlite, "trans")
    path = plain_lab.transformation(
        info("batch ID"), info={"log": {"trans-log-table": {"timeout_days": "${KEEP}"}}}, connection=sqlite.connection()
    )
    for day in (1, 2, 4):
        run_on(
            day,
            plain_lab,
            path,
            variables={"KETTLE_TRANS_LOG_DB": "db", "KETTLE_TRANS_LOG_TABLE": "trans_log", "KEEP": "2.5"},
        ).check()
    assert sqlite.rows("trans_log", "id_batch") == [(1,), (2,)]


def test_latest_date_dependencies_and_longest_range(plain_lab, sqlite):
    make(sqlite, "trans")
    sqlite.table("orders", "changed DATETIME, reloaded DATETIME", "'2023-06-01 00:00:00', '2023-01-01 00:00:00'")
    column = {"connection": "db", "table": "orders"}
    settings = {"log": tables("trans"), "maxdate": {**column, "field": "changed", "offset": -60, "maxdiff": DAY}}
    settings["dependencies"] = {"dependency": {**column, "field": "reloaded"}}
    path = plain_lab.transformation(
        info("start date range", "end date range"), info=settings, connection=sqlite.connection()
    )
    found = []
    for day, change in enumerate(["changed = changed", "changed = '2023-07-01 00:00:00'", "reloaded = changed"], 1):
        sqlite.execute(f"UPDATE orders SET {change}")
        found += rows(run_on(day, plain_lab, path).check(), "info")
    assert found == [
        (EARLIEST, "2023-05-31 23:59:00"),
        ("2023-05-31 23:59:00", "2023-06-01 23:59:00"),
        (EARLIEST, "2023-06-30 23:59:00"),
    ]


def test_the_log_outlives_a_rollback(plain_lab, postgresql):
    make(postgresql, "trans")
    postgresql.table("t", "n INTEGER PRIMARY KEY")
    settings = {"log": tables("trans"), "unique_connections": True}
    plain_lab.failure(
        grid("rows", "n Integer", 1, 1), table_output(commit=1), info=settings, connection=postgresql.connection()
    )
    assert (postgresql.rows("t"), postgresql.rows("trans_log", "status")) == ([], [("stop",)])


def test_batch_ids_from_a_sequence(plain_lab, postgresql):
    make(postgresql, "trans")
    postgresql.execute("DROP SEQUENCE IF EXISTS batches", "CREATE SEQUENCE batches START 70")
    connection = postgresql.connection(options={"SEQUENCE_FOR_BATCH_ID": "batches"})
    assert plain_lab.rows(info("batch ID"), info={"log": tables("trans")}, connection=connection) == [(70,)]


def test_a_running_and_then_stopped_run(plain_lab, sqlite):
    make(sqlite, "job")
    wait = entry("wait", "DELAY", maximumTimeout=600, scaletime=0)
    execution = plain_lab.load(plain_lab.job(wait, connection=sqlite.connection(), **tables("job", interval=1))).start()
    for _ in itertools.takewhile(lambda _: sqlite.rows("job_log", "status") != [("running",)], range(600)):
        with pytest.raises(TimeoutError):
            execution.wait(0.1)
    assert sqlite.rows("job_log", "status") == [("running",)]
    execution.stop()
    execution.wait(60)
    assert sqlite.rows("job_log", "status") == [("stop",)]


def test_a_missing_table(plain_lab, sqlite):
    more = {"connection": sqlite.connection()}
    assert "log table [trans_log]" in plain_lab.failure(info("batch ID"), info={"log": tables("trans")}, **more)
    assert plain_lab.rows(info("batch ID"), info={"log": tables("step")}, **more) == [(0,)]
    assert "Unable to write to the log table [step_log]" in plain_lab.log[-1]
    strict = {"variables": {"KETTLE_FAIL_ON_LOGGING_ERROR": "true"}}
    assert "no such table" in plain_lab.failure(info("batch ID"), info={"log": tables("step")}, options=strict, **more)


def test_a_child_that_logs_to_an_unknown_server_is_refused_first(plain_lab, sqlite):
    child = plain_lab.transformation(
        info("batch ID"), name="child", info={"log": tables("trans")}, connection={"name": "db", "type": "H2"}
    )
    make(sqlite, "job")
    outcome = plain_lab.run(
        plain_lab.job(entry("child", "TRANS", filename=child), connection=sqlite.connection(), **tables("job"))
    )
    assert outcome.status is Status.UNSUPPORTED and "H2" in outcome.errors[0] and sqlite.rows("job_log") == []


def test_the_settings_need_no_xml(plain_lab, sqlite):
    make(sqlite, "trans")
    flow = plain_lab.load(
        plain_lab.transformation(info("batch ID"), info={"log": tables("trans")}, connection=sqlite.connection())
    )
    pykettle.Flow(flow.definition.with_(element=None), flow.options).run().check()
    assert sqlite.rows("trans_log", "status") == [("end",)]


@pytest.mark.parametrize("kind", ["sqlite", "postgresql", "mariadb"])
def test_runs_that_start_together_get_different_ids(plain_lab, request, kind):
    make(server := request.getfixturevalue(kind), "trans")
    path = plain_lab.transformation(info("batch ID"), info={"log": tables("trans")}, connection=server.connection())
    for execution in [plain_lab.load(path).start() for _ in range(6)]:
        execution.wait(60).check()
    assert server.rows("trans_log", "id_batch, status") == [(id, "end") for id in range(6)]
