"""Python source, laid out as ruff would lay it out."""

import unicodedata
from dataclasses import dataclass

WIDTH = 88


@dataclass
class Bracketed:
    """A call or a list: on one line if it fits, else an item to a line."""

    opening: str
    items: list["Code"]
    closing: str


Code = str | Bracketed


def call(function: str, /, *arguments: Code, **named: Code) -> Bracketed:
    return Bracketed(f"{function}(", [*arguments, *(prefixed(f"{name}=", code) for name, code in named.items())], ")")


def prefixed(prefix: str, code: Code) -> Code:
    return prefix + code if isinstance(code, str) else Bracketed(prefix + code.opening, code.items, code.closing)


def quoted(text: str) -> str:
    quote = "'" if text.count('"') > text.count("'") else '"'
    escaped = (
        f"\\{each}" if each in (quote, "\\") else each if each.isprintable() else repr(each)[1:-1] for each in text
    )
    return quote + "".join(escaped) + quote


def laid_out(code: Code, indent: str = "", after: str = "") -> str:
    line = indent + _on_one_line(code) + after
    if isinstance(code, str) or not code.items or _width(line) <= WIDTH:
        return line
    items = (laid_out(item, indent + "    ", ",") for item in code.items)
    return "\n".join([indent + code.opening, *items, indent + code.closing + after])


def _on_one_line(code: Code) -> str:
    return code if isinstance(code, str) else code.opening + ", ".join(map(_on_one_line, code.items)) + code.closing


def _width(line: str) -> int:
    if line.isascii() or len(line) > WIDTH:
        return len(line)
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else not unicodedata.combining(each) for each in line)
