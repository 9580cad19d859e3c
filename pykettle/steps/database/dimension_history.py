"""What each row does to the versions of a slowly changing dimension, worked out before anything is written."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple


class Change(IntEnum):
    NONE = 0
    UPDATE = 1  # of the version in place
    FIRST_VERSION = 2
    NEXT_VERSION = 3


class Attributes(NamedTuple):
    """A row's values as they compare, by what a difference in them leads to."""

    versioned: Any
    updated: Any
    punched: Any


@dataclass(slots=True)
class Version:
    number: int
    start: int | None
    end: int | None
    attributes: Attributes
    key: int | None = None  # if the table has it already
    source: int | None = None  # else the position of the row that inserts it


class Arrival(NamedTuple):
    """A row of the stream."""

    member: int | None  # the same for the rows of one natural key; None if a part of that is null, and so matches none
    date: int
    attributes: Attributes
    first_start: int | None  # when a first version would start
    next_start: int | None  # when a next one would
    previous_end: int | None  # and when the one before that would then end


class Decision(NamedTuple):
    change: int
    punches: bool
    number: int
    start: int | None
    key: int | None
    source: int | None


def decide(
    arrivals: Iterable[Arrival], history: dict[int, list[Version]], last_date: int, open_starts: bool
) -> Iterator[Decision]:
    """One for each row, until a row comes whose writes could not be grouped by kind with those before it."""
    written: set[int | None] = set()
    sealed: set[int | None] = set()
    for position, row in enumerate(arrivals):
        versions = [] if row.member is None else history.setdefault(row.member, [])
        found = next((each for each in versions if _covers(each, row.date, open_starts)), None)
        is_backdated = bool(versions) and (
            not found or any(each is not found and each.number >= found.number for each in versions)
        )
        if row.member in sealed or (is_backdated and row.member in written):
            return
        punches = found is not None and found.attributes.punched != row.attributes.punched
        if not found:
            change, found = (
                Change.FIRST_VERSION,
                Version(1, row.first_start, last_date, row.attributes, source=position),
            )
        elif found.attributes.versioned != row.attributes.versioned:
            found.end = row.previous_end
            change = Change.NEXT_VERSION
            found = Version(found.number + 1, row.next_start, last_date, row.attributes, source=position)
        else:
            change = Change.NONE if found.attributes == row.attributes else Change.UPDATE
            found.attributes = row.attributes
        if change >= Change.FIRST_VERSION:
            versions.append(found)
        if change:
            (sealed if punches or is_backdated else written).add(row.member)
        yield Decision(int(change), punches, found.number, found.start, found.key, found.source)


def _covers(version: Version, date: int, open_starts: bool) -> bool:
    started = open_starts if version.start is None else version.start <= date
    return started and version.end is not None and date < version.end
