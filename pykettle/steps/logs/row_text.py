"""Rows as Kettle shows them in its messages."""

import polars as pl

from pykettle.values import Batch, Type


def row_texts(batch: Batch) -> pl.Series:
    """Each row as `[1], [text], [null]`."""
    if not len(batch.layout):
        return batch.constant("", Type.STRING)
    cells = [batch.text(at).fill_null("null") for at in range(len(batch.layout))]
    return "[" + pl.select(pl.concat_str(cells, separator="], [")).to_series() + "]"
