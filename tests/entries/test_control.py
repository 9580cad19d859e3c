import sys

import pytest

from tests.job_kit import give_rows, said, say
from tests.kit import entry, fields, grid, step

NUMBER, DATE = {"fieldtype": "number"}, {"fieldtype": "datetime", "mask": "yyyy-MM-dd"}
unix = pytest.mark.skipif(sys.platform == "win32", reason="the scripts are for sh")


@pytest.mark.parametrize(
    ("value", "test", "operand", "more", "verdict"),
    [
        ("abc", "equal", "ABC", {}, False),
        (None, "equal", "", {}, True),
        (None, "different", "", {}, True),
        ("abc", "notstatwith", "b", {}, True),
        ("abc", "notcontains", "b", {}, False),
        ("abc", "endswith", "bc", {}, True),
        ("ab1", "regexp", r"\p{Alpha}+", {}, False),
        ("b", "inlist", "a, b", {}, True),
        ("b", "notinlist", "a, b", {}, False),
        (" 1e1d", "equal", "10", NUMBER, True),
        ("1_0", "equal", "10", NUMBER, "error"),
        ("2", "inlist", "1, 2.0,x", NUMBER, True),
        ("2", "between", "", NUMBER | {"minvalue": 2, "maxvalue": 3}, True),
        ("2", "between", "", NUMBER | {"minvalue": 2, "maxvalue": 2}, "error"),
        ("2024-02-30", "equal", "2024-03-01", DATE, True),
        ("2024-02-01", "greaterequal", "2024-03-01", DATE, False),
        ("1", "", "", {"fieldtype": "boolean"}, True),
        ("", "", "", {"fieldtype": "boolean"}, "error"),
    ],
)
def test_simple_evaluation(plain_lab, value, test, operand, more, verdict):
    tests = {"successcondition": test, "successnumbercondition": test}
    job = plain_lab.job(
        entry("test", "SIMPLE_EVAL", valuetype="variable", variablename="V", comparevalue=operand, **tests, **more)
    )
    outcome = plain_lab.run(job, variables={} if value is None else {"V": value})
    assert ("error" if outcome.errors else outcome.ok) == verdict


def test_set_variables_reads_a_utf8_file(plain_lab):
    (plain_lab.folder / "a.properties").write_text("\ufeff名=值\r\nB = ${名}!\r\n", "utf-8")
    setter = entry("set", "SET_VARIABLES", filename=plain_lab.folder / "a.properties")
    plain_lab.run(plain_lab.job(setter, say("say", "${B}"))).check()
    assert said(plain_lab) == ["值!"]


def setter(name="V", **more):
    return step("set", "SetVariable", fields=fields({"field_name": "n", "variable_name": name}), **more)


@pytest.mark.parametrize(("formats", "text"), [(True, "1.50"), (False, "1.5")])
def test_the_step_formats_on_request(lab, formats, text):
    path = lab.transformation(grid("grid", "n Number 0.00", "1.5"), setter(use_formatting=formats))
    assert lab.run(path).check().variables["V"] == text


def test_the_step_fails_at_a_second_row_after_using_the_first(lab):
    outcome = lab.run(lab.transformation(grid("grid", "n", "a", "b"), setter()))
    assert "a second row came" in outcome.errors[0]
    assert outcome.variables["V"] == "a"


def test_the_step_does_not_log_a_password(plain_lab):
    plain_lab.rows(grid("grid", "n", "hunter2"), setter("DB_PASSWORD"))
    assert "Set variable DB_PASSWORD to value [***]" in plain_lab.log


def shell(script, **more):
    return entry("shell", "SHELL", insertScript=True, script=script, **more)


def printed(lab):
    return [line.removeprefix("(stdout) ") for line in lab.log if line.startswith("(stdout) ")]


@unix
def test_shell_passes_arguments_and_variables_and_fails_by_its_status(plain_lab):
    script = 'echo "$1|$2|$V"\r\npwd\r\necho oops >&2\r\nexit 3\r\n'
    job = plain_lab.job(shell(script, argument0="a b; ls", argument1="${V}", work_directory=plain_lab.folder))
    outcome = plain_lab.run(job, variables={"V": "值"})
    assert (outcome.ok, outcome.result.exit_status) == (False, 3)
    assert printed(plain_lab) == ["a b; ls|值|值", str(plain_lab.folder)]
    assert "(stderr) oops" in plain_lab.log


@unix
@pytest.mark.parametrize(("each", "lines"), [(True, ["a|1|", "b c|2|"]), (False, ["a|1|'b c'"])])
def test_shell_takes_arguments_from_rows(plain_lab, each, lines):
    rows = give_rows(plain_lab, "x, y", ("a", "1"), ("b c", "2"))
    script = shell('#!/usr/bin/env sh\necho "$1|$2|$3"', arg_from_previous=True, exec_per_row=each)
    plain_lab.run(plain_lab.job(rows, script)).check()
    assert printed(plain_lab) == lines
