import re
from pathlib import PurePosixPath
from typing import Literal

import polars as pl

from pykettle.engine import Settings, setting, step
from pykettle.errors import KettleError
from pykettle.steps.documents.document_output import DocumentOutput
from pykettle.steps.documents.xml_text import element, woodstox_escaped
from pykettle.values import Batch, Field, Layout, Type, convert, is_null
from pykettle.values.columns import only


class XmlColumn(Settings):
    name: str = setting("name", role="input_field", inject="OUTPUT_FIELDNAME")
    element: str = setting("element", inject="OUTPUT_ELEMENTNAME")
    content: Literal["Element", "Attribute"] = setting("content_type", inject="OUTPUT_CONTENT_TYPE")
    format: str = setting("format", inject="OUTPUT_FORMAT")
    length: int = setting("length", default=-1, inject="OUTPUT_LENGTH")
    precision: int = setting("precision", default=-1, inject="OUTPUT_PRECISION")
    currency: str = setting("currency", inject="OUTPUT_CURRENCY")
    decimal: str = setting("decimal", inject="OUTPUT_DECIMAL")
    grouping: str = setting("group", inject="OUTPUT_GROUP")
    # These can be injected, but change nothing.
    type: str = setting("type", inject="OUTPUT_TYPE")
    if_null: str = setting("nullif", inject="OUTPUT_NULL")

    def sized(self, field: Field) -> Field:
        return field.with_(length=self.length, precision=self.precision)

    def shown(self, field: Field) -> Field:
        return self.sized(field).with_(
            mask=self.format, decimal=self.decimal, grouping=self.grouping, currency=self.currency
        )


@step("XMLOutput")
class XmlOutput(DocumentOutput):
    """Writes an XML file with an element for each row."""

    encoding: str = setting("encoding", default="UTF-8", inject="ENCODING")
    namespace: str = setting("name_space", inject="NAMESPACE")
    root: str = setting("xml_main_element", inject="MAIN_ELEMENT")
    row: str = setting("xml_repeat_element", inject="REPEAT_ELEMENT")
    columns: list[XmlColumn] = setting("fields/field", inject="OUTPUT_FIELDS")
    omits_nulls: bool = setting("file/omit_null_values", inject="OMIT_NULL_VALUES")
    zipped: bool = setting("file/zipped", inject="ZIPPED")
    own_time_format: bool = setting("file/SpecifyFormat", inject="SPEFICY_FORMAT")
    waits_for_rows: bool = setting("file/do_not_open_newfile_init", inject="DO_NOT_CREATE_FILE_AT_STARTUP")
    adds_to_result: bool = setting("file/add_to_result_filenames", inject="ADD_TO_RESULT")

    def layout(self, incoming: Layout) -> Layout:
        for column in self.columns:
            if column.name in incoming:
                incoming = incoming.replace(column.name, column.sized(incoming[column.name]))
        return incoming

    def open(self) -> None:
        if not self.root or not self.row:
            raise KettleError("the parent element or the row element has no name")
        if re.search(r'[\s"<>\\^`{|}]', self.namespace):
            raise KettleError(f"the namespace {self.namespace!r} is not a URI")
        if not self.waits_for_rows:
            self._open_next()

    def _open_next(self) -> None:
        stem = "" if self.to_servlet else self.stem()
        if self.split_every > 0:
            stem = f"{stem.rpartition('_')[0]}_{self.files_opened + 1:05}"
        name = self.with_extension(stem)
        entry = PurePosixPath(name.replace("\\", "/")).name * self.zipped
        self.open_file(f"{stem}.zip" if self.zipped else name, zip_entry=entry)
        namespace = self.namespace and f' xmlns="{self.namespace.replace("&", "&amp;")}"'
        self.put(f"<?xml version='1.0' encoding='{self.encoding}'?>\n<{self.root}{namespace}>\n")

    def close_file(self) -> None:
        try:
            if self.file:
                self.put(f"</{self.root}>\n")
        finally:
            super().close_file()

    def prepare(self, incoming: Layout) -> None:
        # A field that is listed twice takes its last format both times.
        shown = {incoming.index(column.name): column.shown(incoming[column.name]) for column in self.columns}
        self._fields = [shown.get(at, field) for at, field in enumerate(incoming)]

    def apply(self, batch: Batch) -> Batch:
        lines = self._lines(batch)
        while len(lines):
            written = self.counters.output % self.split_every if self.split_every > 0 else 0
            if self.split_every > 0 and self.counters.output and not written:
                self.close_file()
            if not self.file:
                self._open_next()
            part = lines.head(self.split_every - written) if self.split_every > 0 else lines
            self.put(part)
            self.counters.output += len(part)
            lines = lines.slice(len(part))
        return Batch(self.outgoing, batch.frame)

    def _lines(self, batch: Batch) -> pl.Series:
        attributes: list[pl.Series] = []
        content: list[pl.Series] = []
        says_null = self.variables.get("KETTLE_COMPATIBILITY_XML_OUTPUT_NULL_VALUES", "").upper() in ("Y", "TRUE")
        for position, column in enumerate(self.columns or [XmlColumn(name=field.name) for field in batch.layout]):
            at = batch.layout.index(column.name) if self.columns else position
            field, values, tag = self._fields[at], batch.column(at), column.element or column.name
            text = convert(values, field, Type.STRING)
            text = woodstox_escaped(text, self.encoding, field.name, column.content == "Attribute")
            if column.content == "Attribute":
                text = only(text, values.is_not_null())
                attributes.append(
                    f' {tag}="' + (text.fill_null("null") if says_null and field.type is Type.STRING else text) + '"'
                )
            else:
                space = " " * (position > 0)
                whole = (f"{space}<{tag}>" + text + f"</{tag}>").fill_null(f"{space}<{tag}/>")
                omitted = self.omits_nulls and self.columns
                content.append(whole.set(is_null(values, field), space or None) if omitted else whole)
        return element(self.row, attributes, content, batch.size, end="\n")
