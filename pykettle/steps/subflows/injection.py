"""Changing any step's settings by the injection keys that it declares."""

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any, TypeVar

from lxml import etree

from pykettle.errors import KettleError
from pykettle.model.settings import Setting, Settings
from pykettle.model.xml import Element, parse_xml

S = TypeVar("S", bound=Settings)
Column = Sequence[str | None]  # a value for each line of a grid; any other setting takes the first


def injection_keys(owner: type[Settings], above: tuple[type, ...] = ()) -> set[str]:
    keys: set[str] = set()
    for declared in owner.declared.values():
        keys.update(declared.inject)
        if declared.is_group and declared.kind not in above:
            keys |= injection_keys(declared.kind, (*above, owner))
    return keys


def injected(settings: S, columns: Mapping[str, Column], constants: Mapping[str, str], clears_grids: bool) -> S:
    """A grid grows to the length of its columns, and a constant goes into each line. An empty value changes nothing."""
    changes: dict[str, Any] = {}
    for name, declared in settings.declared.items():
        own = {*declared.inject} if not (declared.is_group and declared.is_list) else set()
        inner = injection_keys(declared.kind) if declared.is_group else set()
        if not (keys := (own | inner) & {*columns, *constants}):
            continue
        value = getattr(settings, name)
        if declared.is_list:
            count = max((len(columns[key]) for key in keys if key in columns), default=0)
            lines = [] if clears_grids and count else value
            lines = lines + [_new_line(declared)] * (max(count, 1) - len(lines))
            changes[name] = [
                _changed(declared, line, {key: column[at : at + 1] for key, column in columns.items()}, constants)
                for at, line in enumerate(lines)
            ]
        elif declared.is_group and not own & keys:
            changes[name] = injected(value or declared.kind(), columns, constants, clears_grids)
        else:
            changes[name] = _changed(declared, value, columns, constants)
    return settings.with_(**changes)


def _new_line(declared: Setting) -> Any:
    return declared.kind() if declared.is_group else declared.from_text(None)


def _changed(declared: Setting, value: Any, columns: Mapping[str, Column], constants: Mapping[str, str]) -> Any:
    if declared.is_group and declared.is_list:
        return injected(value, columns, constants, False)
    for key in declared.inject:
        if text := constants.get(key) or next(iter(columns.get(key, ())), None):
            value = _value_of(declared, key, text)
    return value


def _value_of(declared: Setting, key: str, text: str) -> Any:
    if declared.is_group:  # such as the condition of Filter rows
        return declared.kind.from_xml(parse_xml(text.encode(), f"the value for {key}"))
    if declared.variables and ("$" in text or "%%" in text or declared.kind is str):
        return text
    if declared.kind is bool:
        return text.upper() in ("Y", "YES", "TRUE")
    if declared.choices and text.lower() not in declared.choices:  # Java's name for the choice, or its number
        for number, choice in enumerate(declared.choices.values()):
            if text.upper() in (str(number), getattr(choice, "name", None)):
                return choice
    if declared.kind is int and not text.strip().removeprefix("-").removesuffix(".0").isdecimal():
        raise KettleError(f"{key} takes a whole number, not {text!r}")
    return declared.from_text(text.removesuffix(".0") if declared.kind is int else text)


def write_changes(element: Element, new: Settings, old: Settings | None) -> None:
    """Puts into a step's XML the settings in which `new` differs from `old`, which was read from it."""
    for name, declared in new.declared.items():
        value, before = getattr(new, name), getattr(old, name) if old else declared.default
        if value is before or value == before:
            continue
        if not declared.paths:
            raise KettleError(f"the injected setting {name} cannot be written to a file")
        items, befores = (value, before) if declared.is_list else ([value], [before])
        path = declared.paths[0].lower()
        found = element.findall(path)
        for surplus in found[len(items) :] if declared.is_list else ():
            surplus.getparent().remove(surplus)  # type: ignore[union-attr]
        for at, item in enumerate(items):
            target = found[at] if at < len(found) else _added(element, path)
            if isinstance(item, Settings):
                write_changes(target, item, befores[at] if at < min(len(befores), len(found)) else None)
            else:
                target.text = _as_text(item)


def _added(element: Element, path: str) -> Element:
    above, _, tag = path.rpartition("/")
    parent = element.find(above or ".")
    return etree.SubElement(_added(element, above) if parent is None else parent, tag)


def _as_text(value: Any) -> str | None:
    if isinstance(value, bool):
        return "NY"[value]
    return None if value is None else str(value.value if isinstance(value, Enum) else value)
