import zipfile
from datetime import datetime
from enum import Enum
from pathlib import Path
from zoneinfo import ZoneInfo

from pykettle.engine import Result, entry, setting
from pykettle.entries.arguments import leading_texts
from pykettle.entries.files.file_entry import FileEntry
from pykettle.entries.stamps import UNIQUE_MASK, NameStamp, inserted, stamp
from pykettle.errors import KettleError
from pykettle.files.listing import wildcard
from pykettle.files.streams import replacing
from pykettle.values import conventions

_LEVELS = {0: 0, 2: 9, 3: 1}  # none, best and fastest; any other is the default


class IfArchiveExists(Enum):
    OVERWRITE = -1
    UNIQUE_NAME = 0
    APPEND = 1
    DO_NOTHING = 2
    FAIL = 3


class Afterwards(Enum):
    KEEP = 0
    DELETE = 1
    MOVE = 2


class ArchiveEntry(FileEntry):
    """What Zip and Unzip share."""

    archive: str = setting("zipfilename", variables=True)
    mask: str = setting("wildcard", variables=True)
    exclude_mask: str = setting("wildcardexclude", variables=True)
    from_rows: bool = setting("isfromprevious")
    name_stamp: NameStamp = setting(".")
    adds_to_result: bool = setting("addfiletoresult")
    afterwards: Afterwards = setting("afterzip", "afterunzip")
    move_to: str = setting("movetodirectory", variables=True, role="writes_file")
    creates_move_to: bool = setting("createMoveToDirectory", "create_move_to_directory")

    def source_at(self, name: str) -> Path:
        if self.afterwards is Afterwards.MOVE:
            self.folder_for_files(self.named(self.move_to, writing=True), self.creates_move_to)
        return self.existing(name, removing=self.afterwards is not Afterwards.KEEP)

    def dispose_of(self, source: Path) -> None:
        if self.afterwards is Afterwards.DELETE:
            source.unlink()
        elif self.afterwards is Afterwards.MOVE:
            self.move_file(source, self.path(self.move_to) / source.name)


@entry("ZIP_FILE")
class Zip(ArchiveEntry):
    """Packs a file, or the matching files of a folder, into a zip archive. A failure leaves the old one whole."""

    archive: str = setting("zipfilename", variables=True, role="writes_file")
    source: str = setting("sourcedirectory", variables=True, role="reads_file")
    deep: bool = setting("include_subfolders")
    compression: int = setting("compressionrate", default=1)
    if_exists: IfArchiveExists = setting("ifzipfileexists")
    stored_depth: str = setting("stored_source_path_depth", variables=True)  # such as "2 : work/file.txt"

    ignores = ("createparentfolder",)  # Kettle creates it either way

    def execute(self, result: Result) -> None:
        if not self.from_rows:
            path = self.named(self.archive, writing=True)
            path = path.with_name(inserted(path.name, self.name_stamp.suffix(self.run.now())))
            self._pack(self.source_at(self.source), self.mask, self.exclude_mask, path, result)
            result.ok = True
            return
        mask = exclude = ""
        for source, own_mask, own_exclude, archive in leading_texts(result, 4):
            mask, exclude = own_mask or mask, own_exclude or exclude  # in Kettle they hold for the rows that follow
            if source and archive:
                self._pack(self.source_at(source), mask, exclude, self.named(archive, writing=True), result)
            else:
                self.log.error("a row names no source or no archive")

    def _pack(self, source: Path, mask: str, exclude: str, archive: Path, result: Result) -> None:
        action = self.if_exists if archive.exists() else IfArchiveExists.OVERWRITE
        if action is IfArchiveExists.FAIL:
            raise KettleError(f"{archive} exists already")
        if action is not IfArchiveExists.DO_NOTHING:
            members = {name: path for name, path in self._members(source, mask, exclude).items() if path != archive}
            if action is IfArchiveExists.UNIQUE_NAME:
                stem = archive.stem if archive.suffix.lower() == ".zip" else archive.name
                archive = archive.with_name(f"{stem}_{stamp(self.run.now(), UNIQUE_MASK)}.zip")
            try:
                self._write(archive, members, keeps_old=action is IfArchiveExists.APPEND)
            except zipfile.BadZipFile as error:
                raise KettleError(f"cannot add to {archive}: {error}") from None
            for path in members.values():
                self.dispose_of(path)
        if self.adds_to_result:
            self.add_file(result, archive)

    def _members(self, source: Path, mask: str, exclude: str) -> dict[str, Path]:
        """The files to pack, by their names in the archive."""
        if not source.is_dir():
            depth = self.stored_depth.partition(":")[0].strip()
            count = int(depth) if self.from_rows and depth.isdecimal() else 1
            return {"/".join(source.parts[1:][-count:]): source}
        matches = wildcard(mask, exclude)
        files = [path for path in self.files_at(source, "", self.deep) if not self.deep or matches(path.name)]
        if not files:
            raise KettleError(f"there is no file to pack in {source}")
        # With subfolders, Kettle tests the whole path as well as the name.
        files = [path for path in files if matches(path.as_posix() if self.deep else path.name)]
        return {path.relative_to(source).as_posix(): path for path in files}

    def _write(self, archive: Path, members: dict[str, Path], keeps_old: bool) -> None:
        archive.parent.mkdir(parents=True, exist_ok=True)
        with replacing(archive) as file, zipfile.ZipFile(file, "w") as packed:
            if keeps_old:
                with archive.open("rb") as old_file, zipfile.ZipFile(old_file) as old:
                    for info in old.infolist():
                        if info.filename in members:
                            raise KettleError(f"{archive} holds {info.filename} already")
                        with (
                            old.open(info) as reader,
                            packed.open(self._info(info.filename, info.file_size), "w") as writer,
                        ):
                            self.pour(reader, writer)
            for name, path in members.items():
                with path.open("rb") as reader, packed.open(self._info(name, path.stat().st_size), "w") as writer:
                    self.pour(reader, writer)

    def _info(self, name: str, size: int) -> zipfile.ZipInfo:
        now = datetime.fromtimestamp(self.run.now() / 1000, ZoneInfo(conventions().zone))
        info = zipfile.ZipInfo(name, (max(now.year, 1980), now.month, now.day, now.hour, now.minute, now.second))
        info.file_size, info.compress_type, info.external_attr = size, zipfile.ZIP_DEFLATED, 0o644 << 16
        info._compresslevel = _LEVELS.get(self.compression)  # type: ignore[attr-defined]  # public from Python 3.13
        return info
