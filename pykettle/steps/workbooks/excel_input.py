import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from pykettle.engine import Settings, setting, step
from pykettle.errors import KettleError, explain
from pykettle.files.paths import name_of, shown
from pykettle.steps.field_spec import InjectableFieldSpec
from pykettle.steps.file_cells import Failures, Repeater, converted, without
from pykettle.steps.file_errors import TolerantFileStep
from pykettle.steps.file_facts import FileFacts
from pykettle.steps.file_list import assembled, numbers
from pykettle.steps.text.misfits import LINES_SEEN, late_header, misplaced
from pykettle.steps.workbooks.reader import Rows, open_sheets
from pykettle.values import Batch, Field, Layout, Trim, Type, charsets, convert, trim
from pykettle.values.zones import java_zone

_CELL_TYPES = {str: Type.STRING, float: Type.NUMBER, int: Type.NUMBER, bool: Type.BOOLEAN}  # all others are dates
# With "Strict types", the fields that each type of cell may fill.
_STRICT = {
    Type.STRING: set(Type) - {Type.BOOLEAN, Type.DATE, Type.INTEGER, Type.NUMBER},
    Type.NUMBER: {Type.STRING, Type.INTEGER, Type.NUMBER, Type.BIGNUMBER},
    Type.BOOLEAN: {Type.STRING, Type.BOOLEAN},
    Type.DATE: {Type.STRING, Type.DATE},
}


class CellField(InjectableFieldSpec):
    trim: Trim = setting("trim_type", inject="TRIM_TYPE")
    repeat: bool = setting("repeat", inject="REPEAT")


class SheetLine(Settings):
    name: str = setting("name", inject="SHEET_NAME")
    start_row: int = setting("startrow", inject="SHEET_START_ROW")
    start_column: int = setting("startcol", inject="SHEET_START_COL")


@step("ExcelInput")
class ExcelInput(TolerantFileStep, FileFacts):
    """Reads sheets of .xlsx, .xls and .ods files, by position."""

    header: bool = setting("header")
    skips_empty: bool | None = setting("noempty")  # a file too old to have it both skips empty rows and stops at them
    stops_at_empty: bool = setting("stoponempty")
    file_field: str = setting("filefield")
    sheet_field: str = setting("sheetfield")
    sheet_row_field: str = setting("sheetrownumfield")
    row_number_field: str = setting("rownumfield")
    limit: int = setting("limit")
    encoding: str = setting("encoding")
    password: str = setting("password", role="password")
    strict: bool = setting("strict_types")
    library: str = setting("spreadsheet_type", default="JXL", inject="SPREADSHEET_TYPE")
    sheets: list[SheetLine] = setting("sheets/sheet", inject="SHEETS")
    fields: list[CellField] = setting("fields/field", inject="FIELDS")

    ignores = (*TolerantFileStep.ignores, "rownum_field")

    def layout(self, incoming: Layout) -> Layout:
        extras = [Field(name, length=250) for name in (self.file_field, self.sheet_field)]
        extras += [Field(name, Type.INTEGER, 10, 0) for name in (self.sheet_row_field, self.row_number_field)]
        named = [field for field in extras if field.name]
        return Layout().add(*(spec.field() for spec in self.fields), *named, *self.fact_fields())

    def open(self) -> None:
        super().open()
        if not self.listing.found:
            self.listing.check()
        if not self.fields:
            raise KettleError("it has no fields")

    def produce(self) -> Iterable[Batch]:
        self.outgoing = self.layout(Layout())
        self.check_listing()
        named = self.named_files(self.name_field, self.name_rows()) if self.names_from_rows else ()
        for path in self.listing.found + [path for path, _ in named]:
            self.start_file(path)
            for name, line, rows in self._sheets(path):
                self._repeater = Repeater()
                for chunk, row_numbers in self._chunks(path, name, line, rows):
                    yield from self._rows(path, name, chunk, row_numbers, max(line.start_column, 0))
                    if 0 < self.limit <= self.counters.input:
                        return

    def _sheets(self, path: Path) -> Iterator[tuple[str, SheetLine, Rows]]:
        is_jxl, encoding = self.library == "JXL", self.encoding and charsets.codec(self.encoding)
        data = path.read_bytes()
        with _blaming(path):
            sheets = open_sheets(data, self.password, encoding, is_jxl, to_last_row=self.skips_empty is False)
        lines = self.sheets or [SheetLine()]
        if len(lines) == 1 and not lines[0].name:
            lines = [lines[0].with_(name=name) for name in sheets]
        for line in lines:
            same = (name for name in sheets if name == line.name or (not is_jxl and name.lower() == line.name.lower()))
            if (name := next(same, None)) is None:
                self.log.basic(f"{shown(path)} has no sheet {line.name!r}; it has: {', '.join(sheets)}")
            else:
                yield name, line, sheets[name]()

    def _chunks(self, path: Path, name: str, line: SheetLine, rows: Rows) -> Iterator[tuple[list[Any], pl.Series]]:
        """The rows to read, with their numbers in the sheet."""
        rows, size = iter(rows), self.batch_rows(self.outgoing)
        with _blaming(path):
            start = self.interruptibly(lambda: list(itertools.islice(rows, max(line.start_row, 0) + LINES_SEEN)))
        start, number = start[max(line.start_row, 0) :], max(line.start_row, 0) + self.header + 1
        if self.header and start:
            self._check_header(f"{shown(path)}, sheet {name!r}", line, [list(map(str, row)) for row in start])
        rows = itertools.chain(start[self.header :], rows)
        while True:
            with _blaming(path):
                chunk = list(itertools.islice(rows, size))
            row_numbers, number = numbers(number, len(chunk)), number + len(chunk)
            empty = [at for at, row in enumerate(chunk) if not row or (row[0] == "" and row.count("") == len(row))]
            ended = len(chunk) < size
            if empty and (self.stops_at_empty or self.skips_empty is None):
                chunk, row_numbers, empty, ended = chunk[: empty[0] + 1], row_numbers[: empty[0] + 1], empty[:1], True
            if empty and self.skips_empty is not False:
                keep = without(empty, len(chunk))
                chunk, row_numbers = list(itertools.compress(chunk, keep)), row_numbers.filter(keep)
            if chunk:
                yield chunk, row_numbers
            if ended:
                return

    def _check_header(self, where: str, line: SheetLine, rows: list[list[str]]) -> None:
        names = [spec.name for spec in self.fields]
        if not self.ignores_errors and (late := late_header(rows, names, 1)):
            raise KettleError(
                f"{where}, row {line.start_row + late + 1}: this looks like the header, yet the step expects data "
                f"here. Remove the rows above it, or set the sheet's start row to {line.start_row + late}"
            )
        if doubt := misplaced(rows[0][max(line.start_column, 0) :], names):
            self.log.basic(f"In {where}, {doubt}")

    def _rows(self, path: Path, sheet: str, chunk: list[Any], row_numbers: pl.Series, start: int) -> Iterator[Batch]:
        size, end = len(chunk), start + len(self.fields)
        cells = itertools.chain(itertools.zip_longest(*chunk, fillvalue=""), itertools.repeat(("",) * size))
        failures: Failures = {}
        columns = [self._column(at, each, failures) for at, each in enumerate(itertools.islice(cells, start, end))]
        keep = without(failures if self.skips_bad_lines and self.ignores_errors else (), size)
        if self.limit > 0:
            within = keep.cum_sum() - keep < self.limit - self.counters.input
            keep, failures = keep & within, {row: faults for row, faults in failures.items() if within[row]}
        told = [
            f"{shown(path)}, sheet {sheet!r}, row {row_numbers[row]}, column {start + at + 1}: {fault}"
            for row in sorted(failures)
            for at, fault in failures[row].items()
        ]
        if failures and self.ignores_errors:
            self.note_bad_lines(f"{path.name}_{sheet}", row_numbers.gather(sorted(failures)))
            self.log.basic("\n".join(told))
        elif failures:
            keep &= numbers(0, size) < min(failures)
        columns, size = [column.filter(keep) for column in columns], int(keep.sum())
        columns = [self._repeater.fill(at, each) if self.fields[at].repeat else each for at, each in enumerate(columns)]
        extras = [
            (self.file_field, name_of(path)),
            (self.sheet_field, sheet),
            (self.sheet_row_field, row_numbers.filter(keep)),
            (self.row_number_field, self.output.numbered(numbers(self.counters.input + 1, size))),
        ]
        self.counters.input += size
        yield assembled(self.outgoing, size, [*columns, *(value for name, value in extras if name), *self.facts(path)])
        if failures and not self.ignores_errors:
            raise KettleError(told[0])

    def _column(self, at: int, cells: Sequence[Any], failures: Failures) -> pl.Series:
        """Each type of cell in the column is converted by itself, under the field's mask."""
        spec, target = self.fields[at], self.outgoing[at].type
        kinds, merged = set(map(type, cells)), None
        for kind in kinds:
            own = cells if len(kinds) == 1 else [cell if type(cell) is kind else None for cell in cells]
            cell_type = _CELL_TYPES.get(kind, Type.DATE)
            values = (
                _instants(own, kind) if cell_type is Type.DATE else pl.Series(own, dtype=cell_type.dtype, strict=False)
            )
            if cell_type is Type.STRING:
                values = trim(values.replace("", None), spec.trim)
                values = values.replace("", None) if spec.repeat else values
            if self.strict and target not in _STRICT[cell_type]:
                for row in values.is_not_null().arg_true():
                    fault = f"field {spec.name!r} takes no {cell_type.value} cell, such as {str(own[row])!r}"
                    failures.setdefault(row, {})[at] = f"{fault}, since types are strict"
            if cell_type is not target:
                source = spec.field().with_(type=cell_type, length=-1, precision=-1)
                [values], faults = converted([partial(convert, values, source, target)])
                for row in faults:
                    failures.setdefault(row, {}).setdefault(at, faults[row][0])
            merged = values if merged is None else merged.fill_null(values)
        assert merged is not None
        return merged


def _instants(cells: Sequence[Any], kind: type) -> pl.Series:
    """Excel's dates are local times. A time or a duration counts from its day 0."""
    if kind is time:
        cells = [cell and datetime.combine(date(1899, 12, 31), cell) for cell in cells]
    elif kind is timedelta:
        cells = [None if cell is None else datetime(1899, 12, 30 + (cell.days < 61)) + cell for cell in cells]
    return java_zone().to_instant((pl.Series(cells).cast(pl.Datetime("us")).dt.epoch("us") + 500) // 1000)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """The libraries raise errors of any kind for a damaged file."""
    try:
        yield
    except Exception as error:
        raise KettleError(f"cannot read {shown(path)}: {explain(error)}") from None
