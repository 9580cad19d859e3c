"""Small things that column operations on values share."""

from decimal import Decimal

import polars as pl

DECIMAL_DIGITS = 38  # in Polars' Decimal


def only(column: pl.Series, sure: pl.Series) -> pl.Series:
    """The column with null in the other rows."""
    return column if sure.all() else column.zip_with(sure.fill_null(False), column.clear(1))


def wide(number: int) -> pl.Series:
    """A constant for arithmetic with an Int128 column, which takes no plain int."""
    return pl.Series([number], dtype=pl.Int128)


def divided(numbers: pl.Series, divisor: float) -> pl.Series:
    """Given a bare constant, Polars would multiply by its inexact inverse."""
    return numbers / pl.Series([divisor], dtype=pl.Float64).new_from_index(0, len(numbers))


def scaled_down(units: pl.Series, places: int) -> pl.Series:
    """Whole numbers as Decimals that have this many of their digits after the point."""
    return units.cast(pl.Decimal(DECIMAL_DIGITS, 0)) * pl.Series([Decimal((0, (1,), -places))])


def decimals_in(texts: pl.Series) -> pl.Series:
    """How many digits follow the point."""
    return (texts.str.len_bytes().cast(pl.Int64) - texts.str.find(".", literal=True) - 1).fill_null(0)
