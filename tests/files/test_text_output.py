import gzip
import zipfile

import pytest

from tests.files.samples import csv_input, text_output, typed
from tests.kit import fields, grid

ROWS = grid("rows", "a, n Integer #", ('x;"y"', 1), ("中", 2), (None, None))
COLUMNS = {"name": "a", "length": 3}, {"name": "n", "format": "000", "nullif": "-"}


def written(lab, pattern="out*"):
    return {path.name: path.read_bytes().decode() for path in lab.folder.glob(pattern)}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, 'a;n\n"x;""y""";1\n中;2\n;\n'.encode()),
        ({"enclosure_forced": True, "format": "DOS"}, '"a";n\r\n"x;""y""";1\r\n"中";2\r\n;\r\n'.encode()),
        ({"separator": "||", "enclosure": "", "encoding": "GBK"}, 'a||n\nx;"y"||1\n中||2\n||\n'.encode("gbk")),
        ({"separator": "", "enclosure": "", "fields": fields(*COLUMNS)}, 'an\nx;"001\n中  002\n   -\n'.encode()),
        ({"enclosure": "", "footer": True, "endedLine": "end"}, 'a;n\nx;"y";1\n中;2\n;\na;n\nend'.encode()),
        ({"enclosure": "", "encoding": "UTF-16"}, '\ufeffa;n\nx;"y";1\n中;2\n;\n'.encode("utf-16-be")),
    ],
)
def test_bytes(lab, settings, expected):
    lab.rows(ROWS, text_output(lab, **settings))
    assert (lab.folder / "out.txt").read_bytes() == expected


def test_a_character_that_the_encoding_lacks(lab):
    assert "field 'a', value '中'" in lab.failure(ROWS, text_output(lab, encoding="ISO-8859-1"))


def test_binary_is_written_as_it_is(lab):
    lab.rows(grid("rows", "a, b Binary", ("x", "y"), (None, None)), text_output(lab))
    assert written(lab) == {"out.txt": "a;b\nx;y\n;\n"}


def test_splitting_counts_the_header(lab):
    lab.rows(grid("rows", "a", *"12345"), text_output(lab, {"splitevery": 3}))
    assert written(lab) == {"out_0.txt": "a\n1\n2\n", "out_1.txt": "a\n3\n4\n", "out_2.txt": "a\n5\n"}


def test_files_named_by_a_field(lab, monkeypatch):
    monkeypatch.setattr("pykettle.steps.text.text_file_output._MOST_OPEN", 2)
    rows = grid("rows", "to, a", *((str(lab.folder / f"out{n % 3}"), n) for n in range(6)))
    lab.rows(rows, text_output(lab, fileNameInField=True, fileNameField="to", fields=typed("a")))
    assert written(lab) == {"out0.txt": "a\n0\n3\n", "out1.txt": "a\n1\n4\n", "out2.txt": "a\n2\n5\n"}


def test_appending_and_compression(lab):
    rows = grid("rows", "a", "x")
    for _ in range(2):
        lab.rows(rows, text_output(lab, {"append": True, "do_not_open_new_file_init": True}, compression="GZip"))
    assert gzip.decompress((lab.folder / "out.txt.gz").read_bytes()) == b"a\nx\nx\n"
    lab.rows(rows, text_output(lab, compression="Zip"))
    assert zipfile.Path(lab.folder / "out.zip", "out.txt").read_text() == "a\nx\n"
    assert "cannot append" in lab.failure(rows, text_output(lab, {"append": True}, compression="Zip"))


def test_a_lazy_date_keeps_its_text(lab):
    read = csv_input(lab, "d,n\n2024-1-2,007\n", "d Date yyyy-MM-dd, n Integer #", lazy_conversion=True)
    lab.rows(read, text_output(lab))
    assert written(lab) == {"out.txt": "d;n\n2024-1-2;7\n"}


def test_the_legacy_step_feeds_a_command(plain_lab):
    write = text_output(plain_lab, {"name": f"tee {plain_lab.folder}/out", "is_command": True})
    plain_lab.rows(grid("rows", "a", "x"), write | {"type": "TextFileOutputLegacy"})
    assert written(plain_lab) == {"out": "x\n"}


@pytest.mark.parametrize(("length", "width"), [(2**31 - 1, 1), (9_999_999, 1), (65_535, 65_535)])
def test_a_length_that_means_no_limit_is_not_padded_to(lab, length, width):
    lab.rows(grid("rows", "a", "x", "y"), text_output(lab, header=False, fields=typed("a", length=length)))
    assert written(lab) == {"out.txt": f"{'x':{width}}\n{'y':{width}}\n"}
