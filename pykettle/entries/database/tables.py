"""Entries that test for tables, or empty them."""

from pykettle.db import Table
from pykettle.engine import Result, Settings, entry, setting
from pykettle.entries.database.base import DatabaseEntry
from pykettle.errors import KettleError


class TableEntry(DatabaseEntry):
    schema: str = setting("schemaname", variables=True)
    table: str = setting("tablename", variables=True, role="reads_table")


@entry("TABLE_EXISTS")
class TableExists(TableEntry):
    """Succeeds if the table can be read."""

    def execute(self, result: Result) -> None:
        with self.connect() as database:
            result.ok = bool(self.table) and Table(database, self.schema, self.table).exists()


@entry("COLUMNS_EXIST")
class ColumnsExist(TableEntry):
    """Succeeds if the table has all the columns."""

    columns: list[str] = setting("fields/field/name", variables=True)

    def execute(self, result: Result) -> None:
        with self.connect() as database:
            table = Table(database, self.schema, self.table)
            if not table.exists():
                raise KettleError(f"the table {table.name} does not exist")
            missing = [column for column in self.columns if not (column and table.exists(column))]
        result.entry_number, result.lines.written = len(missing), len(self.columns) - len(missing)
        if missing:
            raise KettleError(f"the table {table.name} has no column {', '.join(missing)}")
        result.succeed()


class TableLine(Settings):
    table: str = setting("name", variables=True, role="writes_table")
    schema: str = setting("schemaname", variables=True)


@entry("TRUNCATE_TABLES")
class TruncateTables(DatabaseEntry):
    """Empties the tables listed, or those that the previous result's rows name. It stops at the first that fails."""

    tables: list[TableLine] = setting("fields/field")
    from_previous: bool = setting("arg_from_previous")

    def execute(self, result: Result) -> None:
        result.ok = True
        names = [(line.schema, line.table) for line in self.tables]
        if self.from_previous:
            names = [(row.text(1)[0] if len(row.layout) > 1 else "", row.text(0)[0]) for row in result.each_row()]
            if not names:
                return
        result.lines.deleted = 0
        with self.connect() as database:
            for schema, name in names:
                if name:
                    # With a schema Kettle goes the way of Table output, which on MySQL deletes.
                    by_deleting = bool(schema) and database.connection.type == "MYSQL"
                    Table(database, schema or "", name).truncate(by_deleting)
                    result.lines.deleted += 1
                else:
                    self.log.error("A line names no table.")
        result.succeed()
