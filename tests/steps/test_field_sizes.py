"""Lengths and empty texts that show once a later step pads a field."""

import pytest

from tests.files.samples import text_output
from tests.kit import fields, grid, step

COUNT = fields({"aggregate": "n", "subject": "a", "type": "COUNT_ALL"})
AS_TEXT = step("as text", "SelectValues", fields={"meta": {"name": "n", "type": "String"}})


@pytest.mark.parametrize(
    ("counting", "line"),
    [
        (step("count", "Sequence", valuename="n", use_counter=True, start_at=1, increment_by=1, max_value=9), "7;1"),
        (step("count", "CloneRow", nrclones=0, addclonenum=True, clonenumfield="n"), "7;0"),
        (step("count", "GroupBy", fields=COUNT), "1"),
        (step("count", "MemoryGroupBy", fields=COUNT), "1"),
        (step("count", "GroupBy", fields=COUNT, all_rows=True), "7;1         "),
    ],
)
def test_the_length_of_a_count(lab, counting, line):
    lab.rows(grid("rows", "a Integer #", 7), counting, AS_TEXT, text_output(lab, header=False))
    assert (lab.folder / "out.txt").read_text() == line + "\n"


def test_nulls_concatenate_to_an_empty_text(lab):
    concat = step("concat", "ConcatFields", ConcatFields={"targetFieldName": "both"})
    assert lab.rows(grid("rows", "a, b", (None, None)), concat) == [(None, None, "")]


def test_a_sum_of_big_numbers_beside_its_rows_has_a_point_in_any_locale(lab):
    total = step("sum", "GroupBy", all_rows=True, fields=fields({"aggregate": "n", "subject": "a", "type": "SUM"}))
    rows = lab.rows(grid("rows", "a BigNumber 0.0", "1,5"), total, AS_TEXT, options={"locale": "pt_BR"})
    assert rows == [("1.5", "1.5")]
