from collections.abc import Iterable

from pykettle.db.database import Script
from pykettle.db.script import read_file
from pykettle.engine import setting, step
from pykettle.engine.result import Counters
from pykettle.errors import KettleError
from pykettle.steps.database.exec_sql import ScriptStep
from pykettle.values import Batch


@step("ExecSQLRow")
class ExecSqlRow(ScriptStep):
    """Runs the script that a field holds, or the file that it names."""

    sql_field: str = setting("sql_field", role="input_field", inject="SQL_FIELD_NAME")
    from_file: bool = setting("sqlFromfile", inject="READ_SQL_FROM_FILE")
    single_statement: bool = setting("sendOneStatement", default=True, inject="SEND_SINGLE_STATEMENT")
    commit_size: int = setting("commit", inject="COMMIT_SIZE")

    error_code = "ExecSQLRow001"
    _done = 0

    def splits(self) -> bool:
        return not self.single_statement

    def open(self) -> None:
        commits_each = self.commit_size <= 0 or (self.commit_size == 1 and self.single_statement)
        self.connect("autocommit" if commits_each else "writing")

    def scripts(self, rows: Batch) -> Iterable[Script]:
        for text in rows.text(self.sql_field).fill_null(""):
            if self.from_file and not text:
                raise KettleError(f"field {self.sql_field!r} names no file")
            yield self.database.script(read_file(self.path(text)) if self.from_file else text, self.splits())

    def most_rows(self) -> int:
        """Up to the next commit. Kettle commits after the first row too."""
        most = super().most_rows()
        return min(most, -self._done % self.commit_size + 1) if self._commits else most

    @property
    def _commits(self) -> bool:
        return self.commit_size > 0 and not self.database.autocommit

    def pass_on(self, rows: Batch, replies: list[Counters]) -> None:
        self._done += rows.size
        if self._commits and (self._done - 1) % self.commit_size == 0:
            self.database.commit()
        super().pass_on(rows, replies)
