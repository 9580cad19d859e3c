"""What Java's COMPAT locale data, which Kettle runs with, says about numbers and dates."""

import json
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from pykettle.values.conventions import conventions

_OLD_CODES = {"iw": "he", "in": "id", "ji": "yi"}


@dataclass(frozen=True, eq=False)
class Locale:
    name: str
    months: list[str]
    short_months: list[str]
    lone_months: list[str]  # as they stand without a day
    short_lone_months: list[str]
    weekdays: list[str]  # Sunday first
    short_weekdays: list[str]
    eras: list[str]
    long_eras: list[str]
    halves: list[str]  # AM and PM
    first_weekday: int  # Sunday is 1
    first_week_days: int  # the fewest days that make week 1
    calendar: str
    decimal: str
    grouping: str
    currency: str
    currency_code: str
    nan: str
    zero: str
    number_mask: str
    date_mask: str  # short, with the time

    def localised(self, digits: str) -> str:
        return digits if self.zero == "0" else digits.translate({48 + n: ord(self.zero) + n for n in range(10)})


def java_locale(name: str = "") -> Locale:
    """By default the run's. As in Java, an unknown country is its language, and an unknown language is English."""
    return _locale(name or conventions().locale)


@lru_cache(maxsize=256)
def _locale(name: str) -> Locale:
    language, *rest = name.split("_")
    parts = [_OLD_CODES.get(language.lower(), language.lower()), *map(str.upper, rest)]
    facts: dict[str, Any] = {}
    for depth in range(len(parts) + 1):
        facts |= _table().get("_".join(parts[:depth]), {})
    facts["lone_months"] = facts["lone_months"] or facts["months"]
    facts["short_lone_months"] = facts["short_lone_months"] or facts["short_months"]
    lists = {key: value.split("|") for key, value in facts.items() if "|" in str(value)}
    return Locale("_".join(parts), **facts | lists)


@cache
def _table() -> dict[str, dict[str, Any]]:
    """Each locale has only what differs from its parent."""
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())
