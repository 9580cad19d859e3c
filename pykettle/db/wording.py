"""Users' SQL and names as the server gets them. This is the one place that they pass through."""

import re
from collections.abc import Callable, Iterator

from pykettle.db import servers
from pykettle.db.columns import Column
from pykettle.db.connection import Connection
from pykettle.db.translation.dialects import BY_KETTLE_TYPE
from pykettle.engine.run import Run
from pykettle.values import Batch

Describe = Callable[[str], list[Column]]  # gives a table's columns, or none if there is no such table
Results = Callable[[Iterator[Batch]], Iterator[Batch]]
_NEEDS_QUOTES = re.compile(r"[-/+,*(){}\[\]%@? .]")


class Wording:
    def __init__(self, connection: Connection) -> None:
        self.connection, self.server = connection, connection.server
        self.backslash_escapes = self.server.backslash_escapes  # in the scripts that users wrote

    def statement(self, sql: str) -> str:
        """One statement that a user wrote, with its ? marks. It reaches the server as written."""
        return sql

    def query(self, sql: str) -> tuple[str, Results]:
        """The statement, and what is to be done to its results."""
        return sql, iter

    def refusals(self, script: str) -> Iterator[str]:
        """What is known before the run to be beyond `statement`."""
        return iter(())

    def clause(self, order_by: str) -> str:
        """What a user typed to follow ORDER BY."""
        return order_by

    def text(self, value: str) -> str:
        """A value in quotes, to be pasted into a statement that a user wrote."""
        return self.server.quoted_text(value)

    def name(self, name: str) -> str:
        """A column's, a table's or a schema's name, quoted if Kettle would quote it."""
        connection, (start, end) = self.connection, self.server.quotes
        if connection.flag("FORCE_IDENTIFIERS_TO_LOWERCASE"):
            name = name.lower()
        elif connection.flag("FORCE_IDENTIFIERS_TO_UPPERCASE"):
            name = name.upper()
        if start in name or end in name:
            return name
        if name.upper() in self.server.reserved_words and not connection.is_generic:
            if not connection.flag("PRESERVE_RESERVED_WORD_CASE", default=True):
                name = name.upper() if self.server.folds_to_upper else name.lower()
            return start + name + end
        return start + name + end if connection.flag("QUOTE_ALL_FIELDS") or _NEEDS_QUOTES.search(name) else name

    def table(self, schema: str, name: str) -> str:
        """A table's or a sequence's full name."""
        if schema := schema or self.connection.attribute("PREFERRED_SCHEMA_NAME"):
            is_doubled = self.connection.flag("MSSQL_DOUBLE_DECIMAL_SEPARATOR") and servers.is_kind(
                self.server, "MSSQL"
            )
            return f"{self.name(schema)}{'..' if is_doubled else '.'}{self.name(name)}"
        return self.name(name)


def wording_for(connection: Connection, run: Run, describe: Describe = lambda table: []) -> Wording:
    source = BY_KETTLE_TYPE.get(connection.written_for)
    if source and connection.redirected and connection.address.flag("translate", default=True):
        targets = (dialect for type, dialect in BY_KETTLE_TYPE.items() if servers.is_kind(connection.server, type))
        if (target := next(targets, source)) is not source:
            from pykettle.db.translation.wording import TranslatedWording

            return TranslatedWording(connection, source, target, run, describe)
    return Wording(connection)
