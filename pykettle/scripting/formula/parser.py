"""Reads a formula into a program for a stack: each call follows its arguments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, NoReturn, TypeAlias

from pykettle.errors import KettleError

DEEPEST = 200
_LEVELS = {"^": 4, "*": 3, "/": 3, "+": 2, "-": 2, "&": 1} | dict.fromkeys(("=", "<>", "<", "<=", ">", ">="), 0)
_TOKEN = re.compile(
    r"""(?P<blank>[\x00-\x20]+|--[^\r\n]*+[\r\n])
    |(?P<number>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<text>"(?:[^"]++|"")*+")
    |(?P<field>\["(?:[^"]++|"")++"\]|\[[^\]()]*+\])
    |(?P<name>[a-zA-Z_$][a-zA-Z_$0-9]*(?:\.[a-zA-Z_$0-9]*)?)
    |(?P<sign><>|<=|>=|.)""",
    re.VERBOSE | re.DOTALL,
)
_HINTS = {
    ",": "arguments are separated by ;",
    "'": "text goes in double quotes",
    '"': "the text is not closed",
    "[": 'the name is not closed, or has parentheses and must be written ["name"]',
}


class FormulaSyntaxError(KettleError):
    pass


@dataclass(frozen=True)
class Literal:
    kind: str  # number, text, or nothing for an argument that was left out
    text: str = ""


@dataclass(frozen=True)
class Reference:
    name: str


@dataclass(frozen=True)
class Call:
    name: str  # of a function, in capitals, or an operator's sign
    count: int


Instruction: TypeAlias = Literal | Reference | Call


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


def parse(source: str) -> list[Instruction]:
    source = re.sub(
        r"\\\\|\\u+([0-9a-fA-F]{4})", lambda found: chr(int(found[1], 16)) if found[1] else found[0], source
    )
    return _Parser(source.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")).program


def _tokens(source: str) -> Iterator[_Token]:
    for found in _TOKEN.finditer(source):
        if found.lastgroup and found.lastgroup != "blank":
            yield _Token(found.lastgroup, found[0], found.start())
    yield _Token("end", "", len(source))


class _Parser:
    def __init__(self, source: str) -> None:
        self._tokens, self._depth = _tokens(source.strip(" \t\r\n")), 0
        self._next = next(self._tokens)
        self.program: list[Instruction] = []
        self._expression()
        if self._next.kind != "end":
            self._fail("an operator")

    def _fail(self, expected: str) -> NoReturn:
        token = self._next
        found = f"{token.text[:40]!r} at position {token.start + 1}" if token.text else "the end"
        hint = "a formula starts without =" if token[1:] == ("=", 0) else _HINTS.get(token.text)
        raise FormulaSyntaxError(f"expected {expected}, but found {found}" + (f": {hint}" if hint else ""))

    def _take(self) -> _Token:
        token, self._next = self._next, next(self._tokens)
        return token

    def _accept(self, *signs: str) -> str:
        return self._take().text if self._next.text in signs else ""

    def _expression(self) -> None:
        self._depth += 1
        if self._depth > DEEPEST:
            raise FormulaSyntaxError(f"it is nested more than {DEEPEST} levels deep")
        waiting: list[str] = []
        while True:
            self._operand()
            sign = self._accept(*_LEVELS)
            while waiting and _LEVELS[waiting[-1]] >= _LEVELS.get(sign, -1):
                self.program.append(Call(waiting.pop(), 2))
            if not sign:
                break
            waiting.append(sign)
        self._depth -= 1

    def _operand(self) -> None:
        negated = self._accept("+", "-") == "-"
        kind, text, _ = self._next
        if kind == "name":
            self._take()
            self._accept("(") or self._fail(f"( after {text[:40]} (a field is written [{text[:40]}])")
            self.program.append(Call(text.upper(), self._arguments()))
        elif kind == "field":
            name = self._take().text[1:-1]
            self.program.append(Reference(_unquoted(name) if len(name) > 2 and name[0] == name[-1] == '"' else name))
        elif kind in ("number", "text"):
            self._take()
            self.program.append(Literal(kind, _unquoted(text) if kind == "text" else text))
        elif self._accept("{"):
            self._array()
        else:
            self._accept("(") or self._fail("a value")
            self._expression()
            self._accept(")") or self._fail("an operator or )")
        if self._accept("%"):
            self.program.append(Call("%", 1))
        if negated:
            self.program.append(Call("negative", 1))

    def _arguments(self) -> int:
        count = 0
        while not self._accept(")"):
            if count:
                self._accept(";") or self._fail("an operator, ; or )")
            count += 1
            if self._next.text in (";", ")"):
                self.program.append(Literal("nothing"))
            else:
                self._expression()
        return count

    def _array(self) -> None:
        rows = cells = 0
        while not self._accept("}"):
            if rows or cells:
                self._accept(";", "|") or self._fail("an operator, ;, | or }")
            self._expression()
            cells += 1
            if self._next.text != ";":
                self.program.append(Call("row", cells))
                rows, cells = rows + 1, 0
        self.program.append(Call("array", rows))


def _unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"')
