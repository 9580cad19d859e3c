"""What Insert/update, Update and Synchronize after merge share."""

from functools import cached_property
from operator import itemgetter
from typing import ClassVar

import polars as pl

from pykettle.db import Table
from pykettle.db.session import Statement, Verb
from pykettle.engine import Settings, setting
from pykettle.errors import KettleError
from pykettle.steps.database.base import KeyLine, beside, key_positions, spread
from pykettle.steps.database.repeats import (
    Entangled,
    are_doubtful,
    first_alike,
    first_true,
    has_null,
    independent_rows,
    lost_keys,
)
from pykettle.steps.database.writer import WritingStep
from pykettle.values import Batch, Layout, Problem, convert
from pykettle.values.columns import only
from pykettle.values.compare import equal

_MOST_PROBED, _MOST_MATCHES = 1000, 100  # keys without an equality, and the rows read for each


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

    def _sources(self, key: KeyLine, written: list[ValueLine]) -> set[str]:
        return {(line.field or line.column).lower() for line in written if line.column.lower() == key.column.lower()}

    @cached_property
    def _steady_keys(self) -> list[KeyLine]:
        """Equalities that no write of this step can change: rows that differ in them cannot affect each other."""

        def is_steady(key: KeyLine) -> bool:
            sources = self._sources(key, self.values if self.inserts else self.updated)
            return sources == {key.field.lower()} or not (sources or self.inserts)

        return [line for line in self.keys if line.key.is_equality and is_steady(line)]

    def decide(self, table: Table, rows: Batch, compared: list[ValueLine]) -> tuple[Batch, pl.DataFrame]:
        """The first rows, as far as they can be planned together, and what `look_up` says of them."""
        if self._steady_keys or rows.size == 1 or any(self._sources(key, self.updated) for key in self.keys):
            rows, before = self.leading(table, rows)
            return rows, self.look_up(table, rows, before, compared)
        # No update changes which rows of the table a key finds, and their key columns tell those rows apart.
        rows, width = rows.slice(0, _MOST_PROBED), len(compared)
        columns = [*(line.column for line in compared), *(key.column for key in self.keys)]
        positions, matches = table.match(columns, self.table_keys, rows.select(self.key_positions), _MOST_MATCHES)
        first = positions.is_first_distinct()
        found, stored = spread(matches.filter(first), positions.filter(first), rows.size)
        differs = _differ(stored, self.select(rows, compared).converted(), found)
        met = matches.frame[:, width:].with_columns(position=positions, writes=differs.gather(positions))
        writer = pl.col("position").filter("writes").min().over(met.columns[:-2])
        ends = [
            met.select(pl.col("position").filter(writer < pl.col("position")).min()).item(),
            met.select(pl.col("position").filter(pl.len().over("position") >= _MOST_MATCHES).min()).item(),
            first_true(~found) + 1 if self.inserts else None,  # a new row may be found by any key
        ]
        size = max(min(end for end in [*ends, rows.size] if end is not None), 1)
        return rows.slice(0, size), pl.DataFrame({"found": found, "differs": differs}).head(size)

    def leading(self, table: Table, rows: Batch, repeats_allowed: bool = True) -> tuple[Batch, pl.Series | None]:
        """The first rows, as far as they can be planned together; and for each, the last before it with its key."""
        if rows.size == 1:
            return rows, None
        steady = self._steady_keys
        keys = self.database.bound(rows.select([rows.layout.index(line.field) for line in steady]))
        columns = table.layout([line.column for line in steady]) if steady else Layout()
        size, before = independent_rows(keys, columns, repeats_allowed and len(steady) == len(self.keys))
        if before is not None:  # with "=", a null key finds nothing, not even what it inserted
            for at, line in enumerate(steady):
                if line.key.comparator == "=":
                    before = before.set(keys.raw(at).head(size).is_null(), None)
        return rows.slice(0, size), before

    def look_up(self, table: Table, rows: Batch, before: pl.Series | None, compared: list[ValueLine]) -> pl.DataFrame:
        """For each row whether it is `found`, and whether it then `differs` from the first match."""
        # Where keys are doubtful, the table's own show whether two different ones mean the same row.
        doubtful = self.has_doubtful_keys(table, rows)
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

    def has_doubtful_keys(self, table: Table, rows: Batch) -> bool:
        columns = [key.column for key in self.table_keys for _ in range(key.marks)]
        return rows.size > 1 and bool(columns) and are_doubtful(rows.select(self.key_positions), table.layout(columns))

    def write(self, table: Table, rows: Batch, chosen: dict[Verb, pl.Series], in_order: bool = False) -> None:
        """All the chosen rows of one kind, then of the next; or in the rows' order, if that could show."""
        lines = {"INSERT": self.values, "UPDATE": self.updated, "DELETE": []}
        kinds = {verb: flags for verb, flags in chosen.items() if flags.any()}
        in_order |= len(kinds) > 1 and (not self._steady_keys or any(map(table.minds_order, kinds)))
        numbered: list[tuple[int, Statement]] = []
        for verb, flags in kinds.items():
            part, columns = rows.filter(flags), [line.column for line in lines[verb]]
            keys, positions = ([], []) if verb == "INSERT" else (self.table_keys, self.key_positions)
            values = beside(self.select(part, lines[verb]), part.select(positions))
            if in_order:
                numbered += zip(flags.arg_true(), table.statements(verb, columns, keys, values), strict=True)
            elif verb == "INSERT":
                table.insert(columns, values)
            elif verb == "UPDATE":
                table.update(columns, keys, values)
            else:
                table.delete(keys, values)
        table.run([statement for _, statement in sorted(numbered, key=itemgetter(0))])

    def require_separate(self, table: Table, rows: Batch, inserted: pl.Series) -> None:
        """A key that does not find the row it inserted may be inserted again, and another key may find that row."""
        if self.can_undo and self._steady_keys and inserted.any() and self.has_doubtful_keys(table, rows):
            keys = self.database.bound(rows.select(self.key_positions).filter(inserted))
            lost = lost_keys(table, self.table_keys, keys) & ~has_null(keys)
            if lost.any() and not inserted.all() and len(self._steady_keys) == len(self.keys):
                raise Entangled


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
