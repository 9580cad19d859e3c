"""Steps for the tests of file steps."""

from tests.kit import fields, step


def typed(columns, **each):
    """Columns are "id Integer, name, day Date yyyy-MM-dd", as for a grid."""
    keys = ("name", "type", "format")
    return fields(*(dict(zip(keys, column.split(None, 2), strict=False)) | each for column in columns.split(",")))


def saved(lab, name, content):
    path = lab.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def csv_input(lab, content, columns="a, b", **settings):
    usual = {"separator": ",", "enclosure": '"', "header": True, "newline_possible": False, "fields": typed(columns)}
    return step("read", "CsvInput", filename=saved(lab, "in.csv", content), **usual | settings)


def text_input(lab, content, columns="a, b", file=None, **settings):
    file = {"name": saved(lab, "in.txt", content), "type": "CSV", **(file or {})}
    usual = {"separator": ",", "enclosure": '"', "format": "mixed", "fields": typed(columns)}
    return step("read", "TextFileInput", file=file, **usual | settings)


def text_output(lab, file=None, **settings):
    file = {"name": lab.folder / "out", "extention": "txt", **(file or {})}
    usual = {"separator": ";", "enclosure": '"', "header": True, "format": "UNIX", "enclosure_fix_disabled": False}
    return step("write", "TextFileOutput", file=file, **usual | settings)


def excel_input(path, columns, **settings):
    usual = {"header": True, "noempty": True, "spreadsheet_type": "POI", "fields": typed(columns)}
    return step("read", "ExcelInput", file={"name": path}, **usual | settings)


def excel_writer(path, file=None, name="write", **settings):
    file = {"name": path.with_suffix(""), "extention": path.suffix[1:], "sheetname": "S", **(file or {})}
    return step(name, "TypeExitExcelWriterStep", file=file, **{"header": True} | settings)
