"""Writes the tree of a Java regular expression for each engine that runs one."""

from collections.abc import Iterator

from pykettle.values.regex_syntax import Anchor, Chars, Group, Node, Reference, Repeat, line_ends, parse_tree

_WORD_EDGE = r"(?:(?<=[\p{LD}_]|\p{LD}\p{Mn})(?![\p{LD}_\p{Mn}])|(?<![\p{LD}_]|\p{LD}\p{Mn})(?=[\p{LD}_]))"
# Java's anchors in terms of lookaround, by kind and by whether only LF ends a line.
_ANCHORS = {
    ("Z", False): r"(?=(?:\r\n|(?<!\r)\n|[\r\x85\u2028\u2029])?\z)",
    ("Z", True): r"(?=\n?\z)",
    ("$", False): r"(?=\z|(?<!\r)\n|[\r\x85\u2028\u2029])",
    ("$", True): r"(?=\z|\n)",
    ("^", False): r"(?:(?:\A|(?<=[\n\x85\u2028\u2029])|(?<=\r)(?!\n))(?!\z))",
    ("^", True): r"(?:(?:\A|(?<=\n))(?!\z))",
    **{("b", unix): _WORD_EDGE for unix in (False, True)},
    **{("B", unix): f"(?!{_WORD_EDGE})" for unix in (False, True)},
}


class Inexpressible(Exception):
    """The engine has nothing that means the same."""


class Python:
    """For the `regex` package, in its version 1. The other engines state only how they differ."""

    def __init__(self, tree: Node) -> None:
        self.groups = [0]  # the engine's number for each of Java's groups
        self._opened = 0
        self.source = self.write(tree)

    def write(self, node: Node) -> str:
        match node:
            case Chars(((first, last),), False) if first == last and not 0xD800 <= first <= 0xDFFF:
                return self.char(first)
            case Chars():
                return self._set(node)
            case Anchor():
                return self.anchor(node)
            case Reference():
                return self.reference(node)
            case Repeat(inner, least, most, "+"):
                return self.group(Group([[Repeat(inner, least, most, "")]], "?>"))
            case Repeat(inner, least, most, mode):
                return f"(?:{self.write(inner)}){{{least},{'' if most is None else most}}}{mode}"
        return self.group(node)

    def char(self, code: int) -> str:
        return chr(code) if code < 128 and chr(code).isalnum() else self.code_point(code)

    def code_point(self, code: int) -> str:
        return f"\\U{code:08x}"

    def anchor(self, node: Anchor) -> str:
        plain = {"A": r"\A", "z": r"\Z", "G": r"\G"}
        return plain.get(node.kind) or self.write(parse_tree(_ANCHORS[node.kind, node.unix_lines]))

    def reference(self, node: Reference) -> str:
        if node.number >= len(self.groups):
            return "(?!)"
        return f"(?{'i' * node.ignore_case}:\\{self.groups[node.number]})"

    def group(self, node: Group) -> str:
        if not node.opening:
            self._opened += 1
            self.groups.append(self._opened)
        return f"({node.opening}{'|'.join(''.join(map(self.write, choice)) for choice in node.choices)})"

    def _set(self, node: Chars) -> str:
        members = "&&".join(map(self._nested, node.items)) if node.intersect else "".join(self._members(node))
        everything = f"{self.char(0)}-{self.char(0x10FFFF)}"
        return f"[{'^' * node.negated}{members}]" if members else f"[{'^' * (not node.negated)}{everything}]"

    def _nested(self, item: tuple[int, int] | str | Chars) -> str:
        return self._set(Chars((item,)))

    def _members(self, node: Chars) -> Iterator[str]:
        for item in node.items:
            if isinstance(item, str):
                yield f"\\p{{{item}}}"
            elif isinstance(item, Chars):
                yield from [self._set(item)] if item.negated or item.intersect else self._members(item)
            else:  # no text here holds half a surrogate pair
                for first, last in ((item[0], min(item[1], 0xD7FF)), (max(item[0], 0xE000), item[1])):
                    if first <= last:
                        yield self.char(first) + f"-{self.char(last)}" * (first < last)


class V8(Python):
    """For a RegExp with the flag v."""

    def code_point(self, code: int) -> str:
        return f"\\u{{{code:x}}}"

    def anchor(self, node: Anchor) -> str:
        if node.kind == "G":
            raise Inexpressible(r"\G")
        return {"A": "^", "z": "$"}.get(node.kind) or super().anchor(node)

    def group(self, node: Group) -> str:
        if node.opening != "?>":
            return super().group(node)
        number = self._opened = self._opened + 1  # a lookahead never gives back what it took
        return f"(?:(?=({super().group(Group(node.choices))}))\\{number})"


class Rust(Python):
    """For Polars, which cannot look around. Its anchors are right except in the texts that match one of `doubts`."""

    def __init__(self, tree: Node) -> None:
        self.doubts: set[str] = set()
        self.has_anchors = False
        super().__init__(tree)

    def write(self, node: Node) -> str:
        if isinstance(node, Repeat) and (node.most == 0 or (node.most != 1 and can_be_empty(node.node))):
            raise Inexpressible("a repetition of nothing")  # the groups would differ
        return super().write(node)

    def code_point(self, code: int) -> str:
        return f"\\x{{{code:x}}}"

    def anchor(self, node: Anchor) -> str:
        if node.kind == "G":
            raise Inexpressible(r"\G")
        self.has_anchors = True
        end, odd_letter = self.write(line_ends(node.unix_lines)), r"[\w--[\p{L}\p{Nd}_]]"
        doubts = {"Z": end + r"\z", "$": end, "^": end + r"|\A\z", "b": odd_letter, "B": odd_letter}
        if node.kind in doubts:
            self.doubts.add(doubts[node.kind])
        return "\\" + {"Z": "z", "$": "z", "^": "A"}.get(node.kind, node.kind)

    def reference(self, node: Reference) -> str:
        raise Inexpressible("a back reference")

    def group(self, node: Group) -> str:
        if node.opening not in ("", "?:"):
            raise Inexpressible(node.opening)
        return super().group(node)


def can_be_empty(node: Node) -> bool:
    match node:
        case Repeat():
            return node.least == 0 or can_be_empty(node.node)
        case Group(choices, "" | "?:" | "?>"):
            return any(all(map(can_be_empty, choice)) for choice in choices)
    return not isinstance(node, Chars)
