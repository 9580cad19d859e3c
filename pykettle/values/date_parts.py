"""The letters of a date mask, and what each stands for."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from pykettle.errors import KettleError
from pykettle.values.calendar import LocalTime, choose, day_number
from pykettle.values.locales import Locale

FRACTION = "n"  # our letter for four or more S in a Timestamp's mask
_TOKEN = re.compile(r"''|'(?:[^']|'')+'|([a-zA-Z])\1*|.", re.DOTALL)

# The number that each letter shows, or by which it picks a name.
NUMBERS: dict[str, Callable[[LocalTime[Any], Locale], Any]] = {
    "G": lambda time, _: choose(time.year > 0, 1, 0),
    "y": lambda time, _: time.year_of_era,
    "Y": lambda time, locale: time.week_date(locale)[0],
    "M": lambda time, _: time.month,
    "L": lambda time, _: time.month,
    "w": lambda time, locale: time.week_date(locale)[1],
    "W": lambda time, locale: time.week_of_month(locale),
    "D": lambda time, _: time.day_of_year,
    "d": lambda time, _: time.day,
    "F": lambda time, _: (time.days - day_number(time.year, time.month, 1, time.change)) // 7 + 1,
    "E": lambda time, _: time.weekday,
    "u": lambda time, _: (time.weekday + 5) % 7 + 1,
    "a": lambda time, _: time.hour // 12,
    "H": lambda time, _: time.hour,
    "k": lambda time, _: (time.hour + 23) % 24 + 1,
    "K": lambda time, _: time.hour % 12,
    "h": lambda time, _: (time.hour + 11) % 12 + 1,
    "m": lambda time, _: time.minute,
    "s": lambda time, _: time.second,
    "S": lambda time, _: time.milli,
}


class Part(NamedTuple):
    """A run of one letter, or text that stands for itself."""

    letter: str = ""
    width: int = 0
    text: str = ""

    @property
    def is_number(self) -> bool:
        return self.width < 3 if self.letter in ("M", "L") else self.letter not in "GEazZX"

    @property
    def is_short_year(self) -> bool:
        return self.letter in ("y", "Y") and self.width == 2

    def names(self, locale: Locale, long: bool) -> dict[int, str]:
        """The names that it shows, by their numbers."""
        names = {
            "G": locale.long_eras if long else locale.eras,
            "a": locale.halves,
            "E": locale.weekdays if long else locale.short_weekdays,
            "M": locale.months if long else locale.short_months,
            "L": locale.lone_months if long else locale.short_lone_months,
        }[self.letter]
        return dict(enumerate(names, self.letter in "EML"))


def parts_of(pattern: str, in_nanos: bool) -> tuple[Part, ...]:
    parts: list[Part] = []
    for found in _TOKEN.finditer(pattern):
        token, letter = found[0], found[1]
        if token == "'":
            raise KettleError(f"{pattern!r} is not a date mask: a quote is not closed")
        if not letter:
            text = "'" if token == "''" else token[1:-1].replace("''", "'") if token[0] == "'" else token
            parts.append(Part(text=(parts.pop().text if parts and parts[-1].text else "") + text))
        elif letter in NUMBERS or letter in "zZ" or token in "XXX":
            parts.append(Part(FRACTION if in_nanos and token.startswith("SSSS") else letter, len(token)))
        else:
            raise KettleError(f"{pattern!r} is not a date mask: {token} means nothing; put plain text in 'quotes'")
    if [part.letter for part in parts if part.letter] == ["M"]:  # some languages name a month otherwise on its own
        return tuple(part._replace(letter="L") if part.letter else part for part in parts)
    return tuple(parts)
