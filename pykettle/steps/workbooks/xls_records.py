"""What xlrd does not show of an .xls file is carried over to xlwt as the records that were read."""

import struct
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pykettle.errors import Unsupported

_START, _FORMULA, _CONTINUE, _DRAWING, _END = 0x0809, 0x0006, 0x003C, 0x00EC, b"\x0a\0\0\0"
_AFTER_FORMULA = {0x04BC, 0x0221, 0x0236, 0x0207}  # a shared formula, an array, a table, the result's text
_BOOK_PARTS = {"links": {0x01AE, 0x0023, 0x0059, 0x005A, 0x0017, 0x0018}}  # what formulas refer to, and names
_SHEET_PARTS = {
    "printing": {0x2A, 0x2B, 0x82, 0x1A, 0x1B, 0x14, 0x15, 0x83, 0x84, 0x26, 0x27, 0x28, 0x29, 0xA1},
    "protection": {0x12, 0x13, 0x63, 0xDD},
    "rules": {0x01B0, 0x01B1, 0x01B8, 0x0800, 0x01B2, 0x01BE},  # conditional formats, hyperlinks, validation
}
# The method by which xlwt writes each part, or the end that it goes before.
_WRITERS = {
    "links": "_Workbook__all_links_rec",
    "printing": "_Worksheet__print_settings_rec",
    "protection": "_Worksheet__protection_rec",
    "rules": "_Worksheet__eof_rec",
}


@dataclass
class Hidden:
    parts: dict[str, bytearray] = field(default_factory=dict)
    formulas: dict[tuple[int, int], bytes] = field(default_factory=dict)  # by row and column


def hidden_records(book: Any, name: str) -> dict[int, Hidden]:
    """Those of the workbook and of each sheet, by where it starts in xlrd's data."""
    found = defaultdict[int, Hidden](Hidden)
    at, start, cell, last = book.base, book.base, (0, 0), 0
    while at + 4 <= book.base + book.stream_len:
        kind, size = struct.unpack_from("<HH", book.mem, at)
        record, last = bytes(book.mem[at : at + 4 + size]), last if kind == _CONTINUE else kind
        if kind == _DRAWING or (kind == _FORMULA and book.biff_version < 80):
            lost = "pictures, charts, comments or filters" if kind == _DRAWING else "formulas of Excel 95"
            raise Unsupported(f"editing an .xls workbook that holds {lost}, as {name} does (an .xlsx one may)")
        if kind == _START:
            start = at
        elif kind == _FORMULA:
            found[start].formulas[cell := struct.unpack_from("<HH", record, 4)] = record
        elif last in _AFTER_FORMULA:
            found[start].formulas[cell] += record
        elif book.biff_version >= 80:
            for part, kinds in (_BOOK_PARTS if start == book.base else _SHEET_PARTS).items():
                if last in kinds:
                    found[start].parts.setdefault(part, bytearray()).extend(record)
        at += len(record)
    return found


def put_back(parts: Mapping[str, bytearray], target: Any) -> None:
    """Into one of xlwt's workbooks or sheets."""
    for part, records in parts.items():
        setattr(target, _WRITERS[part], partial(bytes, records + _END * (part == "rules")))


@dataclass
class FormulaCell:
    """A cell for xlwt. Only its style has a new number."""

    records: bytes
    xf_idx: int

    def get_biff_data(self) -> bytes:
        return self.records[:8] + struct.pack("<H", self.xf_idx) + self.records[10:]
