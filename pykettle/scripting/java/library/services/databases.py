"""The connections that scripts open with Kettle's Database. Their side is classes/scripts/{database,jdbc}.js."""

import itertools
from collections.abc import Iterator
from typing import Any

from pykettle.db import Database, DatabaseError
from pykettle.db.connection import resolve
from pykettle.db.database import Script
from pykettle.db.script import around_marks
from pykettle.db.wording import wording_for
from pykettle.engine.component import Component
from pykettle.engine.scope import Scope
from pykettle.engine.spool import Spool
from pykettle.errors import KettleError, Unsupported
from pykettle.scripting.java.library.services.rows import crossed, crossing, describe
from pykettle.values import Batch

Values = dict[str, Any] | None  # for a statement's marks: rows, and whether Kettle set them rather than JDBC
_SPOOL_BYTES = 32 * 2**20
_ROWS_AT_ONCE = 4096


class ScriptDatabase(Database):
    """A result is read to its end, onto disk if need be, so that other statements can run while the script walks it."""

    def __init__(self, user: Component, name: str) -> None:
        super().__init__(user, name)
        self.results: dict[int, tuple[Spool, Iterator[Batch]]] = {}
        self._by_kettle = False

    def take(self, values: Values) -> Batch | None:
        self._by_kettle = bool(values and values["by_kettle"])
        return crossed(values) if values else None

    def scripts(self, sql: str, values: Values, split: bool) -> list[Script]:
        rows = self.take(values)
        return list(self.bound_scripts(sql, rows, split)) if rows else [self.script(sql, split)]

    def bound(self, rows: Batch) -> Batch:
        """JDBC's own setters pass a value on as it is."""
        return super().bound(rows) if self._by_kettle else rows

    def rollback(self) -> None:
        self._end(commit=False)

    def close(self, commit: bool = True) -> None:
        for spool, _ in self.results.values():
            spool.close()
        super().close(commit)


class OpenDatabases(dict[int, ScriptDatabase]):
    """By the numbers that scripts know them by. Those that a script leaves open end with its transformation or job."""

    def __init__(self, scope: Scope) -> None:
        self.numbers = itertools.count(1)

    def close(self) -> None:
        while self:
            self.popitem()[1].close(commit=False)


def _open(component: Component) -> OpenDatabases:
    return component.scope.service(OpenDatabases)


def facts(component: Component, name: str) -> dict[str, Any] | None:
    try:
        connection = resolve(component, name)
    except Unsupported:
        raise
    except KettleError:
        return None
    address = connection.address
    return {key: getattr(address, key) for key in ("host", "port", "database", "user")} | {"type": connection.type}


def quoted(component: Component, connection: str, schema: str | None, name: str) -> str:
    wording = wording_for(resolve(component, connection), component.run)
    return wording.name(name) if schema is None else wording.table(schema, name)


def connect(component: Component, name: str) -> int:
    _open(component)[number := next(_open(component).numbers)] = ScriptDatabase(component, name)
    return number


def disconnect(component: Component, number: int) -> None:
    _open(component).pop(number).close()


def set_autocommit(component: Component, number: int, autocommit: bool) -> None:
    database = _open(component)[number]
    if autocommit:
        database.commit()
    database.autocommit = autocommit and not database.session.is_atomic


def commit(component: Component, number: int) -> None:
    _open(component)[number].commit()


def rollback(component: Component, number: int) -> None:
    _open(component)[number].rollback()


def query(component: Component, number: int, sql: str, values: Values, limit: int) -> dict[str, Any]:
    """The first rows, and the number of the result if it has more."""
    database = _open(component)[number]
    batches = database.query(sql, database.take(values), limit)
    first = next(batches)
    if not (second := next((batch for batch in batches if batch.size), None)):
        return crossing(first)
    spool = Spool(_SPOOL_BYTES, component.variables.get("java.io.tmpdir"))
    database.results[result := next(_open(component).numbers)] = spool, _parts(spool)
    for batch in itertools.chain([second], batches):
        spool.append(batch)
    return crossing(first) | {"result": result}


def _parts(spool: Spool) -> Iterator[Batch]:
    for batch in spool.drain():
        yield from batch.split(_ROWS_AT_ONCE)


def more_rows(component: Component, number: int, result: int) -> dict[str, Any] | None:
    batch = next(_open(component)[number].results[result][1], None)
    return crossing(batch) if batch else None


def close_result(component: Component, number: int, result: int) -> None:
    _open(component)[number].results.pop(result)[0].close()


def query_fields(component: Component, number: int, sql: str) -> list[dict[str, Any]]:
    database = _open(component)[number]
    pieces = around_marks(sql, database.session.opaque)
    return describe(list(database.query("NULL".join(pieces), limit=1))[-1].layout)


def execute(component: Component, number: int, sql: str, values: Values, split: bool) -> dict[str, int]:
    """Counts rows as Kettle does."""
    database = _open(component)[number]
    [counts] = database.run_each(database.scripts(sql, values, split), counts_reads=split)
    return vars(counts)


def update(component: Component, number: int, sql: str, values: Values) -> list[int]:
    """Runs a statement for each row of values, and gives the number of rows that each run changed."""
    database = _open(component)[number]
    statements = [statement for script in database.scripts(sql, values, split=False) for _, statement in script]
    with database.working(sql) as session:
        return [max(count, 0) for count in session.execute_each(statements, False)]


def has_table(component: Component, number: int, table: str) -> bool:
    try:
        with _open(component)[number].undoing():
            query_fields(component, number, f"SELECT 1 FROM {table} WHERE 1 = 0")
    except DatabaseError as error:
        if error.fatal:
            raise
        return False
    return True
