from typing import TYPE_CHECKING, Literal

from pykettle.engine import Result, entry, setting
from pykettle.entries.files.file_entry import TolerantEntry
from pykettle.entries.stamps import UNIQUE_MASK, NameStamp, inserted, stamp
from pykettle.entries.transfer.base import TransferEntry, local_name
from pykettle.errors import KettleError
from pykettle.files.listing import wildcard
from pykettle.files.paths import shown
from pykettle.net.logins import FtpLogin, FtpsLogin, PlainFtpLogin
from pykettle.net.remote import remote_folder

if TYPE_CHECKING:
    from pykettle.net.ftp import Ftp


class _Get(TransferEntry, TolerantEntry, FtpLogin):
    target_folder: str = setting("targetdirectory", variables=True, role="writes_file")
    binary: bool = setting("binary")
    name_stamp: NameStamp = setting(".")
    only_new: bool = setting("only_new")
    if_exists: Literal["ifFileExistsSkip", "ifFileExistsCreateUniq", "ifFileExistsFail"] = setting("ifFileExists")
    removes: bool = setting("remove")
    moves: bool = setting("movefiles")
    move_to: str = setting("movetodirectory", variables=True)
    creates_move_to: bool = setting("createmovefolder")
    adds_to_result: bool = setting("isaddresult", default=True)

    creates_target = False

    def work(self, result: Result) -> None:
        if self.moves and not self.move_to:
            raise KettleError("it names no folder to move the files to")
        self._lacks_move_to = False
        with self.attempt(), self.ftp(self.binary) as remote:
            self.enter_folder(remote)
            if self.moves:
                self._lacks_move_to = not self.creates_move_to and not remote.is_folder(remote_folder(self.move_to))
                remote.require_folder(remote_folder(self.move_to), self.creates_move_to)
            for name in remote.files(wildcard(self.mask)):
                if self.is_hopeless():
                    break
                with self.attempt():
                    self._fetch(remote, name, result)
        result.files_retrieved = self.successes

    def has_succeeded(self) -> bool:
        return super().has_succeeded() and not self._lacks_move_to

    def _fetch(self, remote: "Ftp", name: str, result: Result) -> None:
        folder = self.folder_for_files(self.named(self.target_folder, writing=True), self.creates_target)
        target = folder / self.name_stamp.applied(local_name(name), self.run.now())
        if self.only_new and target.exists():
            if self.if_exists == "ifFileExistsSkip":
                return
            if self.if_exists == "ifFileExistsFail":
                raise KettleError(f"the file {shown(target)} exists already")
            target = target.with_name(inserted(target.name, stamp(self.run.now(), UNIQUE_MASK)))
        self.get(remote, name, target)
        self.successes += 1
        if self.adds_to_result:
            self.add_file(result, target, f"Downloaded from ftp server {self.written.server}")
        if self.removes:
            remote.delete(name)
        elif self.moves:
            remote.rename(name, f"{remote_folder(self.move_to).rstrip('/')}/{name}")


@entry("FTP")
class FtpGet(_Get, PlainFtpLogin):
    """Gets the files in a folder of an FTP server that match a wildcard."""

    control_encoding: str = setting("control_encoding", default="US-ASCII")

    def name_encoding(self) -> str:
        return self.control_encoding


@entry("FTPS_GET")
class FtpsGet(_Get, FtpsLogin):
    """Gets the files in a folder of an FTPS server that match a wildcard."""

    creates_target = True
