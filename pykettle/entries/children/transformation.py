from pykettle.engine import Result, entry, setting
from pykettle.engine.scope import Call
from pykettle.engine.transformation import TransformationRun
from pykettle.entries.children.child_entry import ChildEntry
from pykettle.model.definition import Definition
from pykettle.model.transformation import Transformation
from pykettle.values import Batch


@entry("TRANS")
class RunTransformation(ChildEntry):
    """Runs a transformation, once or for every row of the result."""

    child_kind = Transformation

    clear_rows: bool = setting("clear_rows")
    clear_files: bool = setting("clear_files")

    def run_child(self, child: Definition, result: Result, row: Batch | None) -> None:
        if self.clear_rows and not row:
            result.rows = []
        if self.clear_files:
            result.files = {}
        for line in self.parameters:
            if line.name and line.field.strip():  # where the line has a value too, that replaces it below
                self.variables[line.name] = line.value_for(row)
        lines = [(line.name, line.value) for line in self.written.parameters]
        variables, parameters = self.hand_down(lines, self.pass_all_parameters)
        call = Call(self, variables, parameters, self.child_arguments(row), result)
        transformation = TransformationRun(self.run, child, call)
        outcome = transformation.execute()
        result.clear_counts()
        result.add(outcome)
        if outcome.rows or transformation.sets_result_rows:
            result.rows = outcome.rows
