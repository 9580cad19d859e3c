from collections.abc import Generator
from contextlib import closing

from pykettle.db import DatabaseError
from pykettle.db.table import conformed
from pykettle.engine import LayoutUnknown, Settings, setting, step
from pykettle.steps.database.base import DatabaseStep, joined
from pykettle.values import Batch, Layout, Problem, RowErrors, Type


class ParameterLine(Settings):
    field: str = setting("name", role="input_field")
    type: Type = setting("type")  # for Spoon alone: a field is bound as its own type


@step("DBJoin")
class DatabaseJoin(DatabaseStep):
    """Runs a query for each row, with fields for its ? marks, and joins the row to each of the results."""

    sql: str = setting("sql", role="sql")
    replace_variables: bool = setting("replace_vars")
    parameters: list[ParameterLine] = setting("parameter/field")
    limit: int = setting("rowlimit")
    outer: bool = setting("outer_join")

    error_code = "DBJOIN001"

    def layout(self, incoming: Layout) -> Layout:
        raise LayoutUnknown("the added fields are those of the query")

    def process(self) -> None:
        self._sql = self.substitute(self.sql) if self.replace_variables else self.sql
        self._added: Layout | None = None
        for batch in self.input:
            if self.error_hop:
                problems: dict[int, Problem] = {}
                self._join_carefully(batch, 0, batch.size, problems)
                self.reject(batch, problems)
            else:
                with closing(self._joined(batch)) as results:
                    for rows in results:
                        self.emit(rows)

    def _join_carefully(self, batch: Batch, start: int, size: int, problems: dict[int, Problem]) -> None:
        """Holds the results back until all have come. After an error it takes each half by itself."""
        if problems and self.first_fatal(batch, problems):
            return
        with closing(self.spool()) as held:
            try:
                with self.database.surviving():
                    for rows in self._joined(batch.slice(start, size)):
                        held.append(rows)
            except (DatabaseError, RowErrors) as error:
                if isinstance(error, DatabaseError) and error.fatal:
                    raise
                failure = Problem(str(error))
            else:
                for rows in held.drain():
                    self.emit(rows)
                return
        if size == 1:
            problems[start] = failure
        else:
            self._join_carefully(batch, start, size // 2, problems)
            self._join_carefully(batch, start + size // 2, size - size // 2, problems)

    def _joined(self, rows: Batch) -> Generator[Batch]:
        values = rows.select([rows.layout.index(line.field) for line in self.parameters])
        done, read = 0, rows.size  # `done` rows have had their turn
        for positions, found in self.database.query_each(self._sql, values, max(self.limit, 0)):
            self._added = found.layout if self._added is None else self._added
            found, read = conformed(found, self._added), read + found.size
            if found.size:
                yield joined(rows, positions, found, range(done, (positions[-1] + 1) * self.outer))
                done = positions[-1] + 1
        yield joined(rows, positions.clear(), found.slice(0, 0), range(done, rows.size * self.outer))
        self.counters.input += read
