import pytest

from pykettle.testing import Kettle
from tests.kit import Lab


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    return Lab(folder)


@pytest.fixture
def new_test(project, tmp_path_factory):
    """Makes a harness for a test in the project's folder. All share one snapshot."""
    return lambda update=False: Kettle(
        project.folder, tmp_path_factory.mktemp("test"), project.folder / "snapshots/a.snap", update
    )
