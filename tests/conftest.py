import pytest

from tests.kit import Lab

pytest_plugins = ["tests.servers"]


@pytest.fixture(autouse=True)
def _away_from_home(tmp_path, monkeypatch):
    """Keeps the developer's own kettle.properties out of the tests."""
    monkeypatch.setenv("KETTLE_HOME", str(tmp_path))


@pytest.fixture(params=[1, 3, None], ids=["batch1", "batch3", "default"])
def lab(tmp_path, request):
    return Lab(tmp_path, request.param)


@pytest.fixture
def plain_lab(tmp_path):
    """At the default batch size only, for tests with many rows or none."""
    return Lab(tmp_path)
