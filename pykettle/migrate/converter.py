"""A definition as Python source. Everything comes from the settings' declarations: no step is known here."""

import dataclasses
import re
from collections import defaultdict
from enum import Enum
from typing import Any

from pykettle import build
from pykettle.engine.registry import entries, steps
from pykettle.engine.variables import unresolved
from pykettle.migrate.source_code import Bracketed, Code, call, laid_out, prefixed, quoted
from pykettle.migrate.stated import password_settings, passwords_in_code, passwords_in_grid, stated
from pykettle.migrate.unrecognised import unrecognised_settings
from pykettle.model.connection import ConnectionDefinition
from pykettle.model.definition import Definition, Node, Parameter
from pykettle.model.passwords import decrypt
from pykettle.model.settings import Setting, Settings
from pykettle.model.transformation import Hop, StepDefinition

_LONGEST_INLINE = 70
_GIVEN_OTHERWISE = ("name", "type", "settings", "x", "y", "is_start")  # of a node
_PASSWORD_INSIDE = re.compile(
    r"((?:://[^/\s:@]*:(?=[^\s/]+@))|(?i:\b(?:password|pwd)=))((?<=:)[^\s/]+(?=@)|(?<==)[^\s;&'\"]+)"
)


class Converter:
    def __init__(self, definition: Definition, secrets: dict[str, str]) -> None:
        self.side_files: dict[str, str] = {}  # long SQL and scripts, by their names beside the module
        self.secrets = secrets  # the environment variables that it needs, with the stored passwords
        self.notes: list[str] = []  # what could not be converted
        self._definition = definition
        self._imports: dict[str, str] = {}  # a name in the module -> where it comes from
        self._owner = definition.path.stem  # the step, entry or connection being written
        self._extension = ".txt"  # of its scripts
        self._in_grid: dict[str, str] = {}  # the passwords in its cells, each with its column

    def source(self) -> str:
        flow = prefixed("flow = ", self._settings(self._definition, leave=("path", "element")))
        modules = defaultdict(list)
        for name, origin in self._imports.items():
            module, _, own_name = origin.rpartition(".")
            modules[module].append(name if name == own_name else f"{own_name} as {name}")
        imports = (line for module in sorted(modules) for line in _import_lines(module, modules[module]))
        return "\n".join([*imports, "", laid_out(flow), ""])

    def _name(self, thing: Any) -> str:
        """The name under which the module imports a class or a function."""
        module = build.__name__ if any(thing is getattr(build, name) for name in build.__all__) else thing.__module__
        origin, name = f"{module}.{thing.__name__}", thing.__name__
        for part in reversed(module.split(".")):
            if self._imports.setdefault(name, origin) == origin:
                break
            name = part.title().replace("_", "") + name
        return name

    def _settings(self, settings: Settings, leave: tuple[str, ...] = ()) -> Code:
        if isinstance(settings, ConnectionDefinition):
            self._owner = settings.name
        return call(self._name(type(settings)), **self._stated(settings, leave))

    def _stated(self, settings: Settings, leave: tuple[str, ...]) -> dict[str, Code]:
        purposes = {
            name: purpose if purpose != name else f"{self._owner} {name}"
            for name, purpose in password_settings(settings).items()
        }
        return {
            name: self._password(value, purposes[name], settings.declared[name])
            if name in purposes
            else self._value(value, settings.declared[name])
            for name, value in stated(settings).items()
            if name not in leave
        }

    def _value(self, value: Any, setting: Setting) -> Code:
        if isinstance(value, Node):
            return self._node(value)
        if isinstance(value, Settings):
            return self._settings(value)
        if isinstance(value, list | tuple):
            items = self._hops(value) if setting.kind is Hop else [self._value(item, setting) for item in value]
            return Bracketed("[", items, "]") if isinstance(value, list) else call("tuple", Bracketed("[", items, "]"))
        if isinstance(value, Enum):
            return f"{self._name(type(value))}.{value.name}"
        if isinstance(value, str):
            return self._text(value, setting)
        if dataclasses.is_dataclass(value):
            return call(
                self._name(type(value)), **{name: self._value(item, setting) for name, item in vars(value).items()}
            )
        if value is not None and not isinstance(value, int | float):
            self.notes.append(f"[{self._owner}]: the setting {setting.name} cannot be written as Python")
            return "None"
        return repr(value).replace("e+", "e") if value is None or abs(value) < float("inf") else f'float("{value}")'

    def _node(self, node: Node) -> Code:
        registry, function = (steps, build.step) if isinstance(node, StepDefinition) else (entries, build.entry)
        settings, self._owner = registry.settings_of(node), node.name
        self._in_grid = passwords_in_grid(settings)
        self._extension = {"EVAL": ".js", "ScriptValueMod": ".js", "UserDefinedJavaClass": ".java"}.get(
            node.type, ".txt"
        )
        if not settings.type_ids:
            self.notes.append(
                f"[{node.name}]: pykettle has no {settings.kind} {node.type}; its settings are left behind"
            )
        for tag in unrecognised_settings(node, type(settings)):
            self.notes.append(f"[{node.name}]: the setting <{tag}> is not recognised, and is left behind")
        written = self._settings(settings) if settings.type_ids else quoted(node.type)
        place = {"at": f"({node.x}, {node.y})"} if node.x or node.y else {}
        return call(self._name(function), quoted(node.name), written, **place, **self._stated(node, _GIVEN_OTHERWISE))

    def _hops(self, hops: Any) -> list[Code]:
        """Hops that follow on from each other become one chain. Their order stays, since it decides distribution."""
        runs: list[list[Hop]] = []
        for hop in hops:
            if runs and hop.enabled and runs[-1][-1].enabled and runs[-1][-1].target == hop.source:
                runs[-1].append(hop)
            else:
                runs.append([hop])
        return [
            call(f"*{self._name(build.chain)}", quoted(run[0].source), *(quoted(hop.target) for hop in run))
            if len(run) > 1
            else self._settings(run[0])
            for run in runs
        ]

    def _text(self, text: str, setting: Setting) -> Code:
        if setting.variables and setting.kind is not str:
            return call(self._name(build.variable), quoted(text))
        if setting.is_list and text in self._in_grid:
            return self._password(text, self._in_grid[text], setting)
        if setting.role in ("sql", "script") and _holds_password(text):
            self.notes.append(f"[{self._owner}]: its {setting.role} seems to hold a password, which is left as it is")
        if setting.role in ("sql", "script") and (len(text) > _LONGEST_INLINE or "\n" in text.strip()):
            extension = ".sql" if setting.role == "sql" else self._extension
            name = _unique(
                f"{self._definition.path.name}.d/{_slug(self._owner).lower()}", extension, self.side_files, text
            )
            return call(self._name(build.text_of), "__file__", quoted(name))
        if (
            setting.role not in ("sql", "script")
            and (found := _PASSWORD_INSIDE.search(text))
            and not unresolved(found[2])
        ):
            password = laid_out(self._password(found[2], f"{self._owner} password", setting))
            parts = (quoted(text[: found.start(2)]), password, laid_out(self._text(text[found.end(2) :], setting)))
            return " + ".join(part for part in parts if part != '""')
        return quoted(text)

    def _password(self, stored: str, purpose: str, setting: Setting) -> Code:
        """Outside a password's own setting the text is data, which a later step may expect to be encrypted still."""
        password = decrypt(stored) if setting.role == "password" else stored
        if unresolved(password) or not password:
            return quoted(password)
        letters = re.sub(r"[^A-Z0-9_]", "", _slug(purpose).upper()).strip("_")
        letters += "_SECRET" * (letters in ("PWD", "OLDPWD"))  # a shell sets those
        name = _unique(
            letters if letters[:1].isalpha() else f"PASSWORD_{letters}".strip("_"), "", self.secrets, password
        )
        is_checked_when_used = setting.variables or setting.role == "password" or setting.owner is Parameter
        return call(self._name(build.secret), quoted(name), **{} if is_checked_when_used else {"required": "True"})


def _holds_password(code: str) -> bool:
    return bool(passwords_in_code(code) or any(not unresolved(each[2]) for each in _PASSWORD_INSIDE.finditer(code)))


def _slug(text: str) -> str:
    return re.sub(r"\W+", "_", text).strip("_")[:60] or "text"


def _unique(stem: str, extension: str, taken: dict[str, str], content: str) -> str:
    """Files `content` under a name that holds nothing else."""
    name, number = stem + extension, 1
    while taken.setdefault(name, content) != content:
        number += 1
        name = f"{stem}_{number}{extension}"
    return name


def _import_lines(module: str, names: list[str]) -> list[str]:
    """In isort's order: constants, classes, functions; and each alias on a line of its own."""
    names = sorted(names, key=lambda name: (not name.isupper(), name[0].islower(), name.lower()))
    plain = [name for name in names if " as " not in name]
    groups = sorted(
        [plain] * bool(plain) + [[name] for name in names if " as " in name], key=lambda group: names.index(group[0])
    )
    lines = [f"from {module} import {', '.join(group)}" for group in groups]
    return [
        line if len(line) <= 88 else "\n".join([f"from {module} import (", *(f"    {name}," for name in group), ")"])
        for line, group in zip(lines, groups, strict=True)
    ]
