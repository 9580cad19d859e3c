"""Microsoft SQL Server, through pyodbc and Microsoft's driver or FreeTDS."""

import re
import struct
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, ClassVar

from pykettle.db.address import Address
from pykettle.db.columns import Column
from pykettle.db.connection import Connection
from pykettle.db.servers import mssql_login as login
from pykettle.db.servers.odbc import ODBC
from pykettle.db.session import DatabaseError, Direction, ObjectKind, Statement
from pykettle.db.statements import Statements
from pykettle.model.connection import ConnectionDefinition
from pykettle.values import Batch, Field, Type

_OBJECTS = "SELECT SCHEMA_NAME(schema_id), name FROM sys.objects WHERE type IN ({}) ORDER BY 1, 2"
_DATETIMEOFFSET = -155
_VARIABLES = {
    Type.INTEGER: "BIGINT",
    Type.NUMBER: "FLOAT",
    Type.BIGNUMBER: "DECIMAL(38, 12)",
    Type.BOOLEAN: "BIT",
    Type.DATE: "DATETIME2",
    Type.TIMESTAMP: "DATETIME2",
    Type.BINARY: "VARBINARY(MAX)",
}
_BEGIN, _COMMIT, _ROLLBACK = "BEGIN TRANSACTION", "COMMIT", "IF @@TRANCOUNT > 0 ROLLBACK"


class SQLServer(ODBC):
    reserved_words = frozenset(Path(__file__).with_suffix(".reserved").read_text().split())
    locking = "SELECT TOP 1 1 FROM {} WITH (TABLOCKX, HOLDLOCK)"
    next_value = "SELECT NEXT VALUE FOR {}"
    opaque = ODBC.opaque + r"|\[[^]]*]"
    objects: ClassVar[dict[ObjectKind, str]] = {
        "CATALOG": "SELECT '', name FROM sys.databases ORDER BY 2",
        "SCHEMA": "SELECT '', name FROM sys.schemas",
        "TABLE": _OBJECTS.format("'U'"),
        "VIEW": _OBJECTS.format("'V'"),
        "PROCEDURE": "SELECT '', name FROM sys.objects WHERE type IN ('FN', 'P') ORDER BY 2",
    }
    triggers = "SELECT name FROM sys.triggers WHERE UPPER(OBJECT_NAME(parent_id)) = N{}"
    primary_keys = """SELECT k.TABLE_SCHEMA, k.TABLE_NAME, k.COLUMN_NAME FROM INFORMATION_SCHEMA.KEY_COLUMN_USAGE k
        JOIN INFORMATION_SCHEMA.TABLE_CONSTRAINTS c
        ON c.CONSTRAINT_SCHEMA = k.CONSTRAINT_SCHEMA AND c.CONSTRAINT_NAME = k.CONSTRAINT_NAME
        WHERE c.CONSTRAINT_TYPE = 'PRIMARY KEY' ORDER BY k.ORDINAL_POSITION"""
    extra = "mssql"
    ping = "SELECT 1"
    traceless = re.compile(
        rf"({_BEGIN}|{_COMMIT}|{_ROLLBACK})\Z|\s*(SELECT|WITH|INSERT|UPDATE|DELETE|MERGE|TRUNCATE)\b"
        r"(?!.*(#|\b(USE|EXEC|EXECUTE|DECLARE|BEGIN)\b|\bSET\s+\w+\s+\w))",
        re.IGNORECASE | re.DOTALL,
    )
    savepoint = ("SAVE TRANSACTION pykettle", "ROLLBACK TRANSACTION pykettle", "")

    @classmethod
    def address_from_url(cls, url: str) -> Address:
        return login.from_url(url)

    @classmethod
    def address_from_definition(cls, definition: ConnectionDefinition) -> Address:
        address = login.located(
            definition.server, definition.attribute("PORT_NUMBER") or definition.port, definition.database
        )
        if definition.type.upper() == "MSSQLNATIVE":
            integrated = definition.attribute("MSSQLUseIntegratedSecurity").lower() == "true"
            return address.with_options({"integratedSecurity": "true"} if integrated else {})
        has_instance = definition.attribute("EXTRA_OPTION_MSSQL.instance").strip() not in ("", "><EMPTY><")
        return replace(address, port=None) if has_instance or address.option("instance") else address  # as jTDS does

    @classmethod
    def unsupported(cls, connection: Connection) -> Iterable[str]:
        return login.unsupported(connection.address)

    # The connection

    def keywords(self) -> dict[str, object]:
        return login.connection_keywords(self.address, login.driver(self.address, self.pyodbc.drivers()))

    def connect(self) -> None:
        super().connect()
        self._binds_arrays = "msodbcsql" in self.driver.getinfo(self.pyodbc.SQL_DRIVER_NAME).lower()
        self.driver.add_output_converter(_DATETIMEOFFSET, offset_text)

    def failure(self, error: Exception) -> DatabaseError:
        failure = super().failure(error)
        failure.fatal |= bool(
            re.search(r"\((1105|9002|3930|1222)\)", str(failure))
        )  # full, doomed, or a lock's timeout
        return failure

    # The driver's own transactions begin only with a first write, which is too late for a savepoint.

    def begin(self) -> None:
        self._run(_BEGIN)

    def end(self, commit: bool) -> None:
        self._run(_COMMIT if commit else _ROLLBACK)

    # Rows

    @property
    def takes_many_values(self) -> bool:
        return not self._binds_arrays

    def execute_all(self, statements: list[Statement]) -> None:
        rows = [each.parameters for each in statements]
        if not (self._binds_arrays and len(rows) > 1 and rows[0] and (sizes := self._input_sizes(rows))):
            for statement in statements:
                self.execute(statement)
            return
        self.note(statements[0].sql)
        with closing(self.driver.cursor()) as self._cursor:
            self._cursor.fast_executemany = True
            self._cursor.setinputsizes(sizes)
            self._cursor.executemany(statements[0].sql, rows)
            while self._cursor.nextset():
                pass

    def _input_sizes(self, rows: list[Sequence[Any]]) -> list[tuple[int, int, int] | None] | None:
        """Each column goes as its own type, for the server to convert. The driver would refuse to round."""
        odbc = self.pyodbc
        plain = {bool: (odbc.SQL_BIT, 1, 0), int: (odbc.SQL_BIGINT, 19, 0), float: (odbc.SQL_DOUBLE, 15, 0)}
        plain[datetime] = odbc.SQL_TYPE_TIMESTAMP, 27, 7
        sizes: list[tuple[int, int, int] | None] = []
        for column in zip(*rows, strict=True):
            values = [value for value in column if value is not None]
            if not values or type(values[0]) in plain:
                sizes.append(plain[type(values[0])] if values else None)
            elif isinstance(values[0], Decimal):
                scale = max(0, *(-value.as_tuple().exponent for value in values))
                if scale + max(0, *(value.adjusted() + 1 for value in values)) > 28:
                    return None  # pyodbc would round them, in Python's decimal context
                sizes.append((odbc.SQL_NUMERIC, 38, scale))
            else:  # a size of 0 streams each value; a character may take two units
                longest = max(map(len, values))
                type_ = odbc.SQL_WVARCHAR if isinstance(values[0], str) else odbc.SQL_VARBINARY
                sizes.append((type_, 0 if longest > 2000 else 4000 if longest > 127 else 255, 0))
        return sizes

    def insert_returning(self, target: Statements, rows: Batch, key: str = "") -> list[int]:
        statements = self.statements(f"{target.insert}; SELECT SCOPE_IDENTITY()", rows)
        return [self._last_result(statement).column(0, Type.INTEGER)[0] for statement in statements]

    def _last_result(self, statement: Statement) -> Batch:
        """Triggers and procedures may give results before it."""
        with closing(self._executed(statement)) as cursor:
            last: tuple[list[Column], list[Any]] = [], []
            while True:
                if cursor.description:
                    last = list(map(self.column, cursor.description)), cursor.fetchall()
                if not cursor.nextset():
                    return self.decode(*last)

    def next_values(self, sequence: str, count: int) -> list[int]:
        rows = f"SELECT TOP ({count}) 1 AS n FROM sys.all_columns a, sys.all_columns b"
        return self.numbers(f"{self.next_value.format(sequence)} FROM ({rows}) pykettle")

    def call(self, procedure: str, arguments: Batch, directions: Sequence[Direction], result: Field | None) -> Batch:
        """pyodbc binds no OUT argument, so they are variables, which the batch then selects."""
        named = [
            (f"@p{at}", field, direction)
            for at, (field, direction) in enumerate(zip(arguments.layout, directions, strict=True))
        ]
        declared = [f"DECLARE {name} {_VARIABLES.get(field.type, 'NVARCHAR(MAX)')} = ?;" for name, field, _ in named]
        declared += [f"DECLARE @result {_VARIABLES.get(result.type, 'NVARCHAR(MAX)')};"] if result else []
        passed = ", ".join(name if direction == "IN" else f"{name} OUTPUT" for name, _, direction in named)
        wanted = ["@result"] * bool(result) + [name for name, _, direction in named if direction != "IN"]
        call = f"EXEC {'@result = ' * bool(result)}{procedure} {passed}"
        sql = f"{' '.join(declared)} {call}; SELECT {', '.join(wanted) or 1}"
        return self._last_result(self.statements(sql, arguments)[0])

    # Text for users' SQL

    @classmethod
    def quoted_text(cls, text: str) -> str:
        """Kettle swaps the two line ends."""
        return "'" + text.replace("'", "''").replace("\n", "'+char(13)+'").replace("\r", "'+char(10)+'") + "'"

    def column_type(self, field: Field, is_key: bool) -> str:
        length, precision = field.length, field.precision
        if field.type.is_numeric:
            if is_key:
                return "BIGINT PRIMARY KEY"
            if precision == 0:
                return f"DECIMAL({length},0)" if length > 18 else "BIGINT" if length > 9 else "INT"
            return f"DECIMAL({length},{precision})" if precision > 0 and length > 0 else "FLOAT(53)"
        if field.type is Type.STRING:
            return "TEXT" if length >= 8000 else f"VARCHAR({length if length > 0 else 100})"
        if field.type is Type.BOOLEAN:
            return "BIT" if self.connection.flag("SUPPORTS_BOOLEAN_DATA_TYPE") else "CHAR(1)"
        return "DATETIME" if field.type.is_date else "VARBINARY(MAX)" if field.type is Type.BINARY else " UNKNOWN"


class SQLServerSource(SQLServer):
    """Behind an ODBC source that the machine defines."""

    @classmethod
    def address_from_definition(cls, definition: ConnectionDefinition) -> Address:
        return ODBC.address_from_definition(definition)

    def keywords(self) -> dict[str, object]:
        return ODBC.keywords(self)


def offset_text(raw: bytes | None) -> str | None:
    """A DATETIMEOFFSET, from the driver's SQL_SS_TIMESTAMPOFFSET_STRUCT."""
    if raw is None:
        return None
    *parts, nanos, hours, minutes = struct.unpack("<6hI2h", raw)
    fraction = f".{nanos:09}".rstrip("0").rstrip(".")
    offset = f"{'-' if min(hours, minutes) < 0 else '+'}{abs(hours):02}:{abs(minutes):02}"
    return "{:04}-{:02}-{:02} {:02}:{:02}:{:02}".format(*parts) + f"{fraction} {offset}"
