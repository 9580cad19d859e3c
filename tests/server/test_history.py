"""The history and the users, on SQLite, PostgreSQL and MariaDB."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from pykettle.errors import KettleError
from pykettle.server.config import Config
from pykettle.server.history import History
from pykettle.server.records import Ending, Line, Report, State, Submission
from pykettle.server.schema import metadata
from pykettle.server.storage import open_database, sole_use
from pykettle.server.users import Users
from tests.server.kit import Served, stock, until

SUBMISSION = Submission(
    username="李雷", address="::1", job="sync", file="etl/同步_1.kjb", kind="job", name="Own 😀", choices={"源": "PROD"}
)


@pytest.fixture(params=["sqlite", "postgresql", "mariadb"])
def database(request):
    server = request.getfixturevalue(request.param)
    yield server
    metadata.drop_all(server.engine)
    server.execute("DROP TABLE IF EXISTS pykettle_version")


@pytest.fixture
def config(database, tmp_path):
    return Config(root=tmp_path, secrets=[], history=database.url)


@pytest.fixture
def engine(config):
    with open_database(config) as engine:
        yield engine


def test_a_run_from_queue_to_end(engine):
    history, long_svg = History(engine), "图" * 100_000
    id = history.add(SUBMISSION)
    assert history.unfinished() == {id: None}
    history.begin(id, (12, 3.5))
    assert history.unfinished() == {id: [12, 3.5]}
    history.take(id, Report(lines=[Line(text="第一 😀 %s")], drawings={0: "old"}))
    history.take(id, Report(drawings={0: "old"}))
    ending = Ending(state=State.FAILED, status=1, message="坏了")
    history.take(id, Report(lines=[Line(text="二" * 10_000, error=True)], drawings={0: long_svg}, ending=ending))
    run = history.find(id)
    assert Submission(**dict(run)) == SUBMISSION
    assert (run.state, run.status, run.message, run.log_lines) == (State.FAILED, 1, "坏了", 2)
    assert run.submitted < run.started < run.ended
    assert history.lines(id, 0, 2) == [Line(text="第一 😀 %s"), Line(text="二" * 10_000, error=True)]
    assert (history.drawing(id, 0), history.unfinished()) == (long_svg, {})
    names = ("同步_1", "同步_1.KJB", "/etl/同步_1", "own 😀", "步_1", "同步_", "%")
    assert [len(history.listed("job", 9, name)) for name in names] == [1, 1, 1, 1, 0, 0, 0]


def test_users(engine):
    users = Users(engine)
    first, other = users.add("ada", operator=True), users.add("Ada")
    assert [users.holder_of(token).operator for token in (first, other)] == [True, False]
    with pytest.raises(KettleError, match="already"):
        users.add("ada")
    users.revoke("ada")
    second = users.add("ada")
    assert (users.holder_of(first), users.holder_of(second).operator) == (None, False)


def test_the_migrations_make_the_declared_tables(engine):
    def is_ours(name, type, _):
        return type != "table" or name in metadata.tables

    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts={"include_name": is_ours}), metadata) == []


def test_one_server_at_a_time(engine):
    with sole_use(engine), pytest.raises(KettleError, match="another pykettle server"), sole_use(engine):
        pass


def test_a_newer_history_is_left_alone(database, config, engine):
    database.execute("UPDATE pykettle_version SET version_num = '999'")
    with pytest.raises(KettleError, match="written by a newer pykettle"), open_database(config):
        pass


def test_a_server_keeps_its_history_there(database, engine, tmp_path):
    tokens = {"olga": Users(engine).add("olga", operator=True)}
    with Served(stock(tmp_path / "root", f"history = '{database.url}'"), tokens=tokens) as served:
        ids = [served.start(file=file) for file in ("同步.kjb", "failing.kjb")]
        assert [served.ended(id)["state"] for id in ids] == ["succeeded", "failed"]
    assert database.rows("pykettle_runs", "id, file") == [(1, "同步.kjb"), (2, "failing.kjb")]


def test_a_history_that_is_away_for_a_while_loses_nothing(sqlite, tmp_path):
    with open_database(Config(root=tmp_path, secrets=[], history=sqlite.url)) as engine:
        tokens = {"olga": Users(engine).add("olga", operator=True)}
    with Served(stock(tmp_path / "root", f"history = '{sqlite.url}'"), tokens=tokens) as served:
        sqlite.execute("ALTER TABLE pykettle_log RENAME TO away")
        id = served.start(file="etl/hello.kjb")
        until(lambda: "cannot be written" in served.printed)
        sqlite.execute("ALTER TABLE away RENAME TO pykettle_log")
        assert (served.ended(id)["state"], served.log(id).count("@day none")) == ("succeeded", 1)


def test_a_stored_history_of_version_1_opens(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as old:
        old.executescript(Path(__file__).with_name("history_v1.sql").read_text("utf-8"))
    with open_database(Config(root=tmp_path, secrets=[], history="sqlite:///old.db")) as engine:
        history = History(engine)
        run = history.find(1)
        assert (run.username, run.state, run.choices["来源"]) == ("李雷", State.SUCCEEDED, "PROD")
        assert (run.steps[1].counters.read, run.result.ok, run.diagrams[0].file) == (3, True, "同步.kjb")
        assert "Start of job execution" in history.lines(1, 0, 1)[0].text
        assert Users(engine).holder_of("stored token").name == "李雷"
        assert history.add(SUBMISSION) == 2


def test_a_wrong_login_is_told_without_the_password(postgresql, tmp_path):
    url = postgresql.address.set(password="wrong-word").render_as_string(hide_password=False)
    with (
        pytest.raises(KettleError, match="cannot use the history") as caught,
        open_database(Config(root=tmp_path, secrets=[], history=url)),
    ):
        pass
    assert "wrong-word" not in str(caught.value)
