"""Java's SimpleDateFormat: the pattern, and writing one value. date_reader.py reads; date_columns.py does columns."""

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from pykettle.errors import KettleError, Unsupported
from pykettle.values.calendar import GREGORIAN_CHANGE, LocalTime, add_months, choose, day_number
from pykettle.values.conventions import conventions
from pykettle.values.date_reader import DateReader
from pykettle.values.layout import Field
from pykettle.values.locales import Locale, java_locale
from pykettle.values.masks import default_mask
from pykettle.values.types import NANOS_PER_MILLI, Type
from pykettle.values.zones import DAY, Zone, java_zone, offset_text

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


@dataclass(frozen=True, eq=False)
class DateMask:
    pattern: str
    parts: tuple[Part, ...]
    zone: Zone
    locale: Locale
    lenient: bool
    in_nanos: bool  # its values are a Timestamp's nanoseconds, not a Date's milliseconds
    change: int  # the first Gregorian day
    today: int

    def as_json(self) -> dict[str, Any]:
        parts = [[part.letter, part.width or part.text] for part in self.parts]
        return {"parts": parts, "lenient": self.lenient, "zone": self.zone.id, "locale": asdict(self.locale)}

    @cached_property
    def century_start(self) -> int:
        """A two-digit year lies in the hundred years from this instant."""
        return add_months(self.today * DAY, -80 * 12, self.zone)

    @cached_property
    def century_start_year(self) -> int:
        return LocalTime.at(self.century_start, self.zone).year

    def format(self, value: int) -> str:
        instant = value // NANOS_PER_MILLI if self.in_nanos else value
        time = LocalTime.at(instant, self.zone, self.change)
        return "".join([part.text or self._shown(part, time, instant, value) for part in self.parts])

    def _shown(self, part: Part, time: LocalTime[int], instant: int, value: int) -> str:
        if part.letter == FRACTION:  # Kettle pads the nanoseconds to the width, not to nine digits, before it cuts
            return str(value % 10**9).zfill(part.width)[: part.width]
        if part.letter not in NUMBERS:
            return self.zone_text(part, instant)
        number = NUMBERS[part.letter](time, self.locale)
        if not part.is_number:
            return part.names(self.locale, part.width > 3)[number]
        digits = str(abs(number) % 100 if part.is_short_year else abs(number)).zfill(part.width)
        return self.locale.localised("-" + digits if number < 0 else digits)

    def zone_text(self, part: Part, instant: int) -> str:
        if part.letter == "z":
            return self.zone.name(instant, part.width > 3, self.locale)
        offset = self.zone.offset(instant)
        if part.letter == "Z":
            return offset_text(offset)
        return offset_text(offset, ":" * (part.width == 3))[: 3 * part.width] if offset else "Z"

    def parse(self, text: str) -> int | None:
        """None if the text does not begin with a date of this shape. What follows the date is ignored."""
        return DateReader(self, text).read()


def date_mask(field: Field, type: Type) -> DateMask:
    """The mask with which this field reads or writes a Date or a Timestamp."""
    in_nanos = type is Type.TIMESTAMP
    change = "" if in_nanos else field.gregorian_change
    pattern = field.mask or default_mask(type)
    return compile_date_mask(pattern, field.zone, field.locale, field.lenient_date, in_nanos, change)


def compile_date_mask(
    pattern: str, zone: str = "", locale: str = "", lenient: bool = False, in_nanos: bool = False, change: str = ""
) -> DateMask:
    """An empty zone or locale is the run's."""
    today = int(conventions().clock() * 1000) // DAY
    return _compile(pattern, java_zone(zone), java_locale(locale), lenient, in_nanos, change, today)


@lru_cache(maxsize=1024)
def _compile(
    pattern: str, zone: Zone, locale: Locale, lenient: bool, in_nanos: bool, change: str, today: int
) -> DateMask:
    if locale.calendar != "gregory":
        raise Unsupported(f"the {locale.calendar.title()} calendar of the locale {locale.name}")
    given = re.fullmatch(r"(\d{4})-?(\d\d)-?(\d\d)", change)
    first_day = day_number(int(given[1]), int(given[2]), int(given[3])) if given else GREGORIAN_CHANGE
    return DateMask(pattern, _parts(pattern, in_nanos), zone, locale, lenient, in_nanos, first_day, today)


def _parts(pattern: str, in_nanos: bool) -> tuple[Part, ...]:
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
