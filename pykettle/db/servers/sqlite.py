"""SQLite, through Python's own driver."""

import os
import re
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import Any, ClassVar, TypeVar
from urllib.parse import parse_qsl

import polars as pl

from pykettle.db import moments, script
from pykettle.db.address import Address
from pykettle.db.columns import CLOB_LENGTH, Column, SqlType, stored
from pykettle.db.pipelining import CHANGE, runs
from pykettle.db.session import DatabaseError, ObjectKind, Result, Rows, Session, Statement, Verb
from pykettle.engine.run import Run
from pykettle.errors import KettleError
from pykettle.model.connection import ConnectionDefinition
from pykettle.values import BadValue, Field, Type, convert

T = TypeVar("T")
_PRAGMAS = ("foreign_keys", "journal_mode", "synchronous", "case_sensitive_like", "recursive_triggers")
_SAMPLE_ROWS = 1024
_LITERAL = re.compile(r"'[^']*'|\b\d+\b")
_DECLARED = {
    "BOOL": SqlType.BOOLEAN,
    "TIMESTAMP": SqlType.TIMESTAMP,
    "DATE": SqlType.DATE,
    "TINYINT": SqlType.TINYINT,
    "SMALLINT|INT2": SqlType.SMALLINT,
    "BIG ?INT|INT8": SqlType.BIGINT,
    "INT": SqlType.INTEGER,
    "CLOB": SqlType.CLOB,
    "CHAR|TEXT": SqlType.VARCHAR,
    r"(DECIMAL|NUMERIC) *\(": SqlType.DECIMAL,
    "REAL|FLOA|DOUB|DECIMAL|NUMERIC": SqlType.DOUBLE,
    "BLOB|BINARY": SqlType.BINARY,
}
_OF_VALUES = {bytes: SqlType.BINARY, str: SqlType.VARCHAR, float: SqlType.DOUBLE, int: SqlType.INTEGER}
_NOT_THE_ROWS_FAULT = {"BUSY", "LOCKED", "INTERRUPT", "FULL", "IOERR", "CORRUPT", "NOTADB", "READONLY", "CANTOPEN"}


class _File:
    """A run's sessions on one file. They work one at a time, and only one has a transaction open."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.writer: SQLite | None = None


class _Files(dict[str, _File]):
    def __init__(self, run: Run) -> None:
        super().__init__()


class SQLite(Session):
    truncation = "DELETE FROM {}"
    not_found_key = 1
    opaque = Session.opaque + r"|`[^`]*`|\[[^]]*]"
    longest_list = 20_000
    has_one_writer = True
    has_schemas = False
    objects: ClassVar[dict[ObjectKind, str]] = {
        "TABLE": "SELECT '', name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name",
        "VIEW": "SELECT '', name FROM sqlite_master WHERE type = 'view' ORDER BY name",
    }
    primary_keys = "SELECT '', m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c WHERE pk ORDER BY pk"
    driver_error = sqlite3.Error

    @classmethod
    def address_from_url(cls, url: str) -> Address:
        if not (found := re.fullmatch(r"(?i:jdbc:sqlite:|sqlite[+\w]*://(?:/|$))([^?]*)\??(.*)", url)):
            raise KettleError("write its URL as sqlite:///relative/path or sqlite:////absolute/path")
        return Address(database=found[1], options=tuple(parse_qsl(found[2])))

    @classmethod
    def address_from_definition(cls, definition: ConnectionDefinition) -> Address:
        return cls.address_from_url(f"jdbc:sqlite:{definition.database}")

    def connect(self) -> None:
        name = self.address.database
        if name in ("", ":memory:"):
            self._file = _File()
        else:
            name = str(self.run.path(name).resolve())
            self._file = self.run.service(_Files).setdefault(name, _File())
        self.lock = self._file.lock
        self._cancelled = threading.Event()
        self._declared: dict[str, list[Column | None]] = {}
        self._inferred: dict[tuple[str, int], SqlType] = {}
        self.driver = sqlite3.connect(name, timeout=0, isolation_level=None, check_same_thread=False)
        self.driver.set_authorizer(self._authorise)
        for pragma in _PRAGMAS:
            if (value := self.address.option(pragma)).isalnum():
                with self.lock:
                    self.execute(Statement(f"PRAGMA {pragma} = {value}"))

    def _authorise(self, action: int, file: str | None, *_: str | None) -> int:
        """ATTACH and VACUUM INTO create files. SQLite denies them if this raises."""
        if action == sqlite3.SQLITE_ATTACH and file not in ("", ":memory:"):
            self.run.permit("write", os.path.abspath(file) if file else "a file that ATTACH computes")
        return sqlite3.SQLITE_OK

    def failure(self, error: Exception) -> DatabaseError:
        code = getattr(error, "sqlite_errorname", "SQLITE_").split("_")[1]
        return DatabaseError(str(error), fatal=code in _NOT_THE_ROWS_FAULT)

    def cancel(self) -> None:
        self._cancelled.set()
        self.driver.interrupt()

    def close(self) -> None:
        with self.lock:
            self.in_transaction = False
            self.driver.close()

    # SQLite lets one connection write at a time. Where Kettle would fail on the lock, the step that holds it commits.

    def _take_turn(self) -> bool:
        writer = self._file.writer
        if not writer or writer is self or not writer.in_transaction or writer.is_atomic:
            return False
        writer.end(commit=True)
        writer.in_transaction = False
        return True

    def _patiently(self, work: Callable[[], T]) -> T:
        patience = self.address.option("busy_timeout")
        deadline = time.monotonic() + (int(patience) / 1000 if patience.isdecimal() else 10)
        while True:
            try:
                return work()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                if not self._take_turn() and (time.monotonic() > deadline or self._cancelled.wait(0.02)):
                    raise

    def begin(self) -> None:
        self._take_turn()
        self.execute(Statement("BEGIN" if self.is_atomic else "BEGIN IMMEDIATE"))
        self._file.writer = self

    def end(self, commit: bool) -> None:
        self._patiently(self.driver.commit if commit else self.driver.rollback)

    def _executed(self, statement: Statement) -> Any:
        return self._patiently(lambda: self.driver.execute(*statement))

    def execute(self, statement: Statement) -> int:
        if statement.sql[:4].upper() in ("ALTE", "DROP"):
            self._declared.clear()
        cursor = self._executed(statement)
        return sum(1 for _ in cursor) if cursor.description else cursor.rowcount

    def execute_all(self, statements: list[Statement]) -> None:
        self._patiently(lambda: self.driver.executemany(statements[0].sql, (each[1] for each in statements)))

    def execute_each(self, statements: list[Statement], share_commit: bool = False) -> Iterator[int]:
        """No other writer could get in between anyway."""
        for together, run in runs(statements, CHANGE.match, len(statements)):
            if together and not self.driver.in_transaction and not self.defers_checks(""):
                yield from self._in_one_commit(run)
            else:
                yield from map(self.execute, run)

    def defers_checks(self, table: str) -> bool:
        """For any table of the file."""
        sql = "SELECT 1 FROM sqlite_master, pragma_foreign_keys WHERE foreign_keys AND sql LIKE '%DEFERRED%'"
        return bool(self.execute(Statement(sql)))

    def _in_one_commit(self, statements: list[Statement]) -> Iterator[int]:
        """A statement that fails takes back only itself, unless it says ROLLBACK: they are then run one by one."""
        counts: list[int] = []
        failure = None
        self.begin()
        try:
            counts.extend(map(self.execute, statements))
        except sqlite3.Error as error:
            failure = error
        if self.driver.in_transaction:
            self.end(commit=True)
            yield from counts
        elif failure and not self.failure(failure).fatal:
            yield from map(self.execute, statements)
            return
        if failure:
            raise failure

    def minds_order(self, table: str, verb: Verb) -> bool:
        """Only a DELETE is done in bulk, but any trigger tells if inserts and updates are taken apart."""
        name = re.findall(r'"[^"]*"|[^.]+', table)[-1].strip('"')
        sql = "SELECT 1 FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE"
        return verb != "INSERT" and bool(self.execute(Statement(sql, [name])))

    # Values

    def parameters(self, column: pl.Series, field: Field) -> list[Any]:
        """Kettle's driver stores a date as milliseconds. SQL that was written for another server needs it as text."""
        if field.type.is_date and self.address.option("date_class", default=self._date_class).lower() == "text":
            return moments.write(column, field).to_list()
        return (convert(column, field, Type.DATE) if field.type is Type.TIMESTAMP else column).to_list()

    @property
    def _date_class(self) -> str:
        return "text" if self.connection.redirected and self.connection.type != "SQLITE" else "integer"

    def fetch(self, statement: Statement, limit: int = 0) -> tuple[list[Column], Rows]:
        """A column has its declared type; an expression, that of its first values."""
        sql = _shape(statement)
        if sql not in self._declared:
            self._declared[sql] = self._declared_columns(statement.sql)
        cursor = self._executed(statement)
        if not cursor.description:
            raise DatabaseError("the statement gave no result")
        sample = cursor.fetchmany(limit if 0 < limit < _SAMPLE_ROWS else _SAMPLE_ROWS)
        declared = self._declared[sql] or [None] * len(cursor.description)
        columns = [
            self._column_of(name, column, sql, at, sample)
            for at, (column, (name, *_)) in enumerate(zip(declared, cursor.description, strict=True))
        ]

        def rows() -> Rows:
            with closing(cursor):
                yield from islice(chain(sample, cursor), limit or None)

        return columns, rows()

    def fetch_each(self, statements: list[Statement], limit: int = 0) -> Iterator[Result]:
        for shape, alike in groupby(statements, _shape):
            yield from self._fetch_alike(shape, list(alike), limit)

    def _fetch_alike(self, shape: str, statements: list[Statement], limit: int) -> Iterator[Result]:
        """While an expression has been nothing but null, its results wait for one that shows its type."""
        waiting: list[list[Any]] = []
        for done, (columns, rows) in enumerate(super().fetch_each(statements, limit), 1):
            if any(column.is_guessed for column in columns) and done < min(len(statements), _SAMPLE_ROWS):
                waiting.append(list(rows))
                continue
            yield from (Result(columns, each) for each in [*waiting, rows])
            waiting.clear()
            if columns == self._declared.get(shape):
                for statement in statements[done:]:
                    yield Result(columns, islice(self._executed(statement), limit or None))
                return

    def _declared_columns(self, sql: str) -> list[Column | None]:
        """Python's driver does not tell a result's declared types, but a view of the query does."""
        pieces = script.around_marks(sql, self.opaque)
        with suppress(sqlite3.Error):
            self._executed(Statement(f"CREATE TEMP VIEW pykettle AS {' NULL '.join(pieces)}"))
            try:
                return [_declared(*row[1:3]) for row in self.driver.execute("PRAGMA temp.table_info(pykettle)")]
            finally:
                self.driver.execute("DROP VIEW temp.pykettle")
        return []

    def _column_of(self, name: str, declared: Column | None, sql: str, at: int, sample: list[Any]) -> Column:
        if declared:
            if declared.type in (SqlType.BOOLEAN, SqlType.BINARY) and sample and isinstance(sample[0][at], str):
                return _column(name, SqlType.VARCHAR)  # such as the Y and N that Kettle writes
            return declared if declared.name == name else replace(declared, name=name)
        seen = {type(row[at]) for row in sample}
        if found := next((kind for python, kind in _OF_VALUES.items() if python in seen), None):
            self._inferred[sql, at] = found
        known = self._inferred.get((sql, at))
        return _column(name, known) if known else Column(name, SqlType.DOUBLE, 0, 0, is_guessed=True)

    def series(self, values: Sequence[Any], field: Field) -> pl.Series:
        """Any column may hold any kind of value."""
        if field.type is Type.BINARY:
            return pl.Series(
                [each if each is None or isinstance(each, bytes) else str(each).encode() for each in values],
                dtype=pl.Binary,
            )
        column = pl.Series(values, strict=False)
        if field.type.is_date:
            texts = column.cast(pl.String)
            millis = texts.cast(pl.Int64, strict=False)
            counted = convert(millis, Field(field.name, Type.DATE), field.type)
            return counted.fill_null(stored(texts.set(millis.is_not_null(), None), field))
        if field.type is Type.INTEGER and column.dtype == pl.Float64 and (fractions := column % 1 != 0).any():
            value = column.filter(fractions)[0]
            raise BadValue(f"column {field.name!r} is read as Integer but holds {value}; CAST it AS REAL in the query")
        return stored(column, field)

    def column_type(self, field: Field, is_key: bool) -> str:
        if field.type.is_numeric:
            whole = field.precision == 0 and 0 <= field.length <= 18
            return "INTEGER PRIMARY KEY AUTOINCREMENT" if is_key else "INTEGER" if whole else "NUMERIC"
        if field.type is Type.STRING:  # Kettle says BLOB for text of unknown length, which here is all text
            return "BLOB" if field.length == CLOB_LENGTH else "TEXT"
        return (
            "DATETIME"
            if field.type.is_date
            else {Type.BOOLEAN: "CHAR(1)", Type.BINARY: "BLOB"}.get(field.type, "UNKNOWN")
        )


def _shape(statement: Statement) -> str:
    """Without its literals, in which alone the queries for many rows differ. A quoted name might seem to hold one."""
    sql = statement.sql
    return sql if statement.parameters or '"' in sql or "`" in sql or "[" in sql else _LITERAL.sub("?", sql)


def _declared(name: str, declaration: str) -> Column | None:
    type = next((type for pattern, type in _DECLARED.items() if re.search(pattern, declaration, re.IGNORECASE)), None)
    if type is SqlType.DECIMAL and (sizes := [*map(int, re.findall(r"\d+", declaration)), 0])[0]:
        return Column(name, type, sizes[0], sizes[1])
    return type and _column(name, type)


def _column(name: str, type: SqlType) -> Column:
    return Column(name, type, 2**31 - 1) if type is SqlType.VARCHAR else Column(name, type, 0, 0)
