import random

import pytest

from tests.database.steps import table_input
from tests.kit import grid, step

COLUMNS = """tk SERIAL PRIMARY KEY, version INT, since DATETIME, until DATETIME,
    id INT, city VARCHAR(1), note VARCHAR(1), nick VARCHAR(1)"""
STREAM = "id Integer, day Date yyyy-MM-dd, city, note, nick"
FIRST, LAST = "1900-01-01", "2199-12-31"


def dimension(update=True, method="tablemax", **settings):
    hows = {"city": "Insert", "note": "Update", "nick": "Punch through"} if update else {"city": "String"}
    fields = {
        "key": {"name": "id", "lookup": "id"},
        "date": {"name": "day", "from": "since", "to": "until"},
        "field": [{"name": name, "lookup": name, "update": how} for name, how in hows.items()],
        "return": {"name": "tk", "creation_method": method, "version": "version"},
    }
    return step(
        "dim", "DimensionLookup", connection="db", table="t", update=update, commit=10, fields=fields, **settings
    )


def row_at_a_time(stream):
    """The table and the keys, by the plain rule."""
    table, keys = [], []
    for id, day, *values in stream:
        own = [row for row in table if row[4] == id and id is not None]
        found = next((row for row in own if row[2] <= day < row[3]), None)
        punches = found and found[7] != values[2]
        if not found or found[5] != values[0]:
            for row in own if found else ():
                row[3] = day if row[1] == found[1] else row[3]
            found = [len(table) + 1, found[1] + 1 if found else 1, day if found else FIRST, LAST, id, *values]
            table.append(found)
        found[5:] = values
        for row in own if punches else ():
            row[7] = values[2]
        keys.append(found[0])
    return [tuple(row) for row in table], keys


@pytest.mark.parametrize("in_order", [True, False])
def test_versions_end_as_row_at_a_time_leaves_them(lab, server, in_order):
    chance = random.Random(3)
    days = [f"2020-{1 + n // 25:02}-{1 + n % 25:02}" for n in range(50)]
    if not in_order:
        chance.shuffle(days)
    stream = [
        (chance.choice([None, *range(9)]), day, chance.choice("aab"), chance.choice("cd"), chance.choice("eeeeef"))
        for day in days
    ]
    server.table("t", COLUMNS.replace("SERIAL", "INT"))
    table, keys = row_at_a_time(stream)
    found = lab.rows(grid("rows", STREAM, *stream), dimension(), connection=server.connection())
    assert [row[-1] for row in found] == keys
    stored = lab.rows(table_input("SELECT * FROM t ORDER BY tk"), connection=server.connection())
    assert stored[0] == (0, 1, *[None] * 6)
    assert [(*row[:2], row[2][:10], row[3][:10], *row[4:]) for row in stored[1:]] == table


@pytest.mark.parametrize("preload", [False, True])
def test_a_lookup_finds_the_version_of_its_date(lab, server, preload):
    server.table("t", COLUMNS)
    history = [(1, "2020-01-01", "a", "-", "-"), (1, "2020-06-01", "b", "-", "-")]
    old, new = (
        row[-1]
        for row in lab.rows(grid("rows", STREAM, *history), dimension(method="autoinc"), connection=server.connection())
    )
    asked = grid(
        "rows",
        "id Integer, day Date yyyy-MM-dd",
        (1, "2020-05-31"),
        (2, "2020-01-01"),
        (1, "2020-06-01"),
        (1, "1800-01-01"),
    )
    found = lab.rows(asked, dimension(update=False, preload_cache=preload), connection=server.connection())
    assert [row[2:] for row in found] == [(old, "a"), (0, None), (new, "b"), (0, None)]


@pytest.mark.parametrize("method", ["tablemax", "autoinc"])
@pytest.mark.parametrize("hashed", [False, True])
def test_each_combination_is_inserted_once(lab, server, method, hashed):
    server.table("t", "tk SERIAL PRIMARY KEY, hash BIGINT, a INT, b VARCHAR(1)")
    chance = random.Random(4)
    stream = [(chance.choice([None, 1, 2, 3, 4]), chance.choice([None, *"wxyz"])) for _ in range(50)]
    fields = {
        "key": [{"name": name, "lookup": name} for name in "ab"],
        "return": {"name": "tk", "creation_method": method},
    }
    look = step(
        "look",
        "CombinationLookup",
        connection="db",
        table="t",
        commit=5,
        replace=True,
        crc=hashed,
        crcfield="hash",
        fields=fields,
    )
    combinations = list(dict.fromkeys(stream))
    for part in (stream[:20], stream):
        found = lab.rows(grid("rows", "a Integer, b", *part), look, connection=server.connection())
        assert found == [(combinations.index(row) + 1,) for row in part]
    assert server.rows("t", "a, b", "tk") == combinations
