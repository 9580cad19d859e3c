from pykettle.engine import Step, StreamStep, setting, step
from pykettle.errors import KettleError
from pykettle.values import Batch, Field, Layout, Type

_FIELDS = (
    Field("Position", Type.INTEGER, precision=0),
    *map(Field, ("Fieldname", "Comments", "Type")),
    Field("Length", Type.INTEGER, precision=0),
    Field("Precision", Type.INTEGER, precision=0),
    Field("Origin"),
)


@step("StepMetastructure")
class StepMetastructure(StreamStep):
    """Emits a row for each field of its input, if any row came."""

    count_rows: bool = setting("outputRowcount")
    count_field: str = setting("rowcountField")

    def layout(self, incoming: Layout) -> Layout:
        layout = Layout(_FIELDS)
        return (
            layout.add(Field(self.count_field or "Rowcount", Type.INTEGER, precision=0)) if self.count_rows else layout
        )

    def consume(self, batch: Batch) -> None:
        """The step's own counter counts the rows."""

    def finish(self) -> None:
        if count := self.counters.read:
            rows = [
                (at, *self._describe(field), *[count] * self.count_rows) for at, field in enumerate(self.incoming, 1)
            ]
            self.emit(Batch.from_rows(self.outgoing, rows))

    def _describe(self, field: Field) -> tuple[object, ...]:
        origin = field.origin or _origin(field, self.input.channels[0].source)
        precision = {Type.INTEGER: 0, Type.BINARY: 0, Type.BOOLEAN: -1, Type.STRING: -1}.get(
            field.type, field.precision
        )
        return field.name, field.comment or None, field.type.value, field.length, precision, origin


def _origin(field: Field, sender: Step) -> str:
    """The first step from which the field comes unchanged."""
    try:
        while sender.input.channels and field in sender.input.channels[0].source.declared_layout(sender).fields:
            sender = sender.input.channels[0].source
    except KettleError:
        pass
    return sender.name
