"""Java's SimpleDateFormat: a mask, and writing one value. date_reader.py reads; date_columns.py does columns."""

import re
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from typing import Any

from pykettle.errors import Unsupported
from pykettle.values.calendar import GREGORIAN_CHANGE, LocalTime, add_months, day_number
from pykettle.values.conventions import conventions
from pykettle.values.date_parts import FRACTION, NUMBERS, Part, parts_of
from pykettle.values.date_reader import DateReader
from pykettle.values.layout import Field
from pykettle.values.locales import Locale, java_locale
from pykettle.values.masks import default_mask
from pykettle.values.types import NANOS_PER_MILLI, Type
from pykettle.values.zones import DAY, Zone, java_zone, offset_text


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
    return DateMask(pattern, parts_of(pattern, in_nanos), zone, locale, lenient, in_nanos, first_day, today)
