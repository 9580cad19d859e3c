"""Users' SQL and names as the server gets them. This is the one place that they pass through."""

import re

from pykettle.db.connection import Connection

_NEEDS_QUOTES = re.compile(r"[-/+,*(){}\[\]%@? .]")


class Wording:
    def __init__(self, connection: Connection) -> None:
        self.connection, self.server = connection, connection.server

    def statement(self, sql: str) -> str:
        """One statement that a user wrote, with its ? marks. It reaches the server as written."""
        return sql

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
            return f"{self.name(schema)}.{self.name(name)}"
        return self.name(name)


def wording_for(connection: Connection) -> Wording:
    return Wording(connection)
