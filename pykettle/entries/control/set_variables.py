from collections import defaultdict

from pykettle.engine import Entry, Result, Settings, entry, setting
from pykettle.engine.variable_scopes import VariableScope, set_variable
from pykettle.errors import KettleError
from pykettle.model.definition import Node
from pykettle.model.properties import parse_properties
from pykettle.values.charsets import decode


class Assignment(Settings):
    name: str = setting("variable_name", role="sets_variable")
    value: str | None = setting("variable_value")
    reach: VariableScope = setting("variable_type")


def _set_before(run: object) -> dict[Node, dict[str, str]]:
    """The variables that each entry has set with the scope of the current job, and what to put them back to."""
    return defaultdict(dict)


@entry("SET_VARIABLES")
class SetVariables(Entry):
    """Sets variables from a properties file and from its grid. An empty value unsets one."""

    substitutes: bool = setting("replacevars")
    filename: str = setting("filename", variables=True, role="reads_file")
    file_reach: VariableScope = setting("file_variable_type")
    assignments: list[Assignment] = setting("fields/field")

    def execute(self, result: Result) -> None:
        assignments = self._from_file() + self.assignments
        # Kettle's quirk: when the entry runs again, what it set in the current job is first emptied, or put back to
        # the value that was passed for the parameter the first time.
        own = self.run.service(_set_before)[self.node]
        for name, first_value in own.copy().items():
            set_variable(self, name, first_value, VariableScope.CURRENT)
        for line in assignments:
            name, value = line.name, line.value
            if not name:
                raise KettleError("a line has no variable name")
            if self.substitutes:
                name, value = self.substitute(name), value and self.substitute(value)
            set_variable(self, name, value, line.reach)
            if line.reach is VariableScope.CURRENT:
                own.setdefault(name, self.job.passed_parameters.get(name, ""))
        result.succeed()

    def _from_file(self) -> list[Assignment]:
        if not self.filename:
            return []
        properties = parse_properties(decode(self.path(self.filename).read_bytes(), "UTF-8").removeprefix("\ufeff"))
        return [Assignment(name=name, value=value, reach=self.file_reach) for name, value in properties.items()]
