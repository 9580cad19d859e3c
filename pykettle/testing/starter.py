"""`pykettle test --init`: a starting test, from what a file and its children need."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pykettle.engine.component import Component
from pykettle.engine.preflight import components_below, refusals_of
from pykettle.engine.scope import Scope
from pykettle.engine.variable_scopes import SECRET_NAME
from pykettle.engine.variables import unresolved
from pykettle.errors import KettleError
from pykettle.files.paths import UnmappedPath, is_local, locate
from pykettle.migrate.findings import variables_in
from pykettle.migrate.lineage import columns_of, uses_of
from pykettle.migrate.stated import password_settings
from pykettle.migrate.survey import survey
from pykettle.net.mail_composer import MailComposer

_CALLS_OUT = re.compile("SHELL|ExecProcess|SSH.*|S?FTP.*|MongoDb.*|MAIL_VALIDATOR")
_REQUESTS = ("Rest", "HTTP", "HTTPPOST", "WEBSERVICE_AVAILABLE", "WebServiceAvailable")


def write_starting_test(file: Path) -> Path:
    target = file.with_name(Path(file.name.removesuffix(".py")).stem + ".test.toml")
    if target.exists():
        raise KettleError(f"{target} exists already")
    target.write_text(starting_test(file), "utf-8")
    return target


def starting_test(file: Path) -> str:
    return survey(file, lambda scope: "\n".join([f"run = {_quoted(file.name)}", *_lines(scope), ""]))


def _lines(scope: Scope) -> Iterator[str]:
    components = [each for each in components_below(scope) if not getattr(each, "copy_number", 0)]
    fixed = [each for each in components if _CALLS_OUT.fullmatch(each.node.type) or _is_refused(each)]
    running = [each for each in components if each not in fixed]
    hide = scope.log.secrets.hide
    urls = [getattr(each, "url", "") for each in running if each.node.type in _REQUESTS]
    files = [name for each in running for role in ("reads_file", "writes_file") for name in each.with_role(role)]
    yield "now = 2024-01-15T12:00:00"
    yield from ["catch_mail = true"] * any(isinstance(each, MailComposer) for each in components)
    defaults = {
        each.name: "test" if password_settings(each) else hide(each.default) for each in scope.definition.parameters
    }
    yield from _table("[params]", defaults)
    files += (str(child) for each in running for child in each.children())
    variables = {name: _starting_value(name, urls, files) for name in _unset_variables(running)}
    yield from _table("[variables]  # nothing in the files sets these", variables)
    yield from _table("[paths]  # to folders in the test's copy", {hide(each): "." for each in _outside(running)})
    yield from _databases(running)
    for url in dict.fromkeys(re.sub(r"\$\{.*?\}|\*\*\*", "*", hide(url).partition("?")[0]) or "*" for url in urls):
        yield from _table("[[http]]", {"url": url, "body": ""})
    for kind, heading, stand_in in (("step", "[steps]  # rows", "[]"), ("entry", "[entries]  # outcomes", "true")):
        if names := [f"{each.scope.definition.path.name}:{each.name}" for each in fixed if each.kind == kind]:
            yield f"\n{heading} in place of what a test cannot run"
            yield from (f"{_quoted(name)} = {stand_in}" for name in dict.fromkeys(names))
    yield "\n[snapshot]"


def _is_refused(component: Component) -> bool:
    """A kind of database that pykettle lacks is no obstacle, since SQLite stands in for it."""
    return any(", in the connection [" not in refusal.feature for refusal in refusals_of(component))


def _unset_variables(components: list[Component]) -> list[str]:
    uses = [variables_in(each, of_connections=False) for each in components]
    return sorted({name for _, wanted in uses for name in wanted} - {name for given, _ in uses for name in given})


def _starting_value(variable: str, urls: list[str], files: list[str]) -> str:
    reference = f"${{{variable}}}"
    if any(url.startswith(reference) for url in urls):
        return "http://service.test"
    return "." if any(name.startswith((f"{reference}/", f"{reference}\\")) for name in files) else ""


def _outside(components: list[Component]) -> Iterator[str]:
    """The drives that the files use, and the absolute folders that they write to."""
    for each in components:
        written = each.with_role("writes_file")
        for name in (*written, *each.with_role("reads_file")):
            try:
                path = locate(name, each.run.options.paths)
            except UnmappedPath as error:
                yield error.prefix.upper() if ":" in error.prefix else error.prefix
            except KettleError:
                continue
            else:
                is_absolute = name.startswith(("/", "file:")) and not name.startswith(each.scope.folder)
                if name in written and is_absolute and is_local(path) and path.parent != path.parent.parent:
                    yield from [path.parent.as_posix()] * (not unresolved(str(path.parent)))


def _databases(components: list[Component]) -> Iterator[str]:
    connections: dict[str, tuple[str, dict[str, dict[str, None]]]] = {}  # a name, and its tables with their columns

    def tables_of(connection: str) -> dict[str, dict[str, None]]:
        return connections.setdefault(connection.strip().lower(), (connection.strip(), {}))[1]

    for each in components:
        for tables in map(tables_of, each.with_role("connection")):
            for table in dict.fromkeys(use.name for use in uses_of(each) if use.kind == "table"):
                tables.setdefault(table, {}).update(dict.fromkeys(columns_of(each, table)))
        for log in (log for log in each.scope.definition.log_tables if log.connection and log.table):
            tables_of(each.substitute(log.connection))[log.table] = dict.fromkeys(log.columns.values())
    for name, tables in connections.values():
        yield f"\n[databases.{_quoted(name)}]"
        if tables:
            yield "# Make its tables here, with their types, or from rows: tables.NAME = 'rows.csv'"
            yield from ('sql = """', *(_creation(table, tables[table]) for table in sorted(tables)), '"""')


def _creation(table: str, columns: Iterable[str]) -> str:
    return _quoted(f"-- CREATE TABLE {table} ({', '.join(columns) or '...'});")[1:-1]


def _table(heading: str, values: Mapping[str, str]) -> Iterator[str]:
    if values:
        yield f"\n{heading}"
    for name, value in values.items():
        key = name if re.fullmatch("[A-Za-z0-9_]+", name) else _quoted(name)
        yield f"{key} = {_quoted('test' if SECRET_NAME.search(name) and value != '.' else value)}"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
