import itertools
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

import polars as pl

from pykettle.engine import Settings, Step, setting, step
from pykettle.engine.spool import bytes_of
from pykettle.errors import KettleError
from pykettle.steps.condition import compatible_text
from pykettle.steps.joins.key_index import KeyIndex
from pykettle.steps.joins.pairing import null_rows, side_by_side
from pykettle.steps.order.cursor import Cursor
from pykettle.steps.order.runs import run_starts
from pykettle.steps.order.sorter import Sorter
from pykettle.values import BadValue, Batch, Field, Layout, Type, convert_value, parse_value
from pykettle.values.compare import ExactKeys, Keys
from pykettle.values.locales import java_locale


class LookupKey(Settings):
    field: str = setting("name", role="input_field", inject="KEY_STREAM")
    lookup_field: str = setting("field", inject="KEY_LOOKUP")


class LookupValue(Settings):
    field: str = setting("name", inject="RETRIEVE_VALUE")
    rename: str = setting("rename", inject="RETRIEVE_VALUE_NAME")
    default: str = setting("default", inject="RETRIEVE_VALUE_DEFAULT")
    type: Type = setting("type", inject="RETRIEVE_DEFAULT_TYPE")

    def default_for(self, field: Field) -> Any:
        """The default is read as its own type, and is null if it cannot be."""
        with suppress(ValueError, ArithmeticError, BadValue):
            return convert_value(self._read_default(), Field(field.name, self.type), field.type)

    def _read_default(self) -> Any:
        match self.type:
            case Type.BOOLEAN:
                return self.default.upper() in ("Y", "TRUE")
            case Type.NUMBER:
                return float(self.default.strip().rstrip("dDfF"))
            case Type.INTEGER | Type.BIGNUMBER if self.default != self.default.strip():
                return None
            case Type.INTEGER:
                return number if -(2**63) <= (number := int(self.default)) < 2**63 else None
            case Type.BIGNUMBER:
                return f"{big:f}" if (big := Decimal(self.default)).is_finite() else None
            case Type.DATE:
                return parse_value(self.default, Field("", Type.DATE, mask=java_locale().date_mask, lenient_date=True))
            case Type.STRING:
                return self.default or None
        if self.default.strip():
            raise KettleError(f"the value {self.field!r} has a default, which the type {self.type.value} cannot have")
        return None


@step("StreamLookup")
class StreamLookup(Step):
    """Adds values from the row of another stream that has the same keys. Of several such rows, the last counts."""

    lookup_step: str = setting("from", role="info_step")
    keys: list[LookupKey] = setting("lookup/key")
    values: list[LookupValue] = setting("lookup/value")
    # Kettle's ways to hold the rows differ in what they take as equal.
    preserve_memory: bool = setting("preserve_memory", inject="PRESERVE_MEMORY")
    sorted_list: bool = setting("sorted_list", inject="SORTED_LIST")
    integer_pair: bool = setting("integer_pair", inject="INTEGER_PAIR")

    ignores = ("input_sorted",)

    def layout(self, incoming: Layout) -> Layout:
        lookup = self.stream(self.lookup_step).declared_layout()
        return incoming.add(
            *(lookup[each.field].converted.with_(name=each.rename or each.field) for each in self.values)
        )

    def process(self) -> None:
        if not self.lookup_step:
            raise KettleError("no step to look values up in is named")
        lookup = self.stream(self.lookup_step)
        if not lookup.peek():
            self._give_defaults()
            return
        # A row of the table has the keys, then the values.
        positions = [
            lookup.layout.index(name)
            for name in (*(k.lookup_field for k in self.keys), *(v.field for v in self.values))
        ]
        self._table = Layout(lookup.layout[at].converted for at in positions)
        self._keys = self._choose_keys()
        rows = (batch.select(positions).converted() for batch in lookup)
        held, room = [], self.memory_budget // 3  # the rest is for the index and for building it
        while room >= 0 and (batch := next(rows, None)):
            held.append(batch)
            room -= bytes_of(batch)
        if room < 0:
            self._look_up_by_sorting(itertools.chain((held.pop(0) for _ in range(len(held))), rows))
        else:
            self._look_up_in_memory(Batch.concat(held))

    def _choose_keys(self) -> Keys:
        fields = range(len(self.keys))
        if self.preserve_memory and self.sorted_list:
            return Keys(self._table, fields)
        is_pair = len(self.keys) == 1 and [field.type for field in self._table] == [Type.INTEGER] * 2
        if self.preserve_memory and self.integer_pair and not is_pair:
            raise KettleError("the integer pair option needs one Integer key and one Integer value")
        return ExactKeys(self._table, fields, empty_is_null=not self.preserve_memory)

    def _prepare(self, outgoing: Layout) -> None:
        self.outgoing = outgoing
        for key in self.keys:
            self.input.layout.index(key.field)
        added = outgoing.fields[len(self.input.layout) :]
        self._defaults = [
            pl.Series([each.default_for(field)], dtype=field.dtype)
            for each, field in zip(self.values, added, strict=True)
        ]

    def _give_defaults(self) -> None:
        """With no lookup rows, the values have the types of their defaults."""
        if self.input.peek():
            self._prepare(self.input.layout.add(*(Field(v.rename or v.field, v.type) for v in self.values)))
        for batch in self.input:
            self.emit(batch.extended(self.outgoing, (each.new_from_index(0, batch.size) for each in self._defaults)))

    def _main_rows(self) -> Iterator[Batch]:
        if self.input.peek():
            self._prepare(self.layout(self.input.layout))
            if not self.keys:
                raise KettleError("no key to look up by is named")
        return iter(self.input)

    def _sought(self, batch: Batch) -> Batch:
        """The rows' keys, in the types of the lookup stream."""
        columns = []
        for key, like in zip(self.keys, self._table, strict=False):
            field = batch.layout[key.field]
            if field.type is like.type:
                columns.append(batch.column(key.field))
            elif like.type is Type.STRING:
                columns.append(compatible_text(batch.column(key.field), field))
            else:
                columns.append(batch.column(key.field, like.type))
        return Batch.of(Layout(self._table.fields[: len(columns)]), columns)

    def _values_at(self, table: Batch, rows: pl.Series) -> list[pl.Series]:
        found = rows.is_not_null()
        columns = (table.raw(at).gather(rows) for at in range(len(self.keys), len(self._table)))
        return [column.zip_with(found, default) for column, default in zip(columns, self._defaults, strict=True)]

    def _look_up_in_memory(self, table: Batch) -> None:
        index = KeyIndex(self._keys.of(table))

        def look_up(batch: Batch) -> None:
            rows = index.find(self._keys.of(self._sought(batch)))
            self.emit(batch.extended(self.outgoing, self._values_at(table, rows)))

        for batch in self._main_rows():
            self.attempt(look_up, batch)

    def _look_up_by_sorting(self, table: Iterator[Batch]) -> None:
        """Sorts the keys sought, which are numbered, in among the table's rows; then sorts the answers back."""
        share, number = self.memory_budget // 3, Field("row", Type.INTEGER)
        mixed = Layout([*self._table, number])
        by_key, main = Sorter(self, self._keys, share), self.spool(share)
        for batch in table:
            by_key.add(batch.extended(mixed, [batch.constant(None, Type.INTEGER)]))
        for batch in self._main_rows():
            blanks = null_rows(Layout(self._table.fields[len(self.keys) :]), batch.size)
            numbers = Batch.of(Layout([number]), [pl.int_range(main.rows, main.rows + batch.size, eager=True)])
            by_key.add(side_by_side(mixed, [self._sought(batch), blanks, numbers]))
            main.append(batch)
        if not main.rows:
            return
        answers = Layout([number, *mixed.fields[len(self.keys) : -1]])
        by_number = Sorter(self, Keys(answers, [0]), share)
        latest = null_rows(mixed, 0)
        for batch in by_key.drain():
            rows = Batch.concat([latest, batch])
            numbers_sought, places = rows.raw(-1), pl.int_range(rows.size, eager=True)
            is_sought = numbers_sought.is_not_null()
            source = places.set(is_sought, None).forward_fill()
            run_start = places.set(~run_starts(self._keys.of(rows)), None).forward_fill()
            found = source.set((source < run_start).fill_null(False), None).filter(is_sought)
            by_number.add(Batch.of(answers, [numbers_sought.drop_nulls(), *self._values_at(rows, found)]))
            latest = latest if source[-1] is None else rows.take([source[-1]])
        cursor = Cursor(by_number.drain(), Keys(answers, []))
        for batch in main.drain():
            cursor.fill(batch.size)
            self.emit(batch.extended(self.outgoing, cursor.take(batch.size)[0].frame.get_columns()[1:]))
