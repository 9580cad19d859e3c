import pytest

from tests.kit import grid, rows, step

PEOPLE = grid("in", "n Integer, s, t", (1, "ab", "a;b"), (2, "b;c", r"b\;c;d"), (None, None, "x"), (10, "10", "1."))


def compared(left, function, text=None, type="String", **more):
    return {"leftvalue": left, "function": function, "value": {"type": type, "text": text}, **more}


def joined(*parts, **more):
    return {"conditions": {"condition": list(parts)}, **more}


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        (compared("n", "<", "2", "Integer"), [1, None]),
        (compared("n", ">=", "1.5", "Number"), [2, 10]),
        (compared("s", "<", "9", "Integer"), [None, 10]),
        (compared("s", "<>", "ab"), [2, None, 10]),
        (compared("s", "IS NULL", negated=True), [1, 2, 10]),
        (compared("n", "IN LIST", "1;10; 2"), [1, 10]),
        (compared("s", "IN LIST", rightvalue="t"), [2]),
        (compared("s", "REGEXP", rightvalue="t"), [10]),
        (compared("s", "LIKE", "?b%"), [1]),
        (compared("s", "CONTAINS", "b"), [1, 2]),
        (compared("n", "STARTS WITH", "1"), [1, 10]),
        (compared("s", "ENDS WITH", "c"), [2]),
        (
            joined(
                compared("n", "TRUE"), compared("n", "=", "1", operator="OR"), compared("n", "=", "2", operator="AND")
            ),
            [2],
        ),
        (joined(compared("n", "IS NOT NULL"), compared("n", "=", "1", operator="XOR"), negated=True), [1, None]),
        (joined(compared("s", "REGEXP", r"\d+"), compared("n", "=", rightvalue="s", operator="AND")), [10]),
    ],
)
def test_filter(lab, condition, kept):
    found = lab.rows(PEOPLE, step("filter", "FilterRows", compare={"condition": condition}))
    assert [row[0] for row in found] == kept


def test_filter_of_the_oldest_files(lab):
    keys = [{"name": "s", "condition": "=", "value": value} for value in ("ab", "10")]
    assert [row[0] for row in lab.rows(PEOPLE, step("filter", "FilterRows", compare={"key": keys}))] == [1, 10]


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        (compared("nope", "=", "1"), "no field 'nope'"),
        (compared("n", "=", "x"), "'x'"),
        (compared("s", "REGEXP", "("), "not closed"),
    ],
)
def test_filter_names_what_is_wrong(lab, condition, message):
    assert message in lab.failure(PEOPLE, step("filter", "FilterRows", compare={"condition": condition}))


def routed(lab, router):
    hops = [("in", "route"), ("route", "a"), ("route", "b")]
    outcome = lab.run(lab.transformation(PEOPLE, router, step("a", "Dummy"), step("b", "Dummy"), hops=hops)).check()
    return [[row[0] for row in rows(outcome, name)] for name in "ab"]


def test_filter_sends_rows_both_ways(lab):
    router = step(
        "route", "FilterRows", send_true_to="a", send_false_to="b", compare={"condition": compared("n", "=", "2")}
    )
    assert routed(lab, router) == [[2], [1, None, 10]]


@pytest.mark.parametrize(
    ("settings", "cases", "expected"),
    [
        (
            {"fieldname": "n", "case_value_type": "Integer"},
            [("1", "a"), ("1", "b"), ("02", "a")],
            [[1, 2], [1, None, 10]],
        ),
        ({"fieldname": "s", "case_value_type": "String"}, [(None, "a"), ("10", "a")], [[None, 10], [1, 2]]),
        (
            {"fieldname": "s", "case_value_type": "String", "use_contains": True},
            [("c", "b"), ("b", "a")],
            [[1], [2, None, 10]],
        ),
    ],
)
def test_switch(lab, settings, cases, expected):
    listed = {"case": [{"value": value, "target_step": target} for value, target in cases]}
    assert routed(lab, step("route", "SwitchCase", default_target_step="b", cases=listed, **settings)) == expected
