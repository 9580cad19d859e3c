"""What the database steps share."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from typing import ClassVar

import polars as pl

from pykettle.db import Database, DatabaseError, Key, refusals
from pykettle.db.database import Use
from pykettle.engine import RowStep, Settings, Step, setting
from pykettle.values import Batch, Field, Layout, Problem, Row


class DatabaseStep(Step):
    """Connects when it is opened, and commits when it is closed unless it failed."""

    connection: str = setting("connection", role="connection", inject=("CONNECTIONNAME", "CONNECTION_NAME"))

    use: ClassVar[Use] = "autocommit"

    def unsupported(self) -> Iterable[str]:
        return refusals(self, self.connection)

    def open(self) -> None:
        self.connect(self.use)

    def connect(self, use: Use, other_database: str = "") -> None:
        self.database = Database(self, self.connection, use, other_database)
        self.cleanup.callback(lambda: self.database.close(commit=not self.errors))


class DatabaseRowStep(DatabaseStep, RowStep):
    """Asks the server about each row in turn."""

    _broken: DatabaseError | None = None

    def results_of(self, row: Row) -> Iterable[Row]:
        raise NotImplementedError

    def apply_row(self, row: Row) -> Iterable[Row]:
        try:
            with self.database.surviving() if self.error_hop else nullcontext():
                return self.results_of(row)
        except DatabaseError as error:
            self._broken = error if error.fatal else None
            raise

    def first_fatal(self, batch: Batch, problems: Mapping[int, Problem]) -> tuple[int, str] | None:
        """A lost connection is no row's fault, and takes no error hop."""
        if self._broken:
            raise self._broken
        return super().first_fatal(batch, problems)


class KeyLine(Settings):
    """Compares a column with a field, or for BETWEEN with two."""

    column: str = setting("field", inject=("KEY_LOOKUP", "TABLE_NAME_FIELD", "TABLE_FIELD"))
    comparator: str = setting("condition", default="=", inject=("KEY_CONDITION", "COMPARATOR"))
    field: str = setting("name", inject=("KEY_STREAM", "STREAM_FIELDNAME_1", "STREAM_FIELD1"))
    second_field: str = setting("name2", inject=("KEY_STREAM2", "STREAM_FIELDNAME_2", "STREAM_FIELD2"))

    @property
    def key(self) -> Key:
        return Key(self.column, self.comparator.strip().upper())

    @property
    def fields(self) -> list[str]:
        """Those whose values fill the key's marks."""
        return [self.field, self.second_field] if self.key.comparator == "BETWEEN" else [self.field] * self.key.marks


def key_positions(lines: Sequence[KeyLine], layout: Layout) -> list[int]:
    return [layout.index(field) for line in lines for field in line.fields]


def beside(*batches: Batch) -> Batch:
    """The columns of all, which have the same number of rows. Names may repeat."""
    layout = Layout(field for batch in batches for field in batch.layout)
    return Batch.of(layout, (column for batch in batches for column in batch.frame.get_columns()), batches[0].size)


def column_of(field: Field, values: pl.Series) -> Batch:
    return Batch.of(Layout([field]), [values])


def spread(found: Batch, positions: pl.Series, size: int) -> tuple[pl.Series, Batch]:
    """Results for some positions as one row for each of `size`, null where there is none; and where there is one."""
    if found.size == size:
        return pl.repeat(True, size, eager=True), found
    index = pl.repeat(None, size, dtype=pl.UInt32, eager=True)
    if found.size:
        index = index.scatter(positions, pl.int_range(found.size, dtype=pl.UInt32, eager=True))
    return index.is_not_null(), Batch.of(found.layout, (each.gather(index) for each in found.frame.get_columns()), size)


def joined(rows: Batch, positions: pl.Series, found: Batch, outer: range) -> Batch:
    """Each result beside the row at its position. The rows at `outer` stay even if they have none."""
    columns = found.frame.get_columns()
    if outer:
        others = pl.int_range(outer.start, outer.stop, eager=True)
        others = others.filter(~others.is_in(positions.implode()))
        pairs = pl.DataFrame({"position": positions}).with_row_index("row")
        pairs = pl.concat([pairs, others.to_frame("position")], how="diagonal").sort("position", maintain_order=True)
        positions, columns = pairs["position"], [column.gather(pairs["row"]) for column in columns]
    return rows.take(positions).extended(rows.layout.add(*found.layout), columns)


def distinct(values: Batch) -> tuple[Batch, pl.Series | None]:
    """Each different row once, and for every row its position among those; None if all differ."""
    if values.size == 1 or not len(values.layout):
        return values.slice(0, 1), None if values.size == 1 else pl.zeros(values.size, pl.UInt32, eager=True)
    frame = values.frame.unique(maintain_order=True)
    if frame.height == values.size:
        return values, None
    joined = values.frame.join(frame.with_row_index("at"), on=frame.columns, nulls_equal=True, maintain_order="left")
    return Batch(values.layout, frame), joined["at"]
