"""Expressions, but for those that name a member or make an object, which are in members.py."""

import json
from collections.abc import Callable

from tree_sitter import Node

from pykettle.scripting.java.library.catalog import by_key
from pykettle.scripting.java.translator import members, operators
from pykettle.scripting.java.translator.literals import literal
from pykettle.scripting.java.translator.overloads import array_of
from pykettle.scripting.java.translator.scope import Scope
from pykettle.scripting.java.translator.syntax import CompileError, children, part, text
from pykettle.scripting.java.translator.values import Value, array_class, assigned, cast, default_of
from pykettle.scripting.java.types import BOOLEAN, INT, VOID, ArrayType, JavaType, Primitive

_NOT_IN_JANINO = {"lambda_expression": "lambdas", "method_reference": "method references"}


def expression(node: Node, scope: Scope) -> Value:
    if translate := _TRANSLATIONS.get(node.type):
        return translate(node, scope)
    if value := literal(node):
        return value
    raise CompileError(node, f"Kettle's compiler does not know {_NOT_IN_JANINO.get(node.type, 'this syntax')}")


def expect(node: Node, type: JavaType, scope: Scope) -> Value:
    """An expression as a variable of this type takes it."""
    if node.type == "array_initializer" and isinstance(type, ArrayType):
        return Value(array_of(type, [expect(item, type.element, scope).code for item in children(node)]), type)
    value = expression(node, scope)
    return _or_fail(assigned(value, type), node, f"{value.type.name} cannot be taken as {type.name}")


def _or_fail(value: Value | None, node: Node, message: str) -> Value:
    if value is None:
        raise CompileError(node, message)
    return value


def _misapplied(node: Node, operator: str, result: Value | None, *operands: Value) -> Value:
    return _or_fail(result, node, f"{operator} does not apply to {' and '.join(each.type.name for each in operands)}")


def _binary(node: Node, scope: Scope) -> Value:
    chain = []
    while node.type == "binary_expression":
        chain.append(node)
        node = part(node, "left")
    value = expression(node, scope)
    for link in reversed(chain):
        operator, right = part(link, "operator").type, expression(part(link, "right"), scope)
        value = _misapplied(link, operator, operators.binary(operator, value, right), value, right)
    return value


def _unary(node: Node, scope: Scope) -> Value:
    operator, value = part(node, "operator").type, expression(part(node, "operand"), scope)
    return _misapplied(node, operator, operators.unary(operator, value), value)


def _conditional(node: Node, scope: Scope) -> Value:
    condition = expect(part(node, "condition"), BOOLEAN, scope).code
    yes, no = expression(part(node, "consequence"), scope), expression(part(node, "alternative"), scope)
    return _misapplied(node, "?:", operators.conditional(condition, yes, no), yes, no)


def _cast(node: Node, scope: Scope) -> Value:
    value, type = expression(part(node, "value"), scope), scope.type(part(node, "type"))
    result = _or_fail(cast(value, type), node, f"{value.type.name} cannot be cast to {type.name}")
    return Value(f"({result.code})", type, result.constant, result.fresh)


def _instance_of(node: Node, scope: Scope) -> Value:
    value, type = expect(part(node, "left"), by_key("Object"), scope), scope.type(part(node, "right"))
    if isinstance(type, Primitive):
        raise CompileError(node, f"instanceof takes a class, not {type.name}")
    if isinstance(type, ArrayType):
        return Value(f"({value.code} instanceof {array_class(type)})", BOOLEAN)
    return Value(f"J.isInstance({value.code}, {type.code})", BOOLEAN)


def _variable(node: Node, scope: Scope) -> tuple[str, Value]:
    """Code that finds where a variable lies, and then the variable, which can be read and written at no more cost."""
    while node.type == "parenthesized_expression":
        node = children(node)[0]
    if node.type == "array_access":
        array = expression(part(node, "array"), scope)
        if not isinstance(array.type, ArrayType):
            raise CompileError(node, f"{array.type.name} is not an array")
        index, held, at = expect(part(node, "index"), INT, scope), scope.temporary(), scope.temporary()
        return f"{held} = {array.code}, {at} = inside({held}, {index.code}), ", Value(
            f"{held}[{at}]", array.type.element
        )
    variable = members.name(node, scope) if node.type in ("identifier", "field_access") else None
    owner, _, key = variable.code.rpartition(".") if variable else ("", "", "")
    if not variable or key == "length":
        raise CompileError(node, f"{text(node)[:40]} is not a variable")
    if "(" not in owner:
        return "", Value(variable.code, variable.type)
    held = scope.temporary()
    return f"{held} = {owner}, ", Value(f"{held}.{key}", variable.type)


def _element(node: Node, scope: Scope) -> Value:
    finding, element = _variable(node, scope)
    return Value(f"({finding}{element.code})", element.type)


def _assignment(node: Node, scope: Scope) -> Value:
    finding, variable = _variable(part(node, "left"), scope)
    if operator := part(node, "operator").type[:-1]:
        operand = expression(part(node, "right"), scope)
        value = _misapplied(node, f"{operator}=", operators.compound(operator, variable, operand), variable, operand)
    else:
        value = expect(part(node, "right"), variable.type, scope)
    return Value(f"({finding}{variable.code} = {value.code})", variable.type)


def _update(node: Node, scope: Scope) -> Value:
    finding, variable = _variable(children(node)[0], scope)
    is_prefix = not node.children[0].is_named
    operator = node.children[0 if is_prefix else -1].type
    result = operators.compound(operator[0], variable, Value("1", INT)) if operators.promoted(variable) else None
    stored = f"{variable.code} = {_misapplied(node, operator, result, variable).code}"
    if is_prefix:
        return Value(f"({finding}{stored})", variable.type)
    before = scope.temporary()
    return Value(f"({finding}{before} = {variable.code}, {stored}, {before})", variable.type)


def _new_array(node: Node, scope: Scope) -> Value:
    sizes = [expect(children(each)[-1], INT, scope).code for each in children(node, "dimensions_expr")]
    element = scope.type(part(node, "type"), next(iter(children(node, "dimensions")), None))
    if not sizes or element is VOID:
        return expect(part(node, "value"), element, scope)
    type = innermost = ArrayType(element)
    for _ in sizes[1:]:
        type = ArrayType(type)
    return Value(f"newArray({array_class(innermost)}, {default_of(element)}, {', '.join(sizes)})", type)


def _class_literal(node: Node, scope: Scope) -> Value:
    return Value(f"J.Class.named({json.dumps(scope.type(children(node)[0]).name)})", by_key("Class"))


_TRANSLATIONS: dict[str, Callable[[Node, Scope], Value]] = {
    "parenthesized_expression": lambda node, scope: expression(children(node)[0], scope),
    "binary_expression": _binary,
    "unary_expression": _unary,
    "ternary_expression": _conditional,
    "cast_expression": _cast,
    "instanceof_expression": _instance_of,
    "array_access": _element,
    "assignment_expression": _assignment,
    "update_expression": _update,
    "array_creation_expression": _new_array,
    "class_literal": _class_literal,
    # The modules call each other, so these are looked up when they are needed.
    **dict.fromkeys(("identifier", "field_access", "this"), lambda node, scope: members.name(node, scope)),
    "method_invocation": lambda node, scope: members.call(node, scope),
    "object_creation_expression": lambda node, scope: members.creation(node, scope),
}
