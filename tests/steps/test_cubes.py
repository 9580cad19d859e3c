"""Kettle 9.3 wrote the files in fixtures/cubes."""

import gzip
import io
import random
from pathlib import Path

import pytest

from pykettle.steps.cubes import reader
from pykettle.steps.cubes.writer import header_of, rows_of
from pykettle.values import Batch, Field, Layout, Type
from tests.kit import grid, layout, step

CUBES = Path(__file__).parents[1] / "fixtures" / "cubes"
ROWS = [
    ("订单", -7, 1.5, "12345678901234567890.120", "1969-03-04 00:00:00", "1969-12-31 23:59:58.123456789", True, b"ab"),
    (None,) * 8,
    (None, 2**62, -2.0, "0.00000001", "2020-01-01 00:00:00", "2020-01-01 00:00:00.000000001", False, b"c"),
]


def read(path, **more):
    return step("read", "CubeInput", file={"name": path}, **more)


def write(path, **more):
    return step("write", "CubeOutput", file={"name": path, **more})


def test_reads_kettles_files(lab):
    found = lab.rows(read(CUBES / "types.cube"))
    assert [row[:-1] for row in found] == ROWS and [row[-1] for row in found] == ["10.0.0.1", None, "0:0:0:0:0:0:0:1"]
    assert lab.rows(read(CUBES / "lazy.cube", limit=1)) == [("订", 1.5)]


def test_writes_kettles_bytes(lab):
    lab.rows(read(CUBES / "types.cube"), write(copy := lab.folder / "copy"), options={"locale": "en"})
    theirs, ours = (gzip.decompress(path.read_bytes()) for path in (CUBES / "types.cube", copy))
    theirs = theirs.replace(b"\xff\xff\xff\xff\0\0\0\7Etc", b"\0\0\0\2en\0\0\0\7Etc")  # one field has no locale
    assert ours == theirs.replace(b"\0\0\0\x041E-8", b"\0\0\0\x0a0.00000001")


def test_without_rows_the_fields_are_written_unless_it_waits(plain_lab):
    path, source = plain_lab.folder / "none", grid("in", "a Integer")
    plain_lab.rows(source, write(path, do_not_open_newfile_init=True))
    assert not path.exists()
    plain_lab.rows(source, write(path))
    assert layout(plain_lab.run(plain_lab.transformation(read(path))).check(), "read") == "a Integer"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: gzip.compress(data[:-3]), "ends within a row"),
        (lambda data: gzip.compress(data[:30]), "ends among its fields"),
        (lambda data: gzip.compress(b"id,name\n1,a\n"), "no whole file"),
        (lambda data: gzip.compress(data)[:-20], "cannot be unpacked"),
        (lambda data: data, "cannot be unpacked"),
    ],
)
def test_a_damaged_file_is_an_error(plain_lab, damage, message):
    (path := plain_lab.folder / "bad").write_bytes(damage(gzip.decompress((CUBES / "types.cube").read_bytes())))
    assert message in plain_lab.failure(read(path))


def test_rows_survive_wherever_blocks_end(monkeypatch):
    chance = random.Random(3)
    values = {Type.STRING: ["", "订" * 9], Type.INTEGER: [0, -1], Type.BOOLEAN: [True, False], Type.BINARY: [b"\0"]}
    for size in range(1, 40):
        monkeypatch.setattr(reader, "_BLOCK_BYTES", size)
        fields = Layout(Field(str(at), chance.choice(list(values))) for at in range(size % 5))
        rows = [tuple(chance.choice([None, *values[field.type]]) for field in fields) for _ in range(9)]
        cube = reader.CubeReader(io.BytesIO(header_of(fields) + rows_of(Batch.from_rows(fields, rows))))
        assert cube.batch(list(cube.rows())).rows() == rows
