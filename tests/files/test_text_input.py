import gzip

import pytest

from tests.files.samples import csv_input, saved, text_input, typed
from tests.kit import error_hop, fields, grid, step


@pytest.mark.parametrize(
    ("content", "settings", "expected"),
    [
        ('a,b\n"x,""y""","l\nm"\n1\n2,3,4\n', {}, [('x,"y"', "l\nm"), ("1", None), ("2", "3")]),
        ("z,b,a\r\n1,2,3", {}, [("3", "2")]),
        ("b,q\n1,2\n", {}, [("2", "1")]),
        ("a,b\n1,2\n\n3,4\n", {}, [("1", "2"), ("3", "4")]),
        ("a,b\r\n1,2\r\n\r\n", {}, [("1", "2"), (None, None)]),
        ("a,b\r1,2\r", {}, [("1", "2")]),
        ("a,b\nx\ny,z\n", {"newline_possible": True}, [("x\ny", "z")]),
        ("a|@b\n中|@文\n".encode("gbk"), {"separator": "|@", "encoding": "GBK"}, [("中", "文")]),
        ("a,b\n中,文\n".encode("utf-16"), {}, [("中", "文")]),
        ("", {}, []),
    ],
)
def test_csv(lab, content, settings, expected):
    assert lab.rows(csv_input(lab, content, **settings)) == expected


@pytest.mark.parametrize("reader", [csv_input, text_input])
@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("a;b\n1;2\n", "line 1: the values are separated by ';'"),
        ("Sales\n\na,b\n1,2\n", "line 3: this looks like the header"),
        ('a,b\n1,2\n3,"x\n4,5\n', "line 3: a"),
        (b"a,b\n1,2\n3,\xd6\xd0\n", "line 3: the bytes d6 are not"),
        ("a,b\n1,2\n".encode("utf-16-le"), "line 1: every second byte is zero"),
        (gzip.compress(b"a,b\n", mtime=0), "line 1: this is a workbook or a compressed file"),
        ('a,b\n1,"x\ny"\nz,2\n', "line 4: field 'a'"),
    ],
)
def test_a_file_that_does_not_fit(plain_lab, reader, content, told):
    message = plain_lab.failure(reader(plain_lab, content, "a Integer, b", header=True))
    assert told in message and str(plain_lab.folder) in message


def test_a_large_csv_file_tells_the_right_line(plain_lab):
    content = "a,b\n" + '1,"x\ny"\n' * 5000 + "bad,z\n" + "2,z\n" * 5000
    assert "line 10002: field 'a'" in plain_lab.failure(csv_input(plain_lab, content, "a Integer, b"))


def test_csv_error_hop(lab):
    steps = csv_input(lab, "a,b\n1,x\nno,y\n3,z\n", "a Integer, b"), step("good", "Dummy"), step("bad", "Dummy")
    more = {"hops": [("read", "good"), ("read", "bad")], "step_error_handling": error_hop("read", "bad")}
    assert lab.rows(*steps, of="good", **more) == [(1, "x"), (3, "z")]
    assert lab.rows(*steps, of="bad", **more) == [(None, "y")]


@pytest.mark.parametrize("copies", [2, 3, 7])
def test_copies_share_a_file(plain_lab, copies):
    expected = [(str(n), "中") for n in range(10, 30)]
    content, out = "a,b\n" + "".join(f"{a},{b}\n" for a, b in expected), step("out", "Dummy")
    assert sorted(plain_lab.rows(csv_input(plain_lab, content, parallel=True, copies=copies), out)) == expected
    widths = fields({"name": "a", "width": 2}, {"name": "b", "width": 3})
    path = saved(plain_lab, "fixed", "".join(f"{a}{b}\n" for a, b in expected))
    settings = {"line_feed": True, "file_type": "UNIX", "line_width": 5, "parallel": True, "copies": copies}
    assert sorted(plain_lab.rows(step("read", "FixedInput", filename=path, fields=widths, **settings), out)) == expected


def filters(*lines):
    keys = ("filter_string", "filter_position", "filter_is_last_line", "filter_is_positive")
    return {"filters": {"filter": [dict(zip(keys, line, strict=True)) for line in lines]}}


@pytest.mark.parametrize(
    ("lines", "settings", "expected"),
    [
        ("h h 1 2 f", {"header": True, "nr_headerlines": 2, "footer": True}, "1 2"),
        ("h 1 2 3 4 5", {"header": True, "line_wrapped": True}, "12 34 5"),
        ("t h 1 2 f h 3", {"header": True, "footer": True, "layout_paged": True, "nr_lines_per_page": 2}, "1 2 3"),
        ("h 1 2 3", {"header": True, "limit": 3}, "1 2"),
        ("1 #2 3 END 4", filters(("#", 0, False, False), ("end", 0, True, False)), "1 3"),
        ("x1 2 3x", filters(("Base64: eA==", -1, False, True)), "x1 3x"),
        ("1 #2", {"filter": True, "filter_string": "#"}, "1"),
    ],
)
def test_which_lines_are_rows(lab, lines, settings, expected, monkeypatch):
    monkeypatch.setattr("pykettle.files.text.BLOCK_BYTES", lab.batch_rows or 1000)
    read = text_input(lab, lines.replace(" ", "\n"), "a", encoding="ISO-8859-1", **settings)
    assert lab.rows(read) == [(each,) for each in expected.split()]


def test_escapes_defaults_and_repeats(lab):
    columns = fields({"name": "a", "repeat": True}, {"name": "b", "nullif": "NA", "ifnull": "?"})
    read = text_input(lab, 'x\\,y,"p\\"q"\n,na\nz\n', escapechar="\\", fields=columns)
    assert lab.rows(read) == [("x,y", 'p"q'), ("x,y", "?"), ("z", "?")]


@pytest.mark.parametrize(("unit", "length"), [("Characters", 1), ("Bytes", 2)])
def test_fixed_width(lab, unit, length):
    columns = fields({"name": "a", "position": 0, "length": length}, {"name": "b", "position": length, "length": 9})
    read = text_input(lab, "中12\n".encode("gbk"), file={"type": "Fixed"}, encoding="GBK", length=unit, fields=columns)
    assert lab.rows(read) == [("中", "12")]


def test_ignored_errors(lab):
    names = {"error_count_field": "n", "error_fields_field": "f", "line_number_files_destination_directory": lab.folder}
    read = text_input(lab, "1,2\nx,y\n3,z\n", "a Integer, b Integer", error_ignored=True, **names)
    assert [(a, b, n, f or "") for a, b, n, f in lab.rows(read)] == [
        (1, 2, 0, ""),
        (None, None, 2, "a\tb"),
        (3, None, 1, "b"),
    ]
    assert next(lab.folder.glob("in.txt.*")).read_text().split() == ["1", "1", "2"]
    assert [row[0] for row in lab.rows(read | {"error_line_skipped": True})] == [1]


def test_files_from_rows(lab):
    one, two = saved(lab, "1.gz", gzip.compress(b"x\ny\n")), saved(lab, "2.gz", "not gzip")
    names = grid("names", "file, tag", (str(two), "bad"), (str(one), "good"))
    settings = {"accept_filenames": True, "accept_field": "file", "accept_stepname": "names", "fields": typed("a")}
    read = text_input(lab, "", file={"compression": "GZip"}, passing_through_fields=True, **settings)
    assert "2.gz cannot be unpacked" in lab.failure(names, read)
    read |= {"error_ignored": True, "skip_bad_files": True, "shortFileFieldName": "short"}
    assert [row[1:] for row in lab.rows(names, read)] == [("good", "x", "1.gz"), ("good", "y", "1.gz")]
