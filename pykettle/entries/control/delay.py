from pykettle.engine import Entry, Result, entry, setting
from pykettle.engine.waiting import Timer


@entry("DELAY")
class Delay(Entry):
    """Waits."""

    amount: int = setting("maximumTimeout", variables=True)
    unit: int = setting("scaletime")  # 0 is seconds, 1 minutes, 2 hours

    resets_errors = False

    def execute(self, result: Result) -> None:
        self.run.service(Timer).wait(self, max(self.amount, 0) * {0: 1, 1: 60}.get(self.unit, 3600))
        result.ok = True
