"""Where a dimension's new keys come from."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from pykettle.db import Table
from pykettle.engine.scope import Scope
from pykettle.errors import KettleError
from pykettle.steps.database.base import beside, column_of
from pykettle.steps.database.writer import WritingStep
from pykettle.values import Batch, Field, Type


class _Maxima(dict[str, int]):
    """The last key given out for each column. A transformation's steps and their copies count on together."""

    def __init__(self, scope: Scope) -> None:
        super().__init__()
        self.lock = threading.Lock()


class TechnicalKeys:
    def __init__(self, step: WritingStep, table: Table, column: str, method: str, sequence: tuple[str, str]) -> None:
        """`method` is autoinc, sequence or tablemax; the last serves where the server lacks the one chosen."""
        session = step.database.session
        self.are_generated = method == "autoinc" and session.has_generated_keys
        self.come_from_sequence = method == "sequence" and bool(session.next_value)
        self._table, self._column, self._sequence = table, column, sequence
        self._maxima = step.scope.service(_Maxima)
        self._taken: tuple[str, int, int] | None = None

    def insert(self, columns: Sequence[str], rows: Batch, from_sequence: bool | None = None) -> pl.Series:
        """Inserts the rows with new keys, and gives those."""
        if self.are_generated:
            return self._table.insert_returning(columns, rows, self._column)
        if self.come_from_sequence if from_sequence is None else from_sequence:
            return self._insert(self._table.database.next_values(*self._sequence, rows.size), columns, rows)
        column = self._table.database.wording.name(self._column)
        name = f"{self._table.database.connection.address} {self._table.name}.{column}"
        largest = 0 if name in self._maxima else self._table.number(f"MAX({column})") or 0
        with self._maxima.lock:
            last = self._maxima[name] = self._maxima.get(name, largest) + rows.size
        self._taken = name, last, rows.size
        return self._insert(pl.int_range(last - rows.size + 1, last + 1, eager=True), columns, rows)

    def _insert(self, keys: pl.Series, columns: Sequence[str], rows: Batch) -> pl.Series:
        self._table.insert([self._column, *columns], beside(column_of(Field(self._column, Type.INTEGER), keys), rows))
        return keys

    @contextmanager
    def tentatively(self, rows: int) -> Iterator[None]:
        """If several rows fail and will be tried again, the keys that they took from the table's maximum go back."""
        self._taken = None
        try:
            yield
        except KettleError:
            if self._taken and rows > 1:
                name, last, count = self._taken
                with self._maxima.lock:
                    if self._maxima[name] == last:
                        self._maxima[name] -= count
            raise
