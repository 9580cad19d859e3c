"""What scripts use, read from their text: the names that they can see, and what pykettle must refuse."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache

from tree_sitter import Node

from pykettle.scripting.java.library import catalog
from pykettle.scripting.java.types import JavaClass
from pykettle.scripting.javascript.syntax import LITERALS, Syntax, part

_ROOTS = ("Packages", "java", "javax", "org", "com", "edu", "net")
_QUALIFIED = re.compile(r"(?:[a-z_]\w*\.){2,}[A-Z]\w*")
_E4X = "E4X (XML in JavaScript)"
_LACKING = dict.fromkeys(("XML", "XMLList", "Namespace", "QName"), _E4X) | {
    name: f"Rhino's {name}" for name in ("JavaAdapter", "Continuation", "Script", "Iterator", "uneval")
}
# Syntax that the parser cannot read. It is sought only on the lines where the parser lost its way.
_UNPARSED = {
    r"[\w)\]]\.\.\w|\.@|\.\(|\w::\w|=\s*<\w|default\s+xml": _E4X,
    r"catch\s*\(\s*\w+\s+if\b": "Rhino's conditional catch",
    r"\[[^\]]*\bfor\b": "Rhino's array comprehensions",
}
_DYNAMIC = {"eval", "Function", "LoadScriptFile", "globalThis"}
_CONVERTING_OPERATORS = {"+", "-", "*", "/", "%", "<", ">", "<=", ">="}
_CONVERTING_FUNCTIONS = {
    *("Number", "String", "parseInt", "parseFloat", "isNaN", "abs", "ceil", "floor", "num2str", "str2num", "str2date"),
    *("upper", "lower", "trim", "ltrim", "rtrim", "lpad", "rpad", "substr", "replace", "indexOf", "isEmpty", "dateAdd"),
}
# Scripts treat these as JavaScript's own values too, so a method that Java lacks says nothing.
_OPEN_CLASSES = ("java.lang.Object", "java.lang.String", "java.util.Date", "org.pentaho.di.compatibility.Value")


class Survey:
    """The scripts of one step or entry, which share their variables."""

    def __init__(self, scripts: tuple[str, ...]) -> None:
        self._trees = [Syntax(script) for script in scripts]

    @cached_property
    def names(self) -> set[str]:
        kinds = ("identifier", "shorthand_property_identifier")
        return {tree.text(node) for tree in self._trees for node in tree.of_type(*kinds)}

    @cached_property
    def is_dynamic(self) -> bool:
        """Whether it may reach a variable that it does not name."""
        return bool(self.names & _DYNAMIC) or any(
            tree.root.has_error or any(tree.of_type("this")) for tree in self._trees
        )

    @cached_property
    def uses_row(self) -> bool:
        return bool(self.names & {"row", "createRowCopy", "LoadScriptFile"})

    @cached_property
    def may_change_row(self) -> bool:
        """Whether it does more with `row` than read its cells."""
        uses = (node for tree in self._trees for node in tree.of_type("identifier") if tree.text(node) == "row")
        return not all(map(_is_read_of_cell, uses))

    @cached_property
    def used_as_objects(self) -> set[str]:
        """A field is an object, but most uses take only its value. These names have another, which might tell."""
        return {
            tree.text(node)
            for tree in self._trees
            for node in tree.of_type("identifier", "shorthand_property_identifier")
            if not self._takes_value(tree, node)
        }

    def _takes_value(self, tree: Syntax, name: Node) -> bool:
        use = name.parent or name
        if use.type == "binary_expression":
            operator, sides = part(use, "operator").type, {part(use, "left").type, part(use, "right").type}
            return operator in _CONVERTING_OPERATORS or (operator in ("==", "!=") and bool(sides & LITERALS))
        if not (outer := use.parent):
            return False
        if use.type == "arguments" and outer.type == "call_expression":
            return (function := tree.text(_callee(outer))) in _CONVERTING_FUNCTIONS and function not in self._assigned
        return use.type == "member_expression" and outer.type in ("call_expression", "binary_expression")

    @cached_property
    def puts_rows(self) -> bool:
        return any(re.search(rb"\b(putRow|getOutputRowMeta)\b", tree.source) for tree in self._trees)

    @cached_property
    def connections(self) -> set[str]:
        """Those that it names outright."""
        return {
            tree.text(first)[1:-1]
            for tree in self._trees
            for call in tree.of_type("call_expression")
            if tree.text(_callee(call)).endswith(("fireToDB", ".findDatabase"))
            for first in part(call, "arguments").named_children[:1]
            if first.type == "string"
        }

    def refusals(self, given: Mapping[str, str]) -> list[str]:
        """`given` are the variables that Kettle provides, each with its Java class."""
        found = [f"the Java package {name}" for name in self._imported_packages if not catalog.is_package(name)]
        for tree in self._trees:
            found += self._lacking_syntax(tree)
            for node in tree.of_type("member_expression", "call_expression", "new_expression"):
                found += self._lacking_java(tree, node, given)
        return list(dict.fromkeys(found))

    @cached_property
    def _assigned(self) -> dict[str, list[tuple[Syntax, Node | None]]]:
        """What each name is ever given; None where the text does not tell."""
        values: dict[str, list[tuple[Syntax, Node | None]]] = defaultdict(list)
        for tree in self._trees:
            for node in tree.of_type("variable_declarator", "assignment_expression", "function_declaration"):
                target = node.child_by_field_name("name") or node.child_by_field_name("left")
                value = node.child_by_field_name("value") or node.child_by_field_name("right")
                values[tree.text(target)].append((tree, value))
            for node in tree.of_type("formal_parameters", "for_in_statement", "catch_clause"):
                for name in node.named_children:
                    if name.type == "identifier":
                        values[tree.text(name)].append((tree, None))
        return dict(values)

    def _lacking_syntax(self, tree: Syntax) -> Iterator[str]:
        for node in tree.of_type("call_expression", "new_expression"):
            name = tree.text(_callee(node))
            if name in _LACKING and name not in self._assigned:
                yield _LACKING[name]
        if any(tree.of_type("jsx_element", "jsx_self_closing_element")):
            yield _E4X
        lines = tree.source.split(b"\n")
        for node in tree.of_type("ERROR"):
            line = lines[node.start_point[0]].decode()
            yield from (feature for pattern, feature in _UNPARSED.items() if re.search(pattern, line))

    def _lacking_java(self, tree: Syntax, node: Node, given: Mapping[str, str]) -> Iterator[str]:
        if node.type == "member_expression":
            if _QUALIFIED.fullmatch(name := self._qualified_name(tree, node)) and not catalog.find(name):
                yield f"the Java class {name}"
        elif (callee := _callee(node)).type == "member_expression":
            owner, method = self._class_of(tree, part(callee, "object"), given), tree.text(part(callee, "property"))
            if owner and owner.name not in _OPEN_CLASSES and not (owner.has_member(method) or owner.nested(method)):
                yield f"the Java method {owner.name}.{method}"

    @cached_property
    def _imported_packages(self) -> list[str]:
        return [
            name
            for tree in self._trees
            for call in tree.of_type("call_expression", "new_expression")
            if tree.text(_callee(call)) in ("importPackage", "JavaImporter")
            for argument in part(call, "arguments").named_children
            if (name := self._qualified_name(tree, argument)) and not _QUALIFIED.fullmatch(name)
        ]

    def _qualified_name(self, tree: Syntax, node: Node) -> str:
        """The Java name that a chain such as Packages.java.util.Date spells, if it is one."""
        names = []
        while node.type == "member_expression":
            names.append(tree.text(part(node, "property")))
            node = part(node, "object")
        if (root := tree.text(node)) not in _ROOTS or root in self._assigned:
            return ""
        return ".".join([root, *reversed(names)]).removeprefix("Packages.")

    def _class_of(self, tree: Syntax, node: Node, given: Mapping[str, str], depth: int = 0) -> JavaClass | None:
        """The Java class that an expression is, or is an instance of, where the text leaves no doubt."""
        if depth > 8:
            return None
        if node.type == "identifier":
            values = self._assigned.get(name := tree.text(node), [])
            if len(values) == 1 and (value := values[0][1]):
                return self._class_of(values[0][0], value, given, depth + 1)
            return catalog.find(given[name]) if name in given and not values else None
        if node.type == "member_expression":
            return catalog.find(self._qualified_name(tree, node))
        if node.type not in ("call_expression", "new_expression"):
            return None
        callee = _callee(node)
        if (made := self._class_of(tree, callee, given, depth + 1)) or callee.type != "member_expression":
            return made
        owner = self._class_of(tree, part(callee, "object"), given, depth + 1)
        results = {member.type for member in owner.methods(tree.text(part(callee, "property")))} if owner else set()
        result = results.pop() if len(results) == 1 else None
        return result if isinstance(result, JavaClass) and _is_final(result) else None


@lru_cache(maxsize=256)
def survey(*scripts: str) -> Survey:
    return Survey(scripts)


def _is_final(cls: JavaClass) -> bool:
    return not any(cls in other.ancestors[1:] for other in catalog.catalog().by_key.values())


def _callee(call: Node) -> Node:
    return call.child_by_field_name("function") or part(call, "constructor")


def _is_read_of_cell(name: Node) -> bool:
    cell = name.parent
    if not cell or cell.type != "subscript_expression" or not cell.parent:
        return False
    return cell.parent.type != "update_expression" and not (
        "assignment" in cell.parent.type and part(cell.parent, "left") == cell
    )
