"""What the report shows of one file. It holds no password."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

from pykettle.engine.log import Secrets
from pykettle.engine.preflight import refusals_of
from pykettle.engine.registry import entries, steps
from pykettle.engine.scope import Scope
from pykettle.errors import KettleError
from pykettle.migrate.diagram import Mark, nodes_of, svg
from pykettle.migrate.lineage import Use, uses_of
from pykettle.migrate.nearby import find_nearby
from pykettle.migrate.stated import password_settings, passwords_in, stated, without_secrets
from pykettle.model.connection import ConnectionDefinition
from pykettle.model.definition import Node
from pykettle.model.settings import Settings


@dataclass
class Part:
    """A step, an entry or a connection."""

    name: str
    type: str
    note: str
    settings: list[tuple[str, str]]
    grids: list[tuple[str, list[str], list[list[str]]]]
    texts: list[tuple[str, str]]  # SQL and scripts


@dataclass
class Description:
    kind: str
    about: str
    diagram: str
    parameters: list[list[str]]
    connections: list[Part]
    parts: list[Part]
    uses: set[Use]


def page_name(path: Path) -> str:
    digest = hashlib.sha256(os.fsencode(os.path.abspath(path))).hexdigest()[:10]
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', path.name).strip('-')[:60]}-{digest}.html"


def describe(scope: Scope) -> Description:
    secrets = scope.log.secrets
    definition = without_secrets(scope.definition, secrets)
    registry = entries if definition.kind == "job" else steps
    settings = {node: registry.settings_of(node) for node in nodes_of(definition)}
    for each in settings.values():
        for password in passwords_in(each):
            secrets.add(password)
    marks = {
        node.name: Mark("idle", tip="no enabled hop reaches it", link=f"#part-{n}") for n, node in enumerate(settings)
    }
    uses: set[Use] = set()
    for component in scope.components():
        link = marks.get(component.name, Mark()).link
        for reference in component.children():
            try:
                link = page_name(reference.find(scope))
            except KettleError:
                link = page_name(moved.file) if (moved := find_nearby(reference, scope)) else link
        refused = secrets.hide("\n".join(refusal.feature for refusal in refusals_of(component)))
        marks[component.name] = Mark("blocked", "unsupported", refused, link) if refused else Mark(link=link)
        uses.update(use._replace(name=secrets.hide(use.name)) for use in uses_of(component))
    return Description(
        definition.kind,
        secrets.hide(definition.description),
        svg(definition, marks),
        [
            [_shown(each, name, secrets) for name in ("name", "default", "description")]
            for each in definition.parameters
        ],
        [_part(each, each, secrets, leave=("name", "type")) for each in definition.connections],
        [_part(node, each, secrets) for node, each in settings.items()],
        uses,
    )


def _part(
    named: Node | ConnectionDefinition, settings: Settings, secrets: Secrets, leave: tuple[str, ...] = ()
) -> Part:
    part = Part(named.name, named.type, secrets.hide(getattr(named, "description", "")), [], [], [])
    for label, owner, name in _flattened(settings, ""):
        value, declared = getattr(owner, name), owner.declared[name]
        if label in leave:
            continue
        if declared.role in ("sql", "script") and isinstance(value, str):
            part.texts.append((label, _shown(owner, name, secrets)))
        elif declared.is_group and declared.is_list:
            lines = [{key: (line, key) for key in stated(line)} for line in value]
            columns = [key for key in declared.kind.declared if any(key in line for line in lines)]
            part.grids.append(
                (
                    label,
                    columns,
                    [[_shown(*line[key], secrets) if key in line else "" for key in columns] for line in lines],
                )
            )
        else:
            part.settings.append((label, _shown(owner, name, secrets)))
    return part


def _flattened(settings: Settings, prefix: str) -> Iterator[tuple[str, Settings, str]]:
    """The stated settings; a single group's are spread out, and so are those of lines that hold a script."""
    for name, value in stated(settings).items():
        lines = value if isinstance(value, list) else [value]
        if isinstance(value, Settings) or any(
            isinstance(line, Settings) and line.with_role("script") for line in lines
        ):
            for line in lines:
                yield from _flattened(line, f"{prefix}{name}.")
        else:
            yield prefix + name, settings, name


def _shown(owner: Settings, name: str, secrets: Secrets) -> str:
    def text(value: Any) -> str:
        if isinstance(value, Settings):
            return "(" + ", ".join(f"{key}: {_shown(value, key, secrets)}" for key in stated(value)) + ")"
        if isinstance(value, list):
            return ", ".join(map(text, value))
        return "" if value is None else str(value.value if isinstance(value, Enum) else value)

    shown = text(getattr(owner, name))
    return "***" if shown and name in password_settings(owner) else secrets.hide(shown)
