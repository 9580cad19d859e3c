from collections.abc import Iterable

from pykettle.engine import LayoutUnknown, setting, step
from pykettle.errors import KettleError
from pykettle.steps.database.base import DatabaseRowStep
from pykettle.values import Batch, Layout, Row


@step("DynamicSQLRow")
class DynamicSqlRow(DatabaseRowStep):
    """Runs the query that a field holds, and joins the row to its results. A template query gives their fields."""

    sql_field: str = setting("sql_fieldname", role="input_field")
    template: str = setting("sql", role="sql")
    replace_variables: bool = setting("replace_vars")
    limit: int = setting("rowlimit")
    outer: bool = setting("outer_join")
    only_on_change: bool = setting("query_only_on_change")

    use = "reading"
    error_code = "DynamicSQLRow001"
    _added: Layout | None = None
    _last: tuple[str, list[Row]] | None = None

    def layout(self, incoming: Layout) -> Layout:
        if self._added is None:
            raise LayoutUnknown("the added fields are those of the template query")
        return incoming.add(*self._added)

    def process(self) -> None:
        if first := self.input.peek():
            first.layout.index(self.sql_field)
            self._added = self._run(self.template, limit=1).layout
        super().process()

    def _run(self, sql: str, limit: int) -> Batch:
        return Batch.concat(
            list(self.database.query(self.substitute(sql) if self.replace_variables else sql, None, limit))
        )

    def results_of(self, row: Row) -> Iterable[Row]:
        assert self._added is not None
        sql = self.value(row, self.sql_field) or ""
        if not (self.only_on_change and self._last and self._last[0] == sql):
            found = self._run(sql, max(self.limit, 0))
            if found.size and [field.type for field in found.layout] != [field.type for field in self._added]:
                raise KettleError(f"the query gives {found.layout}, but the template {self._added}\nin the SQL: {sql}")
            self._last = sql, list(found.rows())
            self.counters.input += found.size - (0 < self.limit == found.size)
        self.counters.input += 1
        return [(*row, *found) for found in self._last[1] or [[None] * len(self._added)] * self.outer]
