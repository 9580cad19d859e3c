"""For servers whose values are bound to a prepared statement's marks, and where each round trip counts."""

import re
from collections.abc import Iterator, Sequence
from datetime import time
from itertools import chain
from typing import Any, ClassVar

import polars as pl

from pykettle.db.columns import stored
from pykettle.db.session import POSITION, Session, Statement, Verb
from pykettle.db.statements import Statements
from pykettle.values import Batch, Field, Type

MOST_MARKS = 900  # in one statement; old SQLite takes 999, and SQL Server 2,100
_MOST_LOOKUPS = 100


class PreparedSession(Session):
    ping: ClassVar[str] = ""  # a query that does nothing; without one, a session is never used again
    # The statements that leave nothing behind in a session: no setting, temporary table or lock.
    traceless: ClassVar[re.Pattern[str]] = re.compile(r"\s*(SELECT|WITH)\b(?!.*\bINTO\b)", re.IGNORECASE | re.DOTALL)
    triggers: ClassVar[str] = ""  # a query for those of a table, whose name is given as a literal in upper case
    savepoint: tuple[str, str, str] = ("", "", "")  # how to set one, to go back to it, and to release it
    _is_clean = True

    def note(self, sql: str) -> None:
        """To be told every statement."""
        self._is_clean = self._is_clean and (sql in self.savepoint or bool(self.traceless.match(sql)))

    def reset(self) -> bool:
        if reusable := bool(self.ping) and self._is_clean and not self.in_transaction:
            self.execute(Statement(self.ping))
        return reusable

    def _run(self, sql: str) -> None:
        if sql:
            self.execute(Statement(sql))

    def mark(self) -> None:
        self._run(self.savepoint[0])

    def undo(self) -> None:
        self._run(self.savepoint[1])
        self.keep()

    def keep(self) -> None:
        self._run(self.savepoint[2])

    def prepare_writes(self, table: str) -> bool:
        return bool(self.savepoint[0])

    def minds_order(self, table: str, verb: Verb) -> bool:
        """Any trigger counts, on a table of that name in any schema."""
        if self.triggers:
            name = re.findall(r'"[^"]*"|\[[^]]*]|[^.]+', table)[-1].strip('"[]').upper()
            try:
                return self.query_all(Statement(self.triggers.format(self.quoted_text(name)))).size > 0
            except self.driver_error as error:
                if self.failure(error).fatal:
                    raise
        return super().minds_order(table, verb)

    def series(self, values: Sequence[Any], field: Field) -> pl.Series:
        first = next((value for value in values if value is not None), None)
        is_native = isinstance(first, str) or (field.type is not Type.STRING and not isinstance(first, time))
        if not is_native:
            return stored(
                pl.Series([None if value is None else str(value) for value in values], dtype=pl.String), field
            )
        return super().series(values, field)

    def match(self, lookup: Statements, keys: Batch, limit: int) -> Iterator[Batch]:
        """A hundred lookups go as one UNION ALL. Each is the query that Kettle would send, and compares alike."""
        width = len(keys.layout)
        if lookup.order or keys.size < 2 or not width or not all(key.is_equality for key in lookup.keys):
            yield from super().match(lookup, keys, limit)
            return
        values = [each.parameters for each in self.statements(lookup.select, keys)]
        size = max(min(_MOST_LOOKUPS, MOST_MARKS // width), 1)
        head, tail = f"SELECT {', '.join(lookup.columns)}", f"FROM {lookup.table} WHERE {lookup.condition}"
        for start in range(0, keys.size, size):
            part = values[start : start + size]
            sql = " UNION ALL ".join(f"{head}, {at} AS pykettle_n {tail}" for at in range(len(part)))
            for batch in self.query(Statement(sql, tuple(chain.from_iterable(part)))):
                last = len(batch.layout) - 1
                positions = batch.column(last, Type.INTEGER) + start
                yield batch.replaced(batch.layout.replace(last, POSITION), {last: positions})

    def numbers(self, sql: str, parameters: Sequence[Any] = ()) -> list[int]:
        return self.query_all(Statement(sql, parameters)).column(0, Type.INTEGER).to_list()
