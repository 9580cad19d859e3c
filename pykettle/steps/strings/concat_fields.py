import polars as pl

from pykettle.engine import MapStep, setting, step
from pykettle.errors import KettleError
from pykettle.steps.text.line_writer import LineFormat, LineWriter, OutputField
from pykettle.values import Batch, Field, Layout, Trim, Type, java_text


class JoinedField(OutputField):
    name: str = setting("name", role="input_field", inject="CONCAT_FIELDNAME")
    type: Type = setting("type", inject="CONCAT_TYPE")
    format: str = setting("format", inject="CONCAT_FORMAT")
    length: int = setting("length", default=-1, inject="CONCAT_LENGTH")
    precision: int = setting("precision", default=-1, inject="CONCAT_PRECISION")
    currency: str = setting("currency", inject="CONCAT_CURRENCY")
    decimal: str = setting("decimal", inject="CONCAT_DECIMAL")
    grouping: str = setting("group", inject="CONCAT_GROUP")
    trim: Trim = setting("trim_type", inject="CONCAT_TRIM")
    null_text: str = setting("nullif", inject="CONCAT_NULL")


@step("ConcatFields")
class ConcatFields(LineFormat, MapStep):
    """Joins the fields listed, or all, into one text, as Text file output would write them."""

    ignores = (
        *("compression", "fileNameInField", "fileNameField", "create_parent_folder"),
        *("file/name", "file/is_command", "file/servlet_output", "file/do_not_open_new_file_init", "file/extention"),
        *("file/split", "file/haspartno", "file/add_date", "file/add_time", "file/SpecifyFormat", "file/zipped"),
        *("file/date_time_format", "file/add_to_result_filenames"),
    )

    result_field: str = setting("ConcatFields/targetFieldName", inject="TARGET_FIELDNAME")
    result_length: int = setting("ConcatFields/targetFieldLength", inject="TARGET_LENGTH")
    remove_fields: bool = setting("ConcatFields/removeSelectedFields", inject="REMOVE_FIELDS")
    ending_line: str = setting("endedLine", variables=True, inject="ADD_ENDING_LINE")
    append: bool = setting("file/append")
    split_every: int = setting("file/splitevery", variables=True, inject="SPLIT_EVERY")
    fields: list[JoinedField] = setting("fields/field", inject="CONCAT_FIELDS")  # type: ignore[assignment]

    def layout(self, incoming: Layout) -> Layout:
        if not self.result_field:
            raise KettleError("the target field has no name")
        kept = Layout(incoming[at] for at in self._kept(incoming))
        return kept.add(Field(self.result_field, length=self.result_length, precision=0, encoding=self.encoding))

    def _kept(self, incoming: Layout) -> list[int]:
        if not self.remove_fields:
            return list(range(len(incoming)))
        listed = {incoming.find(field.name) for field in self.fields}
        return [at for at in range(len(incoming)) if self.fields and at not in listed]

    def prepare(self, incoming: Layout) -> None:
        self._writer = LineWriter(self)
        self._writer.prepare(incoming)
        self._header = self._writer.header_text()
        if self.header and not self.append:
            self._emit_line(self._header)

    def apply(self, batch: Batch) -> Batch:
        joined = self._writer.texts(self._dumped(batch) if self.fast_dump else self._writer.cells(batch))
        return batch.select(self._kept(batch.layout)).extended(self.outgoing, [joined])

    def _dumped(self, batch: Batch) -> pl.DataFrame:
        """Java's own text of each value, enclosed whatever its type."""
        listed: list[tuple[int | str, str]] = [(field.name, field.null_text) for field in self.fields] or [
            (at, "") for at in range(len(batch.layout))
        ]
        quote = self.enclosure * self.always_enclose
        texts = (java_text(batch.column(at), batch.layout[at].type).fill_null(null) for at, null in listed)
        return pl.DataFrame({str(number): quote + each + quote for number, each in enumerate(texts)})

    def consume(self, batch: Batch) -> None:
        while self.footer and self.split_every > 0 and batch.size:
            written = self.counters.written
            if written and (written + 1) % self.split_every == 0:
                self._emit_line(self._header)
            room = -(self.counters.written + 1) % self.split_every or self.split_every
            super().consume(batch.slice(0, room))
            batch = batch.slice(room)
        super().consume(batch)

    def finish(self) -> None:
        if self.counters.read:
            if self.footer:
                self._emit_line(self._header)
            if self.ending_line.strip():
                self._emit_line(self.ending_line)

    def _emit_line(self, text: str) -> None:
        self.emit(Batch.from_rows(self.outgoing, [[None] * (len(self.outgoing) - 1) + [text]]))
