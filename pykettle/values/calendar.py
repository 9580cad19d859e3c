"""Java's GregorianCalendar, which is Julian before 15 October 1582. Everything takes ints or Int64 columns alike."""

from typing import Any, Generic, TypeVar

import polars as pl

from pykettle.values.locales import Locale
from pykettle.values.zones import DAY, HOUR, MINUTE, Zone, java_zone

N = TypeVar("N", int, pl.Series)
GREGORIAN_CHANGE = -141_427  # in days since 1970
_MARCH_0000 = -719_468  # years are counted from March here, which puts the leap day last


def choose(condition: Any, yes: Any, no: Any) -> Any:
    if not isinstance(condition, pl.Series):
        return yes if condition else no
    return no + condition.cast(pl.Int64) * (yes - no)


def day_number(year: Any, month: Any, day: Any, change: int = GREGORIAN_CHANGE) -> Any:
    """Days since 1970. Months and days beyond their range carry over; the year 0 is 1 BC."""
    months = year * 12 + (month - 3)
    year = months // 12
    julian = year * 365 + year // 4 + (months % 12 * 153 + 2) // 5 + day + (_MARCH_0000 - 3)
    gregorian = julian - year // 100 + year // 400 + 2
    return choose(gregorian >= change, gregorian, julian)


def civil_date(days: N, change: int = GREGORIAN_CHANGE) -> tuple[N, N, N]:
    """The year, month and day."""
    if isinstance(days, pl.Series) and days.is_between(change, 10_000_000).all():
        dates = days.cast(pl.Date).dt
        return dates.year().cast(pl.Int64), dates.month().cast(pl.Int64), dates.day().cast(pl.Int64)
    count = days - _MARCH_0000
    centuries = (count * 4 + 3) // 146_097
    count = count + choose(days >= change, centuries - centuries // 4, 2)  # as if every fourth year had leapt
    year = (count * 4 + 3) // 1461
    count = count - year * 1461 // 4
    month = (count * 5 + 2) // 153
    return year + month // 10, (month + 2) % 12 + 1, count - (month * 153 + 2) // 5 + 1


def weekday_of(days: N) -> N:
    """Sunday is 1."""
    return (days + 4) % 7 + 1


def first_week(first_day: N, locale: Locale) -> N:
    """The day on which week 1 begins, of the month or year that has this first day."""
    last = first_day + (locale.first_week_days - 1)
    return last - (weekday_of(last) - locale.first_weekday) % 7


class LocalTime(Generic[N]):
    """What the clock and the calendar show."""

    def __init__(self, local: N, change: int = GREGORIAN_CHANGE) -> None:
        self.days: N = local // DAY
        self.time: N = local % DAY
        self.change = change
        self._date: tuple[N, N, N] | None = None

    @staticmethod
    def at(instant: N, zone: Zone | None = None, change: int = GREGORIAN_CHANGE) -> "LocalTime[N]":
        return LocalTime((zone or java_zone()).to_local(instant), change)

    @property
    def date(self) -> tuple[N, N, N]:
        if self._date is None:
            self._date = civil_date(self.days, self.change)
        return self._date

    @property
    def year(self) -> N:
        return self.date[0]

    @property
    def year_of_era(self) -> N:
        return choose(self.year > 0, self.year, 1 - self.year)

    @property
    def month(self) -> N:
        return self.date[1]

    @property
    def day(self) -> N:
        return self.date[2]

    @property
    def hour(self) -> N:
        return self.time // HOUR

    @property
    def minute(self) -> N:
        return self.time // MINUTE % 60

    @property
    def second(self) -> N:
        return self.time // 1000 % 60

    @property
    def milli(self) -> N:
        return self.time % 1000

    @property
    def weekday(self) -> N:
        return weekday_of(self.days)

    @property
    def day_of_year(self) -> N:
        return self.days - day_number(self.year, 1, 1, self.change) + 1

    def week_of_month(self, locale: Locale) -> N:
        return (self.days - first_week(day_number(self.year, self.month, 1, self.change), locale)) // 7 + 1

    def week_date(self, locale: Locale) -> tuple[N, N]:
        """The year that its week belongs to, and the week's number."""
        deciding = self.days - (self.weekday - locale.first_weekday) % 7 + (7 - locale.first_week_days)
        year = civil_date(deciding, self.change)[0]
        return year, (deciding - day_number(year, 1, 1, self.change)) // 7 + 1


def instant(year: Any, month: Any, day: Any, time: Any = 0, zone: Zone | None = None) -> Any:
    """The instant of a local date and a time of day in milliseconds, read leniently."""
    return (zone or java_zone()).to_instant(day_number(year, month, day) * DAY + time)


def add_days(moment: N, days: N | int, zone: Zone | None = None) -> N:
    """The same time on the clock, unless that would change the day."""
    zone = zone or java_zone()
    moved = moment + days * DAY
    if zone.fixed is not None:
        return moved
    before = zone.offset(moment)
    adjusted = moved + before - zone.offset(moved)
    return choose(zone.to_local(adjusted) // DAY == (moved + before) // DAY, adjusted, moved)


def add_months(moment: N, months: N | int, zone: Zone | None = None) -> N:
    """The same day of the month, or else the month's last."""
    local = LocalTime.at(moment, zone)
    month = local.month + months
    wanted, last = day_number(local.year, month, local.day), day_number(local.year, month + 1, 1) - 1
    return (zone or java_zone()).to_instant(choose(wanted > last, last, wanted) * DAY + local.time)
