"""How Text file input splits a delimited line into cells."""

import re
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from pykettle.steps.text.plain import PlainFormat, frame_of

_FEW_LINES = 200  # below this, Python is done before Polars has compiled its pattern


@dataclass(frozen=True)
class LineSplitter:
    separator: str
    enclosure: str = ""
    escape: str = ""
    escapes_itself: bool = True

    def cells(self, lines: pl.Series, width: int) -> pl.DataFrame:
        return self.exactly(lines, width) if len(lines) < _FEW_LINES else self.quickly(lines, width)

    def exactly(self, lines: pl.Series, width: int) -> pl.DataFrame:
        return frame_of(list(map(self.split, lines.to_list())), width)

    def quickly(self, lines: pl.Series, width: int) -> pl.DataFrame:
        """Polars splits the plain lines, and `split` the others."""
        plain = PlainFormat(self.separator, self.enclosure, width)
        if not plain.possible:
            return self.exactly(lines, width)
        # Kettle makes one of any run of enclosures, and leaves doubled ones alone if there is an escape.
        hazards = [self.escape, self.enclosure * 2] if self.escape else [self.enclosure * 3]
        simple = plain.simplified_lines(lines)
        odd = ~simple.str.contains(rf"\A{plain.line_pattern(breaks=True)}\z").fill_null(False)
        for hazard in filter(None, hazards):
            odd |= lines.str.contains(hazard, literal=True)
        if odd.all():
            return self.exactly(lines, width)
        cells = plain.split(simple.filter(~odd).str.join("\n").cast(pl.Binary)[0] + b"\n")
        if not odd.any():
            return cells
        order = pl.concat([(~odd).arg_true(), odd.arg_true()]).arg_sort()
        return pl.concat([cells, self.exactly(lines.filter(odd), width)])[order]

    def split(self, line: str) -> list[str]:
        """Any line, by Kettle's own rules."""
        quote, escape = self.enclosure, self.escape
        if not (quote and quote in line) and not (escape and escape in line):
            return line.split(self.separator)
        cells, at, doubled = [], 0, False
        while at < len(line):
            if quote and line.startswith(quote, at):
                end, pairs = self._enclosed_end(line, at + len(quote))
                # The last character goes whether or not it is the enclosure.
                cell = line[at + len(quote) : end - len(quote)] if end - at >= 2 * len(quote) else line[at:end]
                doubled = doubled or bool(pairs)
                if escape in pairs:
                    cell = cell.replace(escape + quote, quote)
            else:
                end = self._bare_end(line, at)
                cell = line[at:end]
                if escape:
                    cell = cell.replace(escape + self.separator, self.separator)
            if escape and self.escapes_itself:
                cell = cell.replace(escape * 2, escape)
            elif doubled and not escape:
                cell = re.sub(f"(?:{re.escape(quote)})+", lambda run: quote, cell)
            cells.append(cell)
            at = end + len(self.separator)
        return cells + [""] * (at == len(line))

    @cached_property
    def _mark(self) -> re.Pattern[str]:
        """An escape or an enclosure, unless it ends the line."""
        return re.compile(
            f"(?:{'|'.join(re.escape(each) for each in (self.escape, self.enclosure) if each)})(?=.)", re.S
        )

    def _enclosed_end(self, line: str, at: int) -> tuple[int, set[str]]:
        """Where an enclosed cell ends, and which marks came before an enclosure in it."""
        pairs = set()
        while found := self._mark.search(line, at):
            at, after = found.start(), found.start() + len(self.enclosure)
            if line.startswith(self.enclosure, after):
                pairs.add(found[0])
                at += 2
                continue
            at += self.escapes_itself and bool(self.escape) and line.startswith(self.escape, after)
            if found[0] == self.enclosure:
                return at + len(self.enclosure), pairs
            at += 1
        return len(line), pairs

    def _bare_end(self, line: str, at: int) -> int:
        while (at := line.find(self.separator, at)) >= 0:
            start = at
            while self.escape and line.endswith(self.escape, 0, start):
                start -= len(self.escape)
            escapes = (at - start) // (len(self.escape) or 1)
            if escapes % 2 == 0 if self.escapes_itself else not escapes or at == len(self.escape):
                return at
            at += 1
        return len(line)
