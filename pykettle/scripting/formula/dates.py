"""Functions of dates. An argument comes as what the local clock shows."""

from functools import partial

import polars as pl

from pykettle.scripting.formula.cells import Cells, Column, Kind, compute, require
from pykettle.scripting.formula.conversions import to_clock
from pykettle.scripting.formula.library import CLOCK, INTEGER, TEXT, Context, function, special
from pykettle.scripting.formula.operators import whole
from pykettle.values import Field, Type, parse
from pykettle.values.calendar import LocalTime, choose, day_number, instant, weekday_of
from pykettle.values.columns import only
from pykettle.values.zones import DAY, java_zone

_DAY_OF_TIMES = day_number(1900, 1, 1)


def _part(name: str, clocks: pl.Series) -> pl.Series:
    return getattr(LocalTime(clocks), name)


for _name in ("year_of_era", "month", "day", "hour", "minute", "second"):
    function(_name.partition("_")[0].upper(), CLOCK, gives=Kind.LONG)(partial(_part, _name))


@function("WEEKDAY", CLOCK, INTEGER, gives=Kind.LONG)
def weekday(clocks: pl.Series, types: pl.Series | None = None) -> pl.Series:
    """Type 1 has Sunday as 1, type 2 Monday, and type 3 has Monday as 0."""
    days = LocalTime(clocks).weekday
    if types is None:
        return days
    require(types.is_between(1, 3), "WEEKDAY's type is 1, 2 or 3")
    return choose(types == 1, days, (days + 5) % 7 + 3 - types)


@function("DATE", INTEGER, gives=Kind.DATE)
def date(years: pl.Series, months: pl.Series, days: pl.Series) -> pl.Series:
    require(day_number(years, months, days).abs() < 10**8, "the date is out of range")
    return instant(years, months, days)


@function("TIME", INTEGER, gives=Kind.TIME)
def time(hours: pl.Series, minutes: pl.Series, seconds: pl.Series, *, context: Context) -> pl.Series:
    return java_zone().to_instant(((hours * 60 + minutes) * 60 + seconds) * 1000 + _today(context) * DAY)


def _today(context: Context) -> int:
    return LocalTime.at(context.now).days


def _day(number: int) -> Cells:
    return Cells.constant(Kind.DATE, java_zone().to_instant(number * DAY))


special("NOW")(lambda *ignored, context: Cells.constant(Kind.DATETIME, context.now // 1000 * 1000))
special("TODAY")(lambda *ignored, context: _day(_today(context)))
special("YESTERDAY")(lambda *ignored, context: _day(_today(context) - 1))


@special("PREVWEEKDAY")
def previous_weekday(type: Cells | None = None, *, context: Context) -> Cells:
    """The last working day before today, in a week that ends on Friday (type 1) or on Thursday (type 2)."""

    def dates(types: Column) -> Column:
        require(types.values.is_between(1, 2), "PREVWEEKDAY's type is 1 or 2")
        today = _today(context)
        since_weekend = (types.values + (weekday_of(today) - 2)) % 7
        return Column(
            Kind.DATE, java_zone().to_instant((today - choose(since_weekend < 2, since_weekend + 2, 1)) * DAY)
        )

    return compute(dates, INTEGER(type or whole(1)))


def _read(kind: Kind, texts: pl.Series) -> pl.Series:
    clocks = to_clock(Column(Kind.TEXT, texts)).values
    parts = {Kind.DATE: clocks - clocks % DAY, Kind.TIME: clocks % DAY + _DAY_OF_TIMES * DAY}
    return java_zone().to_instant(parts.get(kind, clocks))


for _kind in (Kind.DATE, Kind.TIME, Kind.DATETIME):
    function(f"{_kind.name}VALUE", TEXT, gives=_kind)(partial(_read, _kind))


@function("PARSEDATE", TEXT, gives=Kind.DATETIME)
def parse_date(
    texts: pl.Series, masks: pl.Series, locales: pl.Series | None = None, zones: pl.Series | None = None
) -> pl.Series:
    require(texts != "", "an empty text is no date")
    given = {"mask": masks, "locale": locales, "zone": zones}
    settings = pl.DataFrame({name: values for name, values in given.items() if values is not None})
    result = pl.Series(dtype=pl.Int64).extend_constant(None, len(texts))
    for each in settings.drop_nulls().unique().iter_rows(named=True):
        rows = settings.select(pl.all_horizontal(pl.col(name) == value for name, value in each.items())).to_series()
        result = result.fill_null(parse(only(texts, rows), Field("PARSEDATE", Type.DATE, **each)))
    return result


@function("MONTHEND", CLOCK, gives=Kind.DATE)
def month_end(clocks: pl.Series) -> pl.Series:
    local = LocalTime(clocks)
    return instant(local.year, local.month + 1, 0)


@function("DAYS", CLOCK, gives=Kind.LONG)
def days(starts: pl.Series, ends: pl.Series) -> pl.Series:
    """libformula counts the years between the two forward, whichever comes first."""
    start, end = LocalTime(starts), LocalTime(ends)
    years = (day_number(end.year, 1, 1) - day_number(start.year, 1, 1)).abs()
    return end.day_of_year - start.day_of_year + years


@function("DATEDIF", CLOCK, CLOCK, TEXT, gives=Kind.LONG)
def date_difference(starts: pl.Series, ends: pl.Series, units: pl.Series) -> pl.Series:
    require(units.is_in(["y", "m", "d", "ym", "yd", "md"]), 'DATEDIF\'s unit is "y", "m", "d", "ym", "yd" or "md"')
    forward = starts < ends
    first, last = LocalTime(choose(forward, starts, ends)), LocalTime(choose(forward, ends, starts))
    result = starts * 0
    for unit in units.drop_nulls().unique():
        result = choose(units == unit, _span(first, last, unit), result)
    return choose(forward, result, -result)


def _span(first: LocalTime[pl.Series], last: LocalTime[pl.Series], unit: str) -> pl.Series:
    match unit:
        case "d":
            return last.days - first.days
        case "y":
            day = choose((first.month == 2) & (last.year > first.year), first.day.clip(1, 28), first.day)
            return last.year - first.year - (first.month * 32 + day > last.month * 32 + last.day).cast(pl.Int64)
        case "m":
            return _months(first, last)
        case "ym":
            return _months(first, last) % 12
        case "md":
            return last.day - first.day + choose(first.day > last.day, _length(last.year, last.month), 0)
    span = last.day_of_year - first.day_of_year
    return span + choose(span < 0, _length(first.year, 1, 12), 0)


def _months(first: LocalTime[pl.Series], last: LocalTime[pl.Series]) -> pl.Series:
    """libformula adds one month at a time, so a day that a short month has cut stays cut."""
    months = (last.year - first.year) * 12 + last.month - first.month
    to_february, day = (1 - first.month) % 12 + 1, first.day
    for steps, longest in (
        (1, _length(first.year, first.month + 1)),
        (2, 30),
        (to_february, _length(first.year, first.month + to_february)),
        (to_february + 12, 28),
    ):
        day = choose((months >= steps) & (day > longest), longest, day)
    return months - (day > last.day).cast(pl.Int64)


def _length(year: pl.Series, month: pl.Series | int, months: int = 1) -> pl.Series:
    return day_number(year, month + months, 1) - day_number(year, month, 1)
