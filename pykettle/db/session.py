"""One open connection to a server. As it stands it drives a DB-API driver; a server's module states what differs."""

import threading
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from itertools import groupby, islice
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import polars as pl

from pykettle.db import moments, script
from pykettle.db.address import Address, port_number
from pykettle.db.columns import Column, stored
from pykettle.db.statements import Statements
from pykettle.engine.run import Run
from pykettle.errors import KettleError, Unsupported
from pykettle.model.connection import ConnectionDefinition
from pykettle.values import Batch, Field, Layout, Row, Type

if TYPE_CHECKING:
    from pykettle.db.connection import Connection

ObjectKind = Literal["CATALOG", "SCHEMA", "TABLE", "VIEW", "PROCEDURE", "SYNONYM"]
Listing = ObjectKind | Literal["KEY"]
Duplicates = Literal["fail", "ignore", "replace"]
Verb = Literal["INSERT", "UPDATE", "DELETE"]
Direction = Literal["IN", "OUT", "INOUT"]
Rows = Generator[Any, None, None]
POSITION = Field("position", Type.INTEGER)  # the last field of a result for many rows: which of them a row is for
_FIRST_ROWS = 1024
_BATCH_BYTES = 8 * 2**20
_BATCH_SECONDS = 0.5
_LONGEST_SHOWN = 2000
_IN_SQL = "\nin the SQL: "


class DatabaseError(KettleError):
    def __init__(self, message: str, fatal: bool = False) -> None:
        super().__init__(message)
        self.fatal = fatal  # no row is to blame, so nothing is tried again and no error hop is taken


class Statement(NamedTuple):
    sql: str
    parameters: Sequence[Any] = ()


class Result(NamedTuple):
    columns: list[Column]
    rows: Iterable[Any]  # in the form that `decode` takes; to be read before the next result is asked for


class Session:
    """Batches that reach it are bound (see binding.py), and names are quoted. `Database` holds `lock` for each call."""

    # How Kettle writes for this server
    quotes: ClassVar[tuple[str, str]] = ('"', '"')
    reserved_words: ClassVar[frozenset[str]] = frozenset()
    folds_to_upper: ClassVar[bool] = True  # reserved words, where their case is not preserved
    backslash_escapes: ClassVar[bool] = True  # in the strings of a script that Kettle splits
    truncation: ClassVar[str] = "TRUNCATE TABLE {}"
    locking: ClassVar[str] = ""  # keeps other writers from a table, for a transaction
    reports_batch_errors: ClassVar[bool] = True  # row by row
    next_value: ClassVar[str] = ""  # a query for a sequence's next value, if it has sequences
    has_generated_keys: ClassVar[bool] = True
    not_found_key: ClassVar[int] = 0  # in a dimension whose keys the server generates: what a failed lookup gives
    unknown_row_key: ClassVar[int] = 0  # and the key of the row that is inserted for that
    system_tables: ClassVar[str] = "(?!)"  # a pattern for their names

    # What the server and its driver are like
    opaque: ClassVar[str] = r"""'[^']*'|"[^"]*"|--[^\r\n]*|/\*.*?\*/"""  # where a ? is no mark
    longest_list: ClassVar[int] = 1000  # after IN
    has_snapshots: ClassVar[bool] = False  # within a transaction, reads do not see what others commit meanwhile
    aborts_on_error: ClassVar[bool] = False  # a failed statement spoils its whole transaction
    has_one_writer: ClassVar[bool] = False  # so a result is read to its end before anything else may run
    objects: ClassVar[dict[ObjectKind, str]] = {}  # queries for (schema, name) rows
    has_schemas: ClassVar[bool] = True  # else a listing of objects ignores the schema asked for
    primary_keys: ClassVar[str] = ""  # a query for (schema, table, column) rows, in the key's order
    driver_error: type[Exception] | tuple[type[Exception], ...] = ()
    default_schema = ""  # the only one whose objects are listed when none is asked for; else all are
    zone = ""  # of the server's dates; by default the run's

    def __init__(self, connection: "Connection", run: Run) -> None:
        self.connection, self.address, self.run = connection, connection.address, run
        self.lock: AbstractContextManager[object] = threading.RLock()
        self.in_transaction = False
        self.is_atomic = False  # a whole transformation commits or rolls back on it
        self.is_spoiled = False  # it cannot be used again
        self.driver: Any = None
        self._cursor: Any = None

    # Finding the server

    @classmethod
    def address_from_url(cls, url: str) -> Address:
        """From a redirection's URL, or one that starts with jdbc:."""
        return Address.from_url(url)

    @classmethod
    def address_from_definition(cls, definition: ConnectionDefinition) -> Address:
        """Kettle pastes the database's name into a URL, so people put options after it."""
        port = port_number(definition.attribute("PORT_NUMBER") or definition.port)
        named = Address.from_url(f"jdbc:///{definition.database.strip()}")
        return replace(named, host=definition.server.strip().strip("[]"), port=port)

    @classmethod
    def unsupported(cls, connection: "Connection") -> Iterable[str]:
        """Options that change results or security and cannot be honoured."""
        return ()

    # The connection

    def connect(self) -> None:
        """Sets `driver`, committing each statement by itself, and `driver_error` before anything can raise one."""
        raise NotImplementedError

    def failure(self, error: Exception) -> DatabaseError:
        return DatabaseError(str(error))

    @contextmanager
    def explaining(self, sql: str = "") -> Iterator[None]:
        """Turns the driver's errors into messages that name the connection and show the SQL."""
        try:
            yield
        except self.driver_error as error:
            raise self.explained(error, sql) from None

    def explained(self, error: Exception, sql: str) -> DatabaseError:
        failure = self.failure(error)
        shown = sql.strip() if len(sql) <= _LONGEST_SHOWN else f"{sql[:_LONGEST_SHOWN].strip()} ..."
        return DatabaseError(f"connection [{self.connection.name}]: {failure}{shown and _IN_SQL}{shown}", failure.fatal)

    def cancel(self) -> None:
        """Interrupts the running statement, from another thread."""
        self._cursor.cancel()

    def reset(self) -> bool:
        """Makes it as clean as a new one, if that can be done."""
        return False

    def close(self) -> None:
        self.driver.close()

    def begin(self) -> None:
        self.driver.autocommit = False

    def end(self, commit: bool) -> None:
        (self.driver.commit if commit else self.driver.rollback)()
        self.driver.autocommit = True

    def mark(self) -> None:
        """Sets the one savepoint. Either `undo` or `keep` follows."""
        self.execute(Statement("SAVEPOINT pykettle"))

    def undo(self) -> None:
        self.execute(Statement("ROLLBACK TO SAVEPOINT pykettle"))
        self.keep()

    def keep(self) -> None:
        self.execute(Statement("RELEASE SAVEPOINT pykettle"))

    def prepare_writes(self, table: str) -> bool:
        """Called before a step writes to a table. Tells whether `undo` takes such writes back."""
        return True

    def defers_checks(self, table: str) -> bool:
        """Whether a commit can fail on one of the table's constraints."""
        return False

    def minds_order(self, table: str, verb: Verb) -> bool:
        """Whether a trigger or a constraint could tell a bulk write from a statement for each row.

        A server that cannot be asked is taken to have one. Its inserts go in order anyway.
        """
        return verb != "INSERT"

    # Single statements

    def statements(self, sql: str, rows: Batch) -> list[Statement]:
        """For each row, the statement with that row's values for its marks."""
        script.require_values(script.around_marks(sql, self.opaque), len(rows.layout))
        columns = [self.parameters(rows.raw(at), field) for at, field in enumerate(rows.layout)]
        return [Statement(sql, row) for row in zip(*columns, strict=True)] if columns else [Statement(sql)] * rows.size

    def parameters(self, column: pl.Series, field: Field) -> list[Any]:
        """A column's values as the driver takes them."""
        if field.type.is_date:
            return [text and datetime.fromisoformat(text) for text in moments.write(column, field, self.zone)]
        return [text and Decimal(text) for text in column] if field.type is Type.BIGNUMBER else column.to_list()

    def execute(self, statement: Statement) -> int:
        """Gives the number of rows that it changed or found."""
        with closing(self._executed(statement)) as cursor:
            return sum(1 for _ in cursor) if cursor.description else cursor.rowcount

    def execute_all(self, statements: list[Statement]) -> None:
        """Statements that differ only in their values, in order."""
        with closing(self.driver.cursor()) as self._cursor:
            self._cursor.executemany(statements[0].sql, [statement.parameters for statement in statements])

    def fetch(self, statement: Statement, limit: int = 0) -> tuple[list[Column], Rows]:
        """A query's columns, and its rows in the form that `decode` takes. Closing them gives up the rest."""
        cursor = self._executed(statement)
        if not cursor.description:
            raise DatabaseError("the statement gave no result")

        def rows() -> Rows:
            with closing(cursor):
                yield from islice(cursor, limit or None)

        return [self.column(description) for description in cursor.description], rows()

    def _executed(self, statement: Statement) -> Any:
        self._cursor = self.driver.cursor()
        self._cursor.execute(*(statement if statement.parameters else statement[:1]))
        return self._cursor

    def column(self, description: Any) -> Column:
        """From an item of a cursor's description."""
        raise NotImplementedError

    def field(self, column: Column) -> Field:
        return column.field(self.connection.flag("SUPPORTS_TIMESTAMP_DATA_TYPE")).with_(comment=column.name)

    def layout(self, columns: Sequence[Column]) -> Layout:
        named = (
            column if column.name.strip() else replace(column, name=f"Field{at + 2}")
            for at, column in enumerate(columns)
        )
        return Layout().add(*map(self.field, named))

    def declared_layout(self, columns: Sequence[Column]) -> Layout:
        """For a table's own columns, of which Kettle may know more than of a result's."""
        return self.layout(columns)

    def decode(self, columns: list[Column], rows: list[Any]) -> Batch:
        """There may be no rows."""
        layout = self.layout(columns)
        values = zip(*rows, strict=True) if rows else [()] * len(layout)
        return Batch.of(layout, map(self.series, values, layout))

    def series(self, values: Sequence[Any], field: Field) -> pl.Series:
        """One column of the driver's values."""
        if field.type is Type.BIGNUMBER or isinstance(
            next((each for each in values if each is not None), None), Decimal
        ):
            values = [None if value is None else str(value) for value in values]
        return stored(pl.Series(values, strict=False), field, self.zone)

    def query(self, statement: Statement, limit: int = 0) -> Iterator[Batch]:
        """At least one batch. They grow while that keeps them small in bytes and quick to arrive."""
        columns, rows = self.fetch(statement, limit)
        most = self.run.options.batch_rows
        size = _FIRST_ROWS
        with closing(rows):
            while True:
                started = time.monotonic()
                batch = self.decode(columns, list(islice(rows, size)))
                load = max(batch.frame.estimated_size() / _BATCH_BYTES, (time.monotonic() - started) / _BATCH_SECONDS)
                yield batch
                if batch.size < size:
                    return
                size = max(min(size * 8, int(size / (load or 0.1)), max(most, _FIRST_ROWS)), 1)

    def query_all(self, statement: Statement, limit: int = 0) -> Batch:
        return Batch.concat(list(self.query(statement, limit)))

    def describe(self, sql: str) -> list[Column]:
        """The columns of a query that has no marks and finds no rows."""
        columns, rows = self.fetch(Statement(sql))
        self.decode(columns, list(rows))
        return columns

    def listing(self, kind: Listing) -> list[Row]:
        """The rows of `objects` or of `primary_keys`."""
        sql = self.primary_keys if kind == "KEY" else self.objects.get(kind, "")
        return list(self.query_all(Statement(sql)).rows()) if sql else []

    # Many rows at once. These loop; a server that can do better does.

    def execute_each(self, statements: list[Statement], share_commit: bool = False) -> Iterator[int]:
        """As `execute` for each in turn, up to the first that fails.

        With `share_commit`, those that would commit one by one may hold their locks and commit together.
        """
        return map(self.execute, statements)

    def execute_in_order(self, statements: list[Statement]) -> None:
        """Within a transaction, which is taken back if one fails."""
        for _, alike in groupby(statements, attrgetter("sql")):
            self.execute_all(list(alike))

    def fetch_each(self, statements: list[Statement], limit: int = 0) -> Iterator[Result]:
        """As `fetch` for each in turn, up to the first that fails."""
        for statement in statements:
            columns, rows = self.fetch(statement, limit)
            with closing(rows):
                yield Result(columns, rows)

    def query_each(self, sql: str, rows: Batch, limit: int = 0) -> Iterator[Batch]:
        """The results of a query for each row in turn, with POSITION. Their layouts may differ."""
        columns: list[Column] = []
        held: list[Any] = []
        positions: list[int] = []

        def flushed() -> Batch:
            batch = self.decode(columns, held)
            batch = batch.extended(batch.layout.add(POSITION), [pl.Series(positions, dtype=pl.Int64)])
            held.clear()
            positions.clear()
            return batch

        for position, result in enumerate(self.fetch_each(self.statements(sql, rows), limit)):
            if result.columns != columns and held:
                yield flushed()
            columns, found = result.columns, iter(result.rows)
            while part := list(islice(found, _FIRST_ROWS)):
                held += part
                positions += [position] * len(part)
                if len(held) >= 8 * _FIRST_ROWS:
                    yield flushed()
        yield flushed()

    def match(self, lookup: Statements, keys: Batch, limit: int) -> Iterator[Batch]:
        """As `query_each`, but in any order of positions, and it may give more than `limit` for one."""
        return self.query_each(lookup.select, keys, limit)

    def insert(self, target: Statements, rows: Batch) -> None:
        self.execute_all(self.statements(target.insert, rows))

    def load(self, target: Statements, rows: Batch, duplicates: Duplicates) -> None:
        """For a bulk loader, whose text may go into a column of any type."""
        if duplicates != "fail":
            raise Unsupported(f"a bulk load into {type(self).__name__} that is to {duplicates} duplicates")
        self.insert(target, rows)

    def insert_returning(self, target: Statements, rows: Batch, key: str = "") -> list[int]:
        """Gives the keys that the server generated, in the column `key` if that is known."""
        keys = []
        for statement in self.statements(target.insert, rows):
            with closing(self._executed(statement)) as cursor:
                keys.append(cursor.lastrowid)
        return keys

    def update(self, target: Statements, rows: Batch) -> None:
        """No two rows select the same row of the table."""
        self.execute_all(self.statements(target.update, rows))

    def delete(self, target: Statements, keys: Batch) -> None:
        self.execute_all(self.statements(target.delete, keys))

    def next_values(self, sequence: str, count: int) -> list[int]:
        query = Statement(self.next_value.format(sequence))
        return [self.query_all(query).column(0, Type.INTEGER)[0] for _ in range(count)]

    def call(self, procedure: str, arguments: Batch, directions: Sequence[Direction], result: Field | None) -> Batch:
        """Calls for one row, whose OUT arguments are null. Gives the result, then the OUT and INOUT arguments."""
        raise Unsupported(f"calling a procedure on {type(self).__name__}")

    def call_each(
        self, procedure: str, arguments: Batch, directions: Sequence[Direction], result: Field | None
    ) -> Iterator[Batch | Result]:
        """As `call` for each row in turn, up to the first that fails. A Result's rows are a list."""
        return (self.call(procedure, row, directions, result) for row in arguments.split(1))

    # Text for users' SQL

    @classmethod
    def quoted_text(cls, text: str) -> str:
        """For Execute SQL's "quote strings"."""
        return "'" + text.replace("'", "''").replace("\n", "\\n").replace("\r", "\\r") + "'"

    def column_type(self, field: Field, is_key: bool) -> str:
        """What Kettle would declare a column for this field as."""
        raise Unsupported(f"writing CREATE TABLE for {type(self).__name__}")
