"""A workbook being edited. openpyxl's model holds both formats; xls.py reads and writes the older one."""

import io
import math
import re
import zipfile
from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import IO, Any, TypeAlias
from xml.sax.saxutils import escape

from openpyxl import Workbook, load_workbook
from openpyxl.formula.tokenizer import Token, Tokenizer
from openpyxl.utils.datetime import to_excel

from pykettle.errors import KettleError, Unsupported, explain
from pykettle.files.paths import shown
from pykettle.files.streams import replacing
from pykettle.steps.workbooks.cells import XLS_SIZE, XLSX_SIZE
from pykettle.steps.workbooks.reader import OLE, sheet_parts
from pykettle.steps.workbooks.tails import STRINGS, Tail, cut_tails, naming_strings

Sheet: TypeAlias = Any  # openpyxl has no type hints
Cell: TypeAlias = Any


class Book:
    def __init__(
        self, is_xlsx: bool, source: Path | None = None, untouched: Callable[[str], bool] = lambda name: False
    ) -> None:
        """`untouched` tells by a sheet's name that its rows will stay as they are, though more may follow."""
        self.is_xlsx, self.most = is_xlsx, XLSX_SIZE if is_xlsx else XLS_SIZE
        self.results: dict[Cell, tuple[Any, Any]] = {}  # each formula that was read, and the result stored with it
        self.tails: dict[Sheet, Tail] = {}
        self._strings = b""
        if source:
            self._read(source, untouched)
        else:
            self.model = Workbook()
            self.model.remove(self.model.active)

    def _read(self, source: Path, untouched: Callable[[str], bool]) -> None:
        data = source.read_bytes()
        if not data.startswith(b"PK" if self.is_xlsx else OLE):
            raise KettleError(f"{shown(source)} is no .{'xlsx' if self.is_xlsx else 'xls'} workbook")
        try:
            if self.is_xlsx:
                self._read_xlsx(data, untouched)
            else:
                from pykettle.steps.workbooks.xls_reader import read_xls

                self.model = read_xls(data, source.name)
        except Unsupported:
            raise
        except Exception as error:  # the libraries raise errors of any kind for a damaged file
            raise KettleError(f"cannot read {shown(source)}: {explain(error)}") from None

    def _read_xlsx(self, data: bytes, untouched: Callable[[str], bool]) -> None:
        shorter, tails = cut_tails(data, untouched)
        self.model = load_workbook(io.BytesIO(shorter), rich_text=True)
        # A comment, a link or a merge among the rows that were cut makes a cell there.
        if reached := {name for name, tail in tails.items() if last_row(self.model[name]) >= tail.first}:
            self._read_xlsx(data, lambda name: untouched(name) and name not in reached)
            return
        self.tails = {self.model[name]: tail for name, tail in tails.items()}
        if tails and (strings := zipfile.Path(io.BytesIO(data), STRINGS)).exists():
            self._strings = strings.read_bytes()  # the tails point into it; openpyxl writes its texts inline
        if formulas := [cell for sheet in self.model for cell in cells_of(sheet) if cell.data_type == "f"]:
            stored = load_workbook(io.BytesIO(shorter), data_only=True)
            self.results = {cell: (cell.value, stored[cell.parent.title][cell.coordinate].value) for cell in formulas}

    def sheet(self, name: str) -> Sheet | None:
        return next((sheet for sheet in self.model.worksheets if sheet.title.lower() == name.lower()), None)

    def last_row(self, sheet: Sheet) -> int:
        return self.tails[sheet].last if sheet in self.tails else last_row(sheet)

    def copy_sheet(self, original: Sheet, name: str) -> Sheet:
        sheet = self.model.copy_worksheet(original)
        sheet.title, sheet.freeze_panes = name, original.freeze_panes
        for part in ("conditional_formatting", "data_validations", "auto_filter", "HeaderFooter", "_images"):
            setattr(sheet, part, copy(getattr(original, part)))
        sheet.xls_parts = getattr(original, "xls_parts", {})
        return sheet

    def push_down(self, sheet: Sheet, row: int, count: int) -> None:
        """Makes room at a row, counted from 1. Heights, merged cells and references go with the rows that move."""
        if not self.is_xlsx and any(cell.data_type == "record" for each in self.model for cell in cells_of(each)):
            raise Unsupported("pushing rows down in an .xls workbook that holds formulas (an .xlsx one may)")
        last = max(last_row(sheet), row)
        sheet._cells = {(at + count * (at >= row), column): cell for (at, column), cell in sheet._cells.items()}
        for (at, _), cell in sheet._cells.items():
            cell.row = at
            if getattr(cell, "hyperlink", None):
                cell.hyperlink.ref = cell.coordinate
        for at in sorted((at for at in sheet.row_dimensions if at >= row), reverse=True):
            sheet.row_dimensions[at + count] = moved = sheet.row_dimensions.pop(at)
            moved.index = at + count
        for merged in sheet.merged_cells.ranges:
            merged.shift(0, count * (merged.min_row >= row))

        def shifted(number: re.Match[str]) -> str:
            return str(int(number[0]) + count * (row <= int(number[0]) <= last))

        for cell in (cell for each in self.model for cell in cells_of(each) if cell.data_type == "f"):
            if isinstance(cell.value, str):
                tokens = Tokenizer(cell.value).items
                for token in (token for token in tokens if token.subtype == Token.RANGE):
                    owner, mark, area = token.value.rpartition("!")
                    is_area = re.fullmatch(r"\$?[A-Z]{0,3}\$?\d+(:\$?[A-Z]{0,3}\$?\d+)?", area)
                    if is_area and (owner.strip("'").replace("''", "'") or cell.parent.title) == sheet.title:
                        token.value = owner + mark + re.sub(r"\d+", shifted, area)
                was, cell.value = cell.value, "=" + "".join(token.value for token in tokens)
                if cell in self.results and self.results[cell][0] == was:
                    self.results[cell] = cell.value, self.results[cell][1]

    def save(self, path: Path) -> None:
        with replacing(path) as file:
            if not self.is_xlsx:
                from pykettle.steps.workbooks.xls_writer import write_xls

                write_xls(self.model, file)
            elif self.results or self.tails:
                self._save_completed(file)
            else:
                self.model.save(file)

    def _save_completed(self, file: IO[bytes]) -> None:
        """Adds to openpyxl's file what it leaves out."""
        self.model.save(draft := io.BytesIO())
        with (
            zipfile.ZipFile(draft) as source,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
        ):
            sheets = {part: self.model[name] for name, part in sheet_parts(source).items()}
            for part in source.namelist():
                data, sheet = source.read(part), sheets.get(part)
                if sheet and self.results:
                    data = self._with_results(data.decode(), sheet).encode()
                if tail := self.tails.get(sheet):
                    with target.open(part, "w", force_zip64=tail.last * tail.width > 10_000_000) as member:
                        tail.write(data, member)
                else:
                    target.writestr(part, naming_strings(part, data) if self._strings else data)
            if self._strings:
                target.writestr(STRINGS, self._strings)

    def _with_results(self, xml: str, sheet: Sheet) -> str:
        """Without the results of formulas, programs other than Excel would find their cells empty."""

        def filled(found: re.Match[str]) -> str:
            cell = sheet[found[2]]
            formula, result = self.results.get(cell, (None, None))
            if result is None or formula != cell.value:
                return found[0]
            kind = "str" if isinstance(result, str) else "b" if isinstance(result, bool) else "n"
            stored = (
                escape(result) if kind == "str" else result + 0 if isinstance(result, int | float) else to_excel(result)
            )
            return f'{found[1]} t="{kind}">{found[3]}<v>{stored}</v>'

        return re.sub(r'(<c r="(\w+)"(?: s="\d+")?)>(<f[^>]*/>|<f[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)', filled, xml)


def cells_of(sheet: Sheet) -> list[Cell]:
    """Those that exist: openpyxl's public ways of going over a sheet create all the others."""
    return list(sheet._cells.values())


def existing(sheet: Sheet, row: int, column: int) -> Cell | None:
    return sheet._cells.get((row, column))


def last_row(sheet: Sheet) -> int:
    return max((*(row for row, _ in sheet._cells), *sheet.row_dimensions), default=0)


def copy_style(source: Cell, target: Cell) -> None:
    target._style = copy(source._style)


def put(cell: Cell, value: Any) -> None:
    """Text stays text, even if it starts with = or reads #N/A. A cell hidden by a merge takes nothing."""
    if type(cell).__name__ == "MergedCell":
        return
    if isinstance(value, float) and not math.isfinite(value):
        cell.value = "#NUM!" if math.isnan(value) else "#DIV/0!"
    else:
        cell._value = value
        cell.data_type = "s" if isinstance(value, str) else "b" if isinstance(value, bool) else "n"


def protect(sheet: Sheet, password: str) -> None:
    sheet.protection.sheet = True
    sheet.plain_password = password  # xlwt makes its own hash
