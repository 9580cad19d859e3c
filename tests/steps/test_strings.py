import pytest

from tests.kit import error_hop, fields, grid, layout, rows, step


def rewritten(lab, type, texts, **line):
    found = lab.rows(grid("in", "s", *texts), step("it", type, fields=fields({"in_stream_name": "s", **line})))
    return [row[-1] for row in found]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ({"replace_string": "A.", "replace_by_string": "-"}, ["-b -", "cat", None]),
        ({"replace_string": "A.", "use_regex": "yes", "case_sensitive": "yes"}, ["a.b ", "cat", None]),
        ({"replace_string": "a", "whole_word": "yes", "replace_by_string": "<$0>"}, ["<a>.b <A>.", "cat", None]),
        (
            {"replace_string": "a", "replace_field_by_string": "s", "out_stream_name": "t"},
            ["a.b A..b a.b A..", "ccatt", None],
        ),
    ],
)
def test_replace(lab, line, expected):
    assert rewritten(lab, "ReplaceString", ["a.b A.", "cat", None], **line) == expected


def test_replace_chains_and_takes_a_null_from_a_field(lab):
    lines = fields(
        {"in_stream_name": "s", "replace_string": "x", "replace_by_string": "a"},
        {"in_stream_name": "s", "replace_string": "a", "replace_field_by_string": "by"},
    )
    source = grid("in", "s, by", ("x", None), ("xb", None), ("xb", "$0!"))
    assert [row[0] for row in lab.rows(source, step("it", "ReplaceString", fields=lines))] == [None, "ab", "a!b"]


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        (1, 3, ["bc", ""]),
        (2, 9, ["cd", None]),
        (0, -2, ["cd", "x"]),
        (-2, -3, ["b", None]),
        (0, 0, ["abcd", "x"]),
        (3, 1, [None, None]),
    ],
)
def test_cut(lab, start, end, expected):
    assert rewritten(lab, "StringCut", ["abcd", "x"], cut_from=start, cut_to=end) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ({"trim_type": "both", "padding_type": "left", "pad_char": "ab", "pad_len": 7}, "baba<1B"),
        (
            {"trim_type": "left", "lower_upper": "upper", "padding_type": "right", "pad_char": "xy", "pad_len": 8},
            "A<1B xyx",
        ),
        ({"init_cap": "Y", "mask_xml": "Escape XML"}, " A&lt;1b "),
        ({"digits": "remove_digits", "remove_special_characters": "espace"}, "a<B"),
        ({"mask_xml": "cdata", "digits": "only"}, "1"),
    ],
)
def test_operations(lab, line, expected):
    assert rewritten(lab, "StringOperations", [" a<1B ", None], **line) == [expected, None]


def test_only_text_is_rewritten(lab):
    cut = step("it", "StringCut", fields=fields({"in_stream_name": "n"}))
    assert "'n' must be a String" in lab.failure(grid("in", "n Integer", 1), cut)


def splitter(*parts, **settings):
    return step("it", "FieldSplitter", splitfield="s", **{"delimiter": ",", **settings}, fields=fields(*parts))


def test_split_into_typed_fields_in_place(lab):
    split = splitter(
        {"name": "z", "type": "String", "nullif": "-"},
        {"name": "n", "type": "Integer", "ifnull": 7, "trimtype": "both"},
    )
    outcome = lab.run(lab.transformation(grid("in", "s, z", ("a, 1,x", "1"), ("-", "2"), (None, "3")), split)).check()
    assert layout(outcome, "it") == "z_1 String, n Integer, z String"
    assert rows(outcome, "it") == [("a", 1, "1"), ("", 7, "2"), (None, 7, "3")]


@pytest.mark.parametrize("delimiter", [",", "||"])
def test_split_keeps_enclosed_delimiters(lab, delimiter):
    texts = ['"a,b",c', 'a,"b,c"', 'a,"b,c', '"a"b",c']
    expected = [('"a,b"', "c"), ("a", '"b,c"'), ("a", None), ('"a"b"', "c")]
    split = splitter(
        {"name": "x", "type": "String"}, {"name": "y", "type": "String"}, delimiter=delimiter, enclosure='"'
    )
    found = lab.rows(grid("in", "s", *(text.replace(",", delimiter) for text in texts)), split)
    assert found == [tuple(part and part.replace(",", delimiter) for part in row) for row in expected]


def test_split_by_id(lab):
    split = splitter(
        {"name": "a", "id": "a=", "idrem": True, "type": "Integer"}, {"name": "b", "id": "b=", "type": "String"}
    )
    assert lab.rows(grid("in", "s", "b=2,a=1,a=3", "c"), split) == [(1, "b=2"), (None, None)]


@pytest.mark.parametrize(("reset", "numbers"), [(True, [1, 2, 3, 1, 1]), (False, [1, 2, 3, 4, 5])])
@pytest.mark.parametrize("delimiter", [{"delimiter": "."}, {"delimiter": r"\W", "delimiter_is_regex": True}])
def test_split_to_rows(lab, delimiter, reset, numbers):
    settings = {"splitfield": "s", "newfield": "part", "rownum": True, "rownum_field": "n", "resetrownumber": reset}
    found = lab.rows(grid("in", "s", "a.b.", None, "c"), step("it", "SplitFieldToRows3", **settings, **delimiter))
    assert [row[1:] for row in found] == list(zip(["a", "b", "", "", "c"], numbers, strict=True))


def test_regex_captures_and_rejects(lab):
    groups = fields({"name": "s", "type": "String"}, {"name": "n", "type": "Integer", "ifnull": "0"})
    settings = {"allowcapturegroups": True, "replacefields": True, "caseinsensitive": True, "fields": groups}
    evaluate = step("it", "RegexEval", matcher="s", script="([a-z]+)-(.+)", resultfieldname="ok", **settings)
    steps = grid("in", "s", "A-1", "no", None, "b-x"), evaluate, step("bad", "Dummy")
    handling = error_hop("it", "bad", codes_valuename="code")
    outcome = lab.run(lab.transformation(*steps, step_error_handling=handling)).check()
    assert rows(outcome, "it") == [("A", True, 1), ("no", False, 0), (None, False, None)]
    assert rows(outcome, "bad") == [("b-x", "REGEX001")]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ["01;a;b", ";-"]),
        ({"enclosure_fix_disabled": False, "header": True, "endedLine": "end"}, ["n;s", '01;"a;b"', ";-", "end"]),
        ({"file": {"fast_dump": True}, "enclosure_forced": True}, ['"1";"a;b"', '"";"-"']),
        ({"footer": True, "file": {"splitevery": 2}}, ["01;a;b", "n;s", ";-", "n;s"]),
    ],
)
def test_concat(lab, settings, expected):
    listed = fields({"name": "n", "format": "00"}, {"name": "s", "nullif": "-"})
    target = {"targetFieldName": "all", "removeSelectedFields": True}
    concat = step("it", "ConcatFields", separator=";", enclosure='"', fields=listed, ConcatFields=target, **settings)
    assert lab.rows(grid("in", "n Integer, s", (1, "a;b"), (None, None)), concat) == [(line,) for line in expected]
