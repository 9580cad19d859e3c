"""Putting the rows of several streams side by side."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from pykettle.engine.spool import Spool
from pykettle.errors import KettleError
from pykettle.values import Batch, Layout


def joined_layout(layouts: Iterable[Layout]) -> Layout:
    return Layout().add(*(field for layout in layouts for field in layout))


def side_by_side(layout: Layout, batches: Sequence[Batch]) -> Batch:
    return Batch.of(layout, (column for batch in batches for column in batch.frame.iter_columns()), batches[0].size)


def null_rows(layout: Layout, size: int) -> Batch:
    return Batch.of(layout, (pl.Series(dtype=dtype).clear(size) for dtype in layout.dtypes), size)


def rows_or_nulls(batch: Batch, positions: pl.Series) -> Batch:
    """The rows at these positions, and a row of nulls for a null position."""
    return batch.take(positions) if positions.count() else null_rows(batch.layout, len(positions))


def product(outer: Iterable[list[Batch]], inner: Spool, size: int) -> Iterator[list[Batch]]:
    """Each outer row with each inner row in turn. A list holds batches that lie side by side."""
    if inner.rows > size:
        for batches in outer:
            for row in range(batches[0].size):
                for block in inner:
                    same = pl.repeat(row, block.size, eager=True)
                    yield [*(batch.take(same) for batch in batches), block]
    elif inner.rows:
        whole = Batch.concat(list(inner))
        for batches in outer:
            total = batches[0].size * whole.size
            for start in range(0, total, size):
                pairs = pl.int_range(start, min(start + size, total), eager=True)
                yield [*(batch.take(pairs // whole.size) for batch in batches), whole.take(pairs % whole.size)]


def require_same_fields(first: Layout, first_name: str, second: Layout, second_name: str) -> None:
    ours, theirs = ([(field.name.lower(), field.type) for field in layout] for layout in (first, second))
    if ours != theirs:
        raise KettleError(
            f"both streams must have the same fields in the same order, "
            f"but [{first_name}] has {first} and [{second_name}] has {second}"
        )
