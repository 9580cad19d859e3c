from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any, Literal

import polars as pl

from pykettle.db import Key, Table
from pykettle.engine import Settings, setting, step
from pykettle.engine.logged import Logged
from pykettle.errors import KettleError
from pykettle.steps.database.base import beside, column_of, distinct, spread
from pykettle.steps.database.dimension_history import Arrival, Attributes, Change, Decision, Version, decide
from pykettle.steps.database.loaded_table import LoadedTable
from pykettle.steps.database.repeats import Entangled, are_doubtful, has_null, independent_rows
from pykettle.steps.database.technical_keys import TechnicalKeys
from pykettle.steps.database.writer import Plan, WritingStep
from pykettle.values import Batch, Field, Layout, Problem, RowErrors, Trim, Type
from pykettle.values.calendar import instant
from pykettle.values.compare import deciding_field, sort_key

# By the letters of their codes, and of the descriptions that old files store.
_ROLES = {
    "update": "updated",
    "punchthrough": "punched",
    "y": "punched",
    "dateinsertedorupdated": "written_at",
    "dateoflastinsertorupdatewithoutstreamfieldassource": "written_at",
    "dateinserted": "inserted_at",
    "dateoflastinsertwithoutstreamfieldassource": "inserted_at",
    "dateupdated": "updated_at",
    "dateoflastupdatewithoutstreamfieldassource": "updated_at",
    "lastversion": "is_last",
    "lastversionwithoutstreamfieldassource": "is_last",
}
Cell = tuple[str, Field, pl.Series]  # a column's name, and what is to be written into it
_INTEGER, _DATE, _BOOLEAN = (Field("", type) for type in (Type.INTEGER, Type.DATE, Type.BOOLEAN))


class NaturalKey(Settings):
    field: str = setting("name", role="input_field", inject="KEY_STREAM_FIELDNAME")
    column: str = setting("lookup", inject="KEY_DATABASE_FIELDNAME")


class DimensionField(Settings):
    field: str = setting("name", inject="STREAM_FIELDNAME")
    column: str = setting("lookup", inject="DATABASE_FIELDNAME")
    how: str = setting("update", inject=("UPDATE_TYPE", "TYPE_OF_RETURN_FIELD"))  # when only looking up, its type

    @property
    def role(self) -> str:
        return _ROLES.get("".join(filter(str.isalpha, self.how.lower())), "versioned")


@step("DimensionLookup")
class DimensionLookup(WritingStep):
    """Gives the key of the version of a slowly changing dimension that holds at a date; it can also maintain them."""

    schema: str = setting("schema", variables=True, inject="TARGET_SCHEMA")
    table: str = setting("table", variables=True, role="writes_table", inject="TARGET_TABLE")
    update: bool = setting("update", inject="UPDATE_DIMENSION")
    commit_size: int = setting("commit", inject="COMMIT_SIZE")
    keys: list[NaturalKey] = setting("fields/key", inject="KEYS")
    fields: list[DimensionField] = setting("fields/field", inject="FIELDS")
    date_field: str = setting("fields/date/name", inject="STREAM_DATE_FIELD")
    start_column: str = setting("fields/date/from", inject="DATE_RANGE_START_FIELD")
    end_column: str = setting("fields/date/to", inject="DATE_RANGE_END_FIELD")
    key_column: str = setting("fields/return/name", inject="TECHNICAL_KEY_FIELD")
    key_field: str = setting("fields/return/rename", inject="TECHNICAL_KEY_NEW_NAME")
    key_method: str = setting("fields/return/creation_method", inject="TECHNICAL_KEY_CREATION")
    sequence: str = setting("sequence", variables=True, inject="TECHNICAL_KEY_SEQUENCE")
    version_column: str = setting("fields/return/version", inject="VERSION_FIELD")
    first_year: int = setting("min_year", default=1900, inject="MIN_YEAR")
    last_year: int = setting("max_year", default=2199, inject="MAX_YEAR")
    use_other_start: bool = setting("use_start_date_alternative", inject="USE_ALTERNATIVE_START_DATE")
    other_start: Literal["none", "sysdate", "trans_start", "null", "column_value"] = setting(
        "start_date_alternative", inject="ALTERNATIVE_START_OPTION"
    )
    start_field: str = setting("start_date_field_name", inject="ALTERNATIVE_START_COLUMN")
    preload: bool = setting("preload_cache", inject="PRELOAD_CACHE")
    cache_size: int = setting("cache_size", default=-1, inject="CACHE_SIZE")  # each batch is looked up at once instead

    ignores = ("fields/return/use_autoinc", "useBatch")

    def layout(self, incoming: Layout) -> Layout:
        returned = [] if self.update else [Field("", Type(line.how or "String")) for line in self.fields]
        return self._layout_with(incoming, returned)

    def _layout_with(self, incoming: Layout, returned: Sequence[Field]) -> Layout:
        if not self.key_column:
            raise KettleError("no technical key is named")
        named = (
            field.with_(name=line.field or line.column) for field, line in zip(returned, self.fields, strict=False)
        )
        untrimmed = Layout(field.converted.with_(trim=Trim.NONE) for field in incoming)
        return untrimmed.add(Field(self.key_field or self.key_column, Type.INTEGER, 9, 0), *named)

    def commit_interval(self) -> int:
        return max(self.commit_size, 1)

    def open(self) -> None:
        self.connect("writing" if self.update else "reading")

    def _lines(self, *roles: str) -> list[DimensionField]:
        return [line for line in self.fields if line.role in roles]

    @cached_property
    def _attributes(self) -> list[DimensionField]:
        return self._lines(*Attributes._fields) if self.update else self.fields

    @property
    def _open_starts(self) -> bool:
        return self.other_start == "column_value" or (self.use_other_start and self.other_start == "null")

    def prepare(self, incoming: Layout) -> None:
        self._table = (
            self.table_named(self.schema, self.table) if self.update else Table(self.database, self.schema, self.table)
        )
        self._keys = [Key(key.column) for key in self.keys]
        self._new = TechnicalKeys(self, self._table, self.key_column, self.key_method, (self.schema, self.sequence))
        self._not_found = self.database.session.not_found_key if self._new.are_generated else 0
        self._columns = [
            self.key_column,
            self.start_column,
            self.end_column,
            *(line.column for line in self._attributes),
        ]
        self._loaded: LoadedTable | None = None
        if self.update:
            self._add_unknown_row()
            return
        self.outgoing = self._layout_with(incoming, self._table.layout(self._columns).fields[3:])
        if self.preload:
            self._loaded = LoadedTable(
                self._keys, self._table.read([*(key.column for key in self.keys), *self._columns])
            )

    def _add_unknown_row(self) -> None:
        key = self.database.session.unknown_row_key if self._new.are_generated else 0
        condition = f"{self.database.wording.name(self.key_column)} IN ({key}, {self._not_found})"
        if self.copy_number == 0 and not self._table.number("COUNT(*)", condition):
            row = Batch.from_rows(Layout([Field("", Type.INTEGER)] * 2), [(key, 1)])
            self._table.insert([self.key_column, self.version_column], row)

    def consume(self, batch: Batch) -> None:
        batch = Batch(Layout(self.outgoing.fields[: len(batch.layout)]), batch.converted().frame)
        if self.update:
            super().consume(batch)
        else:
            self.attempt(self._look_up, batch)

    def _natural_keys(self, rows: Batch) -> Batch:
        return rows.select([rows.layout.index(key.field) for key in self.keys])

    @property
    def _key_columns(self) -> Layout:
        return self._table.layout([key.column for key in self.keys])

    def _dates(self, rows: Batch) -> pl.Series:
        if self.date_field not in rows.layout:
            return rows.constant(self.scope.started, Type.DATE)
        dates = rows.column(self.date_field, Type.DATE)
        RowErrors.check(dates.is_null(), lambda _: Problem(f"the date field {self.date_field!r} is null"))
        return dates

    # Looking up

    def _look_up(self, rows: Batch) -> None:
        dates, keys = self._dates(rows), self._natural_keys(rows)
        if self._loaded:
            versions = self._loaded.rows.select(range(len(self.keys), len(self._loaded.rows.layout)))
            pairs = pl.concat(self._loaded.pairs(keys))
        else:
            members, repeats = distinct(keys)
            positions, versions = self._table.match(self._columns, self._keys, members, limit=0)
            asked = pl.DataFrame(
                {"member": pl.int_range(rows.size, eager=True) if repeats is None else repeats.cast(pl.Int64)}
            )
            given = pl.DataFrame({"member": positions}).with_row_index("row")
            pairs = asked.with_row_index("position").join(given, on="member", maintain_order="left_right")
            self.counters.input += rows.size
        start, end = (versions.column(at, Type.DATE).gather(pairs["row"]) for at in (1, 2))
        dates = dates.gather(pairs["position"])
        pairs = pairs.filter(
            (start <= dates).fill_null(self.preload or self._open_starts) & (dates < end).fill_null(self.preload)
        )
        pairs = pairs.filter(pairs["position"].is_first_distinct())
        present, found = spread(versions.take(pairs["row"]), pairs["position"], rows.size)
        key = found.column(0, Type.INTEGER).set(~present, self._not_found)
        self.emit(rows.extended(self.outgoing, [key, *found.frame.get_columns()[3:]]))

    # Maintaining

    def plan(self, rows: Batch) -> Plan:
        keys = self.database.bound(self._natural_keys(rows))
        rows = rows.slice(0, independent_rows(keys, self._key_columns, repeats_allowed=True)[0])
        keys, dates = keys.slice(0, rows.size), self._dates(rows)
        members, repeats = distinct(keys)
        positions, stored = self._table.match([*self._columns, self.version_column], self._keys, members, limit=0)
        if members.size > 1 and stored.raw(0).is_duplicated().any():
            raise Entangled
        ours, theirs = self._comparable(rows, stored)
        history: dict[int, list[Version]] = {}
        numbers, starts, ends = (
            stored.column(len(self._columns), Type.INTEGER),
            stored.column(1, Type.DATE),
            stored.column(2, Type.DATE),
        )
        for member, version in zip(
            positions, map(Version, numbers, starts, ends, theirs, stored.column(0, Type.INTEGER)), strict=True
        ):
            history.setdefault(member, []).append(version)
        member_of = pl.int_range(rows.size, eager=True) if repeats is None else repeats
        member_of = member_of.set(has_null(keys), None)
        first_starts, next_starts, previous_ends = self._ranges(rows, dates)
        arrivals = map(Arrival, member_of, dates, ours, first_starts, next_starts, previous_ends)
        decisions = list(decide(arrivals, history, self._last_date, self._open_starts))
        schema = dict.fromkeys(Decision._fields, pl.Int64) | {"punches": pl.Boolean}
        notes = pl.DataFrame(decisions, schema, orient="row")
        self._generated = rows.constant(None, Type.INTEGER)  # by the position of the row that inserts a version
        writes = notes["change"].replace_strict(list(map(int, Change)), [0, 1, 1, 2]) + notes["punches"].cast(pl.Int64)
        size = notes.height
        return Plan(
            rows.slice(0, size), notes.with_columns(writes=writes, date=dates.head(size), end=previous_ends.head(size))
        )

    @cached_property
    def _last_date(self) -> int:
        return instant(self.last_year + 1, 1, 1) - 1

    def _ranges(self, rows: Batch, dates: pl.Series) -> tuple[pl.Series, pl.Series, pl.Series]:
        """When a first version starts, when a later one does, and when the one before that ends."""

        def always(date: int | None) -> pl.Series:
            return rows.constant(date, Type.DATE)

        match self.other_start if self.use_other_start else "none":
            case "sysdate":
                return dates, dates, always(self.run.now())
            case "trans_start":
                start = self.scope.service(Logged).start
                return always(start), always(start), always(self.scope.started)
            case "null":
                return always(None), always(None), always(None)
            case "column_value":
                given = rows.column(self.start_field, Type.DATE)
                return given, given, given
        return always(instant(self.first_year, 1, 1)), dates, dates

    def _comparable(self, rows: Batch, stored: Batch) -> tuple[Iterator[Attributes], Iterator[Attributes]]:
        """The attributes of the stream's rows and of the table's. The stream's type decides."""
        sides: list[dict[str, list[Any]]] = [{role: [] for role in Attributes._fields} for _ in range(2)]
        for at, line in enumerate(self._attributes, 3):
            own, column = rows.layout[line.field], stored.layout[at]
            like = deciding_field(own, column)
            sides[0][line.role].append(sort_key(rows.column(line.field), own, like).to_list())
            sides[1][line.role].append(sort_key(stored.raw(at), column, like).to_list())
        ours, theirs = (
            map(Attributes, *(zip(*keys, strict=True) if keys else repeat(()) for keys in side.values()))
            for side in sides
        )
        return ours, theirs

    def carry_out(self, plan: Plan) -> Batch:
        rows, notes = plan.rows, plan.notes
        change, now = notes["change"], rows.constant(self.run.now(), Type.DATE)
        with self._new.tentatively(rows.size):
            self._insert_versions(rows, notes, now)
            if rows.size > 1 and self.can_undo and (change == int(Change.FIRST_VERSION)).any():
                self._require_separate(rows)
            keys = notes["key"].fill_null(self._generated.gather(notes["source"]))
            natural, stamps = self._natural_keys(rows), self._lines("written_at", "updated_at")
            stamp_now = [(line.column, _DATE, now) for line in stamps]
            self._change(
                change == int(Change.UPDATE),
                [*self._from_fields(rows, self._attributes), *((line.column, _DATE, notes["date"]) for line in stamps)],
                [Key(self.key_column)],
                column_of(_INTEGER, keys),
            )
            self._change(
                change == int(Change.NEXT_VERSION),
                [(self.end_column, _DATE, notes["end"]), *stamp_now, *self._last_flags(rows, False)],
                [*self._keys, Key(self.version_column)],
                beside(natural, column_of(_INTEGER, notes["number"] - 1)),
            )
            self._change(
                notes["punches"], [*self._from_fields(rows, self._lines("punched")), *stamp_now], self._keys, natural
            )
        self.counters.input += rows.size
        self.counters.output += int((change >= int(Change.FIRST_VERSION)).sum())
        self.counters.updated += int((change == int(Change.UPDATE)).sum()) + int(notes["punches"].sum())
        return rows.extended(self.outgoing, [keys])

    def _insert_versions(self, rows: Batch, notes: pl.DataFrame, now: pl.Series) -> None:
        cells = [
            (self.version_column, _INTEGER, notes["number"]),
            (self.start_column, _DATE, notes["start"]),
            (self.end_column, _DATE, rows.constant(self._last_date, Type.DATE)),
            *self._from_fields(rows, [*self.keys, *self._attributes]),
            *((line.column, _DATE, now) for line in self._lines("written_at", "inserted_at")),
            *self._last_flags(rows, True),
        ]
        first, later = (notes["change"] == int(change) for change in (Change.FIRST_VERSION, Change.NEXT_VERSION))
        # For a later version Kettle uses the sequence whenever one is named, whatever method is chosen.
        named = bool(self.sequence and self.database.session.next_value)
        is_one_source = named == self._new.come_from_sequence or self._new.are_generated
        for chosen, from_sequence in [(first | later, None)] if is_one_source else [(first, None), (later, named)]:
            if chosen.any():
                keys = self._new.insert([name for name, _, _ in cells], _batch(cells).filter(chosen), from_sequence)
                self._generated = self._generated.scatter(notes["source"].filter(chosen), keys)

    def _require_separate(self, rows: Batch) -> None:
        """No two keys may turn out to find the same version, and one that comes again must find what it inserted."""
        keys = self.database.bound(self._natural_keys(rows))
        if are_doubtful(keys, self._key_columns):
            members, repeats = distinct(keys.filter(~has_null(keys)))
            positions, versions = self._table.match([self.key_column], self._keys, members, limit=0)
            if versions.raw(0).is_duplicated().any() or (repeats is not None and positions.n_unique() < members.size):
                raise Entangled

    def _change(self, chosen: pl.Series, cells: list[Cell], keys: list[Key], values: Batch) -> None:
        if chosen.any():
            self._table.update([name for name, _, _ in cells], keys, beside(_batch(cells), values).filter(chosen))

    def _from_fields(self, rows: Batch, lines: Sequence[NaturalKey | DimensionField]) -> list[Cell]:
        return [(line.column, rows.layout[line.field], rows.raw(line.field)) for line in lines]

    def _last_flags(self, rows: Batch, is_last: bool) -> list[Cell]:
        return [(line.column, _BOOLEAN, rows.constant(is_last, Type.BOOLEAN)) for line in self._lines("is_last")]


def _batch(cells: list[Cell]) -> Batch:
    return beside(*(column_of(field, values) for _, field, values in cells))
