import gzip
import zipfile
from pathlib import Path

import pytest

from pykettle.errors import KettleError
from pykettle.files.listing import walk, wildcard
from pykettle.files.paths import UnmappedPath, is_remote, locate, name_of, password_in, shown, url_of
from pykettle.files.streams import replacing
from tests.files.samples import csv_input, text_output
from tests.kit import grid

MAP = {"C:\\etl": "/srv/etl", "c:\\etl\\My Data": "/data", "\\\\nas\\share": "/mnt/nas"}


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("/a\\b/../c.txt", "/a/c.txt"),
        ("in/x", "/base/in/x"),
        ("file:///a/b%20c", "/a/b c"),
        ("file:/a/100%.txt", "/a/100%.txt"),
        ("file://a/b", "/a/b"),
        ("file:////usr/x", "/usr/x"),
        ("//usr/x", "/usr/x"),
        ("file:///file:///a", "/a"),
        ("c:\\ETL\\in.csv", "/srv/etl/in.csv"),
        ("file:///C:/etl/My%20Data/x", "/data/x"),
        ("\\\\nas\\share\\x", "/mnt/nas/x"),
        ("file:////nas/share/x", "/mnt/nas/x"),
        ("file://///nas/share/x", "/mnt/nas/x"),
    ],
)
def test_names(name, path):
    assert locate(name, MAP, Path("/base")) == Path(path)


@pytest.mark.parametrize(
    ("name", "prefix"),
    [("D:\\x", "D:"), ("C:\\etl2\\x", "C:"), ("\\\\usr\\s\\x", "\\\\usr\\s"), ("zip:file:///D:/a.zip!/x", "D:")],
)
def test_an_unmapped_windows_path_is_an_error(name, prefix):
    with pytest.raises(UnmappedPath, match=r"pykettle\.toml") as error:
        locate(name, MAP)
    assert error.value.prefix == prefix


def test_names_read_back():
    path = Path("/a/50%20 off.txt")
    assert locate(name_of(path), {}) == locate(url_of(path), {}) == path


def test_a_remote_url_keeps_its_login_but_does_not_show_it():
    url = "sftp://ann:s3cret@127.0.0.1:2222/in/x.csv"
    path = locate(url, {})
    assert is_remote(path) and url_of(path) == url and password_in(url) == "s3cret"
    assert shown(path) == "sftp://ann:***@127.0.0.1:2222/in/x.csv"
    with pytest.raises(KettleError, match="cannot reach nosuch: URLs"):
        locate("nosuch://x/y", {})


def test_archives(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("d/e/x.txt", "x")
    (tmp_path / "b.csv.gz").write_bytes(gzip.compress(b"b"))
    root = locate(f"zip:file://{tmp_path}/a.zip", {})
    assert sorted(each.name for each in walk(root, deep=True)) == ["d", "e", "x.txt"]
    assert locate(url_of(root / "d/e/x.txt"), {}).read_bytes() == b"x"
    assert not (root / "y").exists()
    assert locate(f"gz:{tmp_path}/b.csv.gz!b.csv", {}).read_bytes() == b"b"


def test_steps_use_other_schemes(plain_lab):
    url = f"memory://{plain_lab.folder.name}/out"
    plain_lab.rows(grid("rows", "a, b", ("x", "y")), text_output(plain_lab, {"name": url}, separator=","))
    assert plain_lab.rows(csv_input(plain_lab, "") | {"filename": f"{url}.txt"}) == [("x", "y")]


def test_wildcards_and_loops(tmp_path):
    assert [wildcard(r".*\.csv", "b.*")(name) for name in ("a.csv", "b.csv", "a.CSV", "a.csv~")] == [1, 0, 0, 0]
    with pytest.raises(KettleError, match="regular expression"):
        wildcard("*.csv")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert list(walk(tmp_path, deep=True)) == [tmp_path / "loop"]


def test_a_failed_replacement_leaves_the_old_file(tmp_path):
    (path := tmp_path / "x").write_text("old")
    path.chmod(0o640)
    with pytest.raises(ZeroDivisionError), replacing(path) as file:
        file.write(b"half" * (1 // 0))
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]
    with replacing(path) as file:
        file.write(b"new")
    assert path.read_text() == "new" and path.stat().st_mode & 0o777 == 0o640
