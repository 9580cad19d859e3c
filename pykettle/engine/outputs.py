"""How a step's rows are shared out among the hops that leave it."""

import polars as pl

from pykettle.engine.channel import Channel
from pykettle.values import Batch, Type


class Output:
    """Copies each row to every channel, deals the rows out in turn, or sends each to its partition."""

    def __init__(self, channels: list[Channel], distributes: bool, balances: bool = False) -> None:
        self.channels = channels
        self._distributes, self._balances = distributes, balances
        self._partitions = any(channel.partitioning for channel in channels)
        self._turn = 0

    def numbered(self, places: pl.Series) -> pl.Series:
        """Row numbers as Kettle takes them from the count of rows written: 1, 3, 5 if rows are copied to two hops."""
        copies = 1 if self._distributes or self._partitions else max(len(self.channels), 1)
        return (places - 1) * copies + 1

    def send(self, batch: Batch) -> int:
        """Gives the number of rows that count as written."""
        if self._partitions:
            return self._partition(batch)
        if not self._distributes or len(self.channels) < 2:
            for channel in self.channels:
                channel.put(batch)
            return batch.size * max(len(self.channels), 1)
        channels = self._with_room() if self._balances else self.channels
        count = len(channels)
        for first in range(min(count, batch.size)):
            share = batch.take(pl.int_range(first, batch.size, count, eager=True))
            channels[(self._turn + first) % count].put(share)
        self._turn = (self._turn + batch.size) % count
        return batch.size

    def _with_room(self) -> list[Channel]:
        """So that a slow step holds up none of the others."""
        first = self.channels[0]
        with first.source.worker.board.lock:
            first.source.worker.wait(lambda: any(each.has_room for each in self.channels), relief=first.overflow)
            return [each for each in self.channels if each.has_room]

    def _partition(self, batch: Batch) -> int:
        """Every step that follows gets every row, whether or not the rows are set to be distributed."""
        written = 0
        for target in dict.fromkeys(channel.target.node for channel in self.channels):
            channels = [channel for channel in self.channels if channel.target.node is target]
            partitioning = channels[0].partitioning
            if partitioning and partitioning.mirrors:
                for channel in channels:
                    channel.put(batch)  # Kettle does not count these as written
                continue
            if partitioning:
                numbers = _remainders(batch, partitioning.field, len(channels))
            else:
                numbers = (pl.int_range(batch.size, eager=True) + self._turn) % len(channels)
            for number, channel in enumerate(channels):
                if (share := batch.filter(numbers == number)).size:
                    channel.put(share)
            written += batch.size
        self._turn += batch.size
        return written


def _remainders(batch: Batch, name: str, count: int) -> pl.Series:
    from pykettle.values.hashes import kettle_hash

    column, field = batch.column(name), batch.layout[name]
    numbers = kettle_hash(column, field).cast(pl.Int64)
    if field.type is Type.INTEGER:
        numbers = column.fill_null(numbers)
    return numbers.abs().reinterpret(signed=False) % count
