"""`pykettle test --init`: a starting test, from what a file and its children need."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from pykettle.engine.component import Component
from pykettle.engine.preflight import components_below, refusals_of
from pykettle.engine.scope import Scope
from pykettle.errors import KettleError
from pykettle.migrate.findings import variables_in
from pykettle.migrate.lineage import uses_of
from pykettle.migrate.survey import survey
from pykettle.net.mail_composer import MailComposer

_CALLS_OUT = ("SHELL", "SFTP", "SFTPPUT", "FTP", "FTP_PUT", "ExecProcess", "SSH")
_REQUESTS = ("Rest", "HTTP", "HTTPPOST", "WEBSERVICE_AVAILABLE", "WebServiceAvailable")


def write_starting_test(file: Path) -> Path:
    target = file.with_name(f"{file.name.partition('.')[0]}.test.toml")
    if target.exists():
        raise KettleError(f"{target} exists already")
    target.write_text(survey(file, lambda scope: scope.log.secrets.hide("\n".join(_lines(scope)))) + "\n", "utf-8")
    return target


def _lines(scope: Scope) -> Iterator[str]:
    components = [each for each in components_below(scope) if not getattr(each, "copy_number", 0)]
    yield f"run = {_quoted(scope.definition.path.name)}"
    yield "now = 2024-01-15T12:00:00"
    yield from ["catch_mail = true"] * any(isinstance(each, MailComposer) for each in components)
    yield from _table("[params]", {each.name: each.default for each in scope.definition.parameters})
    uses = [variables_in(each) for each in components]
    wanted = {name for _, names in uses for name in names} - {name for names, _ in uses for name in names}
    yield from _table("[variables]  # nothing in the files sets these", dict.fromkeys(sorted(wanted), ""))
    yield from _databases(components)
    for url in dict.fromkeys(getattr(each, "url", "") or "*" for each in components if each.node.type in _REQUESTS):
        yield from _table("[[http]]", {"url": re.sub(r"\$\{.*?\}", "*", url.partition("?")[0]), "body": ""})
    fixed = [each for each in components if each.node.type in _CALLS_OUT or refusals_of(each)]
    for kind, heading, stand_in in (("step", "[steps]  # rows", "[]"), ("entry", "[entries]  # outcomes", "true")):
        if names := [f"{each.scope.definition.path.name}:{each.name}" for each in fixed if each.kind == kind]:
            yield f"\n{heading} in place of what a test cannot run"
            yield from (f"{_quoted(name)} = {stand_in}" for name in dict.fromkeys(names))
    yield "\n[snapshot]"


def _databases(components: list[Component]) -> Iterator[str]:
    tables: dict[str, set[str]] = {}
    for each in components:
        for connection in each.with_role("connection"):
            tables.setdefault(connection, set()).update(use.name for use in uses_of(each) if use.kind == "table")
    for connection, names in tables.items():
        yield f'\n[databases.{_quoted(connection)}]\nsql = """'
        yield from (f"-- CREATE TABLE {json.dumps(name, ensure_ascii=False)[1:-1]} (...);" for name in sorted(names))
        yield '"""'


def _table(heading: str, values: dict[str, str]) -> Iterator[str]:
    if values:
        yield f"\n{heading}"
    for name, value in values.items():
        secret = re.search("(?i)pass|pwd|secret|token", name)
        key = name if re.fullmatch("[A-Za-z0-9_]+", name) else _quoted(name)
        yield f"{key} = {_quoted('test' if secret else value)}"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
