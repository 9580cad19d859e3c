import os
import sys

import pytest

from tests.files.samples import saved
from tests.kit import fields, grid, step


@pytest.fixture
def folder(lab):
    for name, content in {"b.csv": "1\r\n2\r\n3", "a.csv": "", "c.txt": " 7 ", "sub/d.csv": "4\r\n"}.items():
        saved(lab, f"in/{name}", content)
    return lab.folder / "in"


def test_file_names(lab, folder):
    file = {"name": folder, "filemask": r".*\.csv", "exclude_filemask": "a.*", "include_subfolders": True}
    found = lab.rows(step("list", "GetFileNames", file=file))
    assert [(row[0], row[3], row[9]) for row in found] == [
        (f"{folder}/b.csv", "file", 7),
        (f"{folder}/sub/d.csv", "file", 3),
    ]
    required = file | {"filemask": "none", "file_required": True}
    assert "nothing matches" in lab.failure(step("list", "GetFileNames", file=required))
    assert lab.rows(step("list", "GetFileNames", file=required, doNotFailIfNoFile=True)) == []


def test_subfolders_of_incoming_rows(lab, folder):
    listing = step("list", "GetSubFolders", foldername_dynamic=True, foldername_field="f")
    assert [(row[2], row[-1]) for row in lab.rows(grid("rows", "f", str(folder), "/none"), listing)] == [("sub", 1)]


@pytest.mark.parametrize(("smart", "count"), [(False, 3), (True, 4)])
def test_counting_rows(lab, folder, smart, count):
    file = {"name": folder, "filemask": ".*csv", "include_subfolders": True}
    settings = {"rowseparator_format": "CRLF", "rows_count_fieldname": "n", "smartCount": smart}
    assert lab.rows(step("count", "GetFilesRowsCount", file=file, **settings)) == [(count,)]


def test_file_exists(lab, folder):
    settings = {"filenamefield": "f", "resultfieldname": "r", "includefiletype": True, "filetypefieldname": "t"}
    found = lab.rows(
        grid("rows", "f", str(folder), f"{folder}/a.csv", "/none", None), step("test", "FileExists", **settings)
    )
    assert [row[1:] for row in found] == [(True, "folder"), (True, "file"), (False, None), (False, None)]


def test_loading(lab, folder):
    columns = fields({"name": "n", "type": "Integer", "trim_type": "both"}, {"name": "size", "element_type": "size"})
    file = {"name": [folder / "a.csv", folder / "c.txt"]}
    assert lab.rows(step("load", "LoadFileInput", file=file, fields=columns, IsIgnoreEmptyFile=True)) == [(7, 3)]


@pytest.mark.parametrize(
    ("settings", "target", "expected"),
    [
        ({"operation_type": "copy", "createparentfolder": True}, "new/x", (True, " 7 ")),
        ({"operation_type": "copy", "overwritetargetfile": True}, "c.txt", (True, " 7 ")),
        ({"operation_type": "move"}, "a.csv", (True, "")),
        ({"operation_type": "move", "overwritetargetfile": True}, "a.csv", (False, " 7 ")),
        ({"operation_type": "delete"}, "a.csv", (False, "")),
        ({"operation_type": "delete", "simulate": True}, "a.csv", (True, "")),
    ],
)
def test_processing(lab, folder, settings, target, expected):
    process = step("do", "ProcessFiles", sourcefilenamefield="s", targetfilenamefield="t", **settings)
    lab.rows(grid("rows", "s, t", (f"{folder}/c.txt", f"{folder}/{target}")), process)
    assert ((folder / "c.txt").exists(), (folder / target).read_text()) == expected


def execute(**settings):
    names = {"resultfieldname": "out", "errorfieldname": "err", "exitvaluefieldname": "status"}
    return step("run", "ExecProcess", processfield="command", outputlinedelimiter="|", **names, **settings)


def test_a_command_meets_no_shell(plain_lab):
    found = plain_lab.rows(grid("rows", "command", "echo 'a  b'; $HOME", "no-such-program"), execute())
    assert [(row[1], row[3]) for row in found] == [("'a b'; $HOME", 0), (None, 1)]


def test_arguments_in_fields(plain_lab):
    rows = grid("rows", "command, c, code", (sys.executable, "-c", "print(1); print(2); exit('no luck')"))
    arguments = {"argumentField": [{"argumentFieldName": name} for name in ("c", "code")]}
    run = execute(argumentsInFields=True, argumentFields=arguments)
    assert plain_lab.rows(rows, run)[0][3:] == ("1|2", "no luck", 1)
    assert "no luck" in plain_lab.failure(rows, run | {"failwhennotsuccess": True})


def test_a_stop_ends_the_program(plain_lab):
    os.mkfifo(pipe := plain_lab.folder / "pipe")
    path = plain_lab.transformation(grid("rows", "command", f"cat {pipe}"), execute())
    execution = plain_lab.load(path).start()
    with pipe.open("wb"):  # which returns once cat has opened the other end
        execution.stop()
        assert not execution.wait(60).ok
