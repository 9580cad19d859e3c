import random
import re
import shutil
from pathlib import Path

import polars as pl
import pytest

from pykettle.testing import Failure
from pykettle.testing.snapshot import read_snapshot
from pykettle.testing.table import Table
from pykettle.values import Batch, Field, Layout
from tests.kit import grid

COLUMNS = "id Integer, price Number, name"


@pytest.fixture
def compare(project, new_test):
    """Records one set of rows, and compares another with it."""

    def compare(recorded, now, **options):
        for rows, update in ((recorded, True), (now, False)):
            project.transformation(grid("in", COLUMNS, *rows))
            new_test(update).run("main.ktr").snapshot(**options)

    return compare


def test_a_missing_snapshot_fails(project, new_test):
    project.transformation(grid("in", "a", 1))
    with pytest.raises(Failure, match="there is no snapshot"):
        new_test().run("main.ktr").snapshot()


def test_a_mismatch_is_shown_by_key_and_cell(compare):
    with pytest.raises(Failure) as failure:
        compare([(1, 1.5, "a"), (2, 2, "b"), (3, 3, "c")], [(2, 2, "北"), (3, 3, "c"), (4, 4, None)])
    assert "  - id=1: missing (1 | 1.5 | a)\n  ~ id=2: name is 北, expected b\n  + id=4: new (4 | 4.0 | null)" in str(
        failure.value
    )


@pytest.mark.parametrize(
    ("now", "options"),
    [
        ([(1, 1, "x"), (2, 2, "y")], {"ignore": ["in.name"]}),
        ([(1, 1.004, "a"), (2, 2, "b")], {"tolerance": {"price": 0.005}}),
        ([(2, 2, "b"), (1, 1, "a")], {"unordered": ["in"]}),
    ],
)
def test_a_difference_passes_only_with_its_option(compare, now, options):
    recorded = [(1, 1, "a"), (2, 2, "b")]
    compare(recorded, now, **options)
    with pytest.raises(Failure):
        compare(recorded, now)


def test_rows_beyond_the_limit_are_compared_by_digest(compare):
    rows = [(n, 1, "a") for n in range(12)]
    compare(rows, rows[::-1], most_rows=3, unordered=True)
    with pytest.raises(Failure, match="beyond the recorded rows: 9 more rows"):
        compare(rows, [*rows[:-1], (11, 1, "b")], most_rows=3)


def test_any_text_comes_back_from_a_snapshot_as_it_went_in(tmp_path):
    chance = random.Random(1)
    pieces = ["|", " ", '"', "\\", "\n", "\r", "null", "#", "[", "北", "\u2028", "\x85", "\x1c", ":", "a"]
    texts = [None, *("".join(chance.choices(pieces, k=chance.randrange(4))) for _ in range(2000))]
    batch = Batch.of(Layout([Field("a | b"), Field("#")]), [pl.Series(texts), pl.Series(texts[::-1])])
    table = Table.of_batch("step x.ktr:y", batch, lambda texts: texts)
    assert len({row[0] for row in table.rows}) == len(set(texts))
    (path := tmp_path / "a.snap").write_text(
        "\n".join(["# pykettle snapshot, format 1", "", *table.lines()]), "utf-8", newline="\r\n"
    )
    assert read_snapshot(path) == [table]


def test_a_later_format_is_refused_by_name(tmp_path):
    (path := tmp_path / "a.snap").write_text("# pykettle snapshot, format 2\n")
    with pytest.raises(Failure, match="written by a later pykettle"):
        read_snapshot(path)


@pytest.mark.parametrize(
    ("file", "old", "new", "diverged"),
    [
        ("upload_block.ktr", "<function>&lt;</function>", "<function>&gt;=</function>", "upload_block.ktr:Accepted?"),
        ("list_tables.ktr", "(<name>watermark</name>.*?<format>)#", r"\g<1>000", "list_tables.ktr:Read the workbook"),
        (
            "save_watermark.ktr",
            "(<to>Write the workbook</to>\\s*<enabled>)Y",
            r"\1N",
            "save_watermark.ktr:Write the workbook",
        ),
    ],
    ids=["filter", "mask", "hop"],
)
def test_a_change_to_an_example_is_reported_at_the_right_step(project, new_test, file, old, new, diverged):
    shutil.copytree(Path(__file__).parents[2] / "examples/looping_upload", project.folder, dirs_exist_ok=True)

    def check(update):
        kettle = new_test(update)
        kettle.database("shop")
        kettle.http("*", status=204)
        kettle.run("upload.kjb", ok=None).snapshot()

    check(update=True)
    path = project.folder / file
    path.write_text(re.sub(old, new, path.read_text("utf-8"), count=1, flags=re.DOTALL), "utf-8")
    with pytest.raises(Failure, match=f"first step that diverged: {re.escape(diverged)}\n"):
        check(update=False)
