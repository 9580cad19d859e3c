"""Carte's endpoints, as airflow-pentaho-plugin's own client and operators use them."""

import importlib
import sys
import time
from types import SimpleNamespace

import pytest
import requests
from lxml import etree

from tests.server.kit import until


class AirflowException(Exception):
    pass


@pytest.fixture
def airflow(served, monkeypatch):
    """The plugin's operators, on a stand-in for the two base classes of Airflow."""
    host, _, port = served.url.rpartition(":")
    extras = {"rep": "etl", "carte_username": "olga", "carte_password": served.tokens["olga"]}
    connection = SimpleNamespace(host=host, port=port, login="admin", password="rep-secret", extra_dejson=extras)
    logged, pushed = [], {}

    class BaseHook:
        def get_connection(self, id):
            return connection

    class BaseOperator:
        log = SimpleNamespace(**dict.fromkeys(("info", "error"), lambda text, *_: logged.append(text)))

        def xcom_push(self, context, key, value):
            pushed[key] = value

    base = SimpleNamespace(
        __version__="2.10", AirflowException=AirflowException, BaseHook=BaseHook, BaseOperator=BaseOperator
    )
    for name in ("airflow", "airflow.hooks", "airflow.hooks.base", "airflow.models"):
        monkeypatch.setitem(sys.modules, name, base)
    hooks, operators = (
        importlib.reload(importlib.import_module(f"airflow_pentaho.{each}.carte")) for each in ("hooks", "operators")
    )
    monkeypatch.setattr(operators, "time", SimpleNamespace(sleep=lambda _: time.sleep(0.05)))
    return SimpleNamespace(
        job=lambda path, **more: operators.CarteJobOperator(job=path, xcom_push=True, **more).execute({}),
        trans=lambda path, **more: operators.CarteTransOperator(trans=path, xcom_push=True, **more).execute({}),
        client=lambda: hooks.PentahoCarteHook().get_conn(),
        extras=extras,
        logged=logged,
        pushed=pushed,
    )


def carte(served, endpoint, user="olga", headers=None, **query):
    login = (user.encode(), served.tokens[user].encode())
    response = requests.get(f"{served.url}/kettle/{endpoint}", params=query, auth=login, headers=headers)
    return response.status_code, etree.fromstring(response.content)


def test_the_job_operator_gets_each_line_once(served, airflow):
    airflow.job("/ETL/Hello", params={"DAY": "星期一", "OTHER": "x"})
    run = served.call("runs", limit=1).json()[0]
    assert [line for line in airflow.logged if " - " in line] == served.log(run["id"]).split("\n")
    assert "@day 星期一 var x" in served.log(run["id"])
    assert (run["choices"], airflow.pushed["err_count"]) == ({"DAY": "星期一", "OTHER": "***"}, 0)
    assert "rep-secret" not in served.printed


def test_without_a_repository_a_name_is_a_file(served, airflow):
    airflow.extras["rep"] = None
    airflow.job(str(served.root / "同步.kjb"), level="Nothing")
    assert served.call("runs", limit=1).json()[0]["state"] == "succeeded"
    assert not any(" - " in line for line in airflow.logged)


def test_the_transformation_operator(airflow):
    airflow.trans("/etl/rows")
    assert any("写入.0 - Finished processing (I=0, O=0, R=3, W=3" in line for line in airflow.logged)
    for name in ("rows", "rows.ktr", "Own name"):
        status = airflow.client().trans_status(name)["transstatus"]
        steps = [(step["stepname"], step["linesWritten"]) for step in status["stepstatuslist"]["stepstatus"]]
        assert (status["status_desc"], steps) == ("Finished", [("读取", "3"), ("写入", "3")])
        assert "Finished processing" in status["result"]["log_text"]


@pytest.mark.parametrize(
    ("kind", "path", "message"),
    [
        ("job", "/failing", "no good"),
        ("trans", "/bad", "no good"),
        ("job", "/missing", "ERROR: There is no job"),
        ("job", "/../outside", "ERROR: There is no job"),
    ],
)
def test_a_failure_fails_the_task(airflow, kind, path, message):
    with pytest.raises(AirflowException, match=message):
        getattr(airflow, kind)(path)


@pytest.mark.parametrize(
    ("job", "description", "errors"), [("false", "Finished", "0"), ("failing", "Finished (with errors)", "1")]
)
def test_as_in_carte_only_errors_count(served, job, description, errors):
    served.ended(id := carte(served, "runJob", job=job)[1].findtext("id"))
    status = carte(served, "jobStatus", id=id)[1]
    assert [status.findtext(tag) for tag in ("status_desc", "result/nr_errors", "result/result")] == [
        description,
        errors,
        "N",
    ]


def test_run_stop_and_remove(served):
    def listed():
        return carte(served, "status", xml="Y")[1].xpath(f"jobstatuslist/jobstatus[id={id}]/status_desc/text()")

    id = carte(served, "runJob", job="/slow")[1].findtext("id")
    assert listed() == ["Running"]
    assert carte(served, "removeJob", name="slow", id=id)[0] == 409
    assert carte(served, "stopTrans", id=id)[0] == carte(served, "stopJob", name="other", id=id)[0] == 404
    assert carte(served, "stopJob/", name="slow", id=id)[1].findtext("result") == "OK"
    until(lambda: listed() == ["Stopped"])
    assert carte(served, "removeJob", name="slow", id=id)[1].findtext("result") == "OK"
    assert (listed(), served.run(id)["state"]) == ([], "stopped")


def test_run_and_remove_a_transformation(served):
    assert served.ended(id := carte(served, "runTrans", trans="bad")[1].findtext("id"))["state"] == "failed"
    assert carte(served, "transStatus", id=id)[1].xpath("//stepstatus[errors=1]/stepname/text()") == ["abort"]
    assert [carte(served, "removeTrans", id=id)[0] for _ in range(2)] == [200, 404]


@pytest.mark.parametrize(
    ("user", "headers"),
    [
        ("李雷", {}),
        ("olga", {"User-Agent": "Mozilla/5.0 (X11; Linux x86_64) Chrome/140"}),
        ("olga", {"Sec-Fetch-Site": "cross-site"}),
        ("olga", {"Host": "rebound.example"}),
    ],
)
def test_only_an_operators_program_gets_in(served, user, headers):
    status, answer = carte(served, "executeJob", user, headers, job="slow.kjb")
    assert (status, answer.findtext("result")) == (403, "ERROR")


def test_programs_are_asked_for_a_login_and_browsers_never(served):
    url = f"{served.url}/kettle/status"
    assert requests.get(url).headers["WWW-Authenticate"].startswith("Basic")
    assert "WWW-Authenticate" not in requests.get(url, headers={"User-Agent": "Mozilla/5.0"}).headers
    assert requests.get(url, auth=("ada", served.tokens["olga"])).status_code == 401
    assert carte(served, "registerJob")[0] == carte(served, "jobStatus", name="\0\x01", id="x")[0] == 404
