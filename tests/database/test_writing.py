"""Bulk writes must leave what Kettle's row-at-a-time writes would, at any batch size."""

import random

import pytest

from tests.database.steps import key, keyed, table_input, table_output, with_error_hop
from tests.kit import grid, rows, step

PAIR = "id Integer, s"


def pairs(ids):
    return [(id, f"s{at}") for at, id in enumerate(ids)]


@pytest.mark.parametrize(("commit", "kept"), [(0, 0), (1, 45), (7, 42), (100, 0)])
def test_a_failure_keeps_what_was_committed(lab, server, commit, kept):
    server.table("t", "id INT PRIMARY KEY, s VARCHAR(5)")
    written = pairs([*range(45), 3, *range(50, 60)])
    message = lab.failure(grid("rows", PAIR, *written), table_output(commit=commit), connection=server.connection())
    assert "connection [db]" in message
    assert server.rows("t") == written[:kept]


def test_only_the_bad_rows_take_the_error_hop(lab, server):
    server.table("t", "id INT PRIMARY KEY, s VARCHAR(5) NOT NULL")
    written = pairs([*range(60), 3, *range(60, 100), 99, 4])
    written[30] = (30, None)
    outcome = with_error_hop(lab, server, grid("rows", PAIR, *written), table_output(commit=10, use_batch=True)).check()
    bad = [written[at] for at in (30, 60, 101, 102)]
    code = "TOP001" if server.kind == "postgresql" else "TOP0002"  # there Kettle gives up its batch mode
    assert rows(outcome, "bad") == [(*row, code) for row in bad]
    assert rows(outcome, "good") == server.rows("t") == [row for row in written if row not in bad]


def test_nothing_is_written_past_the_error_limit(lab, server):
    server.table("t", "id INT PRIMARY KEY, s VARCHAR(5)")
    written = pairs([1, 1, 2, 2, 3])
    assert not with_error_hop(lab, server, grid("rows", PAIR, *written), table_output(commit=1), max_errors=1).ok
    assert server.rows("t", "id") == [(1,), (2,)]


def test_a_table_without_transactions_gets_no_row_twice(plain_lab, mariadb):
    mariadb.execute("DROP TABLE IF EXISTS t", "CREATE TABLE t (id INT NOT NULL, s VARCHAR(3)) ENGINE=MyISAM")
    written = [(id, "much too long" if id == 40 else "a") for id in range(50)]
    source = grid("rows", PAIR, *written)
    assert "too long" in plain_lab.failure(source, table_output(), connection=mariadb.connection())
    assert mariadb.rows("t") == written[:40]
    outcome = with_error_hop(plain_lab, mariadb, source, table_output(truncate=True)).check()
    assert rows(outcome, "bad") == [(*written[40], "TOP001")]
    assert mariadb.rows("t") == written[:40] + written[41:]


def test_a_null_stays_an_error_outside_strict_mode(plain_lab, mariadb):
    mariadb.table("t", "id INT, s VARCHAR(3) NOT NULL")
    connection = mariadb.connection(SQL_CONNECT="SET sql_mode = ''")
    assert "cannot be null" in plain_lab.failure(
        grid("rows", PAIR, (1, "a"), (2, None)), table_output(), connection=connection
    )


def test_copy_stores_what_insert_would(lab, postgresql):
    postgresql.execute("DROP VIEW IF EXISTS v")
    postgresql.table("t", "whole int, bare numeric, cents numeric(20, 17), said text")
    source = grid(
        "rows",
        "whole Number #.#, bare Number #.#, cents Number #.#, said Date yyyy-MM-dd",
        *[("2.5", "3", "0.30000000000000004", "2020-01-02")] * 2,
    )
    lab.rows(source, table_output(), connection=postgresql.connection())
    postgresql.execute("CREATE VIEW v AS SELECT * FROM t")
    lab.rows(source, table_output("v"), connection=postgresql.connection())
    postgresql.execute("DROP VIEW v")
    expected = (2, "3", "0.30000000000000000", "2020-01-02 00:00:00+00")
    assert postgresql.rows("t", "whole, bare::text, cents::text, said") == [expected] * 4
    assert "0x00" in lab.failure(
        table_input("SELECT 1"),
        step("zero", "ExecSQL", connection="db", sql="SELECT '$[00]'", replace_variables=True),
        connection=postgresql.connection(),
    )


def test_generated_keys_and_tables_named_by_a_field(lab, server):
    for name in "ab":
        server.table(name, "id SERIAL PRIMARY KEY, s VARCHAR(5)")
    write = table_output(tablename_in_field=True, tablename_field="t", return_keys=True, return_field="id")
    found = lab.rows(grid("rows", "t, s", *zip("abaab", "vwxyz", strict=True)), write, connection=server.connection())
    assert [row[2] for row in found] == [1, 1, 2, 3, 2]
    assert server.rows("b") == [(1, "w"), (2, "z")]


def test_copies_truncate_once_and_before_any_writes(lab, server):
    server.table("t", "id INT, s VARCHAR(5)", "-1, 'old'")
    lab.rows(
        grid("rows", PAIR, *pairs(range(30))), table_output(truncate=True, copies=3), connection=server.connection()
    )
    assert server.rows("t") == pairs(range(30))


def changes(seed, count=120, keys=25):
    chance = random.Random(seed)
    return [(chance.choice([None, *range(keys)]), chance.choice(["a", "b", None])) for _ in range(count)]


@pytest.mark.parametrize("comparator", ["=", "= ~NULL"])
@pytest.mark.parametrize("type", ["Integer", "String"])
def test_insert_update_with_repeated_and_null_keys(lab, server, comparator, type):
    typed = int if type == "Integer" else str
    server.table("t", f"n SERIAL PRIMARY KEY, id {'INT' if type == 'Integer' else 'VARCHAR(3)'}, s VARCHAR(5)")
    server.execute("INSERT INTO t (id, s) VALUES " + ", ".join(f"('{id}', 'a')" for id in range(12)))
    table, updated = [[typed(id), "a"] for id in range(12)], 0
    stream = [(None if id is None else typed(id), text) for id, text in changes(1, 60)]
    for id, text in stream:
        found = next((row for row in table if row[0] == id and (id is not None or comparator != "=")), None)
        if not found:
            table.append([id, text])
        elif found[1] != text:
            found[1], updated = text, updated + 1
    write = keyed("InsertUpdate", [key("id", comparator)], "id s", commit=7)
    lab.rows(grid("rows", f"id {type}, s", *stream), write, connection=server.connection())
    assert server.rows("t") == [(n, *row) for n, row in enumerate(table, 1)]
    assert f"Finished processing (I=60, O={len(table) - 12}, R=60, W=0, U={updated}, E=0)" in [
        line.replace("W=60", "W=0") for line in lab.log
    ]


def test_commits_count_only_the_rows_that_are_written(lab, server):
    server.table("t", "id INT, s VARCHAR(5) NOT NULL", *(f"{id}, 'same'" for id in range(0, 40, 2)))
    stream = [(id, None if id == 31 else "same") for id in range(40)]
    lab.failure(
        grid("rows", PAIR, *stream), keyed("InsertUpdate", "id", "id s", commit=4), connection=server.connection()
    )
    assert [id for (id,) in server.rows("t", "id") if id % 2] == list(range(1, 24, 2))


def test_keys_that_only_the_collation_equates(lab, mariadb):
    mariadb.table("t", "id VARCHAR(9) COLLATE utf8mb4_general_ci, s VARCHAR(5)", "'🍎', 'old'")
    stream = pairs(["é", "E ", "ß", "s", "🍐", "🍊", *"abcdfghij"])
    write = keyed("InsertUpdate", "id", [{"name": "id", "update": False}, {"name": "s"}])
    lab.rows(grid("rows", "id, s", *stream), write, connection=mariadb.connection())
    assert mariadb.rows("t", order="s")[:1] + sorted(mariadb.rows("t"))[-3:] == [
        ("é", "s1"),
        ("ß", "s3"),
        ("é", "s1"),
        ("🍎", "s5"),
    ]
    assert len(mariadb.rows("t")) == 12


def test_update_rejects_missing_keys(lab, server):
    server.table("t", "id INT, s VARCHAR(5)", *(f"{id}, 'a'" for id in range(20)))
    stream = changes(2)
    outcome = with_error_hop(lab, server, grid("rows", PAIR, *stream), keyed("Update", "id", "s")).check()
    assert rows(outcome, "bad") == [(*row, "UPD001") for row in stream if row[0] not in range(20)]
    assert server.rows("t") == [(id, dict(stream).get(id, "a")) for id in range(20)]
    assert "could not be found: [77]" in lab.failure(
        grid("rows", PAIR, (1, "x"), (77, "y")), keyed("Update", "id", "s"), connection=server.connection()
    )


def test_updates_by_ranges_that_overlap_go_in_order(lab, server):
    server.table("t", "id INT, s VARCHAR(5)", *(f"{id}, '-'" for id in range(6)))
    stream = [(0, 3, "a"), (2, 4, "b"), (3, 3, "c")]
    write = keyed("Update", [key("id", "BETWEEN", "low", "high")], "s", skip_lookup=True)
    lab.rows(grid("rows", "low Integer, high Integer, s", *stream), write, connection=server.connection())
    assert "".join(text for _, text in server.rows("t")) == "aabcb-"


@pytest.mark.parametrize("keys", ["id", "s", "id s"])
def test_delete(lab, server, keys):
    server.table("t", "id INT, s VARCHAR(5)", *(f"{id}, '{text}'" for id, text in pairs(range(30))))
    lab.rows(
        grid("rows", PAIR, *pairs(range(30))[::2], (None, None)), keyed("Delete", keys), connection=server.connection()
    )
    assert server.rows("t") == pairs(range(30))[1::2]


def test_synchronize_keeps_the_order_of_one_keys_operations(lab, server):
    server.table("t", "id INT PRIMARY KEY, s VARCHAR(5)", "1, 'a'", "2, 'b'")
    stream = [
        (3, "c", "I"),
        (1, "x", "U"),
        (3, "d", "U"),
        (2, "b", "D"),
        (2, "new", "I"),
        (1, "x", "D"),
        (9, "z", "same"),
    ]
    orders = {"operation_order_field": "op", "order_insert": "I", "order_update": "U", "order_delete": "D"}
    write = keyed("SynchronizeAfterMerge", "id", "id s", **orders)
    assert lab.rows(grid("rows", f"{PAIR}, op", *stream), write, connection=server.connection()) == stream
    assert server.rows("t") == [(2, "new"), (3, "d")]


def loader(type, **settings):
    mapping = [{"stream_name": name, "field_name": name, "date_mask": "DATE"} for name in ("id", "s", "d")]
    return step("load", type, connection="db", table="t", mapping=mapping, **settings)


LOADED = grid(
    "rows", "id, s, d Date yyyy-MM-dd HH", ("1", 'a"\\', "2020-01-02 03"), ("2", None, None), ("1", "z", None)
)


def test_the_postgresql_loader_loads_all_or_nothing(lab, postgresql):
    postgresql.table("t", "id INT, s VARCHAR(5), d DATETIME", "9, 'old', NULL")
    lab.rows(LOADED, loader("PGBulkLoader", load_action="TRUNCATE"), connection=postgresql.connection())
    assert postgresql.rows("t", "id, s, d::text", "1, 2") == [
        (1, 'a"\\', "2020-01-02 00:00:00"),
        (1, "z", None),
        (2, None, None),
    ]
    postgresql.table("t", "id INT PRIMARY KEY, s VARCHAR(5), d DATETIME")
    assert "duplicate" in lab.failure(LOADED, loader("PGBulkLoader"), connection=postgresql.connection())
    assert postgresql.rows("t") == []


@pytest.mark.parametrize(("option", "text"), [("replace", "z"), ("ignore", 'a"\\'), ("local", 'a"\\')])
def test_the_mysql_loader_and_duplicates(lab, mariadb, option, text):
    mariadb.table("t", "id INT PRIMARY KEY, s VARCHAR(5), d DATETIME")
    lab.rows(LOADED, loader("MySQLBulkLoader", **{option: True}), connection=mariadb.connection())
    assert mariadb.rows("t", "id, s") == [(1, text), (2, None)]


@pytest.mark.parametrize("fails", [False, True])
def test_a_transactional_transformation_commits_whole(lab, server, fails):
    server.table("a", "id INT, s VARCHAR(5)", *(f"{id}, 's'" for id in range(20)))
    server.table("b", "id INT, s VARCHAR(5)", "-1, 'old'")
    server.table("c", "id INT PRIMARY KEY, s VARCHAR(5)", *["15, 'taken'"] * fails)
    steps = (
        table_input("SELECT * FROM a"),
        table_output("b", "first", commit=1, truncate=True),
        table_output("c", commit=1),
    )
    outcome = lab.run(lab.transformation(*steps, info={"unique_connections": True}, connection=server.connection()))
    assert outcome.ok != fails
    assert (len(server.rows("b")), len(server.rows("c"))) == ((1, 1) if fails else (20, 20))


def test_steps_on_one_sqlite_file_do_not_lock_each_other_out(lab, sqlite):
    for name in "abc":
        sqlite.table(name, "id INT, s VARCHAR(5)", *(f"{id}, 's'" for id in range(30 * (name == "a"))))
    count = step(
        "count",
        "ExecSQL",
        connection="db",
        execute_each_row=True,
        sql="UPDATE a SET s = 'seen' WHERE id = ?",
        arguments={"argument": {"name": "id"}},
    )
    look = keyed("DBLookup", "id", [{"name": "s", "rename": "again"}], table="a") | {"name": "look"}
    steps = (
        table_input("SELECT * FROM a"),
        table_output("b", "first", commit=0),
        look,
        count,
        keyed("InsertUpdate", "id", "id s", table="c"),
    )
    lab.rows(*steps, connection=sqlite.connection())
    assert sqlite.rows("b") == sqlite.rows("c") == [(id, "s") for id in range(30)]
    assert sqlite.rows("a", "DISTINCT s") == [("seen",)]
