"""MySQL and MariaDB, through PyMySQL. Rows are written as multi-row statements, never by LOAD DATA LOCAL."""

import io
import re
import socket
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import unquote

import polars as pl

from pykettle.db import moments, script
from pykettle.db.columns import Column, SqlType, stored
from pykettle.db.connection import Connection
from pykettle.db.literals import STAGED_POSITION, LiteralSession, staged_names
from pykettle.db.servers import mysql_login as login
from pykettle.db.servers import mysql_rows
from pykettle.db.session import POSITION, DatabaseError, Direction, Duplicates, ObjectKind, Rows, Statement
from pykettle.db.statements import Statements
from pykettle.errors import KettleError, import_extra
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
_NO_BACKSLASH_ESCAPES = 512
_NULL_INTO_NOT_NULL = 1048
# A full disk, a shutdown, a lock's timeout, a deadlock, an interruption, a killed connection.
_NOT_THE_ROWS_FAULT = {1021, 1053, 1114, 1152, 1153, 1205, 1213, 1317, 1927, 1969, 3024, *range(2000, 3000)}
_OBJECTS = """SELECT table_schema, table_name FROM information_schema.tables
    WHERE table_schema = DATABASE() AND table_type {} ORDER BY 2"""
_SETS_CHARACTERS = re.compile(r"SET\s+\S*(NAMES|CHARSET|(SESSION )?CHARACTER.SET)(?!.*utf8mb4)", re.IGNORECASE)
_CSV_AS_SQL: dict[str, Any] = {
    "include_header": False,
    "line_terminator": "),(",
    "quote_char": "'",
    "quote_style": "non_numeric",
    "null_value": "NULL",
}
_FEWEST_JOINED = 8


class MySQL(LiteralSession):
    quotes = ("`", "`")
    reserved_words = frozenset(Path(__file__).with_suffix(".reserved").read_text().split())
    not_found_key = unknown_row_key = 1
    system_tables = "sys|dtproperties$"
    opaque = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|`[^`]*`|(?:--\s|#)[^\n]*|/\*.*?\*/"""
    longest_list = 999  # MariaDB makes a longer one into a subquery, for which it may read the whole table
    objects: ClassVar[dict[ObjectKind, str]] = {
        "CATALOG": "SELECT '', schema_name FROM information_schema.schemata ORDER BY 2",
        "TABLE": _OBJECTS.format("<> 'VIEW'"),
        "VIEW": _OBJECTS.format("= 'VIEW'"),
        "PROCEDURE": """SELECT '', CONCAT(routine_schema, '.', routine_name) FROM information_schema.routines
            WHERE routine_schema = DATABASE() ORDER BY 2""",
    }
    has_schemas = False
    has_snapshots = True
    primary_keys = """SELECT table_schema, table_name, column_name FROM information_schema.key_column_usage
        WHERE table_schema = DATABASE() AND constraint_name = 'PRIMARY' ORDER BY ordinal_position"""
    verifies_tls = False

    @classmethod
    def unsupported(cls, connection: Connection) -> Iterable[str]:
        return login.unsupported(connection.address)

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
        changed = self.driver.query(statement.sql)
        self._finish()
        if _SETS_CHARACTERS.match(statement.sql):  # the text that we send and read stays UTF-8
            self.driver.query("SET NAMES utf8mb4")
        return changed

    def _finish(self) -> None:
        while self.driver._result.has_next:
            self.driver.next_result()

    def fetch(self, statement: Statement, limit: int = 0) -> tuple[list[Column], Rows]:
        self._limit_rows(limit)
        self.driver.query(statement.sql, unbuffered=True)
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

    def literals(self, column: pl.Series, field: Field) -> pl.Series:
        if field.type is Type.BINARY:
            return ("_binary x'" + column.bin.encode("hex") + "'").fill_null("NULL")
        values = self._escaped(column, field)
        if values.dtype == pl.String and field.type is not Type.BIGNUMBER:
            values = "'" + values.str.replace_all("'", "''", literal=True) + "'"
        return values.cast(pl.String).fill_null("NULL")

    def _escaped(self, column: pl.Series, field: Field) -> pl.Series:
        """Values that are SQL once any text among them is put in quotes."""
        if field.type is Type.NUMBER and not column.is_finite().all():
            raise KettleError(f"field {field.name!r} is not finite, and MySQL has no such number")
        if field.type.is_date:
            return moments.write(column, field, self.zone)
        if field.type is Type.BOOLEAN:
            return column.cast(pl.Int8)
        escapes = field.type is Type.STRING and not self.driver.server_status & _NO_BACKSLASH_ESCAPES
        if escapes and column.str.contains("\\", literal=True).any():
            return column.str.replace_all("\\", "\\\\", literal=True)
        return column

    # Many rows at once

    def _joined(self, parts: pl.Series, separator: str, most: int = 2**31) -> Iterator[str]:
        """The parts in order, joined into texts that fit into one statement each."""
        ends = (parts.str.len_bytes().cast(pl.Int64) + len(separator)).cum_sum()
        start = used = 0
        while start < len(parts):
            stop = min(max(ends.search_sorted(used + self._longest_statement), start + 1), start + most)
            yield parts.slice(start, stop - start).str.join(separator).item()
            start, used = stop, ends[stop - 1]

    def _values(self, rows: Batch) -> Iterator[bytes]:
        """What follows VALUES, in parts that fit into one statement each."""
        if any(field.type is Type.BINARY for field in rows.layout):
            return map(str.encode, self._joined(self.tuples(rows), ","))
        return self._as_csv(
            pl.DataFrame({str(at): self._escaped(rows.raw(at), field) for at, field in enumerate(rows.layout)})
        )

    def _as_csv(self, frame: pl.DataFrame) -> Iterator[bytes]:
        """With the right quotes and line ends CSV is SQL, and far quicker to write than by joining texts."""
        start, size = 0, max(frame.height * self._longest_statement // (2 * int(frame.estimated_size()) + 1), 1)
        while start < frame.height:
            data = io.BytesIO()
            frame.slice(start, size).write_csv(data, **_CSV_AS_SQL)
            if data.tell() > self._longest_statement and size > 1:
                size //= 2
            else:
                yield b"(" + data.getvalue()[:-2]
                start += size

    def insert(self, target: Statements, rows: Batch, verb: str = "INSERT") -> None:
        for values in self._values(rows):
            self.driver.query(f"{verb} INTO {target.into} VALUES ".encode() + values)
            if self.driver._result.warning_count and verb == "INSERT":
                # Outside strict mode a null in a NOT NULL column is an error for one row, but a warning for several.
                for _, code, message in self.driver.show_warnings():
                    if code == _NULL_INTO_NOT_NULL:
                        raise self._pymysql.IntegrityError(code, message)

    def load(self, target: Statements, rows: Batch, duplicates: Duplicates) -> None:
        self.insert(target, rows, {"fail": "INSERT", "ignore": "INSERT IGNORE", "replace": "REPLACE"}[duplicates])

    def insert_returning(self, target: Statements, rows: Batch, key: str = "") -> list[int]:
        keys = []
        for statement in self.statements(target.insert, rows):
            self.execute(statement)
            if not (generated := self.driver.insert_id()):
                raise DatabaseError(f"{target.table} has no AUTO_INCREMENT column, so there is no key to return", True)
            keys.append(generated)
        return keys

    def _can_stage(self, target: Statements, columns: Sequence[str], rows: Batch) -> bool:
        """Staged values merge into one type, which changes nothing if they are of their column's kind."""
        if rows.size < _FEWEST_JOINED or not any(key.is_equality for key in target.keys):
            return False
        if (sql := replace(target, columns=columns, order="").select_where("0")) not in self._kinds:
            self._kinds[sql] = self.layout(self.describe(sql))
        return all(_kind(column) == _kind(value) for column, value in zip(self._kinds[sql], rows.layout, strict=True))

    def _staged(self, rows: Batch) -> Iterator[str]:
        """The rows as one table after another."""
        heading = ", ".join(f"NULL AS {name}" for name in staged_names(len(rows.layout)))
        head = f"(SELECT {heading}, 0 AS {STAGED_POSITION} FROM DUAL WHERE 0 UNION ALL"
        numbered = rows.extended(rows.layout.add(POSITION), [pl.int_range(rows.size, eager=True)])
        version = re.search(r"(\d+)\.(\d+)\.\d+-MariaDB", self.driver.server_version)
        if version and (int(version[1]), int(version[2])) >= (10, 3):
            return (f"{head} VALUES {values}) pykettle_k" for values in self._joined(self.tuples(numbered), ","))
        selects = self.filled(["SELECT ", *[","] * len(rows.layout), ""], numbered)
        return (f"{head} {values}) pykettle_k" for values in self._joined(selects, " UNION ALL ", most=500))

    def _staged_condition(self, target: Statements, rows: Batch) -> str:
        """A literal yields to its column's collation. Staged text must be told to. The keys are the last fields."""
        first = len(rows.layout) - len(target.key_columns)
        values = staged_names(len(rows.layout))[first:]
        for at, column in enumerate(target.key_columns):
            if rows.layout[first + at].type is Type.STRING:
                collation = self._value(f"SELECT COLLATION(MAX({column})) FROM {target.table} WHERE 0")
                converted = f"CONVERT({values[at]} USING {collation.partition('_')[0]})"
                intact = f"CAST(CONVERT({converted} USING utf8mb4) AS BINARY) = CAST({values[at]} AS BINARY)"
                values[at] = f"IF({intact}, {converted}, NULL) COLLATE `{collation}`"
        return script.fill(script.around_marks(target.condition, self.opaque), values)

    def match(self, lookup: Statements, keys: Batch, limit: int) -> Iterator[Batch]:
        if not self._can_stage(lookup, lookup.key_columns, keys):
            yield from super().match(lookup, keys, limit)
            return
        condition, columns = self._staged_condition(lookup, keys), [*lookup.columns, STAGED_POSITION]
        for staged in self._staged(keys):
            joined = replace(lookup, table=f"{staged} STRAIGHT_JOIN {lookup.table}", columns=columns)
            yield from self.query(Statement(joined.select_where(condition)))

    def update(self, target: Statements, rows: Batch) -> None:
        if not self._can_stage(target, [*target.columns, *target.key_columns], rows):
            super().update(target, rows)
            return
        assignments, condition = self.on_staged(target.assignments), self._staged_condition(target, rows)
        for staged in self._staged(rows):
            self.driver.query(f"UPDATE {staged} STRAIGHT_JOIN {target.table} SET {assignments} WHERE {condition}")

    def call(self, procedure: str, arguments: Batch, directions: Sequence[Direction], result: Field | None) -> Batch:
        values = [self.literals(arguments.raw(at), field)[0] for at, field in enumerate(arguments.layout)]
        if result:
            return self.query_all(Statement(f"SELECT {procedure}({', '.join(values)})"))
        variables = {at: f"@pykettle_{at}" for at, direction in enumerate(directions) if direction != "IN"}
        if variables:
            self.execute(Statement("SET " + ", ".join(f"{name} = {values[at]}" for at, name in variables.items())))
        self.execute(
            Statement(f"CALL {procedure}({', '.join(variables.get(at, value) for at, value in enumerate(values))})")
        )
        return (
            self.query_all(Statement(f"SELECT {', '.join(variables.values())}")) if variables else arguments.select([])
        )

    # Text for users' SQL

    @classmethod
    def quoted_text(cls, text: str) -> str:
        return "'" + text.replace("'", "\\'").replace("\n", "\\n").replace("\r", "\\r") + "'"

    def column_type(self, field: Field, is_key: bool) -> str:
        length, precision = field.length, field.precision
        if field.type.is_numeric:
            if is_key:
                return "BIGINT NOT NULL PRIMARY KEY"
            if precision == 0:
                return "INT" if length <= 9 else "BIGINT" if length < 19 else f"DECIMAL({length})"
            return "DOUBLE" if length <= 15 else f"DECIMAL({length}{f', {precision}' if precision > 0 else ''})"
        if field.type is Type.STRING:
            sizes = {
                0: "TINYTEXT",
                1: "CHAR(1)",
                2**8 - 1: f"VARCHAR({length})",
                2**16 - 1: "TEXT",
                2**24 - 1: "MEDIUMTEXT",
            }
            return next((name for most, name in sizes.items() if length <= most), "LONGTEXT")
        if field.type is Type.BOOLEAN:
            return "BOOLEAN" if self.connection.flag("SUPPORTS_BOOLEAN_DATA_TYPE") else "CHAR(1)"
        return "DATETIME" if field.type.is_date else "LONGBLOB" if field.type is Type.BINARY else " UNKNOWN"


class MariaDB(MySQL):
    verifies_tls = True


def _kind(field: Field) -> object:
    return "number" if field.type.is_numeric or field.type is Type.BOOLEAN else field.type.is_date or field.type
