import pytest

from tests.server.kit import Served, stock


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """One server for all the tests that leave it as they found it."""
    with Served(stock(tmp_path_factory.mktemp("served") / "root")) as served:
        yield served


@pytest.fixture
def root(tmp_path):
    return stock(tmp_path / "root")
