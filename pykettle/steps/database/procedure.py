from collections.abc import Iterable
from typing import Any

from pykettle.db.columns import stored
from pykettle.db.session import Direction
from pykettle.engine import Settings, setting, step
from pykettle.errors import KettleError
from pykettle.steps.database.base import DatabaseRowStep
from pykettle.values import Batch, Field, Layout, Row, Type, convert_value

# JDBC's getLong, getDouble and getBoolean give these for null, and Kettle does not ask further.
_FOR_NULL = {Type.INTEGER: 0, Type.NUMBER: 0.0, Type.BOOLEAN: False}


class Argument(Settings):
    field: str = setting("name")
    direction: Direction = setting("direction")
    type: Type = setting("type")


@step("DBProc")
class CallProcedure(DatabaseRowStep):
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
        self._given = Layout(
            Field(each.field, each.type) if at is None else incoming[at].converted
            for each, at in zip(self.arguments, self._positions, strict=True)
        )

    def results_of(self, row: Row) -> Iterable[Row]:
        given = Batch.from_rows(self._given, [[None if at is None else row[at] for at in self._positions]])
        with self.database.working(f"CALL {self.procedure}") as session:
            directions = [each.direction for each in self.arguments]
            returned = session.call(self.procedure, self.database.bound(given), directions, self._result)
        wanted: list[tuple[int | None, Type]] = [(None, self._result.type)] if self._result else []
        wanted += [
            (at, each.type) for each, at in zip(self.arguments, self._positions, strict=True) if each.direction != "IN"
        ]
        if wanted and (len(returned.layout) < len(wanted) or not returned.size):
            raise KettleError(f"{len(wanted)} values are expected from {self.procedure}, which gives fewer")
        values = list(row)
        for number, (at, type) in enumerate(wanted):
            value = _value(returned, number, type)
            if at is None:
                values.append(value)
            else:
                values[at] = convert_value(value, Field("", type), self.incoming[at].type)
        return [values]


def _value(returned: Batch, at: int, type: Type) -> Any:
    field = returned.layout[at]
    is_servers_text = field.type is Type.STRING
    value = (stored(returned.raw(at), field.with_(type=type)) if is_servers_text else returned.column(at, type))[0]
    return _FOR_NULL.get(type) if value is None else value
