import io
from collections.abc import Iterable, Iterator
from functools import partial

import polars as pl

from pykettle.engine import SourceStep, setting, step
from pykettle.errors import KettleError
from pykettle.files.paths import shown
from pykettle.steps.documents import xml_events
from pykettle.steps.documents.xml_events import Events, Tokens
from pykettle.steps.file_list import assembled
from pykettle.values import Batch, Field, Layout, Type, charsets

_BLOCK = 2**17  # characters


@step("XMLInputStream")
class XmlInputStream(SourceStep):
    """Streams XML of any size, with a row for each tag, attribute and text."""

    file_name: str = setting("filename", variables=True, role="reads_file")  # or the field that holds it
    from_field: bool = setting("sourceFromInput")
    source_field: str = setting("sourceFieldName")
    adds_to_result: bool = setting("addResultFile")
    skipped: int = setting("nrRowsToSkip", variables=True)
    limit: int = setting("rowLimit", variables=True)
    text_length: int = setting("defaultStringLen", default=1024, variables=True)
    encoding: str = setting("encoding", default="UTF-8", variables=True)
    keeps_prefixes: bool = setting("enableNamespaces")
    trims: bool = setting("enableTrim")
    has_file: bool = setting("includeFilenameField")
    file_field: str = setting("filenameField", default="xml_filename", variables=True)
    has_number: bool = setting("includeRowNumberField")
    number_field: str = setting("rowNumberField", default="xml_row_number", variables=True)
    has_type: bool = setting("includeDataTypeNumericField")
    type_field: str = setting("dataTypeNumericField", default="xml_data_type_numeric", variables=True)
    has_type_name: bool = setting("includeDataTypeDescriptionField")
    type_name_field: str = setting("dataTypeDescriptionField", default="xml_data_type_description", variables=True)
    has_line: bool = setting("includeXmlLocationLineField")
    line_field: str = setting("xmlLocationLineField", default="xml_location_line", variables=True)
    has_column: bool = setting("includeXmlLocationColumnField")
    column_field: str = setting("xmlLocationColumnField", default="xml_location_column", variables=True)
    has_id: bool = setting("includeXmlElementIDField")
    has_parent_id: bool = setting("includeXmlParentElementIDField")
    has_level: bool = setting("includeXmlElementLevelField")
    has_path: bool = setting("includeXmlPathField")
    has_parent_path: bool = setting("includeXmlParentPathField")
    has_name: bool = setting("includeXmlDataNameField")
    has_value: bool = setting("includeXmlDataValueField")

    # Kettle gives these fields fixed names, whatever the dialog says.
    ignores = ("xml*IDField", "xmlElementLevelField", "xml*PathField", "xmlDataNameField", "xmlDataValueField")

    def _own_fields(self) -> dict[str, Field]:
        whole = partial(Field, type=Type.INTEGER, length=10, precision=0)
        fields = {
            "file": Field(self.file_field, length=256),
            "number": whole(self.number_field),
            "type": whole(self.type_field),
            "type_name": Field(self.type_name_field, length=25),
            "line": whole(self.line_field),
            "column": whole(self.column_field),
            "id": whole("xml_element_id"),
            "parent_id": whole("xml_parent_element_id"),
            "level": whole("xml_element_level"),
            "path": Field("xml_path", length=1024),
            "parent_path": Field("xml_parent_path", length=1024),
            "name": Field("xml_data_name", length=self.text_length),
            "value": Field("xml_data_value", length=self.text_length),
        }
        return {key: field for key, field in fields.items() if getattr(self, f"has_{key}")}

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(*self._own_fields().values())

    def open(self) -> None:
        if not self.from_field and not self.input and not self.file_name:
            raise KettleError("no file is named")

    def produce(self) -> Iterator[Batch]:
        for rows, name in self._sources():
            layout, events = self.layout(rows.layout), Events(self.keeps_prefixes, self.trims, self.has_value)
            for tokens, locations in self._tokens(rows, name):
                found = events.rows(tokens, locations)
                at_limit = (found["number"] == self.limit).arg_true()
                found = found.head(at_limit[0] + 1) if len(at_limit) else found
                self.counters.input += len(found)
                found = found.filter(found["number"] > self.skipped) if self.skipped > 0 else found
                before = [column.gather(found["document"] - 1) for column in rows.frame]
                yield assembled(layout, len(found), [*before, *(_part(found, key, name) for key in self._own_fields())])
                if len(at_limit):
                    return

    def _sources(self) -> Iterator[tuple[Batch, str | None]]:
        """Incoming rows that hold XML, or one row with its file's name."""
        if self.from_field:
            if not self.input.peek():
                raise KettleError("no row came to take XML from")
            yield from ((batch, None) for batch in self.input)
        elif not self.input:
            yield Batch.of(Layout(), [], 1), self.file_name
        elif self.file_name in (layout := self.input.layout):
            for batch in self.input:
                yield from zip(batch.split(1), batch.text(self.file_name).fill_null(""), strict=True)
        else:
            yield Batch.from_rows(layout, [[None] * len(layout)]), self.file_name

    def _tokens(self, rows: Batch, name: str | None) -> Iterator[tuple[list[str], list[tuple[int, int]]]]:
        tokens, most = Tokens(self.has_line or self.has_column), self.batch_rows(rows.layout)
        origin = f"field {self.source_field!r}" if name is None else shown(self.path(name))
        documents = ([text or ""] for text in rows.text(self.source_field)) if name is None else [self._blocks(name)]
        try:
            for blocks in documents:
                for _ in tokens.read(blocks, origin):
                    self.stop.check()
                    if len(tokens.found) >= most and (taken := tokens.take())[0]:
                        yield taken
        except KettleError:
            if (taken := tokens.take())[0]:  # the rows before a fault still go out
                yield taken
            raise
        if tokens.found:
            yield tokens.take()

    def _blocks(self, name: str) -> Iterable[str]:
        path = self.path(name)
        with io.TextIOWrapper(path.open("rb"), charsets.codec(self.encoding), charsets.errors(), newline="") as file:
            if self.adds_to_result:
                self.add_result_file(path, "File was read by a step")
            try:
                yield from iter(partial(file.read, _BLOCK), "")
            except UnicodeError:
                raise KettleError(f"{shown(path)} is not {self.encoding} text. Set its encoding in the step") from None


def _part(found: pl.DataFrame, key: str, file_name: str | None) -> object:
    if key == "type_name":
        return pl.Series([xml_events.NAMES.get(type) for type in range(14)]).gather(found["type"])
    return file_name if key == "file" else found[key]
