"""The wording of a connection that is redirected to another kind of database."""

import re
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from pykettle.db import servers
from pykettle.db.address import Address
from pykettle.db.columns import stored
from pykettle.db.connection import Connection
from pykettle.db.script import split
from pykettle.db.session import POSITION
from pykettle.db.translation import dialects
from pykettle.db.translation.dialects import Columns, Dialect, Kind, Undecided, Untranslatable
from pykettle.db.translation.templates import Template, translate
from pykettle.db.wording import Describe, Results, Wording
from pykettle.engine.run import Run
from pykettle.engine.variables import unresolved
from pykettle.errors import Unsupported
from pykettle.values import Batch, Field, Layout, Type

_ORDERED = "SELECT * FROM pykettle ORDER BY "
_QUOTED = re.compile(r'"([^"]*)"|`([^`]*)`|\[([^]]*)]')
_PARTS = re.compile(rf'(?:{_QUOTED.pattern}|[^."`[])+')
_OF_NO_EFFECT = re.compile(r"SET\s+(NAMES\s+\S+|NOCOUNT\s+(ON|OFF))\s*", re.IGNORECASE)
_LONGEST_SHOWN = 2000


class _Seen:
    """What a run knows of one database."""

    def __init__(self) -> None:
        self.columns: dict[str, Columns] = {}
        self.schemas: dict[str, str] = {}  # of each table, where the target has none


class _Databases(dict[Address, _Seen]):
    def __init__(self, run: Run) -> None:
        super().__init__()


class TranslatedWording(Wording):
    def __init__(self, connection: Connection, source: Dialect, target: Dialect, run: Run, describe: Describe) -> None:
        super().__init__(connection)
        self._source, self._target, self._describe = source, target, describe
        self._written_for = servers.for_type(connection.written_for)
        self.backslash_escapes = self._written_for.backslash_escapes
        self._seen = run.service(_Databases).setdefault(connection.address, _Seen())

    # Statements

    def statement(self, sql: str) -> str:
        if sql.upper() == "COMMIT":
            return "" if self._target is dialects.SQLITE else sql  # which fails on it outside a transaction
        return "" if _OF_NO_EFFECT.fullmatch(sql) else self._translated(sql)[0]

    def query(self, sql: str) -> tuple[str, Results]:
        text, template = self._translated(sql)
        return text, partial(self._as_written, template)

    def clause(self, order_by: str) -> str:
        return self._translated(_ORDERED + order_by)[0].partition(" ORDER BY ")[2]

    def text(self, value: str) -> str:
        return self._written_for.quoted_text(value)

    def refusals(self, script: str) -> Iterator[str]:
        for statement in () if unresolved(script) else split(script, self.backslash_escapes):
            try:
                if statement.upper() != "COMMIT" and not _OF_NO_EFFECT.fullmatch(statement):
                    self._translate(statement, lambda table: {})
            except Undecided:
                continue
            except Untranslatable as error:
                yield self._refusal(error, statement)

    def _translate(self, sql: str, catalog: dialects.Catalog) -> tuple[str, Template]:
        if self._target not in dialects.TARGETS:
            raise Untranslatable("SQL")
        try:
            return translate(sql, self._source, self._target, catalog)
        except RecursionError:
            raise Untranslatable("SQL that is nested so deeply") from None

    def _translated(self, sql: str) -> tuple[str, Template]:
        try:
            text, template = self._translate(sql, self._columns)
        except Untranslatable as error:
            raise Unsupported(self._refusal(error, sql)) from None
        for schema, name in template.tables:
            self._require_one_schema(schema, name)
        self._seen.columns.update((table.lower(), columns) for table, columns in template.redefined.items())
        return text, template

    def _refusal(self, error: Untranslatable, sql: str) -> str:
        return (
            f"translating {error} from {self._source} to {self._target}, in the connection [{self.connection.name}]. "
            f"With translate=false in its URL, SQL is sent as written. The statement:\n{sql.strip()[:_LONGEST_SHOWN]}"
        )

    def _columns(self, table: str) -> Columns:
        if not self._seen.columns.get(key := table.lower()):
            self._seen.columns[key] = {each.name.lower(): Kind.of(each) for each in self._describe(table)}
        return self._seen.columns[key]

    def _as_written(self, template: Template, batches: Iterator[Batch]) -> Iterator[Batch]:
        """Results get the names that the source would give them, and SQLite's computed dates their type."""
        with closing(batches):  # type: ignore[type-var]
            for batch in batches:
                fields, dates = list(batch.layout), {}
                last = len(fields) - (fields[-1] == POSITION)
                if self._source.has_upper_names:
                    fields[:last] = (field.with_(name=field.name.upper()) for field in fields[:last])
                for position, name, is_date in template.results:
                    field = fields[at := position % last]
                    if is_date and not field.type.is_date and self._target is dialects.SQLITE:
                        stamped = self.connection.flag("SUPPORTS_TIMESTAMP_DATA_TYPE")
                        field = Field(field.name, Type.TIMESTAMP if stamped else Type.DATE)
                        dates[at] = stored(batch.raw(at), field)
                    fields[at] = field.with_(name=name or field.name)
                yield batch.replaced(Layout().add(*fields), dates)

    # Names

    def name(self, name: str) -> str:
        if self._target not in dialects.TARGETS:
            return super().name(self._bare(name))
        if self.connection.flag("FORCE_IDENTIFIERS_TO_LOWERCASE"):
            name = name.lower()
        elif self.connection.flag("FORCE_IDENTIFIERS_TO_UPPERCASE"):
            name = name.upper()
        is_exact = self._bare(name) != name or self.connection.flag("QUOTE_ALL_FIELDS")
        return dialects.spelled(self._bare(name), is_exact, self._source, self._target)

    @staticmethod
    def _bare(name: str) -> str:
        return name[1:-1] if _QUOTED.fullmatch(name) else name

    def table(self, schema: str, name: str) -> str:
        """A name that the user quoted may hold its schema."""
        *schemas, name = [part[0] for part in _PARTS.finditer(name)] if _QUOTED.search(name) else [name]
        schema = ".".join(schemas) or schema or self.connection.attribute("PREFERRED_SCHEMA_NAME")
        self._require_one_schema(self._bare(schema), self._bare(name))
        kept = dialects.keeps_schema(self._bare(schema), self._source, self._target)
        return f"{self.name(schema)}.{self.name(name)}" if kept else self.name(name)

    def _require_one_schema(self, schema: str, name: str) -> None:
        if self._target is not dialects.SQLITE or (schema := schema.lower()) in ("", self._source.default_schema):
            return
        if (first := self._seen.schemas.setdefault(name.lower(), schema)) != schema:
            raise Unsupported(f"both {first}.{name} and {schema}.{name} on SQLite, where they would be one table")
