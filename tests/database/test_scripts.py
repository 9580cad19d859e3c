"""Users' own statements, the catalogue, sequences, and the job entries."""

import pytest

from pykettle.db import script
from tests.database.steps import with_error_hop
from tests.kit import entry, fields, grid, rows, step


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        ("a; b ;; \n", ["a", "b"]),
        ("a ';' \";\"; b", ["a ';' \";\"", "b"]),
        ("a -- x; y\nb /* ; */ c; -- end", ["a \nb  c"]),
        ("a /*+ hint */ '--' b", ["a /*+ hint */ '--' b"]),
        (r"a 'x\';y'; b '\\'; c", [r"a 'x\';y'", r"b '\\'", "c"]),
        ("a 'never closed; b", ["a 'never closed; b"]),
    ],
)
def test_scripts_split_as_in_kettle(text, statements):
    assert script.split(text) == statements


@pytest.mark.parametrize("how", [{"set_params": True}, {"quoteString": True}])
def test_a_statement_for_each_row(lab, server, how):
    server.table("t", "id INT PRIMARY KEY, s VARCHAR(9)")
    arguments = {"argument": [{"name": "id"}, {"name": "s"}]}
    run = step(
        "run",
        "ExecSQL",
        connection="db",
        sql="INSERT INTO t VALUES (?, ?)",
        execute_each_row=True,
        arguments=arguments,
        insert_field="n",
        **how,
    )
    outcome = with_error_hop(
        lab, server, grid("rows", "id Integer #, s", (1, "O'Neil"), (1, "twice"), (2, "北")), run
    ).check()
    assert rows(outcome, "good") == [(1, "O'Neil", 1), (2, "北", 1)]
    assert rows(outcome, "bad") == [(1, "twice", "ExecSQL001")]
    assert server.rows("t") == [(1, "O'Neil"), (2, "北")]


def test_scripts_from_a_field_share_a_transaction(lab, server):
    server.table("t", "id INT PRIMARY KEY")
    scripts = [f"INSERT INTO t VALUES ({id}); SELECT * FROM t" for id in (1, 2, 2, 3)]
    run = step("run", "ExecSQLRow", connection="db", sql_field="q", sendOneStatement=False, commit=10, read_field="n")
    outcome = with_error_hop(lab, server, grid("rows", "q", *scripts), run).check()
    assert [row[1] for row in rows(outcome, "good")] == [1, 2, 3]
    assert server.rows("t") == [(1,), (2,), (3,)]


def test_procedures_give_their_outputs(lab, postgresql, mariadb):
    postgresql.execute(
        "CREATE OR REPLACE FUNCTION p(a bigint, INOUT b varchar, OUT c timestamp) "
        "LANGUAGE sql AS $$SELECT b || a, timestamp '2020-01-02'$$"
    )
    mariadb.execute(
        "CREATE OR REPLACE PROCEDURE p(a INT, INOUT b TEXT, OUT c DATETIME) SET b = CONCAT(b, a), c = '2020-01-02'"
    )
    lines = [("a", "IN", "Integer"), ("b", "INOUT", "String"), ("c", "OUT", "Date")]
    call = step(
        "call",
        "DBProc",
        connection="db",
        procedure="p",
        lookup={"arg": [dict(zip(("name", "direction", "type"), line, strict=True)) for line in lines]},
    )
    for server in (postgresql, mariadb):
        assert lab.rows(grid("rows", "a Integer, b", (1, "x")), call, connection=server.connection()) == [
            (1, "x1", "2020-01-02 00:00:00")
        ]


def test_tables_and_columns_exist(lab, server):
    server.table("t", "id INT")
    table = step("table", "TableExists", connection="db", tablenamefield="t", resultfieldname="has_table")
    column = step(
        "column", "ColumnExists", connection="db", tablename="t", columnnamefield="c", resultfieldname="has_column"
    )
    found = lab.rows(
        grid("rows", "t, c", ("nowhere", "nothing"), ("t", "id")),
        table,
        column,
        connection=server.connection(),
        info={"unique_connections": True},
    )
    assert [row[2:] for row in found] == [(False, False), (True, True)]


def test_table_names_with_their_creation(plain_lab, server):
    server.table("listed", "a INT, b VARCHAR(7), PRIMARY KEY (b, a)")
    names = step(
        "names",
        "GetTableNames",
        connection="db",
        includeTable=True,
        tablenamefieldname="name",
        sqlcreationfieldname="sql",
    )
    types = {"sqlite": ("INTEGER", "TEXT"), "mysql": ("INT", "VARCHAR(7)")}.get(server.kind, ("INTEGER", "VARCHAR(7)"))
    expected = "CREATE TABLE listed\n(\n  a {}\n, b {}\n, PRIMARY KEY (b, a)\n)\n;".format(*types)
    if server.by_odbc and server.kind == "sqlite":  # whose driver loses the key's order
        expected = expected.replace("(b, a)", "(a, b)")
    assert dict(plain_lab.rows(names, connection=server.connection()))["listed"] == expected


@pytest.mark.parametrize(
    ("start", "increment", "maximum", "values"),
    [
        (1, 1, 999, [1, 2, 3, 4, 5]),
        (1, 2, 6, [1, 3, 5, 1, 3]),
        (0, -2, -3, [0, -2, 0, -2, 0]),
        (5, 1, 5, [5, 6, 7, 8, 9]),
        (2, 0, 9, [2] * 5),
    ],
)
def test_a_counter(lab, start, increment, maximum, values):
    count = step(
        "count", "Sequence", valuename="n", use_counter=True, start_at=start, increment_by=increment, max_value=maximum
    )
    assert [row[1] for row in lab.rows(grid("rows", "s", *"abcde"), count)] == values


def test_a_database_sequence(lab, postgresql):
    postgresql.execute("DROP SEQUENCE IF EXISTS s", "CREATE SEQUENCE s START 10 INCREMENT 5")
    count = step("count", "Sequence", valuename="n", use_database=True, connection="db", seqname="s")
    assert [row[1] for row in lab.rows(grid("rows", "s", *"abcd"), count, connection=postgresql.connection())] == [
        10,
        15,
        20,
        25,
    ]


COUNTED = {"tablename": "t", "success_condition": "rows_count_greater"}


@pytest.mark.parametrize(
    ("type", "settings", "ok", "left"),
    [
        ("SQL", {"sql": "DELETE FROM t WHERE id = 1; DELETE FROM nowhere; DELETE FROM t"}, False, 1),
        ("SQL", {"sqlfromfile": "T", "sqlfilename": "${Internal.Entry.Current.Directory}/script.sql"}, True, 0),
        ("TABLE_EXISTS", {"tablename": "t"}, True, 2),
        ("TABLE_EXISTS", {"tablename": "nowhere"}, False, 2),
        ("COLUMNS_EXIST", {"tablename": "t", "fields": fields({"name": "id"})}, True, 2),
        ("COLUMNS_EXIST", {"tablename": "t", "fields": fields({"name": "id"}, {"name": "other"})}, False, 2),
        ("TRUNCATE_TABLES", {"fields": fields({"name": "t"})}, True, 0),
        ("TRUNCATE_TABLES", {"fields": fields({"name": "nowhere"}, {"name": "t"})}, False, 2),
        ("EVAL_TABLE_CONTENT", {**COUNTED, "limit": 1}, True, 2),
        (
            "EVAL_TABLE_CONTENT",
            {**COUNTED, "limit": 1, "is_custom_sql": True, "custom_sql": "SELECT COUNT(*) FROM t"},
            False,
            2,
        ),
        ("WAIT_FOR_SQL", {**COUNTED, "rows_count_value": 1}, True, 2),
        ("CHECK_DB_CONNECTIONS", {"connections": {"connection": {"name": "db"}}}, True, 2),
        ("CHECK_DB_CONNECTIONS", {"connections": {"connection": [{"name": "other"}, {"name": "db"}]}}, False, 2),
    ],
)
def test_entries(plain_lab, server, type, settings, ok, left):
    server.table("t", "id INT", "1", "2")
    (plain_lab.folder / "script.sql").write_bytes("\ufeff-- 清空\r\nDELETE FROM t;\r\n".encode())
    outcome = plain_lab.run(
        plain_lab.job(entry("it", type, connection="db", **settings), connection=server.connection())
    )
    assert (outcome.ok, len(server.rows("t"))) == (ok, left)


@pytest.mark.parametrize("succeed", [False, True])
def test_waiting_ends_at_its_timeout(plain_lab, sqlite, succeed):
    wait = entry("it", "WAIT_FOR_SQL", connection="db", maximum_timeout=1, success_on_timeout=succeed, **COUNTED)
    assert plain_lab.run(plain_lab.job(wait, connection=sqlite.connection())).ok == succeed
