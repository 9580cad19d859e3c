"""Refusing what pykettle cannot do before any row moves."""

from collections.abc import Iterator
from contextlib import suppress
from weakref import WeakSet

from pykettle.engine.component import Component
from pykettle.engine.scope import DEEPEST, Call, Scope
from pykettle.engine.variables import Variables, unresolved
from pykettle.errors import KettleError, Refusal, Unsupported
from pykettle.model.definition import Definition


def _passed(run: object) -> WeakSet[Definition]:
    """The definitions that a run has checked as they started."""
    return WeakSet()


def require_support(scope: Scope) -> None:
    """Checks a file and every child whose name is known by now.

    A child is checked again when it first starts, since only then do its variables have their real values.
    """
    passed = scope.run.service(_passed)
    if scope.definition not in passed:
        components = list(components_below(scope))
        refusals = [refusal for each in components for refusal in refusals_of(each)]
        for each in dict.fromkeys([scope, *(component.scope for component in components)]):
            refusals += (refusal for hooks in scope.run.hooks for refusal in hooks.refusals(each))
        if refusals:
            raise Unsupported(dict.fromkeys(refusals))
        passed.add(scope.definition)


def refusals_of(component: Component) -> list[Refusal]:
    try:
        return [Refusal(feature, component.where) for feature in component.unsupported()]
    except Unsupported as error:
        return [Refusal(refusal.feature, component.where) for refusal in error.refusals]
    except KettleError:
        return []  # what fails in Kettle too must fail at the same moment, not now


def components_below(scope: Scope, seen: set[Definition] | None = None) -> Iterator[Component]:
    """The steps or entries that can run, and those of every child whose name is known; each file once."""
    from pykettle.engine.launch import scope_for

    seen = set() if seen is None else seen
    seen.add(scope.definition)
    for component in scope.components():
        yield component
        for reference in component.children() if scope.depth < DEEPEST else ():
            with suppress(KettleError, OSError):  # a missing or broken child fails its caller when that runs
                if not unresolved(str(reference)) and (child := reference.load(scope)) not in seen:
                    variables = Variables(component.variables | dict(reference.parameters))
                    call = Call(component, variables, parameters=variables)
                    yield from components_below(scope_for(scope.run, child, call), seen)
