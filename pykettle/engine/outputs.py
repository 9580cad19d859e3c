"""How a step's rows are shared out among the hops that leave it."""

import polars as pl

from pykettle.engine.channel import Channel
from pykettle.values import Batch


class Output:
    """Copies each row to every channel, or deals the rows out to the channels in turn."""

    def __init__(self, channels: list[Channel], distributes: bool) -> None:
        self.channels = channels
        self._distributes = distributes
        self._turn = 0

    def send(self, batch: Batch) -> int:
        """Gives the number of rows that count as written."""
        count = len(self.channels)
        if not self._distributes or count < 2:
            for channel in self.channels:
                channel.put(batch)
            return batch.size * max(count, 1)
        for first in range(min(count, batch.size)):
            share = batch.take(pl.int_range(first, batch.size, count, eager=True))
            self.channels[(self._turn + first) % count].put(share)
        self._turn = (self._turn + batch.size) % count
        return batch.size
