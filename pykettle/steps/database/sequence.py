import threading
from collections.abc import Iterable

import polars as pl

from pykettle.engine import MapStep, setting, step
from pykettle.engine.scope import Scope
from pykettle.errors import KettleError
from pykettle.steps.database.base import DatabaseStep
from pykettle.values import Batch, Field, Layout, Type

_LARGEST = 2**63 - 1


class _Counter:
    def __init__(self, start: int, increment: int, maximum: int) -> None:
        self.settings = start, increment, maximum
        self._taken = 0
        self._lock = threading.Lock()

    def take(self, count: int) -> pl.Series:
        """It starts again once it would pass the maximum, if that lies ahead of the start."""
        with self._lock:
            first, self._taken = self._taken, self._taken + count
        start, increment, maximum = self.settings
        steps = pl.int_range(first, first + count, eager=True)
        if (maximum - start) * increment > 0 and (period := (maximum - start) // increment + 1) < first + count:
            steps %= period
        return steps * increment + start


class _Counters(dict[str, _Counter]):
    """A transformation's counters, which steps and their copies share by name."""

    def __init__(self, scope: Scope) -> None:
        super().__init__()


@step("Sequence")
class AddSequence(DatabaseStep, MapStep):
    """Numbers the rows, from a counter or from a database's sequence."""

    field: str = setting("valuename")
    use_counter: bool = setting("use_counter")
    counter: str = setting("counter_name")
    start: str = setting("start_at", variables=True)
    increment: str = setting("increment_by", variables=True)
    maximum: str = setting("max_value", variables=True)
    use_database: bool = setting("use_database")
    schema: str = setting("schema", variables=True)
    sequence: str = setting("seqname", variables=True)

    def unsupported(self) -> Iterable[str]:
        return super().unsupported() if self.use_database else ()

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(Field(self.field, Type.INTEGER, precision=0))

    def open(self) -> None:
        if self.use_database:
            super().open()
        elif self.use_counter:
            own = _Counter(*map(_whole, ("start", "increment", "maximum"), (self.start, self.increment, self.maximum)))
            name = self.counter if self.substitute(self.counter) else self.field
            self._counter = self.scope.service(_Counters).setdefault(name, own)
            if self._counter.settings != own.settings:
                raise KettleError(
                    f"another step uses the counter {name!r} with a different start, increment or maximum"
                )
        else:
            raise KettleError("neither a counter nor a database sequence is chosen")

    def apply(self, batch: Batch) -> Batch:
        if self.use_database:
            return batch.extended(self.outgoing, [self.database.next_values(self.schema, self.sequence, batch.size)])
        return batch.extended(self.outgoing, [self._counter.take(batch.size)])


def _whole(what: str, text: str) -> int:
    digits = text[1:] if text.startswith(("-", "+")) else text
    if not digits.isdecimal() or not -_LARGEST - 1 <= int(text) <= _LARGEST:
        raise KettleError(f"the counter's {what} {text!r} is no whole number")
    return int(text)
