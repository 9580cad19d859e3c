"""The examples are written for SQLite."""

import shutil
from pathlib import Path

import pytest

from tests.servers import Server

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("kind", ["postgresql", "mariadb"])
@pytest.mark.parametrize(
    ("job", "copies"),
    [
        ("onetable_A.kjb", {"orders": "orders_copy"}),
        ("incremental_sync/sync.kjb", {"members": "members_copy"}),
        ("copy_all_tables/copy_all_tables.kjb", {"customers": "customers", "orders": "orders"}),
    ],
)
def test_an_example_runs_on_another_database(plain_lab, request, kind, job, copies):
    server = request.getfixturevalue(kind)
    urls = {}
    for name in ("source", "target"):
        server.execute(f"DROP DATABASE IF EXISTS example_{name}", f"CREATE DATABASE example_{name}")
        urls[name] = server.address.set(database=f"example_{name}").render_as_string(hide_password=False)
    folder = shutil.copytree(EXAMPLES, plain_lab.folder / "examples", ignore=shutil.ignore_patterns("*.sqlite"))
    plain_lab.run(folder / job, {"connections": urls}, capture=False).check()
    for table, copy in copies.items():
        assert Server(urls["target"]).rows(copy) == Server(urls["source"]).rows(table) != []
