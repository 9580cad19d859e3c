"""Whatever a test compares, as rows of text cells: a step's rows, a database table, a file, the entries that ran."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from pykettle.values import Batch, Field, Type, convert

NULL = "null"
SEPARATOR = " | "
PART = " :: "  # in a title, before what tells the tables of one step or file apart
_RUNS, _RUNS_KEPT = "# rows by run: ", 100
# Text stands bare unless it could be taken for something else, or has an edge or a character that does not show.
_NEEDS_QUOTES = r'^$|^null$|^[\s"\[#]|\s$|[|\x00-\x1f\x7f\x85\u2028\u2029]'
_CELL = re.compile(r'("(?:[^"\\]|\\.)*"|[^|]*?)(?: \| |$)')


@dataclass
class Table:
    title: str  # a kind, then a name: "step load.ktr:Add tax"
    names: list[str]
    types: list[str]
    rows: list[Sequence[str]]
    rest: str = ""  # a count and a digest of the rows that a snapshot leaves out
    runs: list[int] = field(default_factory=list)  # for a step, its rows in each run; only to tell where a change began
    unordered: bool = False  # its rows have no order that would be the same in the next run

    @classmethod
    def of_batch(cls, title: str, batch: Batch, tidy: Callable[[pl.Series], pl.Series]) -> "Table":
        """`tidy` takes out of text what must not be kept, or would differ from run to run."""
        columns = [_cells(batch.column(at), each.type, tidy).to_list() for at, each in enumerate(batch.layout)]
        rows: list[Sequence[str]] = list(zip(*columns, strict=True)) if columns else [()] * batch.size
        return cls(title, batch.layout.names, [each.type.value for each in batch.layout], rows)

    @property
    def kind(self) -> str:
        return self.title.partition(" ")[0]

    @property
    def name(self) -> str:
        return self.title.partition(" ")[2].partition(PART)[0]

    def lines(self) -> Iterable[str]:
        yield f"[{self.title}]"
        yield SEPARATOR.join(cell(f"{name}:{type}") for name, type in zip(self.names, self.types, strict=True)) or "|"
        yield from (SEPARATOR.join(row) or "|" for row in self.rows)
        if self.rest:
            yield f"# {self.rest}"
        if len(self.runs) > 1:
            yield _RUNS + " ".join(map(str, self.runs[:_RUNS_KEPT]))

    @classmethod
    def from_lines(cls, lines: list[str]) -> "Table":
        """Raises ValueError."""
        title, heading, *rows = lines
        runs = rows.pop().removeprefix(_RUNS).split() if rows and rows[-1].startswith(_RUNS) else []
        rest = rows.pop()[2:] if rows and rows[-1].startswith("# ") else ""
        columns = [(json.loads(text) if text[0] == '"' else text).rpartition(":") for text in _split(heading)]
        table = cls(
            title[1:-1], [name for name, _, _ in columns], [type for _, _, type in columns], [*map(_split, rows)], rest
        )
        table.runs = [*map(int, runs)]
        if not title.startswith("[") or any(len(row) != len(columns) for row in table.rows):
            raise ValueError(f"the rows under {title} do not fit their heading")
        return table


def cell(text: Any) -> str:
    if text is None:
        return NULL
    if not re.search(_NEEDS_QUOTES, text):
        return text
    return re.sub(
        "[\x7f\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False)
    )


def _split(line: str) -> tuple[str, ...]:
    return () if line == "|" else tuple(text for text in _CELL.findall(line) if text)


def _cells(column: pl.Series, type: Type, tidy: Callable[[pl.Series], pl.Series]) -> pl.Series:
    if type.is_date:
        mask = "yyyy-MM-dd HH:mm:ss." + "S" * (3 if type is Type.DATE else 9)
        column = convert(column, Field("", type, mask=mask), Type.STRING).str.strip_chars_end("0").str.strip_suffix(".")
    elif type is Type.BINARY:
        column = "0x" + column.bin.encode("hex")
    elif type is Type.STRING:
        column = tidy(column)
        odd = column.str.contains(_NEEDS_QUOTES).arg_true()
        column = column.clone().scatter(odd, [cell(text) for text in column.gather(odd)]) if len(odd) else column
    return column.cast(pl.String).fill_null(NULL)
