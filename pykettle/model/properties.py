"""Java's .properties format."""

import re

_CONTINUED_LINE = re.compile(r"^[ \t\f]*(?:[#!].*|((?:[^\\\n]|\\[\s\S])*))", re.MULTILINE)
_KEY_AND_VALUE = re.compile(r"((?:[^\\=: \t\f]|\\.)*)[ \t\f]*[=:]?[ \t\f]*(.*)")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}


def parse_properties(text: str) -> dict[str, str]:
    properties = {}
    for line in _CONTINUED_LINE.findall(re.sub(r"\r\n?", "\n", text)):
        joined = re.sub(r"(\\\\)|\\\n[ \t\f]*", r"\1", line)
        if joined and (found := _KEY_AND_VALUE.match(joined)):
            properties[_unescape(found[1])] = _unescape(found[2])
    return properties


def _unescape(text: str) -> str:
    units = re.sub(
        r"\\(?:u([0-9a-fA-F]{4})|(.))", lambda m: chr(int(m[1], 16)) if m[1] else _ESCAPES.get(m[2], m[2]), text
    )
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
