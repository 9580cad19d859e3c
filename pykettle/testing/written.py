"""A test file as people type it, in TOML or YAML. A value that looks like a number or a flag keeps its spelling."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

import yaml

from pykettle.errors import KettleError

Kinds = Mapping[str, tuple[type, ...]]  # the keys that a table may have, and what each may hold
_FLAGS = {"yes": True, "on": True, "true": True, "no": False, "off": False, "false": False}
_WORDS = {str: "text", bool: "true or false", int: "a whole number", float: "a number", list: "a list", dict: "a table"}
_TOML_ADVICE = "Put names that are not plain ASCII in \"quotes\", and text with backslashes in 'single quotes'"


class Number(float):
    """1.10 is a version as often as it is a number."""

    def __new__(cls, text: str) -> "Number":
        return super().__new__(cls, text)

    def __init__(self, text: str) -> None:
        self._text = text.replace("_", "")

    def __str__(self) -> str:
        return self._text


class _Loader(yaml.SafeLoader):
    """YAML 1.1 reads NO as false, 010 as 8 and 12:30 as 750, and lets a repeated key win silently."""

    def plain(self, node: Any) -> Any:
        text = node.value
        if re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", text):
            return Number(text) if "." in text else int(text)
        return text.lower() == "true" if text.lower() in ("true", "false") else text

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode) and key.value != "<<"):
            if key.value in keys:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
            keys.add(key.value)
            key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


for _tag in ("bool", "int", "float", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.plain)


def read_test(path: Path) -> Any:
    try:
        text = path.read_text("utf-8-sig")
        return tomllib.loads(text, parse_float=Number) if path.suffix == ".toml" else yaml.load(text, _Loader)
    except UnicodeDecodeError:
        raise KettleError("it is not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise KettleError(f"it is not valid TOML: {error}. {_TOML_ADVICE}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise KettleError(f"it is not valid YAML: {error}") from None


def checked(table: Any, kinds: Kinds, where: str) -> dict[str, Any]:
    """A key with nothing after it is an empty table where it may be one, and is otherwise left out."""
    if not isinstance(table := {} if table is None else table, dict):
        raise KettleError(f"{where} must be a table of keys and values, not {table!r}")
    for key in table.keys() - kinds.keys():
        guess = "".join(f" Do you mean {each!r}?" for each in difflib.get_close_matches(key, kinds, 1))
        raise KettleError(f"{where} has no key {key!r}; it has: {', '.join(sorted(kinds))}.{guess}")
    return {
        key: {} if value is None else _fitted(value, kinds[key], f"in {where}, {key}")
        for key, value in table.items()
        if value is not None or dict in kinds[key]
    }


def _fitted(value: Any, kinds: tuple[type, ...], where: str) -> Any:
    if bool in kinds and isinstance(value, str) and value.lower() in _FLAGS:
        return _FLAGS[value.lower()]
    if isinstance(value, kinds) and (bool in kinds or object in kinds or not isinstance(value, bool)):
        return value
    if str in kinds and isinstance(value, int | float | date):
        return as_text(value)
    if kinds == (list,) or (list in kinds and isinstance(value, str)):
        return [value]
    raise KettleError(f"{where} must be {' or '.join(_WORDS[kind] for kind in kinds)}, not {value!r}")


def flags(value: Any, where: str) -> list[bool]:
    return [_fitted(each, (bool,), where) for each in (value if isinstance(value, list) else [value])]


def as_text(value: object) -> str:
    """As a Kettle variable."""
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def undotted(table: Mapping[str, Any], keep: str = "") -> dict[str, Any]:
    """TOML nests a key such as db.host or out.txt, which here is one name. A table that has the key `keep` stays."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict) and value and keep not in value:
            flat |= {f"{key}.{inner}": each for inner, each in undotted(value, keep).items()}
        else:
            flat[key] = value
    return flat
