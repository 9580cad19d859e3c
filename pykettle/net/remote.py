"""A server that holds files, whatever its protocol."""

import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, ClassVar, Literal, Self, TypeVar

from pykettle.engine.component import Component
from pykettle.errors import KettleError

T = TypeVar("T")


@dataclass(frozen=True)
class Proxy:
    kind: Literal["HTTP", "SOCKS4", "SOCKS5"]
    host: str
    port: int
    user: str = ""
    password: str = field(default="", repr=False)


def dial(host: str, port: int, timeout: float | None, proxy: Proxy | None) -> socket.socket:
    if not proxy:
        return socket.create_connection((host, port), timeout)
    import socks

    if not proxy.port:
        raise KettleError(f"the proxy {proxy.host} has no port")
    kind = socks.PROXY_TYPES[proxy.kind]
    return socks.create_connection(
        (host, port), timeout, None, kind, proxy.host, proxy.port, True, proxy.user or None, proxy.password or None
    )


def hang_up(connection: socket.socket | None) -> None:
    """Unlike a mere close, this wakes a thread that waits on the socket."""
    if connection:
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)
        connection.close()


class Connection:
    """Logged in for the length of a `with`."""

    failures: ClassVar[tuple[type[Exception], ...]]  # what the protocol's library raises

    def __init__(self, owner: Component, host: str, port: int) -> None:
        if not host.strip():
            raise KettleError("it names no server")
        if not 0 < port < 2**16:
            raise KettleError(f"{port} is no port number")
        self.owner, self.host, self.port = owner, host.strip(), port

    def __enter__(self) -> Self:
        def log_in() -> None:
            try:
                self._log_in()
            finally:
                if self.owner.stop.is_set:  # it was left behind while it had no socket to close
                    self.close()

        self.owner.run.permit("transfer", f"{self.host}:{self.port}")
        try:
            self.ask("log in", log_in)
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _log_in(self) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """Never waits, and ends a call that a stop has left behind."""
        raise NotImplementedError

    def ask(self, what: str, work: Callable[[], T]) -> T:
        """Every exchange with the server goes through here, so that a stop ends it and a failure says what failed."""
        try:
            return self.owner.interruptibly(work)
        except self.failures as error:
            reason = getattr(error, "strerror", None) or str(error) or "the connection was lost or timed out"
            raise KettleError(f"cannot {what} on {self.host}:{self.port}: {reason}") from None


class Remote(Connection):
    """Names are relative to the folder that was last entered."""

    def enter(self, folder: str) -> None:
        raise NotImplementedError

    def is_folder(self, folder: str) -> bool:
        raise NotImplementedError

    def files(self, wanted: Callable[[str], bool]) -> list[str]:
        """The wanted names that are not folders, in order. A byte that does not decode is a lone surrogate."""
        raise NotImplementedError

    def download(self, name: str, target: IO[bytes]) -> None:
        """Fails unless all of the file has come."""
        raise NotImplementedError

    def upload(self, source: IO[bytes], name: str) -> None:
        """Fails unless the server confirms that it has all of the file."""
        raise NotImplementedError

    def delete(self, name: str) -> None:
        raise NotImplementedError

    def _make_folder(self, folder: str) -> None:
        raise NotImplementedError

    def require_folder(self, folder: str, create: bool) -> None:
        if self.is_folder(folder):
            return
        if not create:
            raise KettleError(f"there is no folder {folder} on {self.host}")
        if (parent := folder.rpartition("/")[0]) not in ("", folder):
            self.require_folder(parent, create)
        self.ask(f"create the folder {folder}", lambda: self._make_folder(folder))


def remote_folder(text: str) -> str:
    """A folder's name as people type it, in the form that servers take."""
    text = text.replace("\\", "/")
    return text.rstrip("/") or text[:1]


def require_whole(name: str, received: int, size: int | None) -> None:
    if size is not None and received < size:
        raise KettleError(f"only {received} of the {size} bytes of {name} have come")
