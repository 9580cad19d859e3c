"""Java's Collator, which orders text by letter, then by accent, then by case.

collation.json has Java's weights for each character: `letters` in their order, `composed` characters that weigh as
their parts do, and the `others` as (letter, accent, case) for each of their parts.
"""

import json
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path

from pykettle.errors import Unsupported

IDENTICAL = 3
_Weights = tuple[int, int, int]
# Java has an alphabet of its own for each of these languages.
_TAILORED = "ar be bg ca cs da el et fi fr he hi hr hu is ja ko lt lv mk nb nn no pl ro ru sk sl sq sr sv th tr uk vi"
_UNLISTED = 0x10000  # a character that is not listed comes after all that are


def alphabet_of(locale: str) -> str:
    language = locale.partition("_")[0]
    if language in _TAILORED.split() or locale in ("zh_TW", "zh_HK"):
        raise Unsupported(f"sorting with the collator of the locale {locale}")
    return {"es": "es", "zh": "zh_CN"}.get(language, "default")


def collation_key(locale: str, strength: int) -> Callable[[str], str]:
    """Strength 0 goes by letters alone, 1 by accents too, and 2 by case as well."""
    levels = _levels(alphabet_of(locale))[: strength + 1]
    return lambda text: "\0".join([text.translate(level) for level in levels])


class _Level(dict[int, str]):
    """A table for str.translate that gives one of the three weights."""

    def __init__(self, weights: dict[str, list[_Weights]], level: int) -> None:
        self._weights, self._level = weights, level

    def __missing__(self, code: int) -> str:
        parts = self._weights.get(chr(code))
        if parts is None:
            units = memoryview(chr(code).encode("utf-16-le")).cast("H")
            parts = [(letter, 0, 0) for letter in (_UNLISTED, *(_UNLISTED + unit for unit in units))]
        self[code] = "".join(chr(part[self._level] + 1) for part in parts if part[0] or self._level)
        return self[code]


@cache
def _levels(alphabet: str) -> list[_Level]:
    table = json.loads(Path(__file__).with_suffix(".json").read_bytes())[alphabet]
    weights = {letter: [(number, 0, 0)] for number, letter in enumerate(table["letters"])} | table["others"]
    for character in table["composed"]:
        weights[character] = [part for each in unicodedata.normalize("NFD", character) for part in weights[each]]
    return [_Level(weights, level) for level in range(3)]
