"""A step's classes, or one expression, as a program that runtime/program.js can start."""

import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache

from pykettle.errors import KettleError, Unsupported
from pykettle.scripting.java.library.catalog import by_key, by_name
from pykettle.scripting.java.translator import classes, expressions, members
from pykettle.scripting.java.translator.declarations import UserClass
from pykettle.scripting.java.translator.row_use import leaves_rows_to_kettle
from pykettle.scripting.java.translator.scope import Scope, Unit, dotted
from pykettle.scripting.java.translator.syntax import DEEPEST, children, parse, part
from pykettle.scripting.java.translator.values import Value

_HELPERS = "ARRAYS, bothNull, castArray, castNative, divide, inside, newArray, present, ready, remainder, sameLong"
_KETTLE_PACKAGES = [
    f"org.pentaho.di.{package}"
    for package in ("trans.steps.userdefinedjavaclass", "trans.step", "core.row", "core", "core.exception")
]


@dataclass(frozen=True)
class Program:
    source: str
    places: list[str]  # for each line of it, the user's class and line that it comes from
    reads_on_demand: bool = False  # see row_use.py

    @classmethod
    def of(cls, body: str) -> "Program":
        marked = f'"use strict"; (({{ J, BigInt, Math, Number, Reflect, String, {_HELPERS} }}) => {{ {body}\n}})'
        places = [""]
        for line in marked.split("\n")[1:]:
            places.append(line.split("\0")[1] if "\0" in line else places[-1])
        return cls(re.sub("\0.*?\0", "", marked), places)

    def place_in(self, stack: str) -> str:
        """Where the user's code was, by a stack of V8's."""
        found = re.search(r"\bjava-program:(\d+)", stack)
        return self.places[int(found[1]) - 1] if found else ""


@contextmanager
def _about(title: str) -> Iterator[None]:
    try:
        yield
    except Unsupported:
        raise
    except KettleError as error:
        raise KettleError(f"{title}, {error}") from None
    except RecursionError:  # the tree's depth is limited, but classes can also extend one another at length
        raise Unsupported(f"Java nested more than {DEEPEST} levels deep ({title})") from None


@lru_cache(maxsize=128)
def translate_classes(sources: tuple[tuple[str, str], ...]) -> Program:
    """From names and class bodies, the last being the step's own. The program gives that class and its constructor."""
    tabs: dict[str, UserClass] = {}
    numbers, code = itertools.count(), ""
    for position, (name, source) in enumerate(sources, 1):
        title, is_last = "class " + re.sub(r"[\0\n]", " ", name), position == len(sources)
        with _about(title):
            imports, node = parse(source, "class Wrapper {", "}")
            scope = Scope(Unit(title, imports, _KETTLE_PACKAGES, tabs), numbers=numbers)
            tabs[name] = cls = UserClass(name, node, scope, by_key("TransformClassBase") if is_last else None)
            code += classes.definitions([cls])
            if is_last:
                if not any(method.owner is cls and method.key == "$processRow" for method in cls.methods("processRow")):
                    raise KettleError("it has no method processRow(StepMetaInterface, StepDataInterface)")
                code += f"\nreturn () => {members.construction(cls, [], node, scope)};"
    return replace(Program.of(code), reads_on_demand=leaves_rows_to_kettle([cls.node for cls in tabs.values()]))


@lru_cache(maxsize=1024)
def translate_expression(title: str, source: str, parameters: tuple[tuple[str, str, bool], ...]) -> Program:
    """Parameters have a name, a type as the library writes it, and whether each value is an object of its own."""
    title = re.sub(r"[\0\n]", " ", title)
    with _about(title):
        imports, wrapper = parse(source, "class Wrapper { Object value = (", "); }")
        fields = children(part(wrapper, "body"))
        declarators = fields[0].children_by_field_name("declarator")
        node = part(declarators[0], "value")
        if len(fields) > 1 or len(declarators) > 1 or node.type != "parenthesized_expression":
            raise KettleError("line 1: a closing parenthesis has no opening one")
        scope = Scope(Unit(title, imports, (), {}))
        given = [(name, Value(scope.new_name(name), by_name(type), fresh=fresh)) for name, type, fresh in parameters]
        scope.variables.update(reversed(given))
        result = f"{scope.mark(node)}return {expressions.expect(node, by_key('Object'), scope).code};"
        return Program.of(
            f"return ({', '.join(value.code for _, value in given)}) => {{{scope.function.declaring(result)}}};"
        )


def classes_named(title: str, source: str) -> None:
    """Raises Unsupported for a missing class that an expression names. It needs no types, as translating does."""
    imports, wrapper = parse(source, "class Wrapper { Object value = (", "); }")
    scope, stack = Scope(Unit(title, imports, (), {})), [wrapper]
    while stack:
        node = stack.pop()
        stack += children(node)
        qualifier = node.child_by_field_name("object") if node.type == "method_invocation" else None
        if node.type == "object_creation_expression":
            scope.type(part(node, "type"))
        elif qualifier and re.fullmatch(r"(\w+\.){2,}[A-Z]\w*[a-z]\w*", dotted(qualifier)):
            scope.type(qualifier)
