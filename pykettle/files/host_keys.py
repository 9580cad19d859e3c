"""Which key an SSH server must show: the one in a known-hosts file, or else the one it showed first."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import paramiko

from pykettle.errors import KettleError
from pykettle.files.paths import kettle_folder

logging.getLogger("paramiko").addHandler(logging.NullHandler())  # else it prints a traceback for each error it raises


@dataclass(frozen=True)
class _Line:
    file: Path
    number: int
    kind: str
    key: str
    revoked: bool


@dataclass(frozen=True)
class HostKeyCheck(paramiko.MissingHostKeyPolicy):
    """For an SSHClient that has loaded no keys: its policy, and `self()` is its transport factory.

    It reads the files itself, since paramiko's reader knows no patterns and fails on a line with a marker.
    """

    host: str
    port: int

    @property
    def name(self) -> str:
        return self.host.lower() if self.port == 22 else f"[{self.host.lower()}]:{self.port}"

    def __call__(self, *arguments: Any, **options: Any) -> paramiko.Transport:
        """A server has keys of several kinds, so this asks first for those that are known."""
        transport = paramiko.Transport(*arguments, **options)
        known, security = {line.kind for line in self._lines() if not line.revoked}, transport.get_security_options()
        security.key_types = sorted(
            security.key_types, key=lambda kind: ("ssh-rsa" if kind.startswith("rsa-") else kind) not in known
        )
        return transport

    def missing_host_key(self, client: paramiko.SSHClient, hostname: str, key: paramiko.PKey) -> None:
        lines = list(self._lines())
        same = [line for line in lines if line.key == key.get_base64()]
        if revoked := next((line for line in same if line.revoked), None):
            raise KettleError(f"the host key of {self.name} is revoked, in line {revoked.number} of {revoked.file}")
        if same:
            return
        if other := next((line for line in lines if not line.revoked), None):
            raise KettleError(
                f"the host key of {self.name} has changed, so this may be another machine. It is now {key.fingerprint};"
                f" if the server's owner confirms that, delete line {other.number} of {other.file}"
            )
        self._remember(key)

    def _remember(self, key: paramiko.PKey) -> None:
        path = kettle_folder() / "known_hosts"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            unended = path.exists() and path.read_bytes()[-1:] not in b"\n"
            with path.open("a", encoding="utf-8") as file:
                file.write("\n" * unended + f"{self.name} {key.get_name()} {key.get_base64()}\n")
        except OSError as error:
            raise KettleError(
                f"cannot record the host key of {self.name} in {path}: {error.strerror}."
                " Set KETTLE_HOME to a folder that may be written, or add the key to ~/.ssh/known_hosts"
            ) from None

    def _lines(self) -> Iterator[_Line]:
        for file in (kettle_folder() / "known_hosts", Path.home() / ".ssh" / "known_hosts"):
            text = file.read_text("utf-8-sig", "replace") if file.is_file() else ""
            for number, words in enumerate(map(str.split, text.splitlines()), 1):
                marker = words.pop(0) if words and words[0].startswith(("@", "#")) else ""
                if marker in ("", "@revoked") and len(words) >= 3 and self._is_named(words[0]):
                    yield _Line(file, number, words[1], words[2], bool(marker))

    def _is_named(self, names: str) -> bool:
        if names.startswith("|1|"):
            try:
                return paramiko.HostKeys.hash_host(self.name, names) == names
            except (ValueError, AssertionError):  # a damaged line names nobody
                return False
        patterns = names.lower().replace("[", "[[]").split(",")
        matching = [pattern for pattern in patterns if fnmatchcase(self.name, pattern.removeprefix("!"))]
        return bool(matching) and not any(pattern.startswith("!") for pattern in matching)
