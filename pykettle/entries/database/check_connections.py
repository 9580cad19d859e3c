from collections.abc import Iterable
from typing import Literal

from pykettle.db import Database, refusals
from pykettle.engine import Entry, Result, Settings, entry, setting
from pykettle.errors import KettleError, Unsupported

_SECONDS = {"millisecond": 0.001, "second": 1, "minute": 60, "hour": 3600}


class ConnectionLine(Settings):
    connection: str = setting("name", role="connection")
    hold: int = setting("waitfor", variables=True)
    unit: Literal["millisecond", "second", "minute", "hour"] = setting("waittime")


@entry("CHECK_DB_CONNECTIONS")
class CheckConnections(Entry):
    """Succeeds if every connection can be opened. Each can be held open for a time."""

    connections: list[ConnectionLine] = setting("connections/connection")

    def unsupported(self) -> Iterable[str]:
        return [refusal for line in self.connections for refusal in refusals(self, line.connection)]

    def execute(self, result: Result) -> None:
        failures = 0
        for line in self.connections:
            try:
                with Database(self, line.connection):
                    self.stop.sleep(max(line.hold, 0) * _SECONDS[line.unit])
            except Unsupported:
                raise
            except KettleError as error:
                self.report(error)
                failures += 1
        result.ok, result.errors = not failures, failures or result.errors
