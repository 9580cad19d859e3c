import datetime
from decimal import Decimal

import polars as pl
import pytest

import pykettle
from pykettle.values import Batch, Field, Layout, Type
from pykettle.values.frames import from_frame, to_frame
from tests.kit import fields, grid, step


def test_an_outcome_gives_rows_counters_and_frames(plain_lab):
    source = grid("in", "n Integer, sum BigNumber, day Date yyyy-MM-dd", (1, "1.25", "2024-07-01"), (2, "100", None))
    flow = pykettle.load(plain_lab.transformation(source, step("keep", "RowsToResult")))
    flow.options.timezone = "America/Sao_Paulo"
    outcome = flow.run(capture=["in"]).check()
    assert outcome.rows[0] == {"n": 1, "sum": Decimal("1.25"), "day": datetime.datetime(2024, 7, 1)}
    assert outcome.frame("in").to_dicts() == outcome.rows
    assert outcome.counters["main", "keep"].read == 2
    with pytest.raises(pykettle.KettleError, match="'keep' were not captured"):
        outcome.frame("keep")


def test_runs_at_once_share_no_variable_and_no_locale(plain_lab):
    read = step("read", "GetVariable", fields=fields({"name": "n", "variable": "${N}", "type": "Number"}))
    path = plain_lab.transformation(read, step("wait", "Delay", timeout=100, scaletime="milliseconds"))
    runs = [
        plain_lab.load(path, locale=locale).start(variables={"N": n}, capture=True)
        for locale, n in (("de_DE", "1.500"), ("en_US", "2.500"))
    ]
    assert [run.wait(60).frame("wait").item() for run in runs] == [1500, 2.5]


def test_values_survive_the_way_to_a_frame_and_back():
    layout = Layout(
        Field(name, type)
        for name, type in zip("*abc", (Type.BIGNUMBER, Type.TIMESTAMP, Type.DATE, Type.INET), strict=True)
    )
    batch = Batch.from_rows(layout, [("1" * 40 + ".5", 1_700_000_000_123_456_789, -(10**13), "127.0.0.1"), (None,) * 4])
    frame = to_frame(batch)
    assert frame.dtypes == [pl.String, pl.Datetime("ns"), pl.Datetime("ms"), pl.String]
    back = from_frame(frame, like=layout)
    assert (back.layout, back.rows()) == (layout, batch.rows())
