import csv
import datetime
import io
import struct
import zipfile

import openpyxl
import pytest
import xlrd
import xlwt

from tests.files.samples import csv_input, excel_input, excel_writer, saved
from tests.kit import fields, grid, step

COLUMNS = "text, n Number #.#, day Date yyyy-MM-dd HH:mm:ss, yes Boolean"
ROWS = [
    ("=1+1", 1.5, "2024-02-29 13:45:10", True),
    (' <a&"中">\x01_x0041_\r\n', None, None, False),
    ("#N/A", -2.0, "1900-01-02 00:00:00", None),
]
FORMATS = fields(
    {"name": "text"}, {"name": "n", "format": "0.00"}, {"name": "day", "format": "yyyy-mm-dd"}, {"name": "yes"}
)


def workbook(path, *rows):
    book = openpyxl.Workbook()
    book.active.title = "S"
    for row in rows:
        book.active.append(list(row))
    book.save(path)
    return path


def values(path, sheet="S", **options):
    return list(openpyxl.load_workbook(path, **options)[sheet].values)


@pytest.mark.parametrize(("name", "exists"), [("new.xlsx", False), ("old.xlsx", True), ("new.xls", False)])
def test_what_is_written_reads_back(lab, name, exists):
    path = workbook(lab.folder / name) if exists else lab.folder / name
    zone = {"timezone": "Asia/Shanghai"}
    content = io.StringIO()
    csv.writer(content).writerows(ROWS)
    lab.rows(
        csv_input(lab, content.getvalue(), COLUMNS, header=False),
        excel_writer(path, {"autosizecolums": True}, fields=FORMATS),
        options=zone,
    )
    assert lab.rows(excel_input(path, COLUMNS), options=zone) == ROWS
    if name.endswith("xlsx"):
        sheet = openpyxl.load_workbook(path)["S"]
        assert (sheet["A2"].data_type, sheet["B2"].number_format) == ("s", "0.00")
        assert sheet["C2"].value == datetime.datetime(2024, 2, 29, 13, 45, 10)


def test_cells_of_mixed_types(lab):
    rows = [None, "a", "n"], [None, 1, "2"], [], [None, True, -1.5], [None, datetime.date(2024, 1, 2), "#DIV/0!"]
    sheets = {"sheet": [{"name": "gone"}, {"name": "s", "startcol": 1}]}
    read = excel_input(workbook(lab.folder / "x.xlsx", *rows), "a, n Integer", sheets=sheets, sheetrownumfield="row")
    assert lab.rows(read) == [("1.0", 2, 2), ("Y", -1, 4), ("2024/01/02 00:00:00.000", None, 5)]
    assert len(lab.rows(read | {"noempty": False})) == 4
    assert len(lab.rows(read | {"stoponempty": True})) == 1
    assert len(lab.rows(read | {"limit": 2})) == 2
    assert "row 2, column 3: field 'n' takes no String cell" in lab.failure(read | {"strict_types": True})


def test_a_stray_cell_in_a_far_corner(plain_lab):
    book = openpyxl.Workbook()
    book.active["A2"], book.active["XFD9000"] = "x", "stray"
    book.save(path := plain_lab.folder / "x.xlsx")
    assert plain_lab.rows(excel_input(path, "a")) == [("x",), (None,)]


def test_ods(plain_lab):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    cells = '<table:table-cell office:value-type="float" office:value="2.5"/>'
    cells += '<table:table-cell office:value-type="date" office:date-value="2024-01-02"/>'
    with zipfile.ZipFile(path := plain_lab.folder / "x.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", f'<manifest:manifest xmlns:manifest="{space}:manifest:1.0"/>')
        archive.writestr(
            "content.xml",
            f'<office:document-content xmlns:office="{space}:office:1.0" xmlns:table="{space}:table:1.0"><table:table '
            f'table:name="S"><table:table-row>{cells}</table:table-row></table:table></office:document-content>',
        )
    assert plain_lab.rows(excel_input(path, "n Number, d Date", header=False)) == [(2.5, "2024-01-02 00:00:00")]


def test_an_encrypted_workbook(plain_lab):
    from msoffcrypto.format.ooxml import OOXMLFile

    plain, path = workbook(plain_lab.folder / "plain.xlsx", ["a"], ["x"]), plain_lab.folder / "x.xlsx"
    with plain.open("rb") as source, path.open("wb") as target:
        OOXMLFile(source).encrypt("sesame", target)
    assert plain_lab.rows(excel_input(path, "a", password="sesame")) == [("x",)]
    assert "password does not open it" in plain_lab.failure(excel_input(path, "a"))


@pytest.mark.parametrize(
    ("content", "told"), [("a,b\n", "such as CSV"), ("<html>", "HTML"), ("PK\x03\x04", "cannot read")]
)
def test_what_is_no_workbook(plain_lab, content, told):
    assert told in plain_lab.failure(excel_input(saved(plain_lab, "x.xlsx", content), "a"))


def test_a_title_above_the_header(plain_lab):
    path = workbook(plain_lab.folder / "x.xlsx", ["Sales"], [], ["a", "b"], [1, 2])
    assert "row 3: this looks like the header" in plain_lab.failure(excel_input(path, "a, b"))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "a x 3"),
        ({"appendLines": True, "appendOmitHeader": True}, "1 2 3 x"),
        ({"appendLines": True, "appendOffset": -1, "header": False}, "1 2 x"),
        ({"rowWritingMethod": "push", "startingCell": "A2"}, "1 a x 2 3"),
        ({"file": {"if_sheet_exists": "new"}, "footer": True}, "a x a"),
    ],
)
def test_editing(lab, settings, expected):
    path = workbook(lab.folder / "x.xlsx", *"123")
    lab.rows(grid("rows", "a", "x"), excel_writer(path, **settings))
    assert values(path) == [(each,) for each in expected.split()]


def test_formulas_follow_their_cells_and_keep_their_results(plain_lab):
    draft, path = workbook(plain_lab.folder / "draft.xlsx", [1], [2], ["=SUM(A1:$A$2)"]), plain_lab.folder / "x.xlsx"
    with zipfile.ZipFile(draft) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"<v></v>", b"<v>3</v>").replace(b"<v/>", b"<v>3</v>"))
    plain_lab.rows(grid("rows", "a", "x"), excel_writer(path, header=False, rowWritingMethod="push", startingCell="A2"))
    assert values(path) == [(1,), ("x",), (2,), ("=SUM(A1:$A$3)",)]
    assert values(path, data_only=True)[3] == (3,)


def test_formulas_links_and_comments(lab):
    columns = fields({"name": "f", "formula": True}, {"name": "a", "hyperlinkField": "to", "commentField": "a"})
    lab.rows(
        grid("rows", "f, a, to", ("1+1", "x", "mailto:a@example.com")),
        excel_writer(path := lab.folder / "x.xlsx", fields=columns),
    )
    formula, cell = openpyxl.load_workbook(path)["S"][2]
    assert (formula.value, cell.hyperlink.target, cell.comment.text) == ("=1+1", "mailto:a@example.com", "x")


def test_two_steps_write_one_workbook(lab):
    path = lab.folder / "x.xlsx"
    lab.rows(grid("rows", "a", "x"), excel_writer(path), excel_writer(path, {"sheetname": "T"}, name="second"))
    assert values(path) == values(path, "T") == [("a",), ("x",)]


def test_a_failure_leaves_the_old_workbook(lab):
    path = workbook(lab.folder / "x.xlsx", ["watermark"])
    write = excel_writer(path, {"if_file_exists": "new"})
    assert "32767 characters" in lab.failure(grid("rows", "a", "x", "y" * 40_000), write)
    assert values(path) == [("watermark",)]


def test_excel_output_keeps_a_template_and_appends(lab):
    template = xlwt.Workbook()
    template.add_sheet("S").write_merge(0, 0, 0, 1, "Title", xlwt.easyxf("font: bold on; border: bottom thick"))
    template.save(lab.folder / "template.xls")
    file = {"name": lab.folder / "x", "extention": "xls", "sheetname": "S", "nullisblank": True}
    settings = {"append": True, "header": True, "template": {"enabled": True, "filename": lab.folder / "template.xls"}}
    write = step("write", "ExcelOutput", file=file, custom={"header_background_color": "grey_80pct"}, **settings)
    for row in (None, 1), ("x", 2):
        lab.rows(grid("rows", "a, n Integer", row), write)
    book = xlrd.open_workbook(lab.folder / "x.xls", formatting_info=True)
    sheet = book.sheet_by_name("S")
    assert [sheet.row_values(row) for row in range(sheet.nrows)] == [["Title", ""], ["a", "n"], ["", 1], ["x", 2]]
    title, header = (book.xf_list[sheet.cell_xf_index(row, 0)] for row in (0, 1))
    assert book.font_list[title.font_index].bold and title.border.bottom_line_style == 5
    assert sheet.merged_cells == [(0, 1, 0, 2)] and header.background.pattern_colour_index == 63


def test_long_sheets_survive_editing(lab, monkeypatch):
    monkeypatch.setattr("pykettle.steps.workbooks.tails.ROWS_KEPT", 2)
    path, rows = lab.folder / "x.xlsx", grid("rows", "text, n Integer", *((f"<{n}>", n) for n in range(5)))
    columns, expected = fields({"name": "text"}, {"name": "n", "format": "0.00"}), [(f"<{n}>", n) for n in range(5)]
    lab.rows(rows, excel_writer(path, fields=columns))
    lab.rows(rows, excel_writer(path, {"sheetname": "T"}, footer=True))
    lab.rows(rows, excel_writer(path, appendLines=True, appendOmitHeader=True, fields=columns))
    assert values(path, read_only=True) == [("text", "n"), *expected, *expected]
    assert values(path, "T") == [("text", "n"), *expected, ("text", "n")]
    assert {cell.number_format for cell in openpyxl.load_workbook(path)["S"]["B"][1:]} == {"0.00"}
    assert len(lab.rows(excel_input(path, "text, n"))) == 16


def test_an_xls_workbook_keeps_its_formulas(plain_lab):
    book, path = xlwt.Workbook(), plain_lab.folder / "x.xls"
    book.add_sheet("S").header_str = b"Confidential"
    book.add_sheet("Sums").write(0, 1, xlwt.Formula("SUM(S!A1:A9)*1.25"))
    book.save(path)
    data = path.read_bytes()
    tokens = data[data.index(struct.pack("<d", 1.25)) - 16 :][:25]
    plain_lab.rows(grid("rows", "n Integer", 4), excel_writer(path, header=False))
    assert tokens in path.read_bytes() and xlrd.open_workbook(path).sheet_by_name("S").cell_value(0, 0) == 4
    assert b"Confidential" in path.read_bytes()
    push = excel_writer(path, rowWritingMethod="push")
    assert "does not support pushing rows down" in plain_lab.failure(grid("rows", "a", "x"), push)


def test_a_workbook_that_counts_from_1904(plain_lab):
    book, path = openpyxl.Workbook(), plain_lab.folder / "x.xlsx"
    book.epoch = datetime.datetime(1904, 1, 1)
    book.save(path)
    write = excel_writer(path, fields=fields({"name": "day", "format": "yyyy-mm-dd"}))
    plain_lab.rows(grid("rows", "day Date yyyy", "2024"), write)
    assert plain_lab.rows(excel_input(path, "day Date")) == [("2024-01-01 00:00:00",)]


def test_excel_output_counts_dates_as_its_library_does(lab):
    days = grid("rows", "day Date yyyy-MM-dd HH:mm:ss.SSS", "2023-12-31 23:59:59.999", "1899-12-01 00:00:00.000")
    lab.rows(days, step("write", "ExcelOutput", file={"name": lab.folder / "x", "extention": "xls", "sheetname": "S"}))
    assert xlrd.open_workbook(lab.folder / "x.xls").sheet_by_name("S").col_values(0, 1) == [45291.99999998843, -30]
