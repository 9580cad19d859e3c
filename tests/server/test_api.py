import re
from itertools import filterfalse

import pytest
import requests

from pykettle.server.users import Users
from tests.server.kit import PRIVATE, until

PICKS = {"DATABASE": "仓库", "来源": "PROD", "目标": "LOCAL"}


def test_a_configured_job_is_recorded_whole_and_without_its_variables(served):
    run = served.ended(id := served.start("李雷", job="sync", choices=PICKS))
    facts = [run[key] for key in ("username", "address", "job", "file", "choices", "state", "status")]
    assert facts == ["李雷", "127.0.0.1", "sync", "同步.kjb", PICKS, "succeeded", 0]
    assert run["submitted"] <= run["started"] < run["ended"] and run["ended"].endswith("Z")
    assert [(each["step"], each["counters"]["written"]) for each in run["steps"]] == [("读取", 3), ("写入", 3)]
    assert [each["file"] for each in run["diagrams"]] == ["同步.kjb", "rows.ktr"]
    assert 'class="node done" data-name="复制"' in served.call(f"runs/{id}/diagrams/0").text
    assert "@*** *** at ***:*** for 仓库 by 5000" in served.log(id)
    stored = b"".join(file.read_bytes() for file in (served.root / ".pykettle-server").iterdir())
    assert "Use *** or ***" in served.call("console/diagram", user="ada", job="sync").text
    seen = served.call("console", user="ada").text + served.printed + stored.decode(errors="replace")
    assert [word for word in [*filterfalse(str.isdigit, PRIVATE), *served.tokens.values()] if word in seen] == []


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ({"job": "other"}, 404, "no job 'other'"),
        ({"job": "sync", "choices": PICKS | {"目标": "PROD"}}, 422, "目标 must be one of: LOCAL, TEST"),
        ({"job": "sync", "choices": {"DATABASE": "shop"}}, 422, "来源 must be one of"),
        ({"job": "sync", "choices": PICKS | {"HOST": "mine"}}, 422, "no choice 'HOST'"),
        (
            {"job": "sync", "choices": PICKS | {"来源": "TEST", "目标": "TEST"}},
            422,
            "来源 and 目标 cannot both be TEST",
        ),
        ({"job": "sync", "choices": PICKS, "values": {"HOST": "mine"}}, 422, "values: there is no such setting"),
        ({"job": "sync", "choices": PICKS, "level": "Rowlevel"}, 422, "level: there is no such setting"),
        ({"file": "同步.kjb"}, 403, "takes an operator's token"),
    ],
)
def test_a_console_user_gets_only_what_is_offered(served, body, status, message):
    response = served.call("runs", body, "ada")
    assert (response.status_code, message in response.json()["detail"]) == (status, True), response.text


def test_an_identical_run_is_refused_until_the_first_has_ended(served):
    body = {"job": "slow", "choices": {"N": "1"}}
    first = served.waiting(served.start("ada", **body))
    refusal = served.call("runs", body, "李雷")
    assert (refusal.status_code, f"Run {first} " in refusal.text) == (409, True)
    assert served.call(f"runs/{first}/stop", {}, "李雷").status_code == 403
    assert served.call(f"runs/{first}/stop", {}, "ada").status_code == 202
    run = served.ended(first)
    assert (run["state"], run["message"]) == ("stopped", "Stopped by ada.")
    assert served.stop(served.start("李雷", **body))["state"] == "stopped"


def test_runs_may_be_kept_apart_by_some_of_their_choices(served):
    ids = [served.start(job="shared", choices={"FROM": "a", "TO": target}) for target in "cd"]
    refusal = served.call("runs", {"job": "shared", "choices": {"FROM": "b", "TO": "c"}})
    assert [served.stop(id)["state"] for id in ids] == ["stopped"] * 2
    assert refusal.json() == {"detail": f"Run {ids[0]} is still going, with the same TO."}


def test_rows_are_counted_and_drawn_while_they_move(served):
    id = served.start(file="endless.ktr")
    until(lambda: any(step["counters"]["read"] for step in served.run(id)["steps"]))
    drawing = served.call(f"runs/{id}/diagrams/0").text
    assert served.stop(id)["state"] == "stopped"
    assert re.search(r'"node running" data-name="take".*>[1-9]\d* rows<', drawing)


def test_an_operator_runs_a_file_that_console_users_do_not_see(served):
    id = served.start(file="etl/hello.kjb", values={"DAY": 20240301, "OTHER": "x", "DB_PASSWORD": "sa"})
    assert served.ended(id)["choices"] == {"DAY": "20240301", "OTHER": "***", "DB_PASSWORD": "***"}
    assert "@day 20240301 var x key -p***" in served.log(id)
    assert {served.call(f"runs/{id}{end}", user="ada").status_code for end in ("", "/log", "/diagrams/0")} == {404}
    assert id not in [run["id"] for run in served.call("runs", user="ada").json()]
    assert [run["id"] for run in served.call("runs", before=id + 1, limit=1).json()] == [id]
    page = served.call(f"runs/{id}/log", start=1, limit=1).json()
    assert (page["lines"][0]["text"], page["next"], page["complete"]) == (served.log(id).split("\n")[1], 2, False)
    assert served.call(f"runs/{id}/log", start=2).json()["complete"]


@pytest.mark.parametrize(
    ("file", "status", "logged"),
    [
        ("failing.kjb", 1, "no good"),
        ("unsupported.ktr", 8, "NoSuchStep"),
        ("escape.kjb", 1, "outside the server's folder"),
    ],
)
def test_failures(served, file, status, logged):
    run = served.ended(id := served.start(file=file))
    assert (run["state"], run["status"]) == ("failed", status)
    assert logged in served.log(id) and logged in run["message"] and "@outside" not in served.log(id)


def test_only_kettle_files_below_the_root_are_run(served):
    (served.root / "link.kjb").symlink_to(served.root.parent / "outside.kjb")
    (served.root / "script.py").write_text("")
    names = [
        "../outside.kjb",
        str(served.root.parent / "outside.kjb"),
        "link.kjb",
        "%2e%2e/outside.kjb",
        "script.py",
        "",
    ]
    assert {served.call("runs", {"file": name}).status_code for name in names} == {404}
    assert {served.call("runs", {"file": name}).status_code for name in ("a\0.kjb", "x" * 300, "a/" * 2000)} == {400}
    assert served.call("runs", {"file": "broken.kjb"}).status_code == 422


def test_bad_requests_are_refused_without_an_echo(served):
    response = served.call("runs", {"file": "bad.ktr", "values": {"PASSWORD": ["sesame"]}})
    assert (response.status_code, "sesame" in response.text) == (422, False)
    assert served.call("runs", {"file": "bad.ktr", "values": {"A": "\ud800"}}).status_code == 400
    assert served.call("runs", {"file": "x" * 2**20}).status_code == 413
    assert served.call(f"runs/{10**30}").status_code == 422


def test_every_endpoint_is_described_and_needs_a_token(served):
    paths = requests.get(f"{served.url}/openapi.json").json()["paths"]
    assert {"/api/runs", "/api/runs/{id}", "/api/runs/{id}/log", "/api/runs/{id}/stop"} <= paths.keys()
    for path, methods in paths.items():
        for method in methods:
            assert requests.request(method, served.url + path.format(id=1, number=0), json={}).status_code == 401


def test_a_revoked_token_stops_working_at_once(served):
    token = served.as_admin(Users.add, "leaver")
    assert served.call("console", user=token).json()["username"] == "leaver"
    served.as_admin(Users.revoke, "leaver")
    assert served.call("console", user=token).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example:8080"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:8080", "Origin": "http://localhost:3000"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "ETL.example", "Origin": "https://etl.example", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "[::1]:8080"}, 200),
    ],
)
def test_other_sites_are_refused_even_with_a_token(served, headers, status):
    assert served.call("console", headers=headers).status_code == status


def test_a_link_from_another_site_opens_the_page_which_cannot_be_framed(served):
    response = requests.get(served.url, headers={"Sec-Fetch-Site": "cross-site"})
    assert response.ok and "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
    assert served.url.startswith("http://127.0.0.1:")
