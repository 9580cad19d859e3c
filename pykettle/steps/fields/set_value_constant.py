from pykettle.engine import MapStep, setting, step
from pykettle.errors import KettleError
from pykettle.steps.fields.new_value import NewValue
from pykettle.values import Batch, Layout, Type


@step("SetValueConstant")
class SetValueConstant(MapStep):
    """Sets fields to constants."""

    error_code = "SVC001"

    use_variables: bool = setting("usevar", inject="USE_VARIABLE")
    fields: list[NewValue] = setting("fields/field", inject="FIELDS")

    def layout(self, incoming: Layout) -> Layout:
        for line in self.fields:
            incoming = incoming.replace(line.name, incoming[line.name].converted)
        return incoming

    def prepare(self, incoming: Layout) -> None:
        if not self.fields:
            raise KettleError("no fields are listed")
        self._lines: dict[int, NewValue] = {}
        for line in self.fields:
            if (at := incoming.index(line.name)) in self._lines:
                raise KettleError(f"field {line.name!r} is listed more than once")
            self._lines[at] = (
                line.with_(value=self.substitute(line.value)) if self.use_variables and line.value else line
            )

    def apply(self, batch: Batch) -> Batch:
        everywhere = batch.constant(True, Type.BOOLEAN)
        columns = {at: line.column(self.outgoing[at], everywhere) for at, line in self._lines.items()}
        return batch.replaced(self.outgoing, columns)
