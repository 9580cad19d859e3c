import re
import uuid

from pykettle.steps.generate.system_facts import FACTS
from tests.kit import fields, grid, step

NOW = 1_709_214_310  # Thursday 2024-02-29 13:45:10 UTC


def value(name, type, text, **more):
    return {"name": name, "type": type, "nullif": text, **more}


def test_constants_are_read_leniently_and_masks_carry_on(lab):
    constants = fields(
        value("a", "Number", "1,5 kg", decimal=","),
        value("b", "Number", "2,5"),
        value("c", "Date", "2023-02-30", format="yyyy-MM-dd"),
        value("d", "String", "x", set_empty_string=True),
        value("e", "Boolean", "yes"),
    )
    found = lab.rows(grid("in", "n Integer", 1, 2), step("add", "Constant", fields=constants))
    assert found == [(n, 1.5, 2.5, "2023-03-02 00:00:00", "", False) for n in (1, 2)]


def test_a_bad_constant_is_named(plain_lab):
    constant = step("add", "Constant", fields=fields(value("size", "Integer", "1.0")))
    assert "field 'size': '1.0' is no Integer" in plain_lab.failure(grid("in", "n", 1), constant)


def test_generated_rows(lab):
    generate = step("rows", "RowGenerator", limit="${N}", fields=fields(value("n", "Number", "1,000.5")))
    assert lab.rows(generate, variables={"N": "7"}) == [(1000.5,)] * 7
    assert lab.rows(generate, variables={"N": "0"}) == []
    assert lab.rows(step("rows", "RowGenerator", limit=4)) == [()] * 4
    assert "limit" in lab.failure(generate)


def test_endless_rows_go_on_until_the_run_ends(plain_lab):
    generate = step("rows", "RowGenerator", limit=1, never_ending=True, interval_in_ms=1, row_time_field="now")
    assert "third" in plain_lab.failure(generate, step("end", "Abort", row_threshold=2, message="third"))


def test_variables_make_one_row_or_join_each(lab):
    lines = fields({"name": "n", "variable": " ${N}", "type": "Integer", "trim_type": "both"}, {"name": "none"})
    get = step("get", "GetVariable", fields=lines)
    assert lab.rows(get, variables={"N": "5"}) == [(5, None)]
    assert lab.rows(grid("in", "a", "x", "y"), get, variables={"N": "5"}) == [("x", 5, None), ("y", 5, None)]
    assert lab.rows(grid("in", "a"), get) == []


def info(*kinds):
    return step("info", "SystemInfo", fields=fields(*({"name": kind, "type": kind} for kind in kinds)))


def test_dates_around_today(plain_lab):
    expected = {
        "system date (fixed)": "2024-02-29 14:45:10",
        "tomorrow start": "2024-03-01 00:00:00",
        "last month end": "2024-01-31 23:59:59.999",
        "this week start": "2024-02-26 00:00:00",
        "this week start us": "2024-02-25 00:00:00",
        "last week open end": "2024-02-23 23:59:59.999",
        "prev quarter start": "2023-10-01 00:00:00",
        "next year end": "2025-12-31 23:59:59.999",
        "start date range": "1900-01-01 00:00:00",
        "transformation name": "main",
    }
    options = {"clock": lambda: NOW, "locale": "de_DE", "timezone": "Europe/Berlin"}
    assert plain_lab.rows(info(*expected), options=options) == [tuple(expected.values())]


def test_every_fact_can_be_told(plain_lab):
    kinds = [kind for kind in FACTS if kind]
    told = dict(zip(kinds, plain_lab.rows(info(*kinds))[0], strict=True))
    assert told["total physical memory size"] > told["jvm available memory"] > 0
    assert re.fullmatch(r"[\d.]+", told["ip address"])


def test_random_values(lab):
    kinds = ("number", "integer", "string", "uuid", "uuid4", "machmacsha1")
    lines = fields(*({"name": kind, "type": f"random {kind}"} for kind in kinds))
    found = lab.rows(step("rows", "RowGenerator", limit=20), step("random", "RandomValue", fields=lines))
    assert all(len(set(column)) == 20 for column in zip(*found, strict=True))
    for number, integer, text, timed, untimed, key in found:
        assert 0 <= number < 1 and -(2**31) <= integer < 2**31 and int(text, 32) < 2**63
        assert (uuid.UUID(timed).version, uuid.UUID(untimed).version, len(bytes.fromhex(key))) == (1, 4, 20)


def test_the_build_date_is_a_variable_that_reads_as_a_date(lab):
    line = {"name": "built", "variable": "${Internal.Kettle.Build.Date}", "type": "Date", "format": "yyyy-MM-dd"}
    assert lab.rows(step("get", "GetVariable", fields=fields(line))) == [("2021-09-01 00:00:00",)]
