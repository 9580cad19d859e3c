"""What shows of lazy conversion in the steps after CSV file input."""

import pytest

from tests.files.samples import csv_input, text_output, typed
from tests.kit import fields, step


def lazy(lab, content, columns, **each):
    return csv_input(lab, content, lazy_conversion=True, header=False, fields=typed(columns, **each))


@pytest.mark.parametrize(
    ("column", "each", "written"),
    [("n Number", {}, "1.0\n2.5\n"), ("n BigNumber", {}, "1.0\n2.5\n"), ("n Number #.#", {"group": ","}, "1\n2.50\n")],
)
def test_a_number_keeps_its_text_only_under_a_mask(lab, column, each, written):
    lab.rows(lazy(lab, "1\n2.50\n", column, **each), text_output(lab, header=False))
    assert (lab.folder / "out.txt").read_text() == written


def test_an_empty_cell_is_null_but_is_written_as_blanks(lab):
    columns = fields({"name": "a"}, {"name": "n", "format": "#", "length": 3})
    write = text_output(lab, header=False, fields=columns)
    assert lab.rows(lazy(lab, "x,1\n,\nshort\n", "a, n Integer"), write) == [("x", 1), (None, None), ("short", None)]
    assert (lab.folder / "out.txt").read_text() == "x;1\n;   \nshort;\n"


def test_an_empty_cell_is_null_to_the_calculator(lab):
    line = {"field_name": "sum", "calc_type": "ADD", "field_a": "a", "field_b": "b", "value_type": "Integer"}
    read = lazy(lab, "1,2\n,3\n4,\n,\n5\n", "a Integer, b Integer")
    assert [row[-1] for row in lab.rows(read, step("add", "Calculator", calculation=line))] == [
        3,
        None,
        None,
        None,
        None,
    ]
