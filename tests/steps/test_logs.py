import pytest

from tests.kit import fields, grid, rows, step

SOURCE = grid("in", "n Integer, s", (1, "a"), (2, None), (3, "c"))


def test_write_to_log(lab):
    settings = {"displayHeader": True, "limitRows": True, "limitRowsNumber": 2, "fields": fields({"name": "s"})}
    assert len(lab.rows(SOURCE, step("it", "WriteToLog", logmessage="${M}", **settings), variables={"M": "hi"})) == 3
    assert [line for line in lab.log if "Linenr" in line] == [
        f"\n------------> Linenr {number}{'-' * 30}\nhi\n\ns = {value}\n\n{'=' * 20}"
        for number, value in ((1, "a"), (2, "null"))
    ]


def test_a_level_that_is_not_shown_writes_nothing(lab):
    lab.rows(SOURCE, step("it", "WriteToLog", loglevel="log_level_debug"))
    assert not any("Linenr" in line for line in lab.log)


@pytest.mark.parametrize(
    ("option", "ok"), [(None, False), ("ABORT_WITH_ERROR", False), ("ABORT", True), ("SAFE_STOP", True)]
)
def test_abort(lab, option, ok):
    outcome = lab.run(
        lab.transformation(SOURCE, step("it", "Abort", row_threshold=1, message="enough", abort_option=option))
    )
    assert bool(outcome.errors) is not ok
    assert rows(outcome, "it")[:2] == [(1, "a"), (2, None)]
    assert any(line.startswith("Row nr 2 causing abort") and line.endswith("[2], [null]") for line in lab.log)
    assert any(line.endswith("enough") for line in lab.log)


def test_abort_lets_rows_up_to_its_threshold_pass(lab):
    assert len(lab.rows(SOURCE, step("it", "Abort", row_threshold=3, always_log_rows=True))) == 3
    assert "Seen row nr 3 : [3], [c]" in lab.log


def test_metastructure_tells_where_each_field_comes_from(lab):
    cut = step("cut", "StringCut", fields=fields({"in_stream_name": "s", "out_stream_name": "t"}))
    assert lab.rows(SOURCE, cut, step("it", "StepMetastructure", outputRowcount=True, rowcountField="rows")) == [
        (1, "n", None, "Integer", -1, 0, "in", 3),
        (2, "s", None, "String", -1, -1, "in", 3),
        (3, "t", None, "String", 100, -1, "cut", 3),
    ]
