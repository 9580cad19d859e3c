import polars as pl

from pykettle.engine import setting, step
from pykettle.engine.spool import bytes_of_frame
from pykettle.steps.groups.duplicates import DuplicatesStep
from pykettle.steps.joins.key_index import KeyIndex
from pykettle.steps.order.runs import Runs
from pykettle.steps.order.sorter import Sorter
from pykettle.values import Batch, Field, Layout, Type
from pykettle.values.compare import ExactKeys, Keys


@step("UniqueRowsByHashSet")
class UniqueRowsByHashSet(DuplicatesStep):
    """Keeps the first of the rows that are equal in these fields, wherever they are; with no fields, in all.

    It always compares the values, so two rows that only share a hash code are both kept.
    """

    fields: list[str] = setting("fields/field/name", role="input_field")
    store_values: bool = setting("store_values")  # then empty text differs from null

    error_code = "UNRH001"

    def prepare(self, incoming: Layout) -> None:
        self._keys = ExactKeys(incoming, self.fields or range(len(incoming)), empty_is_null=not self.store_values)
        self._seen: list[KeyIndex] = []  # each several times the size of the next
        self._room = self.memory_budget // 4  # the rest is for the indexes, and for the sorters
        # Once there is no more room, rows are numbered and sorted by key, and at the end sorted back.
        self._numbered = Layout([*incoming, Field("row", Type.INTEGER), Field("is new", Type.BOOLEAN)])
        self._late = Sorter(self, self._keys, self.memory_budget // 4)
        self._late_rows = 0

    def consume(self, batch: Batch) -> None:
        keys = self._keys.of(batch)
        is_new = keys.select(pl.struct(pl.all()).is_first_distinct()).to_series()
        for index in self._seen:
            is_new &= index.find(keys).is_null()
        if self._room >= 0:
            self._remember(keys.filter(is_new))
            self._send(batch, is_new)
        else:
            numbers = pl.int_range(self._late_rows, self._late_rows + batch.size, eager=True)
            self._late.add(batch.extended(self._numbered, [numbers, is_new]))
            self._late_rows += batch.size

    def _remember(self, keys: pl.DataFrame) -> None:
        if keys.height:
            self._room -= bytes_of_frame(keys)
            while self._seen and self._seen[-1].keys.height < 4 * keys.height:
                keys = pl.concat([self._seen.pop().keys, keys], rechunk=True)
            self._seen.append(KeyIndex(keys))

    def finish(self) -> None:
        if not self.counters.read:
            return
        self._seen.clear()
        runs, by_number = Runs(self._keys), Sorter(self, Keys(self._numbered, [-2]), self.memory_budget // 2)
        for rows in self._late.drain():
            by_number.add(rows.replaced(self._numbered, {len(self._numbered) - 1: rows.raw(-1) & runs.starts(rows)}))
        for rows in by_number.drain():
            self._send(rows.select(range(len(self.incoming)), self.incoming), rows.raw(-1))

    def _send(self, batch: Batch, is_new: pl.Series) -> None:
        self.emit(batch.filter(is_new))
        self.drop(batch, ~is_new, self.fields)
        self.counters.rejected += batch.size - int(is_new.sum())  # even those that the error hop has counted
