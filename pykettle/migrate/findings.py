"""What `check` finds in one file."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pykettle.api.log_tables import LogTables
from pykettle.db.connection import UndefinedConnection, resolve
from pykettle.engine import Step
from pykettle.engine.component import Component
from pykettle.engine.preflight import refusals_of
from pykettle.engine.scope import Scope
from pykettle.engine.variables import unresolved
from pykettle.errors import KettleError, Refusal, Unsupported, explain
from pykettle.files.paths import UnmappedPath
from pykettle.migrate.likely_bugs import likely_bugs
from pykettle.migrate.nearby import Moved, find_nearby
from pykettle.migrate.stated import passwords_in
from pykettle.migrate.survey import survey
from pykettle.migrate.unrecognised import unrecognised_settings
from pykettle.model.settings import Settings

Kind = Literal[
    "unreadable",
    "unsupported",
    "unrecognised-setting",
    "missing-child",
    "unset-repository",
    "missing-connection",
    "unmapped-path",
    "unset-variable",
    "stored-password",
    "likely-bug",
]
_SET_BY_SCRIPT = re.compile(r"""set(?:Variable|EnvironmentVar|Property)\s*\(\s*["']([^"']+)["']""")


@dataclass(frozen=True)
class Finding:
    kind: Kind
    feature: str  # the same wherever the same thing is found, so that findings can be counted
    where: str
    message: str


@dataclass
class Examined:
    path: Path
    findings: list[Finding] = field(default_factory=list)
    children: dict[Path, str] = field(default_factory=dict)  # each with where it is called
    variables_set: set[str] = field(default_factory=set)
    variables_wanted: dict[str, str] = field(default_factory=dict)  # each with where it is used
    description: Any = None  # what the caller's `describe` made of it

    @property
    def supported(self) -> bool:
        return not any(finding.kind in ("unsupported", "unreadable") for finding in self.findings)


def examine(path: Path, describe: Callable[[Scope], Any] | None = None) -> Examined:
    """Whatever is in the file, this gives findings and does not raise."""
    examined = Examined(path)

    def look(scope: Scope) -> None:
        _examine(scope, examined)
        examined.description = describe and describe(scope)

    try:
        survey(path, look)
    except Unsupported as error:
        examined.findings += [Finding("unsupported", each.topic, each.where, str(each)) for each in error.refusals]
    except Exception as error:
        examined.findings.append(Finding("unreadable", "a file that cannot be read", "", explain(error)))
    return examined


def _examine(scope: Scope, examined: Examined) -> None:
    findings: list[Finding] = []
    passwords: list[Finding] = []  # not masked: "a stored ***" would tell that the password is "password"
    for connection in scope.definition.connections:
        passwords += _stored_passwords(connection, f"connection [{connection.name}]")
    for parameter in scope.definition.parameters:
        passwords += _stored_passwords(parameter, f"parameter [{parameter.name}]")
    for refusal in LogTables().refusals(scope):
        findings.append(_unsupported(refusal, "its log table"))
    for component in scope.components():
        if isinstance(component, Step) and component.copy_number:
            continue
        where = f"{component.kind} [{component.name}]"
        findings += (_unsupported(refusal, where) for refusal in refusals_of(component))
        for tag in unrecognised_settings(component.node, type(component)):
            message = f"pykettle does not read the setting <{tag}>; if Kettle 9.3 does, the results may differ"
            findings.append(Finding("unrecognised-setting", f"{component.node.type} <{tag}>", where, message))
        passwords += _stored_passwords(component.written, where)
        findings += _missing_children(component, where, examined)
        findings += _missing_connections(component, where)
        findings += _unmapped_paths(component, where)
        findings += (Finding("likely-bug", feature, where, message) for feature, message in likely_bugs(component))
        sets, wanted = variables_in(component)
        examined.variables_set |= sets
        examined.variables_wanted = dict.fromkeys(wanted, where) | examined.variables_wanted
    hide = scope.log.secrets.hide
    examined.findings += passwords
    examined.findings += dict.fromkeys(Finding(f.kind, hide(f.feature), f.where, hide(f.message)) for f in findings)


def _unsupported(refusal: Refusal, where: str) -> Finding:
    return Finding("unsupported", refusal.topic, where, f"pykettle does not support {refusal.feature}")


def _stored_passwords(settings: Settings, where: str) -> Iterator[Finding]:
    if any(passwords_in(settings)):
        yield Finding(
            "stored-password",
            "a stored password",
            where,
            "a password is stored in the file, where anyone can decode it",
        )


def _missing_children(component: Component, where: str, examined: Examined) -> Iterator[Finding]:
    for reference in component.children():
        if unresolved(str(reference)):
            continue
        try:
            examined.children.setdefault(reference.find(component.scope), where)
        except KettleError as error:
            if moved := find_nearby(reference, component.scope):
                examined.children.setdefault(moved.file, where)
                yield _how_to_reach(moved)
            elif isinstance(error, UnmappedPath):
                yield Finding("unmapped-path", error.prefix, where, str(error))
            else:
                yield Finding("missing-child", str(reference), where, str(error))


def _how_to_reach(moved: Moved) -> Finding:
    """It names no entry, so that a job gets one finding for all the children that the same remedy reaches."""
    if not moved.prefix:
        message = f"its children are in a repository. In pykettle.toml, set repository = '{moved.folder}'"
        return Finding("unset-repository", str(moved.folder), "", message)
    message = f"its children have moved. Under [paths] in pykettle.toml, set '{moved.prefix}' = '{moved.folder}'"
    return Finding("unmapped-path", moved.prefix, "", message)


def _missing_connections(component: Component, where: str) -> Iterator[Finding]:
    for name in component.with_role("connection"):
        try:
            if not unresolved(name):
                resolve(component, name)
        except UndefinedConnection as error:
            yield Finding("missing-connection", name, where, str(error))
        except KettleError:
            continue  # it is unsupported, or has variables that only a run sets


def _unmapped_paths(component: Component, where: str) -> Iterator[Finding]:
    for name in (*component.with_role("reads_file"), *component.with_role("writes_file")):
        try:
            component.path(name)
        except UnmappedPath as error:
            yield Finding("unmapped-path", error.prefix, where, str(error))
        except KettleError:
            continue  # a remote path is not looked at


def variables_in(component: Component, of_connections: bool = True) -> tuple[set[str], list[str]]:
    """The variables that a step or an entry sets, and those that it or its connections use and that have no value."""
    names = {name.lower() for name in component.with_role("connection") if of_connections}
    connections = [each for each in component.scope.definition.connections if each.name.lower() in names]
    sets, used = set(component.scope.parameters), list[str]()
    for declared, value in (pair for settings in (component.written, *connections) for pair in settings.walk()):
        if not isinstance(value, str):
            continue
        if declared.role == "sets_variable":
            sets.add(value)
        elif declared.role == "script":
            sets.update(_SET_BY_SCRIPT.findall(value))
        elif (declared.variables or declared.role == "sql") and ("${" in value or "%%" in value):
            used += (name for name in unresolved(value) if re.fullmatch(r"(?!Internal\.)[\w.-]+", name))
    return sets, [name for name in used if name not in component.variables]
