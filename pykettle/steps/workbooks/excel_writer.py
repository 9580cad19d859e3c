import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

import polars as pl

from pykettle.engine import Settings, setting, step
from pykettle.errors import KettleError
from pykettle.files.paths import extension_of, shown
from pykettle.files.streams import replacing
from pykettle.steps.workbooks.cells import XLSX_SIZE, cell_type, check_size, column_number
from pykettle.steps.workbooks.new_xlsx import write_xlsx
from pykettle.steps.workbooks.workbook_output import WorkbookOutput, check_sheet_name
from pykettle.values import Layout, Type


class WriterField(Settings):
    name: str = setting("name", role="input_field", inject="NAME")
    type: Type = setting("type", inject="TYPE")  # Kettle goes by the stream's
    format: str = setting("format", inject="FORMAT")
    title: str = setting("title", inject="TITLE")
    title_style_cell: str = setting("titleStyleCell", inject="HEADERFOOTER_STYLE_FROM_CELL")
    style_cell: str = setting("styleCell", inject="STYLE_FROM_CELL")
    is_formula: bool = setting("formula", inject="CONTAINS_FORMULA")
    link_field: str = setting("hyperlinkField", role="input_field", inject="HYPERLINK")
    comment_field: str = setting("commentField", role="input_field", inject="CELL_COMMENT")
    author_field: str = setting("commentAuthorField", role="input_field", inject="CELL_COMMENT_AUTHOR")

    @property
    def number_format(self) -> str:
        return "" if self.format.startswith("Image") else self.format


@step("TypeExitExcelWriterStep")
class ExcelWriter(WorkbookOutput):
    """Writes rows to a sheet of an .xlsx or .xls file: a new one, a copy of a template, or one that exists."""

    date_in_name: bool = setting("file/add_date", inject="INCLUDE_DATE_IN_FILENAME")
    time_in_name: bool = setting("file/add_time", inject="INCLUDE_TIME_IN_FILENAME")
    own_time_format: bool = setting("file/SpecifyFormat", inject="SPECIFY_DATE_TIME_FORMAT")
    time_format: str = setting("file/date_time_format", inject="DATE_TIME_FORMAT")
    copy_in_name: bool = setting("file/split", inject="INCLUDE_STEPNR_IN_FILENAME")
    split_every: int = setting("file/splitevery", inject="SPLIT_EVERY_DATA_ROWS")
    waits_for_rows: bool = setting("file/do_not_open_newfile_init", inject="WAIT_FOR_FIRST_ROW")
    creates_folder: bool = setting("file/create_parent")
    adds_to_result: bool = setting("add_to_result_filenames", default=True, inject="ADD_FILENAMES_TO_RESULT")
    if_file_exists: Literal["reuse", "new"] = setting("file/if_file_exists", inject="IF_OUTPUT_FILE_EXISTS")
    if_sheet_exists: Literal["reuse", "new"] = setting("file/if_sheet_exists", inject="IF_SHEET_EXISTS_IN_OUTPUT")
    sheet_name: str = setting("file/sheetname", variables=True, inject="SHEET_NAME")
    activates_sheet: bool = setting("makeSheetActive", inject="MAKE_SHEET_ACTIVE")
    protects_sheet: bool = setting("file/protect_sheet", inject="PROTECT_SHEET")
    password: str = setting("file/password", variables=True, role="password", inject="PASSWORD")
    sizes_columns: bool = setting("file/autosizecolums", inject="AUTO_SIZE_COLUMNS")
    uses_template: bool = setting("template/enabled", inject="USE_TEMPLATE_FOR_NEW_FILES")
    template: str = setting("template/filename", variables=True, inject="TEMPLATE_FILE")
    uses_template_sheet: bool = setting("template/sheet_enabled", inject="USE_TEMPLATE_FOR_NEW_SHEETS")
    template_sheet: str = setting("template/sheetname", variables=True, inject="TEMPLATE_SHEET")
    hides_template_sheet: bool = setting("template/hidden", inject="HIDE_TEMPLATE_SHEET")
    start_cell: str = setting("startingCell", variables=True, inject="START_WRITING_AT_CELL")
    method: Literal["overwrite", "push"] = setting("rowWritingMethod", inject="WHEN_WRITING_ROWS")
    header: bool = setting("header", inject="WRITE_HEADER")
    footer: bool = setting("footer", inject="WRITE_FOOTER")
    recalculates: bool = setting("forceFormulaRecalculation", inject="FORCE_FORMULA_RECALC")
    keeps_styles: bool = setting("leaveExistingStylesUnchanged", inject="LEAVE_STYLES_UNCHANGED")
    appends: bool = setting("appendLines", inject="START_WRITING_AT_SHEET_END")
    append_offset: int = setting("appendOffset", inject="OFFSET_BY_ROWS")
    append_gap: int = setting("appendEmpty", inject="BEGIN_BY_WRITING_EMPTY_LINES")
    omits_header: bool = setting("appendOmitHeader", inject="OMIT_HEADER")
    streams: bool = setting("file/stream_data", inject="STREAM_XSLX_DATA")  # which writes no comments
    fields: list[WriterField] = setting("fields/field", inject="FIELDS")

    ignores = ("file/protected_by", "file/retain_null_values")

    def unsupported(self) -> Iterable[str]:
        if self.extension.lower() == "xls" and any(spec.link_field for spec in self.fields):
            yield "hyperlinks in an .xls file"

    @property
    def is_xlsx(self) -> bool:
        return self.extension.lower() == "xlsx"

    @property
    def rows_in_a_file(self) -> int:
        return 0 if self.appends else self.split_every

    @property
    def columns(self) -> list[WriterField]:
        return self.fields or [WriterField(name=name) for name in self.incoming.names]

    @property
    def titles(self) -> list[str]:
        return [spec.title or spec.name for spec in self.columns]

    @property
    def side_fields(self) -> list[str]:
        """Those of links and comments, which are held after the columns."""
        names = (name for spec in self.fields for name in (spec.link_field, spec.comment_field, spec.author_field))
        return list(dict.fromkeys(filter(None, names)))

    @property
    def only_values(self) -> bool:
        return not self.side_fields and not any(spec.is_formula for spec in self.fields)

    def choose(self, incoming: Layout) -> list[tuple[int, Type]]:
        positions = [incoming.index(spec.name) for spec in self.fields] or range(len(incoming))
        chosen = zip(positions, self.columns, strict=True)
        cells = [(at, Type.STRING if spec.is_formula else cell_type(incoming[at].type)) for at, spec in chosen]
        return cells + [(incoming.index(name), Type.STRING) for name in self.side_fields]

    def start(self) -> None:
        check_sheet_name(self.sheet_name)
        self.corner = position_of(self.start_cell or "A1")
        super().start()
        assert self.target_file
        self._source(self.target_file)

    def _source(self, path: Path) -> Path | None:
        """The workbook to start from."""
        if self.if_file_exists == "reuse" and path.exists():
            return path
        if not self.uses_template:
            return None
        template = self.path(self.template)
        if extension_of(template).lower() != self.extension.lower():
            raise KettleError(f"the template {shown(template)} is not of the format of the file, .{self.extension}")
        if not template.is_file():
            raise KettleError(f"the template {shown(template)} does not exist")
        return template

    def save(self, path: Path) -> None:
        source = self._source(path)
        special = not self.only_values or any(spec.style_cell or spec.title_style_cell for spec in self.fields)
        if source or special or self.uses_template_sheet or not self.is_xlsx:
            from pykettle.steps.workbooks.sheet_editor import SheetEditor

            SheetEditor(self, source, is_old=source == path).save(path)
            return
        formats, height = [spec.number_format for spec in self.columns], self.header + self.held.rows + self.footer
        check_size(self.corner[0] + height, self.corner[1] + len(formats), XLSX_SIZE)
        widths = self.widths(self.titles, formats) if self.sizes_columns else []
        with replacing(path) as file:
            write_xlsx(file, self.sheet_name, self.blocks(self.header), self.corner, height, formats, widths)
        self.counters.output += self.header + self.footer

    def blocks(self, header: bool) -> Iterator[tuple[pl.DataFrame, bool]]:
        """What to write, each part with whether it is of rows rather than of titles."""
        titles = pl.DataFrame([pl.Series(str(at), [title]) for at, title in enumerate(self.titles)])
        yield from [(titles, False)] * header
        yield from ((frame, True) for frame in self.frames())
        yield from [(titles, False)] * self.footer


def position_of(reference: str) -> tuple[int, int]:
    """The row and the column of a cell such as B3, counted from 0."""
    found = re.fullmatch(r"(?:.*!)?\$?([A-Z]{1,3})\$?0*([1-9]\d*)", reference.strip().upper())
    if not found:
        raise KettleError(f"{reference!r} is no cell, such as A1")
    return int(found[2]) - 1, column_number(found[1]) - 1
