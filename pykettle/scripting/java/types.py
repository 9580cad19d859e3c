"""Java's types and members, as the translator and the library's catalog both describe them."""

from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Primitive:
    name: str
    box: str = ""  # the library's key for its wrapper class
    rank: int = 0  # a number widens to those of a higher rank


@dataclass(frozen=True)
class ArrayType:
    element: "JavaType"

    @property
    def name(self) -> str:
        return f"{self.element.name}[]"


@dataclass(frozen=True, eq=False)
class Member:
    """A field, a method, or a constructor, which is called `new`."""

    owner: "JavaClass"
    name: str
    key: str  # of its JavaScript property
    type: "JavaType"
    parameters: "tuple[JavaType, ...] | None"  # None for a field
    static: bool = False
    varargs: bool = False
    constant: bool = False


class JavaClass:
    def __init__(self, name: str, code: str, is_interface: bool = False) -> None:
        self.name, self.is_interface = name, is_interface
        self.code = code  # JavaScript for the class

    def __repr__(self) -> str:
        return self.name

    @cached_property
    def supertypes(self) -> "list[JavaClass]":
        """Its superclass, then its interfaces."""
        return []

    @cached_property
    def declared(self) -> list[Member]:
        return []

    def nested(self, name: str) -> "JavaClass | None":
        return None

    @cached_property
    def ancestors(self) -> "list[JavaClass]":
        """Itself and all above it, nearest first."""
        return list(dict.fromkeys([self, *(each for above in self.supertypes for each in above.ancestors)]))

    @property
    def constructors(self) -> list[Member]:
        return [member for member in self.declared if member.name == "new"]

    def field(self, name: str) -> Member | None:
        return next((member for member in self._named(name) if member.parameters is None), None)

    def methods(self, name: str) -> list[Member]:
        """Its own and those that it inherits without overriding."""
        found: dict[object, Member] = {}
        for member in self._named(name):
            if member.parameters is not None:
                found.setdefault(member.parameters, member)
        return list(found.values())

    def has_member(self, name: str) -> bool:
        return bool(self._named(name))

    def _named(self, name: str) -> list[Member]:
        return [member for each in self.ancestors for member in each.declared if member.name == name]


JavaType = Primitive | ArrayType | JavaClass

BOOLEAN = Primitive("boolean", "Boolean")
BYTE = Primitive("byte", "Byte", 1)
SHORT = Primitive("short", "Short", 2)
CHAR = Primitive("char", "Character", 2)
INT = Primitive("int", "Integer", 3)
LONG = Primitive("long", "Long", 4)
FLOAT = Primitive("float", "Float", 5)
DOUBLE = Primitive("double", "Double", 6)
VOID = Primitive("void")
PRIMITIVES = {each.name: each for each in (BOOLEAN, BYTE, SHORT, CHAR, INT, LONG, FLOAT, DOUBLE, VOID)}
NULL = JavaClass("null", "null")
# In the library's signatures: an array of any type, the element type of the first argument, and the receiver's type.
PLACEHOLDERS = {name: JavaClass(name, "") for name in ("Array", "Element", "This")}
ANY_ARRAY, ELEMENT, THIS = PLACEHOLDERS.values()
