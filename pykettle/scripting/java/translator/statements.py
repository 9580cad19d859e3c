"""Statements. Most are JavaScript's own, around translated expressions."""

import re
from collections.abc import Callable, Iterable

from tree_sitter import Node

from pykettle.scripting.java.library.catalog import by_key
from pykettle.scripting.java.translator import classes, expressions
from pykettle.scripting.java.translator.declarations import UserClass
from pykettle.scripting.java.translator.scope import Scope
from pykettle.scripting.java.translator.syntax import CompileError, children, has_modifier, javascript_name, part, text
from pykettle.scripting.java.translator.values import Value, cast, default_of, is_string, is_subtype, unboxed
from pykettle.scripting.java.types import BOOLEAN, INT, VOID, ArrayType, JavaClass

_LOOPS = ("for_statement", "enhanced_for_statement", "while_statement", "do_statement")
_EFFECTS = ("assignment_expression", "update_expression", "method_invocation", "object_creation_expression")


def sequence(nodes: Iterable[Node], scope: Scope) -> str:
    return "".join([statement(node, scope) for node in nodes])


def statement(node: Node, scope: Scope) -> str:
    if node.type == ";":
        return ";"
    if node.type not in _TRANSLATIONS:
        raise CompileError(node, "Kettle's compiler does not know this statement")
    return scope.mark(node) + _TRANSLATIONS[node.type](node, scope)


def _block(node: Node, scope: Scope) -> str:
    return f"{{{sequence(children(node), scope.block())}}}"


def _body(node: Node, name: str, scope: Scope, *jumps: str) -> str:
    return f"{{{statement(part(node, name), scope.block(*jumps))}}}"


def _condition(node: Node, scope: Scope) -> str:
    return expressions.expect(part(node, "condition"), BOOLEAN, scope).code


def _effect(node: Node, scope: Scope) -> str:
    if node.type not in _EFFECTS:
        raise CompileError(node, f"{text(node)[:40]} is not a statement")
    return expressions.expression(node, scope).code


def _declaration(node: Node, scope: Scope) -> str:
    declared = []
    for each in node.children_by_field_name("declarator"):
        name, start = part(each, "name"), each.child_by_field_name("value")
        type = scope.type(part(node, "type"), each.child_by_field_name("dimensions"))
        value = expressions.expect(start, type, scope) if start else Value(default_of(type), type)
        is_fresh = (
            value.fresh and len(re.findall(rf"\b{re.escape(text(name))}\s*\+?=(?!=)", text(node.parent or node))) == 1
        )
        variable = scope.declare(name, type, value.constant and has_modifier(node, "final"), is_fresh)
        declared.append(f"{variable} = {value.code}")
    # A variable declared under one case may be used under the next, which `let` forbids.
    in_switch = node.parent and node.parent.type == "switch_block_statement_group"
    return f"{'var' if in_switch else 'let'} {', '.join(declared)};"


def _if(node: Node, scope: Scope) -> str:
    branches = []
    rest: Node | None = node
    while rest and rest.type == "if_statement":
        branches.append(f"{scope.mark(rest)}if ({_condition(rest, scope)}) {_body(rest, 'consequence', scope)}")
        rest = rest.child_by_field_name("alternative")
    return " else ".join(branches + ([f"{{{statement(rest, scope.block())}}}"] if rest else []))


def _loop_body(node: Node, scope: Scope) -> str:
    return _body(node, "body", scope, "break", "continue")


def _while(node: Node, scope: Scope) -> str:
    return f"while ({_condition(node, scope)}) {_loop_body(node, scope)}"


def _do(node: Node, scope: Scope) -> str:
    return f"do {_loop_body(node, scope)}{scope.mark(part(node, 'condition'))} while ({_condition(node, scope)});"


def _for(node: Node, scope: Scope) -> str:
    scope, starts = scope.block(), node.children_by_field_name("init")
    if starts and starts[0].type == "local_variable_declaration":
        start = _declaration(starts[0], scope)
    else:
        start = ", ".join(_effect(each, scope) for each in starts) + ";"
    condition = _condition(node, scope) if node.child_by_field_name("condition") else ""
    steps = ", ".join(_effect(each, scope) for each in node.children_by_field_name("update"))
    return f"for ({start} {condition}; {steps}) {_loop_body(node, scope)}"


def _for_each(node: Node, scope: Scope) -> str:
    scope, source, item = scope.block(), expressions.expression(part(node, "value"), scope), scope.new_name("item")
    if isinstance(source.type, ArrayType):
        items, element = f"present({source.code})", Value(item, source.type.element)
    elif is_subtype(source.type, by_key("Iterable")):
        items, element = f"J.each({source.code})", Value(item, by_key("Object"))
    else:
        raise CompileError(node, f"{source.type.name} is neither an array nor Iterable")
    type = scope.type(part(node, "type"), node.child_by_field_name("dimensions"))
    if not (value := cast(element, type)):
        raise CompileError(node, f"{element.type.name} cannot be taken as {type.name}")
    variable = scope.declare(part(node, "name"), type)
    return f"for (const {item} of {items}) {{ let {variable} = {value.code}; {_loop_body(node, scope)}}}"


def _switch(node: Node, scope: Scope) -> str:
    subject, scope = unboxed(expressions.expression(part(node, "condition"), scope)), scope.block("break")
    is_enum = is_subtype(subject.type, by_key("Enum"))
    if not (is_enum or is_string(subject.type) or is_subtype(subject.type, INT)):
        raise CompileError(node, f"switch does not apply to {subject.type.name}")

    def label(node: Node) -> str:
        if not (cases := children(node)):
            return "default:"
        if is_enum and isinstance(subject.type, JavaClass) and subject.type.field(text(cases[0])):
            return f'case "{text(cases[0])}":'
        return f"case {expressions.expect(cases[0], subject.type if is_string(subject.type) else INT, scope).code}:"

    items = [item for group in children(part(node, "body")) for item in children(group)]
    if children(part(node, "body"), "switch_rule") or sum(text(item) == "default" for item in items) > 1:
        raise CompileError(node, "Kettle's compiler does not know this form of switch")
    body = "".join([label(item) if item.type == "switch_label" else statement(item, scope) for item in items])
    return f"switch (present({subject.code}){'.name' * is_enum}) {{{body}}}"


def _labelled(node: Node, scope: Scope) -> str:
    label, body = javascript_name(text(node.children[0])), node.children[-1]
    if f"break {label}_" in scope.jumps:
        raise CompileError(node, f"the label {text(node.children[0])} is used twice")
    inner = scope.block(f"break {label}_", *[f"continue {label}_"] * (body.type in _LOOPS))
    return f"{label}_: {statement(body, inner) if body.type in _LOOPS else '{' + statement(body, inner) + '}'}"


def _jump(node: Node, scope: Scope) -> str:
    jump = " ".join([node.children[0].type, *(f"{javascript_name(text(label))}_" for label in children(node))])
    if jump not in scope.jumps:
        raise CompileError(node, f"{text(node)} has nowhere to go")
    return f"{jump};"


def _return(node: Node, scope: Scope) -> str:
    results, type = children(node), scope.function.returns
    if bool(results) == (type is VOID):
        raise CompileError(node, f"this method returns {type.name}")
    return f"return {expressions.expect(results[0], type, scope).code};" if results else scope.function.bare_return


def _throw(node: Node, scope: Scope) -> str:
    return f"throw present({expressions.expect(children(node)[0], by_key('Throwable'), scope).code});"


def _try(node: Node, scope: Scope) -> str:
    inner, opening, closing = scope.block(), "", ""
    for resource in children(node.child_by_field_name("resources")):
        type = inner.class_at(part(resource, "type"))
        value = expressions.expect(part(resource, "value"), type, inner)
        variable = inner.declare(part(resource, "name"), type)
        opening += f"{scope.mark(resource)}const {variable} = {value.code}; try {{"
        closing = f"}} finally {{ {variable}?.$close(); }}{closing}"
    code = f"try {{{opening}{statement(part(node, 'body'), inner)}{closing}}}"
    if clauses := children(node, "catch_clause"):
        error = scope.new_name("error")
        handlers = " else ".join([_handler(clause, error, scope.block()) for clause in clauses])
        code += f" catch ({error}) {{ {error} = J.Throwable.caught({error}); {handlers} else throw {error}; }}"
    return f"{code} finally {{{''.join(sequence(children(each), scope) for each in children(node, 'finally_clause'))}}}"


def _handler(clause: Node, error: str, scope: Scope) -> str:
    parameter = children(clause)[0]
    types = [scope.class_at(each) for each in children(children(parameter, "catch_type")[0])]
    common = next((cls for cls in types[0].ancestors if all(cls in other.ancestors for other in types)), types[0])
    variable = scope.declare(part(parameter, "name"), common)
    test = " || ".join(f"{error} instanceof {type.code}" for type in types)
    return f"if ({test}) {{ let {variable} = {error}; {statement(part(clause, 'body'), scope)}}}"


def _assert(node: Node, scope: Scope) -> str:
    """Kettle's compiler always checks these."""
    condition, *details = children(node)
    message = f"J.text({expressions.expect(details[0], by_key('Object'), scope).code})" if details else "null"
    return f"if (!{expressions.expect(condition, BOOLEAN, scope).code}) throw new J.AssertionError({message});"


def _local_class(node: Node, scope: Scope) -> str:
    name, place = text(part(node, "name")), scope.block()
    scope.types[name] = place.types[name] = cls = UserClass(
        f"{scope.cls and scope.cls.name}${name}", node, place, is_local=True
    )
    return classes.definitions([cls])


_TRANSLATIONS: dict[str, Callable[[Node, Scope], str]] = {
    "block": _block,
    "expression_statement": lambda node, scope: f"{_effect(children(node)[0], scope)};",
    "local_variable_declaration": _declaration,
    "if_statement": _if,
    "while_statement": _while,
    "do_statement": _do,
    "for_statement": _for,
    "enhanced_for_statement": _for_each,
    "switch_expression": _switch,
    "labeled_statement": _labelled,
    "break_statement": _jump,
    "continue_statement": _jump,
    "return_statement": _return,
    "throw_statement": _throw,
    "try_statement": _try,
    "try_with_resources_statement": _try,
    "assert_statement": _assert,
    "synchronized_statement": lambda node, scope: statement(part(node, "body"), scope),
    "class_declaration": _local_class,
}


def may_run_off(node: Node) -> bool:
    """Whether control can plainly reach the end of a statement. Where that takes more analysis, it says no."""
    while node.type == "if_statement" and (otherwise := node.child_by_field_name("alternative")):
        if may_run_off(part(node, "consequence")):
            return True
        node = otherwise
    if node.type == "block":
        return all(map(may_run_off, children(node)[-1:]))
    if node.type.startswith("try"):
        ends = [part(node, "body"), *(part(clause, "body") for clause in children(node, "catch_clause"))]
        return any(map(may_run_off, ends)) and all(
            may_run_off(children(each)[0]) for each in children(node, "finally_clause")
        )
    if node.type in ("while_statement", "for_statement"):
        condition = node.child_by_field_name("condition")
        return condition is not None and text(condition).strip("() ") != "true"
    return node.type in ("if_statement", "expression_statement", "local_variable_declaration", "enhanced_for_statement")
