from pathlib import Path
from typing import Literal

from pykettle.engine import Result, entry, setting
from pykettle.entries.arguments import leading_texts
from pykettle.entries.transfer.base import TransferEntry, local_name
from pykettle.errors import KettleError
from pykettle.files.listing import wildcard
from pykettle.files.paths import name_of, shown
from pykettle.net.logins import SftpLogin


@entry("SFTP")
class SftpGet(TransferEntry, SftpLogin):
    """Gets the files in a folder of an SFTP server that match a wildcard, or that the result rows name."""

    target_folder: str = setting("targetdirectory", variables=True, role="writes_file")
    creates_target: bool = setting("createtargetfolder")
    from_rows: bool = setting("copyprevious")
    removes: bool = setting("remove")
    adds_to_result: bool = setting("isaddresult", default=True)

    def execute(self, result: Result) -> None:
        result.ok = True
        if self.from_rows and not result.row_count:
            return
        wanted = self.named_by(result) if self.from_rows else wildcard(self.mask)
        target = self.folder_for_files(self.named(self.target_folder, writing=True), self.creates_target)
        with self.sftp() as remote:
            self.enter_folder(remote)
            for name in (names := remote.files(wanted)):
                self.get(remote, name, target / local_name(name))
                if self.adds_to_result:
                    self.add_file(result, target / name)
                if self.removes:
                    remote.delete(name)
        result.files_retrieved = len(names)


@entry("SFTPPUT")
class SftpPut(TransferEntry, SftpLogin):
    """Puts files on an SFTP server: those in a folder that match a wildcard, or those that the result names."""

    source_folder: str = setting("localdirectory", variables=True, role="reads_file")
    from_rows: bool = setting("copyprevious")
    from_result_files: bool = setting("copypreviousfiles")
    succeeds_without_files: bool = setting("successWhenNoFile")
    creates_folder: bool = setting("createRemoteFolder")
    afterwards: Literal["nothing", "delete", "move"] = setting("aftersftpput")
    removes: bool = setting("remove")  # how older files say "delete"
    move_to: str = setting("destinationfolder", variables=True, role="writes_file")
    creates_move_to: bool = setting("createdestinationfolder")
    adds_to_result: bool = setting("addFilenameResut")

    def execute(self, result: Result) -> None:
        result.ok = True
        if (self.from_rows and not result.row_count) or (self.from_result_files and not result.files):
            return
        done = None
        if self.afterwards == "move":
            done = self.folder_for_files(self.named(self.move_to, writing=True), self.creates_move_to)
        removes = self.removes or self.afterwards != "nothing"
        with self.sftp() as remote:
            self.enter_folder(remote, self.creates_folder)
            for path in self._sources(result, removes):
                self.put(remote, path)
                if done:
                    self.move_file(path, done / path.name)
                elif removes:
                    path.unlink()
                elif self.adds_to_result:
                    self.add_file(result, path)

    def _sources(self, result: Result, removing: bool) -> list[Path]:
        if from_result := self.from_rows or self.from_result_files:
            names = [name for (name,) in leading_texts(result, 1) if name] if self.from_rows else []
            names += map(name_of, result.files if self.from_result_files else ())
            paths = []
            for path in dict.fromkeys(self.path(name, removing) for name in names):
                if path.exists():
                    paths.append(path)
                else:
                    self.log.error(f"The file [{shown(path)}] from the previous result does not exist")
        else:
            paths = self.local_files(self.existing(self.source_folder, removing))
        if not paths and not self.succeeds_without_files:  # before the wildcard, as in Kettle
            raise KettleError("there is no file to send")
        return paths if from_result else self.matching(paths)
