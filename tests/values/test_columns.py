"""The shortcuts for long columns give what the plain way gives."""

import random
from decimal import Decimal

import polars as pl
import pytest

from pykettle.values import Field, Layout, RowErrors, Type, big_numbers, parse
from pykettle.values.columns import changes, once_each
from pykettle.values.compare import Keys


@pytest.mark.parametrize("values", [[], [1], [1, 1, None, None, 2]])
def test_changes(values):
    assert changes(pl.Series(values, dtype=pl.Int64)).to_list() == [
        values[at] != values[at + 1] for at in range(len(values) - 1)
    ]


@pytest.mark.parametrize("values", [["a", None, "", "中"], [None]])
def test_repeated_texts_are_worked_on_once(values):
    texts, seen = pl.concat([pl.Series(values * 1000, dtype=pl.String)] * 3), []

    def work(some):
        seen.append(len(some))
        return some.fill_null("none") + "!"

    assert once_each(texts, work).to_list() == work(texts).to_list()
    assert seen[0] <= len(values)


def test_a_bad_date_among_repeated_ones_names_its_own_rows():
    texts = pl.Series(["1970-01-02", "1970-02-30", None] * 1000)
    with pytest.raises(RowErrors) as caught:
        parse(texts, Field("day", Type.DATE, mask="yyyy-MM-dd", zone="UTC"))
    assert list(caught.value.problems) == list(range(1, 3000, 3))
    assert caught.value.partial.to_list() == [86_400_000, None, None] * 1000


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("late", [0, 1, 43_200_000, -(2**63), 2**63 - 1])
def test_sorting_keys_that_are_whole_days_apart_but_for_a_late_one(late, descending):
    pick = random.Random(late)
    days = [pick.choice([None, pick.randrange(-50, 50) * 86_400_000]) for _ in range(3000)] + [late]
    frame = pl.DataFrame({"text": [pick.choice([None, "b", "a", "中"]) for _ in days], "day": days})
    layout = Layout([Field("text", descending=descending), Field("day", Type.DATE, descending=descending)])
    plain = frame.with_row_index().sort(
        "text", "day", descending=descending, nulls_last=descending, maintain_order=True
    )
    assert Keys(layout, [0, 1]).order(frame).to_list() == plain["index"].to_list()


@pytest.mark.parametrize("seed", range(4))
def test_long_division_gives_the_exact_quotient(seed):
    pick = random.Random(seed)

    def number(least):
        digits = pick.choice([pick.randint(least, 10 ** pick.randint(1, 20)), 2 ** pick.randrange(62), least, 10, 125])
        sign = pick.choice(["", "-"]) if digits else ""
        return None if pick.random() < 0.05 else f"{Decimal(f'{sign}{digits}E-{pick.choice([0, 1, 2, 5, 30])}'):f}"

    a, b = (pl.Series([number(least) for _ in range(1000)]) for least in (0, 1))
    few_at_a_time = [big_numbers.divide(a.slice(at, 20), b.slice(at, 20)) for at in range(0, 1000, 20)]
    assert big_numbers.divide(a, b).to_list() == pl.concat(few_at_a_time).to_list()
    with pytest.raises(RowErrors, match="1 cannot be divided by zero") as caught:
        big_numbers.divide(pl.Series(["1"] * 100), pl.Series(["2"] * 99 + ["0.00"]))
    assert list(caught.value.problems) == [99]
