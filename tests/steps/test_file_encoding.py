import pytest

from tests.kit import grid, step

TEXT = "订单\r\n" * 200_000  # more than one chunk


def change(lab, data, source, target, to="new/b"):
    (lab.folder / "a").write_bytes(data)
    settings = {"sourceencoding": source, "targetencoding": target, "createparentfolder": True}
    return (
        grid("in", "a, b", (lab.folder / "a", lab.folder / to)),
        step("change", "ChangeFileEncoding", filenamefield="a", targetfilenamefield="b", **settings),
    )


@pytest.mark.parametrize(
    ("source", "data", "target", "expected", "to"),
    [
        ("GBK", TEXT.encode("gbk"), "UTF-8", TEXT.encode(), "new/b"),
        ("", TEXT.encode(), "UTF-16", b"\xfe\xff" + TEXT.encode("utf-16-be"), "a"),
        ("UTF-16", TEXT.encode("utf-16-be"), "GBK", TEXT.encode("gbk"), "b"),
        ("UTF-16", TEXT.encode("utf-16"), "GBK", TEXT.encode("gbk"), "b"),
    ],
    ids=range(4),
)
def test_changes_the_encoding(plain_lab, source, data, target, expected, to):
    plain_lab.rows(*change(plain_lab, data, source, target, to))
    assert (plain_lab.folder / to).read_bytes() == expected


@pytest.mark.parametrize(
    ("data", "message"), [(b"\xb6\xa9", "are not utf-8 text"), ("订".encode(), "cannot be written")]
)
def test_what_does_not_convert_leaves_the_file(plain_lab, data, message):
    assert message in plain_lab.failure(*change(plain_lab, data, "UTF-8", "ISO-8859-1", "a"))
    assert (plain_lab.folder / "a").read_bytes() == data
