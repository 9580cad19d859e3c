"""A table that a step reads and writes a batch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, compress

import polars as pl

from pykettle.db.database import Database, without_position
from pykettle.db.session import POSITION, DatabaseError, Duplicates, Statement, Verb
from pykettle.db.statements import NULL_SAFE, Key, Statements
from pykettle.errors import KettleError
from pykettle.values import Batch, Layout, Type


class Table:
    """Names are given as users typed them. Batches hold the values for the columns, then those for the keys."""

    def __init__(self, database: Database, schema: str, name: str) -> None:
        if not name:
            raise KettleError("no table is named")
        self.database, self.name = database, database.wording.table(schema, name)
        self._layouts: dict[tuple[str, ...], Layout] = {}
        self._minds_order: dict[Verb, bool] = {}

    def _statements(self, columns: Sequence[str], keys: Sequence[Key] = (), order: str = "") -> Statements:
        wording = self.database.wording
        quoted = [Key(wording.name(key.column), key.comparator) for key in keys]
        order = order and wording.clause(order)
        return Statements(self.name, list(map(wording.name, columns)), quoted, order)

    # Reading

    def layout(self, columns: Sequence[str] = ()) -> Layout:
        """The fields that these columns are read as; by default, all."""
        if (key := tuple(columns)) not in self._layouts:
            sql = f"SELECT {', '.join(self._statements(columns).columns) or '*'} FROM {self.name} WHERE 1 = 0"
            with self.database.working(sql) as session:
                self._layouts[key] = session.declared_layout(session.describe(sql))
        return self._layouts[key]

    def exists(self, column: str = "") -> bool:
        """As in Kettle, whether it can be read."""
        try:
            with self.database.surviving():
                self.layout([column] if column else [])
        except DatabaseError as error:
            if error.fatal:
                raise
            return False
        return True

    def number(self, aggregate: str, condition: str = "1 = 1") -> int | None:
        sql = f"SELECT {aggregate} FROM {self.name} WHERE {condition}"
        with self.database.working(sql) as session:
            return session.query_all(Statement(sql)).column(0, Type.INTEGER)[0]

    def read(self, columns: Sequence[str], order: str = "") -> Batch:
        sql = self._statements(columns, order=order).select_where("1 = 1")
        layout = self.layout(columns)
        with self.database.working(sql) as session:
            return Batch.concat([conformed(batch, layout) for batch in session.query(Statement(sql))])

    def match(
        self, columns: Sequence[str], keys: Sequence[Key], values: Batch, limit: int = 1, order: str = ""
    ) -> tuple[pl.Series, Batch]:
        """The table's rows for each row of key values, by the server's own comparison, with that row's position."""
        layout, found = self.layout(columns).add(POSITION), []
        for plain, part, positions in _by_nulls(keys, self.database.bound(values)):
            lookup, listed = self._statements(columns, plain, order), self._is_listable(plain, part)
            with self.database.working(lookup.select) as session:
                for batch in self._match_listed(lookup, part) if listed else session.match(lookup, part, limit):
                    batch = _first_of_each(conformed(batch, layout), limit)
                    if positions is not None:
                        batch = batch.replaced(layout, {len(columns): positions.gather(batch.raw(len(columns)))})
                    found.append(batch)
        return without_position(_first_of_each(Batch.concat(found), limit) if len(found) > 1 else found[0])

    def _is_listable(self, keys: Sequence[Key], values: Batch) -> bool:
        """Whole numbers are equal for a server just when they are for us, so a plain IN list finds them."""
        if [key.comparator for key in keys] != ["="] or values.layout[0].type is not Type.INTEGER:
            return False
        return self.layout([keys[0].column])[0].type is Type.INTEGER and values.raw(0).count() > 1

    def _lists(self, target: Statements, values: Batch) -> Iterator[str]:
        numbers, most = values.raw(0).drop_nulls().unique().sort(), self.database.session.longest_list
        for start in range(0, len(numbers), most):
            part = numbers.slice(start, most)
            if part[-1] - part[0] + 1 == len(part):
                yield f"{target.keys[0].column} BETWEEN {part[0]} AND {part[-1]}"
            else:
                yield f"{target.keys[0].column} IN ({part.cast(pl.String).str.join(',').item()})"

    def _match_listed(self, lookup: Statements, values: Batch) -> Iterator[Batch]:
        keyed = replace(lookup, columns=[*lookup.columns, lookup.keys[0].column])
        asked = pl.DataFrame({"key": values.raw(0)}).with_row_index("position")
        for condition in self._lists(lookup, values):
            for batch in self.database.session.query(Statement(keyed.select_where(condition))):
                last = len(batch.layout) - 1
                given = pl.DataFrame({"key": batch.column(last, Type.INTEGER)}).with_row_index("row")
                pairs = given.join(asked, on="key", maintain_order="left")
                yield batch.take(pairs["row"]).replaced(
                    batch.layout.replace(last, POSITION), {last: pairs["position"].cast(pl.Int64)}
                )

    # Writing

    def truncate(self, by_deleting: bool = False) -> None:
        session = self.database.session
        deletes = by_deleting or session.is_atomic or self.database.connection.is_generic
        self.execute(f"DELETE FROM {self.name}" if deletes else session.truncation.format(self.name))

    def execute(self, sql: str) -> None:
        with self.database.working(sql) as session:
            session.execute(Statement(sql))

    @cached_property
    def defers_checks(self) -> bool:
        with self.database.working() as session:
            return session.defers_checks(self.name)

    def minds_order(self, verb: Verb) -> bool:
        """Whether such writes must go as a statement for each row, because of a trigger or a constraint."""
        if verb not in self._minds_order:
            with self.database.working() as session:
                self._minds_order[verb] = session.minds_order(self.name, verb)
        return self._minds_order[verb]

    def statements(self, verb: Verb, columns: Sequence[str], keys: Sequence[Key], rows: Batch) -> list[Statement]:
        """One for each row, to be `run`."""
        statements = [Statement("")] * rows.size
        for plain, part, positions in _by_nulls(keys, self.database.bound(rows), len(columns)) if rows.size else ():
            sql = getattr(self._statements(columns, plain), verb.lower())
            with self.database.working(sql) as session:
                made = session.statements(sql, part)
            for at, statement in zip(range(part.size) if positions is None else positions, made, strict=True):
                statements[at] = statement
        return statements

    def run(self, statements: list[Statement]) -> None:
        if statements:
            with self.database.working() as session:
                session.execute_in_order(statements)

    def insert(self, columns: Sequence[str], rows: Batch) -> None:
        if rows.size > 1 and self.minds_order("INSERT"):
            self.run(self.statements("INSERT", columns, [], rows))
        elif rows.size:
            target = self._statements(columns)
            with self.database.working(target.insert) as session:
                session.insert(target, self.database.bound(rows))

    def insert_returning(self, columns: Sequence[str], rows: Batch, key: str = "") -> pl.Series:
        """Gives the keys that the server generates."""
        target = self._statements(columns)
        with self.database.working(target.insert) as session:
            keys = session.insert_returning(target, self.database.bound(rows), key and self.database.wording.name(key))
        return pl.Series(keys, dtype=pl.Int64)

    def load(self, columns: Sequence[str], rows: Batch, duplicates: Duplicates = "fail") -> None:
        """As a bulk loader does, with the values as they are."""
        target = self._statements(columns)
        with self.database.working(target.insert) as session:
            session.load(target, rows.converted(), duplicates)

    def update(self, columns: Sequence[str], keys: Sequence[Key], rows: Batch) -> None:
        """Rows may repeat a key, but different keys must not select the same row of the table."""
        if rows.size > 1 and self.minds_order("UPDATE"):
            self.run(self.statements("UPDATE", columns, keys, rows))
            return
        for plain, part, _ in _by_nulls(keys, self.database.bound(rows), first=len(columns)):
            target = self._statements(columns, plain)
            names = part.frame.columns[len(columns) :]
            new = (
                part.frame.select(pl.struct(names).is_first_distinct()).to_series() if names and part.size > 1 else None
            )
            with self.database.working(target.update) as session:
                if new is not None:
                    session.update(target, part.filter(new))
                    part = part.filter(~new)
                if part.size:
                    session.execute_all(session.statements(target.update, part))

    def delete(self, keys: Sequence[Key], values: Batch) -> None:
        if values.size > 1 and self.minds_order("DELETE"):
            self.run(self.statements("DELETE", [], keys, values))
            return
        for plain, part, _ in _by_nulls(keys, self.database.bound(values)):
            target = self._statements([], plain)
            if self._is_listable(plain, part):
                for condition in self._lists(target, part):
                    self.execute(f"DELETE FROM {self.name} WHERE {condition}")
            elif part.size:
                with self.database.working(target.delete) as session:
                    session.delete(target, part)


def _by_nulls(keys: Sequence[Key], rows: Batch, first: int = 0) -> Iterator[tuple[list[Key], Batch, pl.Series | None]]:
    """The rows in groups, with their positions, for each of which a null-safe key is plainly = or IS NULL.

    An index serves those, and not the OR that Kettle writes. The keys' values start at the field `first`.
    """
    starts = list(accumulate((key.marks for key in keys), initial=first))
    nullable = [
        at for key, at in zip(keys, starts, strict=False) if key.comparator == NULL_SAFE and rows.raw(at).has_nulls()
    ]
    groups: list[tuple[list[int], pl.Series | None]] = [([], None)]
    if nullable:
        nulls = pl.DataFrame([rows.raw(at).is_null() for at in nullable]).with_row_index("row")
        patterns = nulls.partition_by(nulls.columns[1:], as_dict=True)
        groups = [(list(compress(nullable, pattern)), part["row"].cast(pl.Int64)) for pattern, part in patterns.items()]
    for absent, positions in groups:
        plain = [
            replace(key, comparator="IS NULL" if at in absent else "=") if key.comparator == NULL_SAFE else key
            for key, at in zip(keys, starts, strict=False)
        ]
        kept = [at for at in range(len(rows.layout)) if at not in absent]
        yield plain, rows if positions is None else rows.take(positions).select(kept), positions


def conformed(batch: Batch, layout: Layout) -> Batch:
    """Rows in a layout that was settled before they came; some servers type each result by its values."""
    if len(batch.layout) != len(layout):
        raise KettleError(f"the query gives {batch.layout}, where {layout} is expected")
    if all(own.type is field.type for own, field in zip(batch.layout, layout, strict=True)):
        return Batch(layout, batch.frame)
    return Batch.of(layout, (batch.column(at, field.type) for at, field in enumerate(layout)))


def _first_of_each(found: Batch, limit: int) -> Batch:
    """In order of position, with at most `limit` rows for each."""
    name = found.frame.columns[-1]
    frame = found.frame if found.frame[name].is_sorted() else found.frame.sort(name, maintain_order=True)
    if limit and frame.height > limit:
        frame = frame.filter(frame[name].ne_missing(frame[name].shift(limit)))
    return Batch(found.layout, frame)
