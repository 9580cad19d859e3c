import pytest

from tests.kit import Lab, entry
from tests.transfer.servers import openssh


@pytest.fixture(scope="session")
def ssh(tmp_path_factory):
    with openssh(tmp_path_factory.mktemp("ssh")) as login:
        yield login


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)


class Folder:
    def __init__(self, path):
        self.path = path
        path.mkdir()

    def __str__(self):
        return str(self.path)

    def fill(self, files):
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content)

    def files(self):
        return {str(path.relative_to(self.path)): path.read_bytes() for path in self.path.rglob("*") if path.is_file()}


@pytest.fixture
def here(tmp_path):
    return Folder(tmp_path / "here")


@pytest.fixture
def there(tmp_path):
    return Folder(tmp_path / "there")


@pytest.fixture
def run(tmp_path):
    """Runs a job whose last entry has this type, login and settings."""
    lab = Lab(tmp_path)
    return lambda type, login, *before, **more: lab.run(lab.job(*before, entry("go", type, **login | more)))
