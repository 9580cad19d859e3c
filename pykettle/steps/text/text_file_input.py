import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any, ClassVar

import polars as pl

from pykettle.engine import setting, step
from pykettle.errors import KettleError, explain
from pykettle.files.listing import in_order, walk
from pykettle.files.paths import name_of, shown
from pykettle.files.streams import Compression, reading
from pykettle.files.text import BadLine, blocks
from pykettle.model.xml import Element
from pykettle.steps.file_cells import Failures, Repeater, converted, without
from pykettle.steps.file_errors import TolerantFileStep
from pykettle.steps.file_facts import FileFacts
from pykettle.steps.file_list import assembled, numbers
from pykettle.steps.text import lines as line_source
from pykettle.steps.text.fixed_input import byte_cells
from pykettle.steps.text.line_splitter import LineSplitter
from pykettle.steps.text.lines import LineFilter, Lines, Page
from pykettle.steps.text.misfits import LINES_SEEN, check_fit, misplaced
from pykettle.steps.text.typed_text import TextField, described
from pykettle.values import Batch, Field, Layout, Problem, Type, charsets, conventions, parse_cells
from pykettle.values import text as java
from pykettle.values.columns import only


class InputField(TextField):
    null_if: str = setting("nullif", inject="FIELD_NULL_STRING")
    if_null: str = setting("ifnull", inject="FIELD_IF_NULL")
    position: int = setting("position", default=-1, inject="FIELD_POSITION")
    repeat: bool = setting("repeat", inject="FIELD_REPEAT")


def _filters(step: Element) -> list[LineFilter]:
    """The oldest files have one filter, whose tags are the step's own."""
    return [
        LineFilter.from_xml(each) for each in ([step] if step.findtext("filter") else step.findall("filters/filter"))
    ]


@step("TextFileInput")
class TextFileInput(TolerantFileStep, FileFacts):
    """Reads delimited or fixed-width files by position, with headers, footers, pages, filters and compression."""

    file_type: str = setting("file/type", default="CSV", inject="FILE_TYPE")
    compression: Compression | None = setting("file/compression", inject="COMPRESSION_TYPE")
    zipped: bool = setting("file/zipped")
    passes_fields: bool = setting("passing_through_fields", inject="PASS_THROUGH_FIELDS")
    separator: str = setting("separator", variables=True, inject="SEPARATOR")
    enclosure: str = setting("enclosure", variables=True, inject="ENCLOSURE")
    escape: str = setting("escapechar", variables=True, inject="ESCAPE_CHAR")
    header: bool = setting("header", inject="HEADER_PRESENT")
    header_lines: int = setting("nr_headerlines", default=1, inject="NR_HEADER_LINES")
    footer: bool = setting("footer", inject="HAS_FOOTER")
    footer_lines: int = setting("nr_footerlines", default=1, inject="NR_FOOTER_LINES")
    wrapped: bool = setting("line_wrapped", inject="HAS_WRAPPED_LINES")
    wraps: int = setting("nr_wraps", default=1, inject="NR_WRAPS")
    paged: bool = setting("layout_paged", inject="HAS_PAGED_LAYOUT")
    page_rows: int = setting("nr_lines_per_page", default=1, inject="NR_LINES_PER_PAGE")
    title_lines: int = setting("nr_lines_doc_header", default=1, inject="NR_DOC_HEADER_LINES")
    skips_empty: bool = setting("noempty", default=True, inject="NO_EMPTY_LINES")
    includes_name: bool = setting("include", inject="INCLUDE_FILENAME")
    file_field: str = setting("include_field", inject="FILENAME_FIELD")
    numbers_rows: bool = setting("rownum", inject="INCLUDE_ROW_NUMBER")
    numbers_by_file: bool = setting("rownumByFile", inject="ROW_NUMBER_BY_FILE")
    row_number_field: str = setting("rownum_field", inject="ROW_NUMBER_FIELD")
    line_ends: str = setting("format", inject="FILE_FORMAT")
    encoding: str = setting("encoding", inject="ENCODING")
    width_unit: str = setting("length", default="Characters", inject="LENGTH")
    limit: int = setting("limit", inject="ROW_LIMIT")
    lenient_dates: bool = setting("date_format_lenient", default=True, inject="DATE_FORMAT_LENIENT")
    date_locale: str = setting("date_format_locale", inject="DATE_FORMAT_LOCALE")
    skips_bad_files: bool = setting("skip_bad_files", inject="SKIP_BAD_FILES")
    bad_file_field: str = setting("file_error_field", variables=True, inject="FILE_ERROR_FIELD")
    bad_file_reason_field: str = setting("file_error_message_field", variables=True, inject="FILE_ERROR_MESSAGE_FIELD")
    error_count_field: str = setting("error_count_field", inject="ERROR_COUNT_FIELD")
    error_fields_field: str = setting("error_fields_field", inject="ERROR_FIELDS_FIELD")
    error_text_field: str = setting("error_text_field", inject="ERROR_TEXT_FIELD")
    filters: list[LineFilter] = setting(
        "filters/filter",
        "filter",
        *(each.paths[0] for each in LineFilter.declared.values()),
        read=_filters,
        inject="FILTERS",
    )
    fields: list[InputField] = setting("fields/field", inject="FIELDS")

    ignores = (*TolerantFileStep.ignores, "enclosure_breaks")  # Kettle always allows them
    is_old: ClassVar[bool] = False

    def unsupported(self) -> Iterable[str]:
        return (self.compression or Compression.NONE).unsupported()

    def layout(self, incoming: Layout) -> Layout:
        fields = [spec.field().with_(lenient_date=self.lenient_dates, locale=self.date_locale) for spec in self.fields]
        errors = [Field(self.error_count_field, Type.INTEGER, 10, 0)]
        errors += [Field(self.error_fields_field), Field(self.error_text_field)]
        fields += [field for field in errors if field.name and self.ignores_errors]
        fields += [Field(self.file_field, length=100)] * self.includes_name
        fields += [Field(self.row_number_field, Type.INTEGER, 10, 0)] * self.numbers_rows
        # Kettle calls the size a String, yet puts a number in it.
        facts = [each.with_(type=Type.STRING) if each.type is Type.INTEGER else each for each in self.fact_fields()]
        return (incoming if self.passes_fields and self.names_from_rows else Layout()).add(*fields, *facts)

    def open(self) -> None:
        super().open()
        charsets.codec(self.encoding)
        self._delimited = self.file_type.upper() == "CSV"
        if self._delimited and not self.separator:
            raise KettleError("it has no separator")
        if not self.ignores_errors and not self.scope.previous.files:
            self.listing.check()
        self._splitter = LineSplitter(self.separator, self.enclosure, self.escape, not self.is_old)
        self._repeater, self._rows_made = Repeater(), 0

    def produce(self) -> Iterable[Batch]:
        self.check_listing()
        compression = self.compression or (Compression.ZIP if self.zipped else Compression.NONE)
        for path, before in self._sources():
            self.outgoing = self.layout(before.layout if before else Layout())
            self.start_file(path)
            self._file_rows = 0
            try:
                with reading(path, compression) as file:
                    yield from self._read(path, file, before if self.passes_fields else None)
            except BadLine as error:
                raise KettleError(f"{shown(path)}, {error}") from None
            except (OSError, KettleError) as error:
                if self._file_rows:
                    raise
                self._bad_file(path, error)
            else:
                self.counters.updated += 1

    def _sources(self) -> list[tuple[Path, Batch | None]]:
        if not self.names_from_rows:
            return [(path, None) for path in self.listing.found]
        sources: list[tuple[Path, Batch | None]] = []
        for path, row in self.named_files(self.name_field, self.name_rows(), self.substitute):
            paths = in_order([each for each in walk(path, deep=True) if each.is_file()]) if path.is_dir() else [path]
            sources += [(each, row) for each in paths]
        return sources

    def _bad_file(self, path: Path, error: Exception) -> None:
        if self.error_hop:
            told = {self.bad_file_field: name_of(path), self.bad_file_reason_field: explain(error)}
            if told := {name: text for name, text in told.items() if name.strip()}:
                row = Batch.from_rows(Layout(map(Field, told)), [list(told.values())])
                self.reject(row, {0: Problem(name_of(path), code="ERROR_CODE", count=0)})
        if not (self.ignores_errors and self.skips_bad_files):
            raise error
        self.log.basic(f"Skipped a bad file: {explain(error)}")

    def _records(self, file: IO[bytes]) -> Lines:
        header = max(self.header_lines, 1)
        lines = line_source.physical_lines(blocks(file, self.encoding), self.line_ends.lower() == "unix")
        lenient = conventions().switch("KETTLE_COMPATIBILITY_TEXT_FILE_INPUT_USE_LENIENT_ENCLOSURE_HANDLING")
        # Here Kettle substitutes no variables.
        if not self.is_old and self.written.enclosure.strip() and not lenient:
            lines = line_source.joined_in_enclosures(lines, self.written.enclosure, self.written.escape)
        if self.paged:
            lines = line_source.without_first(lines, max(self.title_lines, 0 if self.is_old else 1))
        if self.skips_empty:
            lines = (each.filter(each["text"] != "") for each in lines)
        if self.filters:
            lines = line_source.filtered(lines, self.filters, self.header_lines if self.header else 0)
        row = 1 + max(self.wraps, 0) * self.wrapped
        if self.paged:  # every page but the first has a header, even if the step says there is none
            footer = max(self.footer_lines, 1) * self.footer
            return Page(header, footer, row, max(self.page_rows, 1), 0 if self.header else header).records(lines)
        return Page(header * self.header, max(self.footer_lines, 0) * self.footer, row).records(lines)

    def _read(self, path: Path, file: IO[bytes], before: Batch | None) -> Iterator[Batch]:
        checked = not self._delimited or self.paged or self.ignores_errors
        for records in line_source.gathered(self._records(file), self.batch_rows(self.outgoing)):
            self.stop.check()
            if not checked and records.height:
                first, checked = records.head(LINES_SEEN), True
                names = [spec.name for spec in self.fields]
                check_fit(first.select("number", "text").rows(), self.separator, names, self.header_lines * self.header)
                if self.header and (doubt := misplaced(self._splitter.split(first["text"][0]), names)):
                    self.log.basic(f"In {shown(path)}, {doubt}")
            while records.height:
                # The limit counts the header too, and is looked at only after a row has been sent.
                room = max(self.limit - self.counters.input, 1) if self.limit > 0 else records.height
                part, records, made = records.head(room), records.slice(room), self._rows_made
                self.counters.input += part.height
                yield from self._rows(path, part.filter("is_row"), before)
                if 0 < self.limit <= self.counters.input and self._rows_made > made and part["is_row"][-1]:
                    return

    def _rows(self, path: Path, lines: pl.DataFrame, before: Batch | None) -> Iterator[Batch]:
        if not (size := lines.height):
            return
        first_number, self._file_rows = self._file_rows + 1, self._file_rows + size
        cells, fields = self._cells(lines["text"]), self.outgoing.fields[len(before.layout) if before else 0 :]
        columns, failures = converted(partial(_column, *each) for each in zip(cells, fields, self.fields, strict=False))
        keep = None
        if failures and not self.ignores_errors:
            keep = numbers(0, size) < next(iter(failures))
        elif failures:
            self.note_bad_lines(path.name, (lines["number"][row] - 1 for row in failures for _ in failures[row]))
            keep = without(failures, size) if self.skips_bad_lines else None
        if self.numbers_by_file:
            row_numbers = numbers(first_number, size)
        else:
            row_numbers = numbers(1, size) if keep is None else (keep.cum_sum() + ~keep).cast(pl.Int64)
            row_numbers = self.output.numbered(row_numbers + self._rows_made)
        extras: list[Any] = self._error_columns(failures, cells, fields, row_numbers) if self.ignores_errors else []
        extras += [name_of(path)] * self.includes_name + [row_numbers] * self.numbers_rows
        facts = zip(self.fact_fields(), self.facts(path), strict=True)
        extras += [str(fact) if field.type is Type.INTEGER else fact for field, fact in facts]
        if keep is not None:
            columns = [column.filter(keep) for column in columns]
            extras = [each.filter(keep) if isinstance(each, pl.Series) else each for each in extras]
            size = int(keep.sum())
        columns = [self._repeater.fill(at, each) if self.fields[at].repeat else each for at, each in enumerate(columns)]
        self._rows_made += size
        yield assembled(self.outgoing, size, [*columns, *extras], before)
        if failures and not self.ignores_errors:
            row, faults = next(iter(failures.items()))
            self.counters.input -= lines.height - row - 1
            raise BadLine(lines["number"][row], next(iter(faults.values())))

    def _cells(self, texts: pl.Series) -> list[pl.Series]:
        if self._delimited:
            return self._splitter.cells(texts, len(self.fields)).get_columns()
        spans = [(spec.position, spec.length) for spec in self.fields]
        if bad := next((spec for spec in self.fields if min(spec.position, spec.length) < 0), None):
            raise KettleError(f"field {bad.name!r} needs a position and a length, since the file is of fixed width")
        if self.width_unit.lower() == "characters" or not self.encoding:
            if texts.str.len_bytes().sum() == texts.str.len_chars().sum():  # ASCII, where nothing needs counting
                return byte_cells(texts.cast(pl.Binary), spans, "UTF-8")
            return [java.substring(texts, start, start + length) for start, length in spans]
        lines = pl.Series([charsets.encode(text, self.encoding) for text in texts.to_list()], dtype=pl.Binary)
        return byte_cells(lines, spans, self.encoding)

    def _error_columns(
        self, failures: Failures, cells: list[pl.Series], fields: tuple[Field, ...], row_numbers: pl.Series
    ) -> list[pl.Series]:
        size = len(row_numbers)
        counts, names, texts = [0] * size, [""] * size, [""] * size
        for row, faults in failures.items():
            counts[row], names[row] = len(faults), "\t".join(fields[at].name for at in faults)
            texts[row] = os.linesep.join(
                f"Couldn't parse field [{described(fields[at])}] with value [{cells[at][row]}], "
                f"format [{fields[at].mask or 'null'}] on data row [{row_numbers[row]}]."
                for at in faults
            )
        wanted = (self.error_count_field, counts), (self.error_fields_field, names), (self.error_text_field, texts)
        return [pl.Series(values) for name, values in wanted if name]


def _column(texts: pl.Series, field: Field, spec: InputField) -> pl.Series:
    nothing = [] if field.type is Type.STRING and conventions().empty_differs_from_null else [""]
    nothing += [spec.null_if] * bool(spec.null_if)
    for word in nothing:
        texts = only(texts, texts != word)
    return parse_cells(texts, field, spec.null_if, spec.if_null, spec.trim)


@step("OldTextFileInput")
class OldTextFileInput(TextFileInput):
    """The deprecated Text file input. Here a line end always ends a row, and an escape does not escape itself."""

    is_old = True
