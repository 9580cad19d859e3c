"""Writes openpyxl's model as an .xls file."""

import io
from typing import IO, Any

import xlwt
from openpyxl.utils import column_index_from_string, coordinate_to_tuple

from pykettle.errors import KettleError, Unsupported
from pykettle.steps.workbooks.xls_records import FormulaCell, put_back
from pykettle.steps.workbooks.xls_styles import BORDERS, HORIZONTAL, SIDES, UNDERLINES, VERTICAL


def write_xls(model: Any, file: IO[bytes]) -> None:
    book = xlwt.Workbook("utf-8")
    for at, colour in enumerate(model._colors[8:64], 8):
        book.set_colour_RGB(at, *bytes.fromhex(colour[2:]))
    sheets = [book.add_sheet(source.title) for source in model]  # all of them first: formulas may name them
    book.active_sheet = model.index(model.active)
    styles: dict[tuple[int, ...], Any] = {}

    def style(source: Any) -> Any:
        if (key := tuple(source._style or ())) not in styles:
            styles[key] = _style(source)
        return styles[key]

    for source, sheet in zip(model, sheets, strict=True):
        _set_up(source, sheet)
        sheet.selected = sheet.sheet_visible = source is model.active
        for letters, dimension in source.column_dimensions.items():
            column = sheet.col(column_index_from_string(letters) - 1)
            column.width, column.hidden = min(round(dimension.width * 256), 65_535), dimension.hidden
            column.set_style(style(dimension))
        for (row, column), cell in sorted(source._cells.items()):
            _write_cell(sheet.row(row - 1), column - 1, cell, style(cell))
    if "links" in getattr(model, "xls_parts", ()) and book._Workbook__sheet_refs:
        raise Unsupported("adding formulas that name sheets to an .xls workbook that has such (an .xlsx one may)")
    put_back(getattr(model, "xls_parts", {}), book)
    book.save(file)


def _set_up(source: Any, sheet: Any) -> None:
    sheet.visibility = ("visible", "hidden", "veryHidden").index(source.sheet_state)
    sheet.show_grid = source.sheet_view.showGridLines is not False
    sheet.header_str = sheet.footer_str = b""
    parts = dict(getattr(source, "xls_parts", {}))
    if source.protection.sheet:
        parts.pop("protection", None)
        sheet.protect, sheet.password = True, getattr(source, "plain_password", "")
    put_back(parts, sheet)
    if source.freeze_panes:
        row, column = coordinate_to_tuple(source.freeze_panes)
        sheet.panes_frozen, sheet.horz_split_pos, sheet.vert_split_pos = True, row - 1, column - 1
    for area in source.merged_cells.ranges:
        sheet.merged_ranges.append((area.min_row - 1, area.max_row - 1, area.min_col - 1, area.max_col - 1))
    for number, dimension in source.row_dimensions.items():
        row = sheet.row(number - 1)
        row.hidden = dimension.hidden
        if dimension.height:
            row.height, row.height_mismatch = round(dimension.height * 20), True
    for image in source._images:
        from PIL import Image

        Image.open(image.ref).convert("RGB").save(bitmap := io.BytesIO(), "BMP")
        sheet.insert_bitmap_data(bitmap.getvalue(), 0, 0)


def _write_cell(row: Any, column: int, cell: Any, style: Any) -> None:
    value = cell.value
    if value is None:
        row.set_cell_blank(column, style)
    elif cell.data_type == "record":
        row.set_cell_blank(column, style)
        row._Row__cells[column] = FormulaCell(value, row._Row__cells[column].xf_idx)
    elif cell.data_type == "f":
        try:
            row.set_cell_formula(column, xlwt.Formula(value[1:]), style)
        except Exception:  # xlwt raises plain Exceptions
            raise KettleError(f"the formula {value} in {cell.coordinate} cannot be written to an .xls file") from None
    else:
        write = {"s": row.set_cell_text, "b": row.set_cell_boolean, "e": row.set_cell_error}
        write.get(cell.data_type, row.set_cell_number)(column, value, style)


def _style(source: Any) -> Any:
    def index(colour: Any, default: int) -> int:
        return colour.indexed if colour is not None and colour.type == "indexed" else default

    style, font, place = xlwt.XFStyle(), source.font, source.alignment
    style.num_format_str = source.number_format
    if font.scheme is None:  # else it is openpyxl's default, and the format has its own
        style.font.name, style.font.height = font.name or "Arial", round((font.size or 10) * 20)
    style.font.bold, style.font.italic, style.font.struck_out = bool(font.b), bool(font.i), bool(font.strike)
    style.font.underline = next(code for code, name in UNDERLINES.items() if name == font.underline)
    style.font.colour_index = index(font.color, 0x7FFF)
    style.alignment.horz, style.alignment.vert = HORIZONTAL.index(place.horizontal), VERTICAL.index(place.vertical)
    style.alignment.rota, style.alignment.inde = int(place.textRotation or 0), int(place.indent)
    style.alignment.wrap, style.alignment.shri = int(bool(place.wrapText)), int(bool(place.shrinkToFit))
    if source.fill.fill_type:
        style.pattern.pattern, style.pattern.pattern_fore_colour = 1, index(source.fill.fgColor, 0x40)
    for name in SIDES:
        if side := getattr(source.border, name):
            setattr(style.borders, name, BORDERS.index(side.style))
            setattr(style.borders, f"{name}_colour", index(side.color, 0x40))
    style.protection.cell_locked, style.protection.formula_hidden = source.protection.locked, source.protection.hidden
    return style
