"""Finds a step's or an entry's class by its type id, importing only what a file uses."""

import importlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from pykettle.engine.component import Component
from pykettle.engine.entry import Entry, MissingEntry
from pykettle.engine.step import MissingStep, Step
from pykettle.model.definition import Node

C = TypeVar("C", bound=Component)
_PACKAGE = Path(__file__).parent.parent


class Registry(Generic[C]):
    def __init__(self, folder: str, missing: type[C]) -> None:
        self._folder, self._missing = folder, missing
        self._classes: dict[str, type[C]] = {}
        self._settings: WeakKeyDictionary[Node, C] = WeakKeyDictionary()

    def register(self, cls: type[C], type_ids: tuple[str, ...]) -> None:
        if taken := cls.declared.keys() & {*dir(self._missing), *self._missing.run_state}:
            raise TypeError(f"{cls.__name__}: the engine uses the name {taken.pop()!r}; call the setting otherwise")
        cls.type_ids = type_ids
        self._classes.update(dict.fromkeys(map(str.lower, type_ids), cls))

    def find(self, type_id: str) -> type[C] | None:
        key = type_id.lower()
        if key not in self._classes:
            if module := _modules(self._folder, self._missing.kind).get(key):
                importlib.import_module(module)
            elif plugin := _plugins(self._folder).get(key):
                self._classes[key] = plugin()
        return self._classes.get(key)

    def all(self) -> list[type[C]]:
        type_ids = [*_modules(self._folder, self._missing.kind), *_plugins(self._folder)]
        return list(dict.fromkeys(filter(None, map(self.find, type_ids))))

    def settings_of(self, node: Node) -> C:
        """A node's settings, read once however often it runs."""
        if isinstance(node.settings, Component):
            return node.settings  # type: ignore[return-value]
        if node not in self._settings:
            self._settings[node] = (self.find(node.type) or self._missing).from_xml(node.settings)
        return self._settings[node]


@cache
def _modules(folder: str, decorator: str) -> dict[str, str]:
    """Each built-in type id's module. Reading the decorators costs 5 ms; importing the modules, a second."""
    modules = {}
    for path in (_PACKAGE / folder).rglob("*.py"):
        for arguments in re.findall(rf"\n@{decorator}\((.*)\)".encode(), path.read_bytes()):
            module = ".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts)
            modules.update(dict.fromkeys(re.findall('"(.*?)"', arguments.decode().lower()), module))
    return modules


@cache
def _plugins(folder: str) -> dict[str, Callable[[], type]]:
    from importlib.metadata import entry_points

    return {point.name.lower(): point.load for point in entry_points(group=f"pykettle.{folder}")}


steps = Registry[Step]("steps", MissingStep)
entries = Registry[Entry]("entries", MissingEntry)
S = TypeVar("S", bound=Step)
E = TypeVar("E", bound=Entry)


def step(*type_ids: str) -> Callable[[type[S]], type[S]]:
    """Makes a class the step with these type ids, the first being the current one. Keep it on one line."""

    def register(cls: type[S]) -> type[S]:
        steps.register(cls, type_ids)
        return cls

    return register


def entry(*type_ids: str) -> Callable[[type[E]], type[E]]:
    """The same for a job entry."""

    def register(cls: type[E]) -> type[E]:
        entries.register(cls, type_ids)
        return cls

    return register
