from collections.abc import Iterable

from pykettle.engine import SourceStep, setting, step
from pykettle.steps.field_spec import FieldSpec
from pykettle.values import Batch, Layout


@step("RowsFromResult")
class RowsFromResult(SourceStep):
    """Emits the previous job entry's rows, as they are; the declared fields only tell what to expect."""

    fields: list[FieldSpec] = setting("fields/field")

    def layout(self, incoming: Layout) -> Layout:
        return Layout().add(*(spec.field() for spec in self.fields))

    def produce(self) -> Iterable[Batch]:
        for batch in self.scope.previous.rows:
            self.counters.read += batch.size
            yield batch
