from collections.abc import Iterable

from pykettle.db import Table
from pykettle.engine import setting, step
from pykettle.errors import KettleError
from pykettle.steps.database.base import DatabaseRowStep
from pykettle.values import Field, Layout, Row, Type


class ExistenceStep(DatabaseRowStep):
    schema: str = setting("schemaname", variables=True)
    table_field: str = setting("tablenamefield")
    result_field: str = setting("resultfieldname", variables=True)

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(Field(self.result_field, Type.BOOLEAN)) if self.result_field else incoming

    def answer(self, row: Row, table: str | None, column: str | None = "") -> Iterable[Row]:
        exists = table is not None and column is not None and Table(self.database, self.schema, table).exists(column)
        return [(*row, exists) if self.result_field else row]


@step("TableExists")
class TableExists(ExistenceStep):
    """Tells whether the table that a field names can be read."""

    error_code = "TableExistsO01"

    def results_of(self, row: Row) -> Iterable[Row]:
        return self.answer(row, self.value(row, self.table_field) or None)


@step("ColumnExists")
class ColumnExists(ExistenceStep):
    """Tells whether the column that a field names can be read."""

    table: str = setting("tablename", variables=True, role="reads_table")
    table_in_field: bool = setting("istablenameInfield")
    column_field: str = setting("columnnamefield", role="input_field")

    error_code = "ColumnExists001"

    def open(self) -> None:
        if not self.result_field or not (self.table_in_field or self.table):
            raise KettleError("it needs a table, and a field for the result")
        super().open()

    def results_of(self, row: Row) -> Iterable[Row]:
        table = self.value(row, self.table_field) if self.table_in_field else self.table
        return self.answer(row, table or None, self.value(row, self.column_field) or None)
