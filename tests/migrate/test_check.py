import json

import pytest

from pykettle.cli.main import dispatch
from pykettle.migrate.estate import blockers, check
from pykettle.model.passwords import encrypt
from tests.kit import entry, fields, grid, step


def found(lab, name="main"):
    [examined] = [each for each in check([lab.folder]) if each.path.stem == name]
    return [(finding.kind, finding.feature) for finding in examined.findings]


def calling(name):
    return entry(name, "TRANS", filename=f"${{Internal.Entry.Current.Directory}}/{name}.ktr")


def test_a_job_is_blocked_by_its_children_just_as_a_run_is(plain_lab):
    plain_lab.transformation(grid("in", "a", 1), step("odd", "HBaseOutput"), name="child")
    plain_lab.transformation(step("a", "HBaseOutput"), step("b", "SapInput"), name="worse")
    job = plain_lab.job(calling("child"), calling("gone"))
    assert [kind for kind, _ in found(plain_lab)] == ["missing-child", "unsupported"]
    assert [refusal.feature for refusal in plain_lab.run(job).refusals] == ["the step HBaseOutput"]
    assert blockers(check([plain_lab.folder])) == [("the step HBaseOutput", 2, 3), ("the step SapInput", 0, 1)]
    assert not check([job])[0].supported


@pytest.mark.parametrize(
    ("steps", "findings"),
    [
        ([step("read", "TableInput", connection="erp", sql="SELECT 1")], [("missing-connection", "erp")]),
        ([step("read", "CsvInput", filename=r"D:\etl\a.csv")], [("unmapped-path", "D:")]),
        ([step("read", "CsvInput", filename="${IN}/a.csv", copies="${IN}")], [("unset-variable", "IN")]),
        ([grid("in", "a", 1, turbo=True, calm=False)], [("unrecognised-setting", "DataGrid <turbo>")]),
        (
            [grid("in", "a", 1), step("sort", "SortRows", fields=fields({"name": "b"}))],
            [("likely-bug", "a field that no earlier step provides")],
        ),
        (
            [step("read", "CsvInput", filename="a.csv"), step("once", "Unique")],
            [("likely-bug", "Unique on unsorted input")],
        ),
    ],
)
def test_findings_that_leave_a_file_runnable(plain_lab, steps, findings):
    plain_lab.transformation(*steps)
    assert found(plain_lab) == findings
    assert check([plain_lab.folder])[0].supported


def test_a_variable_may_be_set_by_any_file_or_by_the_project(plain_lab):
    plain_lab.transformation(step("read", "CsvInput", filename="${A}/${B}/${C}/${D}"))
    setter = entry("set", "SET_VARIABLES", fields=fields({"variable_name": "A", "variable_value": "x"}))
    plain_lab.job(setter, entry("script", "EVAL", script="parent_job.setVariable('B', 1)"), name="other")
    (plain_lab.folder / "pykettle.toml").write_text('variables.C = "${env:NOT_SET}"')
    assert found(plain_lab) == [("unset-variable", "D")]


def test_json_has_an_item_for_every_file_and_no_password(plain_lab, capsys):
    stored = f"Encrypted {encrypt('s3cret')}"
    plain_lab.transformation(grid("in", "a", 1), connection={"name": "erp", "type": "POSTGRESQL", "password": stored})
    (plain_lab.folder / "broken.kjb").write_text("<job>\n<<<<<<< HEAD\n")
    assert dispatch(["check", str(plain_lab.folder), "--format", "json"]) == 1
    broken, good = json.loads(text := capsys.readouterr().out)["files"]
    assert (broken["supported"], good["supported"]) == (False, True)
    assert "merge conflict" in broken["findings"][0]["message"]
    assert [(each["kind"], each["where"]) for each in good["findings"]] == [("stored-password", "connection [erp]")]
    assert "s3cret" not in text and stored not in text


@pytest.mark.parametrize(
    ("reference", "kind", "feature"),
    [
        ({"transname": "Child", "directory": "/lib"}, "unset-repository", "{}"),
        ({"filename": "/home/ann/etl/lib/child.ktr"}, "unmapped-path", "/home/ann/etl"),
        ({"filename": r"file:///D:\etl\lib\child.ktr"}, "unmapped-path", "D:/etl"),
    ],
)
def test_children_that_have_moved_are_found_and_the_advice_works(plain_lab, reference, kind, feature):
    plain_lab.transformation(step("odd", "HBaseOutput"), name="lib/child")
    job = plain_lab.job(entry("one", "TRANS", **reference), entry("two", "TRANS", **reference), name="jobs/main")
    assert found(plain_lab) == [(kind, feature.format(plain_lab.folder)), ("unsupported", "the step HBaseOutput")]
    setting = check([job])[0].findings[0].message.partition(", set ")[2]
    (plain_lab.folder / "pykettle.toml").write_text("paths." * (kind == "unmapped-path") + setting)
    assert found(plain_lab) == [("unsupported", "the step HBaseOutput")]


SORT = step("sort", "SortRows", fields=fields({"name": "b"}))
KEY = step("key", "Constant", fields=fields({"name": "k", "type": "String"}))


@pytest.mark.parametrize(
    ("steps", "hops"),
    [
        ([step("in", "RowsFromResult", fields=fields({"name": "a"})), SORT], None),
        ([grid("in", "b", 1), KEY, SORT], [("in", "key", False), ("key", "sort")]),
        ([step("in", "CsvInput", filename="a.csv"), KEY, step("once", "Unique", fields=fields({"name": "k"}))], None),
    ],
)
def test_what_only_a_run_can_tell_is_no_likely_bug(plain_lab, steps, hops):
    plain_lab.transformation(*steps, hops=hops)
    assert found(plain_lab) == []


def test_a_log_table_that_a_run_refuses_blocks_the_file(plain_lab):
    log = {"log": {"trans-log-table": {"connection": "db", "table": "runs"}}}
    file = plain_lab.transformation(grid("in", "a", 1), info=log, connection={"name": "db", "type": "H2"})
    assert found(plain_lab) == [("unsupported", plain_lab.run(file).refusals[0].topic)]
