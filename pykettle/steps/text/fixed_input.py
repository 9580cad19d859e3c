import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import IO

import polars as pl

from pykettle.engine import SourceStep, setting, step
from pykettle.errors import KettleError
from pykettle.files.paths import shown
from pykettle.files.text import BLOCK_BYTES
from pykettle.steps.text.typed_text import TextField, lazily, typed
from pykettle.values import BadValue, Batch, Layout, charsets, map_distinct


class FixedField(TextField):
    width: int = setting("width", default=-1, inject="FIELD_WIDTH")


@step("FixedInput")
class FixedInput(SourceStep):
    """Reads a file whose fields each have a fixed number of bytes."""

    file_name: str = setting("filename", variables=True, role="reads_file", inject="FILENAME")
    line_width: int = setting("line_width", variables=True, inject="LINE_WIDTH")
    header: bool = setting("header", inject="HEADER_PRESENT")
    line_feeds: bool = setting("line_feed", inject="LINE_FEED_PRESENT")
    lazy: bool = setting("lazy_conversion", inject="LAZY_CONVERSION_ACTIVE")
    parallel: bool = setting("parallel", inject="PARALLEL")
    line_ends: str = setting("file_type", inject="FILE_TYPE_CODE")
    encoding: str = setting("encoding", variables=True, inject="ENCODING")
    adds_to_result: bool = setting("add_to_result_filenames", inject="ADD_TO_RESULT")
    fields: list[FixedField] = setting("fields/field", inject="FIELDS")

    ignores = ("buffer_size",)

    def layout(self, incoming: Layout) -> Layout:
        fields = [spec.field().with_(encoding=self.encoding, read_mask=spec.format) for spec in self.fields]
        return Layout().add(*(map(lazily, fields) if self.lazy else fields))

    def open(self) -> None:
        self._widths = [spec.width for spec in self.fields]
        if not self.file_name or min(self._widths, default=-1) < 0 or not sum(self._widths):
            raise KettleError("it needs a file name, and fields that each have a width")
        self._path = self.path(self.file_name)
        self._file: IO[bytes] = self.cleanup.enter_context(self._path.open("rb"))
        if self.adds_to_result:
            self.add_result_file(self._path, "File was read by a Fixed input step")

    def produce(self) -> Iterable[Batch]:
        layout, (number, end) = self.layout(Layout()), self._share()
        spans = list(zip(accumulate(self._widths, initial=0), self._widths, strict=False))
        for records in self._records():
            records = records[: None if end is None else end - number]
            self.counters.input += len(records)
            if self.header and not number and records:
                records, number = records[1:], 1
            try:
                columns, failures = typed(byte_cells(pl.Series(records, dtype=pl.Binary), spans, self.encoding), layout)
            except KettleError as error:
                raise KettleError(f"{shown(self._path)}: {error}") from None
            yield Batch.of(layout, columns).slice(0, next(iter(failures), None))
            for row, faults in failures.items():
                raise KettleError(f"{shown(self._path)}, line {number + row + 1}: {next(iter(faults.values()))}")
            if (number := number + len(records)) == end:
                break

    def _share(self) -> tuple[int, int | None]:
        """This copy's first row, to which it moves, and the next copy's."""
        if not self.parallel or self.copy_count == 1:
            return 0, None
        width = (self.line_width or sum(self._widths)) + {"UNIX": 1, "DOS": 2}.get(
            self.line_ends.upper(), 0
        ) * self.line_feeds
        first = int(self.copy_number * (rows := self._path.stat().st_size // width) / self.copy_count + 0.5)
        self._file.seek(first * width)
        is_last = self.copy_number + 1 == self.copy_count
        return first, None if is_last else int((self.copy_number + 1) * rows / self.copy_count + 0.5)

    def _records(self) -> Iterator[list[bytes]]:
        """Each with the line end that follows it."""
        record = re.compile(b".{1,%d}[\r\n]{0,%d}" % (sum(self._widths), 2 * self.line_feeds), re.S)
        held = b""
        while data := self._file.read(BLOCK_BYTES):
            *records, held = record.findall(held + data)
            yield records
        yield [held] * bool(held)


def byte_cells(lines: pl.Series, spans: Sequence[tuple[int, int]], encoding: str) -> list[pl.Series]:
    """The text in these bytes of each line, by start and length."""

    def decoded(cell: bytes) -> str:
        try:
            return charsets.decode(cell, encoding)
        except BadValue as error:
            raise BadValue(f"{error}. Does a field's width, which counts bytes, end inside a character?") from None

    def text(cells: pl.Series) -> pl.Series:
        try:
            texts = cells.cast(pl.String)
            if charsets.codec(encoding) == "utf-8" or (is_like_ascii and not texts.str.contains("[^ -~]").any()):
                return texts
        except pl.exceptions.PolarsError:
            pass
        return map_distinct(cells, decoded, pl.String())

    is_like_ascii = charsets.encode("aZ0 ", encoding) == b"aZ0 "
    return [text(lines.bin.slice(start, length)) for start, length in spans]
