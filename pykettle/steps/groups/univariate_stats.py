import math
import sys
from collections.abc import Iterator

import polars as pl

from pykettle.engine import Settings, setting, step
from pykettle.engine.shapes import StreamStep
from pykettle.errors import KettleError
from pykettle.values import Batch, Field, Layout, RowErrors, Type, convert_value
from pykettle.values.sums import group_sums


class Statistics(Settings):
    field: str = setting("source_field_name", role="input_field")
    count: bool = setting("N", default=True)
    mean: bool = setting("mean", default=True)
    deviation: bool = setting("stdDev", default=True)
    minimum: bool = setting("min", default=True)
    maximum: bool = setting("max", default=True)
    median: bool = setting("median", default=True)
    percentile: float = setting("percentile", default=-1.0)  # from 0 to 1
    interpolates: bool = setting("interpolate", default=True)

    def wanted(self) -> dict[str, bool]:
        percent = convert_value(self.percentile * 100, Field("", Type.NUMBER, mask="#,##0.##"), Type.STRING)
        plain = {"N": self.count, "mean": self.mean, "stdDev": self.deviation, "min": self.minimum, "max": self.maximum}
        return plain | {"median": self.median, f"{percent}th percentile": self.percentile >= 0}


class _Summary:
    def __init__(self, line: Statistics) -> None:
        self.line, self.count, self.sum, self.squares = line, 0, 0.0, 0.0
        # Kettle starts from Java's MIN_VALUE, which is above zero: so is, then, the maximum of negative numbers.
        self.least, self.most = sys.float_info.max, math.ulp(0)
        self.held = pl.Series(dtype=pl.Float64)

    def add(self, values: pl.Series) -> None:
        self.count += len(values)
        self.sum, self.squares = _added(self.sum, values), _added(self.squares, values * values)
        ends = pl.concat([pl.Series([self.least]), values]).min(), pl.concat([pl.Series([self.most]), values]).max()
        self.least, self.most = map(float, ends)  # type: ignore[arg-type]
        if self.line.median or self.line.percentile >= 0:
            self.held.append(values)

    def results(self) -> Iterator[float]:
        count, self.held = self.count, self.held.sort()
        deviation = math.inf if count else math.nan
        if count > 1:
            deviation = math.sqrt(max((self.squares - self.sum * self.sum / count) / (count - 1), 0))
        mean = self.sum / count if count else math.nan
        figures = (count, mean, deviation, self.least, self.most, self._at(0.5), self._at(self.line.percentile))
        return (float(figure) for figure, wanted in zip(figures, self.line.wanted().values(), strict=True) if wanted)

    def _at(self, share: float) -> float:
        count = len(self.held)
        place = share * (count + self.line.interpolates)
        if place <= self.line.interpolates:
            return self.least
        if place >= count:
            return self.most
        below, above = self.held[max(int(place) - 1, 0)], self.held[int(place)]
        if self.line.interpolates:
            weight = int(place) + 1 - place
            return weight * below + (1 - weight) * above
        return above if place % 1 else (below + above) / 2


def _added(total: float, values: pl.Series) -> float:
    """In the order of the rows, as Java adds."""
    return group_sums(pl.concat([pl.Series([total]), values]), pl.zeros(len(values) + 1, eager=True), Type.NUMBER)[0]


@step("UnivariateStats")
class UnivariateStats(StreamStep):
    """Gives one row of statistics about numeric fields. A median or a percentile holds 8 bytes for each value."""

    fields: list[Statistics] = setting("univariate_stats")

    def layout(self, incoming: Layout) -> Layout:
        names = (f"{line.field}({name})" for line in self.fields for name, wanted in line.wanted().items() if wanted)
        return Layout().add(*(Field(name, Type.NUMBER) for name in names))

    def open(self) -> None:
        self._summaries = [_Summary(line) for line in self.fields]

    def prepare(self, incoming: Layout) -> None:
        for line in self.fields:
            if not incoming[line.field].type.is_numeric:
                raise KettleError(f"the field {line.field} is not numeric")

    def consume(self, batch: Batch) -> None:
        for summary in self._summaries:
            summary.add(_numbers(batch, summary.line.field))

    def finish(self) -> None:
        row = [figure for summary in self._summaries for figure in summary.results()]
        self.emit(Batch.from_rows(self.layout(Layout()), [row]))


def _numbers(batch: Batch, field: str) -> pl.Series:
    """Like a null, lazily read text that is no number does not count."""
    try:
        return batch.column(field, Type.NUMBER).drop_nulls()
    except RowErrors as error:
        return _numbers(batch.filter(~pl.int_range(batch.size, eager=True).is_in(list(error.problems))), field)
