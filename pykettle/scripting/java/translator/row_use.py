"""Whether a class's input rows may be left unfilled until a getter asks for a field.

Most classes read a few fields and pass the others on. Those others then never enter V8. That is safe if a row is
touched only by Kettle's own methods, and is gone before the next is read.
"""

from collections.abc import Iterator

from tree_sitter import Node

from pykettle.scripting.java.translator.syntax import children, part, text

_COPIERS = {"createOutputRow", "createResizedCopy", "resizeArray", "addValueData"}
_TAKERS = {"putRow", "putRowTo", "putError", "setValue", "getObject", "getString", "getInteger", "getLong", "isNull"}
_TAKERS |= {"getNumber", "getDouble", "getBigNumber", "getBigDecimal", "getBoolean", "getDate", "getTimestamp"}
_REPEATING = ("for_statement", "enhanced_for_statement", "while_statement", "do_statement", "class_body")


def leaves_rows_to_kettle(classes: list[Node]) -> bool:
    nodes = [node for cls in classes for node in _below(cls)]
    declared = {text(part(node, "name")) for node in nodes if node.type == "method_declaration"}
    reads = [node for node in nodes if _called(node) in ("getRow", "getRowImpl", "processRow")]
    if len(reads) != 1 or declared & {"getRow", *_COPIERS, *_TAKERS}:
        return False
    method = reads[0]
    while method.parent and method.type != "method_declaration" and method.type not in _REPEATING:
        method = method.parent
    if method.type != "method_declaration" or text(part(method, "name")) != "processRow":
        return False
    inside = list(_below(method))
    fields = {text(part(node, "name")) for node in set(nodes) - set(inside) if node.type == "variable_declarator"}
    rows, variables = reads, set[str]()
    while rows:
        row = rows.pop()
        if name := _stored_in(row):
            if name in fields or not any(
                node.type == "variable_declarator" and text(part(node, "name")) == name for node in inside
            ):
                return False
            if name not in variables:
                variables.add(name)
                rows += [node for node in inside if node.type == "identifier" and text(node) == name]
            if row.parent and row.parent.type == "assignment_expression":
                rows.append(row.parent)
        elif (call := _passed_to(row)) and _called(call) in _COPIERS:
            rows.append(call)
        elif row.parent and row.parent.type == "parenthesized_expression":
            rows.append(row.parent)
        elif not (_called(call) in _TAKERS if call else _is_harmless(row)):
            return False
    return not any(node.type == "class_body" for node in inside)


def _below(root: Node) -> Iterator[Node]:
    stack = [root]
    while stack:
        yield (node := stack.pop())
        stack += children(node)


def _called(node: Node) -> str:
    return text(part(node, "name")) if node.type == "method_invocation" else ""


def _is(node: Node, role: str) -> bool:
    return node.parent is not None and node.parent.child_by_field_name(role) == node


def _stored_in(row: Node) -> str:
    """The variable that takes it, as written."""
    if row.parent and row.parent.type == "variable_declarator" and _is(row, "value"):
        return text(part(row.parent, "name"))
    if row.parent and row.parent.type == "assignment_expression" and _is(row, "right"):
        return text(part(row.parent, "left"))
    return ""


def _passed_to(row: Node) -> Node | None:
    """The call that takes it as its row. As a later argument it would be a value to store."""
    if not row.parent or row.parent.type != "argument_list" or not (call := row.parent.parent):
        return None
    arguments = children(row.parent)
    is_stored = _called(call) == "setValue" and len(arguments) == 1  # as by Map.Entry
    return call if arguments.index(row) == _called(call).startswith("put") and not is_stored else None


def _is_harmless(row: Node) -> bool:
    """Whether it is only named, compared with null, or has one of its values set."""
    parent = row.parent
    if not parent or parent.type in ("variable_declarator", "assignment_expression", "expression_statement"):
        return True
    if parent.type == "binary_expression":
        return any(each.type == "null_literal" for each in children(parent)) and part(parent, "operator").type != "+"
    target = parent.parent
    is_set = target is not None and target.type == "assignment_expression" and part(target, "operator").type == "="
    return parent.type == "array_access" and is_set and _is(parent, "left")
