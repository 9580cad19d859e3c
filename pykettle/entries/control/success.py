from pykettle.engine import Entry, Result, entry


@entry("SUCCESS")
class Success(Entry):
    """Clears any errors."""

    def execute(self, result: Result) -> None:
        result.succeed()
