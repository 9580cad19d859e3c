"""What shows of lazy conversion in the steps after CSV file input."""

import pytest

from tests.files.samples import csv_input, text_output, typed


def lazy(lab, content, columns, **each):
    return csv_input(lab, content, lazy_conversion=True, header=False, fields=typed(columns, **each))


@pytest.mark.parametrize(
    ("column", "each", "written"),
    [("n Number", {}, "1.0\n2.5\n"), ("n BigNumber", {}, "1.0\n2.5\n"), ("n Number #.#", {"group": ","}, "1\n2.50\n")],
)
def test_a_number_keeps_its_text_only_under_a_mask(lab, column, each, written):
    lab.rows(lazy(lab, "1\n2.50\n", column, **each), text_output(lab, header=False))
    assert (lab.folder / "out.txt").read_text() == written
