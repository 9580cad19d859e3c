import json
import random
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pykettle.steps.documents import json_pieces
from tests.kit import error_hop, fields, grid, rows, step

SHOP = {
    "name": "北京店",
    "most": 10,
    "books": [
        {"id": 1, "title": "A", "price": 8.5, "tags": ["x", "y"], "size": {"w": 2}},
        {"id": 2, "title": "b c", "price": 12, "tags": [], "isbn": "7", "size": {"w": 5}},
        {"id": 3, "title": None, "price": 1e10, "tags": ["y"]},
    ],
    "odd key": {"a/b": True},
}


def reader(*paths, **settings):
    """A path is text, or a dict of the field's tags."""
    lines = [each if isinstance(each, dict) else {"path": each} for each in paths]
    lines = [{"name": f"f{at}", "repeat": False, **line} for at, line in enumerate(lines)]
    source = {"IsInFields": True, "valueField": "j", "removeSourceField": True, "ignoreMissingPath": True}
    return step("json", "JsonInput", fields=fields(*lines), **source | settings)


def read(lab, documents, *paths, **settings):
    return lab.rows(grid("in", "j String", *documents), reader(*paths, **settings))


PATHS = {
    "name": ["北京店"],
    "$.['odd key']": ['{"a\\/b":true}'],
    "$['odd key']['a/b']": ["true"],
    "$.books[*].price": ["8.5", "12", "1.0E10"],
    "$.books.[-1].id": ["3"],
    "$.books[0,2].id": ["1", "3"],
    "$.books[1:].id": ["2", "3"],
    "$.books[9].id": [None],
    "$.books[0]['id','title']": ['{"id":1,"title":"A"}'],
    "$.books[*].tags[*]": ["x", "y", "y"],
    "$..w": ["2", "5"],
    "$..size.*": ["2", "5"],
    "$.books[?(@.isbn)].id": ["2"],
    "$.books[?(!@.isbn)].id": ["1", "3"],
    "$.books[?(@.price < $.most || @.title == 'b c')].id": ["1", "2"],
    "$.books[?(@.id == '2' && @.size.w >= 5)].id": ["2"],
    "$.books[?(@.title =~ /a/i)].id": ["1"],
    "$.books[?('y' in @.tags)].id": ["1", "3"],
    "$.books[?(@.id nin [1,2])].id": ["3"],
    "$.books[?(@.tags.length() == 2)].id": ["1"],
    "$.books[?(@.tags empty true)].id": ["2"],
    "$.books.length()": [None],
}


@pytest.mark.parametrize("path", PATHS)
def test_paths(lab, path):
    assert read(lab, [json.dumps(SHOP)], path) == [(value,) for value in PATHS[path]]


def test_descent_keeps_the_members_of_one_object_together(lab):
    documents = ['[{"a":1},{"b":2}]', '{"a":3,"c":{"b":4}}']
    assert read(lab, documents[:1], "$..a", "$..b") == [("1", None), (None, "2")]
    assert read(lab, documents[1:], "$..a", "$..c.b") == [("3", "4")]


def test_what_json_smart_allows(lab):
    texts = {
        "{a:'x y',}": "x y",
        '{"a":007}': "7",
        '\ufeff{"a":"tab\there"}': "tab\there",
        '{"a":[1.50,1e3,12345678901234567890.10,123456789012345678901]}': (
            "[1.5,1000.0,12345678901234567890.10,123456789012345678901]"
        ),
        '{"a":"\\ud83d\\ude00\\ud83d","b":0.12345678901234567890}': "😀?",
        "Service unavailable": None,
        None: None,
    }
    assert read(lab, [[text] for text in texts], "$.a") == [(value,) for value in texts.values()]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a":1}\n{"a":2}', "line 2, column 1: a second document"),
        ('Export of today\n{"a":1}', "line 2, column 1: the JSON starts here"),
        ('{"a":[1,', "ends too early"),
        ('{"a":"x', "never closed"),
        ("[" * 5000, "nested too deeply"),
        ('{"a":[1,2],"b":[1]}', "$.b[*] finds 1 and $.a[*] finds 2"),
    ],
)
def test_misfits_are_named(lab, text, message):
    assert message in lab.failure(grid("in", "j String", text), reader("$.a[*]", "$.b[*]"))


def test_numbers_bypass_the_mask_only_as_their_own_type(lab):
    number = {"path": "$[*]", "type": "Number", "format": "#,##0.0", "decimal": ",", "group": "."}
    assert read(lab, ['[1.5,"1.000,5",2]'], number) == [(1.5,), (1000.5,), (2.0,)]
    exact = {"path": "$[*]", "type": "BigNumber"}
    assert read(lab, ["[0.12345678901234567890123]"], exact) == [("0.12345678901234567890123",)]


def test_null_rows_and_repeating(lab):
    document = ['[{"a":1,"b":"x"},{},{"a":2}]']
    assert read(lab, document, "$[*].a", {"path": "$[*].b", "repeat": True}) == [("1", "x"), ("2", "x")]
    assert read(lab, document, "$[*].a", includeNulls=True) == [("1",), (None,), ("2",)]
    assert "finds no value" in lab.failure(grid("in", "j String", *document), reader("$[*].c", ignoreMissingPath=False))


def test_bad_rows_take_the_error_hop_and_no_number(lab):
    documents = ['[1,"x",2]', "{", "[3,4]", '["y"]']
    source = reader({"path": "$[*]", "type": "Integer"}, rownum=True, rownum_field="n", limit=3)
    path = lab.transformation(
        grid("in", "j String", *documents),
        source,
        step("good", "Dummy"),
        step("bad", "Dummy"),
        hops=[("in", "json"), ("json", "good"), ("json", "bad")],
        step_error_handling=error_hop("json", "bad"),
    )
    outcome = lab.run(path).check()
    assert rows(outcome, "good") == [(1, 1), (2, 2), (3, 3)]
    assert rows(outcome, "bad") == [(documents[0],), ("{",)]


@pytest.mark.parametrize("seed", range(4))
def test_a_file_read_in_pieces_gives_the_same_rows(lab, monkeypatch, seed):
    monkeypatch.setattr(json_pieces, "PIECE_BYTES", 150)
    choose = random.Random(seed).choice
    items = [{"id": at, "t": choose(['},{"id":', "王", "]"]), "in": [{"id": 0}] * choose([0, 3])} for at in range(40)]
    document = {"before": [{"id": -1}], "data": items, "after": [{"id": -2}, {"id": -3}]}
    (file := lab.folder / "big.json").write_text(json.dumps(document, indent=choose([None, 1])), "utf-8")
    found = lab.rows(reader("$.data[*].id", "$.data[*].t", IsInFields=False, file={"name": file}))
    assert found == [(str(each["id"]), each["t"]) for each in items]
    texts = [json.dumps(document)]
    for paths in (["$..id", "$..t"], ["$..data[*].id"], ["$..in[*].id"]):
        assert lab.rows(reader(*paths, IsInFields=False, file={"name": file})) == read(lab, texts, *paths)


def test_an_empty_file_fails_unless_ignored(lab):
    (file := lab.folder / "empty.json").touch()
    source = reader("$.a", IsInFields=False, file={"name": file})
    assert "empty.json is empty" in lab.failure(source)
    assert lab.rows(source | {"IsIgnoreEmptyFile": True}) == [(None,)]


def writer(**settings):
    members = fields({"name": "id", "element": "id"}, {"name": "t", "element": "a"})
    return step("out", "JsonOutput", jsonBloc="d", outputValue="o", fields=members, **settings)


def test_blocks_go_to_fields_and_files(lab):
    source = grid("in", "id Integer, t String", (1, 'a/"\n'), (2, None), (3, "王"))
    file = {"name": lab.folder / "out", "extention": "js"}
    blocks = ['{"d":[{"a":"a\\/\\"\\n","id":1},{"a":null,"id":2}]}', '{"d":[{"a":"王","id":3}]}']
    found = lab.rows(source, writer(operation_type="both", nrRowsInBloc=2, file=file))
    assert found == [(2, None, blocks[0]), (None, None, blocks[1])]
    assert [(lab.folder / f"out_{at}.js").read_text("utf-8") for at in range(2)] == blocks


def test_a_field_may_hold_a_url(lab):
    (lab.folder / "a.json").write_text('{"a":"王"}', "utf-8")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=lab.folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            assert read(lab, [f"{url}/a.json", (lab.folder / "a.json").as_uri()], "$.a", readurl=True) == [("王",)] * 2
            assert "status 404" in lab.failure(grid("in", "j String", f"{url}/b.json"), reader("$.a", readurl=True))
        finally:
            server.shutdown()
