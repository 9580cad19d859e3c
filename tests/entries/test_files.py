import io
import zipfile

import pytest

from tests.job_kit import give_rows
from tests.kit import entry, fields


class Place:
    """A folder to work in, whose files are given and read back as a dict."""

    def __init__(self, lab):
        self.lab, self.root = lab, lab.folder / "work"
        self.root.mkdir()

    def put(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_text("latin-1") for path in paths}

    def run(self, type, *before, **settings):
        job = self.lab.job(*before, entry("it", type, **settings))
        return self.lab.run(job, {"working_folder": self.root, "clock": lambda: 86400.0})

    def members(self, name):
        with zipfile.ZipFile(self.root / name) as archive:
            return {member: archive.read(member).decode() for member in archive.namelist()}


@pytest.fixture
def place(plain_lab):
    place = Place(plain_lab)
    place.put(TREE)
    return place


TREE = {"in/a.txt": "a", "in/b.csv": "b", "in/sub/c.txt": "c"}


def transfer(source="in", destination="out", mask=""):
    line = {"source_filefolder": source, "destination_filefolder": destination, "wildcard": mask}
    return {"fields": fields(line), "create_destination_folder": True}


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


@pytest.mark.parametrize(
    ("type", "settings", "ok", "errors"),
    [
        ("FILE_EXISTS", {"filename": "in/a.txt"}, True, 0),
        ("FILE_EXISTS", {"filename": "none"}, False, 0),
        ("FILE_EXISTS", {}, False, 1),
        ("FILES_EXIST", {"fields": fields({"name": "in"}, {"name": "none"})}, False, 0),
        ("FOLDER_IS_EMPTY", {"foldername": "in", "specify_wildcard": True, "wildcard": "c.*"}, True, 0),
        ("FOLDER_IS_EMPTY", {"foldername": ".", "include_subfolders": True}, False, 0),
        ("FOLDER_IS_EMPTY", {"foldername": "none"}, False, 1),
        ("FILE_COMPARE", {"filename1": "in/a.txt", "filename2": "in/a.txt"}, True, 0),
        ("FILE_COMPARE", {"filename1": "in/a.txt", "filename2": "in/b.csv"}, False, 0),
        ("WAIT_FOR_FILE", {"filename": "in/a.txt"}, True, 0),
        ("CREATE_FILE", {"filename": "in/a.txt", "fail_if_file_exists": True}, False, 0),
        ("CREATE_FOLDER", {"foldername": "in"}, True, 0),
        ("DELETE_FILE", {"filename": "none"}, True, 0),
        ("DELETE_FILE", {"filename": "in"}, False, 1),
        ("WRITE_TO_FILE", {"filename": "none/a.txt", "content": "x"}, False, 1),
        ("WRITE_TO_FILE", {"filename": "in/a.txt", "content": "值", "encoding": "ISO-8859-1"}, False, 1),
        ("EVAL_FILES_METRICS", {"fields": fields({"source_filefolder": "in"}), "comparevalue": 2}, True, 0),
        ("XML_WELL_FORMED", {"fields": fields({"source_filefolder": "in", "wildcard": r".*/a\.txt"})}, False, 1),
    ],
)
def test_verdicts_that_change_nothing(place, type, settings, ok, errors):
    outcome = place.run(type, **settings)
    assert (outcome.ok, outcome.result.errors, place.files()) == (ok, errors, TREE)


def test_write_to_file_appends_in_an_encoding(place):
    assert place.run("WRITE_TO_FILE", filename="in/a.txt", content="é", encoding="Cp1252", appendFile=True).ok
    assert place.files()["in/a.txt"] == "aé"


def test_well_formed_files_go_to_the_result(place):
    place.put({"in/good.xml": "<a><b/>text<b/></a>"})
    settings = {"success_condition": "success_when_at_least", "nr_errors_less_than": 1}
    lines = fields({"source_filefolder": "in"})
    outcome = place.run("XML_WELL_FORMED", fields=lines, resultfilenames="only_well_formed_filenames", **settings)
    assert (outcome.ok, outcome.files, outcome.result.lines.rejected) == (True, [place.root / "in/good.xml"], 2)


@pytest.mark.parametrize(("deep", "left"), [(False, {"in/b.csv", "in/sub/c.txt"}), (True, {"in/b.csv"})])
def test_delete_files_from_rows(place, deep, left):
    rows = give_rows(place.lab, "folder, mask", ("in", r".*\.txt"))
    assert place.run("DELETE_FILES", rows, arg_from_previous=True, include_subfolders=deep).ok
    assert place.files().keys() == left


def removers(name):
    return [
        ("DELETE_FILES", {"fields": fields({"name": name}), "include_subfolders": True}),
        ("DELETE_FOLDERS", {"fields": fields({"name": name})}),
        ("MOVE_FILES", transfer(name) | {"include_subfolders": True, "move_empty_folders": True}),
        ("COPY_FILES", transfer(name) | {"include_subfolders": True, "remove_source_files": True}),
        ("ZIP_FILE", {"sourcedirectory": name, "zipfilename": "a.zip", "include_subfolders": True, "afterzip": 1}),
    ]


@pytest.mark.parametrize(
    ("type", "settings"), [*removers("${X}/../in"), ("DELETE_FILE", {"filename": "${X}/../in/a.txt"})]
)
def test_nothing_is_removed_by_a_name_with_an_unset_variable(place, type, settings):
    assert "the variable X is not set" in place.run(type, **settings).errors[0]
    assert place.files() == TREE


@pytest.mark.parametrize(("type", "settings"), removers("in"))
def test_nothing_is_removed_through_a_link(place, type, settings):
    place.put({"kept/d.txt": "d"})
    (place.root / "in/link").symlink_to(place.root / "kept")
    assert place.run(type, **settings).ok
    assert "kept/d.txt" in place.files()
    assert not place.files().keys() & TREE.keys()


@pytest.mark.parametrize(("overwrites", "a"), [(False, "old"), (True, "a")])
def test_copy_files(place, overwrites, a):
    place.put({"out/a.txt": "old"})
    settings = transfer("EMPTY_SOURCE_URL-0-in", "EMPTY_DEST_URL-0-out", r".*\.txt")
    assert place.run("COPY_FILES", include_subfolders=True, overwrite_files=overwrites, **settings).ok
    assert place.files() == TREE | {"out/a.txt": a, "out/sub/c.txt": "c"}


@pytest.mark.parametrize(
    ("type", "settings"),
    [
        ("COPY_FILES", {"overwrite_files": True, "remove_source_files": True}),
        ("MOVE_FILES", {"iffileexists": "delete_file"}),
        ("MOVE_FILES", {"iffileexists": "overwrite_file"}),
    ],
)
def test_a_file_sent_onto_itself_is_not_lost(place, type, settings):
    assert "both the source and the destination" in place.run(type, **transfer("in", "in"), **settings).errors[0]
    assert place.files() == TREE


@pytest.mark.parametrize(
    ("action", "ok", "files"),
    [
        ("do_nothing", True, {"in/a.txt": "a", "out/a.txt": "old"}),
        ("fail", False, {"in/a.txt": "a", "out/a.txt": "old"}),
        ("overwrite_file", True, {"out/a.txt": "a"}),
        ("delete_file", True, {"out/a.txt": "old"}),
        ("unique_name", True, {"out/a.txt": "old", "out/a.txt02011970_000000000": "a"}),
        ("move_file", True, {"out/a.txt": "old", "spare/a.txt": "a"}),
    ],
)
def test_move_files_onto_one_that_exists(place, action, ok, files):
    place.put({"out/a.txt": "old"})
    spare = {"destinationFolder": "spare", "create_move_to_folder": True}
    assert place.run("MOVE_FILES", iffileexists=action, **spare, **transfer(mask="a.*")).ok is ok
    assert place.files() == {"in/b.csv": "b", "in/sub/c.txt": "c"} | files


def test_result_files_are_listed_thinned_and_moved(place):
    add = entry("add", "ADD_RESULT_FILENAMES", fields=fields({"name": "in"}), include_subfolders=True)
    thin = entry("thin", "DELETE_RESULT_FILENAMES", specify_wildcard=True, wildcardexclude=r".*\.txt")
    settings = {"CreateDestinationFolder": True, "add_date": True, "AddDateBeforeExtension": True}
    assert place.run("COPY_MOVE_RESULT_FILENAMES", add, thin, action="move", destination_folder="out", **settings).ok
    assert place.files() == {"in/b.csv": "b", "out/a_19700102.txt": "a", "out/c_19700102.txt": "c"}


def test_zip_appends_and_keeps_the_old_archive_when_it_cannot(place):
    place.put({"a.zip": zipped({"旧.txt": "old"})})
    settings = {"sourcedirectory": "in", "zipfilename": "a.zip", "ifzipfileexists": 1, "include_subfolders": True}
    assert place.run("ZIP_FILE", wildcardexclude="b.*", **settings).ok
    assert "holds a.txt already" in place.run("ZIP_FILE", afterzip=1, **settings).errors[0]
    assert place.members("a.zip") == {"旧.txt": "old", "a.txt": "a", "sub/c.txt": "c"}
    assert place.files().keys() == {"a.zip", *TREE}


@pytest.mark.parametrize(
    ("action", "ok", "texts"),
    [("SKIP", True, ["a"]), ("OVERWRITE", True, ["new"]), ("UNIQ", True, ["a", "new"]), ("FAIL", False, ["a"])],
)
def test_unzip_onto_a_file_that_exists(place, action, ok, texts):
    place.put({"x.zip": zipped({"a.txt": "new"})})
    assert place.run("UNZIP", zipfilename="x.zip", targetdirectory="in", iffileexists=action, afterunzip=1).ok is ok
    assert sorted(text for name, text in place.files().items() if name.startswith("in/a")) == texts
    assert ("x.zip" in place.files()) is not ok


@pytest.mark.parametrize(
    ("data", "message"),
    [(zipped({"ok.txt": "", "../out.txt": ""}), "would lie outside"), (b"text", "cannot be unpacked")],
)
def test_unzip_writes_nothing_from_a_bad_archive(place, data, message):
    place.put({"x.zip": data})
    assert message in place.run("UNZIP", zipfilename="x.zip", targetdirectory="in").errors[0]
    assert place.files().keys() == {"x.zip", *TREE}
