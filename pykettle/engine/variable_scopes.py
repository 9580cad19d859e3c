"""Setting a variable so that it outlives the step, entry or script that sets it."""

import re
from enum import Enum

from pykettle.engine.component import Component
from pykettle.errors import KettleError


class VariableScope(Enum):
    JVM = "JVM"  # the whole run
    CURRENT = "CURRENT_JOB"  # the entry's job, or the step's transformation
    PARENT = "PARENT_JOB"
    GRANDPARENT = "GP_JOB"
    ROOT = "ROOT_JOB"


_JOBS_ABOVE = {VariableScope.CURRENT: 0, VariableScope.PARENT: 1, VariableScope.GRANDPARENT: 2}
SECRET_NAME = re.compile("pass|pwd|secret|token|api_?key|senha|密码", re.IGNORECASE)


def set_variable(setter: Component, name: str, value: str | None, reach: VariableScope) -> None:
    """Sets it at every level from the setter up to `reach`; None unsets it.

    If there is no job that far up, the nearer levels are set and then it fails, as in Kettle.
    """
    scope = setter.scope
    spaces = [setter.variables, scope.variables]
    while scope.parent and scope.definition.kind == scope.parent.definition.kind == "transformation":
        scope = scope.parent
        spaces.append(scope.variables)
    wanted = _JOBS_ABOVE.get(reach)
    jobs = scope.jobs_above[:wanted]
    spaces += [job.variables for job in jobs]
    if reach is VariableScope.JVM:
        spaces.append(setter.run.properties)
    for variables in spaces:
        variables.set(name, value)
    if wanted and len(jobs) < wanted:
        raise KettleError(f"cannot set the variable {name} in the {reach.name.lower()} job, as there is none")


def shown(name: str, value: str) -> str:
    """A variable's value for the log. Jobs often fetch a password into one before any connection has used it."""
    return "***" if SECRET_NAME.search(name) or value.startswith("Encrypted ") else value
