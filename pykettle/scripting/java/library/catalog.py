"""What the library offers, read from the signatures in its .js files without starting V8."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path

from pykettle.scripting.java.library import plugins
from pykettle.scripting.java.types import PLACEHOLDERS, PRIMITIVES, ArrayType, JavaClass, JavaType, Member

_FOLDER = Path(__file__).with_name("classes")
_DEFINITION = re.compile(r'^define\(\s*"([^"]+)",\s*class(?: extends J\.(\w+))?', re.MULTILINE)
_HEAD = re.compile(r"(interface )?(.+?)(?: as (\w+))?(?: implements (.+))?")
_MEMBER = re.compile(r'^  (static )?(?:get |\*)?"([^"]+)"(?:\(| =)', re.MULTILINE)
_SIGNATURE = re.compile(r"(?:(\S+) )?([\w$]+)(?:\((.*)\))?")


class LibraryClass(JavaClass):
    """A class whose supertypes and members are worked out when they are first asked for."""

    def __init__(self, part: str, header: str, parent_key: str | None, body: str) -> None:
        head, *self._constructors = header.split("; ")
        found = _HEAD.fullmatch(head)
        assert found, header
        self.names = found[2].split(" = ")
        self.key = found[3] or self.names[0].rpartition(".")[2]
        super().__init__(self.names[0], f"J.{self.key}", is_interface=bool(found[1]))
        self.part, self._parent_key, self._body = part, parent_key, body
        self._interface_keys = found[4].split(", ") if found[4] else []

    @cached_property
    def supertypes(self) -> list[JavaClass]:
        keys = [self._parent_key or "Object", *self._interface_keys]
        return [] if self.key == "Object" else [by_key(key) for key in keys]

    @cached_property
    def declared(self) -> list[Member]:
        written = [(text, bool(static)) for static, texts in _MEMBER.findall(self._body) for text in texts.split("; ")]
        written += [(text, False) for text in self._constructors]
        members = [member for text, static in written for member in self._members(text, static)]
        inherits = self._parent_key and not any(member.name == "new" for member in members)
        return members + (self.supertypes[0].constructors if inherits else [])

    def nested(self, name: str) -> JavaClass | None:
        return find(f"{self.name}.{name}")

    def _members(self, signature: str, static: bool) -> Iterator[Member]:
        found = _SIGNATURE.fullmatch(signature)
        assert found, signature
        name, key, returns = found[2].partition("$")[0], f"${found[2]}", by_name(found[1]) if found[1] else self
        if found[3] is None:
            yield Member(self, name, key, returns, None, static)
            return
        for names in _parameter_lists(found[3]):
            varargs = bool(names) and names[-1].endswith("...")
            yield Member(self, name, key, returns, tuple(map(by_name, names)), static, varargs)


def _parameter_lists(text: str) -> Iterator[tuple[str, ...]]:
    """`String|int, int?` stands for four lists."""
    parameters = text.split(", ") if text else []
    for count in range(len(parameters) + 1):
        if count == len(parameters) or parameters[count].endswith("?"):
            yield from itertools.product(*(each.rstrip("?").split("|") for each in parameters[:count]))


def _classes_in(part: str, source: str) -> Iterator[LibraryClass]:
    pieces = _DEFINITION.split(source)[1:]
    return map(partial(LibraryClass, part), pieces[::3], pieces[1::3], pieces[2::3])


@dataclass
class Catalog:
    by_key: dict[str, LibraryClass] = field(default_factory=dict)
    by_name: dict[str, LibraryClass] = field(default_factory=dict)

    def add(self, part: str, source: str) -> None:
        for cls in _classes_in(part, source):
            self.by_key[cls.key] = cls
            self.by_name.update(dict.fromkeys(cls.names, cls))


@cache
def catalog() -> Catalog:
    found = Catalog()
    for path in sorted(_FOLDER.rglob("*.js")):
        found.add(path.relative_to(_FOLDER).with_suffix("").as_posix(), path.read_text("utf-8"))
    return found


def find(name: str) -> JavaClass | None:
    """The class with this full name, which may be a plugin's."""
    return catalog().by_name.get(name) or _plugged_in(name)


@lru_cache(maxsize=1024)
def _plugged_in(name: str) -> JavaClass | None:
    if not (source := plugins.source(None, name)):
        return None
    (cls,) = _classes_in("", source)
    cls.code = f'J.find("{name}")'
    return cls


def is_package(name: str) -> bool:
    return any(each.startswith(f"{name}.") for each in [*catalog().by_name, *plugins.installed()])


def by_key(key: str) -> JavaClass:
    """The class that the library's own code calls `J.key`."""
    return catalog().by_key[key]


def by_name(name: str) -> JavaType:
    """The type that a signature names."""
    if name.endswith(("[]", "...")):
        return ArrayType(by_name(name[:-2] if name.endswith("]") else name[:-3]))
    return PRIMITIVES.get(name) or PLACEHOLDERS.get(name) or by_key(name)


def index(component: object) -> dict[str, dict[str, str]]:
    """For core.js: each key's part, and each name's key."""
    return {
        "parts": {key: cls.part for key, cls in catalog().by_key.items()},
        "keys": {name: cls.key for name, cls in catalog().by_name.items()},
    }
