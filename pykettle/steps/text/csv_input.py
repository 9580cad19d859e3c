import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import polars as pl

from pykettle.engine import SourceStep, setting, step
from pykettle.errors import KettleError
from pykettle.files.paths import shown
from pykettle.files.streams import reading
from pykettle.files.text import BadLine, Undecodable, blocks
from pykettle.steps.file_cells import without
from pykettle.steps.file_list import assembled, numbers
from pykettle.steps.text.csv_reader import CsvReader, Records, in_batches
from pykettle.steps.text.line_splitter import LineSplitter
from pykettle.steps.text.misfits import LINES_SEEN, check_fit
from pykettle.steps.text.typed_text import TextField, described, lazily, reads_digits, typed
from pykettle.values import Batch, Field, Layout, Problem, Type, charsets


@step("CsvInput")
class CsvInput(SourceStep):
    """Reads a delimited file, or those that incoming rows name. With a header, columns are found by name."""

    file_name: str = setting("filename", variables=True, role="reads_file", inject="FILENAME")
    name_field: str = setting("filename_field", inject="FILENAME_FIELD")
    includes_name: bool = setting("include_filename", inject="INCLUDE_FILENAME")
    row_number_field: str = setting("rownum_field", inject="ROW_NUM_FIELD")
    separator: str = setting("separator", variables=True, inject="DELIMITER")
    enclosure: str = setting("enclosure", variables=True, inject="ENCLOSURE")
    header: bool = setting("header", inject="HEADER_PRESENT")
    lazy: bool = setting("lazy_conversion", inject="LAZY_CONVERSION")
    adds_to_result: bool = setting("add_filename_result", inject="ADD_FILENAME_RESULT")
    parallel: bool = setting("parallel", inject="PARALLEL")
    bare_breaks: bool | None = setting("newline_possible", inject="NEWLINE_POSSIBLE")
    line_ends: str = setting("format", inject="FORMAT")
    encoding: str = setting("encoding", variables=True, inject="ENCODING")
    fields: list[TextField] = setting("fields/field", inject="FIELDS")

    ignores = ("buffer_size",)
    error_code = "CSVINPUT001"

    def layout(self, incoming: Layout) -> Layout:
        fields = [spec.field().with_(encoding=self.encoding, read_mask=spec.format) for spec in self.fields]
        fields += [Field(self.name_field)] * bool(self.includes_name and self.name_field)
        numbering = [Field(self.row_number_field, Type.INTEGER, 10, 0)] * bool(self.row_number_field)
        return Layout().add(*(map(lazily, fields) if self.lazy else fields), *numbering)

    def open(self) -> None:
        charsets.codec(self.encoding)
        if not self.input and not self.file_name:
            raise KettleError("it has no file name, and no hop brings one")
        if not self.separator:
            raise KettleError("it has no separator")

    def produce(self) -> Iterable[Batch]:
        self.outgoing = self.layout(Layout())
        names = [self.file_name]
        if self.input:
            field = self.substitute(self.name_field)
            names = [name or "" for batch in self.input for name in batch.text(field)]
        for name, path, start, end in self._shares(names):
            if self.adds_to_result:
                self.add_result_file(path, "File was read by a Csv input step")
            try:
                with reading(path) as file:
                    yield from self._read(name, file, start, end)
            except BadLine as error:
                raise KettleError(f"{shown(path)}, {error}") from None

    def _shares(self, names: list[str]) -> Iterator[tuple[str, Path, int, int | None]]:
        """This copy's files, each with the bytes in which its rows start."""
        paths = [self.path(name) for name in names]
        if not self.parallel or self.copy_count == 1:
            yield from ((name, path, 0, None) for name, path in zip(names, paths, strict=True))
            return
        sizes = [path.stat().st_size for path in paths]
        share = int(sum(sizes) / self.copy_count + 0.5)
        start = share * self.copy_number
        end = start + share if self.copy_number + 1 < self.copy_count else sum(sizes)
        for name, path, size in zip(names, paths, sizes, strict=True):
            if max(start, 0) < min(end, size):
                yield name, path, max(start, 0), min(end, size)
            start, end = start - size, end - size

    def _read(self, name: str, file: IO[bytes], start: int, end: int | None) -> Iterator[Batch]:
        text = blocks(file, self.encoding)
        try:
            first = next(text, b"")
        except Undecodable as fault:
            raise BadLine(1, str(fault)) from None
        if not first or not self.fields:
            return
        lines = [line.decode() for line in re.split(rb"\r\n?|\n", first, maxsplit=LINES_SEEN)[:LINES_SEEN]]
        check_fit(list(enumerate(lines, 1)), self.separator, [spec.name for spec in self.fields], self.header)
        width, sources = self._columns(lines[0])
        if lacking := [spec.name for spec, at in zip(self.fields, sources, strict=True) if at is None]:
            self.log.basic(f"{shown(self.path(name))} has no column for {', '.join(lacking)}, which will be null")
        bare_breaks = not self.parallel if self.bare_breaks is None else self.bare_breaks
        numeric = {at: field.type for at, field in zip(sources, self.outgoing, strict=False) if reads_digits(field)}
        types = [numeric.get(at, Type.STRING) for at in range(width)]
        unix = self.line_ends.lower() == "unix"
        reader = CsvReader(self.separator, self.enclosure, width, bare_breaks, unix, types, self.lazy)
        text = itertools.chain([first], text)
        if end is not None:
            text = self._part(file, start, end)
        skipped, row_number = int(self.header and not start), 1
        for records in self.ahead(in_batches(reader.read(self.ahead(text)), self.batch_rows(self.outgoing))):
            if skipped and records.cells.height:
                records, skipped = records.slice(1), 0
                self.counters.input += 1
            yield from self._rows(name, records, sources, row_number)
            row_number += records.cells.height

    def _part(self, file: IO[bytes], start: int, end: int) -> Iterator[bytes]:
        def line_start(offset: int) -> int:
            file.seek(max(offset - 1, 0))
            return offset and offset - 1 + len(file.readline())

        file.seek(0)
        if b"\0" in file.read(4096):  # UTF-16 cannot be cut at a byte, so the first copy reads it all
            file.seek(0)
            return blocks(file, self.encoding, 0 if start else -1)
        end, start = line_start(end), line_start(start)
        file.seek(start)
        return blocks(file, self.encoding, end - start)

    def _columns(self, first_line: str) -> tuple[int, list[int | None]]:
        """How many columns there are, and each field's: that of its name, or else the first that is left over."""
        if not self.header:
            return len(self.fields), list(range(len(self.fields)))
        cells = LineSplitter(self.separator, self.enclosure).split(first_line)
        free = {at: cell.strip("".join(map(chr, range(33)))) for at, cell in enumerate(cells)}
        sources = []
        for spec in self.fields:
            source = next((at for at, name in free.items() if name == spec.name.lstrip("\ufeff")), None)
            sources.append(source)
            free.pop(-1 if source is None else source, None)
        left = iter(free)
        return len(cells), [next(left, None) if source is None else source for source in sources]

    def _rows(self, name: str, records: Records, sources: list[int | None], first_number: int) -> Iterator[Batch]:
        size, cells = records.cells.height, records.cells.rechunk()
        nothing = pl.Series([None], dtype=pl.String).new_from_index(0, size)
        columns, failures = typed([nothing if at is None else cells.to_series(at) for at in sources], self.outgoing)
        extras: list[object] = [name] * bool(self.includes_name and self.name_field)
        extras += [numbers(first_number, size)] if self.row_number_field else []
        batch = assembled(self.outgoing, size, [*columns, *extras])
        self.counters.input += size
        if not failures:
            yield batch
            return
        problems = {
            row: Problem(
                f"{shown(self.path(name))}, line {records.lines[row]}: " + ", ".join(faults.values()),
                ", ".join(described(self.outgoing[at]) + "<binary-string>" for at in faults),
                count=len(faults),
            )
            for row, faults in failures.items()
        }
        fatal = self.first_fatal(batch, problems)
        yield batch.filter(without([*problems, *range(fatal[0] if fatal else size, size)], size))
        self.counters.input -= size - fatal[0] - 1 if fatal and not self.error_hop else 0
        self.reject(batch, problems)
