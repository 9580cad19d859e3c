import itertools
import random
from decimal import Decimal

import polars as pl
import pytest

from pykettle.values import Batch, Conventions, Field, Layout, Type
from pykettle.values.collation import collation_key
from pykettle.values.compare import Keys, compare, equal
from pykettle.values.conventions import active
from pykettle.values.hashes import java_hash, kettle_hash
from pykettle.values.sums import group_sums, running_sums

TEXT, INTEGER, NUMBER, BIG = (Field("f", type) for type in (Type.STRING, Type.INTEGER, Type.NUMBER, Type.BIGNUMBER))


def signs(left, left_field, right, right_field):
    columns = pl.Series(left, dtype=left_field.dtype), pl.Series(right, dtype=right_field.dtype)
    found = compare(columns[0], left_field, columns[1], right_field)
    assert equal(columns[0], left_field, columns[1], right_field).to_list() == (found == 0).to_list()
    return found.to_list()


@pytest.mark.parametrize(
    ("field", "rising"),
    [
        (TEXT, [None, " ", "B", "a", "é", "中", "😀", "，"]),
        (TEXT.with_(case_insensitive=True), [None, "_", "a", "B", "é"]),
        (TEXT.with_(collation=2), [None, "1", "a", "A", "á", "ab", "a b", "B"]),
        (NUMBER, [None, float("-inf"), -2.0, -1.0, -0.0, 0.0, 1e-300, float("inf"), float("nan")]),
        (BIG, [None, "-" + "9" * 50, "-10", "-1.25", "-1.2", "-0.05", "0.00", "0.05", "0.5", "9", "10", "1" * 50]),
        (Field("f", Type.BOOLEAN), [None, False, True]),
        (Field("f", Type.TIMESTAMP), [None, -1, 0, 2**67]),
        (Field("f", Type.BINARY), [None, b"", b"\xff", b"\x01", b"\x00\x00"]),
        (Field("f", Type.INET), [None, "9.0.0.1", "10.0.0.1"]),
    ],
)
def test_order(field, rising):
    pairs = list(itertools.product(range(len(rising)), repeat=2))
    left, right = ([rising[pair[side]] for pair in pairs] for side in (0, 1))
    assert signs(left, field, right, field) == [(a > b) - (a < b) for a, b in pairs]


@pytest.mark.parametrize(
    ("left", "left_field", "right", "right_field", "sign"),
    [
        ("", TEXT, None, TEXT, 0),
        ("ΟΔΟΣ", TEXT.with_(case_insensitive=True), "οδος", TEXT, 0),
        ("1.50", BIG, "1.5", BIG, 0),
        ("10", TEXT, 9, INTEGER, -1),
        (2, INTEGER, "2.9", BIG, 0),
        (2, INTEGER, 2.4, NUMBER, -1),
        (1, INTEGER.with_(descending=True), 2, INTEGER, 1),
    ],
)
def test_flags_and_other_types(left, left_field, right, right_field, sign):
    assert signs([left, left], left_field, [right], right_field) == [sign, sign]


def test_empty_text_may_differ_from_null():
    token = active.set(Conventions(properties={"KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL": "Y"}))
    try:
        assert signs([""], TEXT, [None], TEXT) == [1]
    finally:
        active.reset(token)


def test_collators():
    assert sorted(["张", "啊", "李"], key=collation_key("zh_CN", 2)) == ["啊", "李", "张"]
    assert sorted(["ña", "nz"], key=collation_key("es_ES", 2)) == ["nz", "ña"]
    assert len(set(map(collation_key("en_US", 0), ["cote", "Côté", "co-te"]))) == 1


@pytest.mark.parametrize("seed", range(8))
def test_many_rows_sort_as_few_do(seed):
    pick = random.Random(seed).choice
    pools = {TEXT: ["b", "a", "中"], INTEGER: pick([[3, -1], [-(2**63), 2**63 - 1]]), NUMBER: [-0.5, 2.0], BIG: [None]}
    layout = Layout(field.with_(descending=pick([True, False])) for field in pools)
    rows = [[pick([None, *pool]) for pool in pools.values()] for _ in range(2500)]
    expected = list(range(len(rows)))
    for at in reversed(range(3)):
        expected.sort(key=lambda row: (rows[row][at] is not None, rows[row][at] or 0), reverse=layout[at].descending)
    keys = Keys(layout, range(4))
    assert keys.order(keys.of(Batch.from_rows(layout, rows))).to_list() == expected


@pytest.mark.parametrize(
    ("type", "values", "hashes"),
    [
        (Type.STRING, ["hello world", "", None, "😀", "Aa"], [1794106052, 0, 0, 1772899, 2112]),
        (Type.STRING, [], []),
        (Type.INTEGER, [7, -1, 2**32], [7, 0, 1]),
        (Type.NUMBER, [1.0, -0.0], [1072693248, -(2**31)]),
        (Type.BIGNUMBER, ["1.50", "-2", "4294967297"], [4652, -62, 992]),
        (Type.BOOLEAN, [True, False], [1231, 1237]),
        (Type.BINARY, [b"\xff"], [30]),
    ],
)
def test_java_hash(type, values, hashes):
    assert java_hash(pl.Series(values, dtype=type.dtype), type).to_list() == hashes


def test_kettle_gives_null_a_hash():
    assert kettle_hash(pl.Series([None, "", "a"]), TEXT).to_list() == [8, 8, 97]


def test_numbers_add_in_row_order():
    draw = random.Random(1).random
    values = [draw() * 10 ** (at % 9) for at in range(5000)]
    running, groups = list(itertools.accumulate(values)), pl.Series([0] * 5000)
    assert running_sums(pl.Series(values), groups, Type.NUMBER).to_list() == running
    assert group_sums(pl.Series(values), groups, Type.NUMBER).to_list() == running[-1:]


def test_integers_wrap():
    assert group_sums(pl.Series([2**63 - 1, 1, 5]), pl.Series([0, 0, 1]), Type.INTEGER).to_list() == [-(2**63), 5]


@pytest.mark.parametrize("digits", [2, 60])
def test_big_sums_keep_their_own_scale(digits):
    values, groups = pl.Series(["1.50", "-2", "9" * digits, "1"]), pl.Series([0, 0, 4, 4])
    assert group_sums(values, groups, Type.BIGNUMBER).to_list() == ["-0.50", str(Decimal(10**digits))]
    assert running_sums(values, groups, Type.BIGNUMBER).to_list()[:3] == ["1.50", "-0.50", "9" * digits]
