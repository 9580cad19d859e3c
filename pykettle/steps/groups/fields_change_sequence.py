from pykettle.engine import MapStep, setting, step
from pykettle.steps.order.runs import PlaceInRun, Runs
from pykettle.values import Batch, Field, Layout, Type
from pykettle.values.compare import Keys


@step("FieldsChangeSequence")
class FieldsChangeSequence(MapStep):
    """Adds a counter that starts again whenever one of the fields changes; with no fields, whenever any does."""

    fields: list[str] = setting("fields/field/name", role="input_field")
    result_field: str = setting("resultfieldName")
    start: int = setting("start", default=1, variables=True)
    increment: int = setting("increment", default=1, variables=True)

    error_code = "FieldsChangeSequence001"

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(Field(self.result_field, Type.INTEGER, 10, 0)) if self.result_field else incoming

    def prepare(self, incoming: Layout) -> None:
        self._runs = Runs(Keys(incoming, self.fields or range(len(incoming))))
        self._places = PlaceInRun()

    def apply(self, batch: Batch) -> Batch:
        counter = self._places.of(self._runs.starts(batch)) * self.increment + self.start
        return batch.extended(self.outgoing, [counter]) if self.result_field else batch
