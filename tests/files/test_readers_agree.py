"""Polars gives what the exact readers give, wherever it is used, and the size of a block changes nothing."""

import io
import random

import polars as pl
import pytest

from pykettle.files import text
from pykettle.steps.text import csv_reader
from pykettle.steps.text.csv_reader import CsvReader
from pykettle.steps.text.line_splitter import LineSplitter
from pykettle.values import Type
from tests.kit import Lab, error_hop, fields, rows, step

PLAIN = ["a", "", " b ", "中", '"x"', '""', '"x,y"', '"p""q"', '"l\nm"', '"l\r\nm"', "\ufeff", "#", "null", '""""']
ODD = ['a"b"', '"s"t', '"a""""b"', "\\,", '"u\\"v\\""', "\\\\", ' "z" ', "\r", "\x1f", "|", "\0", '"\r"']


def sample(seed):
    pick = random.Random(seed)
    separator, width, odds = pick.choice([",", ",", "\t", "||", "，"]), pick.randint(1, 4), pick.choice([0, 0.03])
    lines = []
    for _ in range(30):
        count = width + (pick.choice([-1, 1, -width]) if pick.random() < odds else pick.random() < 0.05)
        cells = (pick.choice(ODD if pick.random() < odds else PLAIN) for _ in range(count))
        lines.append(",".join(cells).replace(",", separator))
    return pick, separator, width, lines


@pytest.mark.parametrize("seed", range(8))
def test_csv(seed, monkeypatch):
    plain_rows, plainly = [], CsvReader.plainly

    def counted(reader, data):
        found = plainly(reader, data)
        plain_rows.append(found[0].cells.height if found else 0)
        return found

    def read(data, options, block, few):
        monkeypatch.setattr(text, "BLOCK_BYTES", block)
        monkeypatch.setattr(csv_reader, "_FEW_BYTES", few)
        monkeypatch.setattr(csv_reader, "_FIRST_REACH", few + 1)
        found = []
        try:
            for records in CsvReader(*options).read(text.blocks(io.BytesIO(data), "ISO-8859-1" if latin else "UTF-8")):
                found += records.cells.rows()
        except text.BadLine:
            found.append("never closed")
        return found

    monkeypatch.setattr(CsvReader, "plainly", counted)
    for number in range(12):
        pick, separator, width, lines = sample(seed * 100 + number)
        data, latin = ("_" + pick.choice(["\n", "\r\n"]).join(lines) + pick.choice(["", "\n"])).encode(), number % 3
        options = separator, pick.choice(['"', '"', ""]), width, pick.random() < 0.3, pick.random() < 0.2
        exact = read(data, options, 10**6, 10**6)
        assert read(data, options, pick.choice([25, 90, 10**6]), 0) == exact, (data, options)
    assert sum(plain_rows) > 30


NUMERALS = {
    "Integer": ["0", "-0", "007", "-12", "", '"5"', "999999999999999999"],
    "Number": ["0", "-0", "-0.0", "007.50", "", '"1.25"', "0.1234567890123456789012", "12345678901234567890123"],
    "String": ["a", "", '""', '"x,y"', '"p""q"', "中", " 1"],
}
DOUBTFUL = ["+1", " 1", "1e5", "1E5", "1.", ".5", "NaN", "9223372036854775808", '""', "1.5", '"l\nm"', "1,2"]


@pytest.mark.parametrize("seed", range(12))
def test_numbers_read_with_the_cells_are_those_read_from_them(seed, tmp_path, monkeypatch):
    pick, lab = random.Random(seed), Lab(tmp_path)
    types, separator = [*pick.sample(list(NUMERALS), 3), pick.choice(list(NUMERALS))], pick.choice([",", ";", "||"])
    lines = [[pick.choice(DOUBTFUL if pick.random() < 0.02 else NUMERALS[type]) for type in types] for _ in range(80)]
    (tmp_path / "in.csv").write_bytes(pick.choice(["\n", "\r\n"]).join(map(separator.join, lines)).encode())
    symbols = {"format": pick.choice(["", "#", "#,##0.0"]), "decimal": ",", "group": "."} if seed % 4 == 0 else {}
    columns = fields(*({"name": f"f{at}", "type": type, **symbols} for at, type in enumerate(types)))
    read = step("read", "CsvInput", filename=tmp_path / "in.csv", separator=separator, enclosure='"', fields=columns)
    steps, hops = (read, step("good", "Dummy"), step("bad", "Dummy")), [("read", "good"), ("read", "bad")]
    file = lab.transformation(
        *steps, hops=hops, step_error_handling=error_hop("read", "bad", descriptions_valuename="why")
    )
    variables = {"KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL": "NY"[seed % 3 == 0]}

    def result():
        outcome = lab.run(file, {"variables": variables}).check()
        return repr([rows(outcome, "good"), rows(outcome, "bad")])

    exact, typed, blocks = result(), CsvReader.typed, []
    monkeypatch.setattr(text, "BLOCK_BYTES", 200)
    monkeypatch.setattr(csv_reader, "_FEW_BYTES", 0)
    monkeypatch.setattr(CsvReader, "typed", lambda *given: blocks.append(typed(*given)) or blocks[-1])
    assert result() == exact
    assert any(blocks)


def test_a_thousand_numeric_columns():
    data = (",".join("1" * 1000) + "\n").encode() * 30
    records = list(CsvReader(",", '"', 1000, types=[Type.INTEGER] * 1000).read([data]))
    assert sum(int(value) for each in records for row in each.cells.rows() for value in row) == 30_000


@pytest.mark.parametrize("seed", range(8))
def test_lines(seed):
    for number in range(25):
        pick, separator, width, lines = sample(seed * 100 + number)
        splitter = LineSplitter(separator, pick.choice(['"', '"', ""]), pick.choice(["", "\\"]))
        texts = pl.Series(lines)
        assert splitter.quickly(texts, width).rows() == splitter.exactly(texts, width).rows(), splitter


@pytest.mark.parametrize("encoding", ["UTF-8", "GB18030", "UTF-16LE"])
@pytest.mark.parametrize("size", [4, 5, 7])
def test_a_block_may_end_inside_a_character(encoding, size, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", size)
    content = "a中文😀\r\n中\r\n\r\né" * 3
    blocks = list(text.blocks(io.BytesIO(content.encode(encoding)), encoding))
    assert b"".join(blocks).decode() == content and all(block.endswith(b"\n") for block in blocks[:-1])
    with pytest.raises(text.Undecodable):
        list(text.blocks(io.BytesIO(content.encode(encoding)[:-1]), encoding))
