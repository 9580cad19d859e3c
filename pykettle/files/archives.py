"""What `zip:` and `gz:` URLs name."""

import bz2
import errno
import gzip
import os
import posixpath
import stat
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from pykettle.errors import KettleError

_PACKERS: dict[str, Any] = {"gz": gzip, "bz2": bz2}  # these hold one file, named as they are less the extension
SCHEMES = ("zip", "jar", *_PACKERS)


@dataclass(frozen=True)
class Member:
    """A file or a folder in an archive, with those methods of a Path that steps use. It is never extracted."""

    scheme: str
    archive: Path
    inside: str = ""

    def __str__(self) -> str:
        return f"{self.scheme}:{self.archive}!/{self.inside}"

    def __truediv__(self, name: str) -> "Member":
        member = replace(self, inside=posixpath.normpath(f"/{self.inside}/{name}").strip("/"))
        if "_entries" in vars(self):  # a listing reads the archive's directory once
            vars(member)["_entries"] = self._entries
        return member

    @property
    def name(self) -> str:
        return posixpath.basename(self.inside)

    @property
    def parent(self) -> "Member":
        return self / ".."

    @cached_property
    def _entries(self) -> dict[str, tuple[int, float] | None]:
        """Each file's size and time, and None for each folder."""
        if not self.archive.is_file():
            return {}
        if self.scheme in _PACKERS:
            status = self.archive.stat()
            return {"": None, self.archive.stem: (status.st_size, status.st_mtime)}
        entries: dict[str, tuple[int, float] | None] = {"": None}
        with self._zip() as archive:
            for entry in archive.infolist():
                folder = posixpath.dirname(entry.filename)
                while folder not in entries:
                    entries[folder], folder = None, posixpath.dirname(folder)
                if not entry.is_dir():
                    entries[entry.filename] = entry.file_size, time.mktime((*entry.date_time, 0, 0, -1))
        return entries

    @contextmanager
    def _zip(self) -> Iterator[zipfile.ZipFile]:
        with self.archive.open("rb") as file:
            if not zipfile.is_zipfile(file):
                raise KettleError(f"{self.archive} is not a zip archive")
            with zipfile.ZipFile(file) as archive:
                yield archive

    def exists(self) -> bool:
        return self.inside in self._entries

    def is_file(self) -> bool:
        return self._entries.get(self.inside) is not None

    def is_dir(self) -> bool:
        return self.exists() and not self.is_file()

    def iterdir(self) -> Iterator["Member"]:
        inside = (name for name in self._entries if name and posixpath.dirname(name) == self.inside)
        return (self / posixpath.basename(name) for name in inside)

    def stat(self) -> os.stat_result:
        if not self.exists():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(self))
        size, changed = self._entries[self.inside] or (0, self.archive.stat().st_mtime)
        mode = (stat.S_IFREG if self.is_file() else stat.S_IFDIR) | 0o444
        return os.stat_result((mode, 0, 0, 1, 0, 0, size, changed, changed, changed))

    @contextmanager
    def open(self, mode: str = "rb") -> Iterator[IO[bytes]]:
        if self.scheme in _PACKERS:
            with self.archive.open(mode) as packed, _PACKERS[self.scheme].open(packed, mode) as file:
                yield file
        elif mode != "rb":
            raise KettleError(f"cannot write {self}: a {self.scheme}: URL is for reading only")
        elif not self.is_file():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(self))
        else:
            with self._zip() as archive, archive.open(self.inside) as file:
                yield file

    def read_bytes(self) -> bytes:
        with self.open() as file:
            return file.read()
