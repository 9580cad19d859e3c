"""Mistakes that show in a transformation's wiring. Where only a run can tell, nothing is said."""

import re
from collections.abc import Iterator
from contextlib import suppress

from pykettle.engine import Step
from pykettle.engine.component import Component
from pykettle.engine.variables import unresolved
from pykettle.errors import KettleError
from pykettle.values import Layout, MissingField

_NEEDS_ORDER = ("MergeJoin", "MergeRows", "MultiwayMergeJoin", "SortedMerge", "Unique")
_GIVEN_ROWS = ("MappingInput", "RowsFromResult", "Injector")  # in any order, and with more fields than they declare
_MAY_GIVE_ORDER = (*_GIVEN_ROWS, "SortRows", "Mapping", "SimpleMapping", "DataGrid", "RowGenerator", "CubeInput")
_ADDS_ORDERED_FIELDS = ("Constant", "GetVariable", "Sequence")


def likely_bugs(step: Component) -> Iterator[tuple[str, str]]:
    """Each as a feature and a message."""
    if not isinstance(step, Step):
        return
    with suppress(KettleError, RecursionError):  # the fields are not known without a run, or the hops form a loop
        yield from (("a field that no earlier step provides", message) for message in _missing_fields(step))
    for channel in step.channels_in() if step.node.type in _NEEDS_ORDER else ():
        if not any(_may_give_order(each, step) for each in _with_upstream(channel.source)):
            message = f"it needs sorted rows, and nothing sorts those from [{channel.source.name}]"
            yield f"{step.node.type} on unsorted input", message


def _missing_fields(step: Step) -> Iterator[str]:
    if not (step.input and (names := step.with_role("input_field"))):
        return
    layouts = [channel.source.declared_layout(to=step) for channel in step.channels_in()]
    missing = [name for name in names if not (unresolved(name) or any(name in layout for layout in layouts))]
    if missing and not any(map(_hides_fields, _with_upstream(step)[1:])):
        yield from (str(MissingField(name, layouts[0])) for name in missing)


def _hides_fields(step: Step) -> bool:
    """Its fields come from a caller, from metadata injection, or from beyond a hop that is switched off."""
    is_cut_off = not step.channels_in() and any(hop.target == step.name for hop in step.transformation.definition.hops)
    return step.node.type in _GIVEN_ROWS or is_cut_off or not len(step.declared_layout())


def _may_give_order(step: Step, to: Step) -> bool:
    with suppress(KettleError):
        if step.node.type in _ADDS_ORDERED_FIELDS:
            added = step.layout(Layout())
            return any(isinstance(value, str) and value in added for _, value in to.walk())
    return step.node.type in _MAY_GIVE_ORDER or any(re.search(r"(?i)order\s+by", sql) for sql in step.with_role("sql"))


def _with_upstream(last: Step) -> list[Step]:
    steps = [last]
    for step in steps:
        steps += {channel.source for channel in step.channels_in()} - set(steps)
    return steps
