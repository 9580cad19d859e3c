"""Rewrites a script so that V8 does what Rhino did. Every line stays where it was. `$rhino` is runtime/rhino.js."""

import json
from dataclasses import dataclass
from functools import lru_cache

from tree_sitter import Node

from pykettle.scripting.javascript.syntax import LITERALS, RESERVED, Syntax, line_of, part

_COMPARISONS = {"==": "$rhino.equal(", "!=": "$rhino.unequal(", "===": "$rhino.same(", "!==": "$rhino.unsame("}
_NAMES = {"identifier", "shorthand_property_identifier_pattern"}


@dataclass(frozen=True)
class Rewritten:
    """A script as a function that may be called for row after row, with its variables global and lasting."""

    function: str
    variables: list[str]  # those that it declares
    suspect_line: int  # where the parser lost its way, or 0; V8 does not tell the line of a syntax error


@lru_cache(maxsize=512)
def rewrite(script: str, name: str, gives_value: bool = False) -> Rewritten:
    """With `gives_value`, the function returns the value of the last expression statement that it ran."""
    syntax = Syntax(script)
    faults = (node for node, outside in syntax.nodes if node.is_error or (outside and node.type == "return_statement"))
    fault = next(faults, None) or (_first_missing(syntax.root) if syntax.root.has_error else None)
    if fault:  # leave the verdict to V8
        text = f"{_Rewriter(syntax, hoists=False).text()}\n//# sourceURL={source_name(name)}"
        return Rewritten(f"() => $rhino.evaluate({json.dumps(text)})", [], line_of(fault))
    rewriter = _Rewriter(syntax, hoists=True, gives_value=gives_value)
    body = rewriter.text()
    exports = "".join(f"this.{function} = {function}; " for function in rewriter.functions)
    return Rewritten(f"() => {{ let $value; {exports}{body}\n; return $value; }}", rewriter.variables, 0)


def source_name(name: str) -> str:
    """What V8's stacks call a user's script."""
    return f"script:{name.encode(errors='replace').hex()}"


def global_name(name: str) -> str:
    return f"${name}" if name in RESERVED else name


def _first_missing(node: Node) -> Node:
    while broken := next((child for child in node.children if child.has_error), None):
        node = broken
    return node


class _Rewriter:
    """Each `_on_TYPE` edits the nodes of that type. `top` says that a node lies outside all functions."""

    def __init__(self, syntax: Syntax, hoists: bool, gives_value: bool = False) -> None:
        self._syntax, self._hoists, self._gives_value = syntax, hoists, gives_value
        self._edits: list[tuple[int, int, int, str]] = []
        self.variables: list[str] = []
        self.functions: list[str] = []

    def text(self) -> str:
        for node, outside in self._syntax.nodes:
            if edit := getattr(self, f"_on_{node.type}", None):
                edit(node, outside and self._hoists)
        source, at = self._syntax.source, 0
        pieces: list[str] = []
        for start, _, end, text in sorted(self._edits):
            pieces += source[at:start].decode(), text
            at = max(at, end)
        return "".join([*pieces, source[at:].decode()])

    def _replace(self, span: Node | tuple[int, int], text: str) -> None:
        start, end = span.byte_range if isinstance(span, Node) else span
        self._edits.append((start, len(self._edits) + 1, end, text))

    def _surround(self, node: Node, before: str, after: str) -> None:
        self._replace((node.start_byte, node.start_byte), before)
        while code := _code_in(node.children):  # a node may end in a comment
            node = code[-1]
        self._edits.append((node.end_byte, -len(self._edits), node.end_byte, after))  # inner ones close first

    def _declare(self, target: Node) -> None:
        if target.type in _NAMES:
            self.variables.append(global_name(self._syntax.text(target)))
        for child in target.named_children:
            self._declare(child)

    def _on_variable_declaration(self, node: Node, top: bool) -> None:
        """`var a = 1, b` becomes `void 0, a = 1, b`."""
        if top:
            self._replace(node.children[0], "void 0,")
            if node.children[-1].type != ";":  # or a bracket on the next line would continue it
                self._surround(node, "", ";")
            for declarator in node.named_children:
                if declarator.type == "variable_declarator":
                    self._declare(part(declarator, "name"))

    def _on_lexical_declaration(self, node: Node, top: bool) -> None:
        if node.children[0].type == "const" or node.parent == self._syntax.root:
            self._on_variable_declaration(node, top)

    def _on_function_declaration(self, node: Node, top: bool) -> None:
        name = global_name(self._syntax.text(part(node, "name")))
        if top and node.parent == self._syntax.root:
            self.functions.append(name)
        elif top:  # one in a block is defined when it is reached
            self._surround(node, f"this.{name} = ", ";")

    def _on_for_in_statement(self, node: Node, top: bool) -> None:
        if each := self._syntax.each_after.get(node.start_byte):
            self._replace(each, "")
            self._replace(part(node, "operator"), "of")
            self._surround(part(node, "right"), " $rhino.values((", "))")
        elif part(node, "operator").type == "in":
            self._surround(part(node, "right"), " $rhino.keyed((", "))")
        if top and part(node, "kind").type == "var":
            self._replace(part(node, "kind"), "")
            self._declare(part(node, "left"))

    def _on_expression_statement(self, node: Node, top: bool) -> None:
        expression = node.named_children[0]
        if self._syntax.text(expression)[1:-1] == "use strict":
            self._replace(expression, "0")
        elif top and self._gives_value:
            self._surround(expression, "$value = (", ")")

    def _on_binary_expression(self, node: Node, top: bool) -> None:
        operator, sides = part(node, "operator"), [part(node, "left"), part(node, "right")]
        kinds = {side.type for side in sides}
        if operator.type in _COMPARISONS and not kinds & LITERALS:  # two Java objects are equal by what they hold
            self._surround(node, f" {_COMPARISONS[operator.type]}", ")")
            self._replace(operator, ",")
        elif operator.type == "+" and "string" in kinds:
            for side in sides:
                if side.type in ("call_expression", "subscript_expression"):
                    self._surround(side, " $rhino.primitive(", ")")

    def _on_assignment_expression(self, node: Node, top: bool) -> None:
        """See runtime/key_order.js."""
        if (target := part(node, "left")).type == "subscript_expression" and not target.has_error:
            opening, closing = (next(each for each in target.children if each.type == sign) for sign in "[]")
            self._surround(target, " $rhino.storing(", "")
            self._replace(opening, ", (")
            self._replace(closing, "))[$rhino.lastKey]")

    def _on_object(self, node: Node, top: bool) -> None:
        keys = [
            self._syntax.text(part(pair, "key")).strip("'\"") for pair in node.named_children if pair.type == "pair"
        ]
        if any(map(str.isdigit, keys)):
            self._surround(node, " $rhino.literal(", f", {json.dumps(keys)})")

    def _on_catch_clause(self, node: Node, top: bool) -> None:
        if (parameter := part(node, "parameter")).type == "identifier":
            name = global_name(self._syntax.text(parameter))
            self._replace(part(node, "body").children[0], f"{{ {name} = $rhino.caught({name});")

    def _on_throw_statement(self, node: Node, top: bool) -> None:
        for value in _code_in(node.named_children):
            self._surround(value, " $rhino.thrown((", "))")

    def _on_call_expression(self, node: Node, top: bool) -> None:
        function, arguments = part(node, "function"), _code_in(part(node, "arguments").named_children)
        if top and self._syntax.text(function) == "eval" and not _has_own_scope(node):
            self._replace(function, "$rhino.evaluate")  # so that what it declares is global
        method = self._syntax.text(function.child_by_field_name("property"))
        flags = self._syntax.text(arguments[2]) if method == "replace" and len(arguments) == 3 else ""
        if flags[1:-1] in ("g", "i", "gi", "ig"):
            self._surround(arguments[0], "$rhino.flagged(", f", {flags})")

    def _on_identifier(self, node: Node, top: bool) -> None:
        if (name := self._syntax.text(node)) in RESERVED:
            self._replace(node, global_name(name))

    def _on_property_identifier(self, node: Node, top: bool) -> None:
        """Rhino's strings have no replaceAll. Many scripts add their own, which reads a regular expression."""
        if self._syntax.text(node) == "replaceAll":
            self._replace(node, "replaceAll$")


def _code_in(nodes: list[Node]) -> list[Node]:
    return [node for node in nodes if not node.is_extra]


def _has_own_scope(node: Node) -> bool:
    while node.parent and node.type not in ("with_statement", "catch_clause"):
        node = node.parent
    return node.parent is not None
