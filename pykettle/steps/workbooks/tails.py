"""Rows at the end of an .xlsx sheet that pass by openpyxl as XML, since it spends 20 µs and 400 bytes on a cell."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import IO

from pykettle.steps.workbooks.cells import column_letters, column_number
from pykettle.steps.workbooks.reader import sheet_parts

STRINGS = "xl/sharedStrings.xml"
ROWS_KEPT = 100  # for openpyxl to see, as cells there may lend their styles
_ROW = re.compile(rb'<row [^>]*?\br="(\d+)"')
_DIMENSION = re.compile(rb'<dimension ref="(\w+:)?([A-Z]+)\d+" ?/>')
_STRINGS_ENTRIES = {
    "[Content_Types].xml": f'<Override PartName="/{STRINGS}" '
    'ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"/>',
    "xl/_rels/workbook.xml.rels": '<Relationship Id="strings" Target="sharedStrings.xml" '
    'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/sharedStrings"/>',
}
_NOT_PLAIN = (b"<f>", b"<f ", b' cm="', b' vm="', b"<extLst")


@dataclass
class Tail:
    first: int
    last: int
    width: int
    pieces: list[Iterable[bytes]] = field(default_factory=list)

    def write(self, sheet: bytes, file: IO[bytes]) -> None:
        """The sheet's XML with these rows after its own."""

        def extent(old: re.Match[bytes]) -> bytes:
            letters = column_letters(max(column_number(old[2].decode()), self.width) - 1)
            return f'<dimension ref="A1:{letters}{self.last}"/>'.encode()

        sheet = re.sub(rb"<sheetData ?/>", b"<sheetData></sheetData>", _DIMENSION.sub(extent, sheet, 1))
        before, mark, after = sheet.partition(b"</sheetData>")
        file.write(before)
        for piece in self.pieces:
            file.writelines(piece)
        file.write(mark + after)


def cut_tails(data: bytes, untouched: Callable[[str], bool]) -> tuple[bytes, dict[str, Tail]]:
    """The workbook without the later rows of the sheets whose rows will not change, and those rows."""
    with zipfile.ZipFile(io.BytesIO(data)) as source:
        heads, tails = {}, {}
        for name, part in sheet_parts(source).items():
            if untouched(name) and (cut := _cut(source.read(part))):
                heads[part], tails[name] = cut
        if not tails or any("sharedstrings" in part.lower() and part != STRINGS for part in source.namelist()):
            return data, {}
        with zipfile.ZipFile(shorter := io.BytesIO(), "w") as target:
            for part in source.namelist():
                target.writestr(part, heads.get(part) or source.read(part))
    return shorter.getvalue(), tails


def naming_strings(part: str, data: bytes) -> bytes:
    """A part as openpyxl wrote it, but naming the table of texts if it is one of the two that list the parts."""
    if part not in _STRINGS_ENTRIES or b"sharedStrings" in data:
        return data
    before, mark, after = data.rpartition(b"</")
    return before + _STRINGS_ENTRIES[part].encode() + mark + after


def _cut(sheet: bytes) -> tuple[bytes, Tail] | None:
    first = next((row for row in _ROW.finditer(sheet) if int(row[1]) > ROWS_KEPT), None)
    end = sheet.rfind(b"</sheetData>")
    if not first or not (last := _ROW.match(sheet, sheet.rfind(b"<row", 0, end))):
        return None
    rows = sheet[first.start() : end]
    if b"x14ac" in rows:  # Excel's note of a row's baseline, in a namespace that openpyxl does not declare
        rows = re.sub(rb'(<row [^>]*?) x14ac:dyDescent="[^"]*"', rb"\1", rows)
    if any(mark in rows for mark in _NOT_PLAIN) or re.search(rb':(?!space=)\w+="', rows):
        return None
    extent = _DIMENSION.search(sheet, 0, first.start())
    tail = Tail(int(first[1]), int(last[1]), column_number(extent[2].decode()) if extent else 1, [[rows]])
    return sheet[: first.start()] + sheet[end:], tail
