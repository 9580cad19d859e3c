import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from pykettle.engine import setting, step
from pykettle.errors import KettleError
from pykettle.files.paths import name_of, shown
from pykettle.steps.field_spec import FieldSpec
from pykettle.steps.file_facts import FileFacts
from pykettle.steps.file_list import FileListStep, Listing
from pykettle.values import BadValue, Batch, Field, Layout, Row, Trim, Type, charsets, parse_value, trim_value


class ContentField(FieldSpec):
    name: str = setting("name", variables=True)
    element: Literal["content", "size"] = setting("element_type")
    trim: Trim = setting("trim_type")

    ignores = ("repeat",)  # a file's content is never null

    def field(self) -> Field:
        field = super().field().with_(trim=self.trim)
        return field.with_(type=Type.INTEGER) if (self.element, self.type) == ("size", Type.NONE) else field


@step("LoadFileInput")
class LoadFileInput(FileListStep, FileFacts):
    """Emits a row for each file, with its whole content or its size."""

    includes_name: bool = setting("include")
    file_field: str = setting("include_field", variables=True)
    numbers_rows: bool = setting("rownum")
    row_number_field: str = setting("rownum_field", variables=True)
    adds_to_result: bool = setting("addresultfile")
    skips_empty: bool = setting("IsIgnoreEmptyFile")
    skips_missing: bool = setting("IsIgnoreMissingPath")
    encoding: str = setting("encoding")
    limit: int = setting("limit")
    from_rows: bool = setting("IsInFields")
    name_field: str = setting("DynamicFilenameField")
    fields: list[ContentField] = setting("fields/field")

    def layout(self, incoming: Layout) -> Layout:
        fields = [spec.field() for spec in self.fields] + [Field(self.file_field, length=250)] * self.includes_name
        fields += [Field(self.row_number_field, Type.INTEGER, 10, 0)] * self.numbers_rows
        return (incoming.converted if self.from_rows else Layout()).add(*fields, *self.fact_fields())

    def open(self) -> None:
        self._listing = Listing() if self.from_rows else self.list_files()
        if not self.skips_missing:
            self._listing.check()

    def produce(self) -> Iterable[Batch]:
        layout = self.layout(self.input.layout if self.from_rows else Layout())
        rows = itertools.islice(self._rows(), self.limit if self.limit > 0 else None)
        return self.batched(layout, rows)

    def _rows(self) -> Iterator[Row]:
        named = ((path, row.rows()[0]) for path, row in self.named_files(self.name_field))
        for path, before in named if self.from_rows else ((path, ()) for path in self._listing.found):
            if self.skips_missing and not path.exists():
                self.log.basic(f"Skipped {shown(path)}, which does not exist")
            elif (content := path.read_bytes()) or not self.skips_empty:
                self.start_file(path)
                values = [self._value(spec, content, path) for spec in self.fields]
                self.counters.input += 1
                values += [name_of(path)] * self.includes_name + [self.counters.input] * self.numbers_rows
                yield *before, *values, *self.facts(path)

    def _value(self, spec: ContentField, content: bytes, path: Path) -> Any:
        try:
            if spec.element == "size":
                return parse_value(str(len(content)), spec.field())
            if spec.type is Type.BINARY and spec.trim is Trim.NONE:
                return content
            return parse_value(trim_value(charsets.decode(content, self.encoding), spec.trim), spec.field())
        except BadValue as error:
            raise KettleError(f"{shown(path)}: {error}") from None
