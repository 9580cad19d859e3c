"""Sums over groups of neighbouring rows, as Java adds them: Numbers in row order, Integers wrapping at 64 bits.

`groups` holds each row's group, in rising order. No value may be null.
"""

import itertools
from decimal import MAX_PREC, Context, Decimal

import polars as pl

from pykettle.values.columns import changes
from pykettle.values.types import Type

_EXACT = Context(prec=MAX_PREC)
_DECIMAL_DIGITS = 38


def group_ends(groups: pl.Series) -> pl.Series:
    """True for the last row of each group."""
    return pl.concat([changes(groups), pl.Series([True])], rechunk=True).head(len(groups))


def group_sums(values: pl.Series, groups: pl.Series, type: Type) -> pl.Series:
    """One sum for each group that has a row."""
    if type is Type.NUMBER:
        import numpy as np

        numbers = groups.rle_id()
        sums = np.full(numbers[-1] + 1 if len(numbers) else 0, -0.0)
        with np.errstate(all="ignore"):
            np.add.at(sums, numbers.to_numpy(), values.to_numpy())
        return pl.Series(sums)
    if type is Type.INTEGER:
        totals = values.cum_sum().filter(group_ends(groups))
        return totals - totals.shift(fill_value=0)
    if (decimals := _decimals(values)) is None:
        return _running_exactly(values, groups).filter(group_ends(groups))
    scales = _by_group(_scales(values), groups, pl.col("value").max())
    return _texts(_by_group(decimals, groups, pl.col("value").sum()), scales)


def running_sums(values: pl.Series, groups: pl.Series, type: Type) -> pl.Series:
    """For each row, the sum of its group up to and with that row."""
    if type is not Type.BIGNUMBER:
        return _over_group(values, groups, pl.col("value").cum_sum())
    if (decimals := _decimals(values)) is None:
        return _running_exactly(values, groups)
    scales = _over_group(_scales(values), groups, pl.col("value").cum_max())
    return _texts(_over_group(decimals, groups, pl.col("value").cum_sum()), scales)


def _by_group(values: pl.Series, groups: pl.Series, total: pl.Expr) -> pl.Series:
    return pl.DataFrame({"group": groups, "value": values}).group_by("group", maintain_order=True).agg(total)["value"]


def _over_group(values: pl.Series, groups: pl.Series, running: pl.Expr) -> pl.Series:
    return pl.DataFrame({"group": groups, "value": values}).select(running.over("group")).to_series()


def _scales(texts: pl.Series) -> pl.Series:
    return (texts.str.len_bytes() - texts.str.find(".", literal=True) - 1).fill_null(0)


def _decimals(texts: pl.Series) -> pl.Series | None:
    """BigNumbers as Polars' Decimals, if no sum of them can overflow."""
    scales = _scales(texts)
    scale, whole = (max(lengths.top_k(1), default=0) for lengths in (scales, texts.str.len_bytes() - scales))
    fits = whole + scale + len(str(len(texts))) <= _DECIMAL_DIGITS
    return texts.cast(pl.Decimal(_DECIMAL_DIGITS, scale)) if fits else None


def _texts(decimals: pl.Series, scales: pl.Series) -> pl.Series:
    """A sum has as many decimals as the longest of its own terms."""
    texts = decimals.cast(pl.String)
    return texts.str.head(texts.str.len_bytes() - (_scales(texts) - scales)).str.strip_suffix(".")


def _running_exactly(texts: pl.Series, groups: pl.Series) -> pl.Series:
    sums = []
    for _, rows in itertools.groupby(zip(groups, texts, strict=True), lambda row: row[0]):
        sums += [f"{total:f}" for total in itertools.accumulate((Decimal(text) for _, text in rows), _EXACT.add)]
    return pl.Series(sums, dtype=pl.String)
