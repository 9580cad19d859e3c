"""For servers whose values are sent as literals, which whole columns can be turned into at once."""

from collections import deque
from collections.abc import Sequence

import polars as pl

from pykettle.db import script
from pykettle.db.session import Session, Statement
from pykettle.values import Batch, Field

STAGED_POSITION = "pykettle_n"


class LiteralSession(Session):
    def literals(self, column: pl.Series, field: Field) -> pl.Series:
        """Each value as SQL, never null."""
        raise NotImplementedError

    def filled(self, pieces: Sequence[str], rows: Batch) -> pl.Series:
        """For each row, the pieces with its values between them."""
        parts: list[pl.Expr] = [pl.lit(pieces[0])]
        for at, field in enumerate(rows.layout):
            parts += [pl.lit(self.literals(rows.raw(at), field)), pl.lit(pieces[at + 1])]
        return pl.select(pl.concat_str(parts)).to_series()

    def tuples(self, rows: Batch) -> pl.Series:
        """Each row as it stands after VALUES."""
        return self.filled(["(", *[","] * (len(rows.layout) - 1), ")"], rows)

    def statements(self, sql: str, rows: Batch) -> list[Statement]:
        pieces = script.around_marks(sql, self.opaque)
        script.require_values(pieces, len(rows.layout))
        return list(map(Statement, self.filled(pieces, rows))) if len(pieces) > 1 else [Statement(sql)] * rows.size

    def execute_all(self, statements: list[Statement]) -> None:
        deque(self.execute_each(statements), 0)

    def execute_in_order(self, statements: list[Statement]) -> None:
        self.execute_all(statements)

    def begin(self) -> None:
        self.execute(Statement("BEGIN"))

    def end(self, commit: bool) -> None:
        self.execute(Statement("COMMIT" if commit else "ROLLBACK"))

    def on_staged(self, sql: str, first: int = 0) -> str:
        """SQL with the columns of staged rows for its marks. Staged rows are a table that is part of a statement."""
        pieces = script.around_marks(sql, self.opaque)
        return script.fill(pieces, staged_names(first + len(pieces) - 1)[first:])


def staged_names(count: int) -> list[str]:
    return [f"pykettle_{at}" for at in range(count)]
