"""Time zones and date masks."""

import json
from pathlib import Path
from typing import Any

from pykettle.engine.component import Component
from pykettle.values.date_mask import compile_date_mask
from pykettle.values.locales import java_locale
from pykettle.values.zones import Period, java_zone, zone_names


def zone(component: Component, id: str) -> dict[str, Any]:
    found = java_zone(id)
    return {"id": found.id, "fixed": found.fixed, "standard": found.standard_offset, "saving": found.standing_saving}


def periods(component: Component, id: str, first: int, last: int) -> list[Period]:
    return java_zone(id).transitions(first, last)


def names_of_zone(component: Component, id: str, locale: str, long: bool) -> list[str]:
    """In winter and in summer."""
    return zone_names(id, java_locale(locale))[not long :: 2]


def date_mask(component: Component, pattern: str, locale: str) -> dict[str, Any]:
    return compile_date_mask(pattern, locale=locale).as_json()


def parse_date(component: Component, text: str, pattern: str, zone: str, locale: str, lenient: bool) -> int | None:
    return compile_date_mask(pattern, zone, locale, lenient).parse(text)


def styled_mask(component: Component, locale: str, date: int | None, time: int | None) -> str:
    """The table has, for each locale that differs from its parent, four date masks, four time masks and their order."""
    table = json.loads(Path(__file__).with_name("date_styles.json").read_bytes())
    name = java_locale(locale or "en").name
    while name not in table:
        name = name.rpartition("_")[0]
    *masks, order = table[name].split("|")
    parts = [masks[style + first] for style, first in ((time, 4), (date, 0)) if style is not None]
    return order.format(*parts) if len(parts) > 1 else parts[0]
