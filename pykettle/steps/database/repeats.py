"""Rows of one batch that may mean the same row of a table."""

from collections.abc import Sequence

import polars as pl

from pykettle.db import Key, Table
from pykettle.errors import KettleError
from pykettle.values import Batch, Type


class Entangled(KettleError):
    """Rows that were taken together turn out to affect each other, so fewer must be."""


def require_single_matches(table: Table, keys: Sequence[Key], inserted: Batch) -> None:
    """Only the server knows which texts its collation equates, and what it rounds: no new key may match twice."""
    if inserted.size:
        positions, _ = table.match([keys[0].column], keys, inserted, limit=2)
        if positions.n_unique() < len(positions):
            raise Entangled


def likeness(keys: Batch, columns: Sequence[Type]) -> pl.DataFrame:
    """Values that are equal wherever a server might call the keys equal, for columns of these types."""
    alike = [_alike(keys.raw(at), field.type, columns[at]).alias(str(at)) for at, field in enumerate(keys.layout)]
    return pl.DataFrame(alike or [keys.constant(0, Type.INTEGER)])


def _alike(values: pl.Series, own: Type, column: Type) -> pl.Series:
    if own is Type.STRING and not column.is_numeric:
        return values.str.normalize("NFKD").str.to_uppercase().str.replace_all(r"[\p{M}\p{C}\s]", "")
    if own in (Type.STRING, Type.BIGNUMBER):
        return values.str.strip_chars().cast(pl.Float64, strict=False)
    return values


def earlier(keys: pl.DataFrame) -> pl.Series | None:
    """For each row, the position of the last one before it with the same values, or null. None if all differ."""
    if keys.height < 2 or keys.n_unique() == keys.height:
        return None
    return keys.with_row_index("row").select(pl.col("row").shift().over(keys.columns)).to_series()


def first_alike(keys: pl.DataFrame) -> pl.Series:
    """For each row, the position of the first with the same values."""
    return keys.with_row_index("row").select(pl.col("row").first().over(keys.columns)).to_series()


def first_true(flags: pl.Series) -> int:
    """The position of the first, or the length if there is none."""
    found = flags.arg_true()
    return found[0] if len(found) else len(flags)


def independent_rows(keys: Batch, columns: Sequence[Type], repeats_allowed: bool) -> tuple[int, pl.Series | None]:
    """How many of the first rows can be planned together, and for those that repeat a key exactly, `earlier`."""
    before = earlier(likeness(keys, columns)) if keys.size > 1 else None
    if before is None:
        return keys.size, None
    exactly = earlier(keys.frame) if repeats_allowed and len(keys.layout) else None
    if exactly is None:
        return first_true(before.is_not_null()), None
    size = first_true(before.ne_missing(exactly))
    return size, exactly.head(size)
