from collections.abc import Iterable, Iterator
from typing import Any

from pykettle.engine import SourceStep, setting, step
from pykettle.errors import KettleError
from pykettle.steps.generate.constant import ConstantField
from pykettle.values import Batch, Field, Layout, Row, Type, parse_value


@step("RowGenerator")
class RowGenerator(SourceStep):
    """Emits one row many times, or at intervals until it is stopped."""

    fields: list[ConstantField] = setting("fields/field")
    limit: int = setting("limit", default=-1, variables=True)
    never_ending: bool = setting("never_ending")
    interval_ms: int = setting("interval_in_ms", variables=True)
    time_field: str = setting("row_time_field")
    previous_time_field: str = setting("last_time_field")

    def layout(self, incoming: Layout) -> Layout:
        times = [Field(name, Type.DATE) for name in (self.time_field, self.previous_time_field) if name]
        return Layout().add(*times * self.never_ending, *(spec.field() for spec in self.fields if spec.name))

    def open(self) -> None:
        if self.limit < 0:
            raise KettleError("its limit is not a count of rows")
        self._values: list[Any] = [
            spec.blank_value() if spec.is_blank else parse_value(spec.text, spec.field())
            for spec in self.fields
            if spec.name
        ]

    def produce(self) -> Iterable[Batch]:
        layout = self.layout(Layout())
        self._wait_for_input()
        if self.never_ending:
            yield from self._endless(layout)
            return
        size = min(self.limit, self.batch_rows(layout))
        columns = Batch.from_rows(layout, [self._values]).frame.get_columns()
        full = Batch.of(layout, (column.new_from_index(0, size) for column in columns), size)
        for sent in range(0, self.limit or 1, size or 1):
            yield full if self.limit - sent >= size else full.slice(0, self.limit - sent)

    def _wait_for_input(self) -> None:
        """A hop into it only holds it back until a first row comes."""
        if self.input and self.input.peek():
            self.counters.read += 1

    def _endless(self, layout: Layout) -> Iterator[Batch]:
        if self.interval_ms > 0:
            return (Batch.from_rows(layout, [row]) for row in self._timed_rows())
        return self.batched(layout, self._timed_rows())

    def _timed_rows(self) -> Iterator[Row]:
        previous = None
        while not self.transformation.safely_stopped:
            now = self.run.now()
            times = ((self.time_field, now), (self.previous_time_field, previous))
            yield [*(time for name, time in times if name), *self._values]
            previous = now
            if self.interval_ms > 0:
                self.stop.sleep(self.interval_ms / 1000)
