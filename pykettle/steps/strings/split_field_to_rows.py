import polars as pl

from pykettle.engine import MapStep, setting, step
from pykettle.errors import KettleError
from pykettle.steps.strings.rewriting import require_text
from pykettle.values import Batch, Field, Layout, Type
from pykettle.values.regex import java_regex, quote


@step("SplitFieldToRows3", "SplitFieldToRows")
class SplitFieldToRows(MapStep):
    """Emits a row for each part of a text, empty parts included."""

    field: str = setting("splitfield", variables=True, role="input_field", inject="FIELD_TO_SPLIT")
    delimiter: str = setting("delimiter", variables=True, inject="DELIMITER")
    is_regex: bool = setting("delimiter_is_regex", inject="DELIMITER_IS_REGEX")
    new_field: str = setting("newfield", inject="NEW_FIELD_NAME")
    numbered: bool = setting("rownum", inject="INCLUDE_ROWNUM")
    number_field: str = setting("rownum_field", variables=True, inject="ROWNUM_FIELD_NAME")
    restart_numbers: bool = setting("resetrownumber", inject="RESET_ROWNUM")

    def layout(self, incoming: Layout) -> Layout:
        layout = incoming.add(Field(self.new_field))
        return layout.add(Field(self.number_field, Type.INTEGER, 10, 0)) if self.numbered else layout

    def open(self) -> None:
        self._pattern = java_regex(self.delimiter if self.is_regex else quote(self.delimiter))
        self._emitted = 0

    def prepare(self, incoming: Layout) -> None:
        require_text(incoming, self.field)
        if not self.new_field or (self.numbered and not self.number_field):
            raise KettleError(f"the field for the {'row number' if self.new_field else 'parts'} has no name")

    def apply(self, batch: Batch) -> Batch:
        texts = batch.text(self.field).fill_null("")
        parts = self._pattern.split(texts) if self.is_regex or not self.delimiter else texts.str.split(self.delimiter)
        rows = parts.to_frame("part").with_row_index("row").explode("part")
        columns = [rows["part"]]
        if self.numbered and self.restart_numbers:
            columns.append(pl.int_ranges(1, parts.list.len() + 1, eager=True).explode())
        elif self.numbered:
            columns.append(pl.int_range(rows.height, eager=True) + self._emitted + 1)
        self._emitted += rows.height
        return batch.take(rows["row"]).extended(self.outgoing, columns)
