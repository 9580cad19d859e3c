from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import NamedTuple

import polars as pl

from pykettle.db.columns import Column
from pykettle.db.session import Result
from pykettle.db.table import conformed
from pykettle.db.wording import Results
from pykettle.engine import LayoutUnknown, setting, step
from pykettle.errors import KettleError
from pykettle.steps.database.base import joined
from pykettle.steps.database.per_row import PerRowStep
from pykettle.values import Batch, Layout


class _Answer(NamedTuple):
    columns: list[Column]
    as_written: Results
    rows: list[object]


@step("DynamicSQLRow")
class DynamicSqlRow(PerRowStep[_Answer]):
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
    _last: tuple[str, _Answer] | None = None

    def layout(self, incoming: Layout) -> Layout:
        if self._added is None:
            raise LayoutUnknown("the added fields are those of the template query")
        return incoming.add(*self._added)

    def process(self) -> None:
        if first := self.input.peek():
            first.layout.index(self.sql_field)
            self._added = Batch.concat(list(self.database.query(self._replaced(self.template), None, 1))).layout
        super().process()

    def _replaced(self, sql: str) -> str:
        return self.substitute(sql) if self.replace_variables else sql

    def send(self, rows: Batch) -> Iterable[_Answer]:
        queries = list(map(self._replaced, rows.text(self.sql_field).fill_null("")))
        before = [self._last and self._last[0], *queries]
        repeats = [self.only_on_change and sql == last for sql, last in zip(queries, before, strict=False)]
        worded = [
            None if repeated else self.database.wording.query(sql)
            for sql, repeated in zip(queries, repeats, strict=True)
        ]
        return self._answers(queries, worded)

    def _answers(self, queries: list[str], worded: list[tuple[str, Results] | None]) -> Iterator[_Answer]:
        checked = None
        results: list[Result] = []
        failure = None
        try:
            results.extend(self.database.fetch_each([each[0] for each in worded if each], max(self.limit, 0)))
        except KettleError as error:
            failure = error
        pending = iter(results)
        for sql, wording in zip(queries, worded, strict=True):
            if wording:
                if not (result := next(pending, None)):
                    break
                answer = _Answer(result.columns, wording[1], list(result.rows))
                if answer.rows and answer[:2] != checked:
                    self._check(answer, sql)
                    checked = answer[:2]
                self._last = sql, answer
                self.counters.input += len(answer.rows) - (0 < self.limit == len(answer.rows))
            assert self._last
            self.counters.input += 1
            yield self._last[1]
        if failure:
            raise failure

    def _decoded(self, columns: list[Column], as_written: Results, rows: list[object]) -> Batch:
        return next(as_written(iter([self.database.session.decode(columns, rows)])))

    def _check(self, answer: _Answer, sql: str) -> None:
        assert self._added is not None
        layout = self._decoded(answer.columns, answer.as_written, []).layout
        if [field.type for field in layout] != [field.type for field in self._added]:
            raise KettleError(f"the query gives {layout}, but the template {self._added}\nin the SQL: {sql}")

    def pass_on(self, rows: Batch, replies: list[_Answer]) -> None:
        assert self._added is not None
        found = [Batch.from_rows(self._added, [])]
        for (columns, as_written), alike in groupby((each for each in replies if each.rows), lambda each: each[:2]):
            together = list(chain.from_iterable(each.rows for each in alike))
            found.append(conformed(self._decoded(columns, as_written, together), self._added))
        positions = pl.Series([at for at, each in enumerate(replies) for _ in each.rows], dtype=pl.Int64)
        self.emit(joined(rows, positions, Batch.concat(found), range(rows.size * self.outer)))
