import os
import shutil
import zipfile
import zlib
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Literal
from zoneinfo import ZoneInfo

from pykettle.engine import Result, entry, setting
from pykettle.entries.arguments import leading_texts
from pykettle.entries.files.file_entry import TolerantEntry
from pykettle.entries.files.zip import ArchiveEntry
from pykettle.entries.stamps import UNIQUE_MASK, inserted, stamp
from pykettle.errors import KettleError
from pykettle.files.listing import wildcard
from pykettle.files.paths import url_of
from pykettle.files.streams import replacing
from pykettle.values import conventions

IfExists = Literal[
    "SKIP", "OVERWRITE", "UNIQ", "FAIL", "OVERWRITE_DIFF_SIZE", "OVERWRITE_EQUAL_SIZE", "OVERWRITE_ZIP_BIG",
    "OVERWRITE_ZIP_BIG_EQUAL", "OVERWRITE_ZIP_BIG_SMALL", "OVERWRITE_ZIP_BIG_SMALL_EQUAL",
]  # fmt: skip


@entry("UNZIP")
class Unzip(ArchiveEntry, TolerantEntry):
    """Unpacks a zip archive, or the matching ones of a folder. Wildcards must match the whole path or URL."""

    archive: str = setting("zipfilename", variables=True, role="reads_file")
    archive_mask: str = setting("wildcardSource", variables=True)
    target: str = setting("targetdirectory", variables=True, role="writes_file")
    creates_target: bool = setting("createfolder")
    folder_for_each: bool = setting("rootzip")
    if_exists: IfExists = setting("iffileexists")
    stamps_own_time: bool = setting("addOriginalTimestamp")
    keeps_time: bool = setting("setOriginalModificationDate")

    def work(self, result: Result) -> None:
        lines = list(leading_texts(result, 2)) if self.from_rows else [(self.archive, self.archive_mask)]
        if not lines:
            raise KettleError("there is no result row to name an archive")
        target = self.folder_for_files(self.named(self.target, writing=True), self.creates_target)
        for name, mask in lines:
            with self.attempt():
                source, matches = self.source_at(name), wildcard(mask)
                for archive in self.files_at(source, "", deep=False):
                    if archive is source or matches(archive.as_posix()):
                        with self.attempt():
                            self._unpack(archive, target / archive.stem if self.folder_for_each else target, result)
                            self.successes += 1
        result.lines.written = self.successes

    def _unpack(self, archive: Path, folder: Path, result: Result) -> None:
        failures, matches = self.failures, wildcard(self.mask, self.exclude_mask)
        folder.mkdir(exist_ok=True)
        try:
            with archive.open("rb") as file, zipfile.ZipFile(file, metadata_encoding="utf-8") as packed:
                members = {info: _inside(folder, info.filename) for info in packed.infolist()}
                for info, path in members.items():
                    (path if info.is_dir() else path.parent).mkdir(parents=True, exist_ok=True)
                    if not info.is_dir() and matches(f"zip:{url_of(archive)}!/{path.relative_to(folder).as_posix()}"):
                        with self.attempt():
                            self._extract(packed, info, path, result)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise KettleError(f"{archive} cannot be unpacked: {error}") from None
        if self.failures == failures:
            self.dispose_of(archive)

    def _extract(self, packed: zipfile.ZipFile, info: zipfile.ZipInfo, path: Path, result: Result) -> None:
        time = _time_of(info) if self.stamps_own_time else self.run.now()
        path = path.with_name(inserted(path.name, self.name_stamp.suffix(time)))
        if path.exists():
            if self.if_exists == "UNIQ":
                path = path.with_name(inserted(path.name, stamp(self.run.now(), UNIQUE_MASK)))
            elif not self._overwrites(path, info.file_size):
                return
        if isinstance(path, Path) and info.file_size > shutil.disk_usage(path.parent).free:
            raise KettleError(f"{info.filename} unpacks to {info.file_size:,} bytes, more than the disk has free")
        with packed.open(info) as reader, replacing(path) as writer:
            self.pour(reader, writer)
        if self.keeps_time and isinstance(path, Path):
            os.utime(path, (_time_of(info) / 1000,) * 2)
        if self.adds_to_result:
            self.add_file(result, path)

    def _overwrites(self, path: Path, new: int) -> bool:
        if self.if_exists == "FAIL":
            raise KettleError(f"{path} exists already")
        old = path.stat().st_size
        same = new == old < 128  # Kettle compares boxed numbers by identity, so no larger sizes are ever equal
        return {
            "SKIP": False,
            "OVERWRITE": True,
            "OVERWRITE_DIFF_SIZE": not same,
            "OVERWRITE_EQUAL_SIZE": same,
            "OVERWRITE_ZIP_BIG": new > old,
            "OVERWRITE_ZIP_BIG_EQUAL": new >= old,
            "OVERWRITE_ZIP_BIG_SMALL": new < old,
            "OVERWRITE_ZIP_BIG_SMALL_EQUAL": new <= old,
        }[self.if_exists]


def _inside(folder: Path, name: str) -> Path:
    parts = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
    path = folder.joinpath(*parts)
    if ".." in parts or not path.resolve().is_relative_to(folder.resolve()):
        raise KettleError(f"the archive's member {name} would lie outside {folder}")
    return path


def _time_of(info: zipfile.ZipInfo) -> int:
    year, month, day, *clock = info.date_time
    time = datetime(year, month or 1, day or 1, clock[0], clock[1], clock[2], tzinfo=ZoneInfo(conventions().zone))
    return int(time.timestamp() * 1000)
