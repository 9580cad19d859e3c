"""An .xls file in openpyxl's model, to be edited: values, formulas, styles, sizes, merged cells and frozen panes."""

import io
from copy import copy
from typing import Any

import xlrd
from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Color, Font, PatternFill, Protection, Side
from openpyxl.utils import get_column_letter

from pykettle.steps.workbooks.xls_records import hidden_records
from pykettle.steps.workbooks.xls_styles import BORDERS, HORIZONTAL, SIDES, UNDERLINES, VERTICAL


def read_xls(data: bytes, name: str) -> Any:
    book = xlrd.open_workbook(
        file_contents=data, logfile=io.StringIO(), formatting_info=True, on_demand=True, ignore_workbook_corruption=True
    )
    hidden = hidden_records(book, name)
    model = Workbook()
    model.remove(model.active)
    model.xls_parts = hidden[book.base].parts
    model._colors = ["00{:02X}{:02X}{:02X}".format(*book.colour_map.get(at) or (0, 0, 0)) for at in range(64)]
    styles: dict[int, Any] = {}

    def style(target: Any, index: int) -> None:
        if index not in styles:
            _set_style(target, book, book.xf_list[index])
            styles[index] = copy(target._style)
        target._style = copy(styles[index])

    for at, source in enumerate(map(book.sheet_by_index, range(book.nsheets))):
        sheet = model.create_sheet(source.name)
        sheet.sheet_state = ("visible", "hidden", "veryHidden")[source.visibility]
        sheet.sheet_view.showGridLines = bool(source.show_grid_lines)
        if source.sheet_visible and not source.visibility:  # xlrd's name for the sheet in front
            model.active = at
        if source.panes_are_frozen:
            sheet.freeze_panes = f"{get_column_letter(source.vert_split_pos + 1)}{source.horz_split_pos + 1}"
        for top, bottom, left, right in source.merged_cells:
            sheet.merged_cells.add(f"{get_column_letter(left + 1)}{top + 1}:{get_column_letter(right)}{bottom}")
        for column, info in source.colinfo_map.items():
            if column < 256:
                dimension = sheet.column_dimensions[get_column_letter(column + 1)]
                dimension.width, dimension.hidden = info.width / 256, bool(info.hidden)
                style(dimension, info.xf_index)
        for row, info in source.rowinfo_map.items():
            if info.height_mismatch or info.hidden:
                dimension = sheet.row_dimensions[row + 1]
                dimension.height, dimension.hidden = info.height / 20, bool(info.hidden)
        for row in range(source.nrows):
            for column, each in enumerate(source.row(row)):
                if each.ctype != xlrd.XL_CELL_EMPTY:
                    cell = sheet.cell(row + 1, column + 1)
                    style(cell, each.xf_index)
                    cell._value, cell.data_type = _value(each, book.datemode)
        kept = hidden[book._sh_abs_posn[at]]
        sheet.xls_parts = kept.parts
        for (row, column), records in kept.formulas.items():
            cell = sheet.cell(row + 1, column + 1)
            cell._value, cell.data_type = records, "record"
    return model


def _value(cell: Any, from_1904: int) -> tuple[Any, str]:
    match cell.ctype:
        case xlrd.XL_CELL_TEXT:
            return cell.value, "s"
        case xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value), "b"
        case xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value], "e"
        case xlrd.XL_CELL_BLANK:
            return None, "n"
    return cell.value + 1462 * (from_1904 and cell.ctype == xlrd.XL_CELL_DATE and cell.value >= 1), "n"


def _set_style(target: Any, book: Any, style: Any) -> None:
    font, place, back = book.font_list[style.font_index], style.alignment, style.background
    target.number_format = book.format_map[style.format_key].format_str or "General"
    target.font = Font(
        font.name,
        font.height / 20,
        bool(font.bold),
        bool(font.italic),
        underline=UNDERLINES.get(font.underline_type),
        strike=bool(font.struck_out),
        color=Color(indexed=font.colour_index),
    )
    target.alignment = Alignment(
        HORIZONTAL[place.hor_align],
        VERTICAL[place.vert_align],
        place.rotation,
        bool(place.text_wrapped),
        bool(place.shrink_to_fit),
        place.indent_level,
    )
    if back.fill_pattern:
        target.fill = PatternFill("solid", Color(indexed=back.pattern_colour_index))
    lines = {
        side: [getattr(style.border, f"{side}_{part}") for part in ("line_style", "colour_index")] for side in SIDES
    }
    target.border = Border(**{side: Side(BORDERS[line], Color(indexed=ink)) for side, (line, ink) in lines.items()})
    target.protection = Protection(bool(style.protection.cell_locked), bool(style.protection.formula_hidden))
