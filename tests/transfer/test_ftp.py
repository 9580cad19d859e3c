import datetime
import os
import random
import ssl

import pytest
from pyftpdlib.handlers import FTPHandler, TLS_FTPHandler

from pykettle.files.line_ends import with_line_ends
from tests.job_kit import give_rows
from tests.kit import entry
from tests.net.certificates import self_signed
from tests.transfer.servers import PASSWORD, ftp_server, proxy

BYTES = random.Random(1).randbytes(700_000)
WITHOUT_MLSD = {"proto_cmds": {name: about for name, about in FTPHandler.proto_cmds.items() if name != "MLSD"}}


@pytest.fixture
def ftp(there):
    with ftp_server(there.path) as login:
        yield login


@pytest.mark.parametrize("active", [False, True])
@pytest.mark.parametrize("traits", [{}, WITHOUT_MLSD])
def test_gets_matching_files_and_then_removes_them(run, here, there, active, traits):
    wanted = {"订单 1.csv": BYTES, "empty.csv": b"", "dos.csv": b"a\r\n"}
    there.fill({f"in/{name}": content for name, content in (wanted | {"b": b"b", "folder.csv/c.csv": b"c"}).items()})
    with ftp_server(there.path, **traits) as login:
        settings = {"ftpdirectory": "\\in\\", "wildcard": ".*csv", "control_encoding": "UTF-8", "active": active}
        outcome = run("FTP", login, targetdirectory=here, binary=True, remove=True, **settings).check()
    assert (here.files(), there.files().keys()) == (wanted, {"in/b", "in/folder.csv/c.csv"})
    assert outcome.result.files_retrieved == len(outcome.files) == 3


def test_text_mode_changes_line_ends_but_spares_what_is_no_text(run, ftp, here, there):
    here.fill({"text": b"a\r\nb\nc", "zip": BYTES})
    run("FTP_PUT", ftp, localDirectory=here, remove=True).check()
    assert (here.files(), there.files()) == ({}, {"text": b"a\nb\nc", "zip": BYTES})
    there.fill({"text": b"a\r\nb\nc"})
    run("FTP", ftp, targetdirectory=here).check()
    assert here.files() == {"text": b"a\nb\nc", "zip": BYTES}


def test_line_ends_do_not_depend_on_where_chunks_are_cut():
    chance = random.Random(2)
    for _ in range(300):
        chunks = [bytes(chance.choices(b"a\r\n", k=chance.randrange(4))) for _ in range(6)]
        assert b"".join(with_line_ends(chunks, b"\n")) == b"".join(chunks).replace(b"\r\n", b"\n")


def test_stamps_names_and_moves_files_on_the_server(plain_lab, ftp, here, there):
    there.fill({"a.csv": b"a"})
    settings = {"adddate": True, "AddDateBeforeExtension": True, "movefiles": True, "movetodirectory": "old/2020/"}
    noon = {"clock": datetime.datetime(2020, 3, 4, 12, tzinfo=datetime.UTC).timestamp}
    for create in (False, True):
        job = plain_lab.job(entry("go", "FTP", **ftp, **settings, targetdirectory=here, createmovefolder=create))
        assert plain_lab.run(job, noon).ok == create
    assert (here.files(), there.files()) == ({"a_20200304.csv": b"a"}, {"old/2020/a.csv": b"a"})


@pytest.mark.parametrize(
    ("settings", "ok", "contents"),
    [
        ({}, True, [b"b", b"old"]),
        ({"only_new": False}, True, [b"a", b"b"]),
        ({"ifFileExists": "ifFileExistsCreateUniq"}, True, [b"a", b"b", b"old"]),
        ({"ifFileExists": "ifFileExistsFail"}, False, [b"old"]),
        ({"ifFileExists": "ifFileExistsFail", "success_condition": "success_if_errors_less"}, True, [b"b", b"old"]),
        ({"success_condition": "success_when_at_least", "nr_limit": 2}, False, [b"b", b"old"]),
    ],
)
def test_files_that_exist_and_success_conditions(plain_lab, ftp, here, there, settings, ok, contents):
    there.fill({"a": b"a", "b": b"b"}), here.fill({"a": b"old"})
    get = entry("get", "FTP", **ftp | {"only_new": True} | settings, targetdirectory=here)
    assert plain_lab.run(plain_lab.job(get, entry("done", "SUCCESS"))).ok == ok
    assert sorted(here.files().values()) == contents


def test_listed_names_cannot_leave_the_folder(run, here, there, tmp_path):
    there.fill({"a": b"a"})
    listing = f"type=file; ../a\r\ntype=file; {tmp_path}/a\r\ntype=file; ..\r\ntype=file; a\r\n".encode()
    with ftp_server(there.path, ftp_MLSD=lambda self, _: self.push_dtp_data(listing)) as login:
        outcome = run("FTP", login, targetdirectory=here, success_condition="success_if_errors_less")
    assert [("no plain file name" in error) for error in outcome.errors] == [True] * 3
    assert here.files() == {"a": b"a"} and not (tmp_path / "a").exists()


def test_a_cut_download_changes_nothing_and_the_next_goes_on(run, here, there):
    def retrieve(self, file):
        self.push_dtp_data(BYTES[:10]) if file.endswith("a") else FTPHandler.ftp_RETR(self, file)

    there.fill({"a": BYTES, "b": b"b"}), here.fill({"a": b"old"})
    with ftp_server(there.path, ftp_RETR=retrieve) as login:
        tolerant = {"success_condition": "success_if_errors_less"}
        outcome = run("FTP", login, targetdirectory=here, binary=True, remove=True, **tolerant)
    assert "only 10 of the 700000 bytes" in outcome.errors[0]
    assert (here.files(), there.files()) == ({"a": b"old", "b": b"b"}, {"a": BYTES})


def test_names_in_the_control_encoding(run, here, there):
    here.fill({"订单": b"a"})
    with ftp_server(there.path, encoding="gbk") as login:
        assert "control encoding" in run("FTP_PUT", login, localDirectory=here).errors[0]
        run("FTP_PUT", login, localDirectory=here, control_encoding="GBK", remove=True).check()
        assert "another encoding" in run("FTP", login, targetdirectory=here, control_encoding="UTF-8").errors[0]
        run("FTP", login, targetdirectory=here, control_encoding="GBK").check()
    assert here.files() == there.files() == {"订单": b"a"}


def test_puts_only_new_files_and_keeps_the_others(run, ftp, here, there):
    here.fill({"a": b"a", "b": b"b", "c": b"c"}), there.fill({"in/a": b"old"})
    run("FTP_PUT", ftp, localDirectory=here, remoteDirectory="in", wildcard="a|b", only_new=True, remove=True).check()
    assert (here.files().keys(), there.files()) == ({"a", "c"}, {"in/a": b"old", "in/b": b"b"})


def test_a_refused_upload_is_not_deleted(run, ftp, here, there):
    here.fill({"a": b"a"}), there.fill({"a/taken": b""})
    assert "cannot put a" in run("FTP_PUT", ftp, localDirectory=here, remove=True).errors[0]
    assert here.files() == {"a": b"a"}


def test_a_wrong_password_is_not_shown(run, ftp, here):
    (error,) = run("FTP", ftp, targetdirectory=here, password="wr0ng").errors
    assert "530" in error and "wr0ng" not in error


def test_deletes_only_what_is_named(run, ftp, plain_lab, there):
    there.fill({"a": b"", "b": b"", "c": b""})
    assert run("FTP_DELETE", ftp).check().result.files_retrieved == 0
    assert run("FTP_DELETE", ftp, wildcard="a").check().result.files_retrieved == 1
    run("FTP_DELETE", ftp, give_rows(plain_lab, "name", "c"), copyprevious=True, wildcard=".*").check()
    assert there.files().keys() == {"b"}


def test_proxies(run, here, there):
    there.fill({"a": b"a"})
    with (
        ftp_server(there.path, user="ann@far bo", password=f"{PASSWORD} pw") as login,
        proxy("SOCKS5", seen := []) as at,
    ):
        socks = {"socksproxy_host": "127.0.0.1", "socksproxy_username": "cy", "socksproxy_password": "pw2"}
        gate = {"proxy_host": "127.0.0.1", "proxy_port": login["port"], "proxy_username": "bo", "proxy_password": "pw"}
        run("FTP", login, servername="far", targetdirectory=here, socksproxy_port=at, **socks, **gate).check()
    assert here.files() == {"a": b"a"} and seen.count(b"\1\2cy\3pw2") == 3  # commands, the listing and the file


class Implicit(TLS_FTPHandler):
    def handle(self):
        self.secure_connection(self.ssl_context)

    def handle_ssl_established(self):
        TLS_FTPHandler.handle(self)


@pytest.mark.parametrize(
    ("kind", "base"),
    [
        ("AUTH_TLS_FTP_CONNECTION", TLS_FTPHandler),
        ("AUTH_SSL_FTP_CONNECTION", TLS_FTPHandler),
        ("IMPLICIT_TLS_WITH_CRYPTED_DATA_FTP_CONNECTION", Implicit),
    ],
)
def test_ftps(run, here, there, tmp_path, monkeypatch, kind, base):
    self_signed(pem := tmp_path / "server.pem")
    here.fill({"订单": BYTES, "empty": b""})
    traits = {"certfile": str(pem), "tls_control_required": True, "tls_data_required": True, "ssl_context": None}
    with ftp_server(there.path, base, **traits) as login, proxy("SOCKS4", seen := []) as port:
        login |= {"connection_type": kind, "binary": True}
        assert "is not trusted" in run("FTPS_PUT", login, localDirectory=here).errors[0]
        monkeypatch.setenv(ssl.get_default_verify_paths().openssl_cafile_env, os.fspath(pem))
        assert run("FTPS_PUT", login, localDirectory=here, remove=True).check().result.lines.output == 2
        run("FTPS_GET", login, targetdirectory=here.path / "new", active=True).check()
        run("FTP_DELETE", login, protocol="FTPS", wildcard="e.*", proxy_host="127.0.0.1", proxy_port=port).check()
    assert (here.files(), there.files()) == ({"new/订单": BYTES, "new/empty": b""}, {"订单": BYTES}) and seen
