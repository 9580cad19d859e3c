import operator
from functools import reduce

import polars as pl

from pykettle.db import Key
from pykettle.db.statements import NULL_SAFE
from pykettle.engine import Settings, setting, step
from pykettle.errors import KettleError
from pykettle.steps.database.base import beside, column_of, distinct, spread
from pykettle.steps.database.repeats import Entangled, are_doubtful, independent_rows, lost_keys
from pykettle.steps.database.technical_keys import TechnicalKeys
from pykettle.steps.database.writer import Plan, WritingStep
from pykettle.values import Batch, Field, Layout, Type
from pykettle.values.hashes import kettle_hash


class CombinationKey(Settings):
    field: str = setting("name", role="input_field", inject="KEY_FIELDS")
    column: str = setting("lookup", inject="KEY_LOOKUP")


@step("CombinationLookup")
class CombinationLookup(WritingStep):
    """Gives the key of a combination of values in a table, inserting the combination if it is new."""

    schema: str = setting("schema", variables=True, inject="SCHEMA_NAME")
    table: str = setting("table", variables=True, role="writes_table", inject="TABLE_NAME")
    commit_size: int = setting("commit", inject="COMMIT_SIZE")
    keys: list[CombinationKey] = setting("fields/key")
    key_column: str = setting("fields/return/name", inject="TECHNICAL_KEY_FIELD")
    key_method: str = setting("fields/return/creation_method", inject="TECHNICAL_KEY_CREATION")
    sequence: str = setting("sequence", variables=True, inject="SEQUENCE_FROM")
    remove_fields: bool = setting("replace", inject="REPLACE_FIELDS")
    use_hash: bool = setting("crc", inject="USE_HASH")
    hash_column: str = setting("crcfield", inject="HASH_FIELD")
    inserted_column: str = setting("last_update_field", inject="LAST_UPDATE_FIELD")
    cache_size: int = setting("cache_size", inject="CACHE_SIZE")
    # These cannot change a result: each batch is looked up at once, and `key_method` decides.
    preload: bool = setting("preloadCache", inject="PRELOAD_CACHE")
    use_autoinc: bool = setting("fields/return/use_autoinc", default=True, inject="AUTO_INC")

    error_code = "CBL001"

    def _kept(self, incoming: Layout) -> list[int]:
        removed = {incoming.find(key.field) for key in self.keys} if self.remove_fields else ()
        return [at for at in range(len(incoming)) if at not in removed]

    def layout(self, incoming: Layout) -> Layout:
        extended = incoming.add(Field(self.key_column, Type.INTEGER, 10, 0))
        return Layout(extended[at] for at in [*self._kept(incoming), len(incoming)])

    def commit_interval(self) -> int:
        return max(self.commit_size, 1)

    def prepare(self, incoming: Layout) -> None:
        if not self.keys:
            raise KettleError("no field is given to look up")
        self._table = self.table_named(self.schema, self.table)
        self._new = TechnicalKeys(self, self._table, self.key_column, self.key_method, (self.schema, self.sequence))
        self._keys = [Key(key.column, NULL_SAFE) for key in self.keys] + [Key(self.hash_column)] * self.use_hash
        self._columns = self._table.layout([key.column for key in self._keys])
        # Combinations that the table cannot find, as its columns rounded them. Kettle's cache still knows them.
        self._lost: pl.DataFrame | None = None

    def _values(self, rows: Batch) -> Batch:
        values = rows.select([rows.layout.index(key.field) for key in self.keys]).converted()
        if self.use_hash:
            hashes = (kettle_hash(values.raw(at), field) for at, field in enumerate(values.layout))
            hash = reduce(operator.xor, hashes).cast(pl.Int64)
            values = beside(values, column_of(Field(self.hash_column, Type.INTEGER), hash))
        return self.database.bound(values)

    def plan(self, rows: Batch) -> Plan:
        """Notes each row's `combination`; `_found` holds their keys."""
        values, repeats = distinct(self._values(rows))
        repeats = pl.int_range(rows.size, eager=True) if repeats is None else repeats
        positions, matches = self._table.match([self.key_column], self._keys, values)
        present, matches = spread(matches, positions, values.size)
        self._found = matches.column(0, Type.INTEGER).clone()
        if self._lost is not None:
            known = values.frame.join(self._lost, values.frame.columns, "left", nulls_equal=True, maintain_order="left")
            self._found, present = known["key"].fill_null(self._found), present | known["key"].is_not_null()
        new = (~present).arg_true()
        if (apart := independent_rows(values.take(new), self._columns, repeats_allowed=False)[0]) < len(new):
            rows = rows.slice(0, (repeats == new[apart]).arg_true()[0])
            repeats = repeats.head(rows.size)
        writes = (repeats.is_first_distinct() & ~present.gather(repeats)).cast(pl.Int64)
        return Plan(rows, pl.DataFrame({"combination": repeats, "writes": writes}))

    def carry_out(self, plan: Plan) -> Batch:
        rows, combinations, new = plan.rows, plan.notes["combination"], plan.notes["writes"] > 0
        if new.any():
            values = inserted = self._values(rows.filter(new))
            columns = [key.column for key in self._keys]
            if self.inserted_column:
                columns.append(self.inserted_column)
                inserted = beside(values, column_of(Field("", Type.DATE), values.constant(self.run.now(), Type.DATE)))
            with self._new.tentatively(rows.size):
                keys = self._new.insert(columns, inserted)
                self._found = self._found.scatter(combinations.filter(new), keys)
                if are_doubtful(values, self._columns):
                    self._verify(values, keys, has_others=not new.all())
        self.counters.input += rows.size
        self.counters.output += int(new.sum())
        return rows.select(self._kept(rows.layout)).extended(self.outgoing, [self._found.gather(combinations)])

    def _verify(self, inserted: Batch, keys: pl.Series, has_others: bool) -> None:
        try:
            lost = lost_keys(self._table, self._keys, inserted)
            if lost.any() and has_others and self.cache_size < 0:
                raise Entangled
        except Entangled:
            if self.can_undo and (has_others or inserted.size > 1):
                raise
            return
        if lost.any() and self.cache_size >= 0:
            fresh = inserted.frame.with_columns(key=keys).filter(lost)
            known = fresh if self._lost is None else pl.concat([self._lost, fresh])
            self._lost = known.tail(self.cache_size or known.height)
