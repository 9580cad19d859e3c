from pykettle.engine import Result, setting, step
from pykettle.engine.log import Log
from pykettle.engine.scope import Call
from pykettle.engine.transformation import TransformationRun
from pykettle.model.transformation import Transformation
from pykettle.steps.subflows.executor import Executor, ParameterLine
from pykettle.values import Batch
from pykettle.values.convert import java_text


@step("TransExecutor")
class TransExecutor(Executor):
    """Runs a transformation for each row or group of rows. A failed run is told in a row, and fails no step."""

    child_kind = Transformation

    copy_target: str = setting("executors_output_step", role="target_step")

    def consume(self, batch: Batch) -> None:
        if self.leads_to(self.copy_target):
            self.emit(batch, self.copy_target)
        super().consume(batch)

    def run_child(self, rows: list[Batch], log: Log, is_full: bool) -> Result:
        last = rows[-1].slice(-1)
        lines = [(line.name, self._value(line, last, is_full)) for line in self.written.lines]
        variables, parameters = self.hand_down(lines, self.inherits)
        call = Call(self, variables, parameters, self.scope.arguments, Result(rows=rows), log)
        child = TransformationRun(self.run, self.child, call)
        if self.inherits:  # even the Internal ones, and what an earlier run has set
            listed = {name: parameters[name] for name, _ in lines if name}
            child.variables.update(self.scope.variables | listed | child.parameters)
        result = child.execute()
        if child.safely_stopped:
            self.transformation.safe_stop()
        result.ok = child.initialised  # as in Kettle, only the count of errors tells of a step that failed later
        return result

    def _value(self, line: ParameterLine, row: Batch, is_full: bool) -> str:
        """The field's value, or else the line's own, or else nothing; or the variable, if the line names no field."""
        if line.field in row.layout:
            # Kettle formats the field by its mask only for a group that reached its size.
            texts = row.text(line.field) if is_full else java_text(row.column(line.field), row.layout[line.field].type)
            if (texts[0] or "").strip():
                return texts[0]
        if not line.value.strip() and (line.field.strip() or not self.inherits):
            self.variables[line.name] = ""
        return line.value
