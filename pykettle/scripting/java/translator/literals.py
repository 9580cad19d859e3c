"""Numbers, characters and strings as they are written."""

import json
import math
import re

from tree_sitter import Node

from pykettle.scripting.java.library.catalog import by_key
from pykettle.scripting.java.translator.syntax import CompileError, text
from pykettle.scripting.java.translator.values import Value
from pykettle.scripting.java.types import BOOLEAN, CHAR, DOUBLE, FLOAT, INT, LONG, NULL

_ESCAPE = re.compile(r"\\(?:u+([0-9a-fA-F]{4})|([0-3][0-7]{2}|[0-7]{1,2})|(.?))", re.DOTALL)
_ESCAPED = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r", '"': '"', "'": "'", "\\": "\\"}


def literal(node: Node) -> Value | None:
    """None if the node is no literal."""
    if node.type.endswith("integer_literal"):
        return _whole(node)
    if node.type.endswith("floating_point_literal"):
        return _fractional(node)
    if node.type in ("true", "false"):
        return Value(node.type, BOOLEAN, constant=True)
    if node.type == "string_literal":
        return Value(json.dumps(_unquoted(node)), by_key("String"), constant=True)
    if node.type == "character_literal":
        if len(character := _unquoted(node)) != 1 or ord(character) > 0xFFFF:
            raise CompileError(node, f"{text(node)} is not one character; a string takes double quotes")
        return Value(str(ord(character)), CHAR, constant=True)
    return Value("null", NULL) if node.type == "null_literal" else None


def _whole(node: Node) -> Value:
    digits = text(node).lower().replace("_", "")
    type, bits = (LONG, 64) if digits.endswith("l") else (INT, 32)
    radix = {"0x": 16, "0b": 2}.get(digits[:2], 8 if digits[0] == "0" else 10)
    is_negated = node.parent is not None and node.parent.children[0].type == "-"
    try:
        number = int(digits.rstrip("l"), radix)
    except ValueError:
        raise CompileError(node, f"{text(node)[:40]} is not a number") from None
    if number >= (2 ** (bits - 1) + is_negated if radix == 10 else 2**bits):
        raise CompileError(node, f"{text(node)[:40]} is too large for {'a long' if type is LONG else 'an int; add L'}")
    suffix = "n" * (type is LONG)
    return Value(f"{number}{suffix}" if number < 2 ** (bits - 1) else f"({number - 2**bits}{suffix})", type, True)


def _fractional(node: Node) -> Value:
    digits = text(node).lower().replace("_", "")
    try:
        number = (float.fromhex if digits.startswith("0x") else float)(re.sub("[fd]$", "", digits))
    except (ValueError, OverflowError):
        number = math.inf
    if math.isinf(number):
        raise CompileError(node, f"{text(node)[:40]} is too large for a double")
    return Value(f"Math.fround({number})", FLOAT, True) if digits.endswith("f") else Value(f"({number})", DOUBLE, True)


def _unquoted(node: Node) -> str:
    def meaning(escape: re.Match[str]) -> str:
        if escape[1] or escape[2]:
            return chr(int(escape[1], 16) if escape[1] else int(escape[2], 8))
        if escape[3] not in _ESCAPED:
            raise CompileError(node, f"{escape[0]} is no escape; write \\{escape[0]} for a backslash")
        return _ESCAPED[escape[3]]

    if "\n" in text(node):
        raise CompileError(node, "a string must end on the line on which it begins")
    return _ESCAPE.sub(meaning, text(node)[1:-1])
