"""What the steps share that rewrite text, in place or into new fields."""

from collections.abc import Sequence
from typing import ClassVar

import polars as pl

from pykettle.engine import MapStep, Settings, setting
from pykettle.errors import KettleError
from pykettle.values import Batch, Field, Layout, Type


def require_text(layout: Layout, name: str) -> None:
    if (type := layout[name].type) is not Type.STRING:
        raise KettleError(f"field {name!r} must be a String, but its type is {type.value}")


class Rewrite(Settings):
    """One line of the grid."""

    source: str = setting("in_stream_name", role="input_field", inject="FIELD_IN_STREAM")
    target: str = setting("out_stream_name", variables=True, inject="FIELD_OUT_STREAM")

    def rewrite(self, texts: pl.Series, batch: Batch) -> pl.Series:
        raise NotImplementedError

    def new_field(self, source: Field) -> Field:
        return Field(self.target, length=100)

    def rewritten_field(self, source: Field) -> Field:
        return source.converted


class RewritingStep(MapStep):
    lines: Sequence[Rewrite]
    chains: ClassVar[bool] = False  # a line sees what earlier lines wrote in place

    def layout(self, incoming: Layout) -> Layout:
        layout = incoming
        for line in self.lines:
            source = incoming[line.source]
            if line.target:
                layout = layout.add(line.new_field(source))
            else:
                layout = layout.replace(line.source, line.rewritten_field(layout[line.source]))
        return layout

    def prepare(self, incoming: Layout) -> None:
        for line in self.lines:
            require_text(incoming, line.source)

    def apply(self, batch: Batch) -> Batch:
        columns, new_position = {}, len(batch.layout)
        for line in self.lines:
            position = batch.layout.index(line.source)
            texts = line.rewrite(batch.text(position), batch)
            columns[new_position if line.target else position] = texts
            if line.target:
                new_position += 1
            elif self.chains:
                batch = batch.replaced(batch.layout.replace(position, self.outgoing[position]), {position: texts})
        return batch.replaced(self.outgoing, columns)
