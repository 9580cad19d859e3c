"""A table read whole, and matched by Kettle's comparison rather than the server's: case counts, and null is a value."""

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import polars as pl

from pykettle.db import Key
from pykettle.values import Batch, is_null
from pykettle.values.compare import compare, sort_key

_MOST_PAIRS = 2_000_000
_HOLDS: dict[str, Callable[[Any, int], Any]] = {
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class LoadedTable:
    def __init__(self, keys: Sequence[Key], rows: Batch) -> None:
        """The rows start with a column for each key."""
        self.rows = rows
        self._equal: list[tuple[int, int]] = []  # a column, and the value that it is compared with
        self._tests: list[tuple[int, int, str]] = []
        kept, value = pl.repeat(True, rows.size, eager=True), 0
        for at, key in enumerate(keys):
            if not key.marks:
                kept &= is_null(rows.raw(at), rows.layout[at]) == (key.comparator == "IS NULL")
            elif key.is_equality:
                self._equal.append((at, value))
            elif key.comparator == "BETWEEN":
                self._tests += [(at, value, ">="), (at, value + 1, "<=")]
            else:
                self._tests.append((at, value, key.comparator))
            value += key.marks
        self._index = self._keyed(rows, [at for at, _ in self._equal], "row").filter(kept)
        self._names = self._index.columns[1:]
        self._most_alike = self._index.group_by(self._names).len()["len"].max() or 1

    @staticmethod
    def can_match(keys: Sequence[Key]) -> bool:
        return all(key.marks != 1 or key.is_equality or key.comparator in _HOLDS for key in keys)

    def _keyed(self, batch: Batch, positions: list[int], index: str) -> pl.DataFrame:
        likes = (self.rows.layout[at] for at, _ in self._equal)
        keys = [sort_key(batch.column(at), batch.layout[at], like) for at, like in zip(positions, likes, strict=True)]
        keys = keys or [pl.repeat(0, batch.size, eager=True)]
        return pl.DataFrame([key.alias(str(at)) for at, key in enumerate(keys)]).with_row_index(index)

    def pairs(self, values: Batch) -> Iterator[pl.DataFrame]:
        """The `position` of each row of values with each `row` that it matches, in order, in one part or more."""
        asked = self._keyed(values, [at for _, at in self._equal], "position")
        assert isinstance(self._most_alike, int)
        for part in asked.iter_slices(max(_MOST_PAIRS // self._most_alike, 1)) if values.size else [asked]:
            pairs = part.join(self._index, on=self._names, nulls_equal=True, maintain_order="left_right")
            pairs = pairs.select("position", "row")
            for column, value, comparator in self._tests:
                stored, given = (
                    self.rows.raw(column).gather(pairs["row"]),
                    values.column(value).gather(pairs["position"]),
                )
                pairs = pairs.filter(
                    _HOLDS[comparator](compare(stored, self.rows.layout[column], given, values.layout[value]), 0)
                )
            yield pairs

    def first_matches(self, values: Batch) -> tuple[pl.Series, Batch]:
        pairs = pl.concat(part.filter(part["position"].is_first_distinct()) for part in self.pairs(values))
        return pairs["position"], self.rows.take(pairs["row"])
