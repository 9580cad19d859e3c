"""Small things that column operations on values share."""

from collections.abc import Callable
from decimal import Decimal
from typing import cast

import polars as pl

DECIMAL_DIGITS = 38  # in Polars' Decimal


def only(column: pl.Series, sure: pl.Series) -> pl.Series:
    """The column with null in the other rows."""
    return column if sure.all() else column.zip_with(sure.fill_null(False), column.clear(1))


def changes(column: pl.Series) -> pl.Series:
    """For each row but the last, whether the next one differs. Comparing with a `shift` takes ten times as long."""
    return column.head(-1).ne_missing(column.slice(1))


def once_each(texts: pl.Series, work: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """`work(texts)`, done on the distinct texts alone if they are few. It must go by each value alone, and not fail."""
    if len(texts) < 1000 or cast(int, texts.approx_n_unique()) > len(texts) // 8:
        return work(texts)
    distinct, positions = numbered(texts)
    return work(pl.concat([distinct, texts.clear(1)], rechunk=True)).gather(positions.fill_null(len(distinct)))


def numbered(texts: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The distinct texts, and each row's position among them, or null."""
    coded = texts.cast(pl.Categorical(categories := pl.Categories.random()))
    return categories.to_series(), coded.to_physical()


def wide(number: int) -> pl.Series:
    """A constant for arithmetic with an Int128 column, which takes no plain int."""
    return pl.Series([number], dtype=pl.Int128)


def divided(numbers: pl.Series, divisor: float) -> pl.Series:
    """Given a bare constant, Polars would multiply by its inexact inverse."""
    return numbers / pl.Series([divisor], dtype=pl.Float64).new_from_index(0, len(numbers))


def scaled_down(units: pl.Series, places: int) -> pl.Series:
    """Whole numbers as Decimals that have this many of their digits after the point."""
    unit = pl.Series([f"{Decimal((0, (1,), -places)):f}"])  # from a Decimal object, Polars would import NumPy
    return units.cast(pl.Decimal(DECIMAL_DIGITS, 0)) * unit.cast(pl.Decimal(DECIMAL_DIGITS, places))


def decimals_in(texts: pl.Series) -> pl.Series:
    """How many digits follow the point."""
    return (texts.str.len_bytes().cast(pl.Int64) - texts.str.find(".", literal=True) - 1).fill_null(0)
