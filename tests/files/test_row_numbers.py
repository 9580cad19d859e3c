import pytest

from tests.files.samples import excel_input, text_input
from tests.files.test_workbooks import workbook
from tests.kit import step


@pytest.mark.parametrize(("distribute", "numbers"), [(True, [1, 2, 3]), (False, [1, 3, 5])])
def test_row_numbers_count_each_copy_of_a_row(lab, distribute, numbers):
    text = text_input(lab, "x\ny\nz\n", "a", rownum=True, rownum_field="n")
    sheet = excel_input(workbook(lab.folder / "in.xlsx", *"axyz"), "a", rownumfield="n")
    for read in text, sheet:
        steps = read | {"distribute": distribute}, step("one", "Dummy"), step("two", "Dummy")
        rows = lab.rows(*steps, hops=[("read", "one"), ("read", "two")], of="read")
        assert rows == list(zip("xyz", numbers, strict=True))
