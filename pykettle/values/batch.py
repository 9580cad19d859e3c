"""Rows in bulk: what moves between steps."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from pykettle.values.columns import only
from pykettle.values.convert import convert, is_null
from pykettle.values.layout import Layout
from pykettle.values.types import Type

Row = Sequence[Any]  # values as they are stored: see types.py


class Batch:
    """An immutable Polars frame with Kettle's layout.

    The frame's columns are named by position ("0", "1", ...), since Kettle's names may repeat or be `*`.
    """

    __slots__ = ("frame", "layout")

    def __init__(self, layout: Layout, frame: pl.DataFrame) -> None:
        self.layout, self.frame = layout, frame

    @classmethod
    def of(cls, layout: Layout, columns: Iterable[pl.Series], size: int = 0) -> "Batch":
        """A batch of these columns. `size` counts only when there are none, as rows may have no fields."""
        named = [column.alias(str(position)) for position, column in enumerate(columns)]
        frame = pl.DataFrame(named) if named else pl.DataFrame(height=size)
        if frame.dtypes != layout.dtypes:
            raise TypeError(f"columns of {frame.dtypes} do not store {layout}")
        return cls(layout, frame)

    @classmethod
    def from_rows(cls, layout: Layout, rows: Sequence[Row]) -> "Batch":
        columns = zip(*rows, strict=True) if rows else [()] * len(layout)
        series = (pl.Series(values, dtype=dtype) for values, dtype in zip(columns, layout.dtypes, strict=True))
        return cls.of(layout, series, len(rows))

    @classmethod
    def concat(cls, batches: Sequence["Batch"]) -> "Batch":
        """One batch from several of the same layout."""
        first = batches[0]
        return first if len(batches) == 1 else cls(first.layout, pl.concat(b.frame for b in batches).rechunk())

    @property
    def size(self) -> int:
        return self.frame.height

    def __repr__(self) -> str:
        return f"Batch({self.size} rows of {self.layout})"

    def raw(self, field: int | str) -> pl.Series:
        """A column as it is stored, which for a lazy field is text. For passing it on unread."""
        return self.frame.to_series(self.layout.index(field))

    def column(self, field: int | str, type: Type | None = None) -> pl.Series:
        """A field's values; given a type, converted as Kettle's getString, getInteger and so on do."""
        column, source = self.raw(field), self.layout[field]
        if source.stored_as:
            if source.type in (Type.STRING, Type.BINARY):  # an empty cell is stored as empty text
                column = only(column, ~is_null(column, source.stored_as))
            column = convert(column, source.stored_as, source.type)
        return convert(column, source, type) if type else column

    def text(self, field: int | str) -> pl.Series:
        return self.column(field, Type.STRING)

    def converted(self) -> "Batch":
        """The same rows with no lazy field."""
        if not self.layout.is_lazy:
            return self
        return Batch.of(self.layout.converted, map(self.column, range(len(self.layout))))

    def rows(self) -> list[tuple[Any, ...]]:
        return self.converted().frame.rows()

    def constant(self, value: Any, type: Type) -> pl.Series:
        """A column that has this value in each of the batch's rows."""
        return pl.Series([value], dtype=type.dtype).new_from_index(0, self.size)

    def extended(self, layout: Layout, columns: Iterable[pl.Series]) -> "Batch":
        """With more columns at the end; `layout` describes them all."""
        return Batch.of(layout, [*self.frame.get_columns(), *columns], self.size)

    def replaced(self, layout: Layout, columns: Mapping[int, pl.Series]) -> "Batch":
        """With these columns at these positions of `layout`, which may lie beyond the present end."""
        merged = (columns[at] if at in columns else self.raw(at) for at in range(len(layout)))
        return Batch.of(layout, merged, self.size)

    def select(self, positions: Sequence[int], layout: Layout | None = None) -> "Batch":
        layout = Layout(self.layout[at] for at in positions) if layout is None else layout
        return Batch.of(layout, map(self.raw, positions), self.size)

    def filter(self, keep: pl.Series) -> "Batch":
        return Batch(self.layout, self.frame.filter(keep))

    def take(self, rows: pl.Series | Sequence[int]) -> "Batch":
        return Batch(self.layout, self.frame[rows if isinstance(rows, pl.Series) else pl.Series(rows, dtype=pl.UInt32)])

    def slice(self, start: int, size: int | None = None) -> "Batch":
        return Batch(self.layout, self.frame.slice(start, size))

    def split(self, size: int) -> Iterator["Batch"]:
        for start in range(0, self.size, size):
            yield self if size >= self.size else self.slice(start, size)
