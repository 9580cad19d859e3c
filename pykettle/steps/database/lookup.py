import polars as pl

from pykettle.db import Table
from pykettle.engine import Settings, StreamStep, setting, step
from pykettle.errors import KettleError
from pykettle.steps.database.base import DatabaseStep, KeyLine, distinct, key_positions, spread
from pykettle.steps.database.loaded_table import LoadedTable
from pykettle.values import Batch, Field, Layout, Problem, RowErrors, Type, convert, convert_value, retyped
from pykettle.values.calendar import LocalTime, instant

_USE_CHOSEN_TYPES = "KETTLE_COMPATIBILITY_DB_LOOKUP_USE_FIELDS_RETURN_TYPE_CHOSEN_IN_UI"
# A Date key with one of these masks loses its time of day.
_DAY_MASKS = {
    *("yyyy/MM/dd", "yyyy-MM-dd", "yyyyMMdd"),
    *("MM/dd/yyyy", "MM-dd-yyyy", "MM/dd/yy", "MM-dd-yy", "dd/MM/yyyy", "dd-MM-yyyy"),
}
_MATCHES = Field("matches", Type.INTEGER)
_MOST_CACHED = 500_000


class ReturnLine(Settings):
    column: str = setting("name")
    field: str = setting("rename", "name")
    default: str = setting("default")
    type: Type = setting("type")


@step("DBLookup")
class DatabaseLookup(DatabaseStep, StreamStep):
    """Adds columns of the first row of a table that matches. They take the columns' types, not the chosen ones."""

    schema: str = setting("lookup/schema", variables=True)
    table: str = setting("lookup/table", variables=True, role="reads_table")
    keys: list[KeyLine] = setting("lookup/key")
    returned: list[ReturnLine] = setting("lookup/value")
    order: str = setting("lookup/orderby")
    fail_on_multiple: bool = setting("lookup/fail_on_multiple")
    drop_unmatched: bool = setting("lookup/eat_row_on_failure")
    cache: bool = setting("cache")
    cache_size: int = setting("cache_size")
    load_all: bool = setting("cache_load_all")

    use = "reading"
    error_code = "DBLOOKUPD001"

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(*(Field(line.field, line.type, origin=self.name) for line in self.returned))

    def prepare(self, incoming: Layout) -> None:
        if not self.keys:
            raise KettleError("no key is given to look up")
        self._table = table = Table(self.database, self.schema, self.table)
        self._keys, self._columns = [line.key for line in self.keys], [line.column for line in self.returned]
        self._columns = self._columns or [self._keys[0].column]  # to learn only whether there is a match
        self._positions = key_positions(self.keys, incoming)
        key_columns = table.layout([key.column for key in self._keys])
        self._key_types = [key_columns[at].type for at, key in enumerate(self._keys) for _ in range(key.marks)]
        added = self.outgoing.fields[len(incoming) :]
        keeps = self.variables.get(_USE_CHOSEN_TYPES, "").upper() in ("Y", "YES", "TRUE", "1")
        self._added = Layout(
            field if keeps or field.type is column.type else column.with_(name=field.name)
            for field, column in zip(added, table.layout(self._columns), strict=False)
        )
        self.outgoing = Layout([*incoming, *self._added])
        self._defaults = [
            convert_value(line.default, Field(line.field), field.type) if line.default else None
            for line, field in zip(self.returned, self._added, strict=True)
        ]
        self._loaded: LoadedTable | None = None
        self._cached: tuple[pl.DataFrame, Batch] | None = None  # keys, and their results
        if self.cache and self.load_all and LoadedTable.can_match(self._keys):
            self._loaded = LoadedTable(
                self._keys, table.read([*(key.column for key in self._keys), *self._columns], self.order)
            )
            self.counters.input += self._loaded.rows.size

    def consume(self, batch: Batch) -> None:
        self.attempt(self._extend, batch)

    def _extend(self, rows: Batch) -> None:
        keys, repeats = distinct(self._key_values(rows))
        caches = self.cache and not self.load_all and all(key.comparator in ("=", "IS NULL") for key in self._keys)
        results = self._through_cache(keys) if caches and len(keys.layout) else self._look_up(keys)
        results = results if repeats is None else results.take(repeats)
        matches = results.raw(len(self._added))
        if self.fail_on_multiple:
            RowErrors.check(
                matches > 1, lambda _: Problem("one row was expected from the lookup, and at least 2 were found")
            )
        found = matches > 0
        if self.error_hop and not self.drop_unmatched:
            RowErrors.check(~found, lambda _: Problem("No lookup found", code="DBL001"))
        columns = [
            column if default is None else column.zip_with(found, pl.Series([default], dtype=column.dtype))
            for column, default in zip(results.frame.get_columns(), self._defaults, strict=False)
        ]
        if not caches and not self._loaded:
            self.counters.input += int(found.sum())
        rows = rows.extended(self.outgoing, columns)
        self.emit(rows.filter(found) if self.drop_unmatched else rows)

    def _key_values(self, rows: Batch) -> Batch:
        """In the types of their columns."""
        fields, columns = [], []
        for at, type in zip(self._positions, self._key_types, strict=True):
            field = rows.layout[at].converted
            column = rows.column(at, None if field.type is type else type)
            if field.type is Type.DATE and type.is_date and field.mask in _DAY_MASKS:
                day = LocalTime.at(rows.column(at))
                column = convert(instant(day.year, day.month, day.day), field, type)
            fields.append(field if field.type is type else retyped(field, type))
            columns.append(column)
        return Batch.of(Layout(fields), columns, rows.size)

    def _look_up(self, keys: Batch) -> Batch:
        """For each key the values of its first match, and how many matches there are, up to 2."""
        if self._loaded:
            positions, found = self._loaded.first_matches(keys)
            found = found.select(range(len(self._keys), len(found.layout)))
        else:
            limit = 2 if self.fail_on_multiple else 1
            positions, found = self._table.match(self._columns, self._keys, keys, limit, self.order)
        first = positions.is_first_distinct()
        present, found = spread(found.filter(first), positions.filter(first), keys.size)
        matches = present.cast(pl.Int64)
        if not first.all():
            matches = matches.scatter(positions.filter(~first), 2)
        columns = [
            found.column(at, field.type) if field.type is not found.layout[at].type else found.raw(at)
            for at, field in enumerate(self._added)
        ]
        return Batch.of(self._added.add(_MATCHES), [*columns, matches])

    def _through_cache(self, keys: Batch) -> Batch:
        def places(known: pl.DataFrame) -> pl.Series:
            index = known.with_row_index("at")
            return keys.frame.join(index, on=known.columns, how="left", nulls_equal=True, maintain_order="left")["at"]

        known, results = self._cached or (keys.frame.clear(), Batch.from_rows(self._added.add(_MATCHES), []))
        at = places(known)
        if (new := keys.filter(missing := at.is_null())).size:
            fresh = self._look_up(new)
            self.counters.input += int((fresh.raw(len(self._added)) > 0).sum())
            at = at.fill_null(missing.cum_sum() + known.height - missing.cast(pl.UInt32))
            known, results = pl.concat([known, new.frame], rechunk=True), Batch.concat([results, fresh])
            most = min(self.cache_size if self.cache_size > 0 else _MOST_CACHED, _MOST_CACHED)
            self._cached = known.tail(most), Batch(results.layout, results.frame.tail(most))
        return results.take(at)
