"""The cells of .xlsx, .xls and .ods files, whatever the step says the file is."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from lxml import etree

from pykettle.errors import KettleError, explain
from pykettle.steps.workbooks.cells import column_number

Rows = Iterable[Sequence[Any]]  # from A1 on; a cell is "" if empty, else a str, a number, a bool, a date or a time
Sheets = dict[str, Callable[[], Rows]]
OLE = b"\xd0\xcf\x11\xe0"
_MOST_CELLS = 20_000_000  # calamine holds a sheet's whole rectangle, at 32 bytes a cell
_MOST_UNPACKED = 4 * 2**30


def open_sheets(data: bytes, password: str, encoding: str, whole_seconds: bool, to_last_row: bool) -> Sheets:
    """`to_last_row` includes the rows at the end that hold only formatting. JXL reads times to `whole_seconds`."""
    if data.startswith(OLE) and (password or "EncryptedPackage".encode("utf-16-le") in data):
        data = _decrypted(data, password)
    if data.startswith((OLE, b"\x09")):
        return _xls_sheets(data, encoding, whole_seconds)
    if not data.startswith(b"PK"):
        kind = (
            "empty"
            if not data
            else "HTML or XML"
            if data.lstrip(b"\xef\xbb\xbf \r\n\t")[:1] == b"<"
            else "text, such as CSV"
        )
        raise KettleError(f"it is no workbook: it seems to be {kind}")
    from python_calamine import CalamineWorkbook

    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(entry.file_size for entry in archive.infolist()) > _MOST_UNPACKED:
        raise KettleError(f"it unpacks to more than {_MOST_UNPACKED >> 30} GB, the limit for a workbook")
    book, parts = CalamineWorkbook.from_filelike(io.BytesIO(data)), sheet_parts(archive)

    def rows(name: str) -> Iterator[Sequence[Any]]:
        if name in parts and _is_vast(archive, parts[name]):
            yield from _streamed(data, name)
            return
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start:
            margin = [""] * sheet.start[1]
            yield from (margin + row for row in sheet.iter_rows()) if margin else sheet.iter_rows()
        if to_last_row and name in parts:
            yield from [()] * (_last_row(archive, parts[name]) - (sheet.end[0] + 1 if sheet.end else 0))

    return {name: partial(rows, name) for name in book.sheet_names}


def sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where each sheet's XML lies in an .xlsx file."""
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
        return {}
    parser = etree.XMLParser(resolve_entities=False)
    links = etree.fromstring(archive.read("xl/_rels/workbook.xml.rels"), parser)
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    parts = {}
    for sheet in etree.fromstring(archive.read("xl/workbook.xml"), parser).iter("{*}sheet"):
        target = next((targets.get(str(value), "") for key, value in sheet.items() if str(key).endswith("}id")), "")
        parts[sheet.get("name", "")] = target[1:] if target.startswith("/") else f"xl/{target}"
    return {name: part for name, part in parts.items() if part in archive.namelist()}


def _is_vast(archive: zipfile.ZipFile, part: str) -> bool:
    """One stray cell in a far corner is enough."""
    with archive.open(part) as file:
        corner = re.search(rb'dimension ref="[^":]*:([A-Z]+)(\d+)"', file.read(4096))
    return bool(corner and column_number(corner[1].decode()) * int(corner[2]) > _MOST_CELLS)


def _streamed(data: bytes, name: str) -> Iterator[Sequence[Any]]:
    from openpyxl import load_workbook

    sheet = load_workbook(io.BytesIO(data), read_only=True, data_only=True)[name]
    sheet.reset_dimensions()
    for row in sheet.iter_rows():
        yield ["" if cell.value is None or cell.data_type == "e" else cell.value for cell in row]


def _last_row(archive: zipfile.ZipFile, part: str) -> int:
    last, tail = b"0", b""
    with archive.open(part) as file:
        while block := file.read(2**20):
            last, tail = [last, *re.findall(rb'<(?:\w+:)?row [^>]*?\br="(\d+)"', tail + block)][-1], block[-200:]
    return int(last)


def _decrypted(data: bytes, password: str) -> bytes:
    import msoffcrypto

    book = msoffcrypto.OfficeFile(io.BytesIO(data))
    if not book.is_encrypted():
        return data
    try:
        book.load_key(password=password or "VelvetSweatshop")  # Excel's own, for a workbook that opens without one
        book.decrypt(plain := io.BytesIO())
    except (msoffcrypto.exceptions.DecryptionError, msoffcrypto.exceptions.InvalidKeyError) as error:
        raise KettleError(f"it is encrypted, and the step's password does not open it ({explain(error)})") from None
    return plain.getvalue()


def _xls_sheets(data: bytes, encoding: str, whole_seconds: bool) -> Sheets:
    """Through xlrd, since calamine refuses the files that Kettle's Excel output writes."""
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data,
        logfile=io.StringIO(),
        on_demand=True,
        formatting_info=True,
        ragged_rows=True,
        encoding_override=encoding or None,
        ignore_workbook_corruption=True,
    )

    def value(kind: int, stored: Any) -> Any:
        if kind == xlrd.XL_CELL_DATE and 0 <= stored < 2_958_466:  # the year 10000
            days = stored + 1462 if book.datemode else stored + (stored < 61 and not (whole_seconds and stored < 1))
            millis = round(days * 86_400) * 1000 if whole_seconds else round(days * 86_400_000)
            return datetime(1899, 12, 30) + timedelta(milliseconds=millis)
        return bool(stored) if kind == xlrd.XL_CELL_BOOLEAN else "" if kind == xlrd.XL_CELL_ERROR else stored

    def rows(name: str) -> Iterator[Sequence[Any]]:
        sheet = book.sheet_by_name(name)
        yield from (list(map(value, sheet.row_types(row), sheet.row_values(row))) for row in range(sheet.nrows))

    return {name: partial(rows, name) for name in book.sheet_names()}
