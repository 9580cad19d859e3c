"""How the Excel writer puts rows into a workbook that it has to read first, or that needs more than values."""

from collections.abc import Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import Any

import polars as pl
from openpyxl.cell import Cell as LooseCell
from openpyxl.comments import Comment
from openpyxl.styles import Color
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.hyperlink import Hyperlink

from pykettle.errors import KettleError
from pykettle.steps.workbooks.book import Book, Cell, Sheet, copy_style, existing, protect, put
from pykettle.steps.workbooks.cells import check_size, escaped
from pykettle.steps.workbooks.excel_writer import ExcelWriter, WriterField, position_of
from pykettle.steps.workbooks.new_xlsx import rows_xml
from pykettle.steps.workbooks.tails import ROWS_KEPT, Tail
from pykettle.values import Type


class SheetEditor:
    def __init__(self, step: ExcelWriter, source: Path | None, is_old: bool) -> None:
        self._step, self._columns = step, step.columns
        self._book = step.interruptibly(
            lambda: Book(step.is_xlsx, source, lambda name: self._is_untouched(name, is_old))
        )
        if not source:
            self._book.model.create_sheet(step.sheet_name)
        self._continues = is_old and step.if_sheet_exists == "reuse" and bool(self._book.sheet(step.sheet_name))
        self._sheet = self._choose_sheet()
        self._styled: dict[int, Cell] = {}  # each column's first cell, whose style the others take

    def _is_untouched(self, name: str, is_old: bool) -> bool:
        step = self._step
        lenders = (each for spec in step.fields for each in (spec.style_cell, spec.title_style_cell) if each)
        if any(position_of(each)[0] >= ROWS_KEPT for each in lenders):
            return False
        if name.lower() != step.sheet_name.lower():
            return not (step.uses_template_sheet and name.lower() == step.template_sheet.lower())
        appends = is_old and step.appends and step.append_offset >= 0 and step.method != "push" and step.only_values
        return appends or step.if_sheet_exists == "new"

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
        # Rows below all that the sheet holds need no editing, and are written as those of a new file are.
        edited = max(self._book.last_row(sheet) + 1 - row, 0) if step.is_xlsx and step.only_values else height
        for at, frame, is_data in self._blocks(header, 0, edited):
            for number, values in enumerate(self._as_text(frame).iter_rows(), row + at):
                (self._write_row if is_data else self._write_titles)(number, values)
        if edited < height:
            self._add_tail(row, height, self._blocks(header, edited, height))
        step.counters.output += header + step.footer
        if step.sizes_columns:
            widths = step.widths(step.titles, [spec.number_format for spec in self._columns])
            for column, width in enumerate(widths, step.corner[1] + 1):
                sheet.column_dimensions[get_column_letter(column)].width = width
        if step.recalculates and step.is_xlsx:
            self._book.results.clear()  # stale; a spreadsheet program computes them when it opens the file
        self._book.save(path)

    def _blocks(self, header: bool, start: int, end: int) -> Iterator[tuple[int, pl.DataFrame, bool]]:
        """This part of what there is to write, each block with its place in the whole."""
        at = 0
        for frame, is_data in self._step.blocks(header):
            if (low := max(start - at, 0)) < (high := min(end - at, frame.height)):
                yield at + low, self._dated(frame[low:high]) if is_data else frame[low:high], is_data
            at += frame.height

    def _dated(self, frame: pl.DataFrame) -> pl.DataFrame:
        """A workbook from an old Mac counts its days from 1904."""
        if self._book.model.epoch.year != 1904:
            return frame
        types = (self._step.incoming[spec.name].type for spec in self._columns)
        dates = (
            days for days, type in zip(frame, types, strict=False) if type is Type.DATE and days.dtype == pl.Float64
        )
        return frame.with_columns(days - 1462 for days in dates)

    def _add_tail(self, row: int, height: int, blocks: Iterator[tuple[int, pl.DataFrame, bool]]) -> None:
        left, styles = self._step.corner[1], dict[bool, list[int]]({False: [], True: []})
        for at, spec in enumerate(self._columns):
            self._style_from(spec.title_style_cell, title := LooseCell(self._sheet))
            self._style(at, cell := LooseCell(self._sheet))
            styles[False].append(title.style_id)
            styles[True].append(cell.style_id)
        tail = self._book.tails.setdefault(self._sheet, Tail(row, row, 1))
        tail.last, tail.width = row + height - 1, max(tail.width, left + len(self._columns))
        tail.pieces.append(rows_xml(frame, row + at, left, styles[is_data]) for at, frame, is_data in blocks)

    def _first_row(self) -> int:
        step, row = self._step, self._step.corner[0] + 1
        if not self._continues:
            return row
        row = (self._book.last_row(self._sheet) + 1 if step.appends else row) + step.append_offset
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

    def _style(self, at: int, cell: Cell) -> None:
        if at in self._styled:
            copy_style(self._styled[at], cell)
        elif self._step.fields:
            self._style_from(self._columns[at].style_cell, cell)
            cell.number_format = self._columns[at].number_format or cell.number_format
            self._styled[at] = copy(cell)

    def _write_titles(self, row: int, titles: Sequence[str]) -> None:
        for at, (spec, title) in enumerate(zip(self._columns, titles, strict=True)):
            cell, is_free = self._cell(row, at)
            if is_free:
                self._style_from(spec.title_style_cell, cell)
            put(cell, title)

    def _write_row(self, row: int, values: Sequence[Any]) -> None:
        side = dict(zip(self._step.side_fields, values[len(self._columns) :], strict=True))
        for at, (spec, value) in enumerate(zip(self._columns, values, strict=False)):
            cell, is_free = self._cell(row, at)
            if is_free:
                self._style(at, cell)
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
