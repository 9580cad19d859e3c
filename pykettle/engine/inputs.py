"""The rows that reach a step."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from pykettle.engine.channel import Channel
from pykettle.errors import KettleError, Stopped
from pykettle.values import Batch, Layout

if TYPE_CHECKING:
    from pykettle.engine.step import Step

_PATIENCE = 1.0


class Input:
    """One or more hops read as one stream of batches, none of them empty and all of one layout.

    Kettle mixes several hops as its threads happen to run. Here they are read one after the other, so that small
    inputs give the same order every time; a later hop goes first only when it is full or has waited a second.
    """

    def __init__(self, step: "Step", channels: list[Channel]) -> None:
        self.channels = channels
        self._step = step
        self._layout: Layout | None = None
        self._held: Batch | None = None

    def __bool__(self) -> bool:
        """Whether any hop leads here."""
        return bool(self.channels)

    def __iter__(self) -> Iterator[Batch]:
        return iter(self.next, None)

    def next(self) -> Batch | None:
        batch, self._held = self.peek(), None
        if batch:
            self._step.counters.read += batch.size
        return batch

    def peek(self) -> Batch | None:
        self._held = self._held or self._receive()
        return self._held

    def read_all(self) -> Batch:
        """All the rows that remain, as one batch in memory. It may be empty."""
        return Batch.concat(list(self) or [Batch.from_rows(self.layout, [])])

    @property
    def layout(self) -> Layout:
        """That of the first rows, for which it waits; if none come, the one that they would have had."""
        if self._layout is None:
            self.peek()
        return self.declared_layout() if self._layout is None else self._layout

    def declared_layout(self) -> Layout:
        """The layout as far as it is known without waiting for rows. Raises LayoutUnknown."""
        if self._layout is not None:
            return self._layout
        if not self.channels:
            return Layout()
        first = self.channels[0]
        return first.source.declared_layout(to=first.target).converted

    def _receive(self) -> Batch | None:
        worker = self._step.worker
        with worker.board.lock:
            while not (channel := self._choose()):
                if all(each.exhausted for each in self.channels):
                    return None
                if any(each.rows for each in self.channels):
                    worker.wait(self._choose, timeout=_PATIENCE / 4)
                else:
                    worker.wait(self._has_news)
            worker.stop.check()
            if not channel.rows:
                raise Stopped
            batches = channel.take()
            worker.board.changed()
        return self._conformed(Batch.concat(batches), channel)

    def _has_news(self) -> bool:
        return any(each.rows or each.cut for each in self.channels) or all(each.ended for each in self.channels)

    def _choose(self) -> Channel | None:
        live = [each for each in self.channels if each.cut or not each.exhausted]
        if live and live[0].rows:
            return live[0]
        if any(each.cut for each in live):  # after a failure: what was sent before it, then the cut itself
            return max(live, key=lambda each: (each.rows > 0, each.cut))
        overdue = time.monotonic() - _PATIENCE
        return next((each for each in live if each.full or (each.rows and each.waiting_since < overdue)), None)

    def _conformed(self, batch: Batch, channel: Channel) -> Batch:
        """Kettle goes by position and by the first layout that a step sees, whatever later rows call their fields."""
        if len(self.channels) > 1:
            batch = batch.converted()
        if self._layout is None:
            self._layout = batch.layout
        if self._step.run.options.safe_mode:
            _require_alike(self._layout, batch.layout, channel.source.name)
        if self._step.mixes_layouts:
            return batch
        return conformed(batch, self._layout, channel.source.name)


def _require_alike(first: Layout, other: Layout, source_name: str) -> None:
    if len(set(first.names)) < len(first):
        raise KettleError(f"safe mode: a name is repeated in {first}")
    if [(field.name.lower(), field.type) for field in first] != [(field.name.lower(), field.type) for field in other]:
        raise KettleError(f"safe mode: rows from [{source_name}] have {other}, but those before them {first}")


def conformed(batch: Batch, layout: Layout, source_name: str) -> Batch:
    """A step's rows in the layout of other rows, field by field in order."""
    if batch.layout == layout:
        return batch
    try:
        columns = [
            _as_stored(batch, at, layout)
            if at < len(batch.layout)
            else batch.constant(None, (field.stored_as or field).type)
            for at, field in enumerate(layout)
        ]
    except KettleError as error:
        raise KettleError(
            f"rows from [{source_name}] have {batch.layout}, "
            f"which does not fit {layout} of the rows before them: {error}"
        ) from None
    return Batch.of(layout, columns, batch.size)


def _as_stored(batch: Batch, at: int, layout: Layout) -> pl.Series:
    own, wanted = batch.layout[at], layout[at]
    if own.type is wanted.type and own.dtype == wanted.dtype:
        return batch.raw(at)
    return batch.column(at, (wanted.stored_as or wanted).type)
