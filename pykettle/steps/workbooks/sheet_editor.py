"""How the Excel writer puts rows into a workbook that it has to read first, or that needs more than values."""

from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import Any

import polars as pl
from openpyxl.comments import Comment
from openpyxl.styles import Color
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.hyperlink import Hyperlink

from pykettle.errors import KettleError
from pykettle.steps.workbooks.book import Book, Cell, Sheet, copy_style, existing, last_row, protect, put
from pykettle.steps.workbooks.cells import check_size, escaped
from pykettle.steps.workbooks.excel_writer import ExcelWriter, WriterField, position_of


class SheetEditor:
    def __init__(self, step: ExcelWriter, source: Path | None, is_old: bool) -> None:
        self._step, self._columns = step, step.columns
        self._book = step.interruptibly(lambda: Book(step.is_xlsx, source))
        if not source:
            self._book.model.create_sheet(step.sheet_name)
        self._continues = is_old and step.if_sheet_exists == "reuse" and bool(self._book.sheet(step.sheet_name))
        self._sheet = self._choose_sheet()
        self._styled: dict[int, Cell] = {}  # each column's first cell, whose style the others take

    def _choose_sheet(self) -> Sheet:
        step, book, model = self._step, self._book, self._book.model
        sheet, active, place = book.sheet(step.sheet_name), model.index(model.active), len(model.sheetnames)
        if sheet and step.if_sheet_exists == "new":
            place, sheet = model.index(sheet), model.remove(sheet)
        if not sheet:
            if not step.uses_template_sheet:
                sheet = model.create_sheet(step.sheet_name)
            elif template := book.sheet(step.template_sheet):
                sheet = book.copy_sheet(template, step.sheet_name)
                template.sheet_state = "hidden" if step.hides_template_sheet else template.sheet_state
            else:
                raise KettleError(f"there is no template sheet {step.template_sheet!r}")
            model.move_sheet(sheet, place - model.index(sheet))
        front = model[model.sheetnames[active]]
        sheet.sheet_state = "visible" if step.activates_sheet else sheet.sheet_state
        model.active = sheet if step.activates_sheet or front.sheet_state != "visible" else front
        for each in model.worksheets:
            each.sheet_view.tabSelected = each is model.active
        if step.protects_sheet and not step.is_xlsx:  # Kettle protects no .xlsx sheet
            protect(sheet, step.password)
        return sheet

    def save(self, path: Path) -> None:
        step, sheet = self._step, self._sheet
        header = step.header and not (self._continues and step.omits_header)
        row, height = self._first_row(), header + step.held.rows + step.footer
        check_size(row + height - 1, step.corner[1] + len(self._columns), self._book.most)
        if step.method == "push":
            self._book.push_down(sheet, row, height)
        if header:
            self._write_titles(row)
        row += header
        for frame in step.frames():
            for values in self._as_text(frame).iter_rows():
                self._write_row(row, values)
                row += 1
        if step.footer:
            self._write_titles(row)
        step.counters.output += header + step.footer
        if step.sizes_columns:
            widths = step.widths(step.titles, [spec.number_format for spec in self._columns])
            for column, width in enumerate(widths, step.corner[1] + 1):
                sheet.column_dimensions[get_column_letter(column)].width = width
        if step.recalculates:
            self._book.results.clear()  # stale; a spreadsheet program computes them when it opens the file
        self._book.save(path)

    def _first_row(self) -> int:
        step, row = self._step, self._step.corner[0] + 1
        if not self._continues:
            return row
        row = (last_row(self._sheet) + 1 if step.appends else row) + step.append_offset
        if row < 1:
            raise KettleError(f"the offset {step.append_offset} leads above the sheet's first row")
        gap = max(step.append_gap, 0)
        if gap and step.method == "push":
            self._book.push_down(self._sheet, row, gap)
        return row + gap * (step.appends or step.method != "push")

    def _as_text(self, frame: pl.DataFrame) -> pl.DataFrame:
        if not self._step.is_xlsx:
            return frame
        return frame.with_columns(escaped(column) for column in frame if column.dtype == pl.String)

    def _cell(self, row: int, at: int) -> tuple[Cell, bool]:
        """A cell, and whether its style may be changed."""
        column = self._step.corner[1] + at + 1
        is_free = not (self._step.keeps_styles and existing(self._sheet, row, column))
        return self._sheet.cell(row, column), is_free

    def _style_from(self, reference: str, cell: Cell) -> None:
        if reference:
            name, (row, column) = reference.rpartition("!")[0].strip("'"), position_of(reference)
            sheet = self._book.sheet(name) if name else self._sheet
            if sheet and (source := existing(sheet, row + 1, column + 1)):
                copy_style(source, cell)

    def _write_titles(self, row: int) -> None:
        titles = self._as_text(pl.DataFrame({"title": self._step.titles}, {"title": pl.String}))["title"]
        for at, (spec, title) in enumerate(zip(self._columns, titles, strict=True)):
            cell, is_free = self._cell(row, at)
            if is_free:
                self._style_from(spec.title_style_cell, cell)
            put(cell, title)

    def _write_row(self, row: int, values: Sequence[Any]) -> None:
        side = dict(zip(self._step.side_fields, values[len(self._columns) :], strict=True))
        for at, (spec, value) in enumerate(zip(self._columns, values, strict=False)):
            cell, is_free = self._cell(row, at)
            if is_free and at in self._styled:
                copy_style(self._styled[at], cell)
            elif is_free and self._step.fields:
                self._style_from(spec.style_cell, cell)
                cell.number_format = spec.number_format or cell.number_format
                self._styled[at] = copy(cell)
            if side:
                self._annotate(cell, spec, side, is_free)
            if spec.is_formula:
                cell.value = value and "=" + value.removeprefix("=")
            elif value is not None:
                put(cell, value)

    def _annotate(self, cell: Cell, spec: WriterField, side: dict[str, str | None], is_free: bool) -> None:
        if link := side.get(spec.link_field):
            value, inside = cell.value, link.startswith("'")
            cell.hyperlink = Hyperlink("", location=link) if inside else Hyperlink("", target=link)
            cell.value = value  # openpyxl fills an empty cell with the link
            if is_free:
                font = copy(cell.font)
                font.underline, font.color = "single", Color(indexed=12)
                cell.font = font
        takes_comments = self._step.is_xlsx and (self._step.uses_template or not self._step.streams)
        if takes_comments and (comment := side.get(spec.comment_field)):
            cell.comment = Comment(comment, side.get(spec.author_field) or "Kettle PDI")
