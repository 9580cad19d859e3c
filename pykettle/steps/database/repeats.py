"""Rows of one batch that may mean the same row of a table."""

from collections.abc import Sequence

import polars as pl

from pykettle.db import Key, Table
from pykettle.errors import KettleError
from pykettle.values import Batch, Field, Layout, Type

# Text that every collation tells apart just where `likeness` does, and that a column stores as it is.
_PLAIN_TEXT = r"^[ -~\p{Han}]*[!-~\p{Han}]$"


class Entangled(KettleError):
    """Rows that were taken together turn out to affect each other, so fewer must be."""


def are_doubtful(keys: Batch, columns: Layout) -> bool:
    """Whether only the server can tell which of these keys its collation equates, or its columns round."""
    return not all(
        field.type is column.type
        and (
            field.type is Type.INTEGER
            or (field.type is Type.STRING and keys.column(at).str.contains(_PLAIN_TEXT).all())
        )
        for at, (field, column) in enumerate(zip(keys.layout, columns, strict=True))
    )


def lost_keys(table: Table, keys: Sequence[Key], inserted: Batch) -> pl.Series:
    """Which new keys do not find their own row, as when its column has rounded them. None may find two."""
    positions, _ = table.match([keys[0].column], keys, inserted, limit=2)
    if positions.n_unique() < len(positions):
        raise Entangled
    return ~pl.int_range(inserted.size, eager=True).is_in(positions.implode())


def has_null(keys: Batch) -> pl.Series:
    return keys.frame.select(pl.any_horizontal(pl.all().is_null())).to_series()


def likeness(keys: Batch, columns: Layout) -> pl.DataFrame:
    """Values that are equal wherever a server might call the keys equal, once they are in these columns."""
    alike = [_alike(keys.raw(at), field.type, columns[at]).alias(str(at)) for at, field in enumerate(keys.layout)]
    return pl.DataFrame(alike or [keys.constant(0, Type.INTEGER)])


def _alike(values: pl.Series, own: Type, column: Field) -> pl.Series:
    if own is Type.STRING and not column.type.is_numeric:
        if (values.str.len_bytes() != values.str.len_chars()).any():
            # To some of MySQL's collations ß is s, to others ss, and all characters beyond 16 bits are one.
            has_sharp_s = values.str.contains("ß", literal=True).any()
            values = values.str.normalize("NFKD").str.replace_all(r"[\x{10000}-\x{10FFFF}]", "\ufffd")
            values = values.str.replace_all("[ßsS]+", "s") if has_sharp_s else values
        return values.str.to_uppercase().str.replace_all(r"[\p{M}\p{C}\s]", "")
    if own in (Type.STRING, Type.BIGNUMBER):
        own, values = Type.NUMBER, values.str.strip_chars().cast(pl.Float64, strict=False)
    if own is Type.NUMBER and column.type.is_numeric and 0 <= column.precision <= 15:
        return values.round(column.precision, "half_away_from_zero")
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


def independent_rows(keys: Batch, columns: Layout, repeats_allowed: bool) -> tuple[int, pl.Series | None]:
    """How many of the first rows can be planned together, and for those that repeat a key exactly, `earlier`."""
    before = earlier(likeness(keys, columns)) if keys.size > 1 else None
    if before is None:
        return keys.size, None
    exactly = earlier(keys.frame) if repeats_allowed and len(keys.layout) else None
    if exactly is None:
        return first_true(before.is_not_null()), None
    size = first_true(before.ne_missing(exactly))
    return size, exactly.head(size)
