"""Refusing what pykettle cannot do before any row moves."""

from collections.abc import Iterator

from pykettle.engine.component import Component
from pykettle.engine.scope import Call, Scope
from pykettle.engine.variables import Variables, unresolved
from pykettle.errors import KettleError, Refusal, Unsupported
from pykettle.model.definition import Definition


def require_support(scope: Scope) -> None:
    """Checks a file and every child whose name is known by now. The others are checked when they start."""
    if refusals := list(dict.fromkeys(_refusals_below(scope))):
        raise Unsupported(refusals)


def refusals_of(component: Component) -> list[Refusal]:
    try:
        return [Refusal(feature, component.where) for feature in component.unsupported()]
    except Unsupported as error:
        return [Refusal(refusal.feature, component.where) for refusal in error.refusals]
    except KettleError:
        return []  # what fails in Kettle too must fail at the same moment, not now


def _refusals_below(scope: Scope) -> Iterator[Refusal]:
    if scope.definition in scope.run.checked:
        return
    scope.run.checked.add(scope.definition)
    for component in scope.components():
        yield from refusals_of(component)
        for reference in component.children():
            try:
                if not unresolved(str(reference)):
                    yield from _refusals_below(_unstarted(reference.load(scope), component))
            except (KettleError, OSError):
                continue  # a missing or broken child fails its caller when that runs


def _unstarted(definition: Definition, caller: Component) -> Scope:
    from pykettle.engine.launch import scope_for

    call = Call(caller, Variables(caller.variables), parameters=caller.variables)
    return scope_for(caller.run, definition, call)
