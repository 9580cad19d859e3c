"""The tables and files that a step or an entry reads and writes."""

import logging
import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import sqlglot
from sqlglot import exp

from pykettle.engine.component import Component

_LONGEST_SQL = 200_000  # beyond this it is a dump of data, and parsing would take minutes
_VARIABLE = "pykettle_variable_"
_CHANGES = (exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.Create, exp.Drop, exp.Alter, exp.TruncateTable)
logging.getLogger("sqlglot").setLevel(logging.ERROR)  # it warns of each statement that it does not know


class Use(NamedTuple):
    kind: Literal["table", "file"]
    name: str
    connection: str
    writes: bool


def uses_of(component: Component) -> Iterator[Use]:
    connection = next(iter(component.with_role("connection")), "")
    schema = getattr(component, "schema", "")
    prefix = f"{schema}." if isinstance(schema, str) and schema else ""
    yield from (Use("table", prefix + name, connection, False) for name in component.with_role("reads_table"))
    yield from (Use("table", prefix + name, connection, True) for name in component.with_role("writes_table"))
    yield from (Use("file", _shown(name), "", False) for name in component.with_role("reads_file"))
    extension = getattr(component, "extension", "") if component.kind == "step" else ""
    for name in component.with_role("writes_file"):
        yield Use("file", _shown(name) + f".{extension}" * bool(extension), "", True)
    for sql in component.with_role("sql"):
        yield from (Use("table", name, connection, writes) for name, writes in tables_in(component.substitute(sql)))


def columns_of(component: Component, table: str) -> Iterator[str]:
    """Those of the table's columns that the settings name, or a query on that table alone."""
    for declared, value in component.walk():
        if declared.name in ("column", "key_column") and isinstance(value, str) and value:
            yield value
    for sql in map(component.substitute, component.with_role("sql")):
        if {name for name, _ in tables_in(sql)} == {table}:
            for statement in filter(lambda each: each.find(exp.Table), _parsed(re.sub(r"\$\{.*?\}", "0", sql))):
                computed = {each.alias for each in statement.find_all(exp.Alias) if each.alias != each.this.name}
                yield from (each.name for each in statement.find_all(exp.Column) if each.name not in {"*", *computed})


def _shown(name: str) -> str:
    """The same for each way of naming a file from a Kettle file's own folder."""
    return posixpath.normpath(name.removeprefix("file://").replace("\\", "/")) if name.startswith("file:///") else name


def tables_in(sql: str) -> Iterator[tuple[str, bool]]:
    """Each table, and whether it is changed. SQL that no common dialect can parse gives none."""
    variables = re.findall(r"\$\{.*?\}", sql)
    for number, variable in enumerate(variables):
        sql = sql.replace(variable, f"{_VARIABLE}{number}_", 1)
    for statement in _parsed(sql) if len(sql) <= _LONGEST_SQL else ():
        named_here = {cte.alias.lower() for cte in statement.find_all(exp.CTE)}
        targets = (
            (statement.this, *(statement.args.get("tables") or ()), *statement.expressions)
            if isinstance(statement, _CHANGES)
            else ()
        )
        changed = [target.find(exp.Table) for target in targets if isinstance(target, exp.Table | exp.Schema)]
        for table in statement.find_all(exp.Table):
            name = ".".join(part.name for part in table.parts)
            if table.name and name.lower() not in {"dual", *named_here}:
                name = re.sub(rf"{_VARIABLE}(\d+)_", lambda found: variables[int(found[1])], name)
                yield name, any(table is target for target in changed)


def _parsed(sql: str) -> list[exp.Expr]:
    for dialect in ("mysql", "postgres") if "`" in sql else ("postgres", "tsql", "oracle", "mysql"):
        try:
            return [statement for statement in sqlglot.parse(sql, dialect) if statement]
        except Exception:  # besides its own errors, sqlglot lets Python's through on odd input
            continue
    return []
