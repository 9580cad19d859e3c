import random

import polars as pl
import pytest

from pykettle.db import moments
from pykettle.db.servers import mysql_rows
from pykettle.values import Field, Type
from tests.database.steps import key, keyed, table_input, table_output, with_error_hop
from tests.kit import fields, grid, layout, rows, step

TEXTS = [
    "plain",
    "O'Neil",
    'a "b", c',
    "back\\slash\\",
    "two\r\nlines",
    "\\.",
    "\ufeff北京 😀",
    "x^",
    " a ",
    "?%s{}",
    "NULL",
]
TYPES = "i Integer, s String, n Number #.#, b Boolean, d Date yyyy-MM-dd HH:mm:ss.SSS, g BigNumber #.#"


@pytest.mark.parametrize("zone", ["UTC", "Asia/Shanghai"])
def test_values_come_back_as_they_were_written(lab, server, zone):
    columns = "i BIGINT, s VARCHAR(20), n DOUBLE PRECISION, b BOOLEAN, d DATETIME, g DECIMAL(30, 2)"
    server.table("t", columns)
    written = [
        (-(2**63), "é", 0.1, True, "1500-02-28 23:59:59.999", "-0.25"),
        (1, "x", -1e15, False, "2024-02-29 13:45:10.120", "1234567890.75"),
        (2, None, None, None, None, None),
        (2**63 - 1, "y", 3.0, True, "9999-12-31 00:00:00", "1.25"),
    ]
    cells = [
        [f"{each}.000" if each == written[3][4] else f"{each:f}" if isinstance(each, float) else each for each in row]
        for row in written
    ]
    more = {"connection": server.connection(), "options": {"timezone": zone}}
    lab.rows(grid("rows", TYPES, *cells), table_output(), **more)
    assert [row[:4] + row[5:] for row in lab.rows(table_input("SELECT * FROM t ORDER BY i"), **more)] == [
        row[:4] + row[5:] for row in written
    ]
    dates = [
        row[0] and row[0].ljust(23, "0")[:23] for row in lab.rows(table_input("SELECT d FROM t ORDER BY i"), **more)
    ]
    assert dates[:3] == [row[4] for row in written[:3]] and dates[3].startswith(written[3][4])


def test_awkward_text_survives_a_table_of_one_column(lab, server):
    server.table("t", "s VARCHAR(20)")
    texts = [*TEXTS[6:], *TEXTS[:6], None, None]
    lab.rows(grid("rows", "s", *texts), table_output(), connection=server.connection())
    found = [text for (text,) in lab.rows(table_input("SELECT s FROM t"), connection=server.connection())]
    assert sorted(map(str, found)) == sorted(map(str, texts))
    assert sorted(map(str, (text for (text,) in server.rows("t")))) == sorted(map(str, texts))


def test_an_empty_text_is_read_as_such(plain_lab, server):
    server.table("t", "id INT, s VARCHAR(5)", "1, ''", "2, NULL")
    assert plain_lab.rows(table_input("SELECT s FROM t ORDER BY id"), connection=server.connection()) == [
        ("",),
        (None,),
    ]


def test_many_rows_of_all_lengths_stream(plain_lab, server):
    server.table("t", "id INT, s TEXT" if server.kind != "mysql" else "id INT, s MEDIUMTEXT")
    sizes = [None, 1, 250, 251, 252, 70_000] + [3] * 3000
    written = [(at, size and "é" * (size // 2) + "x" * (size % 2)) for at, size in enumerate(sizes)]
    plain_lab.rows(grid("rows", "id Integer, s", *written), table_output(), connection=server.connection())
    assert plain_lab.rows(table_input("SELECT * FROM t ORDER BY id"), connection=server.connection()) == written


@pytest.mark.parametrize("count", [3, 40])
def test_a_query_for_each_row_can_carry_its_parameters(lab, server, count):
    server.table("t", "id INT, s VARCHAR(5)", "1, 'a'", "1, 'b'", "1, 'c'", "2, 'd'")
    sql = "SELECT s, '?' AS mark FROM t WHERE id = ? ORDER BY s DESC; -- why?"
    sql = sql.partition(";")[0] if server.by_odbc else sql  # SQLite's ODBC driver knows no comments
    read = table_input(sql, lookup="ids", execute_each_row=True, include_parameters=True, limit=2)
    ids = [at % 3 for at in range(count)]
    expected = [(text, "?", id) for id in ids for text in ["", "cb", "d"][id]]
    assert lab.rows(grid("ids", "id Integer", *ids), read, connection=server.connection()) == expected


def test_all_parameter_rows_fill_one_query(lab, server):
    server.table("t", "id INT", "1", "2", "3", "4")
    read = table_input("SELECT id FROM t WHERE id BETWEEN ? AND ? ORDER BY id", lookup="ends", include_parameters=True)
    assert lab.rows(grid("ends", "n Integer", 2, 3), read, connection=server.connection()) == [(2, 2, 3), (3, 2, 3)]
    assert "2 parameter marks" in lab.failure(grid("ends", "n Integer", 2), read, connection=server.connection())


def test_an_error_names_the_connection_and_shows_the_sql(plain_lab, server):
    message = plain_lab.failure(table_input("SELECT * FROM nowhere"), connection=server.connection())
    assert "step [read]: connection [db]" in message and "SELECT * FROM nowhere" in message


def test_postgresql_specialities(plain_lab, postgresql):
    sql = """SELECT 'infinity'::timestamp AS a, '2024-11-03 01:30:00-04'::timestamptz AS b, '24:00'::time AS c,
        '{"k": 1}'::jsonb ?? 'k' AS d, {d '2020-01-02'} AS e, 'NaN'::float8 = 'NaN' AS f, '10.0.0.1/8'::inet AS g"""
    postgresql.table("t", "a timestamp, b timestamptz, c time, d boolean, e date, f boolean, g inet")
    more = {"connection": postgresql.connection(), "options": {"timezone": "America/New_York"}}
    plain_lab.run(
        plain_lab.transformation(
            table_input(f"({sql}) UNION ALL ({sql})"), table_output(), connection=more["connection"]
        ),
        more["options"],
    ).check()
    stored = postgresql.rows("t", "a::text, extract(epoch FROM b)::int, c::text, d, e::text, f, host(g)")
    assert stored == [("infinity", 1730611800, "00:00:00", True, "2020-01-02", True, "10.0.0.1")] * 2
    assert plain_lab.rows(table_input("SHOW TimeZone"), **more) == [("America/New_York",)]


def test_sqlite_types_come_from_declarations_and_then_values(plain_lab, sqlite):
    sqlite.table("t", "price DECIMAL(8, 2), day DATE", "5, '2020-01-02'", "5.25, 86400000")
    path = plain_lab.transformation(table_input("SELECT *, price * 2 AS twice FROM t"), connection=sqlite.connection())
    outcome = plain_lab.run(path).check()
    assert layout(outcome, "read") == "price Number, day Date, twice Number"
    assert rows(outcome, "read") == [(5.0, "2020-01-02 00:00:00", 10.0), (5.25, "1970-01-02 00:00:00", 10.5)]


def lookup(keys, values="s", **settings):
    lines = [{"name": name, "rename": f"found_{name}", "type": "String"} for name in values.split()]
    inner = {
        name: settings.pop(name) for name in ("orderby", "fail_on_multiple", "eat_row_on_failure") if name in settings
    }
    return keyed("DBLookup", keys, lines, lookup=inner, **settings)


@pytest.mark.parametrize(
    "cache", [{}, {"cache": True}, {"cache": True, "cache_size": 2}, {"cache": True, "cache_load_all": True}]
)
@pytest.mark.parametrize("type", ["INT", "VARCHAR(5)"])
def test_a_lookup_takes_the_first_match(lab, server, cache, type):
    server.table("t", f"id {type}, s VARCHAR(5)", *(f"'{id}', '{text}{id}'" for id in range(0, 20, 2) for text in "ab"))
    ids = [None, *range(12), *range(20, 0, -1)]
    found = lab.rows(
        grid("ids", "id Integer #", *ids), lookup("id", orderby="s DESC", **cache), connection=server.connection()
    )
    assert found == [(id, f"b{id}" if id in range(0, 20, 2) else None) for id in ids]


@pytest.mark.parametrize("cache", [{}, {"cache": True, "cache_load_all": True}])
def test_a_lookup_by_range(lab, server, cache):
    server.table(
        "t", "kind VARCHAR(1), low INT, high INT, s VARCHAR(5)", "'a', 0, 5, 'x'", "'a', 5, 9, 'y'", "'b', 0, 9, 'z'"
    )
    keys = [key("kind"), key("low", "<=", "n"), key("high", ">", "n")]
    asked = [(kind, n) for n in range(10) for kind in "ab"]
    found = lab.rows(grid("rows", "kind, n Integer", *asked), lookup(keys, **cache), connection=server.connection())
    assert found == [(kind, n, None if n == 9 else "z" if kind == "b" else "xy"[n // 5]) for kind, n in asked]


def test_the_servers_collation_decides_a_lookup(plain_lab, mariadb):
    columns = "loose VARCHAR(9) COLLATE utf8mb4_unicode_ci, strict VARCHAR(9) COLLATE latin1_bin, s CHAR(1)"
    mariadb.table("t", columns, "'Straße', 'Straße', 'y'")
    asked = grid("rows", "loose, strict", *[(text, text) for text in ["STRASSE ", "Straße", *"abcdefghi"]])
    for column, expected in (("loose", ["y", "y"]), ("strict", [None, "y"])):
        assert [row[2] for row in plain_lab.rows(asked, lookup(column), connection=mariadb.connection())][
            :2
        ] == expected


def test_misses_and_double_matches_take_the_error_hop(lab, server):
    server.table("t", "id INT, s VARCHAR(5)", "1, 'a'", "2, 'b'", "2, 'c'")
    outcome = with_error_hop(
        lab, server, grid("ids", "id Integer", 2, 1, 3, 1), lookup("id", fail_on_multiple=True)
    ).check()
    assert rows(outcome, "good") == [(1, "a"), (1, "a")]
    assert rows(outcome, "bad") == [(2, "DBLOOKUPD001"), (3, "DBL001")]


def join(sql, **settings):
    return step("join", "DBJoin", connection="db", sql=sql, parameter=fields({"name": "id"}), **settings)


def test_an_outer_join_keeps_the_order_of_its_rows(lab, server):
    server.table("t", "id INT, s VARCHAR(5)", "1, 'a'", "1, 'b'", "3, 'c'")
    ids = [at % 5 for at in range(20)]
    found = lab.rows(
        grid("ids", "id Integer", *ids),
        join("SELECT s FROM t WHERE id = ? ORDER BY s", outer_join=True),
        connection=server.connection(),
    )
    assert found == [(id, text) for id in ids for text in {1: "ab", 3: "c"}.get(id, [None])]


def test_a_row_whose_query_fails_takes_the_error_hop(lab, postgresql):
    outcome = with_error_hop(lab, postgresql, grid("ids", "id Integer", *range(-20, 20)), join("SELECT 60 / ?")).check()
    assert rows(outcome, "good") == [(id, int(60 / id)) for id in range(-20, 20) if id]
    assert rows(outcome, "bad") == [(0, "DBJOIN001")]


def test_dynamic_sql_follows_its_template(lab, server):
    server.table("t", "id INT, s VARCHAR(5)", "1, 'a'")
    dynamic = step("run", "DynamicSQLRow", connection="db", sql="SELECT s FROM t", sql_fieldname="q", outer_join=True)
    queries = ["SELECT s FROM t", "SELECT s FROM t WHERE id = 2"]
    assert lab.rows(grid("rows", "q", *queries), dynamic, connection=server.connection()) == [
        (queries[0], "a"),
        (queries[1], None),
    ]
    assert "template" in lab.failure(grid("rows", "q", "SELECT id FROM t"), dynamic, connection=server.connection())


def test_mysql_rows_decode_alike_in_bulk_and_singly():
    chance = random.Random(1)

    def packed(value):
        if value is None:
            return b"\xfb"
        size = len(value)
        return (
            bytes([size])
            if size < 251
            else b"\xfc" + size.to_bytes(2, "little")
            if size < 2**16
            else b"\xfd" + size.to_bytes(3, "little")
        ) + value

    sizes = [None, 0, 1, 9, 250, 251, 300, 2**16]
    values = [
        [
            ((size := chance.choice(sizes)) and chance.randbytes(size)) or (None if size is None else b"")
            for _ in range(3)
        ]
        for _ in range(250)
    ]
    for part in (values, values[:5]):
        columns = mysql_rows.cells([b"".join(map(packed, row)) for row in part], 3)
        assert [list(row) for row in zip(*columns, strict=True)] == part


@pytest.mark.parametrize("zone", ["UTC", "Asia/Kolkata"])
@pytest.mark.parametrize("with_offset", [False, True])
def test_moments_survive_their_text(zone, with_offset):
    chance, field = random.Random(2), Field("t", Type.TIMESTAMP)
    for unit in (10**9, 10**6, 10**3, 1):
        nanos = [None, *(chance.randrange(-6 * 10**19, 25 * 10**19) // unit * unit for _ in range(60))]
        texts = moments.write(pl.Series(nanos, dtype=pl.Int128), field, zone, with_offset)
        assert moments.read(texts, field, zone).to_list() == nanos
