"""Names, literals and the kinds of values. sqlglot's generator writes the standard SQL around what is overridden."""

import re
from typing import Any, NoReturn, Self

from sqlglot import ErrorLevel, exp
from sqlglot.generator import Generator

from pykettle.db.translation.constructs import require_listed, shown
from pykettle.db.translation.dialects import (
    DB2,
    MYSQL,
    ORACLE,
    POSTGRESQL,
    Catalog,
    Columns,
    Dialect,
    Kind,
    Undecided,
    Untranslatable,
    keeps_schema,
    spelled,
)
from pykettle.db.translation.parsing import MARK, parse
from pykettle.db.translation.templates import LITERAL, Template

_SLOT = re.compile(r"\0(\d+)\0")
_MARK = re.compile(r"\0\?(\d+)")
STRINGS = (exp.National, exp.ByteString)  # N'...' and PostgreSQL's E'...'


class Sql(str):
    """An expression in the target's words, with the kind of its value if that is known."""

    kind: Kind | None

    def __new__(cls, text: str, kind: Kind | None = None) -> Self:
        self = super().__new__(cls, text)
        self.kind = kind
        return self


def is_text(node: exp.Expr) -> bool:
    return node.is_string or isinstance(node, STRINGS)


def is_mark(node: exp.Expr) -> bool:
    return isinstance(node, exp.Column | exp.Identifier) and node.name.startswith(MARK)


def common_kind(*values: Sql) -> Kind | None:
    """Of a value that is one of these. A string among dates or numbers is converted."""
    kinds = {value.kind for value in values if value != "NULL"}
    if Kind.WHOLE in kinds and None in kinds:
        return None
    return next(
        (kind for kind in (Kind.DATE, Kind.FRACTION, Kind.WHOLE, Kind.BOOLEAN, Kind.TEXT) if kind in kinds), None
    )


class Writer(Generator):
    """Writes one statement, once."""

    def __init__(self, sql: str, source: Dialect, target: Dialect, catalog: Catalog) -> None:
        super().__init__(comments=False, unsupported_level=ErrorLevel.IGNORE)
        self.source, self.target, self._catalog = source, target, catalog
        self.root = parse(sql, source)
        require_listed(self.root, source)
        self.made, self._longest = Template(), 100_000 + 100 * len(sql)
        self._literals = {found.end() - 1: (at, found[0]) for at, found in enumerate(LITERAL.finditer(sql))}
        self._inspected: set[int] = set()
        self._written: dict[int, tuple[exp.Expr, Sql]] = {}
        ctes = {cte.alias.lower() for cte in self.root.find_all(exp.CTE)}
        read = self.root.expression if isinstance(self.root, exp.Insert | exp.Create) else None
        tables = [*(read or self.root).find_all(exp.Table)]
        tables += (table for cte in self.root.find_all(exp.CTE) for table in cte.find_all(exp.Table))
        self._tables = [table for table in tables if table.db or table.name.lower() not in ctes]
        self._aliases = list(self.root.find_all(exp.Alias, exp.CTE))

    def finished(self, text: str) -> Template:
        marks = [int(number) for number in _MARK.findall(text)]
        if marks != list(range(sum(map(is_mark, self.root.find_all(exp.Identifier))))):
            raise Undecided("a ? that would have to be moved or repeated")
        self.made.pieces = _SLOT.split(_MARK.sub("?", text))
        free = set(map(int, self.made.pieces[1::2])) - self._inspected
        self.made.pinned = {at: literal for at, literal in self._literals.values() if at not in free}
        return self.made

    def sql(self, expression: Any, key: str | None = None, comment: bool = True) -> Any:
        if key or not isinstance(expression, exp.Expr):
            return super().sql(expression, key, comment)
        if id(expression) not in self._written:
            self._written[id(expression)] = expression, Sql("")  # for a column that is defined by itself
            write = getattr(self, f"{expression.key}_sql", None)
            text = write(expression) if write else super().sql(expression)
            if len(text) > self._longest:  # a rule that repeats its argument, nested in itself
                raise Untranslatable("SQL that is nested so deeply")
            self._written[id(expression)] = expression, text if isinstance(text, Sql) else Sql(text)
        return self._written[id(expression)][1]

    def choose(self, postgresql: str, mysql: str, sqlite: str, kind: Kind | None = None) -> Sql:
        return Sql(postgresql if self.target is POSTGRESQL else mysql if self.target is MYSQL else sqlite, kind)

    def refuse(self, node: exp.Expr, why: str = "") -> NoReturn:
        raise Untranslatable(f"{shown(node, self.source)}{why and ' '}{why}")

    def undecided(self, node: exp.Expr) -> NoReturn:
        raise Undecided(f"{shown(node, self.source)} without knowing the types of its values (a CAST would tell)")

    # Literals

    def value(self, node: exp.Expr) -> str | None:
        """A literal's value, for a translation that depends on it."""
        if not isinstance(node, (exp.Literal, *STRINGS)):
            return None
        self._inspected.add(self._literals.get(node.meta.get("end", -1), (-1, ""))[0])
        return node.name

    def whole(self, node: exp.Expr) -> int | None:
        return int(text) if (text := self.value(node)) and text.isdecimal() else None

    def string(self, text: str) -> Sql:
        if "\\" in text and self.target is MYSQL:  # whose sql_mode says whether that escapes
            return Sql(f"_utf8mb4 X'{text.encode().hex()}'", Kind.TEXT)
        return Sql("'" + text.replace("'", "''") + "'", Kind.TEXT)

    def literal_sql(self, expression: exp.Expr, prefix: str = "") -> Sql:
        text = expression.name
        if not is_text(expression):
            plain = Sql(text, Kind.WHOLE if text.isdecimal() else Kind.FRACTION)
        else:
            plain = Sql("NULL") if not text and self.source is ORACLE else self.string(text)
        number, written = self._literals.get(expression.meta.get("end", -1), (0, ""))
        return Sql(f"\0{number}\0", plain.kind) if written == plain else plain

    national_sql = bytestring_sql = literal_sql

    def boolean_sql(self, expression: exp.Boolean) -> Sql:
        return Sql("TRUE" if expression.this else "FALSE", Kind.BOOLEAN)

    # Names

    def identifier_sql(self, expression: exp.Identifier) -> str:
        name = expression.name
        return name if is_mark(expression) else spelled(name, expression.quoted, self.source, self.target)

    def table_name(self, table: exp.Table) -> str:
        """In SQL Server's shop.dbo.orders, the database stands for the schema."""
        named = [part for part in table.parts[:-1] if part.name.lower() not in ("", self.source.default_schema)]
        if len(named) > 1:
            self.refuse(table, "with both a database and a schema")
        schema = named[0].name if named else ""
        self.made.tables.add((schema, table.name))
        kept = named if keeps_schema(schema, self.source, self.target) else []
        return ".".join(map(self.sql, [*kept, table.this]))

    def columns_of(self, table: exp.Table) -> Columns:
        if self.is_dummy(table):
            return {}
        name = self.table_name(table)
        if name not in self.made.consulted:
            self.made.consulted[name] = self._catalog(name)
        return self.made.consulted[name]

    def is_dummy(self, table: exp.Table) -> bool:
        """The table of one row that some servers need after FROM."""
        name = f"{table.db}.{table.name}".upper()
        return name == "SYSIBM.SYSDUMMY1" or (
            name in (".DUAL", "SYS.DUAL", "SYSIBM.DUAL") and self.source in (ORACLE, MYSQL, DB2)
        )

    def kind_of_column(self, column: exp.Column) -> Kind | None:
        """Known if everything of that name in the statement agrees, which spares following SQL's scopes."""
        name = column.name.lower()
        named = [table for table in self._tables if table.alias_or_name.lower() == column.table.lower()]
        kinds = {columns[name] for columns in map(self.columns_of, named or self._tables) if name in columns}
        for alias in () if named else self._aliases:
            if isinstance(alias, exp.CTE):
                pairs = zip(alias.alias_column_names, alias.this.selects, strict=False)
                definitions = [each.unalias() for given, each in pairs if given.lower() == name]
            else:
                definitions = [alias.this] * (alias.alias.lower() == name)
            kinds.update(value.kind for value in map(self.sql, definitions) if value)
        return kinds.pop() if len(kinds) == 1 else None
