"""The connection to PostgreSQL and its single statements, through psycopg's wrapper of libpq."""

import re
import selectors
import socket
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, takewhile
from operator import itemgetter
from typing import Any

import polars as pl

from pykettle.db import script
from pykettle.db.columns import Column
from pykettle.db.literals import LiteralSession
from pykettle.db.servers import postgresql_login as login
from pykettle.db.servers import postgresql_types as types
from pykettle.db.session import DatabaseError, Rows, Statement
from pykettle.errors import import_extra
from pykettle.values import Batch, Layout, conventions

QUERY = re.compile(r"(?:\s|\(|--[^\n]*|/\*.*?\*/)*+(SELECT|WITH|VALUES|TABLE)\b", re.IGNORECASE | re.DOTALL)
_ESCAPE = r"\{(?P<kind>d|t|ts)\s+(?P<text>'[^']*')\s*}"  # JDBC's, for dates
_MARK = "SAVEPOINT pykettle"
# What that statement stands for. Unlike it, these can be sent together with others.
_DISCARD_ALL = """CLOSE ALL; SET SESSION AUTHORIZATION DEFAULT; RESET ALL; DEALLOCATE ALL; UNLISTEN *;
    SELECT pg_advisory_unlock_all(); DISCARD TEMP; DISCARD SEQUENCES;"""


class PostgreSQLLink(LiteralSession):
    default_port = 5432
    has_bulk_paths = True

    # The connection

    def connect(self) -> None:
        self._psycopg = import_extra("psycopg", "postgresql")
        self.driver_error = self._psycopg.Error
        self._status = self._psycopg.pq.ExecStatus
        self.driver = self._psycopg.connect(**login.keywords(self.address, self.default_port), autocommit=True)
        self._pq = self.driver.pgconn
        self._pq.nonblocking = 1
        self._type_names: dict[int, str] = {}
        # Where a String may go into a column of any type, as it may on the server that a redirected file was for.
        lenient = self.connection.redirected and self.connection.type not in ("POSTGRESQL", "GREENPLUM", "REDSHIFT")
        self._untyped_text = self.address.option("stringtype", default="unspecified" * lenient).lower() == "unspecified"
        self._set_up()

    def _set_up(self, first: str = "") -> None:
        self._inserts: dict[str, list[Column] | None] = {}
        self._deferred: list[str] = []  # to go with the next statement, which saves a round trip each
        settings = f"SET TimeZone = {quoted(conventions().zone)}; SET DateStyle = ISO; SET extra_float_digits = 2"
        if self._pq.server_version >= 90000:
            settings += "; SET extra_float_digits = 3; SET bytea_output = hex"
        if schema := self.address.option("currentSchema"):
            settings += f"; SELECT set_config('search_path', {quoted(schema)}, false)"
        self._run(first + settings)

    def failure(self, error: Exception) -> DatabaseError:
        kind = (getattr(error, "sqlstate", None) or "08")[:2]
        # A lost connection, an aborted transaction, a deadlock, a full disk, a lock's timeout, a cancellation.
        return DatabaseError(str(error).strip(), fatal=kind in ("08", "25", "40", "53", "55", "57", "58", "XX"))

    def cancel(self) -> None:
        try:
            self.driver.cancel_safe(timeout=1)
        except self._psycopg.Error:
            with socket.socket(fileno=socket.dup(self._pq.socket)) as line:
                line.shutdown(socket.SHUT_RDWR)

    def reset(self) -> bool:
        if self._pq.transaction_status != self._psycopg.pq.TransactionStatus.IDLE:  # a script left it open
            return False
        self._set_up(first=_DISCARD_ALL)
        return True

    def begin(self) -> None:
        self._deferred.append("BEGIN")

    def mark(self) -> None:
        self._deferred.append(_MARK)

    def keep(self) -> None:
        if self._deferred[-1:] == [_MARK]:
            self._deferred.pop()
        else:
            self._deferred.append(f"RELEASE {_MARK}")

    def undo(self) -> None:
        self._run(f"ROLLBACK TO {_MARK}; RELEASE {_MARK}")

    def end(self, commit: bool) -> None:
        if self._run("COMMIT" if commit else "ROLLBACK").command_status == b"ROLLBACK" and commit:
            raise DatabaseError("the server rolled the transaction back, because a statement in it failed", fatal=True)

    # Single statements

    def _encoded(self, sql: str) -> bytes:
        if "\0" in sql:  # libpq would cut the statement off there
            raise self._psycopg.errors.CharacterNotInRepertoire("PostgreSQL's text cannot hold the character 0x00")
        return sql.encode()

    def _checked(self, result: Any) -> Any:
        if result.status == self._status.FATAL_ERROR:
            raise self._psycopg.errors.error_from_result(result)
        return result

    def _run(self, sql: str) -> Any:
        """SQL of our own making. A syntax error in it would take what is deferred with it."""
        encoded, self._deferred = self._encoded(";".join([*self._deferred, sql])), []
        return self._checked(self._pq.exec_(encoded))

    def _catch_up(self) -> None:
        if self._deferred:
            self._run("")

    def _send(self, sql: str) -> Any:
        """SQL that holds users' text or names."""
        self._catch_up()
        return self._run(sql)

    def _wait(self, events: int = selectors.EVENT_READ) -> None:
        """psycopg holds the interpreter's lock while libpq waits, in all but `exec_`. No other step could then run."""
        with selectors.DefaultSelector() as selector:
            selector.register(self._pq.socket, events)
            selector.select()
        self._pq.consume_input()

    def _flush(self) -> None:
        while self._pq.flush():
            self._wait(selectors.EVENT_READ | selectors.EVENT_WRITE)

    def _next_result(self) -> Any:
        while self._pq.is_busy():
            self._wait()
        return self._pq.get_result()

    def _results(self) -> Iterator[Any]:
        """What remains of a command. An error is raised once the connection is ready for the next."""
        self._flush()
        for result in iter(self._next_result, None):
            if result.status == self._status.FATAL_ERROR:
                list(iter(self._next_result, None))
                self.is_spoiled = False
            yield self._checked(result)
        self.is_spoiled = False

    def _open_pipeline(self) -> int:
        """Sends what is deferred first, and tells how many results that gives."""
        # libpq would read the first command a row at a time if it did so for the last, so that one is never a query.
        deferred, self._deferred = self._deferred or [""], []
        self.is_spoiled = True
        self._pq.enter_pipeline_mode()
        for sql in deferred:
            self._pq.send_query_params(sql.encode(), None)
        return len(deferred)

    def _close_pipeline(self) -> list[Any]:
        """A result for each command. After one that fails, the server skips the others."""
        pq = self._pq
        pq.pipeline_sync()
        self._flush()
        results: list[Any] = []
        while (result := self._next_result()) is None or result.status != self._status.PIPELINE_SYNC:
            if result is not None:
                results.append(result)
            elif pq.status != self._psycopg.pq.ConnStatus.OK:
                raise self._psycopg.OperationalError(pq.get_error_message())
        pq.exit_pipeline_mode()
        self.is_spoiled = False
        return results

    def _described(self, sql: str, oids: Sequence[int] = ()) -> Any:
        """Sent in one piece, with what is deferred."""
        encoded = self._encoded(sql)
        self._open_pipeline()
        self._pq.send_prepare(b"", encoded, oids or None)
        self._pq.send_describe_prepared(b"")
        return list(map(self._checked, self._close_pipeline()))[-1]

    def _unescaped(self, sql: str) -> str:
        def plain(token: re.Match[str]) -> str:
            kind = {"d": "DATE", "t": "TIME", "ts": "TIMESTAMP"}.get(token["kind"])
            return f"{kind} {token['text']}" if kind else "?" if token[0] == "??" else token[0]

        escaped = "??" in sql or "{d " in sql or "{t" in sql
        return re.sub(f"{self.opaque}|{_ESCAPE}", plain, sql, flags=re.DOTALL) if escaped else sql

    def execute(self, statement: Statement) -> int:
        result = self._send(self._unescaped(statement.sql))
        if result.status in (self._status.COPY_IN, self._status.COPY_OUT):
            self.is_spoiled = True
            raise DatabaseError("a statement cannot COPY from STDIN or to STDOUT", fatal=True)
        if self._pq.parameter_status(b"client_encoding") not in (b"UTF8", b"UNICODE"):
            self._run("SET client_encoding = UTF8")
        return result.command_tuples or 0

    def execute_all(self, statements: list[Statement]) -> None:
        for start in range(0, len(statements), 500):
            self._send(";".join(statement.sql for statement in statements[start : start + 500]))

    def describe(self, sql: str) -> list[Column]:
        return types.columns(self._described(sql))

    def fetch(self, statement: Statement, limit: int = 0) -> tuple[list[Column], Rows]:
        sql = self._unescaped(statement.sql)
        if QUERY.match(sql):
            sql = self._limited(self._as_subquery(sql), limit)
            if self.has_bulk_paths and (columns := self.describe(sql)):
                self._run(f"COPY ({sql}) TO STDOUT (FORMAT csv)")
                self.is_spoiled = True  # until all rows are read
                return columns, self._copied()
        self._catch_up()
        self._pq.send_query_params(self._encoded(sql), None)
        self._pq.set_single_row_mode()
        self.is_spoiled = True
        results = self._results()
        if not (first := next(results)).nfields:
            list(results)
            raise DatabaseError("the statement gave no result")
        return types.columns(first), self._one_by_one(first, results, limit)

    def _limited(self, query: str, limit: int) -> str:
        return f"SELECT * FROM ({query}\n) pykettle_q LIMIT {limit}" if limit else query

    def _as_subquery(self, sql: str) -> str:
        """Without its closing semicolon, and safe from a closing comment."""
        ends = (token for token in re.finditer(f"{self.opaque}|;", sql, re.DOTALL) if token[0] == ";")
        if ";" in sql and (end := next(ends, None)):
            if script.split(sql[end.end() :]):
                raise DatabaseError("a query must be a single statement")
            sql = sql[: end.start()]
        return f"{sql}\n"

    def _copied(self) -> Rows:
        """Lines of CSV. The loop over them runs in C."""
        lines = map(itemgetter(1), iter(partial(self._pq.get_copy_data, 1), (-1, b"")))  # empty: none has come yet
        for line in lines:
            if line:
                yield bytes(line)
                yield from map(bytes, takewhile(len, lines))
                self._pq.consume_input()
            else:
                self._wait()
        list(self._results())

    def _one_by_one(self, result: Any, results: Iterator[Any], limit: int) -> Rows:
        count = 0
        while result:
            if result.ntuples and (count := count + 1) <= (limit or count):
                yield values_of(result, 0)
            result = next(results, None)

    def decode(self, columns: list[Column], rows: list[Any]) -> Batch:
        """Rows are lines of CSV, or tuples of texts. The results of several queries can hold both."""
        layout = self.layout(columns)
        parts = [self._decode(columns, layout, list(alike)) for _, alike in groupby(rows, type)]
        return Batch.concat(parts) if parts else Batch.from_rows(layout, [])

    def _decode(self, columns: list[Column], layout: Layout, rows: list[Any]) -> Batch:
        if isinstance(rows[0], tuple):
            texts = [pl.Series(values, dtype=pl.Binary).cast(pl.String) for values in zip(*rows, strict=True)]
        else:
            schema = {str(at): types.parsed_as(column) for at, column in enumerate(columns)}
            lines = b"".join([",".join(schema).encode(), b"\n", *rows])  # after a header, no data is taken for a BOM
            texts = pl.read_csv(lines, schema=schema).rechunk().get_columns()
        return Batch.of(layout, map(types.decoded, texts, columns, layout))


def values_of(result: Any, row: int) -> tuple[bytes | None, ...]:
    return tuple(map(partial(result.get_value, row), range(result.nfields)))


def quoted(text: str) -> str:
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"
