"""A database that stands in for a connection. It is filled and read by pykettle's own steps, so any server will do."""

from pathlib import Path
from typing import Any

from pykettle import build
from pykettle.api import Flow, Options, Outcome
from pykettle.engine import Step
from pykettle.entries.control.start import Start
from pykettle.entries.database.sql import Sql
from pykettle.errors import KettleError
from pykettle.model.definition import Definition
from pykettle.steps.database.get_table_names import GetTableNames
from pykettle.steps.database.table_input import TableInput
from pykettle.steps.database.table_output import TableOutput
from pykettle.testing.given_rows import GivenRows
from pykettle.testing.stand_ins import FixedRows
from pykettle.values import Batch, Layout, Type

_NAME = "stand-in"
_COLUMN_TYPES = {
    Type.INTEGER: "BIGINT",
    Type.NUMBER: "DOUBLE PRECISION",
    Type.BIGNUMBER: "DECIMAL(38, 10)",
    Type.BOOLEAN: "BOOLEAN",
    Type.DATE: "TIMESTAMP",
    Type.TIMESTAMP: "TIMESTAMP",
    Type.BINARY: "BLOB",
}


class Database:
    def __init__(self, url: str) -> None:
        self.url = url
        self.timezone = "UTC"

    def execute(self, script: str) -> None:
        """Runs statements in the database's own dialect."""
        entries = [build.entry("start", Start(start=True)), build.entry("SQL", Sql(connection=_NAME, sql=script))]
        self._run(build.Job(entries=entries, hops=[build.JobHop(source="start", target="SQL", unconditional=True)]))

    def query(self, sql: str) -> list[dict[str, Any]]:
        return self._steps(TableInput(connection=_NAME, sql=sql)).frame("TableInput").to_dicts()

    def rows(self, table: str) -> list[dict[str, Any]]:
        """A table's rows, in the order of its first column."""
        return self.query(f"SELECT * FROM {self._quoted(table)} ORDER BY 1")

    def tables(self) -> list[str]:
        names = self._steps(GetTableNames(connection=_NAME, tables=True, name_field="name")).frame("GetTableNames")
        return sorted(names["name"])

    def read(self, table: str, condition: str = "1 = 1") -> Batch:
        sql = f"SELECT * FROM {self._quoted(table)} WHERE {condition}"
        return Batch.concat(self._steps(TableInput(connection=_NAME, sql=sql)).batches("TableInput"))

    def fill(self, table: str, rows: GivenRows) -> None:
        if table.lower() not in map(str.lower, self.tables()):
            if not (layout := rows.layout(Layout())):
                raise KettleError(f"the table {table} has no rows to tell its columns by; make it with `sql`")
            columns = (
                f"{self._quoted(field.name)} {_COLUMN_TYPES.get(field.type, 'VARCHAR(1000)')}" for field in layout
            )
            self.execute(f"CREATE TABLE {self._quoted(table)} ({', '.join(columns)})")
        fixed = FixedRows(rows=rows, expected=self.read(table, "1 = 0").layout)
        self._steps(fixed, TableOutput(connection=_NAME, table=table, use_batch=True))

    def _quoted(self, name: str) -> str:
        """Plain names stay bare, so that the server folds their case as it does for the job's SQL."""
        quote = "`" if self.url.startswith(("mysql", "mariadb")) else '"'
        is_plain = name.isidentifier() and not self.url.startswith("sqlite")
        return name if is_plain else quote + name.replace(quote, quote * 2) + quote

    def _steps(self, *settings: Step) -> Outcome:
        steps = [build.step(type(each).__name__, each) for each in settings]
        return self._run(build.Transformation(steps=steps, hops=build.chain(*(step.name for step in steps))))

    def _run(self, definition: Definition) -> Outcome:
        options = Options(
            connections={_NAME: self.url}, locale="en_US", timezone=self.timezone, read_kettle_properties=False
        )
        options.variables["KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL"] = "Y"  # what a test writes is what it gets
        return Flow(definition.with_(path=Path("test database").absolute()), options).run(capture=True).check()
