from collections.abc import Iterable

from pykettle.db.script import read_file
from pykettle.engine import setting, step
from pykettle.engine.result import Counters
from pykettle.errors import KettleError
from pykettle.steps.database.exec_sql import ScriptStep
from pykettle.values import Row


@step("ExecSQLRow")
class ExecSqlRow(ScriptStep):
    """Runs the script that a field holds, or the file that it names."""

    sql_field: str = setting("sql_field", role="input_field", inject="SQL_FIELD_NAME")
    from_file: bool = setting("sqlFromfile", inject="READ_SQL_FROM_FILE")
    single_statement: bool = setting("sendOneStatement", default=True, inject="SEND_SINGLE_STATEMENT")
    commit_size: int = setting("commit", inject="COMMIT_SIZE")

    error_code = "ExecSQLRow001"
    _done = 0

    def open(self) -> None:
        self.connect("writing" if self.commit_size > 0 else "autocommit")

    def run_row(self, row: Row) -> Counters:
        script = self.value(row, self.sql_field) or ""
        if self.from_file and not script:
            raise KettleError(f"field {self.sql_field!r} names no file")
        return self.database.run_script(
            read_file(self.path(script)) if self.from_file else script, not self.single_statement
        )

    def apply_row(self, row: Row) -> Iterable[Row]:
        results = super().apply_row(row)
        if self.commit_size > 0 and self._done % self.commit_size == 0:  # Kettle commits after the first row too
            self.database.commit()
        self._done += 1
        return results
