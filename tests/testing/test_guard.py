import socket

import pytest

from pykettle.testing import Failure
from tests.kit import entry, grid, step


@pytest.fixture
def listener():
    """A port that stands for production. `touched` tells whether anything connected."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server
        with pytest.raises(BlockingIOError):
            server.accept()


def effects(port, outside):
    login = {"server": "127.0.0.1", "port": port}
    return {
        "open the connection 'prod'": entry("do", "SQL", connection="prod", sql="DELETE FROM orders"),
        "call 'http://127.0.0.1": entry("do", "HTTP", url=f"http://127.0.0.1:{port}/", targetfilename="reply.txt"),
        "send mail through": entry("do", "MAIL", replyto="a@example.com", destination="b@example.com", **login),
        "run the command": entry("do", "SHELL", insertScript=True, script=f"touch {outside}/shell"),
        "transfer files": entry("do", "FILE_EXISTS", filename=f"sftp://ann:s3cret@127.0.0.1:{port}/a"),
        f"write to '{outside}/made'": entry("do", "CREATE_FILE", filename=f"{outside}/made"),
        f"write to '{outside}/kept'": entry("do", "DELETE_FILE", filename=f"{outside}/kept"),
        f"write to '{outside}/script'": entry(
            "do", "EVAL", script=f"new java.io.File('{outside}/script').mkdirs(); true"
        ),
    }


@pytest.mark.parametrize("number", range(8))
def test_what_the_test_did_not_provide_fails_it_and_is_not_done(project, new_test, listener, tmp_path, number):
    (outside := tmp_path / "outside").mkdir()
    (outside / "kept").write_text("")
    port = listener.getsockname()[1]
    attempt, doing = list(effects(port, outside).items())[number]
    prod = {
        "name": "prod",
        "type": "POSTGRESQL",
        "server": "127.0.0.1",
        "port": port,
        "database": "erp",
        "password": "s3cret",
    }
    job = project.job(
        doing, entry("anyway", "SUCCESS"), hops=[("START", "do"), ("do", "anyway", "always")], connection=prod
    )
    with pytest.raises(Failure, match="does not provide for") as failure:
        new_test().run(job.name, ok=None)
    assert attempt in str(failure.value) and "s3cret" not in str(failure.value)
    assert [path.name for path in outside.iterdir()] == ["kept"]


def test_the_files_under_test_never_change_even_through_a_link(project, new_test, tmp_path):
    (target := tmp_path / "real.txt").write_text("old")
    (project.folder / "out.txt").symlink_to(target)
    file = {"name": "${Internal.Entry.Current.Directory}/out", "extention": "txt"}
    project.transformation(
        grid("in", "a", "new"), step("write", "TextFileOutput", file=file, header=False, format="UNIX")
    )
    run = new_test().run("main.ktr")
    assert (run.files, run.text("out.txt"), target.read_text()) == (["out.txt"], "new\n", "old")


def test_an_allowed_command_runs_in_the_copy(project, new_test):
    project.job(entry("do", "SHELL", insertScript=True, script="echo hi > made.txt"))
    kettle = new_test()
    kettle.allow("command", "*")
    assert kettle.run("main.kjb").text("made.txt") == "hi\n"


def test_the_projects_own_connections_and_secrets_are_not_used(project, new_test):
    (project.folder / "pykettle.toml").write_text('[connections]\nprod = "sqlite:///${env:NOT_SET}prod.sqlite"')
    project.job(entry("do", "SQL", connection="prod", sql="CREATE TABLE a (b INT)"))
    with pytest.raises(Failure):
        new_test().run("main.kjb")
    assert not list(project.folder.glob("*.sqlite"))


@pytest.mark.parametrize("sql", ["ATTACH '{}' AS x", "ATTACH '' || '{}' AS x", "VACUUM INTO '{}'"])
def test_sql_on_a_stand_in_makes_no_file_outside(project, new_test, tmp_path, sql):
    project.job(entry("do", "SQL", connection="erp", sql=sql.format(tmp_path / "made.sqlite")))
    kettle = new_test()
    kettle.database("erp", sql="CREATE TABLE a (b INT); VACUUM")
    with pytest.raises(Failure, match="tried to write to"):
        kettle.run("main.kjb", ok=None)
    assert not (tmp_path / "made.sqlite").exists()


def test_an_entrys_log_file_is_a_write_too(project, new_test, tmp_path):
    project.transformation(grid("in", "a", 1), name="child")
    project.job(entry("do", "TRANS", filename="child.ktr", set_logfile=True, logfile=tmp_path / "made", logext="log"))
    with pytest.raises(Failure, match="tried to write to"):
        new_test().run("main.kjb", ok=None)
    assert not (tmp_path / "made.log").exists()


def test_a_packed_file_in_the_copy_may_be_written(project, new_test):
    project.transformation(grid("in", "a", 1), step("write", "TextFileOutput", file={"name": "gz:out.gz"}))
    assert new_test().run("main.ktr").files == ["out.gz"]
