"""IBM DB2, through ibm_db. Its own DB-API layer commits by itself in `executemany`, so the C module is used."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from queue import SimpleQueue
from typing import Any, ClassVar

import polars as pl

from pykettle.db.address import Address, port_number
from pykettle.db.columns import Column, SqlType, stored
from pykettle.db.connection import Connection
from pykettle.db.prepared import PreparedSession
from pykettle.db.servers import keywords
from pykettle.db.session import DatabaseError, Direction, ObjectKind, Rows, Statement
from pykettle.db.statements import Statements
from pykettle.errors import Unsupported, import_extra
from pykettle.model.connection import ConnectionDefinition
from pykettle.values import Batch, Field, Layout, Type

_JDBC = re.compile(r"jdbc:db2:(?://(\[[^]]*]|[^:/]*)(?::([^/]*))?/)?(.*)", re.IGNORECASE | re.DOTALL)
_PASSED_ON = {
    "currentschema": "CurrentSchema",
    "currentfunctionpath": "CurrentFunctionPath",
    "currentsqlid": "CurrentSQLID",
    "logintimeout": "ConnectTimeout",
    "sslcertlocation": "SSLServerCertificate",
    "sslversion": "TLSVersion",
}
_OWN_OPTIONS = (
    *("security", "authentication", "sslservercertificate", "sslclienthostnamevalidation", "sslclientlabel"),
    *("sslclientkeystoredb", "sslclientkeystoredbpassword", "sslclientkeystash", "connecttimeout"),
)
# JDBC's securityMechanism, as the driver's Authentication.
_MECHANISMS = {"3": "SERVER", "7": "SERVER_ENCRYPT", "9": "SERVER_ENCRYPT", "11": "KERBEROS", "13": "DATA_ENCRYPT"}
_TYPES = {
    "bigint": SqlType.BIGINT,
    "decimal": SqlType.DECIMAL,
    "clob": SqlType.CLOB,
    "dbclob": SqlType.CLOB,
    "blob": SqlType.BINARY,
    "date": SqlType.DATE,
    "time": SqlType.DATE,
    "timestamp": SqlType.TIMESTAMP,
    "boolean": SqlType.BOOLEAN,
    "string": SqlType.VARCHAR,
}
_OBJECTS = (
    "SELECT RTRIM(TABSCHEMA), TABNAME FROM SYSCAT.TABLES WHERE TYPE = '{}' AND TABSCHEMA NOT LIKE 'SYS%' ORDER BY 1, 2"
)
_FETCHED_ROWS = 1024
_STOPPED = "the run was stopped (SQLSTATE=57014)"


class _Error(Exception):
    """ibm_db raises plain Exceptions."""


class DB2(PreparedSession):
    reserved_words = frozenset(Path(__file__).with_suffix(".reserved").read_text().split())
    truncation = "ALTER TABLE {} ACTIVATE NOT LOGGED INITIALLY WITH EMPTY TABLE"
    locking = "LOCK TABLE {} IN EXCLUSIVE MODE"
    next_value = "SELECT NEXT VALUE FOR {} FROM SYSIBM.SYSDUMMY1"
    objects: ClassVar[dict[ObjectKind, str]] = {
        "SCHEMA": "SELECT '', RTRIM(SCHEMANAME) FROM SYSCAT.SCHEMATA ORDER BY 2",
        "TABLE": _OBJECTS.format("T"),
        "VIEW": _OBJECTS.format("V"),
        "PROCEDURE": "SELECT '', ROUTINENAME FROM SYSCAT.ROUTINES WHERE ROUTINETYPE = 'P' ORDER BY 2",
    }
    triggers = "SELECT TRIGNAME FROM SYSCAT.TRIGGERS WHERE UPPER(TABNAME) = {}"
    primary_keys = """SELECT RTRIM(TABSCHEMA), TABNAME, COLNAME FROM SYSCAT.COLUMNS
        WHERE KEYSEQ IS NOT NULL ORDER BY KEYSEQ"""
    driver_error = _Error
    ping = "SELECT 1 FROM SYSIBM.SYSDUMMY1"
    savepoint = (
        "SAVEPOINT pykettle ON ROLLBACK RETAIN CURSORS",
        "ROLLBACK TO SAVEPOINT pykettle",
        "RELEASE SAVEPOINT pykettle",
    )

    @classmethod
    def address_from_url(cls, url: str) -> Address:
        if not (found := _JDBC.fullmatch(url)):
            return Address.from_url(url)
        host, port, rest = found.groups("")
        database, _, options = rest.partition(":")
        return Address(host.strip("[]"), port_number(port), database, options=tuple(keywords.parse(options).items()))

    @classmethod
    def address_from_definition(cls, definition: ConnectionDefinition) -> Address:
        port = port_number(definition.attribute("PORT_NUMBER") or definition.port)
        named = cls.address_from_url(f"jdbc:db2:{definition.database.strip()}")
        return replace(named, host=definition.server.strip().strip("[]"), port=port)

    @classmethod
    def unsupported(cls, connection: Connection) -> Iterable[str]:
        for name, value in connection.address.options:
            if name.lower().startswith("ssl") and name.lower() not in (*_PASSED_ON, *_OWN_OPTIONS, "sslconnection"):
                yield f"the option {name} (give the server's certificate as sslCertLocation)"
            elif name.lower() == "securitymechanism" and value not in _MECHANISMS:
                yield f"the security mechanism {value}"

    # The connection

    def keywords(self) -> dict[str, object]:
        address = self.address
        given: dict[str, object] = {"DATABASE": address.database, "UID": address.user, "PWD": address.password}
        if address.host:
            given |= {"HOSTNAME": address.host, "PORT": address.port or 50000, "PROTOCOL": "TCPIP"}
        for name, value in (("connecttimeout", "30"), *address.options):
            if name.lower() in (*_PASSED_ON, *_OWN_OPTIONS):
                given[_PASSED_ON.get(name.lower(), name).upper()] = value.replace("TLSv1.", "TLSV1")
        if mechanism := _MECHANISMS.get(address.option("securityMechanism")):
            is_aes = mechanism == "SERVER_ENCRYPT" and address.option("encryptionAlgorithm") == "2"
            given["AUTHENTICATION"] = mechanism + "_AES" * is_aes
        return given | ({"SECURITY": "SSL"} if address.flag("sslConnection") else {})

    def connect(self) -> None:
        self._db = import_extra("ibm_db", "db2")
        self._outcomes: SimpleQueue[tuple[Any, Exception | None]] = SimpleQueue()
        self._is_abandoned = False
        self.driver = self._call(self._db.connect, keywords.joined(self.keywords()), "", "")

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """ibm_db cannot cancel a statement. So it works in another thread, which a stop leaves behind."""

        def work() -> None:
            try:
                self._outcomes.put((function(*arguments), None))
            except Exception as error:
                self._outcomes.put((None, error))

        if self._is_abandoned:
            raise _Error(_STOPPED)
        self.run.spawn(work, self.connection.name)
        value, error = self._outcomes.get()
        if error:
            raise _Error(str(error.__cause__ or error))
        return value

    def failure(self, error: Exception) -> DatabaseError:
        # A lost connection, a deadlock, no resources or a cancellation, a system error.
        return DatabaseError(str(error), fatal=bool(re.search(r"SQLSTATE=(08|40|57|58)", str(error))))

    def cancel(self) -> None:
        self._is_abandoned = self.is_spoiled = True
        self._outcomes.put((None, _Error(_STOPPED)))

    def close(self) -> None:
        """DB2 refuses to disconnect within a transaction. After a stop, that waits for the statement to end."""

        def disconnect() -> None:
            with suppress(Exception):
                self._db.rollback(self.driver)
                self._db.close(self.driver)

        closing = self.run.spawn(disconnect, self.connection.name)
        closing.join(0.5 if self._is_abandoned else None)

    def begin(self) -> None:
        self._call(self._db.autocommit, self.driver, self._db.SQL_AUTOCOMMIT_OFF)

    def end(self, commit: bool) -> None:
        if not self._call(self._db.commit if commit else self._db.rollback, self.driver):
            raise _Error(f"the transaction could not be ended (SQLSTATE=40003) {self._db.conn_errormsg(self.driver)}")
        self._call(self._db.autocommit, self.driver, self._db.SQL_AUTOCOMMIT_ON)

    # Statements

    def _executed(self, statement: Statement) -> Any:
        def work() -> Any:
            handle = self._db.prepare(self.driver, statement.sql)
            if not self._db.execute(handle, *([tuple(statement.parameters)] if statement.parameters else [])):
                raise _Error(self._db.stmt_errormsg(handle))
            return handle

        self.note(statement.sql)
        return self._call(work)

    def execute(self, statement: Statement) -> int:
        handle = self._executed(statement)
        return sum(1 for _ in self._rows(handle)) if self._db.num_fields(handle) else self._db.num_rows(handle)

    def execute_all(self, statements: list[Statement]) -> None:
        """The driver chains them into few round trips."""
        self.note(sql := statements[0].sql)
        rows = tuple(tuple(each.parameters) for each in statements)
        self._call(lambda: self._db.execute_many(self._db.prepare(self.driver, sql), rows))

    def _rows(self, handle: Any) -> Rows:
        while rows := self._call(
            lambda: list(islice(iter(lambda: self._db.fetch_tuple(handle), False), _FETCHED_ROWS))
        ):
            yield from rows
            if len(rows) < _FETCHED_ROWS:
                return

    def fetch(self, statement: Statement, limit: int = 0) -> tuple[list[Column], Rows]:
        handle, db = self._executed(statement), self._db
        if not (count := db.num_fields(handle)):
            raise DatabaseError("the statement gave no result")
        facts = db.field_name, db.field_type, db.field_precision, db.field_scale
        described = [[fact(handle, at) for fact in facts] for at in range(count)]
        remaining = islice(self._rows(handle), limit or None)
        sample = list(islice(remaining, _FETCHED_ROWS))

        def rows() -> Rows:
            yield from chain(sample, remaining)

        return [self.column((*each, [row[at] for row in sample])) for at, each in enumerate(described)], rows()

    def column(self, description: Any) -> Column:
        """The driver's names for types are coarse. Only the values tell text from FOR BIT DATA."""
        name, type, precision, scale, values = description
        if type == "int":
            return Column(name, SqlType.SMALLINT if precision <= 5 else SqlType.INTEGER)
        if type == "real":  # a DECFLOAT has 16 or 34 digits, and Kettle reads it as text
            return (
                Column(name, SqlType.OTHER)
                if precision in (16, 34)
                else Column(name, SqlType.DOUBLE, min(precision, 15), 0)
            )
        if any(isinstance(value, bytes) for value in values):
            return Column(name, SqlType.BINARY)
        return Column(name, _TYPES.get(type, SqlType.OTHER), precision, scale)

    def parameters(self, column: pl.Series, field: Field) -> list[Any]:
        """The driver cuts an int to 32 bits unless the column is BIGINT or DECIMAL. Text it leaves to the server."""
        is_exact = field.type in (Type.INTEGER, Type.BIGNUMBER)
        return column.cast(pl.String).to_list() if is_exact else super().parameters(column, field)

    def series(self, values: Sequence[Any], field: Field) -> pl.Series:
        if field.type.is_numeric and any(isinstance(value, str) for value in values):  # with the locale's decimal mark
            return stored(pl.Series(values, dtype=pl.String).str.replace(",", ".", literal=True), field)
        return super().series(values, field)

    def insert_returning(self, target: Statements, rows: Batch, key: str = "") -> list[int]:
        keys = []
        for statement in self.statements(target.insert, rows):
            self.execute(statement)
            keys += self.numbers("SELECT IDENTITY_VAL_LOCAL() FROM SYSIBM.SYSDUMMY1")
        return keys

    def next_values(self, sequence: str, count: int) -> list[int]:
        rows = f"SELECT 1 FROM SYSIBM.SYSDUMMY1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count}"
        return self.numbers(f"WITH numbers (n) AS ({rows}) SELECT NEXT VALUE FOR {sequence} FROM numbers")

    def call(self, procedure: str, arguments: Batch, directions: Sequence[Direction], result: Field | None) -> Batch:
        if result:
            raise Unsupported("the return code of a DB2 procedure")
        self.note(f"CALL {procedure}")
        values = tuple(
            super(DB2, self).parameters(arguments.raw(at), field)[0] for at, field in enumerate(arguments.layout)
        )
        returned = self._call(self._db.callproc, self.driver, procedure, *([values] if values else []))
        given = [at for at, direction in enumerate(directions) if direction != "IN"]
        texts = (None if returned[at + 1] is None else str(returned[at + 1]) for at in given)
        return Batch.from_rows(Layout(Field(arguments.layout[at].name) for at in given), [list(texts)])

    def column_type(self, field: Field, is_key: bool) -> str:
        length, precision = field.length, field.precision
        if field.type in (Type.NUMBER, Type.BIGNUMBER):
            return (
                "FLOAT" if length <= 0 else f"DECIMAL({length}, {precision})" if precision > 0 else f"DECIMAL({length})"
            )
        if field.type is Type.STRING:
            return "CLOB" if length > 32672 else f"VARCHAR({length if length > 0 else ''})"
        if field.type is Type.BINARY:
            return f"BLOB({length})" if length > 32672 else f"CHAR({length}) FOR BIT DATA" if length > 0 else "BLOB"
        plain = {Type.INTEGER: "INTEGER", Type.BOOLEAN: "CHARACTER(1)"}
        return "TIMESTAMP" if field.type.is_date else plain.get(field.type, " UNKNOWN")
