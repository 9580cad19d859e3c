"""The shapes that steps come in. A step picks one and writes only what is its own."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from pykettle.engine.spool import Spool
from pykettle.engine.step import Step
from pykettle.errors import KettleError, Unsupported, explain
from pykettle.values import Batch, Layout, Problem, Row, Type, convert_value


class SourceStep(Step):
    """Makes rows."""

    def produce(self) -> Iterable[Batch]:
        raise NotImplementedError

    def process(self) -> None:
        for batch in self.produce():
            self.emit(batch)


class StreamStep(Step):
    """Takes its input a batch at a time. The other shapes build on it."""

    def prepare(self, incoming: Layout) -> None:
        """Called before the first batch, with `incoming` and `outgoing` set: the place to find fields and compile.

        With no rows it is not called, so a field that is missing is then no error, as in Kettle.
        """

    def consume(self, batch: Batch) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Called after the last batch, even if there was none, but not after a failure or a stop."""

    def process(self) -> None:
        if first := self.input.peek():
            self.incoming = first.layout
            self.outgoing = self.layout(first.layout)
            self.prepare(first.layout)
        del first
        for batch in self.input:
            self.consume(batch)
        self.finish()


class MapStep(StreamStep):
    """Computes a batch from a batch."""

    def apply(self, batch: Batch) -> Batch:
        """May raise RowErrors, and is then called again with the other rows: change state only once it cannot."""
        raise NotImplementedError

    def consume(self, batch: Batch) -> None:
        self.attempt(lambda rows: self.emit(self.apply(rows)), batch)


class RoutingStep(StreamStep):
    """Chooses where each row goes."""

    def route(self, batch: Batch) -> Mapping[str | None, pl.Series]:
        """For each target step, or None for all the step's hops, which rows go there. May raise RowErrors."""
        raise NotImplementedError

    def open(self) -> None:
        for name in self.with_role("target_step"):
            self.target(name)

    def consume(self, batch: Batch) -> None:
        self.attempt(lambda rows: self.emit_routed(rows, self.route(rows)), batch)


class SinkStep(MapStep):
    """Writes rows somewhere, and passes them on."""

    def write(self, batch: Batch) -> None:
        """Convert first and write afterwards: RowErrors bring it back with the other rows."""
        raise NotImplementedError

    def apply(self, batch: Batch) -> Batch:
        self.write(batch)
        return batch


class RowStep(StreamStep):
    """Does something slow for each row, such as a request, beside which a Python loop costs nothing."""

    def apply_row(self, row: Row) -> Iterable[Row]:
        """The rows to emit, in the layout `outgoing`. A KettleError or an OSError rejects the row."""
        raise NotImplementedError

    def value(self, row: Row, field: str, type: Type = Type.STRING) -> Any:
        """One of the row's values, converted as Kettle's getString, getInteger and so on do."""
        position = self.incoming.index(field)
        return convert_value(row[position], self.incoming[position].converted, type)

    def consume(self, batch: Batch) -> None:
        problems: dict[int, Problem] = {}
        for rows in self.batched(self.outgoing.converted, self._apply_rows(batch, problems)):
            self.emit(rows)
        self.reject(batch, problems)

    def _apply_rows(self, batch: Batch, problems: dict[int, Problem]) -> Iterator[Row]:
        for position, row in enumerate(batch.rows()):
            self.stop.check()
            try:
                yield from self.apply_row(row)
            except Unsupported:
                raise
            except (KettleError, OSError) as error:
                self.stop.check()  # an interrupted call is no bad row
                problems[position] = Problem(explain(error))
                if self.first_fatal(batch, problems):
                    return


class BlockingStep(StreamStep):
    """Needs all its input before it emits."""

    def conclude(self, rows: Spool) -> Iterable[Batch]:
        """The spool is empty if no rows came; `incoming` and `outgoing` are then not set."""
        raise NotImplementedError

    def open(self) -> None:
        self.held = self.spool()

    def consume(self, batch: Batch) -> None:
        self.held.append(batch)

    def finish(self) -> None:
        for batch in self.conclude(self.held):
            self.emit(batch)
