import pytest

from tests.kit import Lab, entry, grid, step
from tests.scripting.javascript.scripts import script


def evaluate(text, name="script"):
    return entry(name, "EVAL", script=text)


def saying(expression, name="say"):
    return evaluate(f'_entry_.logBasic("said " + ({expression})); true', name)


def said(lab):
    return [line.removeprefix("said ") for line in lab.log if line.startswith("said ")]


@pytest.mark.parametrize(
    ("text", "ok"),
    [
        ("true; if (false) { false; }", True),
        ("true; var later = false;", True),
        ("var a = true;", False),
        ("'false'", True),
        ("try { missing(); false; } catch (e) { true; }", True),
        ("parent_job.setVariable('A', 'b')", False),
        ("getVariable('A', 'b'); true", False),
    ],
)
def test_the_last_expression_decides(tmp_path, text, ok):
    lab = Lab(tmp_path)
    assert lab.run(lab.job(evaluate(text))).ok is ok


def test_it_reads_and_changes_the_result_rows(lab):
    child = lab.transformation(
        grid("in", "id Integer, s", [1, "a"], [2, "b"]), step("out", "RowsToResult"), name="child"
    )
    change = "var list = previous_result.getRows(); list.remove(0); list.get(0).addValue('n', 2, 'new'); true"
    show = saying("[rows.length, rows[0].getInteger('id', 0), rows[0].getString('n', '')]")
    lab.run(lab.job(entry("run", "TRANS", filename=str(child)), evaluate(change), show)).check()
    assert said(lab) == ["1,2,new"]


def test_nothing_is_left_of_the_script_before(tmp_path):
    lab = Lab(tmp_path)
    litter = """var a = 1; b = 2; function Map() {} JSON = null; importPackage(java.util);
        String.prototype.trim = Date.prototype.format = Object.prototype.x = Math.max = function () {}; true"""
    check = """[typeof a, typeof b, typeof ArrayList,
        ' s '.trim(), new Date().format, {}.x, Math.max(1, 2), JSON.stringify(1)]"""
    lab.run(lab.job(evaluate(litter), saying(check))).check()
    assert said(lab) == ["undefined,undefined,undefined,s,,,2,1"]


def test_a_loop_counts_in_a_variable(tmp_path):
    lab = Lab(tmp_path)
    count = evaluate("var n = Number(parent_job.getVariable('N', '0')) + 1; parent_job.setVariable('N', n); n < 200")
    hops = [("START", "script"), ("script", "script"), ("script", "say", "failure")]
    lab.run(lab.job(count, saying("parent_job.getVariable('N')"), hops=hops)).check()
    assert said(lab) == ["200"]


def test_the_result_has_the_log_of_the_entries_before(tmp_path):
    lab = Lab(tmp_path)
    child = lab.transformation(grid("in", "id Integer", [1]), script("throw 'no stock'"), name="child")
    entries = [saying("'early'", "first"), entry("run", "TRANS", filename=str(child)), saying("'late'", "second")]
    show = saying("previous_result.getLogText().match(/early|no stock|late|null$/g)")
    hops = [("START", "first"), ("first", "run"), ("run", "second", "failure"), ("second", "say")]
    lab.run(lab.job(*entries, show, hops=hops))
    assert said(lab)[-1] == "late,no stock,null"
