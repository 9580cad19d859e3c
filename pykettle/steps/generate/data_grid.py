from collections.abc import Iterable

import polars as pl

from pykettle.engine import Settings, SourceStep, setting, step
from pykettle.steps.field_spec import InjectableFieldSpec
from pykettle.values import Batch, Layout, parse, parse_cells


class GridField(InjectableFieldSpec):
    set_empty_string: bool = setting("set_empty_string", inject="EMPTY_STRING")
    null_if: str = setting("field_null_if")


class GridLine(Settings):
    cells: list[str | None] = setting("item", inject="DATA_VALUE")


@step("DataGrid")
class DataGrid(SourceStep):
    """Emits the rows typed into its grid."""

    fields: list[GridField] = setting("fields/field", inject="FIELDS")
    lines: list[GridLine] = setting("data/line", inject="DATA_LINES")

    def layout(self, incoming: Layout) -> Layout:
        return Layout().add(*(spec.field() for spec in self.fields if spec.name))

    def produce(self) -> Iterable[Batch]:
        layout = self.layout(Layout())
        yield Batch.of(layout, (self._column(at, layout) for at in range(len(layout))), len(self.lines))

    def _column(self, at: int, layout: Layout) -> pl.Series:
        spec = self.fields[at]
        cells = [line.cells[at] if at < len(line.cells) else None for line in self.lines]
        if spec.set_empty_string:
            return parse(pl.Series([""] * len(cells), dtype=pl.String), layout[at])
        return parse_cells(pl.Series(cells, dtype=pl.String), layout[at], spec.null_if)
