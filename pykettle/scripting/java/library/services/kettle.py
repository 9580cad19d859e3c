"""The running step or entry and the jobs above it: their facts, variables and counters."""

from typing import Any

from pykettle.engine.component import Component
from pykettle.engine.scope import Scope
from pykettle.engine.step import Step
from pykettle.engine.variables import Variables
from pykettle.errors import KettleError
from pykettle.model import passwords
from pykettle.scripting.java.library.services.rows import Described, describe

Owner = str | int  # of variables: "step", "scope", or a job's level


def facts(component: Component) -> dict[str, Any]:
    scope = component.scope
    found: dict[str, Any] = {
        "name": component.name,
        "type": component.node.type,
        "level": component.log.level.value,
        "transformation": scope.definition.name,
        "file": str(scope.definition.path),
        "parameters": scope.parameters,
        "started": scope.started,
    }
    if isinstance(component, Step):
        found["steps"] = list(dict.fromkeys(step.name for step in component.transformation.steps))
        found |= {"copy": component.copy_number, "copies": component.copy_count}
        found["has_error_hop"] = component.error_hop is not None
    return found


def _jobs(component: Component) -> list[Scope]:
    """By level. The first is the job that the entry is in, or that ran the step's transformation."""
    return [component.scope] * (component.scope.definition.kind == "job") + component.scope.jobs_above


def job_facts(component: Component, level: int) -> dict[str, Any] | None:
    for job in _jobs(component)[level:]:
        definition = job.definition
        return {
            "name": definition.name,
            "file": str(definition.path),
            "parameters": job.parameters,
            "errors": job.errors,
        }
    return None


def set_job_parameter(component: Component, level: int, name: str, value: str) -> None:
    _jobs(component)[level].parameters[name] = value


def stop_job(component: Component, level: int) -> None:
    _jobs(component)[level].stop.set()


def _variables(component: Component, owner: Owner) -> Variables:
    if isinstance(owner, int):
        return _jobs(component)[owner].variables
    return component.variables if owner == "step" else component.scope.variables


def variables(component: Component, owner: Owner) -> list[tuple[str, str]]:
    return list(_variables(component, owner).items())


def get_variable(component: Component, owner: Owner, name: str) -> str | None:
    return _variables(component, owner).get(name)


def set_variable(component: Component, owner: Owner, name: str, value: str | None) -> None:
    _variables(component, owner).set(name, value)


def substitute(component: Component, owner: Owner, text: str) -> str:
    return _variables(component, owner).substitute(text)


def step_fields(step: Step, name: str, incoming: bool) -> list[Described]:
    for other in step.transformation.copies_of(name):
        return describe(other.input.declared_layout() if incoming else other.declared_layout())
    raise KettleError(f"there is no step [{name}]")


def counter(step: Step, name: str) -> int:
    return getattr(step.counters, name)


def set_errors(step: Step, count: int) -> None:
    step.scope.errors += count - step.errors
    step.errors = count


def stop_all(component: Component) -> None:
    component.scope.stop.set()


def encrypted(component: Component, password: str) -> str:
    return passwords.encrypt(password)


def decrypted(component: Component, stored: str) -> str:
    return passwords.decrypt(stored)
