"""File servers and proxies on loopback."""

import contextlib
import getpass
import os
import select
import socket
import socketserver
import subprocess
import threading
import time

from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer

from tests.servers import _free_port, _program

PASSWORD = "s3cret-pw"


def make_key(path, *options):
    subprocess.run(["ssh-keygen", "-q", "-f", path, *(options or ("-t", "ed25519", "-N", ""))], check=True)
    return path


@contextlib.contextmanager
def openssh(folder):
    """Gives the settings that log in to it. Its keys are in the folder, as is `authorized_keys`."""
    sshd, port = _program("sshd", "openssh-server"), _free_port()
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)  # it will not start as root without
    make_key(folder / "host"), make_key(folder / "host_ecdsa", "-t", "ecdsa", "-N", ""), make_key(folder / "user")
    (folder / "authorized_keys").write_text((folder / "user.pub").read_text())
    (folder / "config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nHostKey {folder}/host_ecdsa\nPidFile none\n"
        f"AuthorizedKeysFile {folder}/authorized_keys\nStrictModes no\nPasswordAuthentication no\n"
        f"UsePAM {'no' if os.geteuid() else 'yes'}\n"  # without, root's locked password keeps it out
        "KbdInteractiveAuthentication no\nSubsystem sftp internal-sftp\n"
    )
    with subprocess.Popen([sshd, "-D", "-f", folder / "config", "-E", folder / "log"]) as process:
        try:
            while process.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
                time.sleep(0.05)
            assert process.poll() is None, (folder / "log").read_text()
            login = {"servername": "127.0.0.1", "serverport": port, "username": getpass.getuser()}
            yield {**login, "usekeyfilename": True, "keyfilename": folder / "user"}
        finally:
            process.terminate()


@contextlib.contextmanager
def ftp_server(root, base=FTPHandler, user="ann", password=PASSWORD, **traits):
    """Gives the settings that log in to it. Traits are attributes and methods of the handler."""
    users = DummyAuthorizer()
    users.add_user(user, password, str(root), perm="elradfmw")
    handler = type("Handler", (base,), {"authorizer": users, "auth_failed_timeout": 0.001, **traits})
    server, ending = FTPServer(("127.0.0.1", 0), handler, ioloop=IOLoop()), threading.Event()

    def serve():
        while not ending.is_set():
            server.ioloop.loop(0.01, blocking=False)
        server.close_all()

    (thread := threading.Thread(target=serve, daemon=True)).start()
    try:
        yield {"servername": "127.0.0.1", "port": server.address[1], "username": "ann", "password": PASSWORD}
    finally:
        ending.set()
        thread.join()


@contextlib.contextmanager
def listening(serve):
    """Gives the port, and calls `serve` with each connection."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), lambda connection, *_: serve(connection)) as server:
        server.daemon_threads, server.block_on_close = True, False
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def relay(client, port, most_bytes=2**60):
    """Joins a connection to a port on loopback, and cuts it once the server has sent so much."""
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)) as server:
        while most_bytes > 0:
            source = select.select([client, server], [], [])[0][0]
            if not (data := source.recv(2**16)):
                return
            (client if source is server else server).sendall(data)
            most_bytes -= len(data) * (source is server)


def proxy(kind, seen):
    """`seen` gets all that clients say before their tunnels open."""

    def serve(client):
        seen.append(request := client.recv(999))
        if kind == "HTTP":
            port, reply = int(request.split()[1].split(b":")[1]), b"HTTP/1.1 200 OK\r\n\r\n"
        elif kind == "SOCKS4":
            port, reply = int.from_bytes(request[2:4]), b"\0\x5a" + bytes(6)
        else:
            for answer in (b"\5\2", b"\1\0"):
                client.sendall(answer)
                seen.append(request := client.recv(999))
            port, reply = int.from_bytes(request[-2:]), b"\5\0\0\1" + bytes(6)
        client.sendall(reply)
        time.sleep(0.05)  # PySocks reads the reply through a buffer
        relay(client, port)

    return listening(serve)
