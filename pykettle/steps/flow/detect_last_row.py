from pykettle.engine import StreamStep, setting, step
from pykettle.errors import KettleError
from pykettle.values import Batch, Field, Layout, Type


@step("DetectLastRow")
class DetectLastRow(StreamStep):
    """Adds a Boolean that is true in the last row only."""

    result_field: str = setting("resultfieldname", variables=True)

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(Field(self.result_field, Type.BOOLEAN))

    def open(self) -> None:
        if not self.result_field:
            raise KettleError("the result field has no name")
        self._latest: list[Batch] = []

    def consume(self, batch: Batch) -> None:
        rows = Batch.concat([*self._latest, batch])
        self._flag(rows.slice(0, rows.size - 1), False)
        self._latest = [rows.slice(-1)]

    def finish(self) -> None:
        for row in self._latest:
            self._flag(row, True)

    def _flag(self, rows: Batch, is_last: bool) -> None:
        self.emit(rows.extended(self.outgoing, [rows.constant(is_last, Type.BOOLEAN)]))
