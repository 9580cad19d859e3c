from pykettle.engine import Result, entry, setting
from pykettle.engine.scope import Call
from pykettle.engine.transformation import TransformationRun
from pykettle.engine.variables import Variables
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
        variables, parameters = self._hand_down(row)
        transformation = TransformationRun(
            self.run, child, Call(self, variables, parameters, self.child_arguments(row), result)
        )
        outcome = transformation.execute()
        result.clear_counts()
        result.add(outcome)
        if outcome.rows or transformation.sets_result_rows:
            result.rows = outcome.rows

    def _hand_down(self, row: Batch | None) -> tuple[Variables, dict[str, str]]:
        """The child's variables, and the values for its parameters."""
        lines = [line for line in self.parameters if line.name]
        for line in lines:
            if line.value.strip():
                self.variables[line.name] = line.value
            elif line.field.strip():
                self.variables[line.name] = line.value_for(row)
        listed = {line.name: self.variables.get(line.name, "") for line in lines}
        if self.pass_all_parameters:
            return Variables(self.run.properties | self.variables | listed), self.variables | listed
        inherited = {name: self.variables.get(name, value) for name, value in self.run.properties.copy().items()}
        return Variables(inherited | listed), listed
