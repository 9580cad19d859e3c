"""A test written in TOML or YAML. Each key is a call on the harness, or a check of what it observed."""

import inspect
import os
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pykettle.errors import KettleError
from pykettle.testing import Failure
from pykettle.testing.comparison import Comparison
from pykettle.testing.given_rows import GivenRows, Rows
from pykettle.testing.harness import Kettle
from pykettle.testing.observed import Observed, mail_text
from pykettle.testing.table import Table
from pykettle.values import Field, Layout, Type

_KEYS: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("run", "root"), str),
    **dict.fromkeys(
        ("params", "variables", "databases", "steps", "entries", "files", "paths", "allow", "expect"), dict
    ),
    **dict.fromkeys(("arguments", "http"), list),
    "catch_mail": bool,
    "now": object,
    "seed": int,
    "timeout": (int, float),
    "snapshot": (bool, dict),
}
_EXPECTATIONS: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("variables", "rows", "tables", "files"), dict),
    **dict.fromkeys(("entries", "log", "requests", "mail"), list),
    "ok": bool,
    "error": str,
}


def run_declared(path: Path, kettle: Kettle) -> None:
    test = _checked(_read(path), _KEYS, "a test")
    expect = _checked(test.get("expect", {}), _EXPECTATIONS, "[expect]")
    if "run" not in test:
        raise KettleError('name the file to test, as in: run = "load.kjb"')
    _set_up(test, kettle)
    options = {key: test[key] for key in ("params", "variables", "arguments", "root", "timeout") if key in test}
    observed = kettle.run(test["run"], ok=expect.get("ok", "error" not in expect), **options)
    if unmet := list(_unmet(expect, observed, path.parent)):
        raise Failure("\n".join(unmet))
    if (snapshot := test.get("snapshot", False)) is not False:
        _call(observed.snapshot, "[snapshot]", {} if snapshot is True else snapshot)


def _read(path: Path) -> Any:
    import yaml

    try:
        text = path.read_text("utf-8-sig")
        return tomllib.loads(text) if path.suffix == ".toml" else yaml.safe_load(text)
    except (UnicodeDecodeError, tomllib.TOMLDecodeError, yaml.YAMLError) as error:
        raise KettleError(f"cannot be read: {error}") from None


def _checked(table: Any, kinds: Mapping[str, Any], where: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise KettleError(f"{where} must be a table of keys and values")
    for key, value in table.items():
        if key not in kinds:
            raise KettleError(f"{where} has no key {key!r}; it has: {', '.join(sorted(kinds))}")
        if not isinstance(value, kinds[key]):
            raise KettleError(f"in {where}, {key} cannot be {value!r}")
    return table


def _call(method: Callable[..., Any], where: str, options: Any, *first: str) -> None:
    names = [
        name for name, each in inspect.signature(method).parameters.items() if each.kind is not each.VAR_POSITIONAL
    ]
    options = _checked(options, dict.fromkeys(names, object), where)
    try:
        inspect.signature(method).bind(*first, **options)
    except TypeError as error:
        raise KettleError(f"{where}: {error}") from None
    method(*first, **options)


def _set_up(test: dict[str, Any], kettle: Kettle) -> None:
    for names, options in test.get("databases", {}).items():
        options = {**options, "url": os.path.expandvars(options["url"])} if "url" in (options or {}) else options or {}
        _call(kettle.database, f"[databases.{names}]", options, *map(str.strip, names.split(",")))
    for name, rows in test.get("steps", {}).items():
        kettle.step(name, rows)
    for name, outcome in test.get("entries", {}).items():
        _call(kettle.entry, f"[entries.{name}]", outcome if isinstance(outcome, dict) else {"ok": outcome}, name)
    for stub in test.get("http", ()):
        _call(kettle.http, "[[http]]", stub)
    for name, content in test.get("files", {}).items():
        kettle.file(name, str(content))
    for prefix, folder in test.get("paths", {}).items():
        kettle.path(prefix, folder)
    for effect, patterns in test.get("allow", {}).items():
        kettle.allow(effect, *[patterns] if isinstance(patterns, str) else patterns)
    if test.get("catch_mail"):
        kettle.catch_mail()
    if "now" in test:
        kettle.freeze(test["now"])
    kettle.seed(test.get("seed", 0))


def _unmet(expect: dict[str, Any], observed: Observed, base: Path) -> Iterator[str]:
    if "error" in expect and not any(expect["error"] in error for error in observed.errors):
        yield f"no error holds {expect['error']!r}; the errors: {observed.errors}"
    if expect.get("entries", observed.entries) != observed.entries:
        yield f"the entries that ran: {observed.entries}\n            expected: {expect['entries']}"
    for name, value in expect.get("variables", {}).items():
        if observed.variables.get(name) != str(value):
            yield f"the variable {name} is {observed.variables.get(name)!r}, expected {str(value)!r}"
    for text in expect.get("log", ()):
        if not any(text in message for message in observed.log):
            yield f"no line of the log holds {text!r}"
    for name, text in expect.get("files", {}).items():
        if observed.text(name) != text:
            yield f"the file {name} holds {observed.text(name)!r}, expected {text!r}"
    requests = [{"method": each.method, "url": each.url, "body": each.body} for each in observed.requests]
    mail = [{"from": m["From"], "to": m["To"], "subject": m["Subject"], "body": mail_text(m)} for m in observed.mail]
    for kind, found in (("requests", requests), ("mail", mail)):
        wanted = expect.get(kind, found)
        if len(wanted) != len(found) or any(a.items() - b.items() for a, b in zip(wanted, found, strict=True)):
            yield f"{kind}: {found}\nexpected: {wanted}"
    for step, rows in expect.get("rows", {}).items():
        yield from _row_differences(rows, observed.step_tables(step), observed, base)
    for table, rows in expect.get("tables", {}).items():
        yield from _row_differences(rows, [observed.database_table(table)], observed, base)


def _row_differences(rows: Rows | int, tables: list[Table], observed: Observed, base: Path) -> Iterator[str]:
    """A number is a count of rows. Otherwise only the columns that the test lists are compared."""
    first, count = tables[0], sum(len(table.rows) for table in tables)
    given = None if isinstance(rows, int) else GivenRows(rows, base)
    if not given or not given.rows or not count:
        if count != (wanted := len(given.rows) if given else rows):
            yield f"{first.title} has {count} rows, expected {wanted}"
        return
    parts = [(table, Layout(map(Field, table.names, map(Type, table.types)))) for table in tables]
    layout = given.layout(parts[0][1])
    positions = [[fields.index(name) for name in given.names] for _, fields in parts]
    chosen = [tuple(row[at] for at in ats) for table, ats in zip(tables, positions, strict=True) for row in table.rows]
    expected = observed.outcome.call(lambda: Table.of_batch(first.title, given.batch(layout), lambda texts: texts))
    actual = replace(expected, types=[first.types[at] for at in positions[0]], rows=list(chosen))
    comparison = Comparison()
    if lines := comparison.differences(comparison.normalised(expected), comparison.normalised(actual)):
        yield "\n  ".join([f"{first.title} differs:", *lines])
