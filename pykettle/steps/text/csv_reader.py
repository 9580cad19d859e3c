"""How CSV file input splits a file into cells."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from pykettle.files.text import LONGEST_LINE, BadLine, Undecodable
from pykettle.steps.text.plain import PlainFormat, frame_of

_FEW_BYTES = 20_000  # below this, Python is done before Polars has compiled its pattern
_LINE_END = re.compile(r"\r\n?|\n")
_REST_OF_LINE = re.compile(r"[^\r\n]*[\r\n]*")


@dataclass
class Records:
    cells: pl.DataFrame
    lines: pl.Series  # where each starts in the file


@dataclass
class CsvReader:
    separator: str
    enclosure: str
    width: int  # the cells of a row: surplus ones are dropped
    bare_breaks: bool = False  # a line end in any cell but the last is part of it, enclosed or not
    unix: bool = False
    line: int = 1

    def read(self, blocks: Iterable[bytes]) -> Iterator[Records]:
        held = b""
        try:
            for block in blocks:
                data = held + block
                records, held = (len(data) > _FEW_BYTES and self.plainly(data)) or self.exactly(data, final=False)
                yield records
                if len(held) > LONGEST_LINE:
                    raise BadLine(self.line, f"the row is longer than {LONGEST_LINE >> 20} MB; is a quote left open?")
        except Undecodable as fault:
            if not self.bare_breaks and not (self.enclosure and self.enclosure.encode() in held):
                yield self.exactly(held, final=True)[0]
                held = b""
            raise BadLine(self.line + len(_LINE_END.findall(held.decode())), str(fault)) from None
        records, held = self.exactly(held, final=True)
        yield records
        if held:
            raise BadLine(self.line, f"a value opens with {self.enclosure} and is never closed")

    def plainly(self, data: bytes) -> tuple[Records, bytes] | None:
        """All rows but the last through Polars, and the rest of the data; None unless they are plain."""
        plain = PlainFormat(self.separator, self.enclosure, self.width)
        if not plain.possible:
            return None
        end = data.rfind(b"\n", 0, -1) + 1  # empty lines in the next block may belong to the last row
        if data[end : end + 1] in b"\r\n":
            return None
        for breaks in (False, True):
            if breaks:
                end = self._outside_enclosure(data, end)
            if not (text := plain.simplified(data[:end])):
                return None
            pattern = rf"\A(?:{plain.line_pattern(breaks)}{'' if self.unix else chr(13) + '?'}\n)*\z"
            if pl.Series([text]).cast(pl.String).str.contains(pattern)[0]:
                break
        else:
            return None
        if data[end : end + 1] in b"\r\n" or (self.width == 1 and re.search(rb"(\A|\n)\r?\n", text)):
            return None
        cells = plain.split(text)
        spans = pl.repeat(1, cells.height, dtype=pl.Int64, eager=True)
        if breaks:
            spans += cells.select(pl.sum_horizontal(pl.all().str.count_matches(_LINE_END.pattern))).to_series()
        records = Records(cells, spans.cum_sum() - spans + self.line)
        self.line += int(spans.sum())
        return records, data[end:]

    def _outside_enclosure(self, data: bytes, end: int) -> int:
        """The last line end up to this one that follows an even number of enclosures."""
        quote = self.enclosure.encode()
        odd = quote and data.count(quote, 0, end) % 2
        while odd:
            start = data.rfind(b"\n", 0, end - 1) + 1
            odd, end = 1 - data.count(quote, start, end) % 2, start
        return end

    def exactly(self, data: bytes, final: bool, most: int = -1) -> tuple[Records, bytes]:
        """The whole rows of any data, or the first few, by Kettle's own rules; and the rest of the data."""
        text, at = data.decode(), 0
        rows: list[list[str]] = []
        lines = []
        while at < len(text) and len(rows) != most:
            row, end = self._row(text, at)
            if row is None or (end == len(text) and not final):
                break
            rows.append(row)
            lines.append(self.line)
            self.line += text.count("\n", at, end) or text.count("\r", at, end)
            at = end
        return Records(frame_of(rows, self.width), pl.Series(lines, dtype=pl.Int64)), text[at:].encode()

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
                if len(cells) == self.width:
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
