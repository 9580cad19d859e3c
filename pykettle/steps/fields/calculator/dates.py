"""Calculations on dates. Each rule takes ints or columns alike, so that few rows need no column operation."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import polars as pl

from pykettle.steps.fields.calculator.calculation import Calculation, Call, Outcome, giving
from pykettle.values import Field, Type, conventions, convert, map_distinct
from pykettle.values.calendar import LocalTime, add_days, add_months, choose
from pykettle.values.columns import only
from pykettle.values.locales import Locale, java_locale
from pykettle.values.problems import FEW_ROWS, map_pairs
from pykettle.values.zones import DAY, HOUR, MINUTE, java_zone


def _of_date(rule: Callable[[Any], Any], call: Call) -> pl.Series:
    return map_distinct(call.a.to(Type.DATE), rule, pl.Int64(), quick=rule)


def _part(part: Callable[[LocalTime[Any]], Any]) -> Calculation:
    return giving(Type.INTEGER, lambda call: _of_date(lambda moment: part(LocalTime.at(moment)), call))


def _hour(call: Call) -> pl.Series:
    """The only part that is read in the field's own zone."""
    is_old = conventions().properties.get("KETTLE_COMPATIBILITY_CALCULATION_TIMEZONE_DECOMPOSITION", "")
    zone = java_zone("" if is_old.lower() == "true" else call.a.field.zone)
    return _of_date(lambda moment: LocalTime.at(moment, zone).hour, call)


def _iso_weeks() -> Locale:
    return replace(java_locale("en"), first_weekday=2, first_week_days=4)


def _midnight(moment: Any) -> Any:
    return java_zone().to_instant(LocalTime.at(moment).days * DAY)


def _of_two(rule: Callable[[Any, Any], Any], second: Type, result: Type) -> Calculation:
    def compute(call: Call) -> pl.Series:
        a, b = call.values(Type.DATE, second)
        return rule(a, b) if len(a) > FEW_ROWS else map_pairs(a, b, rule, pl.Int64())

    return giving(result, compute, 2)


def _later_by(unit: int) -> Calculation:
    return _of_two(lambda moment, count: moment + count * unit, Type.INTEGER, Type.DATE)


def _difference_in(unit: int) -> Calculation:
    """Between what the clock shows at each, cut toward zero."""

    def rule(end: Any, start: Any) -> Any:
        span = java_zone().to_local(end) - java_zone().to_local(start)
        return abs(span) // unit * choose(span < 0, -1, 1)

    return _of_two(rule, Type.DATE, Type.INTEGER)


def _working_days(end: Any, start: Any) -> Any:
    """Mondays to Fridays, from the earlier date in steps of a day for as long as the later is not passed."""
    backward = start > end
    first, last = (java_zone().to_local(choose(backward, *pair)) for pair in ((end, start), (start, end)))

    def before(day: Any) -> Any:
        weekday = (day + 3) % 7  # Monday is 0
        return (day + 3) // 7 * 5 + choose(weekday > 5, 5, weekday)

    count = choose(last > first, (last - first) // DAY, 0) + 1
    return (before(first // DAY + count) - before(first // DAY)) * choose(backward, -1, 1)


def _with_time(call: Call) -> Outcome:
    """B is a time of day as text, and C its mask."""
    dates = call.a.to(Type.DATE)
    texts = only(call.b.to(Type.STRING), dates.is_not_null())
    masks = call.operands[2].to(Type.STRING).fill_null("") if len(call.operands) > 2 else None
    for mask in [""] if masks is None else masks.unique():
        field = Field(call.b.field.name, mask=mask or "HH:mm:ss", zone="UTC")
        times = convert(texts if masks is None else only(texts, masks == mask), field, Type.DATE).fill_null(0)
        dates = dates + ((times + 2**31) % 2**32 - 2**31)  # Kettle keeps them in an int
    return Outcome(Type.DATE, dates)


CALCULATIONS = {
    "YEAR_OF_DATE": _part(lambda time: time.year_of_era),
    "QUARTER_OF_DATE": _part(lambda time: (time.month + 2) // 3),
    "MONTH_OF_DATE": _part(lambda time: time.month),
    "DAY_OF_YEAR": _part(lambda time: time.day_of_year),
    "DAY_OF_MONTH": _part(lambda time: time.day),
    "DAY_OF_WEEK": _part(lambda time: time.weekday),
    "WEEK_OF_YEAR": _part(lambda time: time.week_date(java_locale())[1]),
    "WEEK_OF_YEAR_ISO8601": _part(lambda time: time.week_date(_iso_weeks())[1]),
    "YEAR_OF_DATE_ISO8601": _part(lambda time: time.week_date(_iso_weeks())[0]),
    "HOUR_OF_DAY": giving(Type.INTEGER, _hour),
    "MINUTE_OF_HOUR": _part(lambda time: time.minute),
    "SECOND_OF_MINUTE": _part(lambda time: time.second),
    "REMOVE_TIME_FROM_DATE": giving(Type.DATE, lambda call: _of_date(_midnight, call)),
    "ADD_MONTHS": _of_two(add_months, Type.INTEGER, Type.DATE),
    "ADD_DAYS": _of_two(add_days, Type.INTEGER, Type.DATE),
    "ADD_HOURS": _later_by(HOUR),
    "ADD_MINUTES": _later_by(MINUTE),
    "ADD_SECONDS": _later_by(1000),
    "ADD_TIME_TO_DATE": Calculation(_with_time, Type.DATE, 2),
    "DATE_DIFF": _difference_in(DAY),
    "DATE_DIFF_HR": _difference_in(HOUR),
    "DATE_DIFF_MN": _difference_in(MINUTE),
    "DATE_DIFF_SEC": _difference_in(1000),
    "DATE_DIFF_MSEC": _difference_in(1),
    "DATE_WORKING_DIFF": _of_two(_working_days, Type.DATE, Type.INTEGER),
}
