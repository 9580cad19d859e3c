"""Where a bulk write could differ from single statements: triggers, constraints, and keys that a column alters."""

import pytest

from tests.database.steps import key, keyed, table_input, table_output, with_error_hop
from tests.kit import grid, rows, step


def audited(server):
    """A table t whose changes are logged, in order, in a table l."""
    server.table("t", "id INT, n INT", *(f"{id}, 0" for id in range(24, -1, -2)))
    server.table("l", "seq SERIAL PRIMARY KEY, id INT")
    for verb, row in ("INSERT", "NEW"), ("UPDATE", "NEW"), ("DELETE", "OLD"):
        body = f"BEGIN INSERT INTO l (id) VALUES ({row}.id); END"
        if server.kind == "postgresql":
            body = body.replace("END", "RETURN NULL; END")
            server.execute(f"CREATE OR REPLACE FUNCTION on_{verb}() RETURNS trigger LANGUAGE plpgsql AS $${body}$$")
            body = f"EXECUTE FUNCTION on_{verb}()"
        server.execute(f"CREATE TRIGGER on_{verb} AFTER {verb} ON t FOR EACH ROW {body}")


@pytest.mark.parametrize(("type", "every"), [("InsertUpdate", 1), ("Update", 2), ("Delete", 2)])
def test_triggers_fire_in_the_order_of_the_rows(lab, server, type, every):
    audited(server)
    given = grid("rows", "id Integer, n Integer", *((id, 1) for id in range(0, 25, every)))
    lab.rows(given, keyed(type, "id", "" if type == "Delete" else "id n"), connection=server.connection())
    assert [id for _, id in server.rows("l")] == list(range(0, 25, every))


def test_a_row_cannot_refer_to_a_later_one(lab, postgresql):
    postgresql.table("t", "id INT PRIMARY KEY, parent INT REFERENCES t")
    given = grid("rows", "id Integer, parent Integer", *((id, None) for id in range(20)), (20, 21), (21, None))
    assert rows(with_error_hop(lab, postgresql, given, table_output()).check(), "bad") == [(20, 21, "TOP001")]


def test_a_key_that_its_column_cuts_is_inserted_each_time(lab, mariadb):
    mariadb.table("t", "d DATE, n INT")
    given = grid("rows", "d Date yyyy-MM-dd HH, n Integer", ("2024-03-09 12", 1), ("2024-03-09 12", 2))
    lab.rows(given, keyed("InsertUpdate", "d", "d n"), connection=mariadb.connection())
    assert mariadb.rows("t", "n") == [(1,), (2,)]


@pytest.mark.parametrize(("cache", "keys"), [(100, [1, 2, 1, 2]), (-1, [1, 2, 3, 2])])
def test_only_the_cache_knows_a_rounded_combination(lab, postgresql, cache, keys):
    postgresql.table("t", "tk INT, k DECIMAL(4, 1)")
    lines = {"key": {"name": "k", "lookup": "k"}, "return": {"name": "tk", "creation_method": "tablemax"}}
    look_up = step("find", "CombinationLookup", connection="db", table="t", fields=lines, cache_size=cache)
    given = grid("rows", "k Number #.##", 1.04, 2, 1.04, 2)
    assert [row[1] for row in lab.rows(given, look_up, connection=postgresql.connection())] == keys


@pytest.mark.parametrize("pair", [("s", "ß"), ("😀", "😁"), ("o", "ø")])
def test_a_dimension_follows_the_collation(lab, mariadb, pair):
    collation = "utf8mb4_unicode_520_ci" if "o" in pair else "utf8mb4_general_ci"
    mariadb.table("t", f"tk INT, v INT, d1 DATETIME, d2 DATETIME, k VARCHAR(9) COLLATE {collation}")
    lines = {
        "key": {"name": "k", "lookup": "k"},
        "date": {"from": "d1", "to": "d2"},
        "return": {"name": "tk", "version": "v", "creation_method": "tablemax"},
    }
    look_up = step("find", "DimensionLookup", connection="db", table="t", fields=lines, update=True)
    assert [row[1] for row in lab.rows(grid("rows", "k", *pair), look_up, connection=mariadb.connection())] == [1, 1]


@pytest.mark.parametrize("skip_lookup", [False, True])
def test_ranges_that_overlap_are_updated_in_order(lab, server, skip_lookup):
    server.table("t", "id INT, n INT", *(f"{id}, 0" for id in range(6)))
    given = grid("rows", "low Integer, high Integer, n Integer", (0, 1, 1), (2, 4, 2), (3, 3, 0), (5, 5, 3), (1, 2, 0))
    write = keyed("Update", [key("id", "BETWEEN", "low", "high")], "n", skip_lookup=skip_lookup)
    lab.rows(given, write, connection=server.connection())
    assert [n for _, n in server.rows("t")] == [1, 0, 0, 0, 2, 3]


def test_rows_find_what_was_inserted_without_their_key(lab, server):
    server.table("t", "id INT DEFAULT 9, n INT", "1, 0", "2, 0")
    given = grid("rows", "id Integer, n Integer", (1, 1), (2, 2), (1, 3), (7, 4), (9, 5), (2, 6))
    lab.rows(given, keyed("InsertUpdate", "id", "n"), connection=server.connection())
    assert server.rows("t") == [(1, 3), (2, 6), (9, 5)]


@pytest.mark.parametrize(("ignored", "hour"), [("N", 11), ("Y", 3)])
def test_a_date_is_written_in_its_fields_zone(lab, postgresql, mariadb, ignored, hour):
    zoned = step("zone", "SelectValues", fields={"meta": {"name": "d", "date_format_timezone": "Asia/Shanghai"}})
    given = grid("rows", "d Date yyyy-MM-dd HH", "2020-01-02 03", "2020-01-03 03")
    for server in postgresql, mariadb:
        server.table("t", "d DATETIME")
        variables = {"KETTLE_COMPATIBILITY_DB_IGNORE_TIMEZONE": ignored}
        lab.rows(given, zoned, table_output(), connection=server.connection(), variables=variables)
        assert [moment.hour for (moment,) in server.rows("t")] == [hour, hour]


def test_a_large_number_has_no_point_in_a_text_column(lab, mariadb):
    mariadb.table("t", "n VARCHAR(30)")
    lab.rows(grid("rows", "n Number #.#", 13800000000, 3), table_output(), connection=mariadb.connection())
    assert mariadb.rows("t") == [("13800000000",), ("3.0",)]


def test_sqlite_gives_the_text_in_a_boolean_column(lab, sqlite):
    sqlite.table("t", "b BOOLEAN", "'N'", "'Y'")
    found = lab.rows(table_input("SELECT b FROM t"), step("end", "Dummy"), connection=sqlite.connection())
    assert found == [("N",), ("Y",)]


def test_a_deferred_constraint_loses_only_its_own_commit(lab, postgresql):
    postgresql.table("t", "id INT UNIQUE DEFERRABLE INITIALLY DEFERRED")
    given = grid("rows", "id Integer", *range(35), 3, *range(35, 50))
    lab.failure(given, table_output(commit=10), connection=postgresql.connection())
    assert postgresql.rows("t") == [(id,) for id in range(30)]


def test_an_error_in_batch_mode_has_its_own_code(lab, mariadb):
    mariadb.table("t", "id INT PRIMARY KEY")
    outcome = with_error_hop(lab, mariadb, grid("rows", "id Integer", 1, 1), table_output(use_batch=True))
    assert rows(outcome.check(), "bad") == [(1, "TOP0002")]
