import random
from datetime import date

import polars as pl
import pytest

from pykettle.values.calendar import LocalTime, add_days, add_months, civil_date, day_number, instant
from pykettle.values.locales import java_locale
from pykettle.values.zones import DAY, HOUR, java_zone

BERLIN = java_zone("Europe/Berlin")


def test_days_and_weeks_agree_with_python():
    rng = random.Random(1)
    for day in (date.fromordinal(rng.randrange(578_000, 3_650_000)) for _ in range(1000)):
        time = LocalTime((day - date(1970, 1, 1)).days * DAY)
        assert time.date == (day.year, day.month, day.day)
        assert time.week_date(java_locale("de_DE")) == day.isocalendar()[:2]


def test_the_calendar_is_julian_before_1582():
    assert civil_date(day_number(1582, 10, 15) - 1) == (1582, 10, 4)
    assert civil_date(day_number(1500, 2, 29)) == (1500, 2, 29)
    days = pl.int_range(-900_000, 100_000, 37, eager=True)
    assert day_number(*civil_date(days)).equals(days, check_names=False)


@pytest.mark.parametrize(("year", "hours"), [(1850, 1), (1975, 1), (2021, 2), (2100, 2), (9000, 2)])
def test_summer_offsets(year, hours):
    moment = day_number(year, 7, 1) * DAY
    assert BERLIN.offset(moment) == BERLIN.offset(pl.Series([moment, 0]))[0] == hours * HOUR


def test_skipped_and_repeated_hours():
    assert LocalTime.at(instant(2021, 3, 28, 2 * HOUR, BERLIN), BERLIN).hour == 3
    assert BERLIN.saving(instant(2021, 10, 31, 2 * HOUR, BERLIN)) == 0


def test_adding_keeps_the_clock():
    assert add_days(instant(2021, 3, 27, 12 * HOUR, BERLIN), 1, BERLIN) == instant(2021, 3, 28, 12 * HOUR, BERLIN)
    assert add_months(instant(2024, 1, 31, HOUR, BERLIN), -11, BERLIN) == instant(2023, 2, 28, HOUR, BERLIN)


@pytest.mark.parametrize(("id", "hours"), [("GMT+8", 8), ("PST", -8), ("GMT-03:30", -3.5), ("../Nowhere", 0)])
def test_ids(id, hours):
    assert java_zone(id).offset(0) == hours * HOUR
