import polars as pl

from pykettle.engine import MapStep, Settings, setting, step
from pykettle.values import Batch, Field, Layout, Type


class Range(Settings):
    lower: float = setting("lower_bound", default=float("-inf"))
    upper: float = setting("upper_bound", default=float("inf"))
    label: str = setting("value")


@step("NumberRange")
class NumberRange(MapStep):
    """Names the ranges that a number lies in, joined by commas. A range includes its lower bound only."""

    error_code = "NumberRange001"

    field: str = setting("inputField", role="input_field")
    result_field: str = setting("outputField")
    fallback: str | None = setting("fallBackValue")
    ranges: list[Range] = setting("rules/rule")

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(Field(self.result_field, length=255))

    def apply(self, batch: Batch) -> Batch:
        numbers = batch.column(self.field, Type.NUMBER).to_frame("number")
        labels = [
            pl.when(pl.col("number").is_between(each.lower, each.upper, closed="left")).then(pl.lit(each.label))
            for each in self.ranges
            if each.label
        ]
        if not labels:
            return batch.extended(self.outgoing, [batch.constant(self.fallback, Type.STRING)])
        joined = numbers.select(pl.concat_str(labels, separator=",", ignore_nulls=True)).to_series()
        return batch.extended(self.outgoing, [joined.set(joined.fill_null("") == "", self.fallback)])
