"""Choosing among the methods or constructors of one name, as Java does."""

from collections.abc import Sequence
from dataclasses import dataclass

from pykettle.scripting.java.translator.values import Value, array_class, is_subtype, passed
from pykettle.scripting.java.types import ANY_ARRAY, ELEMENT, NULL, ArrayType, JavaType, Member


@dataclass(frozen=True)
class Call:
    member: Member
    arguments: list[str]
    types: list[JavaType]  # that the arguments were taken as


def choose(candidates: Sequence[Member], arguments: Sequence[Value]) -> Call | None:
    """The most specific of those that fit without boxing; else with it; else with a variable number of arguments."""
    for boxing, spread in ((False, False), (True, False), (True, True)):
        calls = [call for member in candidates if (call := _fitted(member, arguments, boxing, spread))]
        if calls:
            return next((call for call in calls if all(_is_as_specific(call, other) for other in calls)), calls[0])
    return None


def _is_as_specific(call: Call, other: Call) -> bool:
    return all(map(is_subtype, call.types, other.types))


def _fitted(member: Member, arguments: Sequence[Value], boxing: bool, spread: bool) -> Call | None:
    types = list(member.parameters or ())
    rest = types.pop() if spread and member.varargs else None
    fixed = len(types)
    if isinstance(rest, ArrayType):
        types += [rest.element] * (len(arguments) - fixed)
    if len(types) != len(arguments):
        return None
    types = [_filled_in(type, value.type, arguments[0].type) for type, value in zip(types, arguments, strict=True)]
    codes = []
    for value, type in zip(arguments, types, strict=True):
        if not (converted := passed(value, type, boxing)):
            return None
        codes.append(converted.code)
    if isinstance(rest, ArrayType):
        codes[fixed:] = [array_of(rest, codes[fixed:])]
    return Call(member, codes, types)


def _filled_in(parameter: JavaType, argument: JavaType, first: JavaType) -> JavaType:
    if parameter is ANY_ARRAY and (isinstance(argument, ArrayType) or argument is NULL):
        return argument
    return first.element if parameter is ELEMENT and isinstance(first, ArrayType) else parameter


def array_of(type: ArrayType, items: Sequence[str]) -> str:
    written = f"[{', '.join(items)}]"
    return written if array_class(type).endswith("other") else f"{array_class(type)}.from({written})"
