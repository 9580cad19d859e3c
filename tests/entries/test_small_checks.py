from pathlib import Path

import pytest

from pykettle.engine.project import named_repository
from tests.kit import entry, fields, grid, step


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def run(lab, type, options=None, **settings):
    return lab.run(lab.job(entry("go", type, **settings)), options)


@pytest.mark.parametrize(
    ("direction", "before", "after"),
    [
        ("dostounix", b"a\r\nb\nc\rd\r", b"a\nb\nc\rd\r"),
        ("unixtodos", b"a\r\nb\n", b"a\r\nb\r\n"),
        ("guess", b"a\r\nb\r\n", b"a\nb\n"),
        ("guess", b"a\r\nb\n", b"a\r\nb\r\n"),
        ("guess", b"PK\0\n", b"PK\0\n"),
    ],
)
def test_converts_line_ends(plain_lab, direction, before, after):
    folder = fill(plain_lab.folder / "in", {"deep/a.txt": before, "b.csv": before})
    line = {"source_filefolder": folder, "wildcard": ".*/deep/.*txt", "ConversionType": direction}
    settings = {"include_subfolders": True, "resultfilenames": "only_processed_filenames"}
    outcome = run(plain_lab, "DOS_UNIX_CONVERTER", fields=fields(line), **settings).check()
    assert [(folder / name).read_bytes() for name in ("deep/a.txt", "b.csv")] == [after, before]
    assert (outcome.files, outcome.result.lines.written) == ([folder / "deep/a.txt"], 1)


@pytest.mark.parametrize(("condition", "ok"), [("success_if_no_errors", False), ("success_if_error_files_less", True)])
def test_a_missing_file_to_convert(plain_lab, condition, ok):
    line = {"source_filefolder": plain_lab.folder / "gone"}
    assert run(plain_lab, "DOS_UNIX_CONVERTER", fields=fields(line), success_condition=condition).ok == ok


@pytest.mark.parametrize(
    ("settings", "same"),
    [
        ({}, True),
        ({"compare_filesize": True}, True),
        ({"compare_filecontent": True}, False),
        ({"include_subfolders": True}, False),
        ({"include_subfolders": True, "compareonly": "only_folders"}, True),
        ({"include_subfolders": True, "compareonly": "specify", "wildcard": "a|b"}, True),
        ({"include_subfolders": True, "compareonly": "specify", "wildcard": "b", "compare_filesize": True}, False),
    ],
)
def test_compares_folders(plain_lab, settings, same):
    one = fill(plain_lab.folder / "one", {"a": b"1", "in/b": b"1"})
    other = fill(plain_lab.folder / "other", {"a": b"2", "in/b": b"22", "in/c": b""})
    outcome = run(plain_lab, "FOLDERS_COMPARE", filename1=one, filename2=other, **settings)
    assert (outcome.ok, outcome.errors) == (same, [])


def test_locked_files(plain_lab, monkeypatch):
    def rename_as_windows_does(path, _):
        if path.name == "open":
            raise PermissionError

    folder = fill(plain_lab.folder / "in", {"free": b"", "open": b""})
    assert run(plain_lab, "CHECK_FILES_LOCKED", fields=fields({"name": folder}, {"name": folder / "gone"})).ok
    monkeypatch.setattr(Path, "rename", rename_as_windows_does)
    assert run(plain_lab, "CHECK_FILES_LOCKED", fields=fields({"name": folder, "filemask": "f.*"})).ok
    assert "open is locked" in run(plain_lab, "CHECK_FILES_LOCKED", fields=fields({"name": folder})).errors[0]
    names = grid("in", "name", folder / "free", folder / "open", None)
    found = plain_lab.rows(names, step("check", "FileLocked", filenamefield="name", resultfieldname="locked"))
    assert [locked for _, locked in found] == [False, True, False]


def test_connected_to_a_repository(plain_lab):
    listed = {"repository": {"name": "Main", "base_directory": plain_lab.folder}}
    plain_lab.save(".kettle/repositories.xml", {"repositories": listed})
    connected = {"repository": named_repository("main")}
    assert not run(plain_lab, "CONNECTED_TO_REPOSITORY").ok
    assert run(plain_lab, "CONNECTED_TO_REPOSITORY", connected, isspecificrep=True, repname="Main").ok
    assert not run(plain_lab, "CONNECTED_TO_REPOSITORY", connected, isspecificrep=True, repname="Test").ok


@pytest.mark.parametrize(
    ("addresses", "ok"), [("a@example.org b@example.org", True), ("a@example.org b", False), ("", False)]
)
def test_validates_addresses(plain_lab, addresses, ok):
    assert run(plain_lab, "MAIL_VALIDATOR", emailAddress=addresses).ok == ok
