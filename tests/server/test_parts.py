"""The configuration, the `user` command, the limit on failed logins and the limit on logs."""

import pytest

from pykettle.cli.main import dispatch
from pykettle.engine.log import Level, LogLine
from pykettle.errors import KettleError
from pykettle.server import orders
from pykettle.server.config import Config
from pykettle.server.guards import Gate
from pykettle.server.storage import open_database
from pykettle.server.users import Users
from pykettle.server.watch import LogBuffer
from tests.server.kit import Served, stock


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_run = 2", "max_run: there is no such setting"),
        ("max_runs = 0", "max_runs: Input should be greater than or equal to 1"),
        ("[jobs.a]\ntitle = 'x'", "jobs.a.file: Field required"),
        ("[jobs.a]\nfile = 'a.kjb'\nchoices.X = []", "jobs.a.choices.X: .* at least 1 item"),
        ("[jobs.a]\nfile = 'a.kjb'\nchoices.X.PASSWORD = 'sesame'", "jobs.a.choices.X.PASSWORD: .* dictionary"),
        ("[jobs.a]\nfile = 'a.kjb'\nexclusive = ['X']", "exclusive names 'X'"),
        ("history = '${env:NOT_SET_ANYWHERE}'", "needs the environment variable NOT_SET_ANYWHERE"),
        ("history = 'oracle://me:sesame@localhost/x'", "history must start with"),
        ("history = 'postgresql://me:a@sesame@localhost/x'", "as %40"),
        ("history = 'sesame'", "not a URL"),
    ],
)
def test_a_wrong_configuration_is_named_without_its_values(tmp_path, text, message):
    (tmp_path / "pykettle-server.toml").write_text(text)
    with pytest.raises(KettleError, match=message) as caught, open_database(Config.read(tmp_path)):
        pass
    assert "sesame" not in str(caught.value)


def test_which_of_a_choices_values_are_hidden(root):
    (root / "pykettle-server.toml").write_text(
        "[jobs.a]\nfile = 'slow.kjb'\nallow_same = true\nchoices.Y = ['DEMO']\n[jobs.a.choices.X.DEMO]\n"
        "db.host = 'h'\ndb.port = 1\nDBPORT = 2\nPWD = 3\nPASS = 'Demo'\nSYSTEM = 'demo'\nREPORT = 4\nFULL = true",
        "utf-8-sig",
    )
    order = orders.configured(Config.read(root), "a", {"X": "DEMO", "Y": "DEMO"}).order
    assert (set(order.secrets), order.passwords) == ({"h", "1", "2", "3", "Demo"}, ["3", "Demo"])
    assert (order.values["db.port"], order.values["FULL"], order.values["Y"]) == ("1", "true", "DEMO")


def test_the_user_command(tmp_path, capsys):
    def user(*words):
        assert dispatch(["user", *words, "--root", str(tmp_path)]) == 0
        return capsys.readouterr().out

    assert user("list") == ""
    token = user("add", "李雷", "--operator").strip()
    user("add", "ada")
    user("revoke", "ada")
    lines = [line.split()[:2] + line.split()[4:5] for line in user("list").splitlines()]
    assert lines == [["ada", "console", "revoked"], ["李雷", "operator"]]
    with open_database(Config.read(tmp_path)) as engine:
        assert Users(engine).holder_of(token).name == "李雷"
    for words, message in ((("revoke", "ada"), "no active user"), (("add", "a:b"), "cannot be a user's name")):
        with pytest.raises(KettleError, match=message):
            user(*words)


def test_failed_logins_are_limited_by_address(tmp_path):
    with open_database(Config.read(tmp_path)) as engine:
        users, clock = Users(engine), [0]
        gate, known, new = Gate(users, lambda: clock[0]), users.add("known"), users.add("new")
        assert gate.admit("a", known)
        assert [gate.admit("a", "guess") for _ in range(10)] == [None] * 10
        for token in ("guess", new):
            with pytest.raises(KettleError, match="Try again in 60 seconds"):
                gate.admit("a", token)
        assert gate.admit("a", known) and gate.admit("b", new)
        clock[0] = 60
        assert gate.admit("a", new)


def test_a_forwarded_address_does_not_evade_the_limit(root):
    with Served(root) as served:
        answers = [served.call("console", user="guess", headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(11)]
        assert [answer.status_code for answer in answers] == [401] * 10 + [429]


def test_a_named_proxy_tells_the_address(tmp_path):
    with Served(stock(tmp_path / "root", "proxies = ['127.0.0.1']\nspare_processes = 0")) as served:
        run = served.call("runs", {"file": "etl/hello.kjb"}, headers={"X-Forwarded-For": "192.0.2.7"}).json()
        assert (run["address"], served.ended(run["id"])["state"]) == ("192.0.2.7", "succeeded")


def test_a_long_log_keeps_its_start_and_its_end():
    log = LogBuffer(2)
    for number in range(1500):
        log.write(LogLine(0, Level.BASIC, "job", f"{number}\0\ud800"))
    first, last = ([line.text.split(" - ")[-1] for line in log.take(is_final)] for is_final in (False, True))
    assert first[:2] == ["0\ufffd\ufffd", "1\ufffd\ufffd"] and "max_log_lines" in first[2]
    assert (last[0], len(last), last[-1]) == ("498 lines are left out.", 1001, "1499\ufffd\ufffd")
