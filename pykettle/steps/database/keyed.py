"""What Insert/update, Update and Synchronize after merge share."""

from functools import cached_property
from typing import ClassVar

import polars as pl

from pykettle.db import Table
from pykettle.engine import Settings, setting
from pykettle.errors import KettleError
from pykettle.steps.database.base import KeyLine, beside, key_positions, spread
from pykettle.steps.database.repeats import Entangled, first_alike, independent_rows, require_single_matches
from pykettle.steps.database.writer import WritingStep
from pykettle.values import Batch, Layout, Problem, Type, convert
from pykettle.values.columns import only
from pykettle.values.compare import equal


class ValueLine(Settings):
    column: str = setting("name", inject=("UPDATE_LOOKUP", "UPDATE_TABLE_FIELD"))
    field: str = setting("rename", "name", inject=("UPDATE_STREAM", "STREAM_FIELD"))
    update: bool = setting("update", default=True, inject=("UPDATE_FLAG", "UPDATE"))


class KeyedStep(WritingStep):
    """Changes the rows of a table that keys select."""

    schema: str = setting("lookup/schema", variables=True, inject=("SCHEMA_NAME", "SHEMA_NAME", "TARGET_SCHEMA"))
    table: str = setting("lookup/table", variables=True, role="writes_table", inject=("TABLE_NAME", "TARGET_TABLE"))
    commit_size: int = setting("commit", variables=True, inject="COMMIT_SIZE")
    keys: list[KeyLine] = setting("lookup/key", inject=("KEYS", "KEYS_TO_LOOKUP", "FIELDS"))

    def commit_interval(self) -> int:
        return max(self.commit_size, 1)

    def prepare(self, incoming: Layout) -> None:
        if not self.keys:
            raise KettleError("no key is given, so it cannot tell which rows of the table are meant")
        self.table_keys = [line.key for line in self.keys]
        self.key_positions = key_positions(self.keys, incoming)


class ChangingStep(KeyedStep):
    """Looks rows up, and inserts or updates them."""

    values: list[ValueLine] = setting("lookup/value", inject=("UPDATES", "UPDATE_FIELDS"))

    inserts: ClassVar[bool] = True

    def prepare(self, incoming: Layout) -> None:
        super().prepare(incoming)
        if not self.values:
            raise KettleError("no field is given to write")
        for line in self.values:
            incoming.index(line.field or line.column)

    @cached_property
    def updated(self) -> list[ValueLine]:
        return [line for line in self.values if line.update]

    def select(self, rows: Batch, lines: list[ValueLine]) -> Batch:
        return rows.select([rows.layout.index(line.field or line.column) for line in lines])

    @cached_property
    def _steady_keys(self) -> list[KeyLine]:
        """Equalities that no write of this step can change: rows that differ in them cannot affect each other."""

        def is_steady(key: KeyLine) -> bool:
            written = self.values if self.inserts else self.updated
            sources = {
                (line.field or line.column).lower() for line in written if line.column.lower() == key.column.lower()
            }
            return sources == {key.field.lower()} or not (sources or self.inserts)

        return [line for line in self.keys if line.key.is_equality and is_steady(line)]

    def leading(self, table: Table, rows: Batch, repeats_allowed: bool = True) -> tuple[Batch, pl.Series | None]:
        """The first rows, as far as they can be planned together; and for each, the last before it with its key."""
        if rows.size == 1:
            return rows, None
        steady = self._steady_keys
        keys = self.database.bound(rows.select([rows.layout.index(line.field) for line in steady]))
        types = [field.type for field in table.layout([line.column for line in steady])] if steady else []
        size, before = independent_rows(keys, types, repeats_allowed and len(steady) == len(self.keys))
        if before is not None:  # with "=", a null key finds nothing, not even what it inserted
            for at, line in enumerate(steady):
                if line.key.comparator == "=":
                    before = before.set(keys.raw(at).head(size).is_null(), None)
        return rows.slice(0, size), before

    def look_up(self, table: Table, rows: Batch, before: pl.Series | None, compared: list[ValueLine]) -> pl.DataFrame:
        """For each row whether it is `found`, and whether it then `differs` from the first match."""
        # Unless keys are whole numbers, the table's own show whether two different ones mean the same row.
        doubtful = rows.size > 1 and self._has_doubtful_keys(rows.layout)
        shown = [line.column for line in self._steady_keys] if doubtful else []
        columns = [*(line.column for line in compared), *shown] or [self.keys[0].column]
        firsts = None if before is None else before.is_null().arg_true()
        asked = rows.select(self.key_positions)
        positions, matches = table.match(columns, self.table_keys, asked if firsts is None else asked.take(firsts))
        if shown and matches.frame[:, len(compared) :].is_duplicated().any():
            raise Entangled
        found, stored = spread(matches, positions if firsts is None else firsts.gather(positions), rows.size)
        values = self.select(rows, compared).converted()
        differs = _differ(stored, values, found)
        if before is not None:  # such a row meets what the one before it left
            repeated = before.is_not_null()
            found = found | repeated if self.inserts else found.gather(first_alike(asked.frame))
            left = {at: _as_column(values, at, stored, found | self.inserts) for at in range(len(compared))}
            earlier = stored.replaced(stored.layout, left).take(before)
            differs = _differ(earlier, values, repeated & found).zip_with(repeated, differs)
        return pl.DataFrame({"found": found, "differs": differs})

    def not_found(self, rows: Batch, missing: pl.Series) -> dict[int, Problem]:
        keys = rows.select(self.key_positions).filter(missing)
        texts = zip(*(keys.text(at) for at in range(len(keys.layout))), strict=True) if keys.size else ()
        shown = (", ".join(f"[{'null' if text is None else text}]" for text in each) for each in texts)
        fields = ", ".join(keys.layout.names)
        message = "Entry to update with following key could not be found: "
        return {at: Problem(message + next(shown, ""), fields) for at in missing.arg_true()}

    def _has_doubtful_keys(self, layout: Layout) -> bool:
        return any(layout[at].type is not Type.INTEGER for at in self.key_positions)

    def insert(self, table: Table, rows: Batch) -> None:
        table.insert([line.column for line in self.values], self.select(rows, self.values))

    def update(self, table: Table, rows: Batch) -> None:
        if rows.size:
            changes = beside(self.select(rows, self.updated), rows.select(self.key_positions))
            table.update([line.column for line in self.updated], self.table_keys, changes)

    def require_separate(self, table: Table, rows: Batch, inserted: pl.Series) -> None:
        if rows.size > 1 and self.can_undo and self._has_doubtful_keys(rows.layout):
            require_single_matches(table, self.table_keys, rows.select(self.key_positions).filter(inserted))


def _as_column(values: Batch, at: int, stored: Batch, where: pl.Series) -> pl.Series:
    return convert(only(values.raw(at), where), values.layout[at], stored.layout[at].type)


def _differ(stored: Batch, values: Batch, where: pl.Series) -> pl.Series:
    """Kettle converts the stream's value to the column's type, for the rows that it found."""
    differs = pl.repeat(False, values.size, eager=True)
    if where.any():
        for at, field in enumerate(values.layout):
            ours = values.raw(at) if field.type is stored.layout[at].type else only(values.raw(at), where)
            differs |= ~equal(stored.raw(at), stored.layout[at], ours, field)
    return differs & where
