import math

import pytest

from tests.kit import fields, grid, layout, rows, step

VALUES = grid("in", "v Number", "0.1", "7", None, "2.5", "0.7", "3", "9.25")


def statistics(**settings):
    return step("stats", "UnivariateStats", univariate_stats={"source_field_name": "v", **settings})


@pytest.mark.parametrize(
    ("share", "interpolate", "expected"),
    [(0.333, True, 1.2958), (0.5, False, 2.75), (0.3, False, 0.7), (0, False, 0.1), (1, True, 9.25)],
)
def test_statistics(lab, share, interpolate, expected):
    (row,) = lab.rows(VALUES, statistics(percentile=share, interpolate=interpolate))
    assert row == pytest.approx((6, 3.7583333333, 3.6211071051, 0.1, 9.25, 2.75, expected))


def test_names_and_kettles_maximum_of_negative_numbers(plain_lab):
    only = statistics(N=False, mean=False, min=False, median=False, percentile=0.333)
    outcome = plain_lab.run(plain_lab.transformation(grid("in", "v Integer", -3), only)).check()
    assert layout(outcome, "stats") == "v(stdDev) Number, v(max) Number, v(33.3th percentile) Number"
    assert rows(outcome, "stats") == [(math.inf, 5e-324, -3)]


def test_statistics_of_nothing_and_of_text(plain_lab):
    assert plain_lab.rows(grid("in", "v Number"), statistics())[0][0] == 0
    assert "v is not numeric" in plain_lab.failure(grid("in", "v", "1"), statistics())


def test_previous_row(lab):
    previous = step("p", "GetPreviousRowField", fields=fields({"in_stream_name": "v", "out_stream_name": "p"}))
    assert [row[1] for row in lab.rows(VALUES, previous)] == [None, 0.1, 7, None, 2.5, 0.7, 3]
