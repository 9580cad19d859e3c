"""Java classes that other packages supply in Python, under the entry point group `pykettle.java`.

An entry point's name is the Java class's. Its public methods, with their annotations, become that class's.
"""

import inspect
import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache
from types import NoneType, UnionType
from typing import Any, get_args, get_type_hints

from pykettle.engine.component import Component
from pykettle.errors import KettleError, Unsupported, explain

_EPOCH, _MILLI = datetime(1970, 1, 1, tzinfo=UTC), timedelta(milliseconds=1)
# By annotation: the Java type, and the same for `X | None`.
_TYPES: dict[object, tuple[str, str]] = {
    str: ("String", "String"),
    int: ("long", "Long"),
    float: ("double", "Double"),
    bool: ("boolean", "Boolean"),
    bytes: ("byte[]", "byte[]"),
    Decimal: ("BigDecimal", "BigDecimal"),
    datetime: ("Date", "Date"),
    list[str]: ("String[]", "String[]"),
    NoneType: ("void", "void"),
}
_FROM_V8: dict[str, Callable[[Any], Any]] = {
    "double": float,
    "BigDecimal": Decimal,
    "Date": lambda millis: _EPOCH + millis * _MILLI,
}
_TO_V8: dict[str, Callable[[Any], Any]] = {
    "long": str,
    "double": lambda number: json.dumps(number),
    "BigDecimal": str,
    "Date": lambda time: (time.astimezone(UTC) - _EPOCH) // _MILLI,
}


@cache
def installed() -> dict[str, Callable[[], type]]:
    from importlib.metadata import entry_points

    return {point.name: point.load for point in entry_points(group="pykettle.java")}


def key_of(name: str) -> str:
    return name.replace(".", "_")


def source(component: Component | None, name: str) -> str | None:
    """The class as the library would define it."""
    if name not in installed():
        return None
    cls = installed()[name]()
    members = "".join(_members(name, cls))
    parameters, _ = _signature(name, cls, "__init__") if "__init__" in vars(cls) else ([], "")
    header = f"{name} as {key_of(name)}; new({', '.join(parameters)})"
    constructor = f'constructor(...given) {{ this.handle = call("{name}", null, "__init__", given); }}'
    return f'define("{header}", class {{\n  {constructor}\n{members}}});'


def _members(name: str, cls: type) -> Iterator[str]:
    for member, value in inspect.getmembers(cls):
        if member.startswith("_"):
            continue
        if type(value) in (str, bool, float, int):
            written = json.dumps(value) + "n" * (type(value) is int)
            yield f'  static "{_TYPES[type(value)][0]} {member}" = {written};\n'
        elif inspect.isroutine(value):
            parameters, returns = _signature(name, cls, member)
            static, handle = ("static ", "null") if _is_static(cls, member) else ("", "this.handle")
            body = f'return call("{name}", {handle}, "{member}", given, "{returns}");'
            yield f'  {static}"{returns} {member}({", ".join(parameters)})"(...given) {{ {body} }}\n'


def _is_static(cls: type, method: str) -> bool:
    return isinstance(inspect.getattr_static(cls, method), staticmethod | classmethod)


@cache
def _signature(name: str, cls: type, method: str) -> tuple[list[str], str]:
    """A method's parameters and result in the library's notation."""
    function = getattr(cls, method)
    hints = get_type_hints(function)

    def java_type(annotation: object) -> str:
        choices = get_args(annotation) if isinstance(annotation, UnionType) else (annotation,)
        kinds = [kind for kind in choices if kind is not NoneType] or [NoneType]
        if len(kinds) > 1 or kinds[0] not in _TYPES:
            raise KettleError(f"the plugin for {name}: Java has no type for the annotation {annotation} in {method}")
        return _TYPES[kinds[0]][NoneType in choices]

    parameters = list(inspect.signature(function).parameters.values())[not _is_static(cls, method) :]
    written = [java_type(hints.get(each.name)) + "?" * (each.default is not each.empty) for each in parameters]
    return written, java_type(hints.get("return", NoneType))


class Instances(list[object]):
    """The plugins' objects that one job's or transformation's scripts have made."""

    def __init__(self, scope: object) -> None:
        super().__init__()


def call(component: Component, name: str, handle: int | None, method: str, given: list[Any]) -> Any:
    cls, instances = installed()[name](), component.scope.service(Instances)
    has_signature = method != "__init__" or method in vars(cls)
    parameters, returns = _signature(name, cls, method) if has_signature else ([], "")
    values = [_converted(_FROM_V8, type, value) for type, value in zip(parameters, given, strict=False)]
    try:
        if method == "__init__":
            instances.append(made := cls(*values))
            return next(at for at in reversed(range(len(instances))) if instances[at] is made)
        return _converted(_TO_V8, returns, getattr(cls if handle is None else instances[handle], method)(*values))
    except Unsupported:
        raise
    except Exception as error:
        raise KettleError(explain(error)) from error


def _converted(conversions: dict[str, Callable[[Any], Any]], type: str, value: Any) -> Any:
    type = type.rstrip("?")
    convert = conversions.get(type) or conversions.get(type.lower())
    return convert(value) if convert and value is not None else value
