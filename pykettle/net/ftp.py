"""Files over FTP, in the clear or through TLS."""

import ftplib
import os
import re
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, TYPE_CHECKING

from pykettle.errors import KettleError
from pykettle.files.line_ends import with_line_ends
from pykettle.net.remote import Remote, dial, hang_up, require_whole
from pykettle.values.charsets import codec

if TYPE_CHECKING:
    from pykettle.net.logins import FtpLogin

_CHUNK_BYTES = 2**18
_NOTHING_THERE = re.compile(r"[45]50 .*(no files|not found|no such|empty)", re.IGNORECASE)


class Ftp(Remote):
    """ftplib speaks Latin-1 here, a character for each byte, so that a name in another encoding harms no other."""

    failures = (OSError, EOFError, ValueError, ftplib.Error)

    def __init__(self, login: "FtpLogin", binary: bool = True) -> None:
        host, port, self._user, self._password = login.account()
        self._implicit = login.security().startswith("IMPLICIT")
        super().__init__(login, host, port or (990 if self._implicit else 21))
        self._login, self._binary, self._encoding = login, binary, codec(login.name_encoding())
        self._proxy, self._timeout = login.proxy(), login.timeout / 1000 if login.timeout > 0 else None
        if self._proxy and login.active:
            raise KettleError("an active connection cannot pass through a SOCKS proxy")
        self._tls = None if login.security() == "FTP_CONNECTION" else ssl.create_default_context()
        self._ftp = ftplib.FTP(timeout=self._timeout, encoding="latin-1")
        self._data: socket.socket | None = None
        self._protects_data = False

    def _log_in(self) -> None:
        connection = dial(self.host, self.port, self._timeout, self._proxy)
        # The address in the answer to PASV is never used: it could lead anywhere.
        self._data_host = self.host if self._proxy else connection.getpeername()[0]
        self._talk_over(connection, secure=self._implicit)
        self._ftp.getresp()
        if self._tls and not self._implicit:
            self._ftp.sendcmd("AUTH SSL" if self._login.security().startswith("AUTH_SSL") else "AUTH TLS")
            self._talk_over(connection, secure=True)
        self._ftp.login(self._wire(self._user), self._wire(self._password))
        self._ftp.set_pasv(not self._login.active)
        if self._tls:
            self._protect_data()

    def _talk_over(self, connection: socket.socket, secure: bool) -> None:
        self._ftp.sock, self._ftp.af = connection, connection.family
        if self._tls and secure:
            try:
                self._ftp.sock = self._tls.wrap_socket(connection, server_hostname=self.host)
            except ssl.SSLCertVerificationError as error:
                raise KettleError(
                    f"the certificate of {self.host} is not trusted: {error.verify_message}."
                    " To trust a private authority, name its PEM file in SSL_CERT_FILE"
                ) from None
        self._ftp.file = self._ftp.sock.makefile("r", encoding="latin-1")

    def _protect_data(self) -> None:
        try:
            self._ftp.voidcmd("PBSZ 0")
            self._ftp.voidcmd("PROT P")
            self._protects_data = True
        except ftplib.error_perm:
            if "CRYPTED_DATA" in self._login.security():
                raise

    def close(self) -> None:
        if control := self._ftp.sock:
            with suppress(OSError, ValueError):
                control.setblocking(False)
                control.send(b"QUIT\r\n")
        hang_up(self._data)
        hang_up(control)

    def _wire(self, text: str) -> str:
        try:
            return text.encode(self._encoding, "surrogateescape").decode("latin-1")
        except UnicodeEncodeError:
            shown = "the password" if text == self._password else repr(text)
            raise KettleError(f"{shown} cannot be written in the control encoding, {self._encoding}") from None

    def _command(self, verb: str, name: str) -> str:
        return self._ftp.sendcmd(f"{verb} {self._wire(name)}")

    @contextmanager
    def _transfer(self, command: str, binary: bool, sending: bool = False) -> Iterator[socket.socket]:
        """The data connection. Leaving it waits for the server to confirm the transfer."""
        self._ftp.voidcmd("TYPE I" if binary else "TYPE A")
        data = self._data = self._open_data(command)
        try:
            if self._tls and self._protects_data:
                assert isinstance(self._ftp.sock, ssl.SSLSocket)
                session = self._ftp.sock.session  # most servers insist that it be resumed
                data = self._data = self._tls.wrap_socket(data, server_hostname=self.host, session=session)
            yield data
            if isinstance(data, ssl.SSLSocket):
                with suppress(OSError):  # not every server answers the farewell; its reply below is what counts
                    data.settimeout(self._timeout if sending else 1)
                    data.unwrap()
        except Exception:
            hang_up(data)
            with suppress(*ftplib.all_errors):
                self._ftp.getresp()  # or the next command would take this reply for its own
            raise
        data.close()
        self._ftp.voidresp()

    def _open_data(self, command: str) -> socket.socket:
        if self._login.active:
            return self._ftp.transfercmd(command)
        data = self._data = dial(self._data_host, self._ftp.makepasv()[1], self._timeout, self._proxy)
        try:
            reply = self._ftp.sendcmd(command)
            if not (self._ftp.getresp() if reply.startswith("2") else reply).startswith("1"):
                raise ftplib.error_reply(reply)
        except Exception:
            data.close()
            raise
        return data

    def _lines(self, command: str) -> list[str]:
        with self._transfer(command, binary=False) as data:
            listing = b"".join(iter(partial(data.recv, _CHUNK_BYTES), b""))
        return [line.decode(self._encoding, "surrogateescape") for line in listing.splitlines() if line]

    def enter(self, folder: str) -> None:
        self.ask(f"enter the folder {folder}", lambda: self._command("CWD", folder))

    def is_folder(self, folder: str) -> bool:
        def look() -> bool:
            here = self._ftp.pwd()
            try:
                self._command("CWD", folder)
            except ftplib.error_perm:
                return False
            self._ftp.cwd(here)
            return True

        return self.ask(f"look for the folder {folder}", look)

    def _make_folder(self, folder: str) -> None:
        self._command("MKD", folder)

    def files(self, wanted: Callable[[str], bool]) -> list[str]:
        return sorted(self.ask("list the folder", lambda: self._files(wanted)))

    def _files(self, wanted: Callable[[str], bool]) -> list[str]:
        with suppress(ftplib.error_perm):  # older servers give only names, or a LIST in a form of their own
            lines = (line.partition(" ") for line in self._lines("MLSD"))
            return [name for facts, _, name in lines if not re.search("(?i)type=[cp]?dir;", facts) and wanted(name)]
        try:
            names = filter(wanted, (name.removeprefix("./") for name in self._lines("NLST")))
        except (ftplib.error_perm, ftplib.error_temp) as error:
            if _NOTHING_THERE.match(str(error)):
                return []
            raise
        return [name for name in names if self._size(name) is not None or not self.is_folder(name)]

    def _size(self, name: str) -> int | None:
        self._ftp.voidcmd("TYPE I")
        try:
            return self._ftp.size(self._wire(name))
        except (ftplib.error_perm, ftplib.error_temp):
            return None

    def download(self, name: str, target: IO[bytes]) -> None:
        def receive(binary: bool) -> bool:
            """False if it came as text and is none."""
            size, received, is_text = self._size(name), 0, True

            def chunks() -> Iterator[bytes]:
                nonlocal received, is_text
                while chunk := data.recv(_CHUNK_BYTES):
                    received, is_text = received + len(chunk), is_text and b"\0" not in chunk
                    yield chunk

            with self._transfer(f"RETR {self._wire(name)}", binary) as data:
                target.writelines(chunks() if binary else with_line_ends(chunks(), os.linesep.encode()))
            require_whole(name, received, size if binary else None)
            return binary or is_text

        def work() -> None:
            if not receive(self._binary):
                target.seek(0)
                target.truncate()
                receive(binary=True)

        self.ask(f"get {name}", work)

    def upload(self, source: IO[bytes], name: str) -> None:
        def work() -> None:
            read = partial(source.read, _CHUNK_BYTES)
            binary = self._binary or any(b"\0" in chunk for chunk in iter(read, b""))
            source.seek(0)
            with self._transfer(f"STOR {self._wire(name)}", binary, sending=True) as data:
                for chunk in iter(read, b"") if binary else with_line_ends(iter(read, b""), b"\r\n"):
                    data.sendall(chunk)

        self.ask(f"put {name}", work)

    def delete(self, name: str) -> None:
        self.ask(f"delete {name}", lambda: self._command("DELE", name))

    def rename(self, name: str, to: str) -> None:
        self.ask(f"move {name} to {to}", lambda: self._ftp.rename(self._wire(name), self._wire(to)))
