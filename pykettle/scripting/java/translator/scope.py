"""What a name means at a place in the source: a variable, a class, or something that pykettle lacks."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from tree_sitter import Node

from pykettle.errors import KettleError, Unsupported
from pykettle.scripting.java.library.catalog import by_key, catalog, find
from pykettle.scripting.java.translator.syntax import CompileError, children, javascript_name, line_of, part, text
from pykettle.scripting.java.translator.values import Value
from pykettle.scripting.java.types import PRIMITIVES, VOID, ArrayType, JavaClass, JavaType

if TYPE_CHECKING:
    from pykettle.scripting.java.translator.declarations import UserClass

_UNPROVIDED_IN_JAVA_LANG = re.compile(
    r"Runtime|Process(Builder)?|(Inheritable)?Thread(Local|Group)|ClassLoader|Package|Void|Appendable|Readable"
    r"|StackTraceElement|\w+Exception|\w+Error"
)
_QUALIFIED_CLASS = re.compile(r"(?:(?:javax?|org|com|net|sun)\.|[a-z]\w*\.[a-z]\w*\.)(?:[a-z]\w*\.)*[A-Z]\w*")


class Unit:
    """One source text, a class's tab or an expression, with its imports."""

    def __init__(
        self, title: str, imports: Iterable[Node], packages: Iterable[str], tabs: dict[str, "UserClass"]
    ) -> None:
        self.title, self.tabs = title, tabs
        self.singles: dict[str, str] = {}
        self.packages = ["java.lang", *packages]
        self.static_owners: list[tuple[str, str]] = []  # a class, and a member's name or *
        for node in imports:
            name = dotted(children(node)[0])
            owner, _, last = (f"{name}.*" if children(node, "asterisk") else name).rpartition(".")
            if node.children[1].type == "static":
                self.static_owners.append((owner, last))
            if last == "*":
                self.packages.append(owner)
            else:
                self.singles[last] = name

    def find_class(self, name: str) -> JavaClass | None:
        if name in self.singles:
            return find(self.singles[name])
        known = catalog().by_name
        candidates = [f"{package}.{name}" for package in self.packages]
        built_in = next((known[each] for each in candidates if each in known), None)
        return self.tabs.get(name) or built_in or next(filter(None, map(find, candidates)), None)

    def static_imports(self, member: str) -> Iterator[JavaClass]:
        return filter(None, (find(owner) for owner, name in self.static_owners if name in (member, "*")))

    def unknown(self, node: Node, name: str) -> KettleError:
        """Why a name means nothing: Kettle may have a class of that name, or else it would fail too."""
        first = name.partition(".")[0]
        owners = [owner for owner, member in self.static_owners if member in (first, "*")]
        if qualified := _QUALIFIED_CLASS.match(name):
            return self.lacking(node, f"class {qualified[0]}")
        if first in self.singles or owners:
            return self.lacking(node, f"member {owners[0]}.{first}" if owners else f"class {self.singles[first]}")
        for cls in catalog().by_name:
            if cls.endswith(f".{first}") and cls.startswith("java.") and all(map(_is_bundled, self.packages)):
                return CompileError(node, f"{first} is not imported; write {cls}")
        could_be_imported = len(self.packages) > 1 and re.match("[A-Z].*[a-z]|UR[LI]$", first)
        if could_be_imported or _UNPROVIDED_IN_JAVA_LANG.fullmatch(first):
            return self.lacking(node, f"class {first}")
        return CompileError(node, f"there is no variable, field or class {first!r}")

    def lacking(self, node: Node, what: str) -> Unsupported:
        return Unsupported(f"the Java {what} ({self.title}, line {line_of(node)})")


def _is_bundled(package: str) -> bool:
    return package.startswith(("java.lang", "org.pentaho."))


def dotted(node: Node) -> str:
    """A qualified name without its spaces and type arguments."""
    if node.type.endswith("identifier") and not node.named_child_count:
        return text(node)
    return ".".join(dotted(child) for child in children(node) if child.type != "type_arguments")


@dataclass
class Function:
    """A method, a constructor or an initialiser."""

    returns: JavaType = VOID
    bare_return: str = "return;"
    temporaries: list[str] = field(default_factory=list)

    def declaring(self, body: str) -> str:
        return f"let {', '.join(self.temporaries)}; {body}" if self.temporaries else body


@dataclass(frozen=True)
class Scope:
    unit: Unit
    cls: "UserClass | None" = None
    is_static: bool = True
    function: Function = field(default_factory=Function)
    variables: dict[str, Value] = field(default_factory=dict)  # those of `function`; the outer ones are cls.scope's
    types: dict[str, JavaType] = field(default_factory=dict)  # local classes and type variables
    jumps: frozenset[str] = frozenset()  # "break", "continue", and those with each label that encloses this place
    numbers: Iterator[int] = field(default_factory=itertools.count)

    def block(self, *jumps: str) -> "Scope":
        return replace(self, variables=dict(self.variables), types=dict(self.types), jumps=self.jumps.union(jumps))

    def outward(self) -> Iterator["Scope"]:
        """This place, then the place where its class is declared, and so on."""
        yield self
        if self.cls:
            yield from self.cls.scope.outward()

    def new_name(self, name: str) -> str:
        return f"{javascript_name(name)}_{next(self.numbers)}"

    def temporary(self) -> str:
        self.function.temporaries.append(name := self.new_name("held"))
        return name

    def declare(self, name: Node, type: JavaType, constant: bool = False, fresh: bool = False) -> str:
        if text(name) in self.variables or type is VOID:
            raise CompileError(name, f"the variable {text(name)} is {'void' if type is VOID else 'declared twice'}")
        self.variables[text(name)] = variable = Value(self.new_name(text(name)), type, constant, fresh)
        return variable.code

    def mark(self, node: Node) -> str:
        """Begins a line of JavaScript, and notes the user's line that it comes from."""
        return f"\n\0{self.unit.title}, line {line_of(node)}\0"

    def instance_of(self, cls: JavaClass, node: Node) -> Value:
        """The nearest `this` of that class: the method's own, or that of a class around it."""
        code = ""
        for place in self.outward():
            if not place.cls or place.is_static:
                break
            code = code or place.cls.this
            if cls in place.cls.ancestors:
                return Value(code, place.cls)
            code = "" if place.cls.is_local else f"{code}.{place.cls.outer_key}"
        raise CompileError(node, f"this needs an instance of {cls.name}, and the code is static")

    def find_class(self, name: str) -> JavaType | None:
        """By a simple name."""
        for place in self.outward():
            inherited = (each.nested(name) for each in place.cls.ancestors) if place.cls else ()
            if found := place.types.get(name) or next(filter(None, inherited), None):
                return found
        return self.unit.find_class(name)

    def type(self, node: Node, dimensions: Node | None = None) -> JavaType:
        """The type that a node spells. In `int a[]`, the dimensions follow the name."""
        if node.type == "array_type":
            type = self.type(part(node, "element"), part(node, "dimensions"))
        else:
            type = PRIMITIVES.get(text(node)) or self._class(node)
        for _ in range(text(dimensions).count("[") if dimensions else 0):
            type = ArrayType(type)
        return type

    def class_at(self, node: Node) -> JavaClass:
        if not isinstance(type := self.type(node), JavaClass):
            raise CompileError(node, f"{type.name} is not a class")
        return type

    def _class(self, node: Node) -> JavaType:
        first, *rest = dotted(node).split(".")
        found = self.find_class(first)
        while rest and not found:
            found = find(first := f"{first}.{rest.pop(0)}")
        if not found:
            raise self.unit.unknown(node, first)
        for name in rest:
            outer = found if isinstance(found, JavaClass) else by_key("Object")
            if not (found := outer.nested(name)):
                raise self.no_member(node, outer, "class", name)
        return found

    def no_member(self, node: Node, owner: JavaClass, kind: str, name: str) -> KettleError:
        """The library has only part of most classes, so what it lacks is refused. A user's class is known whole."""
        partial = [each for each in owner.ancestors if each.code.startswith("J.") and each is not by_key("Object")]
        if partial:
            return self.unit.lacking(node, f"{kind} {partial[0].name}.{name}")
        return CompileError(node, f"{owner.name} has no {kind} {name}")

    def with_type_variables(self, declaration: Node) -> "Scope":
        """Kettle's compiler takes each type variable as its bound."""
        inner = self.block()
        for parameter in children(declaration.child_by_field_name("type_parameters")):
            name, *bounds = children(parameter, "type_identifier", "type_bound")
            inner.types[text(name)] = self.type(children(bounds[0])[0]) if bounds else by_key("Object")
        return inner
