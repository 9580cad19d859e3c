"""Reads a JSONPath, with the conditions of its filters."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import Any

import polars as pl

from pykettle.errors import KettleError
from pykettle.steps.documents import json_text
from pykettle.steps.documents.json_path import (
    MISSING,
    Descent,
    Filter,
    Items,
    JsonPath,
    Members,
    Nodes,
    Nothing,
    Selector,
    Wildcard,
    select_all,
)
from pykettle.values.regex import Pattern, java_regex

Operand = Callable[[Any, Any], Any]  # from a node and its document
_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_OPERATOR = r"(?i)===|!==|==|!=|<=|>=|=~|<|>|(?:nin|in|subsetof|anyof|noneof|contains|all|size|empty)\b"
_NUMBERS = (int, float, Decimal)


def compile_path(text: str) -> JsonPath:
    text = text.strip()
    reader = _Reader(text if text.startswith(("$", "@")) else f"$.{text}")
    try:
        path, function = reader.path(name=r"[^.\[( ]+")
    except RecursionError:
        raise reader.fault("it is nested too deeply") from None
    if reader.at < len(reader.text):
        raise reader.fault("write a name that holds a space as ['my name']" if reader.take(" ") else "")
    return (Nothing(),) if function else path


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def take(self, pattern: str) -> str:
        found = re.compile(pattern).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def need(self, pattern: str) -> str:
        if not (found := self.take(pattern)):
            raise self.fault()
        return found

    def fault(self, advice: str = "") -> KettleError:
        return KettleError(f"the path {self.text} is not valid at character {self.at + 1}{advice and ': '}{advice}")

    def path(self, name: str) -> tuple[JsonPath, str]:
        """Its selectors, and the function that it ends in."""
        self.need("[$@]")
        selectors: list[Selector] = []
        while (dots := self.take(r"\.\.?")) or self.text.startswith("[", self.at):
            if function := self.take(r"\w+\([^()]*\)"):
                return tuple(selectors), function.partition("(")[0]
            selector = self._selector(name)
            if dots == "..":
                selectors.append(Descent({Items: (list,), Wildcard: (dict, list)}.get(type(selector), (dict,))))
            selectors.append(selector)
        return tuple(selectors), ""

    def _selector(self, name: str) -> Selector:
        if self.take(r"\*|\[\s*\*\s*\]"):
            return Wildcard()
        if names := self.take(rf"\[\s*(?:(?:{_STRING})[\s,]*)+\]"):
            return Members(tuple(map(_unquoted, re.findall(_STRING, names))))
        if positions := self.take(r"\[\s*-?\d+(?:\s*,\s*-?\d+)*\s*\]"):
            return Items(tuple(map(int, positions[1:-1].split(","))))
        if bounds := self.take(r"\[\s*(?:-?\d+\s*:\s*(?:-?\d+)?|:\s*-?\d+)\s*(?::\s*-?\d*\s*)?\]"):
            start, end, *_ = (int(bound) if bound.strip() else None for bound in bounds[1:-1].split(":"))
            return Items((), start, end)
        if self.take(r"\[\s*\?\s*(?=\()"):
            accepts = self._either()
            self.need(r"\s*\]")
            return Filter(accepts)
        return Members((self.need(name),))

    def _either(self) -> Operand:
        first = self._both()
        if not self.take(r"\s*\|\|"):
            return first
        rest = self._either()
        return lambda node, root: first(node, root) or rest(node, root)

    def _both(self) -> Operand:
        first = self._condition()
        if not self.take(r"\s*&&"):
            return first
        rest = self._both()
        return lambda node, root: first(node, root) and rest(node, root)

    def _condition(self) -> Operand:
        if self.take(r"\s*!"):
            negated = self._condition()
            return lambda node, root: not negated(node, root)
        if self.take(r"\s*\("):
            inner = self._either()
            self.need(r"\s*\)")
            return inner
        left = self._operand()
        if not (symbol := self.take(_OPERATOR).lower()):
            return lambda node, root: (value := left(node, root)) is not MISSING and type(value) is not _Absent
        right, test = self._operand(), _TESTS[symbol]
        return lambda node, root: test(_plain(left(node, root)), _plain(right(node, root)))

    def _operand(self) -> Operand:
        self.take(r"\s*")
        if self.text.startswith(("@", "$"), self.at):
            from_root = self.text[self.at] == "$"
            find = _finder(*self.path(name=r"[^.\[()\s<>=!~&|]+"))
            self.take(r"\s*")
            return (lambda _, root: find(root)) if from_root else (lambda node, _: find(node))
        value: Any
        if pattern := self.take(r"/(?:[^/\\]|\\.)*/[a-zA-Z]*"):
            body, _, flags = pattern[1:].rpartition("/")
            value = java_regex(f"(?{flags}){body}" if flags else body)
        elif text := self.take(_STRING):
            value = _unquoted(text)
        else:
            literal = self.need(rf"-?[0-9][-+.eE0-9]*|true|false|null|\[(?:{_STRING}|[^\]])*\]|\{{[^}}]*\}}")
            value = json_text.parse_all(pl.Series([literal]))[0][0]
        self.take(r"\s*")
        return lambda node, root: value


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t", "r": "\r"}.get(escape[1], escape[1]), text[1:-1])


class _Absent(list[Any]):
    """What a path that could find many gives when it finds none."""


def _plain(value: Any) -> Any:
    """In a comparison, what is missing counts as null."""
    return None if value is MISSING else value


def _finder(path: JsonPath, function: str) -> Callable[[Any], Any]:
    keys: list[Any] = [
        each.names[0] if isinstance(each, Members) else each.positions[0]
        for each in path
        if (isinstance(each, Members) and len(each.names) == 1)
        or (isinstance(each, Items) and len(each.positions) == 1)
    ]

    def find(node: Any) -> Any:
        if len(keys) < len(path):
            return next(select_all([path], Nodes.of([node]), False)).values or _Absent()
        try:
            for key in keys:
                node = MISSING if type(node) is str else node[key]
        except (LookupError, TypeError):
            return MISSING
        return node

    if not function:
        return find
    if function not in _FUNCTIONS:
        raise KettleError(f"JSONPath has no function {function}()")
    return lambda node: _FUNCTIONS[function](found) if isinstance(found := find(node), list | dict) else None


def _of_numbers(fold: Callable[[list[float]], float]) -> Callable[[Any], float | None]:
    return lambda items: fold(found) if (found := [float(each) for each in items if type(each) in _NUMBERS]) else None


def _identical(left: Any, right: Any) -> bool:
    return (type(left) is bool) == (type(right) is bool) and bool(left == right)


def _equal(left: Any, right: Any) -> bool:
    """A number equals the text that spells it."""
    if type(left) is not type(right):
        text, number = (left, right) if type(left) is str else (right, left)
        if type(text) is str and type(number) in _NUMBERS:
            with suppress(ArithmeticError):
                return Decimal(text) == Decimal(str(number))
    return _identical(left, right)


def _ordered(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    return lambda a, b: (type(a) is type(b) is str or (type(a) in _NUMBERS and type(b) in _NUMBERS)) and compare(a, b)


def _among(value: Any, items: Any) -> bool:
    return isinstance(items, list) and any(_equal(value, item) for item in items)


def _of_arrays(test: Callable[[list[Any], list[Any]], bool]) -> Callable[[Any, Any], bool]:
    return lambda left, right: isinstance(left, list) and isinstance(right, list) and test(left, right)


def _matches(value: Any, pattern: Any) -> bool:
    text = "" if value is None or isinstance(value, list | dict) else json_text.text_of(value)
    return isinstance(pattern, Pattern) and bool(pattern.match(text))


_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "length": len,
    "size": len,
    "min": _of_numbers(min),
    "max": _of_numbers(max),
    "sum": _of_numbers(sum),
    "avg": _of_numbers(lambda numbers: sum(numbers) / len(numbers)),
}
_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "==": _equal,
    "!=": lambda left, right: not _equal(left, right),
    "===": _identical,
    "!==": lambda left, right: not _identical(left, right),
    "<": _ordered(operator.lt),
    "<=": _ordered(operator.le),
    ">": _ordered(operator.gt),
    ">=": _ordered(operator.ge),
    "=~": _matches,
    "in": _among,
    "nin": lambda left, right: not _among(left, right),
    "subsetof": _of_arrays(lambda left, right: all(_among(each, right) for each in left)),
    "all": _of_arrays(lambda left, right: all(_among(each, left) for each in right)),
    "anyof": _of_arrays(lambda left, right: any(_among(each, right) for each in left)),
    "noneof": _of_arrays(lambda left, right: not any(_among(each, right) for each in left)),
    "contains": lambda left, right: right in left if type(left) is type(right) is str else _among(right, left),
    "size": lambda left, right: isinstance(left, str | list) and len(left) == right,
    "empty": lambda left, right: isinstance(left, str | list | dict) and (not left) is right,
}
