"""Statements for many rows go together, and leave what they would one by one."""

import time

import pytest

from tests.database.steps import table_input, with_error_hop
from tests.kit import fields, grid, rows, step

IDS = [*range(30), 5, *range(30, 50)]  # the 31st fails


def numbers(ids=IDS):
    return grid("rows", "id Integer #", *ids)


def run_for_each(sql, *names, **settings):
    arguments = {"argument": [{"name": name} for name in names]}
    return step("run", "ExecSQL", connection="db", sql=sql, execute_each_row=True, arguments=arguments, **settings)


def test_nothing_runs_after_the_statement_that_fails(lab, server):
    server.table("t", "id INT PRIMARY KEY")
    server.table("u", "id INT")
    run = run_for_each("INSERT INTO u VALUES (?); INSERT INTO t VALUES (?); INSERT INTO u VALUES (-1)", "id", "id")
    assert "INSERT INTO t VALUES (5)" in lab.failure(numbers(), run, connection=server.connection())
    assert server.rows("t") == [(id,) for id in range(30)]
    assert server.rows("u") == sorted((id,) for id in [*IDS[:31], *[-1] * 30])


def test_no_statement_runs_twice(lab, postgresql, mariadb):
    for server in postgresql, mariadb:
        server.table("t", "n SERIAL PRIMARY KEY, id INT UNIQUE")
        run = run_for_each("INSERT INTO t (id) VALUES (?)", "id", set_params=True, insert_field="count")
        outcome = with_error_hop(lab, server, numbers(), run).check()
        assert rows(outcome, "good") == [(id, 1) for id in range(50)]
        assert server.rows("t") == [(id + 1 + (id >= 30), id) for id in range(50)]


def test_a_stray_quote_spoils_only_its_own_statement(lab, server):
    server.table("t", "s VARCHAR(99)")
    texts = [*"abcdefghij", "O'Neil", "D'Arcy", "k;l", *"mnopqrstuv"]
    run = run_for_each("INSERT INTO t VALUES ('?')", "s", single_statement=True)
    outcome = with_error_hop(lab, server, grid("rows", "s", *texts), run).check()
    assert [row[0] for row in rows(outcome, "bad")] == ["O'Neil", "D'Arcy"]
    assert server.rows("t") == [(text,) for text in texts if "'" not in text]


@pytest.mark.parametrize(("commit", "kept"), [(0, 30), (1, 30), (7, 29)])
def test_scripts_from_a_field_keep_their_commits(lab, server, commit, kept):
    server.table("t", "id INT PRIMARY KEY")
    scripts = grid("rows", "q", *(f"INSERT INTO t VALUES ({id});" for id in IDS))
    run = step("run", "ExecSQLRow", connection="db", sql_field="q", commit=commit)
    lab.failure(scripts, run, connection=server.connection())
    assert server.rows("t") == [(id,) for id in range(kept)]


@pytest.mark.parametrize(("single", "read"), [(True, 0), (False, 2)])
def test_only_a_split_script_counts_the_rows_it_reads(lab, sqlite, single, read):
    run = run_for_each("SELECT 1 UNION SELECT 2", single_statement=single, read_field="n")
    assert lab.rows(numbers([7]), run, connection=sqlite.connection()) == [(7, read)]


def test_queries_from_a_field(lab, server):
    server.table("t", "id INT, s VARCHAR(9)", *(f"{id}, 'v{id}'" for id in range(0, 60, 2)), "4, 'w'")
    queries = [f"SELECT s FROM t WHERE id = {id} AND s <> '{';' * (id == 42)}' ORDER BY s" for id in range(60)]
    given = grid("rows", "q", *queries[:30], "SELECT id FROM t", "SELECT nothing FROM t", *queries[30:])
    run = step("run", "DynamicSQLRow", connection="db", sql_fieldname="q", sql="SELECT s FROM t", outer_join=True)
    outcome = with_error_hop(lab, server, given, run).check()
    expected = [None if id % 2 else f"v{id}" for id in range(60)]
    assert [row[1] for row in rows(outcome, "good")] == [*expected[:5], "w", *expected[5:]]
    assert len(rows(outcome, "bad")) == 2


def test_a_join_whose_first_results_are_null(lab, sqlite):
    sqlite.table("t", "id INT, s TEXT", "1, 'a'")
    run = step(
        "run", "DBJoin", connection="db", sql="SELECT MAX(s) FROM t WHERE id < ?", parameter=fields({"name": "id"})
    )
    lab.batch_rows = None
    assert lab.rows(numbers([0, 2]), run, connection=sqlite.connection()) == [(0, None), (2, "a")]


def test_calls_for_many_rows(lab, mariadb):
    mariadb.table("t", "id INT PRIMARY KEY")
    mariadb.execute(
        "CREATE OR REPLACE PROCEDURE q(a BIGINT, OUT b TEXT) "
        "BEGIN SELECT 1; INSERT INTO t VALUES (a); SET b = CONCAT('n', a); END"
    )
    arguments = [{"name": "id", "direction": "IN"}, {"name": "b", "direction": "OUT", "type": "String"}]
    call = step("call", "DBProc", connection="db", procedure="q", lookup={"arg": arguments})
    outcome = with_error_hop(lab, mariadb, numbers(), call).check()
    assert rows(outcome, "good") == [(id, f"n{id}") for id in range(50)]


def test_other_threads_run_while_postgresql_is_silent(lab, postgresql):
    """Here it waits for a lock that this process holds, after it has sent the first rows."""
    sql = "SELECT repeat('x', 9000), CASE n WHEN 3 THEN pg_advisory_xact_lock(7)::text END FROM generate_series(1, 3) n"
    path = lab.transformation(table_input(sql), step("end", "Dummy"), connection=postgresql.connection())
    with postgresql.engine.connect() as holder:
        holder.exec_driver_sql("SET idle_session_timeout = '20s'; SELECT pg_advisory_lock(7)")
        execution = lab.load(path).start()
        while not holder.exec_driver_sql("SELECT 1 FROM pg_locks WHERE NOT granted").all():
            time.sleep(0.01)
        assert holder.exec_driver_sql("SELECT pg_advisory_unlock(7)").scalar()
    execution.wait(60).check()


def test_a_join_calls_a_volatile_function_for_each_row(lab, postgresql):
    postgresql.execute("DROP SEQUENCE IF EXISTS s", "CREATE SEQUENCE s")
    sql = "SELECT (SELECT nextval('s')) WHERE ? >= 0"
    run = step("run", "DBJoin", connection="db", sql=sql, parameter=fields({"name": "id"}))
    assert lab.rows(numbers(range(40)), run, connection=postgresql.connection()) == [(id, id + 1) for id in range(40)]


def test_mysql_takes_jdbcs_call_and_a_stale_parameter_step(lab, mariadb):
    mariadb.execute("CREATE OR REPLACE PROCEDURE r(a INT) SELECT a + 1")
    read = table_input("{ call r(1) }", lookup="a step that was deleted")
    assert lab.rows(read, step("end", "Dummy"), connection=mariadb.connection()) == [(2,)]
