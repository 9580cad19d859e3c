import pytest

from pykettle.engine.log import Secrets


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("mysql -uroot -phunter22x -proot", "mysql -uroot -p***x -p***"),
        ("root of rooted", "*** of rooted"),
        ("ftp://ann:a@b@example.com/x", "ftp://ann:***@example.com/x"),
        ("Server=db;PWD=x1;UID=ann", "Server=db;PWD=***;UID=ann"),
    ],
)
def test_passwords_are_hidden(text, shown):
    secrets = Secrets()
    for secret in ("hunter22", "root", "x"):
        secrets.add(secret)
    assert secrets.hide(text) == shown
