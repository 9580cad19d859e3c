import random
from decimal import Decimal

import polars as pl
import pytest

from pykettle.values import RowErrors, Type
from pykettle.values.arithmetic import Rounding, add, divide, multiply, negate, remainder, round_to, subtract

BIG, INTEGER, NUMBER = Type.BIGNUMBER, Type.INTEGER, Type.NUMBER


@pytest.mark.parametrize("size", [1, 100])
@pytest.mark.parametrize(
    ("operation", "type", "a", "b", "expected"),
    [
        (add, INTEGER, 2**63 - 1, 1, -(2**63)),
        (divide, INTEGER, -7, 2, -3),
        (divide, INTEGER, 7, -2, -3),
        (remainder, INTEGER, -7, 2, -1),
        (remainder, NUMBER, -7.5, 2.0, -1.5),
        (divide, NUMBER, 0.7, 10.0, 0.7 / 10),
        (divide, NUMBER, 1.0, 0.0, float("inf")),
        (add, BIG, "1.50", "2", "3.50"),
        (subtract, BIG, "1.5", "1.5", "0.0"),
        (multiply, BIG, "1.25", "1.25", "1.5625"),
        (multiply, BIG, "2.50", "4.0", "10"),
        (multiply, BIG, "9" * 30, "9" * 30, str((10**30 - 1) ** 2)),
        (divide, BIG, "1", "3", "0." + "3" * 34),
        (divide, BIG, "1", str(2**60), f"0.{5**60:060}"),
        (divide, BIG, "1.50", "-3", "-0.50"),
        (remainder, BIG, "-7.5", "2", "-1.5"),
        (add, BIG, "1", None, None),
    ],
)
def test_as_java_computes(operation, type, a, b, expected, size):
    a, b = (pl.Series([value] * size, dtype=type.dtype) for value in (a, b))
    assert operation(a, b, type).to_list() == [expected] * size


@pytest.mark.parametrize("type", [INTEGER, BIG])
def test_division_by_zero_fails_only_its_row(type):
    with pytest.raises(RowErrors, match="divided by zero") as raised:
        divide(pl.Series([1, 2, None]).cast(type.dtype), pl.Series([1, 0, 0]).cast(type.dtype), type)
    assert list(raised.value.problems) == [1]


def test_zero_has_no_sign():
    assert negate(pl.Series(["0.0", "-1", "2"]), BIG).to_list() == ["0.0", "1", "-2"]


def decimals(rng):
    numbers = (rng.choice([5, -5, 25, 1]) * rng.randrange(10 ** rng.randrange(12)) for _ in range(200))
    return pl.Series([f"{Decimal(number).scaleb(-rng.randrange(6)):f}" for number in numbers] + [None])


def row_by_row(operation, *columns):
    return [operation(*(column[row : row + 1] for column in columns))[0] for row in range(len(columns[0]))]


@pytest.mark.parametrize("operation", [add, subtract, multiply])
def test_columns_of_big_numbers_agree_with_single_rows(operation):
    rng = random.Random(1)
    a, b = decimals(rng), decimals(rng)
    assert operation(a, b, BIG).to_list() == row_by_row(lambda x, y: operation(x, y, BIG), a, b)


@pytest.mark.parametrize("mode", Rounding)
@pytest.mark.parametrize("type", [NUMBER, BIG])
def test_rounded_columns_agree_with_single_rows(type, mode):
    rng = random.Random(mode.name)
    numbers = decimals(rng).cast(type.dtype)
    if type is NUMBER:
        numbers = pl.concat([numbers, numbers * 1.1])
    places = pl.Series([rng.choice([-1, 0, 1, 2, 4, 7]) for _ in numbers])
    expected = row_by_row(lambda x, count: round_to(x, count, type, mode), numbers, places)
    assert repr(round_to(numbers, places, type, mode).to_list()) == repr(expected)


def test_rounding_works_on_the_digits():
    assert round_to(pl.Series([1.005, -2.505, 0.004]), 2, NUMBER, Rounding.HALF_CEILING).to_list() == [1.01, -2.5, 0.0]
    assert round_to(pl.Series([1250, -1250]), -2, INTEGER, Rounding.HALF_UP).to_list() == [1300, -1300]
