"""How CSV file input splits a file into cells."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from pykettle.files.text import BLOCK_BYTES, LONGEST_LINE, MOST_BLOCKS, BadLine, Undecodable
from pykettle.steps.text.plain import PlainFormat, frame_of
from pykettle.values import Type, conventions

_FEW_BYTES = 20_000  # below this, Python is done before Polars has compiled its pattern
_FIRST_REACH = 1000
_LINE_END = re.compile(r"\r\n?|\n")
_REST_OF_LINE = re.compile(r"[^\r\n]*[\r\n]*")


@dataclass
class Records:
    cells: pl.DataFrame
    lines: pl.Series  # where each starts in the file

    def slice(self, start: int, size: int | None = None) -> "Records":
        return Records(self.cells.slice(start, size), self.lines.slice(start, size))

    @classmethod
    def concat(cls, parts: Sequence["Records"]) -> "Records":
        return cls(pl.concat(part.cells for part in parts), pl.concat(part.lines for part in parts))


def in_batches(source: Iterable[Records], size: int) -> Iterator[Records]:
    """Whole multiples of a batch, since each later step pays as much for a block's short remainder as for a batch."""
    held: list[Records] = []
    try:
        for records in source:
            if held and held[0].cells.dtypes != records.cells.dtypes:
                yield held.pop()
            records = Records.concat([*held, records])
            whole = len(records.lines) // size * size
            if not whole and records.cells.estimated_size() > MOST_BLOCKS * BLOCK_BYTES:
                whole = len(records.lines)
            held = [records.slice(whole)]
            if whole:
                yield records.slice(0, whole)
    except BadLine:
        yield from held
        raise
    yield from held


@dataclass
class CsvReader:
    separator: str
    enclosure: str
    width: int  # the cells of a row: surplus ones are dropped
    bare_breaks: bool = False  # a line end in any cell but the last is part of it, enclosed or not
    unix: bool = False
    types: Sequence[Type] = ()  # for each column, the numeric type that Polars may read it as, or else String
    lazy: bool = False
    line: int = 1

    def read(self, blocks: Iterable[bytes]) -> Iterator[Records]:
        held = b""
        try:
            for block in blocks:
                parts, held = self._whole_rows(held + block)
                if parts:
                    yield Records.concat(parts)
                if len(held) > LONGEST_LINE:
                    raise BadLine(self.line, f"the row is longer than {LONGEST_LINE >> 20} MB; is a quote left open?")
        except Undecodable as fault:
            if not self.bare_breaks:
                records, held = self.exactly(held, final=True)
                yield records
            raise BadLine(self.line + len(_LINE_END.findall(held.decode())), str(fault)) from None
        records, held = self.exactly(held, final=True)
        yield records
        if held:
            raise BadLine(self.line, f"a value opens with {self.enclosure} and is never closed")

    def _whole_rows(self, data: bytes) -> tuple[list[Records], bytes]:
        """Polars reads up to a row that is not plain. Python reads on, and further each time Polars gets nowhere."""
        if len(data) > _FEW_BYTES and (found := self.typed(data)):
            return [found[0]], found[1]
        parts, reach = [], _FIRST_REACH
        while True:
            before = len(data)
            if before > _FEW_BYTES and (found := self.plainly(data)):
                parts.append(found[0])
                data = found[1]
                if data.find(b"\n", 0, -1) < 0:  # the last row waits, since empty lines may follow it
                    return parts, data
            reach = _FIRST_REACH if before - len(data) > _FEW_BYTES else reach * 4
            end = data.find(b"\n", reach) + 1 or len(data)
            records, rest = self.exactly(data[:end], final=False)
            parts.append(records)
            if end == len(data):
                return parts, rest
            data = rest + data[end:]

    @cached_property
    def _short_lines(self) -> bool:
        """Whether the cells that a line lacks are just like empty ones."""
        return not (self.bare_breaks or self.lazy or conventions().empty_differs_from_null)

    @cached_property
    def _plain(self) -> PlainFormat:
        return PlainFormat(self.separator, self.enclosure, self.width, self._short_lines)

    @cached_property
    def _typed_line(self) -> str:
        has_numbers = self.width > 1 and any(type.is_numeric for type in self.types)
        possible = (
            has_numbers and self._plain.possible and not set(self.separator + self.enclosure) & set("-.0123456789")
        )
        return self._plain.typed_pattern(self.types) if possible else ""

    def typed(self, data: bytes) -> tuple[Records, bytes] | None:
        """All rows but the last, and that one, if Polars can read their numbers too, which saves making texts."""
        if not self._typed_line or not (simple := self._plain.simplified(data)):
            return None
        end = simple.rfind(b"\n", 0, -1) + 1
        if not end or self._matching_bytes(simple, self._typed_line) < end:
            return None
        cells = self._plain.split(memoryview(simple)[:end], self.types)
        first, self.line = self.line, self.line + cells.height
        return Records(cells, pl.int_range(first, self.line, eager=True)), self._plain.restored(simple[end:])

    def _matching_bytes(self, simple: bytes, line: str) -> int:
        """How far such lines go at the start, each with a line that is not empty after it."""
        line_end = r"\n" if self.unix else r"\r?\n"
        rest = pl.Series([simple]).cast(pl.String).str.replace(rf"\A(?:{line}{line_end})*[^\r\n]", "")
        return simple.rfind(b"\n", 0, len(simple) - rest.str.len_bytes()[0]) + 1

    def plainly(self, data: bytes) -> tuple[Records, bytes] | None:
        """The plain rows at the start, if there are any, and the rest of the data."""
        plain = self._plain
        if not plain.possible or not (simple := plain.simplified(data)):
            return None

        def plain_bytes(breaks: bool) -> int:
            return self._matching_bytes(simple, plain.line_pattern(breaks))

        end, breaks = plain_bytes(False), False
        if self.enclosure and simple.find(b"\n", end, -1) >= 0 and (further := plain_bytes(True)) > end:
            end, breaks = further, True
        if not end:
            return None
        cells = plain.split(memoryview(simple)[:end])
        spans = pl.repeat(1, cells.height, dtype=pl.Int64, eager=True)
        if breaks:
            spans += cells.select(pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))).to_series()
        records = Records(cells, spans.cum_sum() - spans + self.line)
        self.line += int(spans.sum())
        return records, plain.restored(simple[end:])

    def exactly(self, data: bytes, final: bool) -> tuple[Records, bytes]:
        """The whole rows of any data, by Kettle's own rules; and the rest of the data."""
        text, at = data.decode(), 0
        rows: list[list[str]] = []
        lines = []
        while at < len(text):
            row, end = self._row(text, at)
            if row is None or (end == len(text) and not final):
                break
            rows.append(row)
            lines.append(self.line)
            self.line += text.count("\n", at, end) or text.count("\r", at, end)
            at = end
        cells = frame_of(rows, self.width, "" if self._short_lines else None)
        return Records(cells, pl.Series(lines, dtype=pl.Int64)), text[at:].encode()

    @cached_property
    def _cell_end(self) -> re.Pattern[str]:
        return re.compile(f"({re.escape(self.separator)})|[\r\n]|\\Z")

    @cached_property
    def _inner_cell_end(self) -> re.Pattern[str]:
        return re.compile(f"({re.escape(self.separator)})|\\Z") if self.bare_breaks else self._cell_end

    def _row(self, text: str, at: int) -> tuple[list[str] | None, int]:
        """The cells of the row that starts here, or None if an enclosure stays open; and where the next one starts."""
        quote, cells = self.enclosure, []
        if (end := text.find("\n", at)) > at:
            line = text[at : end - (text[end - 1] == "\r")]
            if "\r" not in line and not (quote and quote in line):
                cells = line.split(self.separator)
                if len(cells) == self.width or (len(cells) < self.width and not self.bare_breaks and cells[-1]):
                    return cells, self._after_line(text, at + len(line))
                cells = []
        while at < len(text):
            last, start = len(cells) == self.width - 1, at
            if enclosed := bool(quote) and text.startswith(quote, at):
                at = self._after_enclosed(text, at)
                if at < 0:
                    return None, len(text)
            found = (self._cell_end if last else self._inner_cell_end).search(text, at)
            assert found
            at = found.start()
            # Text after the closing enclosure stays, less its last character, which Kettle takes for the enclosure.
            cells.append(
                text[start + len(quote) : at - len(quote)].replace(quote * 2, quote) if enclosed else text[start:at]
            )
            if not found[1]:
                return cells, self._after_line(text, at)
            if last:
                return cells, _REST_OF_LINE.match(text, at).end()  # type: ignore[union-attr]
            at = found.end()
            at += not self.unix and text.startswith("\r", at)
        return cells, at

    def _after_enclosed(self, text: str, at: int) -> int:
        quote = self.enclosure
        while (at := text.find(quote, at + len(quote))) >= 0:
            at += len(quote)
            if not text.startswith(quote, at):
                break
        return at

    def _after_line(self, text: str, at: int) -> int:
        """Kettle takes any two line end characters for one line end, so an empty line after LF goes unseen."""
        return min(at + (2 if not self.unix and text.startswith(("\r", "\n"), at + 1) else 1), len(text))
