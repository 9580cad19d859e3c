import os
import random
import shutil
import subprocess
import threading

import paramiko
import pytest

from tests.job_kit import give_rows
from tests.kit import entry, error_hop, grid, rows, step
from tests.transfer.servers import PASSWORD, listening, make_key, proxy, relay

BIG = random.Random(1).randbytes(9_000_001)


@pytest.fixture
def get(run, ssh, here, there):
    return lambda *before, **more: run("SFTP", ssh | {"sftpdirectory": there, "targetdirectory": here}, *before, **more)


@pytest.fixture
def put(run, ssh, here, there):
    return lambda *first, **more: run("SFTPPUT", ssh | {"sftpdirectory": there, "localdirectory": here}, *first, **more)


def test_gets_matching_files_and_then_removes_them(get, here, there):
    wanted = {"订单 1.csv": BIG, "empty.csv": b"", "%2e%2e%2fa.csv": b"x"}
    there.fill(wanted | {"b.txt": b"b", "folder.csv/c.csv": b"c", os.fsdecode(b"\xb6\xa9.txt"): b"GBK"})
    (there.path / "link.csv").symlink_to("folder.csv")
    outcome = get(wildcard=r".*\.csv", remove=True, compression="zlib").check()
    assert here.files() == wanted
    assert not wanted.keys() & there.files().keys() and len(there.files()) == 3
    assert outcome.result.files_retrieved == 3 and {path.name for path in outcome.files} == wanted.keys()


def test_gets_the_files_that_rows_name(get, plain_lab, here, there):
    there.fill({"a": b"a", "b": b"b"})
    outcome = get(
        give_rows(plain_lab, "name", "b", "gone"),
        copyprevious=True,
        wildcard="a",
        isaddresult=False,
        targetdirectory=here.path / "new",
        createtargetfolder=True,
    ).check()
    assert (here.files(), outcome.files) == ({"new/b": b"b"}, [])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sftpdirectory": "/no/such"}, "there is no folder /no/such on 127.0.0.1"),
        ({"targetdirectory": "/no/such"}, "there is no folder /no/such"),
        ({"targetdirectory": None}, "names no file or folder"),
        ({"usekeyfilename": False, "password": PASSWORD}, "cannot log in on 127.0.0.1"),
        ({"keyfilename": __file__}, "cannot read the private key"),
        ({"username": None}, "names no user"),
        ({"wildcard": "*.csv"}, "regular expression"),
        ({}, "no plain file name"),
    ],
)
def test_failures_say_why(get, here, there, settings, message):
    there.fill({"..\\a": b"a"})
    outcome = get(**settings)
    assert (outcome.ok, outcome.result.errors, here.files()) == (False, 1, {})
    assert message in outcome.errors[0] and PASSWORD not in outcome.errors[0]


def test_a_cut_download_changes_nothing(get, ssh, here, there):
    there.fill({"a": BIG}), here.fill({"a": b"old"})
    with listening(lambda client: relay(client, ssh["serverport"], 2_000_000)) as port:
        outcome = get(serverport=port, remove=True)
    assert not outcome.ok and (here.files(), there.files()) == ({"a": b"old"}, {"a": BIG})


@pytest.mark.parametrize(
    ("afterwards", "left"),
    [
        ({"addFilenameResut": True}, {"a.csv", "b"}),
        ({"remove": True}, {"b"}),
        ({"aftersftpput": "delete"}, {"b"}),
        ({"aftersftpput": "move", "createdestinationfolder": True}, {"done/a.csv", "b"}),
    ],
)
def test_puts_files(put, here, there, afterwards, left):
    here.fill({"a.csv": BIG, "b": b"b"})
    folders = {"sftpdirectory": f"{there}\\x\\y\\", "destinationfolder": here.path / "done"}
    outcome = put(wildcard=".*csv", createRemoteFolder=True, **folders, **afterwards).check()
    assert (there.files(), here.files().keys()) == ({"x/y/a.csv": BIG}, left)
    assert len(outcome.files) == ("addFilenameResut" in afterwards)


def test_puts_what_the_result_names(put, plain_lab, ssh, here, there):
    here.fill({"a": b"a", "b": b"", "in/c": b"c"})
    put(give_rows(plain_lab, "name", f"{here}/b", f"{here}/gone"), copyprevious=True, wildcard="a").check()
    got = entry("get", "SFTP", **ssh, sftpdirectory=f"{here}/in", targetdirectory=here)
    put(got, copypreviousfiles=True).check()
    assert there.files() == {"b": b"", "c": b"c"}


def test_an_empty_folder_fails_unless_allowed(put):
    assert "no file to send" in put().errors[0]
    assert put(successWhenNoFile=True).ok


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_file_that_the_server_could_not_store_is_not_deleted(put, here, there):
    here.fill({"a": b"a" * 100_000})
    (there.path / "a").symlink_to("/dev/full")
    assert "cannot put a" in put(aftersftpput="delete").errors[0]
    assert here.files().keys() == {"a"}


@pytest.mark.parametrize("protocol", ["SFTP", "SSH"])
def test_deletes_files(run, ssh, there, protocol):
    there.fill({"a": b"", "b": b""})
    outcome = run("FTP_DELETE", ssh, protocol=protocol, ftpdirectory=there, wildcard="a")
    assert there.files().keys() == ({"b"} if protocol == "SSH" else {"a", "b"})  # "SFTP" takes no key there
    assert outcome.ok == (protocol == "SSH")


@pytest.mark.parametrize("form", ["PEM", "PKCS8", "RFC4716"])
def test_reads_keys_in_each_form(get, ssh, tmp_path, form):
    key = make_key(tmp_path / "key", "-t", "rsa", "-b", "2048", "-m", form, "-a", "1", "-N", PASSWORD)
    with (ssh["keyfilename"].parent / "authorized_keys").open("a") as file:
        file.write(key.with_suffix(".pub").read_text())
    assert get(keyfilename=key, keyfilepass=PASSWORD).ok
    assert "passphrase is wrong" in get(keyfilename=key, keyfilepass="other").errors[0]


def test_logs_in_by_password(run, tmp_path):
    class Server(paramiko.ServerInterface):
        def check_auth_password(self, *given):
            return paramiko.AUTH_SUCCESSFUL if given == ("ann", PASSWORD) else paramiko.AUTH_FAILED

        def check_channel_request(self, *_):
            return paramiko.OPEN_SUCCEEDED

    class Nothing(paramiko.SFTPServerInterface):
        def list_folder(self, path):
            return []

    def serve(connection):
        transport = paramiko.Transport(connection)
        transport.add_server_key(key)
        transport.set_subsystem_handler("sftp", paramiko.SFTPServer, Nothing)
        transport.start_server(threading.Event(), Server())
        transport.join()

    key = paramiko.ECDSAKey.generate()
    with listening(serve) as port:
        login = {"servername": "127.0.0.1", "serverport": port, "username": "ann", "targetdirectory": tmp_path}
        run("SFTP", login, password=PASSWORD).check()
        assert "Authentication failed" in run("SFTP", login, password="other").errors[0]


@pytest.mark.parametrize("kind", ["HTTP", "SOCKS5"])
def test_passes_through_a_proxy(get, here, there, kind):
    there.fill({"a": b"a"})
    with proxy(kind, seen := []) as port:
        get(proxyType=kind, proxyHost="127.0.0.1", proxyPort=port, proxyUsername="bo", proxyPassword="pw").check()
    assert here.files() == {"a": b"a"}
    assert (b"Ym86cHc=" if kind == "HTTP" else b"\2bo\2pw") in b"".join(seen)


def test_a_stop_ends_the_wait_for_a_silent_server(plain_lab, ssh, here):
    reached, ending = threading.Event(), threading.Event()
    with listening(lambda _: (reached.set(), ending.wait(60))) as port:
        job = plain_lab.job(entry("go", "SFTP", **ssh | {"serverport": port}, targetdirectory=here))
        execution = plain_lab.load(job).start()
        reached.wait(60)
        execution.stop()
        assert execution.wait(20).stopped
        ending.set()


class TestHostKeys:
    @pytest.fixture
    def known(self, ssh, tmp_path):
        def write(file, key, marker="", names=f"[127.0.0.1]:{ssh['serverport']}"):
            key = make_key(tmp_path / key) if key == "other" else ssh["keyfilename"].parent / key
            (path := tmp_path / file / "known_hosts").parent.mkdir(exist_ok=True)
            public = key.with_suffix(".pub").read_text()
            path.write_text(f"# mine\n@cert-authority * {public}{marker}{names} {public}")
            return path

        return write

    def test_the_first_is_recorded_once(self, get, ssh, tmp_path):
        get().check(), get().check()
        key = (ssh["keyfilename"].parent / "host.pub").read_text().split()[:2]
        assert (tmp_path / ".kettle/known_hosts").read_text().split() == [f"[127.0.0.1]:{ssh['serverport']}", *key]

    @pytest.mark.parametrize("folder", [".kettle", ".ssh"])
    def test_a_changed_one_is_refused(self, get, known, folder):
        path = known(folder, "other")
        assert "has changed" in (error := get().errors[0]) and f"line 3 of {path}" in error

    def test_hashed_names_and_patterns_count(self, get, known):
        subprocess.run(["ssh-keygen", "-q", "-H", "-f", known(".ssh", "user")], check=True, capture_output=True)
        assert "has changed" in get().errors[0]
        known(".ssh", "user", names="x,[127.0.0.?]:*")
        assert "has changed" in get().errors[0]

    def test_a_revoked_one_is_refused(self, get, known):
        known(".ssh", "host", "@revoked ", "*")
        assert "is revoked" in get().errors[0]

    def test_a_known_one_of_a_less_preferred_kind_is_asked_for(self, get, known, tmp_path):
        known(".ssh", "host_ecdsa")
        assert get().ok and not (tmp_path / ".kettle/known_hosts").exists()

    def test_urls_are_checked_too(self, run, ssh, known, there, tmp_path):
        there.fill({"a": b"a"})
        url = f"sftp://{ssh['username']}@127.0.0.1:{ssh['serverport']}{there}/a"
        path = known(".ssh", "other")
        shutil.copy(ssh["keyfilename"], tmp_path / ".ssh/id_ed25519")
        assert "has changed" in run("FILE_EXISTS", {}, filename=url).errors[0]
        path.unlink()
        run("FILE_EXISTS", {}, filename=url).check()
        assert (tmp_path / ".kettle/known_hosts").exists()


def test_the_step_puts_files_and_rejects_bad_rows(lab, ssh, here, there):
    here.fill({"a": b"a", "b": b"b"})
    lines = [(f"{here}/{name}", f"{there}/in", f"{here}/done") for name in ("a", "gone", "b")]
    fields = {"sourceFileFieldName": "file", "remoteDirectoryFieldName": "to", "destinationfolderFieldName": "done"}
    options = {"createRemoteFolder": True, "aftersftpput": "move", "createdestinationfolder": True}
    steps = (
        grid("in", "file, to, done", *lines),
        step("put", "SFTPPut", **ssh, **fields, **options),
        step("bad", "Dummy"),
    )
    assert lab.rows(*steps, step_error_handling=error_hop("put", "bad")) == [lines[1]]
    assert (there.files(), here.files().keys()) == ({"in/a": b"a", "in/b": b"b"}, {"done/a", "done/b"})


def test_the_step_puts_content(plain_lab, ssh, there):
    fields = {"sourceFileFieldName": "text", "remoteDirectoryFieldName": "to", "remoteFilenameFieldName": "name"}
    source = grid("in", "text, to, name", ("订单", there, "a.txt"))
    plain_lab.rows(source, step("put", "SFTPPut", **ssh, **fields, inputIsStream=True))
    assert there.files() == {"a.txt": "订单".encode()}


def test_runs_commands(lab, ssh):
    def remote(**settings):
        return step("ssh", "SSH", **ssh, stdOutFieldName="out", stdErrFieldName="failed", **settings)

    ((once, _),) = rows(lab.run(lab.transformation(remote(command=r"printf '订\r\nb\n'"))).check(), "ssh")
    assert once.startswith("订\nb")
    commands = grid("in", "command", "head -c 3000000 /dev/zero | tr '\\0' e >&2; echo o", "cat; echo p; exit 3")
    loud, quiet = lab.rows(commands, remote(dynamicCommandField=True, commandfieldname="command"))
    assert loud[1].startswith("o") and loud[1].endswith("e" * 3_000_000) and loud[2]
    assert quiet[1:] == ("p", False)
