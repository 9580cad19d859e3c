import io
import itertools
from collections.abc import Generator, Iterable, Iterator
from functools import partial
from typing import Any

import polars as pl

from pykettle.engine import SourceStep, setting, step
from pykettle.errors import KettleError
from pykettle.files.paths import shown
from pykettle.steps.documents import xml_events
from pykettle.steps.documents.document_input import owners_of
from pykettle.steps.documents.xml_events import COLUMNS, Events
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
        self._found: list[Any] = []
        self._counts: list[int] = []  # of each incoming row's events in `_found`
        self._numbers: list[int] = []
        for rows, name in self._sources():
            try:
                if (yield from self._read(rows, name)):
                    return
            except KettleError:
                yield self._taken(rows, name)
                raise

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

    def _read(self, rows: Batch, name: str | None) -> Generator[Batch, None, bool]:
        """Tells whether the limit was reached."""
        self._counts, most = [0] * rows.size, self.batch_rows(rows.layout)
        for at, text in enumerate(rows.text(self.source_field) if name is None else [None]):
            origin = f"field {self.source_field!r}" if name is None else shown(self.path(name))
            events = Events(
                self._found, self.keeps_prefixes, self.trims, self.has_value, self.has_line or self.has_column
            )
            number = 0
            try:
                for _ in itertools.chain(
                    events.read([text or ""] if name is None else self._blocks(name), origin), [None]
                ):
                    number = self._count(at, number)
                    if 0 < self.limit <= number:
                        yield self._taken(rows, name)
                        return True
                    if len(self._numbers) >= most:
                        yield self._taken(rows, name)
            except KettleError:
                self._count(at, number)
                raise
            finally:
                self.counters.input += events.unreported
        yield self._taken(rows, name)
        return False

    def _count(self, at: int, number: int) -> int:
        """Numbers the new events of an incoming row, whose last had this number."""
        self.stop.check()
        new = len(self._found) // len(COLUMNS) - len(self._numbers)
        self._numbers += range(number + 1, number + 1 + new)
        self._counts[at] += new
        return number + new

    def _blocks(self, name: str) -> Iterable[str]:
        path = self.path(name)
        with io.TextIOWrapper(path.open("rb"), charsets.codec(self.encoding), charsets.errors(), newline="") as file:
            if self.adds_to_result:
                self.add_result_file(path, "File was read by a step")
            try:
                yield from iter(partial(file.read, _BLOCK), "")
            except UnicodeError:
                raise KettleError(f"{shown(path)} is not {self.encoding} text. Set its encoding in the step") from None

    def _taken(self, rows: Batch, name: str | None) -> Batch:
        row_numbers = pl.Series(self._numbers, dtype=pl.Int64)

        def column(key: str, type: Type) -> pl.Series:
            if key == "type_name":
                return column("type", Type.INTEGER).replace_strict(xml_events.NAMES, return_dtype=pl.String)
            if key in ("file", "number"):
                return (
                    row_numbers if key == "number" else pl.repeat(name, len(row_numbers), dtype=pl.String, eager=True)
                )
            return pl.Series(self._found[COLUMNS.index(key) :: len(COLUMNS)], dtype=type.dtype)

        columns = [column(key, field.type) for key, field in self._own_fields().items()]
        before = [each.gather(owners_of(self._counts)) for each in rows.frame]
        batch = Batch.of(self.layout(rows.layout), [*before, *columns], len(row_numbers))
        self.counters.input += batch.size
        self._found.clear()
        self._numbers, self._counts = [], [0] * rows.size
        if self.skipped > 0 or self.limit > 0:
            return batch.filter(row_numbers.is_between(self.skipped + 1, self.limit if self.limit > 0 else 2**62))
        return batch
