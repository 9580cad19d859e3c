"""A connection as one step or entry uses it."""

import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import Literal, Self

import polars as pl

from pykettle.db import script
from pykettle.db.binding import bound
from pykettle.db.columns import Column
from pykettle.db.connection import resolve
from pykettle.db.pool import Pool, Transaction, discard
from pykettle.db.session import DatabaseError, Result, Session, Statement
from pykettle.db.wording import wording_for
from pykettle.engine.component import Component
from pykettle.engine.result import Counters
from pykettle.engine.spool import Spool
from pykettle.errors import KettleError
from pykettle.values import Batch

# Each statement commits by itself; or they form transactions, which give a reader a steady view on some servers.
Use = Literal["autocommit", "reading", "writing"]
Script = list[tuple[str, Statement]]  # each statement as messages show it, and as it is sent
_SPOOL_BYTES = 32 * 2**20
_COUNTED_AS = {"INSERT": "output", "UPDATE": "updated", "DELETE": "deleted", "SELECT": "read"}
_ON_A_DATABASE = re.compile(r"(CREATE|ALTER|DROP)\s+DATABASE\b", re.IGNORECASE)


class Database:
    """Connects when it is made."""

    session: Session

    def __init__(
        self,
        user: Component,
        name: str,
        use: Use = "autocommit",
        other_database: str = "",
        joins_transaction: bool = True,
    ) -> None:
        self._user, self._cancelling = user, threading.Lock()
        self.connection = resolve(user, name)
        if other_database and not self.connection.redirected:
            address = replace(self.connection.address, database=other_database)
            self.connection = replace(self.connection, address=address)
        self.wording = wording_for(self.connection, user.run, self._columns_of)
        self.autocommit = True
        user.run.permit("connection", name)
        if transaction := joins_transaction and Transaction.of(user.scope):
            key = self.connection.address if self.connection.server.has_one_writer else name.strip().lower()
            with transaction.lock:
                if key not in transaction.sessions:
                    transaction.sessions[key] = self._connect()
                    transaction.sessions[key].is_atomic = True
            self.session = transaction.sessions[key]
        else:
            self._connect()
        alone = use == "autocommit" or (use == "reading" and not self.session.has_snapshots)
        self.autocommit = alone and not transaction

    def _connect(self) -> Session:
        run, connection = self._user.run, self.connection
        if not (session := run.service(Pool).take(connection)):
            session = connection.server(connection, run)
            try:
                self._user.interruptibly(session.connect)
            except Exception as error:
                cause = session.failure(error) if isinstance(error, session.driver_error) else error
                raise KettleError(
                    f"cannot connect to [{connection.name}] at {connection.address}: {cause}\n"
                    f'Check the server and the login, or point elsewhere with --connection "{connection.name}=URL"'
                ) from None
        session.connection, self.session = connection, session
        try:
            self.run_script(connection.attribute("SQL_CONNECT"))
        except BaseException:
            discard(session)
            raise
        return session

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self.close(commit=error_type is None)

    # Transactions

    @contextmanager
    def working(self, sql: str = "") -> Iterator[Session]:
        """The session, to itself, in a transaction if one is due, and interrupted by a stop."""
        session, stop = self.session, self._user.stop
        stop.check()
        with session.lock, stop.on_stop(self._cancel):
            try:
                with session.explaining(sql):
                    if not self.autocommit and not session.in_transaction:
                        session.begin()
                        session.in_transaction = True
                    yield session
            except DatabaseError:
                stop.check()
                raise

    def _cancel(self) -> None:
        with self._cancelling:
            self.session.cancel()

    @contextmanager
    def undoing(self) -> Iterator[None]:
        """Takes back what was done within if that fails, and leaves the transaction usable."""
        if self.autocommit:
            yield
            return
        with self.session.lock:
            with self.working() as session:
                session.mark()
            try:
                yield
            except BaseException as error:
                try:
                    with self._cancelling, session.explaining():
                        session.undo()
                except DatabaseError:  # the server has ended the transaction, or the connection
                    session.is_spoiled = True
                    if isinstance(error, KettleError):
                        raise DatabaseError(str(error), fatal=True) from None
                raise
            with self.working():
                session.keep()

    def surviving(self) -> AbstractContextManager[None]:
        """For reading, or for statements that may stand: a failure within leaves the transaction usable."""
        return self.undoing() if self.session.aborts_on_error else nullcontext()

    def commit(self) -> None:
        """In a transactional transformation it does nothing."""
        self._end(commit=True)

    def _end(self, commit: bool) -> None:
        session = self.session
        with session.lock, self._cancelling, session.explaining():
            if session.in_transaction and not session.is_atomic:
                session.in_transaction = False
                session.end(commit)

    def close(self, commit: bool = True) -> None:
        """A run that was stopped commits nothing more."""
        session = self.session
        if session.is_atomic:
            return
        try:
            if commit and not self._user.run.stop.is_set and not session.is_spoiled:
                self._end(commit=True)
            elif not session.is_spoiled:
                with suppress(DatabaseError):
                    self._end(commit=False)
        finally:
            session.is_spoiled |= self._user.stop.is_set  # a cancellation may still be on its way
            self._user.run.service(Pool).give_back(session)

    # Users' SQL

    def bound(self, rows: Batch) -> Batch:
        return bound(rows, self.connection.flag("SUPPORTS_BOOLEAN_DATA_TYPE"))

    def query(self, sql: str, parameters: Batch | None = None, limit: int = 0) -> Iterator[Batch]:
        """A query's rows as they arrive, in at least one batch. `parameters` is one row."""
        sql, as_written = self.wording.query(sql)
        return as_written(self.streamed(sql, self._query(sql, parameters, limit)))

    def _query(self, sql: str, parameters: Batch | None, limit: int) -> Iterator[Batch]:
        yield from self.session.query(self._statements(sql, parameters)[0], limit)

    def query_each(self, sql: str, rows: Batch, limit: int = 0) -> Iterator[tuple[pl.Series, Batch]]:
        """The results for each of the rows in turn, with the position of the row that each is for."""
        sql, as_written = self.wording.query(sql)
        results = self.streamed(sql, self.session.query_each(sql, self.bound(rows), limit))
        return map(without_position, as_written(results))

    def streamed(self, sql: str, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Reads what a session gives. If others would have to wait for that, it is first read to its end."""
        if not (self.session.is_atomic or self.session.has_one_writer):
            with self.working(sql):
                yield from batches
            return
        with closing(Spool(_SPOOL_BYTES, self._user.variables.get("java.io.tmpdir"))) as spool:
            with self.working(sql):
                for batch in batches:
                    self._user.stop.check()
                    spool.append(batch)
            yield from spool.drain()

    def run_script(self, text: str, split: bool = True) -> Counters:
        """Runs a script, or with `split` off a single statement."""
        [counts] = self.run_each([self.script(text, split)], split)
        return counts

    def script(self, text: str, split: bool) -> Script:
        escapes = self.wording.backslash_escapes
        written = script.split(text, escapes) if split else [script.without_comments(text, escapes)]
        return [(sql, Statement(sql)) for sql in map(self.wording.statement, filter(None, written)) if sql]

    def bound_scripts(self, text: str, rows: Batch, split: bool) -> Iterator[Script]:
        """For each row, the script with that row's values for the marks of every statement."""
        texts = [sql for sql, _ in self.script(text, split)]
        filled = [self._statements(sql, rows) for sql in texts]
        return ([(sql, each[row]) for sql, each in zip(texts, filled, strict=True)] for row in range(rows.size))

    def run_each(self, scripts: list[Script], counts_reads: bool, share_commit: bool = False) -> Iterator[Counters]:
        """Runs them in turn, up to the first statement that fails. Kettle counts rows by a statement's first word."""
        if any(_ON_A_DATABASE.match(sql) for each in scripts for sql, _ in each):
            self._user.run.service(Pool).close()  # an idle session on that database would be in the way
        with self.working() as session:
            replies = session.execute_each([statement for each in scripts for _, statement in each], share_commit)
            for each in scripts:
                counts = Counters()
                for sql, _ in each:
                    self._user.stop.check()
                    try:
                        changed = next(replies)
                    except session.driver_error as error:
                        raise session.explained(error, sql) from None
                    counter = _COUNTED_AS.get(sql[:6].upper())
                    if changed > 0 and counter and (counts_reads or counter != "read"):
                        vars(counts)[counter] += changed
                yield counts

    def fetch_each(self, queries: list[str], limit: int = 0) -> Iterator[Result]:
        """The whole results of queries that are worded for the server, up to the first that fails."""
        with self.working() as session:
            results = session.fetch_each(list(map(Statement, queries)), limit)
            for sql in queries:
                self._user.stop.check()
                try:
                    columns, rows = next(results)
                    yield Result(columns, list(rows))
                except session.driver_error as error:
                    raise session.explained(error, sql) from None
            next(results, None)  # lets the session finish

    def _statements(self, sql: str, rows: Batch | None) -> list[Statement]:
        return self.session.statements(sql, self.bound(rows)) if rows and len(rows.layout) else [Statement(sql)]

    def _columns_of(self, table: str) -> list[Column]:
        """For a translation, which may depend on the types of columns. A missing table has none."""
        try:
            with self.surviving(), self.working() as session:
                return session.describe(f"SELECT * FROM {table} WHERE 1 = 0")
        except DatabaseError as error:
            if error.fatal:
                raise
            return []

    # Other objects

    def next_values(self, schema: str, sequence: str, count: int) -> pl.Series:
        if not self.session.next_value:
            raise KettleError(f"connection [{self.connection.name}]: {type(self.session).__name__} has no sequences")
        with self.working() as session:
            return pl.Series(session.next_values(self.wording.table(schema, sequence), count), dtype=pl.Int64)


def without_position(batch: Batch) -> tuple[pl.Series, Batch]:
    last = len(batch.layout) - 1
    return batch.raw(last), batch.select(range(last))
