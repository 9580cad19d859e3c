"""A test written in TOML or YAML. Each key is a call on the harness, or a check of what it observed."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pykettle.errors import KettleError
from pykettle.testing import Failure
from pykettle.testing.comparison import Comparison
from pykettle.testing.given_rows import GivenRows, Rows
from pykettle.testing.harness import Kettle
from pykettle.testing.observed import Observed
from pykettle.testing.table import Table
from pykettle.testing.written import Kinds, as_text, checked, flags, read_test, undotted
from pykettle.values import Field, Layout, Type
from pykettle.values.charsets import encode


def _keys(names: str, *kinds: type) -> dict[str, tuple[type, ...]]:
    return dict.fromkeys(names.split(), kinds)


_TEST = {
    **_keys("run root now", str),
    **_keys("params variables databases steps entries files paths allow expect", dict),
    **_keys("arguments http", list),
    "catch_mail": (bool,),
    "seed": (int,),
    "timeout": (int, float),
    "snapshot": (bool, dict),
}
_DATABASE = _keys("sql url dialect", str) | _keys("tables", dict)
_ENTRY: Kinds = {"ok": (object,), "rows": (list, str), "variables": (dict,)}
_STUB = _keys("url method", str) | _keys("status times", int) | {"body": (object,), "headers": (dict,)}
_FILE = _keys("text encoding", str)
_EXPECT = {
    **_keys("variables rows tables files", dict),
    **_keys("entries log requests mail", list),
    "ok": (bool,),
    "error": (str,),
}
_SNAPSHOT = {
    **_keys("steps tables files unordered", bool, list),
    **_keys("ignore key", list),
    "name": (str,),
    "tolerance": (dict,),
    "most_rows": (int,),
}


def run_declared(path: Path, kettle: Kettle) -> None:
    test = checked(read_test(path), _TEST, "a test")
    expect = checked(test.get("expect"), _EXPECT, "[expect]")
    snapshot = test.get("snapshot", False)
    recorded = checked({} if isinstance(snapshot, bool) else snapshot, _SNAPSHOT, "[snapshot]")
    if "run" not in test:
        raise KettleError('name the file to test, as in: run = "load.kjb"')
    _set_up(test, kettle)
    observed = kettle.run(
        test["run"].replace("\\", "/"),
        undotted(test.get("params", {})),
        undotted(test.get("variables", {})),
        test.get("arguments", ()),
        ok=expect.get("ok", "error" not in expect),
        **{key: test[key] for key in ("root", "timeout") if key in test},
    )
    if unmet := [*_unmet(expect, observed), *_unmet_rows(expect, observed, path.parent)]:
        raise Failure("\n".join(unmet))
    if snapshot is not False:
        margins = undotted(recorded.pop("tolerance", {}))
        margins = checked(margins, dict.fromkeys(margins, (int, float)), "the tolerance")
        observed.snapshot(tolerance=margins, **recorded)


def _set_up(test: dict[str, Any], kettle: Kettle) -> None:
    for names, options in test.get("databases", {}).items():
        options = checked(options, _DATABASE, f"[databases.{names}]")
        options |= {"url": _with_environment(options.get("url", "")), "tables": undotted(options.get("tables", {}))}
        kettle.database(*map(str.strip, names.split(",")), **options)
    for name, rows in test.get("steps", {}).items():
        kettle.step(name, rows or [])
    for name, outcome in test.get("entries", {}).items():
        outcome = checked(outcome if isinstance(outcome, dict) else {"ok": outcome}, _ENTRY, f"[entries.{name}]")
        ok = flags(outcome.get("ok", True), f"the outcome of {name}")
        kettle.entry(name, ok, outcome.get("rows"), undotted(outcome.get("variables", {})))
    for stub in test.get("http", ()):
        if "url" not in (stub := checked(stub, _STUB, "[[http]]")):
            raise KettleError('[[http]] needs a url; "*" is any')
        kettle.http(**stub)
    for name, text, encoding in _files(test):
        kettle.file(name, encode(text, encoding or "UTF-8"))
    for prefix, folder in test.get("paths", {}).items():
        kettle.path(prefix, as_text(folder))
    for effect, patterns in test.get("allow", {}).items():
        kettle.allow(effect, *map(as_text, patterns if isinstance(patterns, list) else [patterns]))
    if test.get("catch_mail"):
        kettle.catch_mail()
    if "now" in test:
        kettle.freeze(test["now"])
    kettle.seed(test.get("seed", 0))


def _with_environment(url: str) -> str:
    try:
        return re.sub(r"\$\{(?:env:)?(\w+)\}|\$(\w+)", lambda found: os.environ[found[1] or found[2]], url)
    except KeyError as error:
        raise KettleError(f"the database's url needs the environment variable {error}, which is not set") from None


def _files(table: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    for name, file in undotted(table.get("files", {}), keep="text").items():
        file = checked(file if isinstance(file, dict) else {"text": file}, _FILE, f"the file {name}")
        yield name, file.get("text", ""), file.get("encoding", "")


def _unmet(expect: dict[str, Any], observed: Observed) -> Iterator[str]:
    if "error" in expect and not any(expect["error"] in error for error in observed.errors):
        yield f"no error holds {expect['error']!r}; the errors: {observed.errors}"
    if [*map(as_text, expect.get("entries", observed.entries))] != observed.entries:
        yield f"the entries that ran: {observed.entries}\n            expected: {expect['entries']}"
    for name, value in undotted(expect.get("variables", {})).items():
        if observed.variables.get(name) != as_text(value):
            yield f"the variable {name} is {observed.variables.get(name)!r}, expected {as_text(value)!r}"
    for text in map(as_text, expect.get("log", ())):
        if not any(text in message for message in observed.log):
            yield f"no line of the log holds {text!r}"
    for name, text, encoding in _files(expect):
        if (found := observed.text(name, encoding)) != text.replace("\r\n", "\n"):
            yield f"the file {name} holds {found!r}, expected {text!r}"
    for kind, (names, rows) in observed.messages.items():
        if kind in expect:
            wanted = [checked(each, dict.fromkeys(names, (object,)), f"expect.{kind}") for each in expect[kind]]
            sent = [dict(zip(names, row, strict=True)) for row in rows]
            if not _all_match(wanted, sent, observed.is_concurrent):
                yield observed.hidden(f"{kind}: {sent}\nexpected: {wanted}")


def _all_match(wanted: list[dict[str, Any]], sent: list[dict[str, str]], in_any_order: bool) -> bool:
    left = list(sent)
    for each in sorted(wanted, key=len, reverse=True) if in_any_order else wanted:
        candidates = left if in_any_order else left[:1]
        if not (found := [one for one in candidates if all(_same(one[key], value) for key, value in each.items())]):
            return False
        left.remove(found[0])
    return not left


def _same(text: str, wanted: object) -> bool:
    """A table or a list stands for JSON."""
    with suppress(ValueError):
        if isinstance(wanted, dict | list):
            return bool(json.loads(text) == wanted)
    return text == as_text(wanted)


def _unmet_rows(expect: dict[str, Any], observed: Observed, base: Path) -> Iterator[str]:
    for step, rows in expect.get("rows", {}).items():
        yield from _row_differences(rows or [], observed.step_tables(step), observed, base)
    for table, rows in undotted(expect.get("tables", {})).items():
        yield from _row_differences(rows or [], [observed.database_table(table)], observed, base)


def _row_differences(rows: Rows | int, tables: list[Table], observed: Observed, base: Path) -> Iterator[str]:
    """A number is a count of rows. Otherwise only the columns that the test lists are compared."""
    first, count = tables[0], sum(len(table.rows) for table in tables)
    given = None if isinstance(rows, int) else GivenRows(rows, base)
    if not given or not given.rows or not count:
        if count != (wanted := len(given.rows) if given else rows):
            yield f"{first.title} has {count} rows, expected {wanted}"
        return
    parts = [Layout(map(Field, table.names, map(Type, table.types))) for table in tables]
    if missing := [name for name in given.names if any(name not in fields for fields in parts)]:
        yield f"{first.title} has no column {missing[0]!r}; it has: {', '.join(first.names)}"
        return
    positions = [[fields.index(name) for name in given.names] for fields in parts]
    chosen = [tuple(row[at] for at in ats) for table, ats in zip(tables, positions, strict=True) for row in table.rows]
    expected = observed.table_of(first.title, given, given.layout(parts[0]))
    expected.unordered = first.unordered
    actual = replace(expected, types=[first.types[at] for at in positions[0]], rows=list(chosen))
    comparison = Comparison()
    if lines := comparison.differences(comparison.normalised(expected), comparison.normalised(actual)):
        yield "\n  ".join([f"{first.title} differs:", *lines])
