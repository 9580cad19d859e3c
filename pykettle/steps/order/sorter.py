"""A stable sort of any number of rows within a step's memory budget."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cmp_to_key

import polars as pl

from pykettle.engine import Step
from pykettle.engine.spool import Spool, bytes_of
from pykettle.steps.order.cursor import Cursor
from pykettle.values import Batch
from pykettle.values.compare import Keys

_WORK_BYTES = 24  # what sorting takes for each key of each row
_WIDEST_MERGE = 64


class Sorter:
    """Rows beyond the budget go to disk as sorted parts, which are merged at the end."""

    def __init__(self, step: Step, keys: Keys, budget: int | None = None) -> None:
        self._step, self._keys = step, keys
        self._budget = step.memory_budget if budget is None else budget
        self._held: list[Batch] = []
        self._held_keys: list[pl.DataFrame] = []
        self._bytes = 0
        self._parts: list[tuple[int, Spool]] = []  # each with the number of merges that made it
        self._part_rows = 0

    def add(self, batch: Batch) -> None:
        if not batch.size:
            return
        keys = self._keys.of(batch)
        self._held.append(batch)
        self._held_keys.append(keys)
        self._bytes += bytes_of(batch) + _WORK_BYTES * keys.width * keys.height
        if self._bytes > self._budget:
            self._spill()

    def drain(self) -> Iterator[Batch]:
        """The rows in order. The sorter can then be filled again."""
        if not self._parts:
            return self._sort_held()
        parts, self._parts = self._parts, []
        return self._merged([*(part.drain() for _, part in parts), self._sort_held()])

    def _sort_held(self) -> Iterator[Batch]:
        if not self._held:
            return iter(())
        order = self._keys.order(pl.concat(self._held_keys, rechunk=True))
        self._held_keys = []
        layout, columns = self._held[0].layout, list(zip(*(each.frame for each in self._held), strict=True))
        self._held, self._bytes = [], 0
        # A column at a time, so that the rows are never held twice.
        rows = Batch.of(layout, [pl.concat(columns.pop(0), rechunk=True) for _ in layout], len(order))
        size = max(self._step.batch_rows(rows.layout), 1000)
        return (rows.take(order.slice(start, size)) for start in range(0, rows.size, size))

    def _spill(self) -> None:
        self._part_rows = sum(each.size for each in self._held)
        self._write(0, self._sort_held())
        while len(last := self._parts[-_WIDEST_MERGE:]) == _WIDEST_MERGE and last[0][0] == last[-1][0]:
            del self._parts[-_WIDEST_MERGE:]
            self._write(last[0][0] + 1, self._merged([part.drain() for _, part in last]))

    def _write(self, merges: int, batches: Iterable[Batch]) -> None:
        part = self._step.spool(0)
        for batch in batches:
            self._step.stop.check()
            for block in batch.split(self._block_rows(len(self._parts) + 1)):
                part.append(block)
        self._parts.append((merges, part))

    def _block_rows(self, parts: int) -> int:
        """A merge holds a block or two of each part and a sorted copy of them, so more parts have smaller blocks."""
        return max(self._part_rows // min(16 * parts, 4 * _WIDEST_MERGE), 100)

    def _merged(self, parts: list[Iterator[Batch]]) -> Iterator[Batch]:
        return merge_sorted(parts, self._keys, self._block_rows(len(parts)))


def merge_sorted(streams: Sequence[Iterable[Batch]], keys: Keys, block_rows: int) -> Iterator[Batch]:
    """One sorted stream from several of one layout. Of equal rows, those of an earlier stream come first."""
    cursors = [Cursor(stream, keys) for stream in streams]
    rank = cmp_to_key(keys.compare)
    while True:
        for cursor in cursors:
            cursor.fill(block_rows)
        if not (cursors := [cursor for cursor in cursors if cursor.size]):
            return
        # No row that is still unread can come before the least of the last rows read.
        bound, owner = min((rank(cursor.keys.row(-1)), number) for number, cursor in enumerate(cursors))
        taken = []
        for number, cursor in enumerate(cursors):
            search = bisect_right if number <= owner else bisect_left
            taken.append(cursor.take(search(range(cursor.size), bound, key=lambda at: rank(cursor.keys.row(at)))))
        order = keys.order(pl.concat([its_keys for _, its_keys in taken], rechunk=True))
        yield Batch.concat([rows for rows, _ in taken]).take(order)
