"""Which lines of a file Text file input takes for rows. Lines move as frames of `text` and their `number`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from pykettle.engine import Settings, setting
from pykettle.errors import KettleError
from pykettle.files.text import LONGEST_LINE, MOST_BLOCKS, BadLine, Undecodable
from pykettle.model.xml import Element
from pykettle.steps.file_list import numbers
from pykettle.values import text as java

Lines = Iterable[pl.DataFrame]


def physical_lines(blocks: Iterable[bytes], unix: bool) -> Lines:
    """In the Unix format a CR ends a line of its own, so CR LF leaves an empty one."""
    number = 1
    try:
        for block in blocks:
            if b"\r" in block:
                block = (block if unix else block.replace(b"\r\n", b"\n")).replace(b"\r", b"\n")
            texts = pl.Series([block.removesuffix(b"\n")]).cast(pl.String).str.split("\n")[0]
            yield pl.DataFrame({"text": texts, "number": numbers(number, len(texts))})
            number += len(texts)
    except Undecodable as fault:
        raise BadLine(number, str(fault)) from None


def joined_in_enclosures(source: Lines, enclosure: str, escape: str) -> Lines:
    """A line with an odd number of enclosures, wherever they stand, goes on in the next."""
    held = None
    for lines in source:
        lines = lines if held is None else pl.concat([held, lines])
        texts, held = lines["text"], None
        if escape:
            texts = texts.str.replace_all(escape * 2, "", literal=True)
            texts = texts.str.replace_all(escape + enclosure, "", literal=True)
        is_open = texts.str.count_matches(enclosure, literal=True).cum_sum() % 2 == 1
        if is_open.any():
            row = (~is_open).shift(1, fill_value=True).cum_sum().alias("row")
            lines = lines.group_by(row, maintain_order=True).agg(pl.col("text"), pl.col("number").first())
            lines = lines.select(pl.col("text").list.join("\n"), "number")
            if is_open[-1]:
                lines, held = lines.head(-1), lines.tail(1)
        yield lines
        if held is not None and held["text"].str.len_bytes()[0] > LONGEST_LINE:
            break
    if held is not None:
        raise BadLine(
            held["number"][0],
            f"a {enclosure} opens and is never closed. If it is part of a value, clear the step's enclosure",
        )


def _filter_text(line: Element) -> str:
    text = line.findtext("filter_string") or ""
    if not text.startswith("Base64: "):
        return text
    import base64

    return base64.b64decode(text.removeprefix("Base64: ") + "==").decode(errors="replace")


class LineFilter(Settings):
    text: str = setting("filter_string", read=_filter_text, variables=True, inject="FILTER_STRING")
    position: int = setting("filter_position", default=-1, inject="FILTER_POSITION")
    stops: bool = setting("filter_is_last_line", inject="FILTER_LAST_LINE")
    keeps: bool = setting("filter_is_positive", inject="FILTER_POSITIVE")

    def matches(self, texts: pl.Series) -> pl.Series:
        """At a position, in any case; else anywhere, in this case."""
        if not self.text:
            return texts.is_null()
        if self.position < 0:
            return texts.str.contains(self.text, literal=True)
        part = java.substring(texts, self.position, self.position + java.length_of(self.text))
        return part.str.to_lowercase() == self.text.lower()


def filtered(source: Lines, filters: Sequence[LineFilter], spared: int) -> Lines:
    """The first lines are `spared`, as a header is."""
    for lines in source:
        if spared:
            yield lines.head(spared)
            lines, spared = lines.slice(spared), max(spared - lines.height, 0)
        texts = lines["text"]
        dropped = stopping = found = texts.is_null()
        for each in filters:
            matches = each.matches(texts)
            if each.keeps:
                found = found | matches
            else:
                stopping = stopping | (matches & ~dropped & each.stops)
                dropped = dropped | matches
        keep = ~dropped & found if any(each.keeps for each in filters) else ~dropped
        if stopping.any():
            last = stopping.arg_true()[0]
            yield lines.head(last).filter(keep.head(last))
            return
        yield lines.filter(keep)


def gathered(source: Lines, count: int) -> Lines:
    """A block holds few lines of a wide file, and converting costs as much for a few as for a batch."""
    held: list[pl.DataFrame] = []
    try:
        for lines in source:
            held.append(lines)
            if sum(map(len, held)) > count // 2 or len(held) >= MOST_BLOCKS:
                yield pl.concat(held, rechunk=True)
                held = []
    except (KettleError, OSError):
        yield from held
        raise
    yield from [pl.concat(held, rechunk=True)] if held else []


def without_first(source: Lines, count: int) -> Lines:
    for lines in source:
        yield lines.slice(count)
        count = max(count - lines.height, 0)


@dataclass(frozen=True)
class Page:
    """How many lines make each part of a file, or of each of its pages."""

    header: int
    footer: int
    row: int
    rows: int = 0  # on a page; none if the file has no pages
    start: int = 0  # the place on its page of the file's first line

    def records(self, source: Lines) -> Lines:
        """The lines with `is_row`, which those of a header or a footer are not. A wrapped row's are joined."""
        marked = self._paged(source) if self.rows else self._unpaged(source)
        return marked if self.row == 1 else self._unwrapped(marked)

    def _paged(self, source: Lines) -> Lines:
        seen, body = self.start, self.rows * self.row
        for lines in source:
            place = numbers(seen, lines.height) % (self.header + body + self.footer) - self.header
            yield lines.with_columns(is_row=(place >= 0) & (place < body))
            seen += lines.height

    def _unpaged(self, source: Lines) -> Lines:
        seen, held = 0, None
        for lines in source:
            lines = lines.with_columns(is_row=numbers(seen, lines.height) >= self.header)
            seen += lines.height
            if self.footer:
                lines = lines if held is None else pl.concat([held, lines])
                lines, held = lines.head(-self.footer), lines.tail(self.footer)
            yield lines
        if held is not None:
            # A row that has begun takes the lines that it lacks from the footer. Kettle counts the rest as one line.
            rows = int(held["is_row"].sum())
            lacking = -max(seen - self.header - rows, 0) % self.row
            yield held.head(held.height - rows + lacking)
            yield held.slice(held.height - rows + lacking, 1).with_columns(is_row=False)

    def _unwrapped(self, source: Lines) -> Iterator[pl.DataFrame]:
        def joined(lines: pl.DataFrame, first: pl.Series) -> pl.DataFrame:
            rows = lines.group_by(first.cum_sum().alias("row"), maintain_order=True)
            return rows.agg(pl.col("text").str.join(""), pl.col("number", "is_row").first()).drop("row")

        held = None
        for lines in source:
            lines = lines if held is None else pl.concat([held, lines])
            if lines.height:
                first = ~lines["is_row"] | (lines["is_row"].cum_sum() % self.row == 1)
                end = first.arg_true()[-1]
                yield joined(lines.head(end), first.head(end))
                held = lines.slice(end)
        if held is not None:
            yield joined(held, numbers(0, held.height) == 0)
