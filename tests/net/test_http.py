import base64
import json
import time

import pytest
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, Encoding, pkcs12

from pykettle.model.passwords import encrypt
from tests.kit import entry, error_hop, grid, rows, step
from tests.net.certificates import self_signed
from tests.net.web_server import web_server

RESULT = {"name": "reply", "code": "status"}


@pytest.fixture
def web():
    with web_server() as server:
        yield server


def basic(login):
    return "Basic " + base64.b64encode(login.encode()).decode()


def test_rest_sends_body_headers_parameters_and_login_over_one_connection(lab, web):
    rest = step(
        "call",
        "Rest",
        url="${BASE}/items",
        method="POST",
        applicationType="JSON",
        bodyField="body",
        headers={"header": {"field": "id", "name": "X-Id"}},
        parameters={"parameter": {"field": "body", "name": "q"}},
        matrixParameters={"matrixParameter": {"field": "id", "name": "m"}},
        httpLogin="ann",
        httpPassword=f"Encrypted {encrypt('s3cret')}",
        result=RESULT,
    )
    found = lab.rows(grid("in", "id Integer #, body", (1, "王 &"), (2, "b")), rest, variables={"BASE": web.url})
    assert found == [(1, "王 &", '{"ok": true}', 200), (2, "b", '{"ok": true}', 200)]
    first, second = web.seen
    assert (first.path, first.body.decode()) == ("/items;m=1?q=%E7%8E%8B+%26", "王 &")
    assert [first.headers[name] for name in ("X-Id", "Content-Type", "Authorization")] == [
        "1",
        "application/json",
        basic("ann:s3cret"),
    ]
    assert first.port == second.port


def test_rest_get_sends_neither_body_nor_parameters_and_takes_any_status(plain_lab, web):
    web.pages["/"] = 401, {"Content-Type": "text/plain; charset=GBK", "X-Path": "a/b"}, "拒绝".encode("gbk")
    settings = {"bodyField": "a", "parameters": {"parameter": {"field": "a", "name": "q"}}}
    rest = step("call", "Rest", url=web.url, method="GET", result={**RESULT, "response_header": "headers"}, **settings)
    [(_, reply, status, headers)] = plain_lab.rows(grid("in", "a", "x"), rest)
    assert (reply, status, json.loads(headers)["X-Path"], web.seen[0].body) == ("拒绝", 401, "a/b", b"")


def test_only_a_get_follows_a_redirect_and_no_cookie_outlives_its_row(plain_lab, web):
    web.pages["/old"] = 302, {"Location": "/new", "Set-Cookie": "a=b"}, b""
    rest = step(
        "call", "Rest", url=f"{web.url}/old", dynamicMethod=True, methodFieldName="m", result={"code": "status"}
    )
    assert plain_lab.rows(grid("in", "m", "GET", "POST"), rest) == [("GET", 200), ("POST", 302)]
    assert web.seen[-1].headers["Cookie"] is None


def test_http_client_rejects_a_refused_login_a_time_out_and_a_broken_header(lab, web):
    web.pages["/private"] = 401, {}, b""
    lines = [
        (web.url + path, header) for path, header in (("/private", "a"), ("/hang", "a"), ("/", "a\r\nX: b"), ("/", "a"))
    ]
    headers = {"header": {"name": "h", "parameter": "X-H"}}
    client = step("get", "HTTP", urlInField=True, urlField="url", socketTimeout=300, lookup=headers, result=RESULT)
    steps = grid("in", "url, h", *lines), client, step("bad", "Dummy")
    handling = error_hop("get", "bad", descriptions_valuename="why", codes_valuename="code")
    outcome = lab.run(lab.transformation(*steps, step_error_handling=handling)).check()
    assert [row[3] for row in rows(outcome, "get")] == [200]
    for row, cause in zip(rows(outcome, "bad"), ("status 401", "timed out", "line break"), strict=True):
        assert cause in row[2] and row[3] == "HTTP001"


@pytest.mark.parametrize(
    ("settings", "body"),
    [
        ({"lookup": {"arg": {"name": "a", "parameter": "p"}}, "encoding": "GBK"}, b"p=%A8%A6+%7E*"),
        ({"lookup": {"arg": {"name": "a", "parameter": "p"}, "query": {"name": "a", "parameter": "q"}}}, b"q=%E9+%7E*"),
        ({"requestEntity": "a", "encoding": "UTF-16BE"}, "é ~*".encode("utf-16-be")),
        ({"requestEntity": "file", "postafile": True}, b"\x00\xff"),
    ],
)
def test_http_post_bodies(plain_lab, web, settings, body):
    (file := plain_lab.folder / "data.bin").write_bytes(b"\x00\xff")
    plain_lab.rows(grid("in", "a, file", ("é ~*", file)), step("post", "HTTPPOST", url=web.url, **settings))
    assert web.seen[0].body == body


def test_only_the_named_proxy_is_used(plain_lab, web, monkeypatch):
    with web_server() as other:
        monkeypatch.setenv("HTTP_PROXY", other.url)
        proxy = {"proxyHost": "127.0.0.1", "proxyPort": web.server_port, "httpLogin": "ann", "httpPassword": "p@ss"}
        plain_lab.rows(grid("in", "a", 1), step("call", "Rest", url=f"{other.url}/x", method="GET", **proxy))
        plain_lab.rows(grid("in", "a", 1), step("call", "Rest", url=f"{web.url}/y", method="GET"))
    assert [seen.path for seen in web.seen] == [f"{other.url}/x", "/y"] and not other.seen
    assert (web.seen[0].headers["Proxy-Authorization"], web.seen[0].headers["Authorization"]) == (
        basic("ann:p@ss"),
        None,
    )


@pytest.mark.parametrize("kind", ["JKS", "PKCS12"])
def test_tls_is_verified_against_the_trust_store(plain_lab, kind):
    certificate = self_signed(pem := plain_lab.folder / "server.pem")
    der = certificate.public_bytes(Encoding.DER)
    jks = (
        bytes.fromhex("feedfeed 00000002 00000001 00000002 000161")
        + bytes(8)
        + b"\0\5X.509"
        + len(der).to_bytes(4)
        + der
    )
    p12 = pkcs12.serialize_key_and_certificates(None, None, None, [certificate], BestAvailableEncryption(b"changeit"))
    (store := plain_lab.folder / "trust").write_bytes(jks if kind == "JKS" else p12)
    with web_server(pem) as server:
        rest = step("call", "Rest", url=server.url, method="GET", result={"code": "status"})
        assert "certificate verify failed" in plain_lab.failure(grid("in", "a", 1), rest)
        trusting = rest | {"trustStoreFile": store, "trustStorePassword": "changeit"}
        assert plain_lab.rows(grid("in", "a", 1), trusting) == [("1", 200)]


def test_copies_call_at_once_and_a_stop_leaves_their_requests_behind(plain_lab, web):
    rest = step("call", "Rest", url=f"{web.url}/hang", method="GET", copies=3)
    execution = plain_lab.load(plain_lab.transformation(grid("in", "a", 1, 2, 3), rest)).start()
    while len(web.seen) < 3:
        time.sleep(0.01)
    execution.stop()
    assert execution.wait(20).stopped


def test_availability(lab, web):
    web.pages["/gone"] = 404, {}, b""
    check = step("check", "WebServiceAvailable", urlField="url", resultfieldname="up")
    assert [row[1] for row in lab.rows(grid("in", "url", web.url, f"{web.url}/gone", "nonsense"), check)] == [
        True,
        False,
        False,
    ]
    assert [
        lab.run(lab.job(entry("up", "WEBSERVICE_AVAILABLE", url=url))).ok for url in (web.url, f"{web.url}/gone")
    ] == [True, False]


def test_the_http_entry_uploads_appends_and_keeps_its_target_on_failure(plain_lab, web):
    web.pages["/gone"] = 404, {}, b"no"
    target, upload = plain_lab.folder / "reply.txt", plain_lab.folder / "form.txt"
    target.write_text("old ")
    upload.write_text("a=1")
    download = entry("get", "HTTP", url=web.url, targetfilename=target, uploadfilename=upload, file_appended=True)
    assert plain_lab.run(plain_lab.job(download)).check().files == [target]
    assert (web.seen[0].method, web.seen[0].body) == ("POST", b"a=1")
    assert not plain_lab.run(plain_lab.job(download | {"url": f"{web.url}/gone", "file_appended": False})).ok
    assert target.read_text() == 'old {"ok": true}'
