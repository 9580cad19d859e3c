"""Commands and files over SSH."""

import io
import posixpath
import select
import socket
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import IO, TYPE_CHECKING, Any

import paramiko
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from paramiko.sftp import CMD_CLOSE, CMD_OPENDIR, CMD_READDIR

from pykettle.errors import KettleError
from pykettle.files.host_keys import HostKeyCheck
from pykettle.net.remote import Connection, Remote, dial, hang_up, require_whole

if TYPE_CHECKING:
    from pykettle.net.logins import SshLogin

_SECONDS_TO_LOG_IN = 120
_PACKET_BYTES = 2**15
_BYTES_ASKED_AT_ONCE = 2**23
_KEY_CLASSES: dict[bytes, type[paramiko.PKey]] = {
    b"ssh-rsa": paramiko.RSAKey,
    b"ssh-ed2": paramiko.Ed25519Key,
    b"ecdsa-s": paramiko.ECDSAKey,
}


def private_key(data: bytes, passphrase: str) -> paramiko.PKey:
    """Read by `cryptography`, as paramiko alone reads no PKCS#8. A passphrase that is not needed does no harm."""
    load = serialization.load_ssh_private_key if b"BEGIN OPENSSH" in data else serialization.load_pem_private_key
    try:
        key = load(data, None)
    except (TypeError, ValueError):
        key = load(data, passphrase.encode() or None)
    kind = key.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)[:7]
    text = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
    )
    return _KEY_CLASSES[kind].from_private_key(io.StringIO(text.decode()))


class Ssh(Connection):
    failures = (OSError, EOFError, UnicodeError, paramiko.SSHException, paramiko.SFTPError)

    def __init__(self, login: "SshLogin", timeout: float = 0) -> None:
        super().__init__(login, login.server, login.port or 22)
        if not login.user:
            raise KettleError("it names no user")
        self._login, self._timeout = login, timeout if timeout > 0 else _SECONDS_TO_LOG_IN
        self._key = self._read_key() if login.uses_key else None
        self._client = paramiko.SSHClient()
        self._socket: socket.socket | None = None

    def _read_key(self) -> paramiko.PKey:
        if not (name := self._login.key_file):
            raise KettleError("it names no key file")
        try:
            return private_key(self.owner.path(name).read_bytes(), self._login.passphrase)
        except (TypeError, ValueError, KeyError, UnsupportedAlgorithm):
            raise KettleError(
                f"cannot read the private key {name}: the passphrase is wrong, or it is no RSA, ECDSA or Ed25519 key"
                " in OpenSSH's or PEM form (PuTTYgen converts a .ppk file)"
            ) from None

    def _log_in(self) -> None:
        login, check = self._login, HostKeyCheck(self.host, self.port)
        self._socket = dial(self.host, self.port, self._timeout, login.proxy())
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._client.set_missing_host_key_policy(check)
        self._client.connect(
            self.host,
            self.port,
            login.user,
            login.password,
            self._key,
            sock=self._socket,
            transport_factory=check,
            compress=login.compresses(),
            allow_agent=False,
            look_for_keys=False,
            timeout=self._timeout,
            banner_timeout=self._timeout,
            auth_timeout=self._timeout,
        )

    def close(self) -> None:
        hang_up(self._socket)
        self._client.close()

    def execute(self, command: bytes) -> tuple[bytes, bytes]:
        """What a command writes to its output and to its errors."""
        return self.ask("run the command", lambda: self._execute(command))

    def _execute(self, command: bytes) -> tuple[bytes, bytes]:
        output, errors = bytearray(), bytearray()
        transport = self._client.get_transport()
        assert transport
        with transport.open_session() as channel:
            channel.exec_command(command)
            channel.shutdown_write()
            ended = False
            while not ended:  # both are read as they come, or the one that is full would hold up the other
                select.select([channel], [], [], 1)
                ended = bool(channel.eof_received or channel.closed)
                while channel.recv_ready():
                    output += channel.recv(_PACKET_BYTES)
                while channel.recv_stderr_ready():
                    errors += channel.recv_stderr(_PACKET_BYTES)
            if not channel.eof_received and not transport.is_active():
                raise EOFError
        return bytes(output), bytes(errors)


class Sftp(Ssh, Remote):
    def _log_in(self) -> None:
        super()._log_in()
        self._sftp: Any = self._client.open_sftp()
        self._folder = self._sftp.normalize(".")

    def _path(self, name: str) -> bytes:
        return posixpath.join(self._folder, name).encode(errors="surrogateescape")

    def enter(self, folder: str) -> None:
        self.require_folder(folder, create=False)
        self._folder = posixpath.join(self._folder, folder)

    def is_folder(self, folder: str) -> bool:
        def look() -> bool:
            try:
                return stat.S_ISDIR(self._sftp.stat(self._path(folder)).st_mode or 0)
            except FileNotFoundError:
                return False

        return self.ask(f"look for the folder {folder}", look)

    def _make_folder(self, folder: str) -> None:
        try:
            self._sftp.mkdir(self._path(folder))
        except OSError:
            if not self.is_folder(folder):  # another copy of the step may have made it meanwhile
                raise

    def files(self, wanted: Callable[[str], bool]) -> list[str]:
        listing = self.ask(f"list {self._folder}", lambda: list(self._listing()))
        found = [(name, mode) for name, mode in listing if not stat.S_ISDIR(mode) and wanted(name)]
        return sorted(name for name, mode in found if not (stat.S_ISLNK(mode) and self.is_folder(name)))

    def _listing(self) -> Iterator[tuple[str, int]]:
        """paramiko's own fails as a whole for one name that is not UTF-8."""
        handle = self._sftp._request(CMD_OPENDIR, self._path("."))[1].get_binary()
        while True:
            try:
                reply = self._sftp._request(CMD_READDIR, handle)[1]
            except EOFError:
                break
            for _ in range(reply.get_int()):
                name, _ = reply.get_binary(), reply.get_binary()
                mode = paramiko.SFTPAttributes._from_msg(reply).st_mode  # type: ignore[attr-defined]
                yield name.decode(errors="surrogateescape"), mode or 0
        self._sftp._request(CMD_CLOSE, handle)

    def download(self, name: str, target: IO[bytes]) -> None:
        def work() -> None:
            size = self._sftp.stat(self._path(name)).st_size or 0
            with self._sftp.open(self._path(name), "rb") as file:
                file._prefetch_thread = partial(self._quietly, file._prefetch_thread)
                for start in range(0, size, _BYTES_ASKED_AT_ONCE):
                    places = range(start, min(start + _BYTES_ASKED_AT_ONCE, size), _PACKET_BYTES)
                    target.writelines(file.readv([(place, min(_PACKET_BYTES, size - place)) for place in places]))
                require_whole(name, target.tell(), size)
                while rest := file.read(_PACKET_BYTES):  # it has grown, or the server tells no sizes
                    target.write(rest)

        self.ask(f"get {name}", work)

    def _quietly(self, ask_ahead: Callable[..., None], *arguments: Any) -> None:
        """paramiko's thread would print a traceback for a lost connection, which the reader reports anyway."""
        with suppress(*self.failures):
            ask_ahead(*arguments)

    def upload(self, source: IO[bytes], name: str) -> None:
        """paramiko's own overlooks errors in the last writes and in closing, when some servers store the file."""

        def work() -> None:
            file = self._sftp.open(self._path(name), "wb", 0)
            chunk = source.read(_PACKET_BYTES)
            while chunk:
                following = source.read(_PACKET_BYTES)
                file.set_pipelined(bool(following))  # the last write waits for the answers to all
                file.write(chunk)
                chunk = following
            file._closed = True
            self._sftp._request(CMD_CLOSE, file.handle)

        self.ask(f"put {name}", work)

    def delete(self, name: str) -> None:
        self.ask(f"delete {name}", lambda: self._sftp.remove(self._path(name)))
