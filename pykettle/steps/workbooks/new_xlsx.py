"""Writes a new .xlsx file of one sheet. Column operations build its XML, many times faster than a cell at a time."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from typing import IO

import polars as pl

from pykettle.steps.workbooks.cells import column_letters, escaped

_HEAD = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_PARTS = {"worksheet": "worksheets/sheet1.xml", "styles": "styles.xml", "sharedStrings": "sharedStrings.xml"}
_MARKUP = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}


def write_xlsx(
    file: IO[bytes],
    sheet: str,
    blocks: Iterable[tuple[pl.DataFrame, bool]],
    corner: tuple[int, int],
    height: int,
    formats: Sequence[str],
    widths: Sequence[float],
) -> None:
    """Blocks of rows, each with whether it takes the columns' formats, from a top left corner counted from 0."""
    top, left = corner
    letters = [column_letters(left + at) for at in range(len(formats))]
    used = list(dict.fromkeys(["", *formats]))
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        tempfile.TemporaryFile() as texts,
    ):
        for name, content in _fixed_parts(sheet, used).items():
            archive.writestr(name, _HEAD + content)
        strings = _SharedStrings(texts)
        with archive.open(f"xl/{_PARTS['worksheet']}", "w", force_zip64=height * len(formats) > 20_000_000) as part:
            extent = f"{letters[0]}{top + 1}:{letters[-1]}{top + height}" if letters and height else "A1"
            columns = "".join(
                f'<col min="{at}" max="{at}" width="{width}" customWidth="1"/>'
                for at, width in enumerate(widths, left + 1)
            )
            columns = columns and f"<cols>{columns}</cols>"
            part.write(f'{_HEAD}<worksheet {_MAIN}><dimension ref="{extent}"/>{columns}<sheetData>'.encode())
            for block, formatted in blocks:
                styles = [used.index(format) if formatted else 0 for format in formats]
                part.write(rows_xml(block, top + 1, left, styles, strings))
                top += block.height
            part.write(b"</sheetData></worksheet>")
        with archive.open(f"xl/{_PARTS['sharedStrings']}", "w", force_zip64=texts.tell() > 2**30) as part:
            part.write(f'{_HEAD}<sst {_MAIN} uniqueCount="{strings.count}">'.encode())
            texts.seek(0)
            shutil.copyfileobj(texts, part)
            part.write(b"</sst>")


class _SharedStrings:
    """The table of texts. A text is entered once a block, so that no block has to be kept."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.count = file, 0

    def numbers(self, texts: pl.Series) -> pl.Series:
        distinct = texts.drop_nulls().unique(maintain_order=True)
        self._file.write(("<si>" + _text_xml(distinct) + "</si>").str.join("").cast(pl.Binary)[0])
        numbers = pl.int_range(self.count, self.count + len(distinct), eager=True)
        self.count += len(distinct)
        return texts.replace_strict(distinct, numbers, default=None, return_dtype=pl.Int64)


def _text_xml(texts: pl.Series) -> pl.Series:
    return '<t xml:space="preserve">' + escaped(texts).str.replace_many(list(_MARKUP), list(_MARKUP.values())) + "</t>"


def rows_xml(
    block: pl.DataFrame, first: int, left: int, styles: list[int], strings: _SharedStrings | None = None
) -> bytes:
    """Rows from row `first` on. With no table of texts, each text stands in its cell."""
    row = pl.lit(pl.int_range(first, first + block.height, eager=True).cast(pl.String))
    pieces = [pl.lit('<row r="'), row, pl.lit('">')]
    for column, (values, style) in enumerate(zip(block, styles, strict=True), left):
        start, end = f'" s="{style}"' if style else '"', "</v></c>"
        if values.dtype == pl.Float64:
            opening, stored = f"{start}><v>", values
        elif values.dtype == pl.Boolean:
            opening, stored = f'{start} t="b"><v>', values.cast(pl.Int8)
        elif strings:
            opening, stored = f'{start} t="s"><v>', strings.numbers(values)
        else:
            opening, stored, end = f'{start} t="inlineStr"><is>', _text_xml(values), "</is></c>"
        pieces += [pl.lit(f'<c r="{column_letters(column)}'), row]
        has_errors = values.dtype == pl.Float64 and not values.is_finite().all()
        if not values.has_nulls() and not has_errors:
            pieces += [pl.lit(opening), pl.lit(stored), pl.lit(end)]
            continue
        cells = opening + stored.cast(pl.String) + end
        if has_errors:
            cells = cells.set(values.is_nan().fill_null(False), f'{start} t="e"><v>#NUM!</v></c>')
            cells = cells.set(values.is_infinite().fill_null(False), f'{start} t="e"><v>#DIV/0!</v></c>')
        pieces.append(pl.lit(cells.fill_null(f"{start}/>")))
    return pl.select(pl.concat_str(*pieces, pl.lit("</row>"))).to_series().str.join("").cast(pl.Binary)[0]


def _fixed_parts(sheet: str, formats: list[str]) -> dict[str, str]:
    def quoted(text: str) -> str:
        return text.translate(str.maketrans(_MARKUP))

    def links(targets: dict[str, str]) -> str:
        each = (f'<Relationship Id="{kind}" Type="{_LINKS}/{kind}" Target="{to}"/>' for kind, to in targets.items())
        return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(each)}</Relationships>'

    content = "application/vnd.openxmlformats-officedocument.spreadsheetml"
    types = "".join(
        f'<Override PartName="/xl/{part}" ContentType="{content}.{kind}+xml"/>'
        for kind, part in {"sheet.main": "workbook.xml", **_PARTS}.items()
    )
    ids = [0, *range(164, 163 + len(formats))]  # a workbook's own formats start at 164
    own = "".join(
        f'<numFmt numFmtId="{id}" formatCode="{quoted(code)}"/>' for id, code in zip(ids, formats, strict=True) if id
    )
    look = 'fontId="0" fillId="0" borderId="0"'
    styles = "".join(f'<xf numFmtId="{id}" {look} xfId="0" applyNumberFormat="1"/>' for id in ids)
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": links({"officeDocument": "xl/workbook.xml"}),
        "xl/_rels/workbook.xml.rels": links(_PARTS),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINKS}"><bookViews><workbookView/></bookViews>'
        f'<sheets><sheet name="{quoted(sheet)}" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/styles.xml": f"<styleSheet {_MAIN}>{own and f'<numFmts>{own}</numFmts>'}"
        '<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2"><fill>'
        '<patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
        '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
        f'<cellStyleXfs count="1"><xf numFmtId="0" {look}/></cellStyleXfs><cellXfs>{styles}</cellXfs>'
        '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
    }
