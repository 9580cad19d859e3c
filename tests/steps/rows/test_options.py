"""Options, layouts and failures of the steps that sort, group, join and steer rows."""

import pytest

from tests.kit import error_hop, fields, grid, layout, rows, step

NUMBERS = grid("in", "n Integer", *range(1, 7))
NOTHING = grid("in", "k, n Integer")


def named(*names, **more):
    return fields(*({"name": name, **more} for name in names))


def aggregates(*lines):
    return fields(*({"aggregate": "a", "type": type, "subject": subject} for type, subject in lines))


def from_two(lab, first, second, it, **more):
    return lab.rows(first, second, it, hops=[(first["name"], "it"), (second["name"], "it")], **more)


@pytest.mark.parametrize(
    ("type", "settings", "expected"),
    [
        ("SampleRows", {"linesrange": "2,4..5, 6", "linenumfield": "line"}, [(2, 2), (4, 4), (5, 5)]),
        ("DetectLastRow", {"resultfieldname": "last"}, [(n, n == 6) for n in range(1, 7)]),
        ("DetectEmptyStream", {}, []),
        ("Delay", {"timeout": 1, "scaletime": "milliseconds"}, [(n,) for n in range(1, 7)]),
        ("CloneRow", {"nrclones": 1}, [(n // 2,) for n in range(2, 14)]),
        ("ReservoirSampling", {"reservoir_sampling": {"sample_size": -1, "seed": 1}}, []),
        ("GroupBy", {"fields": aggregates(("Average (Mean)", "n"), ("STD_DEV_SAMPLE", "n"))}, [(3, 3.5**0.5)]),
    ],
)
def test_on_six_numbers(lab, type, settings, expected):
    assert lab.rows(NUMBERS, step("it", type, **settings)) == expected


@pytest.mark.parametrize(
    ("type", "settings", "expected"),
    [
        ("DetectEmptyStream", {}, [(None, None)]),
        ("GroupBy", {"group": named("k"), "fields": aggregates(("COUNT_ALL", "n"), ("SUM", "n"))}, [(None, 0, None)]),
        ("GroupBy", {"fields": aggregates(("SUM", "n"))}, []),
        ("MemoryGroupBy", {"give_back_row": True, "fields": aggregates(("COUNT_DISTINCT", "n"))}, [(0,)]),
        ("SortRows", {"fields": named("missing")}, []),
    ],
)
def test_on_no_rows(plain_lab, type, settings, expected):
    assert plain_lab.rows(NOTHING, step("it", type, **settings)) == expected


@pytest.mark.parametrize(
    ("type", "settings", "message"),
    [
        ("SortRows", {"fields": named("m")}, "there is no field 'm'"),
        ("SampleRows", {"linesrange": "1..3,2"}, "'1..3,2' overlap"),
        ("GroupBy", {"fields": aggregates(("PERCENTILE", "n"))}, "the percentile of 'a' is ''"),
        ("GroupBy", {"fields": aggregates(("MODE", "n"))}, "unknown type 'MODE'"),
        ("MergeJoin", {"step1": "in", "step2": "other", "join_type": "INNER"}, "[other], but no enabled hop"),
        ("ClosureGenerator", {"parent_id_field": "n", "child_id_field": "n"}, "1 has 50 ancestors or more"),
        ("StepsMetrics", {"steps": {"step": {"name": "it"}}}, "cannot measure step [it]"),
    ],
)
def test_failures(plain_lab, type, settings, message):
    assert message in plain_lab.failure(NUMBERS, step("it", type, **settings))


def test_a_collator_reaches_later_steps(lab):
    words = grid("in", "w", "b", "É", "a", "e")
    sort = step("sort", "SortRows", fields=named("w", ascending=True, collator_enabled=True, collator_strength=0))
    group = step("it", "GroupBy", group=named("w"), fields=aggregates(("COUNT_ANY", "")))
    assert lab.rows(words, sort, group) == [("a", 1), ("b", 1), ("e", 2)]
    assert "collator of the locale sv_SE" in lab.failure(words, sort, options={"locale": "sv_SE"})


def test_a_sort_of_many_parts_merges_in_stages(plain_lab):
    values = [(n * 37 % 11, n) for n in range(200)]
    sort = step("it", "SortRows", fields=named("k", ascending=True))
    found = plain_lab.rows(grid("in", "k Integer, n Integer", *values), sort, options={"memory_mb": 0, "batch_rows": 1})
    assert found == sorted(values)


@pytest.mark.parametrize("type", ["GroupBy", "MemoryGroupBy"])
def test_variables_for_nulls(lab, type):
    source = grid("in", "k, n Integer", ("a", 2), ("a", None), ("b", None))
    group = step("it", type, group=named("k"), fields=aggregates(("MIN", "n"), ("SUM", "n")))
    assert lab.rows(source, group, variables={"KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO": "Y"}) == [
        ("a", 2, 2),
        ("b", 0, 0),
    ]
    found = lab.rows(source, group, variables={"KETTLE_AGGREGATION_MIN_NULL_IS_VALUED": "Y"})
    assert found == [("a", None, 2), ("b", None, None)]


@pytest.mark.parametrize(("type", "code"), [("Unique", "UNR001"), ("UniqueRowsByHashSet", "UNRH001")])
def test_duplicates_take_the_error_hop(lab, type, code):
    steps = grid("in", "k", "Aa", "Aa", "BB"), step("it", type, reject_duplicate_row=True, fields=named("k"))
    handling = error_hop("it", "bad", fields_valuename="f", codes_valuename="c")
    outcome = lab.run(lab.transformation(*steps, step("bad", "Dummy"), step_error_handling=handling)).check()
    assert (rows(outcome, "it"), rows(outcome, "bad")) == ([("Aa",), ("BB",)], [("Aa", "k", code)])


def test_normaliser(lab):
    source = grid("in", "id Integer, a, b Integer", (1, "x", 5), (2, None, 6))
    lines = fields({"name": "a", "value": "A", "norm": "a"}, {"name": "b", "value": "B", "norm": "a"})
    outcome = lab.run(lab.transformation(source, step("it", "Normaliser", typefield="t", fields=lines))).check()
    assert layout(outcome, "it") == "id Integer, t String, a_1 String"
    assert rows(outcome, "it") == [(1, "A", "x"), (1, "B", "5"), (2, "A", None), (2, "B", "6")]


def test_clones_by_field(lab):
    settings = {"nrcloneinfield": True, "nrclonefield": "n", "addcloneflag": True, "cloneflagfield": "f"}
    clone = step("it", "CloneRow", addclonenum=True, clonenumfield="c", **settings)
    expected = [(2, False, 0), (2, True, 1), (2, True, 2), (-1, False, 0)]
    assert lab.rows(grid("in", "n Integer", 2, -1), clone) == expected


def test_closure(lab):
    pairs = grid("in", "parent Integer, child Integer", (2, 3), (0, 1), (1, 2))
    closure = step(
        "it",
        "ClosureGenerator",
        parent_id_field="parent",
        child_id_field="child",
        distance_field="d",
        is_root_zero=True,
    )
    assert lab.rows(pairs, closure) == [(1, 1, 0), (1, 2, 1), (2, 2, 0), (1, 3, 2), (2, 3, 1), (3, 3, 0)]


def test_streams_in_turn(lab):
    first, second = grid("a", "n Integer", 1, 2), grid("b", "N Integer", 3)
    assert from_two(lab, first, second, step("it", "Append", head_name="b", tail_name="a")) == [(3,), (1,), (2,)]
    prioritize = step("it", "PrioritizeStreams", steps={"step": [{"name": "b"}, {"name": "a"}]})
    assert from_two(lab, first, second, prioritize) == [(3,), (1,), (2,)]
    steps = first, grid("b", "n", "x"), step("it", "Append", head_name="a", tail_name="b")
    assert "must have the same fields" in lab.failure(*steps, hops=[("a", "it"), ("b", "it")])


def test_metrics(lab):
    measured = {"step": [{"name": "in"}, {"name": "absent"}]}
    metrics = step("it", "StepsMetrics", steps=measured, stepidfield="id", steplineswrittentfield="written")
    assert lab.rows(NUMBERS, metrics) == [("DataGrid", 6)]


@pytest.mark.parametrize(("sorted_list", "found"), [(False, None), (True, "one")])
def test_lookup_converts_its_key_and_heeds_scale(lab, sorted_list, found):
    table = grid("table", "k BigNumber 0.0, v", ("1.5", "x"), ("1.0", "one"), ("2", "two"))
    lookup = {"key": {"name": "n", "field": "k"}, "value": {"name": "v"}}
    it = step("it", "StreamLookup", from_="table", lookup=lookup, preserve_memory=True, sorted_list=sorted_list)
    assert from_two(lab, grid("in", "n Integer", 1, 2), table, it) == [(1, found), (2, "two")]


@pytest.mark.parametrize(
    ("algorithm", "match", "measure"),
    [
        ("levenshtein", "Smith", 3),
        ("dameraulevenshtein", "Smith", 2),
        ("needlemanwunsch", "Smith", "3"),
        ("jaro", "Smith", pytest.approx(0.78333333)),
        ("jarowinkler", "Smith", pytest.approx(0.82666667)),
        ("pairsimilarity", "Smith", 0.25),
        ("metaphone", "Smoot", "SMT"),
        ("doublemataphone", "Smoot", "SMT"),
        ("soundex", "Smoot", "S530"),
        ("refinedsoundex", "Smoot", "S3806"),
    ],
)
def test_fuzzy_match(lab, algorithm, match, measure):
    names = ["Jones", "Smith"] + ["Smoot"] * (match == "Smoot")
    settings = {"from_": "table", "lookupfield": "name", "mainstreamfield": "typed", "closervalue": True}
    it = step("it", "FuzzyMatch", algorithm=algorithm, outputmatchfield="m", outputvaluefield="v", **settings)
    found = from_two(lab, grid("in", "typed", "Smyht", None), grid("table", "name", *names), it)
    assert found == [("Smyht", match, measure), (None, None, None)]


def test_fuzzy_match_lists_all_within_bounds(lab):
    settings = {"from_": "table", "lookupfield": "name", "mainstreamfield": "typed", "outputmatchfield": "m"}
    it = step("it", "FuzzyMatch", maximalValue=1, separator="|", **settings)
    table = grid("table", "name", "CAT", "dog", "cot")
    assert from_two(lab, grid("in", "typed", "cat", "zebra"), table, it) == [("cat", "CAT|cot"), ("zebra", None)]


def test_deviation_of_one_negative_value_has_no_sign(plain_lab):
    found = plain_lab.rows(grid("in", "n Integer", -1), step("it", "GroupBy", fields=aggregates(("STD_DEV", "n"))))
    assert str(found) == "[(0.0,)]"


def test_lookup_defaults_are_read_as_java_reads_them(plain_lab):
    defaults = [("Date", "1/2/20 3:04 PM"), ("Integer", "1.5"), ("Boolean", ""), ("BigNumber", "1E2")]
    values = [{"name": "v", "type": type, "default": default} for type, default in defaults]
    it = step("it", "StreamLookup", from_="table", lookup={"key": {"name": "k", "field": "k"}, "value": values})
    found = from_two(plain_lab, grid("in", "k", "a"), grid("table", "k, v"), it)
    assert found == [("a", "2020-01-02 15:04:00", None, False, "100")]
