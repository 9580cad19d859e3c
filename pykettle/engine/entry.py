"""A job entry."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar, cast

from pykettle.engine.component import Component
from pykettle.engine.result import Result

if TYPE_CHECKING:
    from pykettle.engine.job import JobRun


class Entry(Component):
    """Attached afresh each time the job reaches it, with a copy of the job's variables as they are then."""

    kind = "entry"
    evaluates: ClassVar[bool] = True  # false: only its unconditional hops are followed
    resets_errors: ClassVar[bool] = True  # false: it sees the errors of the entry before

    @property
    def job(self) -> "JobRun":
        return cast("JobRun", self.scope)

    def repeats(self) -> bool:
        """Asked of START after the job has run: whether to run it again."""
        return False

    def reads_log(self) -> bool:
        """Whether it needs `Result.log_text`, which a job keeps only then."""
        return False

    def execute(self, result: Result) -> None:
        """Changes the previous entry's result into its own. An exception is logged, and fails it with one error."""
        raise NotImplementedError


class MissingEntry(Entry):
    def unsupported(self) -> Iterable[str]:
        yield f"the job entry {self.node.type}"
