from collections.abc import Iterable, Iterator
from itertools import groupby

import polars as pl

from pykettle.db.columns import stored
from pykettle.db.session import Direction, Result
from pykettle.engine import Settings, setting, step
from pykettle.errors import KettleError
from pykettle.steps.database.base import beside, column_of
from pykettle.steps.database.per_row import PerRowStep
from pykettle.values import Batch, Field, Layout, Type, convert

# JDBC's getLong, getDouble and getBoolean give these for null, and Kettle does not ask further.
_FOR_NULL = {Type.INTEGER: 0, Type.NUMBER: 0.0, Type.BOOLEAN: False}


class Argument(Settings):
    field: str = setting("name")
    direction: Direction = setting("direction")
    type: Type = setting("type")


@step("DBProc")
class CallProcedure(PerRowStep[Batch | Result]):
    """Calls a procedure or a function for each row, or once if no hop leads here."""

    procedure: str = setting("procedure", variables=True)
    arguments: list[Argument] = setting("lookup/arg")
    result_field: str = setting("result/name")
    result_type: Type = setting("result/type")
    autocommit: bool = setting("auto_commit", default=True)

    error_code = "DBP001"

    @property
    def _result(self) -> Field | None:
        return Field(self.result_field, self.result_type) if self.result_field else None

    def layout(self, incoming: Layout) -> Layout:
        outputs = (Field(each.field, each.type) for each in self.arguments if each.direction == "OUT")
        return incoming.add(*filter(None, [self._result]), *outputs)

    def open(self) -> None:
        self.connect("autocommit" if self.autocommit else "writing")

    def process(self) -> None:
        if self.input:
            super().process()
        else:
            self.incoming, self.outgoing = Layout(), self.layout(Layout())
            self.counters.read += 1
            self.prepare(self.incoming)
            self.consume(Batch.of(self.incoming, [], 1))

    def prepare(self, incoming: Layout) -> None:
        self._positions = [None if each.direction == "OUT" else incoming.index(each.field) for each in self.arguments]
        # Each value that comes back: its type, and the field that it replaces.
        self._wanted: list[tuple[Type, int | None]] = [(self._result.type, None)] if self._result else []
        pairs = zip(self.arguments, self._positions, strict=True)
        self._wanted += [(each.type, at) for each, at in pairs if each.direction != "IN"]

    def send(self, rows: Batch) -> Iterable[Batch | Result]:
        given = [
            column_of(Field(each.field, each.type), rows.constant(None, each.type)) if at is None else rows.select([at])
            for each, at in zip(self.arguments, self._positions, strict=True)
        ]
        return self._calls(self.database.bound(beside(rows.select([]), *given)))

    def _calls(self, given: Batch) -> Iterator[Batch | Result]:
        with self.database.working(f"CALL {self.procedure}") as session:
            yield from session.call_each(
                self.procedure, given, [each.direction for each in self.arguments], self._result
            )

    def pass_on(self, rows: Batch, replies: list[Batch | Result]) -> None:
        rows = rows.converted()
        parts = [self._values(part) for part in self._returned(replies)] if self._wanted else []
        columns, end = {}, len(rows.layout)
        for (type, at), *pieces in zip(self._wanted, *parts, strict=True):
            values = pl.concat(pieces)
            if at is None:
                columns[end], end = values, end + 1
            else:
                columns[at] = convert(values, Field("", type), rows.layout[at].type)
        self.emit(rows.replaced(self.outgoing.converted, columns))

    def _returned(self, replies: list[Batch | Result]) -> Iterator[Batch]:
        """The first row of each."""
        for columns, alike in groupby(replies, lambda each: each.columns if isinstance(each, Result) else None):
            firsts = [each.slice(0, 1) if isinstance(each, Batch) else next(iter(each.rows), None) for each in alike]
            if any(each is None for each in firsts):
                raise KettleError(f"{self.procedure} gives no values")
            yield from firsts if columns is None else [self.database.session.decode(columns, firsts)]  # type: ignore[misc]

    def _values(self, returned: Batch) -> list[pl.Series]:
        if len(returned.layout) < len(self._wanted) or not returned.size:
            raise KettleError(f"{len(self._wanted)} values are expected from {self.procedure}, which gives fewer")
        return [_value(returned, at, type) for at, (type, _) in enumerate(self._wanted)]


def _value(returned: Batch, at: int, type: Type) -> pl.Series:
    field = returned.layout[at]
    is_servers_text = field.type is Type.STRING
    values = stored(returned.raw(at), field.with_(type=type)) if is_servers_text else returned.column(at, type)
    return values.fill_null(_FOR_NULL[type]) if type in _FOR_NULL else values
