"""Walking sorted streams in step: those whose next key is the least move on together, and the others wait.

Nothing checks that the streams are sorted. If they are not, rows miss their partners just as they do in Kettle.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from pykettle.engine.inputs import Input
from pykettle.steps.order.cursor import Cursor, joint_ranks
from pykettle.steps.order.runs import PlaceInRun, run_starts
from pykettle.values import Batch
from pykettle.values.compare import Keys, deciding_field

_MOST_IN_A_WINDOW = 2**31


class Side(Cursor):
    """One of the streams, which has rows. It moves on by units: runs of equal keys, or else single rows."""

    def __init__(self, stream: Input, own: Keys, shared: Keys, by_run: bool) -> None:
        super().__init__(stream, shared)
        self._own = own if own.fields != shared.fields else None
        self._by_run = by_run

    def unit_starts(self) -> pl.Series:
        if not self._by_run:
            return pl.int_range(self.size, eager=True)
        return run_starts(self._own.of(self.rows) if self._own else self.keys).arg_true().cast(pl.Int64)

    def read_units(self, most_rows: int) -> pl.Series | None:
        """The starts of the units held, once the first is known to be whole; None if it takes more rows than that."""
        self.fill(2)
        while len(starts := self.unit_starts()) < 2 and not self.ended:
            if self.size > most_rows:
                return None
            self.fill(self.size + 1)
        return starts

    def first_unit(self, most_rows: int) -> Iterator[Batch]:
        """Takes it, however long it is."""
        while (starts := self.read_units(most_rows)) is None:
            yield self.take(self.size - 1)[0]
        yield self.take(starts[1] if len(starts) > 1 else self.size)[0]


def sides_of(streams: Sequence[Input], key_names: Sequence[Sequence[str]], by_run: bool) -> dict[int, Side]:
    """The streams that have rows, by their number. The first of them says how keys compare."""
    own = {at: Keys(stream.layout, key_names[at]) for at, stream in enumerate(streams) if stream.peek()}
    like = next((keys.fields for keys in own.values()), [])
    for keys in own.values():
        like = [deciding_field(*pair) for pair in zip(like, keys.fields, strict=False)]
    shared = {at: Keys(streams[at].layout, key_names[at][: len(like)], like) for at in own}
    return {at: Side(streams[at], own[at], shared[at], by_run) for at in own}


class Part(NamedTuple):
    """What one stream adds to a series of moves."""

    rows: Batch
    starts: pl.Series  # for each move, the first of its rows; null if the stream waited
    counts: pl.Series  # and how many they are


def moves(sides: dict[int, Side], most_rows: int) -> Iterator[dict[int, Part] | list[int]]:
    """Series of moves, by stream. Where a unit is longer than `most_rows`, it gives instead the streams that move
    next, and the caller takes the `first_unit` of each."""
    while True:
        units = {at: side.read_units(most_rows) for at, side in sides.items()}
        if not (sides := {at: side for at, side in sides.items() if side.size}):
            return
        # A long unit that is not due yet only has to be seen, as the last unit of any stream is.
        starts = {at: pl.Series([0]) if (its := units[at]) is None else its for at in sides}
        first = next(iter(sides.values()))
        ranks = dict(zip(sides, joint_ranks([sides[at].keys[starts[at]] for at in sides], first.by), strict=True))
        least = min(each[0] for each in ranks.values())
        due = [at for at in sides if ranks[at][0] == least]
        if any(units[at] is None for at in due):
            yield due
            continue
        unfinished = [at for at, side in sides.items() if not side.ended]
        plan = _sorted_moves if all(each.is_sorted() for each in ranks.values()) else _unsorted_moves
        yield {at: _part(sides[at], starts[at], moved) for at, moved in plan(ranks, unfinished).items()}


def _part(side: Side, starts: pl.Series, moved: pl.Series) -> Part:
    counts = (starts.shift(-1, fill_value=side.size) - starts).gather(moved).fill_null(0)
    return Part(side.take(int(counts.sum()))[0], starts.gather(moved), counts)


def _sorted_moves(ranks: dict[int, pl.Series], unfinished: list[int]) -> dict[int, pl.Series]:
    """For each stream and move, the unit that moves, or null. They end before an unfinished stream's last unit."""
    places = {at: its * _MOST_IN_A_WINDOW + PlaceInRun().of(run_starts(its.to_frame())) for at, its in ranks.items()}
    if unfinished:
        end = min(places[at][-1] for at in unfinished)
        places = {at: its.head(its.search_sorted(end)) for at, its in places.items()}
    every = pl.concat(places.values()).unique().sort()
    waits = pl.repeat(None, len(every), dtype=pl.Int64, eager=True)
    return {
        at: waits.clone().scatter(every.search_sorted(its), pl.int_range(len(its), eager=True))
        for at, its in places.items()
    }


def _unsorted_moves(ranks: dict[int, pl.Series], unfinished: list[int]) -> dict[int, pl.Series]:
    """The same, a move at a time."""
    beyond = sum(map(len, ranks.values())) + 1
    lists = {at: [*its.to_list(), beyond] for at, its in ranks.items()}
    units = dict.fromkeys(ranks, 0)
    moved: dict[int, list[int | None]] = {at: [] for at in ranks}
    while (least := min(lists[at][unit] for at, unit in units.items())) < beyond:
        due = [at for at, unit in units.items() if lists[at][unit] == least]
        if any(at in unfinished and lists[at][units[at] + 1] == beyond for at in due):
            break
        for at in units:
            moved[at].append(units[at] if at in due else None)
            units[at] += at in due
    return {at: pl.Series(its, dtype=pl.Int64) for at, its in moved.items()}
