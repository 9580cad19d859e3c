"""Oracle, through python-oracledb. Rows travel as arrays."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from pykettle.db import script
from pykettle.db.address import Address, port_number
from pykettle.db.columns import Column, SqlType
from pykettle.db.connection import Connection
from pykettle.db.prepared import PreparedSession
from pykettle.db.servers import oracle_login as login
from pykettle.db.session import DatabaseError, Direction, ObjectKind, Statement
from pykettle.db.statements import Statements
from pykettle.errors import KettleError, Unsupported, import_extra
from pykettle.model.connection import ConnectionDefinition
from pykettle.values import Batch, Field, Layout, Type

# By the driver's names. Its JDBC twin reports a DATE as a timestamp, and Kettle reads a RAW as hexadecimal text.
_TYPES = {
    SqlType.VARCHAR: "VARCHAR NVARCHAR CHAR NCHAR LONG LONG_NVARCHAR RAW LONG_RAW",
    SqlType.CLOB: "CLOB NCLOB",
    SqlType.DECIMAL: "NUMBER",
    SqlType.DOUBLE: "BINARY_DOUBLE BINARY_FLOAT",
    SqlType.TIMESTAMP: "DATE TIMESTAMP",
    SqlType.BINARY: "BLOB",
    SqlType.BOOLEAN: "BOOLEAN",
    SqlType.OTHER: "ROWID UROWID XMLTYPE",
}
_SQL_TYPES = {f"DB_TYPE_{name}": type for type, names in _TYPES.items() for name in names.split()}
# A lock's timeout, a deadlock, a cancellation, no room, and a transaction that has ended.
_FATAL = {54, 60, 1013, 1536, 1555, 1562, 1652, 1653, 1654, 1086, 2091, 8177, 30036}
_ARRAY_ROWS = 2000


class Oracle(PreparedSession):
    reserved_words = frozenset(Path(__file__).with_suffix(".reserved").read_text().split())
    backslash_escapes = False
    reports_batch_errors = False
    locking = "LOCK TABLE {} IN EXCLUSIVE MODE"
    next_value = "SELECT {}.nextval FROM dual"
    has_generated_keys = False
    opaque = r"(?<!\w)[nN]?[qQ]'(?:\[.*?]|\{.*?}|\(.*?\)|<.*?>|(\S).*?\1)'|" + PreparedSession.opaque
    objects: ClassVar[dict[ObjectKind, str]] = {
        "SCHEMA": "SELECT NULL, username FROM all_users ORDER BY 2",
        "TABLE": "SELECT owner, table_name FROM all_tables ORDER BY 1, 2",
        "VIEW": "SELECT owner, view_name FROM all_views ORDER BY 1, 2",
        "SYNONYM": "SELECT owner, synonym_name FROM all_synonyms ORDER BY 1, 2",
        "PROCEDURE": """SELECT DISTINCT NULL, NVL2(package_name, package_name || '.', NULL) || object_name
            FROM user_arguments ORDER BY 2""",
    }
    triggers = "SELECT trigger_name FROM all_triggers WHERE UPPER(table_name) = {}"
    primary_keys = """SELECT owner, table_name, column_name FROM all_constraints
        JOIN all_cons_columns USING (owner, table_name, constraint_name)
        WHERE constraint_type = 'P' ORDER BY position"""
    ping = "SELECT 1 FROM dual"
    savepoint = ("SAVEPOINT pykettle", "ROLLBACK TO SAVEPOINT pykettle", "")

    @classmethod
    def address_from_url(cls, url: str) -> Address:
        return login.from_url(url)

    @classmethod
    def address_from_definition(cls, definition: ConnectionDefinition) -> Address:
        """The database is a SID, or after a slash a service; without a host it is a descriptor or an alias."""
        host, name = definition.server.strip(), definition.database.strip()
        port = port_number(definition.attribute("PORT_NUMBER") or definition.port)
        if not host or name.startswith("("):
            return login.located(name)
        return login.located(f"{host}:{port or 1521}{'' if name.startswith(('/', ':')) else ':'}{name}")

    @classmethod
    def unsupported(cls, connection: Connection) -> Iterable[str]:
        return login.unsupported(connection.address)

    # The connection

    def connect(self) -> None:
        self.oracledb = import_extra("oracledb", "oracle")
        self.driver_error = self.oracledb.Error
        if self.address.flag("thick_mode"):
            self.oracledb.init_oracle_client()
        role = self.address.option("internal_logon").upper()
        mode = getattr(self.oracledb, f"AUTH_MODE_{role or 'DEFAULT'}", self.oracledb.AUTH_MODE_DEFAULT)
        self.driver = self.oracledb.connect(**login.keywords(self.address), mode=mode)
        self.driver.autocommit = True
        self.default_schema = self.address.user.upper()
        self.driver.outputtypehandler = self._fetched_as

    def failure(self, error: Exception) -> DatabaseError:
        cause = error.args[0] if error.args else None
        is_lost = getattr(cause, "is_session_dead", False) or getattr(cause, "full_code", "") in (
            "DPY-1001",
            "DPY-4011",
        )
        return DatabaseError(str(error), fatal=is_lost or getattr(cause, "code", 0) in _FATAL)

    def cancel(self) -> None:
        self.driver.cancel()

    # Statements

    def _fetched_as(self, cursor: Any, column: Any) -> Any:
        """Wide numbers come as decimals, not floats, and LOBs with their rows rather than by a round trip each."""
        oracledb = self.oracledb
        if column.type_code is oracledb.DB_TYPE_NUMBER:
            is_narrow = 0 < (column.precision or 0) <= 15 and column.scale == 0
            return None if is_narrow else cursor.var(Decimal, arraysize=cursor.arraysize)
        inline = {
            oracledb.DB_TYPE_CLOB: oracledb.DB_TYPE_LONG,
            oracledb.DB_TYPE_NCLOB: oracledb.DB_TYPE_LONG_NVARCHAR,
            oracledb.DB_TYPE_BLOB: oracledb.DB_TYPE_LONG_RAW,
        }.get(column.type_code)
        return inline and cursor.var(inline, arraysize=cursor.arraysize)

    def _prepared(self, sql: str, rows: Sequence[Sequence[Any]]) -> str:
        """Opens the cursor, and gives the statement with Oracle's marks."""
        self.note(sql)
        self._cursor = self.driver.cursor()
        self._cursor.arraysize = _ARRAY_ROWS
        if not rows[0]:
            return sql
        # The driver would bind a datetime as a DATE, which has no fraction.
        firsts = (next((value for value in column if value is not None), None) for column in zip(*rows, strict=True))
        self._cursor.setinputsizes(
            *(self.oracledb.DB_TYPE_TIMESTAMP if isinstance(each, datetime) else None for each in firsts)
        )
        return numbered(sql)

    def _executed(self, statement: Statement) -> Any:
        sql = self._prepared(statement.sql, [statement.parameters])
        self._cursor.execute(sql, statement.parameters or None)
        return self._cursor

    def execute_all(self, statements: list[Statement]) -> None:
        rows = [each.parameters for each in statements]
        sql = self._prepared(statements[0].sql, rows)
        with closing(self._cursor):
            self._cursor.executemany(sql, rows if rows[0] else len(rows))

    def parameters(self, column: pl.Series, field: Field) -> list[Any]:
        return column.cast(pl.Int64).to_list() if field.type is Type.BOOLEAN else super().parameters(column, field)

    def column(self, description: Any) -> Column:
        name, native = description.name, description.type_code.name
        if native not in _SQL_TYPES:  # the driver drops a zone, for one
            kind = native.removeprefix("DB_TYPE_")
            return Column(name, SqlType.OTHER, native=kind)
        if (type := _SQL_TYPES[native]) is SqlType.VARCHAR:
            return Column(name, type, description.display_size or 2**31 - 1)
        if type is SqlType.DOUBLE:
            return Column(name, type)
        return Column(name, type, description.precision or 0, description.scale or 0)

    def decode(self, columns: list[Column], rows: list[Any]) -> Batch:
        for at, column in enumerate(columns):
            if column.native and any(row[at] is not None for row in rows):
                raise Unsupported(
                    f"Oracle's type {column.native}, in the column {column.name}. Select it with TO_CHAR or CAST"
                )
        return super().decode(columns, rows)

    def field(self, column: Column) -> Field:
        if column.type is SqlType.DECIMAL:
            if (column.precision, column.scale) == (38, 0) and not self.connection.flag(
                "STRICT_NUMBER_38_INTERPRETATION"
            ):
                return Field(column.name, Type.INTEGER, 38, 0)
            if column.scale <= 0 and not 0 < column.precision < 126:
                return Field(column.name, Type.BIGNUMBER)
        return super().field(column)

    def series(self, values: Sequence[Any], field: Field) -> pl.Series:
        if field.type is Type.STRING and any(isinstance(value, bytes) for value in values):
            values = [value and value.hex().upper() for value in values]
        elif field.type is Type.INTEGER and field.length > 15:  # which came as decimals, perhaps with an exponent
            values = [None if value is None else f"{value:f}" for value in values]
        return super().series(values, field)

    def insert_returning(self, target: Statements, rows: Batch, key: str = "") -> list[int]:
        raise KettleError("Oracle gives a ROWID for a generated key, which is no number; use a sequence")

    def next_values(self, sequence: str, count: int) -> list[int]:
        return self.numbers(f"{self.next_value.format(sequence)} CONNECT BY LEVEL <= ?", [count])

    def call(self, procedure: str, arguments: Batch, directions: Sequence[Direction], result: Field | None) -> Batch:
        fields = [*filter(None, [result]), *arguments.layout]
        values = [None] * bool(result) + [
            self.parameters(arguments.raw(at), field)[0] for at, field in enumerate(arguments.layout)
        ]
        self.note(sql := f"BEGIN {'? := ' * bool(result)}{procedure}({', '.join('?' * len(directions))}); END;")
        with closing(self.driver.cursor()) as self._cursor:
            variables = [self._variable(field, value) for field, value in zip(fields, values, strict=True)]
            self._cursor.execute(numbered(sql), variables)
            ways = ["OUT"] * bool(result) + list(directions)
            given = [
                (field, each.getvalue())
                for field, each, way in zip(fields, variables, ways, strict=True)
                if way != "IN"
            ]
        layout = Layout(
            Field(field.name, Type.BIGNUMBER if field.type is Type.INTEGER else field.type) for field, _ in given
        )
        return Batch.of(
            layout, (self.series([value], field) for field, (_, value) in zip(layout, given, strict=True)), 1
        )

    def _variable(self, field: Field, value: Any) -> Any:
        if field.type.is_numeric or field.type is Type.BOOLEAN:
            variable = self._cursor.var(Decimal if field.type is not Type.BOOLEAN else int)
        elif field.type.is_date:
            variable = self._cursor.var(self.oracledb.DB_TYPE_TIMESTAMP)
        else:
            variable = self._cursor.var(bytes if field.type is Type.BINARY else str, 32767)
        variable.setvalue(0, value)
        return variable

    # Text for users' SQL

    @classmethod
    def quoted_text(cls, text: str) -> str:
        """Kettle swaps the two line ends."""
        return "'" + text.replace("'", "''").replace("\n", "'||chr(13)||'").replace("\r", "'||chr(10)||'") + "'"

    def column_type(self, field: Field, is_key: bool) -> str:
        length, precision = field.length, field.precision
        if field.type in (Type.NUMBER, Type.BIGNUMBER):
            return (
                "NUMBER" if length <= 0 else f"NUMBER({length}, {precision})" if precision > 0 else f"NUMBER({length})"
            )
        if field.type is Type.STRING:
            return (
                "CHAR(1)" if length == 1 else "CLOB" if length > 2000 else f"VARCHAR2({length if length > 0 else 2000})"
            )
        if field.type is Type.TIMESTAMP and self.connection.flag("SUPPORTS_TIMESTAMP_DATA_TYPE"):
            return "TIMESTAMP"
        plain = {Type.INTEGER: "INTEGER", Type.BOOLEAN: "CHAR(1)", Type.BINARY: "BLOB"}
        return "DATE" if field.type.is_date else plain.get(field.type, " UNKNOWN")


def numbered(sql: str) -> str:
    pieces = script.around_marks(sql, Oracle.opaque)
    return script.fill(pieces, (f":{at} " for at in range(1, len(pieces))))
