"""Fixed rows in place of a step, and a fixed outcome in place of an entry."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat
from typing import Any

from pykettle.engine import Entry, Result, Step, setting
from pykettle.engine.hooks import D, Hooks
from pykettle.engine.registry import steps
from pykettle.errors import KettleError
from pykettle.model.definition import Definition, Node
from pykettle.model.job import Job
from pykettle.model.transformation import Transformation
from pykettle.testing.given_rows import GivenRows
from pykettle.values import Layout


def names_of(definition: Definition, node_name: str) -> tuple[str, str]:
    """A test names a step or an entry with its file, or by itself."""
    return f"{definition.path.name}:{node_name}", node_name


class FixedRows(Step):
    rows: Any = setting()
    expected: Any = setting()  # the fields whose types and masks to use, or the step that declares them

    mixes_layouts = True

    def layout(self, incoming: Layout) -> Layout:
        expected = self.expected
        if isinstance(expected, Node):
            try:
                expected = steps.settings_of(expected).attached(self.scope, self.node, self.variables).layout(incoming)
            except KettleError:
                expected = incoming
        return self.rows.layout(expected)

    def process(self) -> None:
        incoming = Layout()
        for batch in self.input:
            incoming = batch.layout
        self.emit(self.rows.batch(self.layout(incoming)))


class FixedOutcome(Entry):
    outcomes: Any = setting()
    rows: Any = setting()
    sets: Any = setting()

    def execute(self, result: Result) -> None:
        self.job.variables.update(self.sets)
        if self.rows is not None:
            result.rows = [self.rows.batch(self.rows.layout(Layout()))]
        if next(self.outcomes):
            result.succeed()
        else:
            result.fail()


class StandIns(Hooks):
    def __init__(self) -> None:
        self._steps: dict[str, GivenRows] = {}
        self._entries: dict[str, FixedOutcome] = {}
        self._used: set[str] = set()

    def fix_rows(self, name: str, rows: GivenRows) -> None:
        self._steps[name] = rows

    def fix_outcome(self, name: str, ok: Sequence[bool], rows: GivenRows | None, sets: Mapping[str, str]) -> None:
        if not ok:
            raise KettleError(f"give the entry {name} at least one outcome")
        outcomes: Iterator[bool] = chain(ok, repeat(ok[-1]))
        self._entries[name] = FixedOutcome(outcomes=outcomes, rows=rows, sets=sets)

    @property
    def unused(self) -> list[str]:
        return [name for name in (*self._steps, *self._entries) if name not in self._used]

    def adapt(self, definition: D) -> D:
        if isinstance(definition, Transformation):
            return definition.with_(steps=[self._step(definition, node) for node in definition.steps])
        assert isinstance(definition, Job)
        return definition.with_(entries=[self._entry(definition, node) for node in definition.entries])

    def _step(self, definition: Definition, node: Node) -> Node:
        rows = self._find(self._steps, definition, node)
        return node.with_(settings=FixedRows(rows=rows, expected=node), copies="1") if rows else node

    def _entry(self, definition: Definition, node: Node) -> Node:
        outcome = self._find(self._entries, definition, node)
        return node.with_(settings=outcome) if outcome else node

    def _find(self, stand_ins: Mapping[str, Any], definition: Definition, node: Node) -> Any:
        for name in names_of(definition, node.name):
            if name in stand_ins:
                self._used.add(name)
                return stand_ins[name]
        return None
