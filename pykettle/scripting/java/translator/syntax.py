"""Parsing, and reading the tree."""

import re
from functools import cache

import tree_sitter_java
from tree_sitter import Language, Node, Parser

from pykettle.errors import KettleError, Unsupported

DEEPEST = 150
LONGEST = 1_000_000  # characters in one class or expression
_LINKS_IN_A_LEVEL = 10  # a + b + c and else-if chains are translated by a loop, so they may be longer
_IMPORTS = re.compile(r"(?:(?:\s|//[^\n]*+|/\*.*?\*/)*+import\s[\w\s.$*]*+;)*+", re.DOTALL)


class CompileError(KettleError):
    """What Kettle's compiler rejects too."""

    def __init__(self, node: Node, message: str) -> None:
        super().__init__(f"line {line_of(node)}: {message}")


def parse(source: str, opening: str, closing: str) -> tuple[list[Node], Node]:
    """A source's imports, and the one class that `opening` and `closing` make of the rest. Lines stay as they are."""
    if len(source) > LONGEST:
        raise Unsupported(f"Java source of more than {LONGEST:,} characters")
    source = re.sub(r"\r\n?", "\n", source)
    start = imports.end() if (imports := _IMPORTS.match(source)) else 0
    wrapped = f"{source[:start]}{opening}{source[start:]}\n{closing}"
    root = Parser(_language()).parse(wrapped.encode(errors="replace")).root_node
    _check(root, source.rstrip().count("\n") + 1)
    *imported, declaration = children(root)
    if stray := [node for node in imported if node.type != "import_declaration"]:
        raise KettleError(f"line {stray[0].end_point[0] + 1}: a closing brace has no opening one")
    return imported, declaration


def _check(root: Node, last_line: int) -> None:
    """Refuses what is nested too deeply for the translator's recursion, and reports the first syntax error."""
    if root.has_error:
        fault = root
        while inner := next((child for child in fault.children if child.has_error), None):
            fault = inner
        near = text(fault).strip().partition("\n")[0][:40]
        is_ours = near.startswith("class Wrapper") or line_of(fault) > last_line
        what = f": {fault.type!r} is missing" if fault.is_missing else "" if is_ours else f" near {near!r}"
        raise KettleError(f"line {last_line if is_ours else line_of(fault)}: syntax error{what}")
    stack = [(root, 0)]
    while stack:
        node, depth = stack.pop()
        if depth > DEEPEST * _LINKS_IN_A_LEVEL:
            raise Unsupported(f"Java nested more than {DEEPEST} levels deep (line {line_of(node)})")
        link = node.child_by_field_name(
            {"binary_expression": "left", "if_statement": "alternative"}.get(node.type, "-")
        )
        for child in node.named_children:
            is_link = child == link and child.type == node.type
            stack.append((child, depth + (1 if is_link else _LINKS_IN_A_LEVEL)))


@cache
def _language() -> Language:
    return Language(tree_sitter_java.language())


def text(node: Node) -> str:
    return (node.text or b"").decode()


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def children(node: Node | None, *types: str) -> list[Node]:
    """The named children but for comments; or those of these types."""
    named = node.named_children if node else []
    return [child for child in named if (child.type in types if types else not child.type.endswith("comment"))]


def part(node: Node, name: str) -> Node:
    """A child that the grammar demands."""
    found = node.child_by_field_name(name)
    if found is None:
        raise CompileError(node, "Kettle's compiler does not know this syntax")
    return found


def has_modifier(declaration: Node, word: str) -> bool:
    return any(each.type == word for modifiers in children(declaration, "modifiers") for each in modifiers.children)


def javascript_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", lambda sign: f"${ord(sign[0]):x}", name)
