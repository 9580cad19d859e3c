"""What Get system info can tell, by the names that Kettle's files use."""

import os
import socket
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from pykettle.engine import Step
from pykettle.engine.logged import Logged
from pykettle.values import Field, Type, parse_value
from pykettle.values.calendar import LocalTime, day_number
from pykettle.values.locales import java_locale
from pykettle.values.zones import DAY, java_zone

_BUILT = 1_630_454_400_000  # September 2021


class Fact(NamedTuple):
    type: Type
    find: Callable[[Step], Any]


def _first_day(unit: str, later: int, today: LocalTime[int], locale: str) -> int:
    """Of the day, week, month, quarter or year that comes this many after today's."""
    if unit == "day":
        return today.days + later
    if unit == "week":
        return today.days - (today.weekday - java_locale(locale).first_weekday) % 7 + 7 * later
    months = {"month": 1, "quarter": 3, "year": 12}[unit]
    return day_number(today.year, ((today.month - 1) // months + later) * months + 1, 1)


def _edge(unit: str, later: int, is_end: bool, locale: str, step: Step, days_less: int = 0) -> int:
    day = _first_day(unit, later + is_end, LocalTime.at(step.run.now()), locale) - days_less
    return java_zone().to_instant(day * DAY - is_end)


def _periods() -> dict[str, Fact]:
    names = {
        "day": ("yesterday", "today", "tomorrow"),
        **{unit: (f"last {unit}", f"this {unit}", f"next {unit}") for unit in ("week", "month")},
        **{unit: (f"prev {unit}", f"this {unit}", f"next {unit}") for unit in ("quarter", "year")},
    }
    edges = {}
    for unit, three in names.items():
        for later, name in enumerate(three, -1):
            for is_end, side in enumerate(("start", "end")):
                edges[f"{name} {side}"] = partial(_edge, unit, later, bool(is_end), "")
                if unit == "week":
                    edges[f"{name} {side} us"] = partial(_edge, unit, later, bool(is_end), "en_US")
            if unit == "week":  # the end of its Friday
                edges[f"{name} open end"] = partial(_edge, unit, later, True, "en_US", days_less=1)
    return {name: Fact(Type.DATE, edge) for name, edge in edges.items()}


def _info(tag: str, step: Step) -> str | None:
    element = step.scope.definition.element
    return None if element is None else element.findtext(f"info/{tag}") or None


def _modified(step: Step) -> int | None:
    field = Field("modified_date", Type.DATE, mask="yyyy/MM/dd HH:mm:ss.SSS", lenient_date=True)
    return parse_value(_info("modified_date", step), field) or step.scope.started


def _argument(number: int, step: Step) -> str | None:
    return step.scope.arguments[number] if number < len(step.scope.arguments) else None


def _of_root_job(value: Callable[[Any], int], step: Step) -> int | None:
    return value(step.scope.jobs_above[-1]) if step.scope.jobs_above else None


def _hostname(step: Step) -> str:
    return step.run.properties.get("KETTLE_SYSTEM_HOSTNAME") or socket.gethostname()


def _psutil() -> Any:
    import psutil

    return psutil


def _address(_: Step) -> str:
    found = (each for card in _psutil().net_if_addrs().values() for each in card if each.family == socket.AF_INET)
    return next((each.address for each in found if not each.address.startswith("127.")), "127.0.0.1")


def _lines(counter: str, step: Step) -> int:
    return getattr(step.scope.previous.lines, counter)


_DATES: dict[str, Callable[[Step], Any]] = {
    "system date (variable)": lambda step: step.run.now(),
    "system date (fixed)": lambda step: step.scope.started,
    "start date range": lambda step: step.scope.service(Logged).start,
    "end date range": lambda step: step.scope.service(Logged).end,
    "job start date range": partial(_of_root_job, lambda job: job.service(Logged).start),
    "job end date range": partial(_of_root_job, lambda job: job.started),
    "date modified": _modified,
    "kettle build date": lambda _: _BUILT,
}
_TEXTS: dict[str, Callable[[Step], Any]] = {
    "transformation name": lambda step: step.scope.definition.name,
    "transformation file name": lambda step: str(step.scope.definition.path),
    "user modified": partial(_info, "modified_user"),
    "hostname": _hostname,
    "hostname real": _hostname,
    "ip address": _address,
    "kettle version": lambda step: step.run.properties["Internal.Kettle.Version"],
    "kettle build version": lambda step: step.run.properties["Internal.Kettle.Build.Version"],
    **{f"command line argument {number + 1}": partial(_argument, number) for number in range(10)},
}
_COUNTS: dict[str, Callable[[Step], Any]] = {
    "copy of step": lambda step: step.copy_number,
    "batch id": lambda step: step.scope.service(Logged).batch_id,
    "job batch id": lambda step: step.scope.service(Logged).passed_batch_id,
    "current pid": lambda _: os.getpid(),
    "available processors": lambda _: os.cpu_count(),
    "jvm cpu time": lambda _: int(time.process_time() * 1000),
    # The process stands for the JVM, and may grow into all the memory that is free.
    "jvm max memory": lambda _: _psutil().virtual_memory().total,
    "jvm total memory": lambda _: _psutil().Process().memory_info().rss + _psutil().virtual_memory().available,
    "jvm free memory": lambda _: _psutil().virtual_memory().available,
    "jvm available memory": lambda _: _psutil().virtual_memory().available,
    "total physical memory size": lambda _: _psutil().virtual_memory().total,
    "free physical memory size": lambda _: _psutil().virtual_memory().free,
    "total swap space size": lambda _: _psutil().swap_memory().total,
    "free swap space size": lambda _: _psutil().swap_memory().free,
    "committed virtual memory size": lambda _: _psutil().Process().memory_info().vms,
    "previous result exist status": lambda step: step.scope.previous.exit_status,
    "previous result entry nr": lambda step: step.scope.previous.entry_number,
    "previous result nr errors": lambda step: step.scope.previous.errors,
    "previous result nr rows": lambda step: step.scope.previous.row_count,
    "previous result nr files": lambda step: len(step.scope.previous.files),
    "previous result nr files retrieved": lambda step: step.scope.previous.files_retrieved,
    "previous result nr lines rejeted": partial(_lines, "rejected"),  # as old files spell it
    **{
        f"previous result nr lines {counter}": partial(_lines, counter)
        for counter in ("input", "output", "read", "written", "updated", "deleted", "rejected")
    },
}
FACTS = {
    "": Fact(Type.NONE, lambda _: None),
    **_periods(),
    **{name: Fact(Type.DATE, find) for name, find in _DATES.items()},
    **{name: Fact(Type.STRING, find) for name, find in _TEXTS.items()},
    **{name: Fact(Type.INTEGER, find) for name, find in _COUNTS.items()},
    "previous result result": Fact(Type.BOOLEAN, lambda step: step.scope.previous.ok),
    "previous result is stopped": Fact(Type.BOOLEAN, lambda step: step.scope.previous.stopped),
}
