"""A step's error hop: the rows that take it, and how many may."""

from collections.abc import Mapping

import polars as pl

from pykettle.engine.outputs import Output
from pykettle.model.transformation import ErrorHandling
from pykettle.values import Batch, Field, Layout, Problem, Type


class ErrorHop:
    def __init__(self, handling: ErrorHandling, output: Output, default_code: str | None) -> None:
        self.output, self._limits, self._default_code = output, handling, default_code
        self._fields = [
            Field(handling.count_field, Type.INTEGER, length=3),
            Field(handling.descriptions_field),
            Field(handling.fields_field),
            Field(handling.codes_field),
        ]

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(*(field for field in self._fields if field.name))

    def rows(self, batch: Batch, problems: Mapping[int, Problem]) -> Batch:
        """The rows as they came in, with the error fields that were given a name."""
        positions = sorted(problems)
        details = [
            (p.count, p.message, p.field, p.code or self._default_code) for p in map(problems.__getitem__, positions)
        ]
        columns = zip(self._fields, zip(*details, strict=True), strict=True)
        added = [pl.Series(values, dtype=field.dtype) for field, values in columns if field.name]
        return batch.take(positions).extended(self.layout(batch.layout), added)

    def limit_passed(self, bad_rows: list[int], size: int, read: int, rejected: int) -> tuple[int, str] | None:
        """The first row of a batch at which too many are rejected, given the counts before it. Kettle checks each."""
        limits = self._limits
        if limits.max_errors <= 0 and limits.max_percent <= 0:
            return None
        threshold = limits.min_rows_for_percent - read - 1  # the row from which the percentage counts
        bad = set(bad_rows)
        for row in sorted(bad | {threshold} if 0 <= threshold < size else bad):
            rejected += row in bad
            seen = read + row + 1
            if 0 < limits.max_errors < rejected:
                return row, f"{rejected} rows were rejected, and the error hop allows {limits.max_errors}"
            if limits.max_percent > 0 and row >= threshold and 100 * rejected > limits.max_percent * seen:
                return row, f"{rejected} of {seen} rows were rejected, and the error hop allows {limits.max_percent}%"
        return None
