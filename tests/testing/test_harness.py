import datetime
from contextlib import closing
from decimal import Decimal

import pytest

from pykettle.testing import Failure
from tests.kit import entry, fields, grid, step


def test_fixed_rows_take_the_types_that_the_step_declares(project, new_test):
    declared = fields(
        {"name": "id", "type": "Integer"},
        {"name": "day", "type": "Date", "format": "dd/MM/yyyy"},
        {"name": "zip", "type": "String"},
    )
    project.transformation(
        step("read", "CsvInput", filename=r"C:\gone.csv", fields=declared),
        step("odd", "HBaseOutput"),
        step("end", "Dummy"),
    )
    (project.folder / "rows.csv").write_text("id,day,zip,sum:BigNumber\n1,2024-02-29,10115,1.50\n")
    kettle = new_test()
    kettle.step("read", "rows.csv")
    kettle.step("main.ktr:odd", [{"n": 1, "x": 0.5, "ok": True}, {"n": None, "x": 2}])
    run = kettle.run("main.ktr")
    assert run.rows("read")[0] == {
        "id": 1,
        "day": datetime.datetime(2024, 2, 29),
        "zip": "10115",
        "sum": Decimal("1.50"),
    }
    assert run.rows("end") == [{"n": 1, "x": 0.5, "ok": True}, {"n": None, "x": 2.0, "ok": None}]


def test_a_stand_in_that_names_nothing_fails_the_test(project, new_test):
    project.transformation(grid("in", "a", 1))
    kettle = new_test()
    kettle.step("typo", [])
    with pytest.raises(Failure, match="no step or entry of this run is called 'typo'"):
        kettle.run("main.ktr")


def test_fixed_outcomes_steer_loops_and_failure_branches(project, new_test):
    mail = entry(
        "tell",
        "MAIL",
        server="smtp.example.com",
        replyto="a@example.com",
        destination="b@example.com",
        subject="got ${N}",
    )
    hops = [("START", "fetch"), ("fetch", "note"), ("note", "fetch"), ("fetch", "tell", "failure")]
    project.job(entry("fetch", "SqoopImport"), entry("note", "WRITE_TO_LOG"), mail, hops=hops)
    kettle = new_test()
    kettle.entry("fetch", ok=[True, False], variables={"N": 3})
    kettle.catch_mail()
    run = kettle.run("main.kjb")
    assert run.entries == ["fetch", "note", "fetch", "tell"]
    assert [message["Subject"] for message in run.mail] == ["got 3"]


def test_the_clock_and_chance_are_the_same_for_steps_javascript_and_java(project, new_test):
    script = {"jsScript": {"jsScript_type": 0, "jsScript_script": "var js = new Date(), dice = Math.random();"}}
    project.transformation(
        step("now", "SystemInfo", fields=fields({"name": "now", "type": "system date (variable)"})),
        step("id", "RandomValue", fields=fields({"name": "id", "type": "random uuid4"})),
        step(
            "js",
            "ScriptValueMod",
            compatible=False,
            jsScripts=script,
            fields=fields({"name": "js", "type": "Date"}, {"name": "dice", "type": "Number"}),
        ),
        step(
            "java",
            "Janino",
            formula={"field_name": "java", "formula_string": "new java.util.Date()", "value_type": "Date"},
        ),
    )

    def row(seed):
        kettle = new_test()
        kettle.freeze("2024-03-01T09:30:00")
        kettle.seed(seed)
        return kettle.run("main.ktr").rows("java")[0]

    first = row(1)
    assert first["now"] == first["js"] == first["java"] == datetime.datetime(2024, 3, 1, 9, 30)
    assert row(1) == first and row(2)["id"] != first["id"] and row(2)["dice"] != first["dice"]


def test_http_stubs_answer_in_order_and_requests_are_kept(project, new_test):
    rest = step(
        "call",
        "Rest",
        url="https://api.example.com/人?key=1",
        method="POST",
        bodyField="a",
        result={"name": "reply", "code": "status"},
    )
    project.transformation(grid("in", "a", "[1]", "[2]"), rest)
    kettle = new_test()
    kettle.http("https://api.example.com/人", {"名": 1}, times=1)
    kettle.http("*", "busy", status=503)
    run = kettle.run("main.ktr")
    assert [(row["reply"], row["status"]) for row in run.rows("call")] == [('{"名": 1}', 200), ("busy", 503)]
    assert [request.json for request in run.requests] == [[1], [2]]


def test_a_database_is_filled_from_sql_and_rows(project, new_test):
    project.transformation(
        step("read", "TableInput", connection="erp", sql="SELECT id, name FROM a UNION ALL SELECT * FROM b"),
        step("write", "TableOutput", connection="dw", table="c"),
    )
    (project.folder / "b.csv").write_text("id,name\n2,007\n")
    kettle = new_test()
    kettle.database(
        "erp", sql="CREATE TABLE a (id INT, name TEXT)", tables={"a": [{"id": "1", "name": 5}], "b": "b.csv"}
    )
    warehouse = kettle.database("dw", sql="CREATE TABLE c (id INT, name TEXT)")
    kettle.run("main.ktr")
    assert warehouse.rows("c") == [{"id": 1, "name": "5"}, {"id": 2, "name": "007"}]


def test_a_job_and_its_set_up_may_be_written_for_another_database(project, new_test):
    sql = "SELECT NVL(name, '?') || id AS label FROM hr.staff WHERE hired > TO_DATE('2024-01-01', 'YYYY-MM-DD')"
    project.transformation(
        step("read", "TableInput", connection="erp", sql=sql), connection={"name": "erp", "type": "ORACLE"}
    )
    (project.folder / "staff.csv").write_text("id,name,hired\n1,Ada,2023-05-01\n2,,2024/5/1\n")
    kettle = new_test()
    set_up = "CREATE TABLE hr.staff (id NUMBER(9), name VARCHAR2(20), hired DATE)"
    kettle.database("erp", sql=set_up, dialect="oracle", tables={"hr.staff": "staff.csv"})
    assert kettle.run("main.ktr").frame("read").rows() == [("?2",)]


@pytest.mark.parametrize("server", ["sqlite", "postgresql", "mariadb"], indirect=True)
def test_a_test_on_a_real_database_can_run_again(project, new_test, server):
    project.transformation(step("read", "TableInput", connection="erp", sql="SELECT id, at_time, paid FROM Given_Rows"))
    row = {"id": 1, "at_time": datetime.datetime(1960, 1, 2, 3, 4, 5), "paid": True}
    for _ in range(1 if server.kind == "sqlite" else 2):
        with closing(new_test()) as kettle:
            database = kettle.database("erp", url=server.url, tables={"Given_Rows": [row | {"Order": "李", "b": b"x"}]})
            assert kettle.run("main.ktr").rows("read") == [row]
            assert [*database.rows("Given_Rows")[0].values()][-2:] == ["李", b"x"]
