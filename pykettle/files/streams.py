"""Opens files: compressed, or replaced in one move."""

import gzip
import os
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from enum import Enum
from pathlib import Path
from typing import IO, cast

from pykettle.errors import KettleError


class Compression(Enum):
    NONE = "None"
    ZIP = "Zip"
    GZIP = "GZip"
    SNAPPY = "Snappy"
    HADOOP_SNAPPY = "Hadoop-snappy"

    def unsupported(self) -> Iterator[str]:
        if self in (Compression.SNAPPY, Compression.HADOOP_SNAPPY):
            yield f"{self.value} compression"


@contextmanager
def reading(path: Path, compression: Compression = Compression.NONE) -> Iterator[IO[bytes]]:
    """Of a zip archive this reads the first entry, as Kettle does."""
    try:
        with ExitStack() as stack:
            file: IO[bytes] = stack.enter_context(path.open("rb"))
            if compression is Compression.GZIP:
                file = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file)))
            elif compression is Compression.ZIP:
                archive = stack.enter_context(zipfile.ZipFile(file))
                entries = [entry for entry in archive.infolist() if not entry.is_dir()]
                if not entries or entries[0].flag_bits & 1:
                    raise zipfile.BadZipFile("it is encrypted" if entries else "it holds no file")
                file = stack.enter_context(archive.open(entries[0]))
            yield file
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise KettleError(f"{path} cannot be unpacked: {error}") from None


@contextmanager
def writing(
    path: Path, append: bool = False, compression: Compression = Compression.NONE, entry: str = ""
) -> Iterator[IO[bytes]]:
    """`entry` names the one file in a zip archive."""
    if append and compression is Compression.ZIP and path.exists():
        raise KettleError(f"cannot append to the zip archive {path}")
    with path.open("ab" if append and compression is not Compression.ZIP else "wb") as file:
        if compression is Compression.GZIP:
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        elif compression is Compression.ZIP:
            with (
                zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
                archive.open(entry, "w", force_zip64=True) as member,
            ):
                yield member
        else:
            yield file


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once it is whole. A failure or a kill leaves the old one as it was."""
    if not isinstance(path, Path):  # remote stores have no common way to rename
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    if path.exists():
        path.open("ab").close()  # a rename would pass over a file that may not be written
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
