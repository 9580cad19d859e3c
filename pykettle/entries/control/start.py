from collections.abc import Iterable

from pykettle.engine import Entry, Result, entry, setting


@entry("SPECIAL")
class Start(Entry):
    """START, where a job begins, or Dummy, which changes nothing."""

    start: bool = setting("start")
    repeat: bool = setting("repeat")
    schedule: int = setting("schedulerType")

    evaluates = False

    def unsupported(self) -> Iterable[str]:
        if self.start and self.schedule:
            yield "START's schedule"

    def repeats(self) -> bool:
        return self.repeat

    def execute(self, result: Result) -> None:
        result.ok |= self.start
