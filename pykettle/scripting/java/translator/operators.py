"""Java's operators. An int is a number kept to 32 bits, and a long a BigInt kept to 64."""

from dataclasses import replace

from pykettle.scripting.java.library.catalog import by_key
from pykettle.scripting.java.translator.values import (
    Value,
    as_number,
    as_text,
    assigned,
    boxed,
    cast,
    is_string,
    is_subtype,
    primitive_of,
    unboxed,
)
from pykettle.scripting.java.types import BOOLEAN, DOUBLE, FLOAT, INT, LONG, NULL, VOID, JavaType, Primitive

_COMPARISONS = {"<": "<", ">": ">", "<=": "<=", ">=": ">=", "==": "===", "!=": "!=="}
_BITWISE = ("&", "|", "^")
_FOR_BOOLEANS = {
    "&&": "({} && {})",
    "||": "({} || {})",
    "&": "!!({} & {})",
    "|": "!!({} | {})",
    "^": "({} !== {})",
    "==": "({} === {})",
    "!=": "({} !== {})",
}
_FOR_INTS = {"*": "Math.imul({a}, {b})", "/": "divide({a}, {b})", "%": "remainder({a}, {b})"}
_ARITHMETIC = {
    INT: "(({a} {operator} {b}) | 0)",
    LONG: "BigInt.asIntN(64, {a} {operator} {b})",
    FLOAT: "Math.fround({a} {operator} {b})",
    DOUBLE: "({a} {operator} {b})",
}
_JOINED = '("" + '


def promoted(*values: Value) -> Primitive | None:
    """The type in which Java computes with these: an int at the least. None unless all are numbers."""
    types = [primitive_of(value.type) or VOID for value in values]
    return max([INT, *types], key=lambda type: type.rank) if all(type.rank for type in types) else None


def _as(value: Value, type: Primitive) -> str:
    return as_number(unboxed(value), type).code


def unary(operator: str, value: Value) -> Value | None:
    """None, here and below, if the operator does not apply to these types."""
    if operator == "!":
        return Value(f"(!{unboxed(value).code})", BOOLEAN) if primitive_of(value.type) is BOOLEAN else None
    type = promoted(value)
    if not type or (operator == "~" and type not in (INT, LONG)):
        return None
    code = _as(value, type)
    return Value(
        code if operator == "+" else _ARITHMETIC[type].format(a="", operator=operator, b=code), type, value.constant
    )


def binary(operator: str, left: Value, right: Value) -> Value | None:
    if VOID in (left.type, right.type):
        return None
    if operator == "+" and (is_string(left.type) or is_string(right.type)):
        # One flat sum, so that a long text does not become deeply nested JavaScript.
        start = left.code[:-1] if left.joined else _JOINED + as_text(left)
        constant = left.constant and right.constant
        return Value(f"{start} + {as_text(right)})", by_key("String"), constant, fresh=not constant, joined=True)
    if operator in ("==", "!=") and not any(isinstance(each.type, Primitive) for each in (left, right)):
        same = _identical(left, right)
        return Value(same if operator == "==" else f"(!{same})", BOOLEAN)
    if primitive_of(left.type) is primitive_of(right.type) is BOOLEAN and operator in _FOR_BOOLEANS:
        return Value(f"({_FOR_BOOLEANS[operator].format(unboxed(left).code, unboxed(right).code)})", BOOLEAN)
    result = _numeric(operator, left, right)
    return result and replace(result, constant=left.constant and right.constant)


def _identical(left: Value, right: Value) -> str:
    """Java's == asks whether two objects are one, but a String, a Long or a Double is a plain value here."""
    types = (left.type, right.type)
    is_one_variable = left.code == right.code and "(" not in left.code
    if NULL not in types and not is_one_variable:
        if (left.fresh or right.fresh) and by_key("Boolean") not in types:
            return f"bothNull({left.code}, {right.code})"
        if left.type is right.type is by_key("Long"):
            return f"sameLong({left.code}, {right.code})"
    return f"({left.code} === {right.code})"


def _numeric(operator: str, left: Value, right: Value) -> Value | None:
    type = promoted(left, right)
    if not type or operator in ("&&", "||"):
        return None
    if operator in ("<<", ">>", ">>>"):
        return _shifted(operator, left, right) if type in (INT, LONG) else None
    if operator in _BITWISE and type not in (INT, LONG):
        return None
    a, b = _as(left, type), _as(right, type)
    if operator in _COMPARISONS:
        return Value(f"({a} {_COMPARISONS[operator]} {b})", BOOLEAN)
    form = _FOR_INTS[operator] if type is INT and operator in _FOR_INTS else _ARITHMETIC[type]
    return Value(form.format(a=a, operator=operator, b=b), type)


def _shifted(operator: str, left: Value, right: Value) -> Value:
    count = _as(right, INT)
    if promoted(left) is INT:
        return Value(_ARITHMETIC[INT].format(a=_as(left, INT), operator=operator, b=count), INT)
    bits = f"BigInt.asUintN(64, {_as(left, LONG)})" if operator == ">>>" else _as(left, LONG)
    return Value(_ARITHMETIC[LONG].format(a=bits, operator=operator[:2], b=f"BigInt({count} & 63)"), LONG)


def compound(operator: str, variable: Value, operand: Value) -> Value | None:
    """What `variable += operand` stores, which is cast to the variable's type."""
    result = binary(operator, variable, operand)
    if result and (type := primitive_of(variable.type)):
        result = cast(result, type)
    return result and assigned(result, variable.type)


def conditional(condition: str, yes: Value, no: Value) -> Value | None:
    type = _common_type(yes, no)
    first, second = cast(yes, type), cast(no, type)
    return first and second and Value(f"({condition} ? {first.code} : {second.code})", type)


def _common_type(a: Value, b: Value) -> JavaType:
    if a.type == b.type:
        return a.type
    if (primitive := primitive_of(a.type)) and primitive is primitive_of(b.type):
        return primitive
    if type := promoted(a, b):
        return type  # unlike javac, Kettle's compiler does not narrow a constant int to the other's char
    first, second = boxed(a).type, boxed(b).type
    return second if is_subtype(first, second) else first if is_subtype(second, first) else by_key("Object")
