"""What the database entries share."""

from collections.abc import Iterable

from pykettle.db import Database, refusals
from pykettle.engine import Entry, setting


class DatabaseEntry(Entry):
    connection: str = setting("connection", role="connection")

    def unsupported(self) -> Iterable[str]:
        return refusals(self, self.connection)

    def connect(self) -> Database:
        return Database(self, self.connection)
