"""Statements that differ only in their numbers and strings, as a loop's do, are translated once."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from pykettle.db.translation.dialects import Catalog, Columns, Dialect

LITERAL = re.compile(r"('[^']*+(?:''[^']*+)*+'|(?<![\w.])[0-9]++(?:\.[0-9]++)?+(?![\w.]))")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d(?:\.\d+)?)?", re.ASCII)
_LONGEST_KEPT = 20_000


class ResultColumn(NamedTuple):
    position: int  # from the end if it is negative
    name: str  # as the source would give it
    is_date: bool


@dataclass
class Template:
    pieces: list[str] = field(default_factory=list)  # text and the number of a literal, in turn
    pinned: Mapping[int, str] = field(default_factory=dict)  # the literals whose values shaped the translation
    consulted: dict[str, Columns] = field(default_factory=dict)  # and the tables whose columns did
    tables: set[tuple[str, str]] = field(default_factory=set)  # schema and name, as the source knows them
    redefined: dict[str, Columns] = field(default_factory=dict)  # by CREATE, ALTER or DROP
    results: list[ResultColumn] = field(default_factory=list)

    def fits(self, literals: Sequence[str], catalog: Catalog) -> bool:
        same_values = all(literals[number] == text for number, text in self.pinned.items())
        return same_values and all(catalog(table) == columns for table, columns in self.consulted.items())

    def filled(self, literals: Sequence[str]) -> str:
        return "".join(literals[int(piece)] if at % 2 else piece for at, piece in enumerate(self.pieces))


def translate(sql: str, source: Dialect, target: Dialect, catalog: Catalog) -> tuple[str, Template]:
    parts = LITERAL.split(sql)
    literals = parts[1::2]
    parts[1::2] = map(_form, literals)
    known = _templates(tuple(parts), source, target) if len(sql) <= _LONGEST_KEPT else deque()
    template = next((each for each in tuple(known) if each.fits(literals, catalog)), None)
    if not template:
        from pykettle.db.translation.statements import StatementWriter

        known.appendleft(template := StatementWriter(sql, source, target, catalog).template())
    return template.filled(literals), template


def _form(literal: str) -> str:
    """All that a translation may know of a literal without pinning it."""
    if literal[0] != "'":
        return "fraction" if "." in literal else "whole"
    if literal == "''" or "\\" in literal:
        return literal
    return "date" if ISO_DATE.fullmatch(literal, 1, len(literal) - 1) else "text"


@lru_cache(maxsize=512)
def _templates(shape: tuple[str, ...], source: Dialect, target: Dialect) -> deque[Template]:
    return deque(maxlen=4)
