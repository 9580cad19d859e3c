"""Time zones with Java's ids, names and rules, for one instant or a column. All times are in milliseconds."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar, cast
from zoneinfo import ZoneInfo

import polars as pl

from pykettle.errors import Unsupported
from pykettle.values.conventions import conventions
from pykettle.values.locales import Locale

N = TypeVar("N", int, pl.Series)
MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000

_FIRST = -25_567 * DAY  # Java has no rules before 1900: there a zone is on today's standard time
_CYCLE = 146_097 * DAY  # after 400 years the calendar repeats, and with it any standing rule
_SETTLED = 73_000 * DAY  # by 2169 every zone follows a standing rule
_SPAN = 1024 * DAY  # rules are worked out for this much time at once
_PROBE = 4 * DAY  # no two changes of a zone's clock lie closer
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SHORT_IDS = {
    "ACT": "Australia/Darwin",
    "AET": "Australia/Sydney",
    "AGT": "America/Argentina/Buenos_Aires",
    "ART": "Africa/Cairo",
    "AST": "America/Anchorage",
    "BET": "America/Sao_Paulo",
    "BST": "Asia/Dhaka",
    "CAT": "Africa/Harare",
    "CNT": "America/St_Johns",
    "CST": "America/Chicago",
    "CTT": "Asia/Shanghai",
    "EAT": "Africa/Addis_Ababa",
    "ECT": "Europe/Paris",
    "EST": "GMT-5",
    "HST": "GMT-10",
    "MST": "GMT-7",
    "IET": "America/Indiana/Indianapolis",
    "IST": "Asia/Kolkata",
    "JST": "Asia/Tokyo",
    "MIT": "Pacific/Apia",
    "NET": "Asia/Yerevan",
    "NST": "Pacific/Auckland",
    "PLT": "Asia/Karachi",
    "PNT": "America/Phoenix",
    "PRT": "America/Puerto_Rico",
    "PST": "America/Los_Angeles",
    "SST": "Pacific/Guadalcanal",
    "VST": "Asia/Ho_Chi_Minh",
}
_TRANSLATED = ("de", "es", "fr", "it", "ja", "ko", "pt_BR", "sv", "zh")
_GERMAN = {"CET": "MEZ", "CEST": "MESZ", "WET": "WEZ", "WEST": "WESZ", "EET": "OEZ", "EEST": "OESZ"}


class Period(NamedTuple):
    start: int
    offset: int
    saving: int  # the part of the offset that is summer time


class Zone:
    def __init__(self, id: str, rules: tzinfo) -> None:
        self.id, self._rules = id, rules
        constant = rules.utcoffset(None)
        self.fixed = None if constant is None else _millis(constant)
        self._spans: dict[int, list[Period]] = {}

    def offset(self, instant: N) -> N | int:
        if self.fixed is not None:
            return self.fixed
        return self.period(instant).offset if isinstance(instant, int) else self._look_up(instant, "offset")

    def saving(self, instant: N) -> N:
        return self.period(instant).saving if isinstance(instant, int) else self._look_up(instant, "saving")

    def to_local(self, instant: N) -> N:
        return instant if self.fixed == 0 else instant + cast(N, self.offset(instant))

    def to_instant(self, local: N, saving: int | None = None) -> N:
        """As Java reads a clock: a skipped time is taken as before the change, a repeated one as after it.

        A `saving` overrules the zone's summer time, as a name such as CEST does.
        """
        if saving is not None:
            usual = self.to_instant(local)
            return local - cast(N, self.offset(usual)) + self.saving(usual) - saving
        if self.fixed is not None:
            return local - self.fixed if self.fixed else local
        if not isinstance(local, int):
            return local - self._look_up(local, "offset", by_clock=True)
        later = self.period(local + DAY)
        return local - (later if later.start + later.offset <= local else self.period(later.start - 1)).offset

    def period(self, instant: int) -> Period:
        shift = max((instant - _SETTLED) // _CYCLE, 0) * _CYCLE
        instant = max(instant - shift, _FIRST - 2 * DAY)
        periods = self._span(instant // _SPAN)
        found = periods[bisect_right(periods, (instant + 1,)) - 1]
        return found._replace(start=found.start + shift) if shift else found

    def transitions(self, first: int, last: int) -> list[Period]:
        """The periods that cover this time, in order. Neighbours may have the same offset."""
        first, last = (min(max(end, _FIRST - 2 * DAY), _SETTLED + _CYCLE + DAY) for end in (first, last))
        return [period for number in range(first // _SPAN, last // _SPAN + 1) for period in self._span(number)]

    def _look_up(self, times: pl.Series, what: str, by_clock: bool = False) -> pl.Series:
        first, last = cast(int, times.min() or 0), cast(int, times.max() or 0)
        if last >= _SETTLED + _CYCLE:
            times = times - ((times - _SETTLED) // _CYCLE).clip(0) * _CYCLE
            first, last = cast(int, times.min()), cast(int, times.max())
        periods = self.transitions(first - DAY, last + DAY)
        starts = pl.Series([period.start + by_clock * period.offset for period in periods[1:]], dtype=pl.Int64)
        values = pl.Series([getattr(period, what) for period in periods], dtype=pl.Int64)
        return values.gather(starts.search_sorted(times, side="right"))

    def _span(self, number: int) -> list[Period]:
        if number not in self._spans:
            self._spans[number] = list(self._find_periods(number * _SPAN, (number + 1) * _SPAN - 1))
        return self._spans[number]

    def _find_periods(self, start: int, end: int) -> Iterator[Period]:
        """zoneinfo tells the offset at an instant but not when it changes, so the changes are searched for."""
        state = self._state(start)
        yield Period(start, *state)
        while start < end:
            low, start = start, min(start + _PROBE, end)
            if self._state(start) != state:
                while start - low > 1:
                    middle = (low + start) // 2
                    low, start = (middle, start) if self._state(middle) == state else (low, middle)
                state = self._state(start)
                yield Period(start, *state)

    def _state(self, instant: int) -> tuple[int, int]:
        if instant < _FIRST:
            return self.standard_offset, 0
        local = (_EPOCH + timedelta(milliseconds=instant)).astimezone(self._rules)
        saving = _millis(local.dst())
        if self.id in ("Europe/Dublin", "Eire"):  # the database may count Irish winter as a negative saving
            saving = HOUR if local.tzname() == "IST" else max(saving, 0)
        return _millis(local.utcoffset()), max(saving, 0)

    @cached_property
    def _standing_offsets(self) -> list[int]:
        return sorted(_millis(datetime(2200, month, 1, tzinfo=self._rules).utcoffset()) for month in (1, 7))

    @property
    def standard_offset(self) -> int:
        return self._standing_offsets[0]

    @property
    def standing_saving(self) -> int:
        return self._standing_offsets[1] - self._standing_offsets[0]

    def name(self, instant: int, long: bool = False, locale: Locale | None = None) -> str:
        if long and locale and locale.name.startswith(_TRANSLATED):
            raise Unsupported(f"long names of time zones (zzzz) in the locale {locale.name}")
        _, offset, saving = self.period(instant)
        names = zone_names(self.id, locale)
        return names[2 * (saving > 0) + (not long)] if names else "GMT" + offset_text(offset, ":")


def zone_names(id: str, locale: Locale | None) -> list[str]:
    """The long and short name for standard time, then for summer time; none if Java knows only the offset."""
    names = named_zones().get(id, [])
    return [_GERMAN.get(name, name) for name in names] if locale and locale.name.startswith("de") else names


def offset_text(offset: int, separator: str = "") -> str:
    hours, minutes = divmod(abs(offset) // MINUTE, 60)
    return f"{'-' if offset <= -MINUTE else '+'}{hours:02}{separator}{minutes:02}"


def java_zone(id: str = "") -> Zone:
    """By default the run's. As in Java, an id that is not known means GMT."""
    return _find(id or conventions().zone) or Zone("GMT", UTC)


def is_known(id: str) -> bool:
    return _find(id) is not None


@lru_cache(maxsize=1024)
def _find(id: str) -> Zone | None:
    if id in ("UTC", "GMT", "Etc/UTC"):
        return Zone(id, UTC)
    key = _SHORT_IDS.get(id, id)
    if custom := re.fullmatch(r"GMT([-+])([01]?\d|2[0-3])(?::?([0-5]\d))?", key, re.ASCII):
        offset = int(custom[1] + "1") * (int(custom[2]) * HOUR + int(custom[3] or 0) * MINUTE)
        return Zone(id if id != key else "GMT" + offset_text(offset, ":"), timezone(timedelta(milliseconds=offset)))
    try:
        return Zone(id, ZoneInfo(key))
    except (LookupError, ValueError, OSError):
        return None


@cache
def named_zones() -> dict[str, list[str]]:
    """English names by id. A name that several zones have is read as the first of them."""
    groups = json.loads(Path(__file__).with_name("zone_names.json").read_bytes())
    return {id: names.split("|") for names, ids in groups.items() for id in ids.split()}


def _millis(span: timedelta | None) -> int:
    return round(span.total_seconds() * 1000) if span else 0
