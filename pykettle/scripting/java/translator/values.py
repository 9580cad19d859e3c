"""A translated expression, and Java's conversions between types."""

from dataclasses import dataclass, replace

from pykettle.scripting.java.library.catalog import by_key
from pykettle.scripting.java.types import (
    BOOLEAN,
    BYTE,
    CHAR,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    NULL,
    PRIMITIVES,
    SHORT,
    VOID,
    ArrayType,
    JavaClass,
    JavaType,
    Primitive,
)

_OWN_BOXES = {LONG: "bigint", DOUBLE: "number", BOOLEAN: "boolean"}  # boxed, these stay JavaScript's own values
_NARROWED = {BYTE: "({} << 24 >> 24)", SHORT: "({} << 16 >> 16)", CHAR: "({} & 65535)"}


@dataclass(frozen=True)
class Value:
    code: str  # JavaScript that can stand before a dot or beside any operator
    type: JavaType
    constant: bool = False  # the compiler knows it, so an int may stand for a byte, a short or a char
    fresh: bool = False  # an object that no other expression gives, so == finds it equal to none
    joined: bool = False  # the code is a sum of strings in parentheses, to which more can be added


def default_of(type: JavaType) -> str:
    return {LONG: "0n", BOOLEAN: "false"}.get(type, "0") if isinstance(type, Primitive) else "null"


def is_string(type: JavaType) -> bool:
    return type is by_key("String")


def primitive_of(type: JavaType) -> Primitive | None:
    """A primitive type itself, or the one that a class wraps."""
    if isinstance(type, Primitive):
        return None if type is VOID else type
    return next((each for each in PRIMITIVES.values() if each.box and by_key(each.box) is type), None)


def is_subtype(type: JavaType, target: JavaType) -> bool:
    """Java's subtyping, in which a narrower number is a subtype of a wider."""
    if type == target:
        return type is not VOID
    if isinstance(type, Primitive) or isinstance(target, Primitive):
        return (
            isinstance(type, Primitive)
            and isinstance(target, Primitive)
            and 0 < type.rank < target.rank
            and target is not CHAR
        )
    if type is NULL:
        return True
    if isinstance(type, JavaClass):
        return target in type.ancestors
    if isinstance(target, ArrayType):
        return not isinstance(type.element, Primitive) and is_subtype(type.element, target.element)
    return target in map(by_key, ("Object", "Serializable", "Cloneable"))


def boxed(value: Value) -> Value:
    if not isinstance(value.type, Primitive) or value.type is VOID:
        return value
    box = by_key(value.type.box)
    return Value(value.code if value.type in _OWN_BOXES else f"{box.code}.box({value.code})", box)


def unboxed(value: Value) -> Value:
    type = primitive_of(value.type)
    if type is None or type is value.type:
        return value
    return Value(f"present({value.code})" if type in _OWN_BOXES else f"{value.code}.value", type)


def as_number(value: Value, target: Primitive) -> Value:
    """A primitive as another, with the loss that Java's cast has."""
    code, source = value.code, value.type
    if source is target:
        return value
    if target is LONG:
        code = f"J.toLong({code})" if source in (FLOAT, DOUBLE) else f"{code}n" if code.isdigit() else f"BigInt({code})"
    elif target in (FLOAT, DOUBLE):
        code = f"Number({code})" if source is LONG else f"({code})"
        code = f"Math.fround({code})" if target is FLOAT else code
    else:
        if source in (LONG, FLOAT, DOUBLE):
            code = f"Number(BigInt.asIntN(32, {code}))" if source is LONG else f"J.toInt({code})"
        code = _NARROWED.get(target, "{}").format(code)
    return Value(code, target, value.constant)


def passed(value: Value, target: JavaType, boxing: bool = True) -> Value | None:
    """The value as an argument of this type, if it can be one."""
    if boxing and isinstance(value.type, Primitive) != isinstance(target, Primitive):
        value = unboxed(value) if isinstance(target, Primitive) else boxed(value)
    if not is_subtype(value.type, target):
        return None
    return as_number(value, target) if isinstance(target, Primitive) else replace(value, type=target)


def assigned(value: Value, target: JavaType) -> Value | None:
    """The same for a variable, which a constant int also fits if it is a narrower one."""
    narrow = primitive_of(target)
    if value.constant and narrow in _NARROWED and value.type in (INT, *_NARROWED):
        value = as_number(value, narrow)
    return passed(value, target)


def cast(value: Value, target: JavaType) -> Value | None:
    """None if no value of its type could be of the other."""
    if converted := passed(value, target):
        return converted
    source = value.type
    if isinstance(source, Primitive):
        is_numeric = isinstance(target, Primitive) and source.rank and target.rank
        return as_number(value, target) if isinstance(target, Primitive) and is_numeric else None
    if isinstance(target, Primitive):
        box = cast(value, by_key(target.box)) if target is not VOID else None
        return box and unboxed(box)
    if not (
        is_subtype(target, source)
        or any(isinstance(each, JavaClass) and each.is_interface for each in (source, target))
    ):
        return None
    if isinstance(target, ArrayType):
        return Value(f"castArray({value.code}, {array_class(target)})", target)
    if native := ("string" if is_string(target) else _OWN_BOXES.get(primitive_of(target) or VOID)):
        return Value(f'castNative({value.code}, "{native}", {target.code})', target, fresh=value.fresh)
    return Value(f"J.cast({value.code}, {target.code})", target)


def array_class(type: ArrayType) -> str:
    """JavaScript's class for it. Numbers have typed arrays."""
    is_numeric = isinstance(type.element, Primitive) and type.element.rank
    return f"ARRAYS.{type.element.name if is_numeric else 'other'}"


def as_text(value: Value) -> str:
    """JavaScript that + joins to a string as Java would."""
    if value.type is CHAR:
        return f"String.fromCharCode({value.code})"
    if value.type in (BYTE, SHORT, INT, LONG, BOOLEAN) or is_string(value.type):
        return value.code
    return f"J.text({boxed(value).code})"
