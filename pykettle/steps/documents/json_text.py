"""JSON as Kettle's library, json-smart, reads and prints it. It takes more than the standard allows."""

import json
import re
from decimal import Decimal
from typing import Any

import orjson
import polars as pl

from pykettle.values import BadValue
from pykettle.values.digits import double_text

# Beyond 18 characters a number is a BigDecimal or a BigInteger, whose digits orjson would round.
_LONG_NUMBER = r"(?:^|[:,\[\s])[-0-9][-+.eE0-9]{18}"
ESCAPED = r"[\x00-\x1f\x22\\/\x7f-\x9f\u2000-\u20ff]"
_SHORT_ESCAPES = {'"': '"', "\\": "\\", "/": "/", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t"}
_UNESCAPED = {letter: char for char, letter in _SHORT_ESCAPES.items()} | {"'": "'"}
_QUOTED = re.compile(r""""[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'""", re.DOTALL)
_BLANKS, _COMMAS = re.compile(r"[ \t\r\n]*"), re.compile(r"[ \t\r\n,]*")
_KEY, _MEMBER, _ITEM, _ALL = (re.compile(each, re.DOTALL) for each in ("[^:]*", "[^,}]*", r"[^,\]]*", ".*"))
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?")
_WORDS = {"true": True, "false": False, "null": None, "NaN": float("nan")}
_HALF_CHARACTER = re.compile(r"\\ud[89ab]..(?!\\ud[c-f])|\\ud[c-f](?<!\\ud[89ab]..\\ud.)", re.IGNORECASE)
_TOO_DEEP = "its arrays and objects are nested too deeply"


def parse_all(texts: pl.Series) -> tuple[list[Any], dict[int, str]]:
    """The value of each text, and what is wrong with those that have none."""
    exact = texts.str.contains(_LONG_NUMBER)
    if not exact.any():
        try:
            return list(map(orjson.loads, texts.to_list())), {}
        except orjson.JSONDecodeError:
            pass
    values, faults = [], {}
    for at, (text, is_exact) in enumerate(zip(texts.to_list(), exact.to_list(), strict=True)):
        try:
            values.append(_parse(text, is_exact))
        except BadValue as error:
            values.append(None)
            faults[at] = str(error)
    return values, faults


def parse_strictly(data: bytes) -> Any:
    """None unless it is standard JSON."""
    try:
        if pl.Series([data]).cast(pl.String).str.contains(_LONG_NUMBER).item():
            return _exactly(data.decode())
        return orjson.loads(data)
    except (ValueError, RecursionError, pl.exceptions.PolarsError):
        return None


def _parse(text: str, exact: bool) -> Any:
    try:
        try:
            return _exactly(text) if exact else orjson.loads(text)
        except ValueError:
            return _Lenient(text.removeprefix("\ufeff")).document()
    except RecursionError:
        raise BadValue(_TOO_DEEP) from None
    except ValueError:
        raise BadValue("a number in it has too many digits") from None


def _fraction(text: str) -> float | Decimal:
    return Decimal(text) if len(text) > 18 else float(text)


_EXACT = json.JSONDecoder(parse_float=_fraction, strict=False)


def _exactly(text: str) -> Any:
    if "\\u" in text and _HALF_CHARACTER.search(text):
        raise ValueError  # no column can hold it
    return _EXACT.decode(text)


class _Lenient:
    """Also reads single quotes, bare words and spare commas. Text that is no JSON at all is one bare word."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def document(self) -> Any:
        value = self._value(_ALL)
        self._take(_COMMAS)
        if self._next in ("{", "["):
            raise self._fault("a second document starts here, which Kettle would drop. Read such a file line by line")
        if isinstance(value, str) and (inside := re.search(r'^[{\[]\s*["{]', value, re.MULTILINE)):
            self.at = self.text.find(value) + inside.start()
            raise self._fault("the JSON starts here, after other text")
        return value

    @property
    def _next(self) -> str:
        return self.text[self.at : self.at + 1]

    def _take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.at)
        if not found:
            raise self._fault("this quote is never closed")
        self.at = found.end()
        return found[0]

    def _fault(self, fault: str) -> BadValue:
        line, column = self.text.count("\n", 0, self.at) + 1, self.at - self.text.rfind("\n", 0, self.at)
        return BadValue(f"line {line}, column {column}: {fault}")

    def _unexpected(self) -> BadValue:
        return self._fault(f"{self._next!r} is unexpected" if self._next else "the JSON ends too early")

    def _value(self, bare: re.Pattern[str]) -> Any:
        self._take(_BLANKS)
        if self._next in ("{", "["):
            return self._object() if self._next == "{" else self._array()
        if self._next in ('"', "'"):
            return self._string()
        if self._next in (":", "}", "]"):
            raise self._unexpected()
        word = self._take(bare).strip()
        if number := _NUMBER.fullmatch(word):
            return _fraction(word) if number.lastindex else int(word)
        return _WORDS.get(word, word)

    def _string(self) -> str:
        def meaning(escape: re.Match[str]) -> str:
            return chr(int(escape[1] or escape[2], 16)) if escape.lastindex != 3 else _UNESCAPED.get(escape[3], "")

        text = self._take(_QUOTED)[1:-1]
        if "\\" not in text:
            return text
        units = re.sub(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", meaning, text, flags=re.DOTALL)
        return (
            units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass").encode(errors="replace").decode()
        )

    def _ends(self, end: str) -> bool:
        self._take(_COMMAS)
        if self._next != end and self._next in ("", ":", "}", "]"):
            raise self._unexpected()
        self.at += (ends := self._next == end)
        return ends

    def _array(self) -> list[Any]:
        self.at += 1
        items = []
        while not self._ends("]"):
            items.append(self._value(_ITEM))
        return items

    def _object(self) -> dict[str, Any]:
        self.at += 1
        members = {}
        while not self._ends("}"):
            if self._next in ("{", "["):
                raise self._unexpected()
            key = self._string() if self._next in ('"', "'") else self._take(_KEY).strip()
            self._take(_BLANKS)
            if self._next != ":":
                raise self._unexpected()
            self.at += 1
            members[key] = self._value(_MEMBER)
            self._take(_BLANKS)
            if self._next not in (",", "}"):
                raise self._unexpected()
        return members


def escape(char: str) -> str:
    return "\\" + (_SHORT_ESCAPES.get(char) or f"u{ord(char):04X}")


def quoted(text: str) -> str:
    return '"' + re.sub(ESCAPED, lambda char: escape(char[0]), text) + '"'


def text_of(value: Any) -> str:
    """A value as a String field shows it."""
    return value if isinstance(value, str) else _printed(value)


def _printed(value: Any) -> str:
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, dict):
        return "{" + ",".join([f"{quoted(key)}:{_printed(member)}" for key, member in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_printed, value)) + "]"
    if isinstance(value, float):
        return double_text(value)
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
