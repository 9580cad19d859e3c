import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl
from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Color, Font, PatternFill
from openpyxl.utils import get_column_letter

from pykettle.engine import Settings, setting, step
from pykettle.steps.workbooks.book import Book, Sheet, cells_of, copy_style, protect, put
from pykettle.steps.workbooks.cells import XLS_SIZE, cell_type, check_size, jxl_serials
from pykettle.steps.workbooks.workbook_output import WorkbookOutput, check_sheet_name
from pykettle.values import Batch, Layout, Type

_FONTS = {"courier": "Courier New", "tahoma": "Tahoma", "times": "Times New Roman"}
_UNDERLINES = {
    name + end: name + word for name in ("single", "double") for end, word in (("", ""), ("_accounting", "Accounting"))
}
_ROTATIONS = {"plus_45": 45, "plus_90": 90, "minus_45": 135, "minus_90": 180, "stacked": 255, "vertical": 255}
# Excel's palette from entry 8 on, under Kettle's names.
_PALETTE = """black white red bright_green blue yellow pink turquoise dark_red green dark_blue dark_yellow violet teal
    grey_25pct grey_50pct periwinklepct - ivory - dark_purple coral ocean_blue ice_blue - - - turqoise - - - - sky_blue
    light_turquoise light_green very_light_yellow pale_blue rose lavender tan light_blue aqua lime gold light_orange
    orange blue_grey grey_40pct dark_teal sea_green dark_green olive_green brown plum - grey_80pct"""
_COLOURS = {name: index for index, name in enumerate(_PALETTE.split(), 8)}


class OutputColumn(Settings):
    name: str = setting("name", role="input_field", inject="NAME")
    type: Type = setting("type", inject="TYPE")  # Kettle goes by the stream's
    format: str = setting("format", inject="FORMAT")


@step("ExcelOutput")
class ExcelOutput(WorkbookOutput):
    """Writes rows below whatever a sheet of an .xls file holds."""

    date_in_name: bool = setting("file/add_date", inject="DATE_IN_FILENAME")
    time_in_name: bool = setting("file/add_time", inject="TIME_IN_FILENAME")
    own_time_format: bool = setting("file/SpecifyFormat", inject="DATE_FORMAT_SPECIFIED")
    copy_in_name: bool = setting("file/split", inject="STEP_NR_IN_FILENAME")
    waits_for_rows: bool = setting("file/do_not_open_newfile_init", inject="DONT_OPEN_NEW_FILE")
    adds_to_result: bool = setting("add_to_result_filenames", default=True, inject="FILENAME_TO_RESULT")
    header: bool = setting("header", inject="HEADER_ENABLED")
    footer: bool = setting("footer", inject="FOOTER_ENABLED")
    append: bool = setting("append", inject="APPEND")
    sheet_name: str = setting("file/sheetname", variables=True, inject="SHEET_NAME")
    sizes_columns: bool = setting("file/autosizecolums", inject="AUTOSIZE_COLUMNS")
    null_is_blank: bool = setting("file/nullisblank", inject="NULL_AS_BLANK")
    protects_sheet: bool = setting("file/protect_sheet", inject="PROTECT")
    password: str = setting("file/password", variables=True, role="password", inject="PASSWORD")
    uses_template: bool = setting("template/enabled", inject="TEMPLATE")
    template: str = setting("template/filename", variables=True, inject="TEMPLATE_FILENAME")
    header_font: str = setting("custom/header_font_name", inject="HEADER_FONT_NAME")
    header_size: int = setting("custom/header_font_size", default=10, variables=True, inject="HEADER_FONT_SIZE")
    header_bold: bool = setting("custom/header_font_bold", inject="HEADER_FONT_BOLD")
    header_italic: bool = setting("custom/header_font_italic", inject="HEADER_FONT_ITALIC")
    header_underline: str = setting("custom/header_font_underline", inject="HEADER_FONT_UNDERLINE")
    header_orientation: str = setting("custom/header_font_orientation", inject="HEADER_FONT_ORIENTATION")
    header_colour: str = setting("custom/header_font_color", inject="HEADER_FONT_COLOR")
    header_background: str = setting("custom/header_background_color", inject="HEADER_BACKGROUND_COLOR")
    header_height: int = setting("custom/header_row_height", variables=True, inject="HEADER_ROW_HEIGHT")
    header_alignment: str = setting("custom/header_alignment", default="left", inject="HEADER_ALIGNMENT")
    header_image: str = setting("custom/header_image", variables=True, inject="HEADER_IMAGE")
    row_font: str = setting("custom/row_font_name", inject="ROW_FONT_NAME")
    row_size: int = setting("custom/row_font_size", default=10, variables=True, inject="ROW_FONT_SIZE")
    row_colour: str = setting("custom/row_font_color", inject="ROW_FONT_COLOR")
    row_background: str = setting("custom/row_background_color", inject="ROW_BACKGROUND_COLOR")
    fields: list[OutputColumn] = setting("fields/field", inject="FIELDS")

    ignores = ("encoding", "file/usetempfiles", "file/tempdirectory", "template/append")

    def open(self) -> None:
        super().open()
        self.sheet_name, self._formats = self.sheet_name[:31] or "Sheet1", list[str]()
        check_sheet_name(self.sheet_name)
        if not self.waits_for_rows:
            self.start()

    def choose(self, incoming: Layout) -> list[tuple[int, Type]]:
        positions = [incoming.index(spec.name) for spec in self.fields] or range(len(incoming))
        types = [incoming[at].type for at in positions]
        masks = [spec.format for spec in self.fields] or [""] * len(types)
        self._formats = list(map(_number_format, types, masks))
        cells = (Type.STRING if type is Type.BOOLEAN else cell_type(type) for type in types)
        return list(zip(positions, cells, strict=True))

    def cell_values(self, batch: Batch, at: int, type: Type) -> pl.Series:
        if batch.layout[at].type is Type.DATE:
            return jxl_serials(batch.column(at))
        return super().cell_values(batch, at, type)

    def save(self, path: Path) -> None:
        book, sheet = self._open_sheet(path)
        titles = [spec.name for spec in self.fields] or self.incoming.names
        filled = (cell.row for cell in cells_of(sheet) if cell.column <= len(titles) and cell.value is not None)
        row, header = max(filled, default=0) + 1, self.header and self.held.rows > 0
        check_size(row - 1 + header + self.held.rows + self.footer, len(titles), XLS_SIZE)
        self._set_up(sheet)
        title_styles, styles = [self._title_style(sheet)] * len(titles), self._row_styles(sheet)
        if header:
            self._write_row(sheet, row, titles, title_styles)
        row += header
        for frame in self.frames():
            for values in frame.iter_rows():
                self._write_row(sheet, row, values, styles)
                row += 1
        if self.footer:
            self._write_row(sheet, row, titles, title_styles)
        if self.sizes_columns and self.held.rows:
            for column, width in enumerate(self.widths(titles, self._formats), 1):
                sheet.column_dimensions[get_column_letter(column)].width = width
        book.save(path)

    def _open_sheet(self, path: Path) -> tuple[Book, Sheet]:
        """Kettle overrules the header option: there is none when it appends, and always one on a new sheet."""
        book = Book(False, self.path(self.template) if self.uses_template else None)
        if self.append and path.exists() and _holds(old := Book(False, path), book):
            book, self.header = old, False
        if not (sheet := book.sheet(self.sheet_name)):
            self.header = True
            if self.uses_template:
                return book, book.copy_sheet(book.model.worksheets[0], self.sheet_name)
            sheet = book.model.create_sheet(self.sheet_name)
        return book, sheet

    def _set_up(self, sheet: Sheet) -> None:
        if self.protects_sheet:
            protect(sheet, self.password)
        if self.header_height > 0 and self.header_height != 255:  # twentieths of a point; 255 is the default
            sheet.row_dimensions[1].height = self.header_height / 20
        if self.header_image:
            from openpyxl.drawing.image import Image

            sheet.add_image(Image(io.BytesIO(self.path(self.header_image).read_bytes())))

    def _title_style(self, sheet: Sheet) -> Cell:
        cell = _style(
            sheet,
            self.header_font,
            self.header_size,
            self.header_colour,
            self.header_background,
            b=self.header_bold,
            i=self.header_italic,
            u=_UNDERLINES.get(self.header_underline),
        )
        side = (
            self.header_alignment if self.header_alignment in ("left", "right", "center", "fill", "justify") else None
        )
        cell.alignment = Alignment(side, textRotation=_ROTATIONS.get(self.header_orientation, 0))
        return cell

    def _row_styles(self, sheet: Sheet) -> list[Cell]:
        # Kettle colours the rows' text only if it colours the header's.
        colour = "black" if self.header_colour in ("", "none", "black") else self.row_colour
        styles = [_style(sheet, self.row_font, self.row_size, colour, self.row_background) for _ in self._formats]
        for style, format in zip(styles, self._formats, strict=True):
            style.number_format = format
        return styles

    def _write_row(self, sheet: Sheet, row: int, values: Sequence[Any], styles: list[Cell]) -> None:
        for column, (value, style) in enumerate(zip(values, styles, strict=True), 1):
            if value is not None:
                put(cell := sheet.cell(row, column), value)
                copy_style(style, cell)
            elif not self.null_is_blank:
                put(sheet.cell(row, column), "")


def _style(sheet: Sheet, font: str, size: int, colour: str, background: str, **more: Any) -> Cell:
    """A cell that belongs to no row, for others to take their style from."""
    cell = Cell(sheet)
    cell.font = Font(_FONTS.get(font, "Arial"), size, color=Color(indexed=_COLOURS.get(colour, 8)), **more)
    if background in _COLOURS:
        cell.fill = PatternFill("solid", Color(indexed=_COLOURS[background]))
    return cell


def _number_format(type: Type, mask: str) -> str:
    """Excel's format for one of Java's masks, which it mostly reads as they are."""
    if type is Type.DATE:
        return mask.replace("a", "AM/PM") or "m/d/yy h:mm"
    return (mask.replace("E0", "E+0").replace("'", '"') or "#,###.00") if type.is_numeric else "General"


def _holds(book: Book, template: Book) -> bool:
    """Whether a workbook has all of a template's values, and so was made from it."""
    sheets = book.model.worksheets
    return len(template.model.worksheets) <= len(sheets) and all(
        sheet.cell(cell.row, cell.column).value == cell.value
        for original, sheet in zip(template.model.worksheets, sheets, strict=False)
        for cell in cells_of(original)
        if cell.value is not None and cell.data_type != "record"
    )
