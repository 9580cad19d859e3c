"""How Java's SimpleDateFormat reads one text: the fields as they come, and then the date that they mean."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from pykettle.values.calendar import LocalTime, day_number, first_week, weekday_of
from pykettle.values.date_parts import FRACTION, NUMBERS, Part
from pykettle.values.digits import LONG_MAX, LONG_MIN, wrapped
from pykettle.values.locales import Locale
from pykettle.values.types import NANOS_PER_MILLI
from pykettle.values.zones import DAY, HOUR, MINUTE, Zone, java_zone, named_zones, zone_names

if TYPE_CHECKING:
    from pykettle.values.date_mask import DateMask

_BLANKS = re.compile(r"[ \t]*")
_NUMBER = re.compile(r"-?\d{1,99}")
_FRACTION = re.compile(r"[0-9]{1,9}")
_HOURS, _MINUTES = "(?P<hours>[01][0-9]|2[0-3])", "(?P<minutes>[0-5][0-9])"
_ISO_OFFSETS = [re.compile(f"Z|(?P<sign>[-+]){_HOURS}{rest}") for rest in ("", _MINUTES, ":" + _MINUTES)]
_GMT_OFFSET = re.compile(f"(?i:GMT)(?:(?P<sign>[-+])(?P<hours>[01]?[0-9]|2[0-3]):{_MINUTES}|(?![-+]))")
_SAME_FIELD = {"L": "M", "k": "H", "h": "K", "u": "E"}
_TIME_FIELDS = {"H": HOUR, "K": HOUR, "a": 12 * HOUR, "m": MINUTE, "s": 1000, "S": 1}


class _Mismatch(Exception):
    pass


def match_name(text: str, start: int, part: Part, locale: Locale) -> tuple[int, int] | None:
    """The number and length of the longest name, in any form and case, that stands here."""
    rest = text[start : start + 40].lower()
    return next(((number, len(name)) for name, number in _names(part, locale) if rest.startswith(name)), None)


@lru_cache(maxsize=256)
def _names(part: Part, locale: Locale) -> list[tuple[str, int]]:
    forms = [part._replace(letter=letter) for letter in ("ML" if part.letter in "ML" else part.letter)]
    names = [
        (name.lower(), n) for form in forms for long in (True, False) for n, name in form.names(locale, long).items()
    ]
    return sorted(names, key=lambda item: -len(item[0]))


class NamedZone(NamedTuple):
    zone: Zone
    saving: int | None  # None if the name does not tell summer from winter
    length: int


def match_zone(text: str, mask: "DateMask") -> NamedZone | None:
    """The zone whose name begins this text. The mask's own zone is tried first, and then the run's."""
    text = text.lower()
    for name, id, summer, tells in _zone_names((mask.zone.id, java_zone().id), mask.locale):
        if text.startswith(name):
            saving = (zone := java_zone(id)).standing_saving
            return NamedZone(zone, saving * summer if tells and (saving or not summer) else None, len(name))
    return None


@lru_cache(maxsize=64)
def _zone_names(preferred: tuple[str, ...], locale: Locale) -> list[tuple[str, str, bool, bool]]:
    found: dict[str, tuple[str, bool, bool]] = {}
    for id in (*preferred, *named_zones()):
        names = zone_names(id, locale)
        for number, name in enumerate(names):
            found.setdefault(name.lower(), (id, number >= 2, names[number % 2] != names[number % 2 + 2]))
    return [(name, *rest) for name, rest in found.items()]


class DateReader:
    def __init__(self, mask: "DateMask", text: str) -> None:
        self.mask, self.text, self.at = mask, text, 0
        self.fields: dict[str, int] = {}  # by letter, in the order of reading: of two that disagree, the later wins
        self.zone = mask.zone
        self.offset: int | None = None
        self.saving: int | None = None
        self.nanos = 0
        self.century_is_open = False

    def read(self) -> int | None:
        parts = self.mask.parts
        try:
            for number, part in enumerate(parts, 1):
                if part.letter:
                    self._read_field(part, abuts=number < len(parts) and parts[number].is_number)
                elif self.text.startswith(part.text, self.at):
                    self.at += len(part.text)
                else:
                    return None
            instant = self._instant()
            if self.century_is_open and instant < self.mask.century_start:
                self.fields |= {letter: self.fields[letter] + 100 for letter in "yY" if letter in self.fields}
                instant = self._instant()
        except _Mismatch:
            return None
        return instant * NANOS_PER_MILLI + self.nanos if self.mask.in_nanos else instant

    def _take(self, shape: re.Pattern[str], end: int | None = None) -> re.Match[str]:
        if not (found := shape.match(self.text, self.at, len(self.text) if end is None else end)):
            raise _Mismatch
        self.at = found.end()
        return found

    def _read_field(self, part: Part, abuts: bool) -> None:
        end = self.at + part.width  # counts only if another number follows at once
        if part.letter == FRACTION:
            self.nanos = int(self._take(_FRACTION, end)[0].ljust(9, "0"))
            _require(part is not self.mask.parts[-1] or self.at == len(self.text))
            return
        if part.is_number or part.letter in "zZX":
            self._take(_BLANKS)
        if part.letter in "zZX":
            self._read_zone(part)
            return
        if part.is_number:
            _require(not abuts or end <= len(self.text))
            value = self._number(part, self._take(_NUMBER, end if abuts else None)[0])
        elif name := match_name(self.text, self.at, part, self.mask.locale):
            value, self.at = name[0], self.at + name[1]
        else:
            raise _Mismatch
        letter = _SAME_FIELD.get(part.letter, part.letter)
        self.fields.pop(letter, None)
        self.fields[letter] = value

    def _number(self, part: Part, digits: str) -> int:
        value = int(digits)
        value = wrapped(value, 32) if abs(value) <= LONG_MAX else 2**31 - 1
        if part.letter in "yY" and part.width <= 2 and len(digits) == 2 and digits[0] != "-":
            first = self.mask.century_start_year
            self.century_is_open = value == first % 100
            return first + (value - first) % 100
        if top := {"k": 24, "h": 12}.get(part.letter):
            _require(self.mask.lenient or 1 <= value <= top)
            return 0 if value == top else value
        return value % 7 + 1 if part.letter == "u" and 1 <= value <= 7 else value

    def _read_zone(self, part: Part) -> None:
        if part.letter == "X":
            found = self._take(_ISO_OFFSETS[part.width - 1])
        elif self.text.startswith(("+", "-"), self.at):
            found = self._take(_ISO_OFFSETS[1])
        elif self.text[self.at : self.at + 3].upper() == "GMT":
            found = self._take(_GMT_OFFSET)
        elif named := match_zone(self.text[self.at : self.at + 60], self.mask):
            self.zone, self.saving, self.offset, self.at = named.zone, named.saving, None, self.at + named.length
            return
        else:
            raise _Mismatch
        written = found.groupdict("0")
        size = int(written["hours"]) * HOUR + int(written.get("minutes", 0)) * MINUTE
        self.offset = -size if written["sign"] == "-" else size
        _require(self.mask.lenient or -13 * HOUR <= self.offset <= 14 * HOUR)

    def _instant(self) -> int:
        fields = self.fields
        hours = "H" if "H" in fields and self._latest("H") > self._latest("Ka") else "Ka"
        time = sum(fields.get(letter, 0) * _TIME_FIELDS[letter] for letter in hours + "msS")
        by_week_year = self._order("Y") > self._order("y")
        local = (self._week_date() if by_week_year else self._day()) * DAY + time
        _require(LONG_MIN + DAY < local < LONG_MAX - DAY)
        if self.offset is not None:
            instant = local - self.offset
        else:
            instant = self.zone.to_instant(local, self.saving)
            local = self.zone.to_local(instant) if self.saving is None else local
        if not self.mask.lenient:
            self._check(LocalTime(local, self.mask.change), skip="YyGMd" if by_week_year else "Y")
        return instant

    def _check(self, time: LocalTime[int], skip: str) -> None:
        """Strict reading: each field must be what the date shows."""
        for letter, value in self.fields.items():
            _require(letter in skip or NUMBERS[letter](time, self.mask.locale) == value)

    def _order(self, letter: str) -> int:
        return list(self.fields).index(letter) + 1 if letter in self.fields else 0

    def _latest(self, letters: str) -> int:
        """When these fields were complete; 0 if they are not."""
        orders = [self._order(letter) for letter in letters]
        return max(orders) if all(orders) else 0

    def _day(self) -> int:
        fields, locale, change = self.fields, self.mask.locale, self.mask.change
        year = fields.get("y", 1970) if fields.get("G", 1) else 1 - fields.get("y", 1970)
        month, way = fields.get("M", 1), self._way_to_day()
        if way == "d":
            return day_number(year, month, fields.get("d", 1), change)
        first = day_number(year, 1 if way in "Dw" else month, 1, change)
        if way == "D":
            return first + fields["D"] - 1
        weekday = fields.get("E", locale.first_weekday)
        if way == "F":
            count = fields.get("F", 1)
            start = first + 7 * (count - 1) if count >= 0 else day_number(year, month + 1, 1, change) + 7 * count
        else:
            start = first_week(first, locale) + 7 * (fields[way] - 1)
        return start + (weekday - weekday_of(start)) % 7

    def _way_to_day(self) -> str:
        """The letter that decides the day: the last to be complete, a week needing its weekday."""
        if not any(letter in self.fields for letter in "WFDwE"):
            return "d"
        order = self._order
        ways = {"d": order("d"), "D": order("D")} | {letter: self._latest(letter + "E") for letter in "WFw"}
        if not any(ways.values()):
            ways |= {"W": order("W"), "F": max(order("F"), order("E")), "w": order("w")}
        return max(ways, key=lambda letter: (ways[letter], order(letter)))

    def _week_date(self) -> int:
        fields, locale = self.fields, self.mask.locale
        year, week, weekday = fields["Y"], fields.get("w", 1), fields.get("E", locale.first_weekday)
        if self.mask.lenient:
            week, weekday = week + (weekday - 1) // 7, (weekday - 1) % 7 + 1
        day = first_week(day_number(year, 1, 1, self.mask.change), locale) + 7 * (week - 1)
        day += (weekday - locale.first_weekday) % 7
        _require(self.mask.lenient or LocalTime(day * DAY, self.mask.change).week_date(locale) == (year, week))
        return day


def _require(condition: bool) -> None:
    if not condition:
        raise _Mismatch
