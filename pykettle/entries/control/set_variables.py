from weakref import WeakKeyDictionary

from pykettle.engine import Entry, Result, Settings, entry, setting
from pykettle.engine.variable_scopes import VariableScope, set_variable
from pykettle.errors import KettleError
from pykettle.model.definition import Node
from pykettle.model.properties import parse_properties


class Assignment(Settings):
    name: str = setting("variable_name")
    value: str | None = setting("variable_value")
    reach: VariableScope = setting("variable_type")


class _SetBefore(WeakKeyDictionary[object, dict[Node, set[str]]]):
    """The variables that each entry has set in the current job, for as long as Kettle keeps that job loaded."""

    def __init__(self, run: object) -> None:
        super().__init__()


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
        # the value that was passed for the parameter.
        set_before = self.run.service(_SetBefore).setdefault(self.job.caller or self.job, {})
        own = set_before.setdefault(self.node, set())
        for name in own:
            set_variable(self, name, self.job.passed_parameters.get(name, ""), VariableScope.CURRENT)
        for line in assignments:
            name, value = line.name, line.value
            if not name:
                raise KettleError("a line has no variable name")
            if self.substitutes:
                name, value = self.substitute(name), value and self.substitute(value)
            set_variable(self, name, value, line.reach)
            if line.reach is VariableScope.CURRENT:
                own.add(name)
        result.succeed()

    def _from_file(self) -> list[Assignment]:
        if not self.filename:
            return []
        properties = parse_properties(self.path(self.filename).read_text("utf-8-sig"))
        return [Assignment(name=name, value=value, reach=self.file_reach) for name, value in properties.items()]
