from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from pykettle.engine import Settings, Step, setting, step
from pykettle.engine.inputs import Input, conformed
from pykettle.steps.order.cursor import Cursor, joint_ranks
from pykettle.values import Batch, Layout
from pykettle.values.compare import Keys


class MergeField(Settings):
    name: str = setting("name", role="input_field", inject="FIELD_NAME")
    ascending: bool = setting("ascending", inject="ASCENDING")


@step("SortedMerge")
class SortedMerge(Step):
    """Merges sorted streams, or the copies of one step, into one sorted stream."""

    fields: list[MergeField] = setting("fields/field", inject="FIELDS")

    def layout(self, incoming: Layout) -> Layout:
        for each in self.fields:
            incoming = incoming.replace(each.name, incoming[each.name].with_(descending=not each.ascending))
        return incoming.converted

    def process(self) -> None:
        # Kettle goes through its hops from the last, which thus gives the layout and goes first among equals.
        streams = [Input(self, [channel]) for channel in reversed(self.input.channels)]
        if not (streams := [stream for stream in streams if stream.peek()]):
            return
        incoming = streams[0].layout
        self.outgoing = self.layout(incoming)
        like = [incoming[each.name] for each in self.fields]
        like = [
            f.with_(descending=f.descending or not each.ascending) for f, each in zip(like, self.fields, strict=True)
        ]
        keys = Keys(incoming, [each.name for each in self.fields], like)
        cursors = [Cursor(self._rows(stream), keys) for stream in streams]
        for cursor in cursors:
            cursor.fill(1)
        queue = [cursors[at] for at in keys.order(pl.concat(cursor.keys.head(1) for cursor in cursors))]
        while queue:
            queue = self._merge_some(queue, keys)

    def _rows(self, stream: Input) -> Iterator[Batch]:
        return (conformed(batch, self.outgoing, stream.channels[0].source.name) for batch in stream)

    def _merge_some(self, queue: list[Cursor], keys: Keys) -> list[Cursor]:
        """The queue holds the streams in the order of their next rows. Gives the queue that remains."""
        for cursor in queue:
            cursor.fill(2)
        ranks, ended = joint_ranks([cursor.keys for cursor in queue], keys), [cursor.ended for cursor in queue]
        order, used, waiting = _by_rank(ranks, ended) or _by_queue([each.to_list() for each in ranks], ended)
        self.emit(Batch.concat([cursor.rows for cursor in queue]).take(order))
        for cursor, count in zip(queue, used, strict=True):
            cursor.take(count)
        return [queue[at] for at in waiting]


class _Merged(NamedTuple):
    order: pl.Series | list[int]  # positions among the rows of all the streams together
    used: list[int]  # how many rows of each stream; an unfinished one keeps its last
    queue: list[int]


def _by_rank(ranks: Sequence[pl.Series], ended: list[bool]) -> _Merged | None:
    """Only for streams that are sorted and share no key."""
    together = pl.concat(ranks)
    if not all(each.is_sorted() for each in ranks) or sum(each.n_unique() for each in ranks) > together.n_unique():
        return None
    end = min((each[-1] for each, is_over in zip(ranks, ended, strict=True) if not is_over), default=len(together))
    used = [min(each.search_sorted(end, "right"), len(each) - (not ended[at])) for at, each in enumerate(ranks)]
    waiting = [at for at, each in enumerate(ranks) if used[at] < len(each)]
    order = (together * len(together) + pl.int_range(len(together), eager=True)).arg_sort().head(sum(used))
    return _Merged(order, used, sorted(waiting, key=lambda at: ranks[at][used[at]]))


def _by_queue(ranks: Sequence[list[int]], ended: list[bool]) -> _Merged:
    """Among equal rows, a stream goes wherever a binary search of the queue first meets one of them. So each row's
    place depends on that of the row before."""
    starts = [sum(map(len, ranks[:at])) for at in range(len(ranks))]
    used = [0] * len(ranks)
    queue, order = list(range(len(ranks))), []
    while queue:
        stream = queue[0]
        row = used[stream]
        is_last = row + 1 == len(ranks[stream])
        if is_last and not ended[stream]:
            break
        del queue[0]
        order.append(starts[stream] + row)
        used[stream] = row + 1
        if not is_last:
            rank, low, high = ranks[stream][row + 1], 0, len(queue)
            while low < high:
                middle = (low + high - 1) >> 1
                other = ranks[queue[middle]][used[queue[middle]]]
                low, high = (middle + 1, high) if other < rank else (low if other > rank else middle, middle)
            queue.insert(low, stream)
    return _Merged(order, used, queue)
