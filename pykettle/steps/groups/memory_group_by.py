from dataclasses import replace

import polars as pl

from pykettle.engine import StreamStep, setting, step
from pykettle.steps.groups import folds
from pykettle.steps.groups.aggregates import COUNTS, SUMS, Aggregate, Function, gives_row_for_none
from pykettle.steps.groups.group_by import GroupField
from pykettle.steps.groups.grouper import ALL_NULLS_ARE_ZERO, MIN_NULL_IS_VALUED, Grouper, Groups, is_on, zeroed
from pykettle.steps.order.sorter import Sorter
from pykettle.values import Batch, Field, Layout, Type
from pykettle.values.compare import ExactKeys, Keys
from pykettle.values.hashes import hash_map_bucket, java_hash, row_hash

_SUMS_ARE_NUMBERS = "KETTLE_COMPATIBILITY_MEMORY_GROUP_BY_SUM_AVERAGE_RETURN_NUMBER_TYPE"
_FIRST_CAPACITY = 5000
_ROW, _BUCKET = Field("row", Type.INTEGER), Field("bucket", Type.INTEGER)


@step("MemoryGroupBy")
class MemoryGroupBy(StreamStep):
    """Aggregates rows with equal group fields, wherever they are. The groups come in the order of Java's HashMap."""

    group: list[GroupField] = setting("group/field", inject="FIELDS")
    aggregates: list[Aggregate] = setting("fields/field", inject="AGGREGATES")
    give_back_row: bool | None = setting("give_back_row", inject="ALWAYSGIVINGBACKONEROW")

    def layout(self, incoming: Layout) -> Layout:
        keys = (incoming[each.name].converted for each in self.group)
        return Layout().add(*keys, *(self._field(each, incoming) for each in self.aggregates))

    def _field(self, aggregate: Aggregate, incoming: Layout) -> Field:
        field = aggregate.field(incoming)
        if aggregate.function not in SUMS:
            return field
        subject = incoming[aggregate.subject].converted
        is_alike = subject.type.is_numeric and not is_on(self, _SUMS_ARE_NUMBERS)
        return subject.with_(name=field.name) if is_alike else field.with_(type=Type.NUMBER)

    def _fold(self, aggregate: Aggregate, rows: Layout) -> folds.Fold:
        """Unlike Group by, it takes empty text for null, and a descending sort turns its minimum and maximum round."""
        null_is_valued = is_on(self, MIN_NULL_IS_VALUED)
        match fold := aggregate.fold(rows, self._field(aggregate, rows), null_is_valued):
            case folds.CountDistinct():
                return replace(fold, default=0)
            case folds.Pick():
                return replace(fold, skips_empty=fold.skips_null)
            case folds.Extreme():
                skips = aggregate.function is Function.MIN and not null_is_valued
                return replace(
                    fold, greatest=fold.greatest != fold.field.descending, skips_null=False, skips_empty=skips
                )
        return fold

    def prepare(self, incoming: Layout) -> None:
        """Only the fields that count are sorted, with each row's number, and then folded as in Group by."""
        subjects = [each.subject for each in self.aggregates if each.function is not Function.COUNT_ANY]
        self._kept = sorted({incoming.index(name) for name in [*(each.name for each in self.group), *subjects]})
        self._rows = Layout([*(incoming[at].converted for at in self._kept), _ROW])
        self._keys = ExactKeys(self._rows, (each.name for each in self.group))
        firsts = [folds.Pick(at, self._rows[at]) for at in self._keys.positions]
        its_folds = [*firsts, *(self._fold(each, self._rows) for each in self.aggregates), folds.Pick(-1, _ROW)]
        self._grouper = Grouper(self._keys, its_folds, nulls_are_zero=False)
        self._by_key = Sorter(self, self._keys, self.memory_budget // 2)
        self._groups = self.spool(self.memory_budget // 4)
        self._count = 0

    def consume(self, batch: Batch) -> None:
        self.attempt(self._add, batch)

    def _add(self, batch: Batch) -> None:
        numbers = pl.int_range(self._count, self._count + batch.size, eager=True)
        rows = Batch.of(self._rows, [*map(batch.column, self._kept), numbers])
        self._count += batch.size
        if self.group:
            self._by_key.add(rows)
        else:
            self._grouper.add(rows)

    def finish(self) -> None:
        if self.counters.read:
            for rows in self._by_key.drain():
                self._keep(self._grouper.add(rows))
            self._keep(self._grouper.finish())
            self._emit_in_hash_order()
        elif gives_row_for_none(self.give_back_row, self.aggregates):
            row = [None] * len(self.group) + [0 if each.function in COUNTS else None for each in self.aggregates]
            self.emit(Batch.from_rows(self.layout(self.input.layout), [row]))

    def _keep(self, groups: Groups | None) -> None:
        self.stop.check()
        if groups:
            *columns, first_rows = groups.results
            if is_on(self, ALL_NULLS_ARE_ZERO):
                for at in range(len(self.group), len(columns)):
                    columns[at] = zeroed(columns[at], self.outgoing[at])
            self._groups.append(Batch.of(Layout([*self.outgoing, _ROW]), [*columns, first_rows]))

    def _emit_in_hash_order(self) -> None:
        layout, count = Layout([*self.outgoing, _ROW, _BUCKET]), self._groups.rows
        sorter = Sorter(self, Keys(layout, [-1, -2]), self.memory_budget // 2)
        for groups in self._groups.drain():
            hashes = row_hash(
                (java_hash(groups.raw(at), layout[at].type) for at in range(len(self.group))), groups.size
            )
            sorter.add(groups.extended(layout, [hash_map_bucket(hashes, count, _FIRST_CAPACITY)]))
        for groups in sorter.drain():
            self.emit(groups.select(range(len(self.outgoing)), self.outgoing))
