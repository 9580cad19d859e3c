import pytest

from tests.kit import error_hop, grid, layout, rows, step

PEOPLE = grid("in", "id Integer, name, Born, age", (1, "a", "1.2.2000", "24"), (2, "b", "3.4.2001", "23"))


def select(**lists):
    return step("select", "SelectValues", fields=lists)


def test_selects_then_removes_then_changes(lab):
    chosen = select(
        field=[{"name": "AGE", "rename": "years"}, {"name": "name"}],
        select_unspecified=True,
        remove={"name": "name"},
        meta=[
            {"name": "years", "rename": "id", "type": "Integer"},
            {"name": "born", "type": "Date", "conversion_mask": "d.M.yyyy", "date_format_timezone": "GMT+1"},
        ],
    )
    outcome = lab.run(lab.transformation(PEOPLE, chosen)).check()
    assert layout(outcome, "select") == "id_1 Integer, Born Date, id Integer"
    assert rows(outcome, "select") == [(24, "2000-01-31 23:00:00", 1), (23, "2001-04-02 23:00:00", 2)]


def test_a_bad_row_takes_the_error_hop_with_its_first_bad_field(lab):
    texts = grid("in", "a, b", ("1", "2"), ("x", "y"), ("3", "z"), ("4", "5"))
    chosen = select(meta=[{"name": name, "type": "Integer"} for name in "ab"])
    path = lab.transformation(
        texts,
        chosen,
        step("bad", "Dummy"),
        step_error_handling=error_hop("select", "bad", fields_valuename="field", codes_valuename="code"),
    )
    outcome = lab.run(path).check()
    assert rows(outcome, "bad") == [("x", "y", "a", "SELECT001"), ("3", "z", "b", "SELECT001")]


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ({}, "no field to select"),
        ({"field": {"name": "size"}}, "no field 'size'"),
        ({"field": [{"name": "id"}, {"name": "id"}]}, "'id' is selected 2 times"),
        ({"meta": {"name": "name", "type": "Number"}}, "field 'name': 'a' is no Number"),
    ],
)
def test_mistakes(plain_lab, lists, message):
    assert message in plain_lab.failure(PEOPLE, select(**lists))
