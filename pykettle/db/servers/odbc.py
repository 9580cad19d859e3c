"""Any ODBC source, through pyodbc."""

from collections.abc import Sequence
from contextlib import closing
from datetime import date, datetime, time
from decimal import Decimal
from functools import cache
from itertools import chain
from typing import Any, ClassVar

from pykettle.db import servers
from pykettle.db.address import Address
from pykettle.db.columns import Column, SqlType
from pykettle.db.prepared import MOST_MARKS, PreparedSession
from pykettle.db.servers import keywords
from pykettle.db.session import DatabaseError, Direction, Listing, Rows, Session, Statement
from pykettle.db.statements import Statements
from pykettle.errors import Unsupported, import_extra
from pykettle.model.connection import ConnectionDefinition
from pykettle.values import Batch, Field, Row

_TYPES = {
    str: SqlType.VARCHAR,
    bool: SqlType.BOOLEAN,
    Decimal: SqlType.DECIMAL,
    float: SqlType.DOUBLE,
    date: SqlType.DATE,
    time: SqlType.DATE,
    datetime: SqlType.TIMESTAMP,
    bytes: SqlType.BINARY,
    bytearray: SqlType.BINARY,
}
_STANDARD_SAVEPOINT = ("SAVEPOINT pykettle", "ROLLBACK TO SAVEPOINT pykettle", "RELEASE SAVEPOINT pykettle")
# The products that take standard savepoints and several rows after VALUES, with their query for a generated key.
_LAST_KEY = {
    "PostgreSQL": "SELECT lastval()",
    "SQLite": "SELECT last_insert_rowid()",
    "MySQL": "SELECT LAST_INSERT_ID()",
    "MariaDB": "SELECT LAST_INSERT_ID()",
}
# What Kettle takes from a connection's type, whatever the access.
_OF_THE_TYPE = (
    *("quotes", "reserved_words", "folds_to_upper", "backslash_escapes", "truncation", "reports_batch_errors"),
    *("next_value", "has_generated_keys", "not_found_key", "unknown_row_key", "has_one_writer", "has_schemas"),
    *("aborts_on_error", "has_snapshots"),
)
# SQLSTATEs: a lost connection, a transaction that has ended, no resources, a shutdown; a cancellation, a timeout.
_FATAL = ("08", "25", "40", "53", "57", "58", "HY008", "HYT")


class ODBC(PreparedSession):
    extra: ClassVar[str] = "odbc"
    pyodbc: Any
    product = ""  # as the driver names it

    @classmethod
    def address_from_url(cls, url: str) -> Address:
        """odbc://user:password@source?name=value, where the source may be left out; or jdbc:odbc:source."""
        if url.lower().startswith("jdbc:odbc:"):
            return _source(url[len("jdbc:odbc:") :])
        given = Address.from_url(url)
        return _with_login(
            Address(database=given.host, user=given.user, password=given.password, options=given.options)
        )

    @classmethod
    def address_from_definition(cls, definition: ConnectionDefinition) -> Address:
        return _source(definition.database)

    # The connection

    def keywords(self) -> dict[str, object]:
        """Options go to the driver as they are, those for TLS among them."""
        address = self.address
        options = {name: value for name, value in address.options if name.lower() not in ("uid", "pwd", "translate")}
        return {"DSN": address.database, **options, "UID": address.user, "PWD": address.password}

    def connect(self) -> None:
        self.pyodbc = import_extra("pyodbc", self.extra)
        self.driver_error = self.pyodbc.Error
        self.pyodbc.pooling = False  # a connection from the driver manager's pool keeps its temporary tables
        self.driver = self.pyodbc.connect(keywords.joined(self.keywords()), autocommit=True, timeout=30)
        self.product = self.driver.getinfo(self.pyodbc.SQL_DBMS_NAME)
        if self.product in _LAST_KEY:
            self.savepoint = _STANDARD_SAVEPOINT
        if self.product == "PostgreSQL":  # pyodbc's own advice for this driver
            self.driver.setdecoding(self.pyodbc.SQL_WCHAR, encoding="utf-8")
            self.driver.setencoding(encoding="utf-8")

    def failure(self, error: Exception) -> DatabaseError:
        state, message = error.args if len(error.args) == 2 else ("", error)
        return DatabaseError(str(message).strip(), fatal=str(state).startswith(_FATAL))

    def begin(self) -> None:
        super().begin()
        if self.product == "PostgreSQL":  # else the driver answers a first error by rolling back, savepoint and all
            self._run("SELECT 1")

    def cancel(self) -> None:
        try:
            self._cursor.cancel()
        except (AttributeError, self.pyodbc.Error):  # no statement is running
            return

    # Single statements

    def _executed(self, statement: Statement) -> Any:
        self.note(statement.sql)
        return super()._executed(statement)

    def execute(self, statement: Statement) -> int:
        """A later statement of a batch runs, and fails, only when its result is asked for."""
        with closing(self._executed(statement)) as cursor:
            count = sum(1 for _ in cursor) if cursor.description else cursor.rowcount
            while cursor.nextset():
                pass
            return count

    def execute_all(self, statements: list[Statement]) -> None:
        self.note(statements[0].sql)
        super().execute_all(statements)

    def fetch(self, statement: Statement, limit: int = 0) -> tuple[list[Column], Rows]:
        """The first result that has columns."""
        cursor = self._executed(statement)
        while not cursor.description:
            if not cursor.nextset():
                cursor.close()
                raise DatabaseError("the statement gave no result")

        def rows() -> Rows:
            with closing(cursor):
                yield from cursor.fetchmany(limit) if limit else cursor
                while not limit and cursor.nextset():
                    pass

        return list(map(self.column, cursor.description)), rows()

    def column(self, description: Any) -> Column:
        """pyodbc tells Python's type and the size, from which ODBC's type follows."""
        name, python, _, _, size, scale, _ = description
        if python is int:
            widths = (3, SqlType.TINYINT), (5, SqlType.SMALLINT), (10, SqlType.INTEGER)
            return Column(name, next((type for most, type in widths if size <= most), SqlType.BIGINT))
        if python is float:  # whose size some drivers give in bits
            return Column(name, SqlType.DOUBLE, 7 if size in (7, 24) else 15, 0)
        return Column(name, _TYPES.get(python, SqlType.OTHER), size or 2**31 - 1, scale)

    def listing(self, kind: Listing) -> list[Row]:
        if self.objects:
            return super().listing(kind)
        with closing(self.driver.cursor()) as cursor:
            if kind == "PROCEDURE":
                return [(row[1] or "", row[2]) for row in cursor.procedures()]
            tables = [
                row for row in cursor.tables().fetchall() if row[3] == kind or kind in ("CATALOG", "SCHEMA", "KEY")
            ]
            if kind == "KEY":
                keys = (
                    cursor.primaryKeys(row[2], schema=row[1] or None).fetchall() for row in tables if row[3] == "TABLE"
                )
                return [(row[1] or "", row[2], row[3]) for key in keys for row in sorted(key, key=lambda row: row[4])]
        if kind in ("CATALOG", "SCHEMA"):
            return [("", name) for name in sorted({row[kind == "SCHEMA"] or "" for row in tables}) if name]
        return [(row[1] or "", row[2]) for row in tables]

    # Many rows at once

    @property
    def takes_many_values(self) -> bool:
        return self.product in _LAST_KEY

    def insert(self, target: Statements, rows: Batch) -> None:
        statements, width = self.statements(target.insert, rows), len(target.columns)
        if not (self.takes_many_values and width):
            self.execute_all(statements)
            return
        size, marks = max(MOST_MARKS // width, 1), f", ({', '.join('?' * width)})"
        for start in range(0, rows.size, size):
            part = [each.parameters for each in statements[start : start + size]]
            self.execute(Statement(target.insert + marks * (len(part) - 1), tuple(chain.from_iterable(part))))

    def insert_returning(self, target: Statements, rows: Batch, key: str = "") -> list[int]:
        if self.product not in _LAST_KEY:
            raise Unsupported(f"generated keys from {self.product} through ODBC")
        keys = []
        for statement in self.statements(target.insert, rows):
            self.execute(statement)
            keys += self.numbers(_LAST_KEY[self.product])
        return keys

    def call(self, procedure: str, arguments: Batch, directions: Sequence[Direction], result: Field | None) -> Batch:
        """pyodbc binds no OUT argument. PostgreSQL gives them as a row, and a function's result is one anywhere."""
        given = arguments.select([at for at, direction in enumerate(directions) if direction != "OUT"])
        call = f"{procedure}({', '.join('?' * len(given.layout))})"
        if self.product == "PostgreSQL":
            return self.query_all(self.statements(f"SELECT * FROM {call}", given)[0])
        if set(directions) - {"IN"}:
            raise Unsupported(f"a procedure's OUT arguments on {self.product} through ODBC")
        if result:
            return self.query_all(self.statements(f"SELECT {call}", given)[0])
        self.execute(self.statements(f"{{CALL {call}}}", given)[0])
        return arguments.select([])


def _source(text: str) -> Address:
    """A source's name, or a whole connection string."""
    first = text.partition(";")[0].strip()
    return _with_login(Address(database="" if "=" in first else first, options=tuple(keywords.parse(text).items())))


def _with_login(address: Address) -> Address:
    return address.with_login(address.option("uid"), address.option("pwd"))


@cache
def writing_for(kettle_type: str) -> type[Session]:
    """ODBC to a server that Kettle knows, and so writes for."""
    server = servers.for_type(kettle_type)
    known = {name: getattr(server, name) for name in _OF_THE_TYPE}
    return type("ODBC", (ODBC,), known | {"column_type": server.column_type, "quoted_text": server.quoted_text})
