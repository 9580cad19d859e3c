"""Delimited text so regular that Polars splits it just as Kettle does."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from pykettle.values import Type, conventions

_STAND_IN = "\x1f"  # Polars takes only one byte as a separator
_NUMERALS = {Type.INTEGER: r"-?[0-9]{1,18}", Type.NUMBER: r"-?[0-9]+(?:\.[0-9]+)?"}


@dataclass(frozen=True)
class PlainFormat:
    """Lines that are not empty, and whose cells are each wholly enclosed or have no enclosure in them."""

    separator: str
    enclosure: str
    width: int
    short_lines: bool = True  # whether a line may lack cells, which are then empty

    def line_pattern(self, breaks: bool) -> str:
        """For text that has been through `simplified`. With `breaks`, the cells that are read may hold line ends."""
        separator, cell = self._escaped[0], self._cell_pattern
        barred, surplus = "" if breaks else r"\r\n", separator + cell(r"\r\n")
        more = f"(?:{separator}{cell(barred)}){{{1 if self.short_lines else self.width - 1},{self.width - 1}}}"
        line = cell(barred) + (more if self.width > 1 else surplus)
        if self.short_lines or self.width == 1:
            line += "|" + cell(barred, "+")
        return f"(?:{line})(?:{surplus})*"

    def typed_pattern(self, types: Sequence[Type]) -> str:
        """A line of the full width, whose Integers and Numbers are bare digits or empty."""
        separator, quote = self._escaped
        text = self._cell_pattern(r"\r\n")
        numerals = {type: f"(?:{digits}|{quote}{digits}{quote})?" for type, digits in _NUMERALS.items()}
        return separator.join(numerals.get(type, text) for type in types)

    def _cell_pattern(self, barred: str, times: str = "*") -> str:
        separator, quote = self._escaped
        bare = f"[^{separator}{quote}\\r\\n]{times}"
        return f"(?:{bare}|(?:{quote}[^{quote}{barred}]*{quote})+)" if quote else bare

    @cached_property
    def _escaped(self) -> list[str]:
        return [f"\\x{ord(each):02x}" if each else "" for each in (self._separator, self.enclosure)]

    @cached_property
    def _separator(self) -> str:
        return self.separator if len(self.separator.encode()) == 1 else _STAND_IN

    @cached_property
    def possible(self) -> bool:
        marks = self.separator + self.enclosure
        return (
            0 < self.width <= 1000  # beyond this the pattern grows too large
            and bool(self.separator)
            and len(self.enclosure.encode()) <= 1
            and not (self.enclosure and self.enclosure in self.separator)
            and not {"\r", "\n"} & set(marks)
        )

    def simplified(self, data: bytes) -> bytes | None:
        """The text with a separator of one byte, if it can have one."""
        if self._separator == self.separator:
            return data
        return None if _STAND_IN.encode() in data else data.replace(self.separator.encode(), _STAND_IN.encode())

    def restored(self, data: bytes) -> bytes:
        return (
            data.replace(self._separator.encode(), self.separator.encode())
            if self._separator != self.separator
            else data
        )

    def simplified_lines(self, lines: pl.Series) -> pl.Series:
        """The same for each line, or null."""
        if self._separator == self.separator:
            return lines
        lines = lines.set(lines.str.contains(_STAND_IN, literal=True), None)
        return lines.str.replace_all(self.separator, _STAND_IN, literal=True)

    def split(self, data: bytes | memoryview, types: Sequence[Type] = ()) -> pl.DataFrame:
        """The cells of simplified lines that match the pattern. With `types`, an empty cell may be null."""
        # A first line of our own keeps Polars from taking the first bytes for a byte order mark or gzip's.
        dtypes = [type.dtype for type in types] or [pl.String()] * self.width
        first = self._separator * (self.width - 1) or ("-" if self._separator == "_" else "_")
        cells = pl.read_csv(
            first.encode() + b"\n" + data,
            has_header=False,
            separator=self._separator,
            quote_char=self.enclosure or None,
            schema={str(at): dtype for at, dtype in enumerate(dtypes)},
            empty_string_is_null=bool(types) and not conventions().empty_differs_from_null,
            truncate_ragged_lines=True,
        ).slice(1)
        if self._separator != self.separator and self.enclosure:
            return cells.with_columns(pl.col(pl.String).str.replace_all(_STAND_IN, self.separator.replace("$", "$$")))
        return cells


def frame_of(rows: list[list[str]], width: int, lacking: str | None = "") -> pl.DataFrame:
    """Rows of any length as `width` columns."""
    padded = [row if len(row) == width else [*row[:width], *[lacking] * (width - len(row))] for row in rows]
    columns = zip(*padded, strict=True) if rows else [()] * width
    return pl.DataFrame([pl.Series(str(at), column, pl.String) for at, column in enumerate(columns)])
