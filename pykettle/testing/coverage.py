"""Which steps, entries and hops the tests reached."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pykettle.engine import Entry, Result
from pykettle.engine.hooks import D, Hooks
from pykettle.engine.job import JobRun
from pykettle.engine.scope import Scope
from pykettle.engine.transformation import TransformationRun
from pykettle.model.definition import Definition
from pykettle.model.job import Job, JobHop
from pykettle.model.transformation import Transformation
from pykettle.testing.sandbox import Sandbox
from pykettle.testing.stand_ins import FixedOutcome, FixedRows

Item = tuple[str, str, str]  # a file, one of _KINDS, and a name
Coverage = dict[Item, bool]
_KINDS = ("steps", "entries", "hops")


class CoverageHooks(Hooks):
    """A step or a hop in a transformation counts once a row has reached it; a stand-in covers nothing."""

    def __init__(self, coverage: Coverage, sandbox: Sandbox) -> None:
        self._coverage, self._copy, self._original = coverage, sandbox.copy, sandbox.original or Path()

    def adapt(self, definition: D) -> D:
        for kind, name in _parts(definition):
            self._coverage.setdefault(self._item(definition, kind, name), False)
        return definition

    def entry_started(self, entry: Entry) -> None:
        if not isinstance(entry, FixedOutcome):
            self._coverage[self._item(entry.scope.definition, "entries", entry.name)] = True

    def hop_followed(self, job: JobRun, hop: JobHop) -> None:
        self._coverage[self._item(job.definition, "hops", _arrow(hop.source, hop.target))] = True

    def finished(self, scope: Scope, result: Result) -> None:
        for step in scope.wired_steps if isinstance(scope, TransformationRun) and scope.initialised else ():
            alone = not step.channels_in() and not step.channels_out()
            reached = [("steps", step.name)] * (
                not isinstance(step, FixedRows) and (alone or any(vars(step.counters).values()))
            )
            reached += [("hops", _arrow(step.name, each.target.name)) for each in step.channels_out() if each.sent]
            for kind, name in reached:
                if (item := self._item(scope.definition, kind, name)) in self._coverage:
                    self._coverage[item] = True

    def _item(self, definition: Definition, kind: str, name: str) -> Item:
        path = definition.path
        return (
            str(self._original / path.relative_to(self._copy) if path.is_relative_to(self._copy) else path),
            kind,
            name,
        )


def percent(coverage: Coverage) -> float:
    return 100 * sum(coverage.values()) / len(coverage) if coverage else 0.0


def report(coverage: Coverage, root: Path) -> Iterator[str]:
    files: dict[str, Coverage] = {}
    for item in sorted(coverage):
        files.setdefault(item[0], {})[item] = coverage[item]
    for file, items in files.items():
        shown = Path(file).relative_to(root) if Path(file).is_relative_to(root) else file
        yield f"{percent(items):4.0f}%  {shown}  ({_counts(items)})"
        yield from (f"         not reached: {name}" for (_, _, name), reached in items.items() if not reached)
    yield f"{percent(coverage):4.0f}%  in all  ({_counts(coverage)})"


def _counts(coverage: Coverage) -> str:
    by_kind = {kind: [reached for item, reached in coverage.items() if item[1] == kind] for kind in _KINDS}
    return ", ".join(f"{kind} {sum(items)}/{len(items)}" for kind, items in by_kind.items() if items)


def _parts(definition: Definition) -> Iterable[tuple[str, str]]:
    if isinstance(definition, Transformation):
        yield from (("steps", step.name) for step in definition.active_steps)
        yield from (("hops", _arrow(source.name, target.name)) for source, target in definition.links)
    elif isinstance(definition, Job):
        for entry in definition.active_entries:
            yield "entries", entry.name
            yield from (("hops", _arrow(hop.source, hop.target)) for hop, _ in definition.exits[entry])


def _arrow(source: str, target: str) -> str:
    return f"{source} -> {target}"
