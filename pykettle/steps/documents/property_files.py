"""Properties and INI files, as java.util.Properties and ini4j read and write them."""

import re

import polars as pl

from pykettle.errors import KettleError
from pykettle.values import Type
from pykettle.values.hashes import hash_map_bucket, java_hash
from pykettle.values.text import replace_found

_SHORT = {"\t": "t", "\n": "n", "\r": "r", "\f": "f"}
_REFERENCE = re.compile(r"(?<!\\)\$\{(?:([^\[/}]+)/)?([^\[/}]+)\}")


def in_java_order(properties: dict[str, str]) -> dict[str, str]:
    """Properties list their keys by hash code."""
    keys = list(properties)
    if not keys:
        return {}
    buckets = hash_map_bucket(java_hash(pl.Series(keys), Type.STRING), len(keys) + 1).to_list()
    return {keys[at]: properties[keys[at]] for at in sorted(range(len(keys)), key=buckets.__getitem__)}


def _units(char: str) -> str:
    return "".join(f"\\u{unit}" for unit in char.encode("utf-16-be").hex(" ", 2).upper().split())


def _escape(char: str) -> str:
    return f"\\{_SHORT.get(char, char)}" if char in "\t\n\r\f \\=:#!" else _units(char)


def property_lines(properties: dict[str, str]) -> list[str]:
    special = r"[\\=:#!\x00-\x1f\x7f[:^ascii:]"
    keys = replace_found(pl.Series(list(properties), dtype=pl.String), f"{special} ]", _escape)
    values = replace_found(pl.Series(list(properties.values()), dtype=pl.String), f"{special}]", _escape)
    return (keys + "=" + values.str.replace("^ ", "\\ ")).to_list()


def comment_lines(comment: str) -> list[str]:
    lines = re.split(r"\r\n?|\n", re.sub(r"[^\x00-\xff]", lambda char: _units(char[0]), comment)) if comment else []
    return [line if at and line.startswith(("#", "!")) else f"#{line}" for at, line in enumerate(lines)]


def parse_ini(text: str) -> dict[str, dict[str, str | None]]:
    """Each section's options, with ${section/option} replaced. Those before any section belong to "?"."""
    sections: dict[str, dict[str, str | None]] = {}
    section = "?"
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))), 1):
        if line.startswith("["):
            if not line.endswith("]") or not (section := line[1:-1].strip()):
                raise KettleError(f"line {number}: {line!r} is no section's heading")
            sections.setdefault(section, {})
        elif line and line[0] not in ";#":
            name, *value = re.split("[=:]", line, maxsplit=1)
            sections.setdefault(section, {})[name.strip()] = value[0].strip() if value else None

    def fetched(section: str, value: str | None, depth: int = 0) -> str | None:
        def referred(found: re.Match[str]) -> str:
            other = sections.get(found[1] or section, {}).get(found[2])
            return found[0] if other is None else fetched(found[1] or section, other, depth + 1) or ""

        if depth > 8:
            raise KettleError(f"the value {value!r} refers to itself, or through more than 8 others")
        return value and _REFERENCE.sub(referred, value)

    return {name: {key: fetched(name, value) for key, value in options.items()} for name, options in sections.items()}
