"""Entries that count the rows of a table or a query."""

import operator
from typing import Literal, get_args

from pykettle.db import DatabaseError, Table
from pykettle.engine import Result, entry, setting
from pykettle.engine.waiting import Timer
from pykettle.entries.database.tables import TableEntry
from pykettle.errors import KettleError
from pykettle.values import Batch

Comparison = Literal[
    "rows_count_equal",
    "rows_count_different",
    "rows_count_smaller",
    "rows_count_smaller_equal",
    "rows_count_greater",
    "rows_count_greater_equal",
]
_HOLDS = dict(
    zip(
        get_args(Comparison),
        (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge),
        strict=True,
    )
)


class CountingEntry(TableEntry):
    comparison: Comparison = setting("success_condition")
    limit: int = setting("limit", "rows_count_value", variables=True)
    use_query: bool = setting("is_custom_sql")
    query: str = setting("custom_sql", role="sql")
    replace_variables: bool = setting("is_usevars")
    add_rows: bool = setting("add_rows_result")
    clear_rows: bool = setting("clear_result_rows")

    def begin(self, result: Result) -> None:
        if not (self.query.strip() if self.use_query else self.table):
            raise KettleError("there is no SQL" if self.use_query else "no table is named")
        if self.use_query and self.clear_rows:
            result.rows = []

    def count(self) -> tuple[int, list[Batch]]:
        """A query's rows are counted, so SELECT count(*) gives 1. They are kept if they may join the result."""
        with self.connect() as database:
            if not self.use_query:
                return Table(database, self.schema, self.table).number("COUNT(*)") or 0, []
            count, kept = 0, []
            for batch in database.query(self.substitute(self.query) if self.replace_variables else self.query):
                count += batch.size
                kept += [batch] * (self.add_rows and batch.size > 0)
            return count, kept

    def holds(self, count: int) -> bool:
        return _HOLDS[self.comparison](count, self.limit)


@entry("EVAL_TABLE_CONTENT")
class EvaluateRowCount(CountingEntry):
    """Succeeds if the number of rows in a table, or from a query, compares with a limit as asked."""

    def execute(self, result: Result) -> None:
        self.begin(result)
        count, rows = self.count()
        result.rows = result.rows + rows
        result.ok, result.lines.read = self.holds(count), count
        counts_as_error = (
            self.variables.get("KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES", "").upper() == "Y"
        )
        result.errors = int(counts_as_error and not result.ok)


@entry("WAIT_FOR_SQL")
class WaitForSql(CountingEntry):
    """Waits until the number of rows in a table, or from a query, compares with a limit as asked."""

    timeout: int = setting("maximum_timeout", variables=True)
    interval: int = setting("check_cycle_time", default=60, variables=True)
    succeed_on_timeout: bool = setting("success_on_timeout")

    def execute(self, result: Result) -> None:
        self.begin(result)
        timer = self.run.service(Timer)
        deadline = timer.seconds() + self.timeout if self.timeout > 0 else float("inf")
        self.log.basic(f"Waiting {f'{self.timeout} seconds' if self.timeout > 0 else 'indefinitely'} for SQL data")
        while True:
            try:
                count, rows = self.count()
                if self.holds(count):
                    self.log.basic("Detected SQL data within timeout")
                    result.rows = result.rows + rows
                    result.succeed()
                    return
            except DatabaseError as error:  # the table may be yet to come
                self.log.error(str(error))
            if (left := deadline - timer.seconds()) <= 0:
                break
            timer.wait(self, min(self.interval if self.interval > 0 else 60, left))
        self.log.basic(f"Didn't detect SQL data before timeout, {'success' if self.succeed_on_timeout else 'failure'}")
        result.ok, result.errors = self.succeed_on_timeout, int(not self.succeed_on_timeout)
