"""What Merge join and Multiway merge join share."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import ClassVar, NamedTuple

from pykettle.engine import Step
from pykettle.steps.joins.alignment import Part, Side, moves, sides_of
from pykettle.steps.joins.pairing import joined_layout, null_rows, product, rows_or_nulls, side_by_side
from pykettle.steps.order.repeats import repeats
from pykettle.values import Batch, Layout


class Joined(NamedTuple):
    step_name: str
    keys: list[str]
    required: bool  # a key gives no rows unless this stream has it


class SortedJoin(Step):
    first_varies_fastest: ClassVar[bool]  # the order in which the rows of one key are combined

    def joined(self) -> list[Joined]:
        raise NotImplementedError

    def layout(self, incoming: Layout) -> Layout:
        return joined_layout(self.stream(each.step_name).declared_layout() for each in self.joined())

    def open(self) -> None:
        self._joined = self.joined()

    def process(self) -> None:
        self._inputs = [self.stream(each.step_name) for each in self._joined]
        sides = sides_of(self._inputs, [each.keys for each in self._joined], by_run=True)
        self._size = min((self.batch_rows(self._inputs[at].layout) for at in sides), default=1)
        for move in moves(sides, self._size):
            for batches in self._long_move(move, sides) if isinstance(move, list) else self._short_moves(move):
                self.emit(side_by_side(self._outgoing, batches))

    @cached_property
    def _outgoing(self) -> Layout:
        return joined_layout(stream.layout for stream in self._inputs)

    def _gives_rows(self, present: Iterable[int]) -> bool:
        return {at for at, each in enumerate(self._joined) if each.required} <= set(present)

    def _short_moves(self, parts: dict[int, Part]) -> Iterator[list[Batch]]:
        if not self._gives_rows(parts):
            return
        widths = {at: part.counts if self._joined[at].required else part.counts.clip(1) for at, part in parts.items()}
        counts, *others = widths.values()
        for width in others:
            counts = counts * width
        for move, combination in repeats(counts, self._size):
            found = {}
            for at in sorted(parts, reverse=not self.first_varies_fastest):
                width = widths[at].gather(move)
                found[at] = rows_or_nulls(parts[at].rows, parts[at].starts.gather(move) + combination % width)
                combination = combination // width
            yield self._with_nulls(found)

    def _long_move(self, due: list[int], sides: dict[int, Side]) -> Iterator[list[Batch]]:
        """The rows of one key that are too many to hold."""
        order = sorted(due, reverse=self.first_varies_fastest)
        rows: Iterator[list[Batch]] = ([batch] for batch in sides[order[0]].first_unit(self._size))
        if not self._gives_rows(due):
            for at in due:
                for _ in sides[at].first_unit(self._size):
                    self.stop.check()
            return
        spools = {at: self.spool(self.memory_budget // len(due)) for at in order[1:]}
        for at, spool in spools.items():
            for batch in sides[at].first_unit(self._size):
                spool.append(batch)
            rows = product(rows, spool, self._size)
        for batches in rows:
            yield self._with_nulls(dict(zip(order, batches, strict=True)))
        for spool in spools.values():
            spool.close()

    def _with_nulls(self, found: dict[int, Batch]) -> list[Batch]:
        size = next(iter(found.values())).size
        return [found.get(at) or null_rows(stream.layout, size) for at, stream in enumerate(self._inputs)]
