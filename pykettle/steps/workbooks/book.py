"""A workbook being edited. openpyxl's model holds both formats; xls.py reads and writes the older one."""

import io
import math
import re
import warnings
import zipfile
from copy import copy
from pathlib import Path
from typing import IO, Any
from xml.sax.saxutils import escape

from openpyxl import Workbook, load_workbook
from openpyxl.formula.tokenizer import Token, Tokenizer
from openpyxl.utils.datetime import to_excel

from pykettle.errors import KettleError, Unsupported, explain
from pykettle.files.paths import shown
from pykettle.files.streams import replacing
from pykettle.steps.workbooks.cells import XLS_SIZE, XLSX_SIZE
from pykettle.steps.workbooks.reader import OLE, sheet_parts

Sheet = Cell = Any  # openpyxl has no type hints


class Book:
    def __init__(self, is_xlsx: bool, source: Path | None = None) -> None:
        self.is_xlsx, self.most = is_xlsx, XLSX_SIZE if is_xlsx else XLS_SIZE
        self.results: dict[Cell, tuple[Any, Any]] = {}  # each formula that was read, and the result stored with it
        if source:
            self._read(source)
        else:
            self.model = Workbook()
            self.model.remove(self.model.active)

    def _read(self, source: Path) -> None:
        data = source.read_bytes()
        if not data.startswith(b"PK" if self.is_xlsx else OLE):
            raise KettleError(f"{shown(source)} is no .{'xlsx' if self.is_xlsx else 'xls'} workbook")
        try:
            if not self.is_xlsx:
                from pykettle.steps.workbooks.xls_reader import read_xls

                self.model = read_xls(data, source.name)
                return
            with warnings.catch_warnings(action="ignore"):
                self.model = load_workbook(io.BytesIO(data), rich_text=True)
                formulas = [cell for sheet in self.model for cell in cells_of(sheet) if cell.data_type == "f"]
                stored = load_workbook(io.BytesIO(data), data_only=True) if formulas else {}
        except Unsupported:
            raise
        except Exception as error:  # the libraries raise errors of any kind for a damaged file
            raise KettleError(f"cannot read {shown(source)}: {explain(error)}") from None
        self.results = {cell: (cell.value, stored[cell.parent.title][cell.coordinate].value) for cell in formulas}

    def sheet(self, name: str) -> Sheet | None:
        return next((sheet for sheet in self.model.worksheets if sheet.title.lower() == name.lower()), None)

    def copy_sheet(self, original: Sheet, name: str) -> Sheet:
        sheet = self.model.copy_worksheet(original)
        sheet.title, sheet.freeze_panes = name, original.freeze_panes
        for part in ("conditional_formatting", "data_validations", "auto_filter", "HeaderFooter", "_images"):
            setattr(sheet, part, copy(getattr(original, part)))
        return sheet

    def push_down(self, sheet: Sheet, row: int, count: int) -> None:
        """Makes room at a row, counted from 1. Heights, merged cells and references go with the rows that move."""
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
            elif self.results:
                self._save_with_results(file)
            else:
                self.model.save(file)

    def _save_with_results(self, file: IO[bytes]) -> None:
        """openpyxl drops the results of formulas, and programs other than Excel would then find their cells empty."""
        self.model.save(draft := io.BytesIO())
        with zipfile.ZipFile(draft) as source, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as target:
            sheets = {part: self.model[name] for name, part in sheet_parts(source).items()}
            for part in source.namelist():
                data = source.read(part)
                target.writestr(part, self._with_results(data.decode(), sheets[part]) if part in sheets else data)

    def _with_results(self, xml: str, sheet: Sheet) -> str:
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
