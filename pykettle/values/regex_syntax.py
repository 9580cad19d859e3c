"""Reads a Java regular expression into a tree. Flags are folded into the leaves, so no engine needs to know them."""

import re
import unicodedata
from dataclasses import dataclass
from enum import IntFlag
from functools import cache
from typing import NoReturn, TypeAlias

from pykettle.values.problems import BadValue

DEEPEST = 40
LARGEST = 100_000  # elements, once the repetitions that must match are written out, as the engines do


class Flag(IntFlag):
    """The constants of java.util.regex.Pattern."""

    UNIX_LINES = 1
    CASE_INSENSITIVE = 2
    COMMENTS = 4
    MULTILINE = 8
    LITERAL = 16
    DOTALL = 32
    UNICODE_CASE = 64
    CANON_EQ = 128
    UNICODE_CHARACTER_CLASS = 256


@dataclass(frozen=True)
class Chars:
    """One character out of a set, whose items are ranges of code points, Unicode properties and other sets."""

    items: tuple["tuple[int, int] | str | Chars", ...]
    negated: bool = False
    intersect: bool = False


@dataclass(frozen=True)
class Anchor:
    kind: str  # as written after a backslash, or ^ and $ for those of a line
    unix_lines: bool = False


@dataclass(frozen=True)
class Group:
    choices: list[list["Node"]]
    opening: str = "?:"  # empty if it captures


@dataclass(frozen=True)
class Repeat:
    node: "Node"
    least: int
    most: int | None
    mode: str  # ? is reluctant and + possessive


@dataclass(frozen=True)
class Reference:
    number: int
    ignore_case: bool


Node: TypeAlias = Chars | Anchor | Group | Repeat | Reference

_INLINE_FLAGS = {"d": 1, "i": 2, "x": 4, "m": 8, "s": 32, "u": 64, "U": 256 | 64, "c": 128}
_CONTROLS = {"t": 9, "n": 10, "r": 13, "f": 12, "a": 7, "e": 27}
_SHORTHANDS = {"d": "Digit", "s": "Space", "w": "Word", "h": "Horizontal", "v": "Vertical"}
_CATEGORY = re.compile("L[ultmoC]?|M[nce]?|N[dlo]?|P[cdseifo]?|S[mcko]?|Z[slp]?|C[cfon]?")
# Each named class: what it holds by default, and under UNICODE_CHARACTER_CLASS or with the prefix Is.
_POSIX = {
    "Lower": ("[a-z]", r"\p{IsLowercase}"),
    "Upper": ("[A-Z]", r"\p{IsUppercase}"),
    "Alpha": ("[a-zA-Z]", r"\p{IsAlphabetic}"),
    "Digit": ("[0-9]", r"\p{Nd}"),
    "Alnum": ("[a-zA-Z0-9]", r"[\p{IsAlphabetic}\p{Nd}]"),
    "Punct": (r"[!-/:-@\[-`{-~]", r"\p{P}"),
    "Graph": ("[!-~]", r"[^\p{Z}\p{Cc}\p{Cn}]"),
    "Print": ("[ -~]", r"[^\p{Zl}\p{Zp}\p{Cc}\p{Cn}]"),
    "Blank": (r"[ \t]", r"[\p{Zs}\t]"),
    "Cntrl": (r"[\x00-\x1f\x7f]", r"\p{Cc}"),
    "XDigit": ("[0-9a-fA-F]", r"[\p{Nd}\p{IsHex_Digit}]"),
    "Space": (r"[ \t-\r]", r"\p{IsWhite_Space}"),
    "Word": ("[a-zA-Z_0-9]", r"[\p{IsAlphabetic}\p{M}\p{Nd}\p{Pc}\u200c\u200d]"),
}
_CLASSES = {
    "Horizontal": r"[ \t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000]",
    "Vertical": r"[\n-\r\x85\u2028\u2029]",
    "ASCII": r"[\x00-\x7f]",
    "L1": r"[\x00-\xff]",
    "all": r"[\x00-\x{10ffff}]",
    "Cs": r"[^\p{all}]",
    "LD": r"[\p{L}\p{Nd}]",
    "javaLowerCase": r"\p{IsLowercase}",
    "javaUpperCase": r"\p{IsUppercase}",
    "javaTitleCase": r"\p{Lt}",
    "javaAlphabetic": r"\p{IsAlphabetic}",
    "javaIdeographic": r"\p{IsIdeographic}",
    "javaDigit": r"\p{Nd}",
    "javaLetter": r"\p{L}",
    "javaLetterOrDigit": r"\p{LD}",
    "javaDefined": r"\P{Cn}",
    "javaSpaceChar": r"\p{Z}",
    "javaWhitespace": r"[\t-\r\x1c-\x1f\p{Z}&&[^\xa0\u2007\u202f]]",
    "javaISOControl": r"\p{Cc}",
    "javaMirrored": r"\p{IsBidi_Mirrored}",
    "javaIdentifierIgnorable": r"[\x00-\x08\x0e-\x1b\x7f-\x9f\p{Cf}]",
    "javaJavaIdentifierStart": r"[\p{L}\p{Nl}\p{Sc}\p{Pc}]",
    "javaJavaIdentifierPart": r"[\p{javaJavaIdentifierStart}\p{Nd}\p{Mc}\p{Mn}\p{javaIdentifierIgnorable}]",
    "javaUnicodeIdentifierStart": r"[\p{L}\p{Nl}]",
    "javaUnicodeIdentifierPart": r"[\p{L}\p{Nl}\p{Pc}\p{Nd}\p{Mc}\p{Mn}\p{javaIdentifierIgnorable}]",
}
_PROPERTIES = {"letter": "L", "titlecase": "Lt", "punctuation": "P", "control": "Cc"} | {
    name.lower().replace("_", ""): name
    for name in (
        *("Alphabetic", "Ideographic", "Lowercase", "Uppercase", "White_Space", "Hex_Digit", "Join_Control"),
        *("Noncharacter_Code_Point", "Assigned", "Bidi_Mirrored"),
    )
}


class Parser:
    def __init__(self, pattern: str, flags: int = 0) -> None:
        self._pattern, self._flags, self._at, self._depth = pattern, flags, 0, 0
        self._text = _escaped(pattern) if flags & Flag.LITERAL else _unquoted(pattern)
        self.group_count = 0
        self.names: dict[str, int] = {}
        self.tree = Group(self._choices())
        if self._peek():
            self._fail("a ) has no (")
        if _size(self.tree) > LARGEST:
            self._fail(f"with its repetitions it has more than {LARGEST} elements")

    def _fail(self, reason: str) -> NoReturn:
        raise BadValue(f"{self._pattern[:200]!r} is no regular expression: {reason}")

    def _peek(self) -> str:
        if self._flags & Flag.COMMENTS:
            self._read(r"(?:[ \t-\r]|#[^\n\r\x85\u2028\u2029]*)*")
        return self._text[self._at : self._at + 1]

    def _next(self, missing: str) -> str:
        if self._at >= len(self._text):
            self._fail(missing)
        self._at += 1
        return self._text[self._at - 1]

    def _read(self, token: str) -> re.Match[str] | None:
        if found := re.compile(token).match(self._text, self._at):
            self._at = found.end()
        return found

    def _need(self, token: str, reason: str) -> re.Match[str]:
        return self._read(token) or self._fail(reason)

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > DEEPEST:
            self._fail(f"it is nested more than {DEEPEST} levels deep")

    def _choices(self) -> list[list[Node]]:
        choices: list[list[Node]] = [[]]
        while self._peek() not in ("", ")"):
            if self._read(r"\|"):
                choices.append([])
            elif node := self._atom():
                choices[-1].append(self._repeated(node))
        return choices

    def _repeated(self, node: Node) -> Node:
        if self._peek() == "{":
            found = self._need(r"\{([0-9]{1,10})(,([0-9]{0,10}))?\}", "a { starts no valid repetition")
            least = int(found[1])
            most = (int(found[3]) if found[3] else None) if found[2] else least
            if not least <= (least if most is None else most) < 2**31:
                self._fail(f"the repetition {found[0]} is out of range")
        elif sign := self._read("[*+?]"):
            least, most = {"*": (0, None), "+": (1, None), "?": (0, 1)}[sign[0]]
        else:
            return node
        return Repeat(node, least, most, self._next("") if self._peek() in ("?", "+") else "")

    def _atom(self) -> Node | None:
        if self._peek() == "{":
            return Group([[]])  # Java lets a repetition repeat nothing
        unix, lines = bool(self._flags & Flag.UNIX_LINES), self._flags & Flag.MULTILINE
        match char := self._next(""):
            case "(":
                return self._group()
            case "[":
                return self._set()
            case ".":
                return _named("all") if self._flags & Flag.DOTALL else Chars((line_ends(unix),), negated=True)
            case "^" | "$":
                return Anchor(char if lines else "A" if char == "^" else "Z", unix)
            case "*" | "+" | "?":
                self._fail(f"there is nothing for {char} to repeat")
            case "\\":
                return self._escaped_atom(unix)
        return self._range(ord(char), ord(char))

    def _escaped_atom(self, unix: bool) -> Node:
        if found := self._read("[AZzbBG]"):
            return Anchor(found[0], unix)
        if self._read("R"):
            return Group([[self._range(13, 13), self._range(10, 10)], [_named("Vertical")]])
        if self._read("X"):
            return parse_tree(r"(?>\r\n|\P{M}(?:\p{M}|\u200d\P{M}?)*|\p{M}+)")
        if found := self._read("[1-9]"):
            number = int(found[0])
            while "0" <= (digit := self._peek()) <= "9" and number * 10 + int(digit) <= self.group_count:
                number = number * 10 + int(self._next(""))
        elif found := self._read(r"k<(\w+)>"):
            number = self.names.get(found[1]) or self._fail(f"there is no group <{found[1]}>")
        else:
            meant = self._escape()
            return self._range(meant, meant) if isinstance(meant, int) else meant
        return Reference(number, bool(self._flags & Flag.CASE_INSENSITIVE))

    def _group(self) -> Group | None:
        outer_flags, opening = self._flags, ""
        if found := self._read(r"\?(?:[=!>]|<[=!])"):
            opening = found[0]
        elif found := self._read(r"\?([dixmsuUc]*)(?:-([dixmsuUc]*))?([:)])"):
            for letter in found[1]:
                self._flags |= _INLINE_FLAGS[letter]
            for letter in found[2] or "":
                self._flags &= ~_INLINE_FLAGS[letter]
            if found[3] == ")":
                return None
            opening = "?:"
        else:
            self.group_count += 1
            if self._peek() == "?":
                name = self._need(r"\?<([a-zA-Z][a-zA-Z0-9]*)>", "a (? starts no known kind of group")[1]
                if self.names.setdefault(name, self.group_count) != self.group_count:
                    self._fail(f"two groups are named <{name}>")
        self._descend()
        choices = self._choices()
        self._next("a ( is not closed")
        self._flags, self._depth = outer_flags, self._depth - 1
        return Group(choices, opening)

    def _set(self) -> Chars:
        self._descend()
        negated = bool(self._read(r"\^"))
        operands: list[list[Chars]] = [[]]
        while self._peek() != "]" or operands == [[]]:
            if self._read("&&"):
                operands.append([])
            elif self._read(r"\["):
                operands[-1].append(self._set())
            elif isinstance(first := self._member(), Chars):
                operands[-1].append(first)
            else:
                last = self._member() if self._peek() == "-" and self._read(r"-(?![\[\]])") else first
                if isinstance(last, Chars) or last < first:
                    self._fail("a range of characters ends before it starts")
                operands[-1].append(self._range(first, last))
        self._at, self._depth = self._at + 1, self._depth - 1
        sets = tuple(Chars(tuple(members)) for members in operands if members)
        return Chars(sets, negated, intersect=len(sets) > 1)

    def _member(self) -> int | Chars:
        char = self._next("a [ is not closed")
        return self._escape() if char == "\\" else ord(char)

    def _escape(self) -> int | Chars:
        """What a backslash means both within brackets and outside them."""
        if found := self._read(r"u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})"):
            return ord(bytes.fromhex(found[1] + found[2]).decode("utf-16-be"))
        if found := self._read(r"u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|x\{0*((?:10|[0-9a-fA-F])?[0-9a-fA-F]{1,4})\}"):
            return int(found[1] or found[2] or found[3], 16)
        if found := self._read("0([0-3]?[0-7]{1,2})"):
            return int(found[1], 8)
        if found := self._read("c(.)"):
            return ord(found[1]) ^ 64
        if found := self._read(r"N\{(.+?)\}"):
            try:
                return ord(unicodedata.lookup(found[1])[0])
            except KeyError:
                self._fail(f"no character is named {found[1]}")
        if found := self._read(r"([pP])(?:\{(.*?)\}|(.))"):
            return Chars((self._property(found[2] or found[3] or ""),), negated=found[1] == "P")
        char = self._next("it ends in a backslash")
        if char.isascii() and char.lower() in _SHORTHANDS:
            return Chars((self._property(_SHORTHANDS[char.lower()]),), negated=char.isupper())
        if char.isascii() and char.isalnum():
            return _CONTROLS.get(char) or self._fail(f"\\{char} is no valid escape")
        return ord(char)

    def _property(self, written: str) -> Chars | str:
        key, _, name = written.rpartition("=")
        unicode = self._flags & Flag.UNICODE_CHARACTER_CLASS or name.startswith("Is")
        is_block = key.lower() in ("blk", "block") or (not key and name.startswith("In"))
        name = name if key else re.sub("^I[sn]", "", name)
        if is_block:
            return _block(name) or self._fail(f"there is no block {name}")
        if self._flags & Flag.CASE_INSENSITIVE:
            name = {"Lower": "Alpha", "Upper": "Alpha", "Lu": "LC", "Ll": "LC", "Lt": "LC"}.get(name, name)
        if name in _POSIX:
            return _set_of(_POSIX[name][bool(unicode)])
        if name in _CLASSES:
            return _named(name)
        if _CATEGORY.fullmatch(name):
            return name
        if unicode or key:
            if known := _PROPERTIES.get(name.lower().replace("_", "")):
                return known
            if _is_known(script := f"Script={name.title()}"):
                return script
        return self._fail(f"there is no class of characters {written}")

    def _range(self, first: int, last: int) -> Chars:
        ranges = [(first, last)]
        if self._flags & Flag.CASE_INSENSITIVE:
            for letters in _cases(bool(self._flags & (Flag.UNICODE_CASE | Flag.UNICODE_CHARACTER_CLASS))):
                if any(first <= letter <= last for letter in letters):
                    ranges += [(letter, letter) for letter in letters if not first <= letter <= last]
        return Chars(tuple(ranges))


@cache
def parse_tree(pattern: str) -> Node:
    """For the patterns of one element by which this package defines others."""
    return Parser(pattern).tree.choices[0][0]


def _size(node: Node) -> int:
    if isinstance(node, Repeat):
        return max(node.least + (node.most != node.least), 1) * _size(node.node)
    return sum(_size(each) for choice in node.choices for each in choice) or 1 if isinstance(node, Group) else 1


def line_ends(unix: bool) -> Chars:
    return _set_of(r"\n" if unix else r"[\n\r\x85\u2028\u2029]")


def _set_of(pattern: str) -> Chars:
    found = parse_tree(pattern)
    assert isinstance(found, Chars)
    return found


def _named(name: str) -> Chars:
    return _set_of(_CLASSES[name])


def _escaped(text: str) -> str:
    return "".join(f"\\x{{{ord(char):x}}}" for char in text)


def _unquoted(pattern: str) -> str:
    def plain(found: re.Match[str]) -> str:
        return found[0] if found[1] is None else _escaped(found[1])

    return re.sub(r"\\Q(.*?)(?:\\E|\Z)|\\.", plain, pattern, flags=re.DOTALL)


@cache
def _cases(unicode: bool) -> list[list[int]]:
    """The sets of characters that differ only in case."""
    sets: dict[str, list[int]] = {}
    for code in range(0x1E950 if unicode else 128):
        char = chr(code)
        sets.setdefault((char.upper() if len(char.upper()) == 1 else char).lower()[0], []).append(code)
    return [letters for letters in sets.values() if len(letters) > 1]


def _is_known(property: str) -> bool:
    import regex

    try:
        return bool(re.fullmatch(r"\w+=[\w -]+", property) and regex.compile(rf"\p{{{property}}}"))
    except regex.error:
        return False


@cache
def _block(name: str) -> Chars | None:
    """A block as its range, since only Python's engine knows blocks. Each starts and ends on a multiple of 16."""
    import regex

    if not _is_known(f"Block={name}"):
        return None
    starts = regex.findall(rf"\p{{Block={name}}}", "".join(map(chr, range(0, 0x110000, 16))))
    return Chars(((ord(starts[0]), ord(starts[-1]) + 15),)) if starts else None
