"""A database that stands in for a connection. It is filled and read by pykettle's own steps, so any server will do."""

from pathlib import Path
from typing import Any

from pykettle import build
from pykettle.api import Flow, Options, Outcome
from pykettle.db import servers
from pykettle.db.translation.dialects import BY_KETTLE_TYPE
from pykettle.engine import Step
from pykettle.entries.control.start import Start
from pykettle.entries.database.sql import Sql
from pykettle.errors import KettleError
from pykettle.model.connection import ConnectionAttribute, ConnectionDefinition
from pykettle.model.definition import Definition
from pykettle.steps.database.get_table_names import GetTableNames
from pykettle.steps.database.table_input import TableInput
from pykettle.steps.database.table_output import TableOutput
from pykettle.testing.given_rows import GivenRows
from pykettle.testing.stand_ins import FixedRows
from pykettle.values import Batch, Layout, Type

_FILE = "test database"
_ATTRIBUTES = ("SUPPORTS_BOOLEAN_DATA_TYPE", "SUPPORTS_TIMESTAMP_DATA_TYPE", "QUOTE_ALL_FIELDS")
_COLUMN_TYPES = {
    Type.INTEGER: "BIGINT",
    Type.NUMBER: "DOUBLE PRECISION",
    Type.BIGNUMBER: "DECIMAL(38, 10)",
    Type.BOOLEAN: "BOOLEAN",
    Type.DATE: "TIMESTAMP",
    Type.TIMESTAMP: "TIMESTAMP",
    Type.BINARY: "BLOB",
}
_OWN_TYPES = {
    "POSTGRESQL": {"BLOB": "BYTEA"},
    "MYSQL": {"TIMESTAMP": "DATETIME(6)", "VARCHAR(1000)": "TEXT"},
    "MSSQL": {"TIMESTAMP": "DATETIME2", "BOOLEAN": "BIT", "BLOB": "VARBINARY(MAX)", "VARCHAR(1000)": "NVARCHAR(1000)"},
    "ORACLE": {"BIGINT": "NUMBER(18)", "BOOLEAN": "CHAR(1)"},
}


class Database:
    def __init__(self, name: str, url: str) -> None:
        self.name, self.url = name, url
        self.timezone = "UTC"
        self._server = servers.for_url(url)
        self._made: list[str] = []

    def execute(self, script: str, dialect: str = "") -> None:
        """Runs statements, which are in the database's own dialect unless they are to be translated from another."""
        if dialect and dialect.upper() not in BY_KETTLE_TYPE:
            raise KettleError(f"there is no dialect {dialect!r}; there are: {', '.join(BY_KETTLE_TYPE).lower()}")
        entries = [build.entry("start", Start(start=True)), build.entry("SQL", Sql(connection=self.name, sql=script))]
        hops = [build.JobHop(source="start", target="SQL", unconditional=True)]
        self._run(build.Job(entries=entries, hops=hops), dialect.upper())

    def query(self, sql: str) -> list[dict[str, Any]]:
        return self._steps(TableInput(connection=self.name, sql=sql)).frame("TableInput").to_dicts()

    def rows(self, table: str) -> list[dict[str, Any]]:
        """A table's rows, in the order of its first column."""
        return self.query(f"SELECT * FROM {self._table(table)} ORDER BY 1")

    def tables(self) -> list[str]:
        """Those of the connection's own schema."""
        listed = self._steps(GetTableNames(connection=self.name, tables=True, name_field="name"))
        return sorted(listed.frame("GetTableNames")["name"])

    def read(self, table: str, condition: str = "1 = 1") -> Batch:
        sql = f"SELECT * FROM {self._table(table)} WHERE {condition}"
        return Batch.concat(self._steps(TableInput(connection=self.name, sql=sql)).batches("TableInput"))

    def fill(self, table: str, rows: GivenRows) -> None:
        try:
            layout = self.read(table, "1 = 0").layout
        except KettleError:
            self._make(table, rows.layout(Layout()))
            layout = self.read(table, "1 = 0").layout
        if missing := [name for name in rows.names if name not in layout]:
            raise KettleError(f"the table {table} has no column {missing[0]!r}; it has: {', '.join(layout.names)}")
        self._steps(FixedRows(rows=rows, expected=layout), TableOutput(connection=self.name, table=self._table(table)))

    def close(self) -> None:
        """A server is left without the tables that `fill` made, so that the test can run again."""
        while self._made and not self._is("SQLITE"):
            self.execute(f"DROP TABLE IF EXISTS {self._table(self._made.pop())}")

    def _make(self, table: str, layout: Layout) -> None:
        if not layout:
            raise KettleError(f"the table {table} has no rows to tell its columns by; make it with `sql`")
        own = next((types for kind, types in _OWN_TYPES.items() if self._is(kind)), {})
        types = (_COLUMN_TYPES.get(field.type, "VARCHAR(1000)") for field in layout)
        columns = (
            f"{self._quoted(name)} {own.get(type, type)}" for name, type in zip(layout.names, types, strict=True)
        )
        self.execute(f"CREATE TABLE {self._table(table)} ({', '.join(columns)})")
        self._made.append(table)

    def _is(self, kind: str) -> bool:
        return servers.is_kind(self._server, kind)

    def _table(self, name: str) -> str:
        """SQLite has no schemas, and translated SQL leaves them out."""
        parts = name.split(".")
        return ".".join(map(self._quoted, parts if self._server.has_schemas else parts[-1:]))

    def _quoted(self, name: str) -> str:
        """A plain name takes the case that the server gives it in the job's SQL."""
        start, end = self._server.quotes
        if name.startswith(start):
            return name
        if name.isidentifier() and self._is("POSTGRESQL"):
            name = name.lower()
        elif name.isidentifier() and (self._is("ORACLE") or self._is("DB2")):
            name = name.upper()
        return start + name.replace(end, end * 2) + end

    def _steps(self, *settings: Step) -> Outcome:
        steps = [build.step(type(each).__name__, each) for each in settings]
        return self._run(build.Transformation(steps=steps, hops=build.chain(*(step.name for step in steps))))

    def _run(self, definition: Definition, dialect: str = "") -> Outcome:
        options = Options(
            connections={self.name: self.url}, locale="en_US", timezone=self.timezone, read_kettle_properties=False
        )
        options.variables["KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL"] = "Y"  # what a test writes is what it gets
        attributes = [ConnectionAttribute(code=code, value="Y") for code in _ATTRIBUTES]
        definition = definition.with_(
            path=Path(_FILE).absolute(),
            connections=[ConnectionDefinition(name=self.name, type=dialect, attributes=attributes)],
            shared_objects_file=_FILE,  # none, so that the machine's shared.xml does not redefine the connection
        )
        if not (outcome := Flow(definition, options).run(capture=True)).ok:
            cause = str(outcome.refusals[0]) if outcome.refusals else "\n".join(outcome.errors[:1])
            raise KettleError(f"the database for {self.name}: {cause.partition(']: ')[2] or cause}")
        return outcome
