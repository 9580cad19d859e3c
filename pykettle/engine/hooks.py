"""How tests, progress displays and servers watch a run and take part in it."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal, TypeVar

from pykettle.engine.result import Counters, Result
from pykettle.errors import Refusal
from pykettle.model.definition import Definition
from pykettle.model.job import JobHop
from pykettle.values import Batch

if TYPE_CHECKING:
    from pykettle.engine.entry import Entry
    from pykettle.engine.job import JobRun
    from pykettle.engine.scope import Scope
    from pykettle.engine.step import Step

# The ways in which a run touches the world. Its target is a connection's name, a URL, a host, a command or a path.
Effect = Literal["connection", "http", "mail", "transfer", "command", "write"]
D = TypeVar("D", bound=Definition)


class Hooks:
    """Override what you need. Steps and parallel entries call from their own threads."""

    def adapt(self, definition: D) -> D:
        """The definition to run in place of one that was just loaded."""
        return definition

    def refusals(self, scope: "Scope") -> Iterable[Refusal]:
        """What these hooks cannot do for a job or a transformation. Asked before the run."""
        return ()

    def before_effect(self, effect: Effect, target: str) -> None:
        """Raise a KettleError to prevent it."""

    def started(self, scope: "Scope") -> None:
        pass

    def finished(self, scope: "Scope", result: Result) -> None:
        pass

    def entry_started(self, entry: "Entry") -> None:
        pass

    def entry_finished(self, entry: "Entry", result: Result) -> None:
        pass

    def hop_followed(self, job: "JobRun", hop: JobHop) -> None:
        pass

    def loop_advanced(self, entry: "Entry", number: int, total: int) -> None:
        """An entry that runs for every row begins its run `number`, counted from 1."""

    def counted_elsewhere(self, counters: Mapping[tuple[str, str], Counters]) -> None:
        """The counters of steps that ran on a worker, by transformation and step."""

    def step_finished(self, step: "Step") -> None:
        pass

    def failed(self, where: str, message: str) -> None:
        """`where` is a step's or an entry's `where`, or a file's name."""

    def wants_rows(self, step: "Step") -> bool:
        """Routed rows are put back in order for `rows_written` only if somebody wants them."""
        return type(self).rows_written is not Hooks.rows_written

    def rows_written(self, step: "Step", batch: Batch) -> None:
        pass

    def rows_routed(self, step: "Step", batch: Batch, target: str) -> None:
        """Follows `rows_written` for rows that go to one chosen step."""

    def rows_rejected(self, step: "Step", batch: Batch) -> None:
        pass
