import itertools
import re

import polars as pl

from pykettle.engine import MapStep, setting, step
from pykettle.errors import KettleError
from pykettle.values import Batch, Field, Layout, Type


@step("SampleRows")
class SampleRows(MapStep):
    """Keeps the rows with these numbers, such as `1,5..10`. A part in any other form, even with a blank, is skipped."""

    lines: str = setting("linesrange", variables=True)
    line_number_field: str = setting("linenumfield", variables=True)

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(Field(self.line_number_field, Type.INTEGER, 10, 0)) if self.line_number_field else incoming

    def prepare(self, incoming: Layout) -> None:
        parts = (re.fullmatch(r"([0-9]{1,18})(?:\.\.([0-9]{1,18}))?", part) for part in self.lines.split(","))
        ranges = sorted((int(part[1]), int(part[2] or part[1])) for part in parts if part)
        overlap = any(before[1] >= after[0] for before, after in itertools.pairwise(ranges))
        if overlap or any(first > last for first, last in ranges):
            raise KettleError(f"the ranges {self.lines!r} overlap or run backwards")
        # A line is in a range if an odd number of these come up to it.
        self._borders = pl.Series([border for first, last in ranges for border in (first, last + 1)], dtype=pl.Int64)
        self._seen = 0

    def apply(self, batch: Batch) -> Batch:
        numbers = pl.int_range(self._seen + 1, self._seen + batch.size + 1, eager=True)
        self._seen += batch.size
        rows = batch.extended(self.outgoing, [numbers]) if self.line_number_field else batch
        return rows.filter(self._borders.search_sorted(numbers, side="right") % 2 == 1)
