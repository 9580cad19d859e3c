"""Parses Rhino's JavaScript with a grammar that knows only the standard's."""

import re
from collections.abc import Iterator
from functools import cache

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

# Names to Rhino, keywords to V8. The script's variable `class` is V8's `$class`.
RESERVED = ("class", "enum", "export", "extends", "import", "super")
LITERALS = {"string", "number", "null", "undefined", "true", "false"}
FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")
_GAP = r"(?:\s|//.*+|/\*(?s:.*?)\*/)*+"
_FOR_EACH = re.compile(rf"\bfor\b(?={_GAP}(each){_GAP}\()".encode())
_INVISIBLE = re.compile("|".join("\u00ad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060").encode())
_RESERVED = re.compile(rf"\b(?:{'|'.join(RESERVED)})\b".encode())


class Syntax:
    """A script's tree.

    Whatever looks like one of Rhino's own words is masked, byte for byte, in the text that the parser reads. Only
    the tree then says whether it was code, and `text` reads the original, so strings and comments are not touched.
    """

    def __init__(self, script: str) -> None:
        self._parse(script.encode(errors="replace"))
        if _INVISIBLE.search(self.source):  # pasted from a web page; Rhino skips them, except in a literal
            literals = [range(*node.byte_range) for node in self.of_type("string", "regex", "template_string")]
            self._parse(_INVISIBLE.sub(lambda c: c[0] * any(c.start() in each for each in literals), self.source))

    def _parse(self, source: bytes) -> None:
        self.source = source
        masked = bytearray(_RESERVED.sub(lambda word: word[0].upper(), self.source))
        self.each_after: dict[int, tuple[int, int]] = {}  # where a `for` starts -> the span of its `each`
        for found in _FOR_EACH.finditer(self.source):
            self.each_after[found.start()] = found.span(1)
            masked[found.start(1) : found.end(1)] = b"    "
        self.root = Parser(_language()).parse(bytes(masked)).root_node
        self.nodes = list(self._walk())

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode() if node else ""

    def of_type(self, *types: str) -> Iterator[Node]:
        return (node for node, _ in self.nodes if node.type in types)

    def _walk(self) -> Iterator[tuple[Node, bool]]:
        """Every node in the order of the text, and whether it lies outside all functions."""
        stack = [(self.root, True)]
        while stack:
            node, outside = stack.pop()
            yield node, outside
            outside &= node.type not in FUNCTIONS
            stack += ((child, outside) for child in reversed(node.named_children))


def part(node: Node, name: str) -> Node:
    """A child that the grammar demands. In a broken tree the node itself stands in for it."""
    return node.child_by_field_name(name) or node


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


@cache
def _language() -> Language:
    return Language(tree_sitter_javascript.language())
