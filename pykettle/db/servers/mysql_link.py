"""The connection to MySQL and its single statements, through PyMySQL."""

import re
import socket
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import polars as pl

from pykettle.db.columns import Column, SqlType, stored
from pykettle.db.literals import LiteralSession
from pykettle.db.servers import mysql_login as login
from pykettle.db.servers import mysql_rows
from pykettle.db.session import DatabaseError, Rows, Statement
from pykettle.errors import import_extra
from pykettle.values import BadValue, Batch, Field, Layout, Type

_TINY, _BIT, _YEAR, _LONGLONG, _BINARY, _UNSIGNED = 1, 16, 13, 8, 63, 32
_TYPES = {
    **dict.fromkeys((0, 246), SqlType.DECIMAL),
    **dict.fromkeys((3, 9), SqlType.INTEGER),
    **dict.fromkeys((4, 5), SqlType.DOUBLE),
    **dict.fromkeys((7, 12), SqlType.TIMESTAMP),
    **dict.fromkeys((10, 11, _YEAR, 14), SqlType.DATE),
    **dict.fromkeys((6, 245), SqlType.VARCHAR),
    _TINY: SqlType.TINYINT,
    2: SqlType.SMALLINT,
    _LONGLONG: SqlType.BIGINT,
}
_RESET_CONNECTION = 0x1F
# A full disk, a shutdown, a lock's timeout, a deadlock, an interruption, a killed connection.
_NOT_THE_ROWS_FAULT = {1021, 1053, 1114, 1152, 1153, 1205, 1213, 1317, 1927, 1969, 3024, *range(2000, 3000)}
_SETS_CHARACTERS = re.compile(r"SET\s+\S*(NAMES|CHARSET|(SESSION )?CHARACTER.SET)(?!.*utf8mb4)", re.IGNORECASE)
_JDBC_CALL = re.compile(r"\s*\{\s*(call\b.*)}[;\s]*", re.IGNORECASE | re.DOTALL)


def _unescaped(sql: str) -> str:
    """The server reads JDBC's other escapes by itself."""
    return found[1] if (found := _JDBC_CALL.fullmatch(sql)) else sql


class MySQLLink(LiteralSession):
    verifies_tls = False

    # The connection

    def connect(self) -> None:
        self._pymysql = import_extra("pymysql", "mysql")
        self.driver_error = self._pymysql.Error
        self.driver = self._log_in()
        # PyMySQL's buffer of 8 kB is too small for mysql_rows. Nothing is left unread in it at this point.
        self.driver._rfile.close()
        self.driver._rfile = self.driver._sock.makefile("rb", 2**20)
        address = self.address
        if address.flag("useTimezone") or not address.flag("useLegacyDatetimeCode", default=True):
            self.zone = unquote(address.option("serverTimezone")).replace(" ", "+")
        if address.option("connectionTimeZone", default="LOCAL").upper() not in ("LOCAL", "SERVER"):
            self.zone = unquote(address.option("connectionTimeZone")).replace(" ", "+")
        self._set_up()
        self._longest_statement = min(int(self._value("SELECT @@max_allowed_packet")) - 16384, 2**21)

    def _log_in(self) -> Any:
        return self._pymysql.connect(**login.keywords(self.address, self.verifies_tls), autocommit=None)

    def _set_up(self) -> None:
        """As the JDBC drivers do: a value that does not fit is an error, and a slow reader is not hung up on."""
        settings = ["NAMES utf8mb4", "autocommit = 1", "net_write_timeout = 86400"]
        if self.address.flag("jdbcCompliantTruncation", default=True):
            settings.append("sql_mode = CONCAT(@@sql_mode, ',STRICT_TRANS_TABLES')")
        self.driver.query(f"SET {', '.join(filter(None, [*settings, self.address.option('sessionVariables')]))}")
        self._limit = 0
        self._kinds: dict[str, Layout] = {}

    def _value(self, sql: str, at: int = 0) -> Any:
        with closing(self.driver.cursor()) as cursor:
            cursor.execute(sql)
            return cursor.fetchone()[at]

    def failure(self, error: Exception) -> DatabaseError:
        code, message = (*error.args, "", "")[:2]
        lost = not isinstance(code, int) or code == 0
        text = f"{message} (error {code})" if message else str(code or "the connection is closed")
        return DatabaseError(text, fatal=lost or code in _NOT_THE_ROWS_FAULT)

    def cancel(self) -> None:
        """By a second connection, since a server that is busy does not notice that the first was closed."""

        def kill() -> None:
            with suppress(self._pymysql.Error), closing(self._log_in()) as other:
                other.query(f"KILL QUERY {self.driver.thread_id()}")

        killing = self.run.spawn(kill, "cancel")
        killing.join(1)
        if killing.is_alive():
            self.driver._sock.shutdown(socket.SHUT_RDWR)

    def reset(self) -> bool:
        if not self.address.database:  # nothing would undo a USE
            return False
        self.driver._execute_command(_RESET_CONNECTION, b"")
        self.driver._read_ok_packet()
        self.driver.select_db(self.address.database)
        self._set_up()
        return True

    def close(self) -> None:
        if self.driver._result:
            self.driver._result.unbuffered_active = False  # else PyMySQL would read all that remains
        self.driver.close()

    def begin(self) -> None:
        """Unlike BEGIN, this outlasts the commit that a statement such as TRUNCATE implies."""
        self.driver.query("SET autocommit = 0")

    def end(self, commit: bool) -> None:
        super().end(commit)
        self.driver.query("SET autocommit = 1")

    def keep(self) -> None:
        """The next savepoint of that name replaces it."""

    def prepare_writes(self, table: str) -> bool:
        try:
            declaration = self._value(f"SHOW CREATE TABLE {table}", 1)
        except self._pymysql.Error as error:
            if self.failure(error).fatal:
                raise
            return True  # the first write says what is wrong
        if not re.search(r"^\) ENGINE=(?!InnoDB|RocksDB|TokuDB|ndb)", declaration, re.IGNORECASE | re.MULTILINE):
            return True
        # For such a table the server would otherwise fail only on a statement's first row, and mend the others.
        self.driver.query("SET sql_mode = REPLACE(@@sql_mode, 'STRICT_TRANS_TABLES', 'STRICT_ALL_TABLES')")
        return False

    # Single statements

    def _limit_rows(self, limit: int) -> None:
        if limit != self._limit:
            self.driver.query(f"SET sql_select_limit = {limit or 'DEFAULT'}")
            self._limit = limit

    def execute(self, statement: Statement) -> int:
        self._limit_rows(0)
        changed = self.driver.query(_unescaped(statement.sql))
        self._finish()
        if _SETS_CHARACTERS.match(statement.sql):  # the text that we send and read stays UTF-8
            self.driver.query("SET NAMES utf8mb4")
        return changed

    def _finish(self) -> None:
        while self.driver._result.has_next:
            self.driver.next_result()

    def fetch(self, statement: Statement, limit: int = 0) -> tuple[list[Column], Rows]:
        self._limit_rows(limit)
        self.driver.query(_unescaped(statement.sql), unbuffered=True)
        while not self.driver._result.field_count and self.driver._result.has_next:
            self.driver.next_result(unbuffered=True)
        if not self.driver._result.field_count:
            raise DatabaseError("the statement gave no result")
        self.is_spoiled = True  # until all rows are read
        return list(map(self.column, self.driver._result.fields)), self._rows(limit)

    def _rows(self, limit: int) -> Rows:
        rows = mysql_rows.packets(self.driver)
        try:
            if limit:  # a LIMIT in the query overrides the session's
                rows = (row for number, row in enumerate(rows) if number < limit)
            yield from rows
            self._finish()
        except self._pymysql.Error:
            self.is_spoiled = False
            raise
        self.is_spoiled = False

    def column(self, description: Any) -> Column:
        name, code, length, scale = description.name, description.type_code, description.length, description.scale
        unsigned = bool(description.flags & _UNSIGNED)
        type = _TYPES.get(code, SqlType.BINARY if description.charsetnr == _BINARY else SqlType.VARCHAR)
        if length == 1 and (code == _BIT or (code == _TINY and self.address.flag("tinyInt1isBit", default=True))):
            type = SqlType.BOOLEAN
        elif code == _LONGLONG and unsigned:
            type = SqlType.UNSIGNED_BIGINT
        elif code == _YEAR and not self.address.flag("yearIsDateType", default=True):
            type = SqlType.SMALLINT
        if type is SqlType.DECIMAL:
            length -= (not unsigned) + (scale > 0)
        elif type is SqlType.DOUBLE and scale >= min(length, 31):
            length = scale = -1
        elif type is SqlType.VARCHAR:
            return Column(name, type, -1, native=(code, length // 4))  # Kettle ignores the length in a query's result
        return Column(name, type, length, scale, native=(code, length))

    def declared_layout(self, columns: Sequence[Column]) -> Layout:
        sized = (replace(each, precision=each.native[1]) if each.type is SqlType.VARCHAR else each for each in columns)  # type: ignore[index]
        return self.layout(list(sized))

    def decode(self, columns: list[Column], rows: list[Any]) -> Batch:
        layout = self.layout(columns)
        return Batch.of(layout, map(self._decoded, mysql_rows.cells(rows, len(columns)), columns, layout))

    def _decoded(self, data: pl.Series, column: Column, field: Field) -> pl.Series:
        code = column.native[0]  # type: ignore[index]
        if field.type is Type.BINARY:
            return data
        if code == _BIT:
            return ~data.is_in([b"\0", b"0"])
        if (texts := data.cast(pl.String, strict=False)).null_count() > data.null_count():
            raise BadValue(f"column {field.name!r} holds bytes that are not text")
        if field.type.is_date:
            texts = self._without_zero_dates(texts + "-01-01" if code == _YEAR else texts, field)
        return stored(texts, field, self.zone if column.type is SqlType.TIMESTAMP else "")

    def _without_zero_dates(self, texts: pl.Series, field: Field) -> pl.Series:
        if not (zero := texts.str.starts_with("0000-").fill_null(False)).any():
            return texts
        behaviour = self.address.option("zeroDateTimeBehavior").lower()
        if behaviour == "exception":
            raise BadValue(f"column {field.name!r} holds the date 0000-00-00, and zeroDateTimeBehavior is 'exception'")
        return texts.set(zero, "0001-01-01" if behaviour == "round" else None)
