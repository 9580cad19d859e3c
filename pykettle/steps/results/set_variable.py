from pykettle.engine import Settings, StreamStep, setting, step
from pykettle.engine.variable_scopes import VariableScope, set_variable, shown
from pykettle.errors import KettleError
from pykettle.values import Batch, Field, Type, convert_value
from pykettle.values.convert import java_text

_PLAIN_DATE = Field("", Type.DATE, mask="yyyy/MM/dd HH:mm:ss.SSS")


class VariableLine(Settings):
    field: str = setting("field_name", role="input_field")
    name: str = setting("variable_name", role="sets_variable")
    reach: VariableScope = setting("variable_type")
    default: str = setting("default_value", variables=True)


@step("SetVariable")
class SetVariable(StreamStep):
    """Sets variables from its one input row, or to their defaults if no row comes."""

    lines: list[VariableLine] = setting("fields/field")
    use_formatting: bool = setting("use_formatting")

    def consume(self, batch: Batch) -> None:
        earlier = self.counters.read - batch.size
        if not earlier:
            row = batch.slice(0, 1)
            self.log.basic("Setting environment variables...")
            for line in self.lines:
                self._set(line, self._text(row, line.field) or "")
            self.emit(row)
        if self.counters.read > 1:
            self.counters.read = 2
            raise KettleError("it sets variables from one row, but a second row came")

    def finish(self) -> None:
        if not self.counters.read:
            self.log.basic("Warning: no input row, so the default values are used")
            for line in self.written.lines:
                if line.default:
                    self._set(line, self.substitute(line.default))  # now, as it may use a line above

    def _text(self, row: Batch, name: str) -> str | None:
        type = row.layout[name].type
        if self.use_formatting or type not in (Type.DATE, Type.NUMBER, Type.INTEGER):
            return row.text(name)[0]
        if type is Type.DATE:
            return convert_value(row.column(name)[0], _PLAIN_DATE, Type.STRING)
        return java_text(row.column(name), type)[0]

    def _set(self, line: VariableLine, value: str) -> None:
        if not line.name:
            raise KettleError(f"the line for field {line.field!r} has no variable name")
        set_variable(self, line.name, value, line.reach)
        self.log.basic(f"Set variable {line.name} to value [{shown(line.name, value)}]")
