from pathlib import Path

from pykettle.engine import Result, entry, setting
from pykettle.entries.transfer.base import TransferEntry
from pykettle.files.paths import shown
from pykettle.net.logins import FtpLogin, FtpsLogin, PlainFtpLogin


class _Put(TransferEntry, FtpLogin):
    source_folder: str = setting("localDirectory", variables=True, role="reads_file")
    binary: bool = setting("binary")
    only_new: bool = setting("only_new")
    removes: bool = setting("remove")

    def sources(self, folder: Path) -> list[Path]:
        return self.matching(self.local_files(folder))

    def send(self) -> int:
        folder = self.removable(self.source_folder) if self.removes else self.named(self.source_folder)
        sent = 0
        with self.ftp(self.binary) as remote:
            self.enter_folder(remote)
            paths = self.sources(folder)
            there = set(remote.files({path.name for path in paths}.__contains__) if self.only_new else ())
            for path in paths:
                if path.name not in there:
                    self.put(remote, path)
                    sent += 1
                    if self.removes:
                        path.unlink()
        return sent


@entry("FTP_PUT")
class FtpPut(_Put, PlainFtpLogin):
    """Puts the files in a folder that match a wildcard on an FTP server."""

    control_encoding: str = setting("control_encoding", default="US-ASCII")

    def name_encoding(self) -> str:
        return self.control_encoding

    def account(self) -> tuple[str, int, str, str]:
        """Unlike the other entries, Kettle's gives a proxy the user and the password just as they are typed."""
        host, port, *_ = super().account()
        return host, port, self.user, self.password

    def sources(self, folder: Path) -> list[Path]:
        if folder.is_dir():
            return super().sources(folder)
        self.log.basic(f"There is no folder [{shown(folder)}], so nothing is sent")
        return []

    def execute(self, result: Result) -> None:
        self.send()
        result.ok = True


@entry("FTPS_PUT")
class FtpsPut(_Put, FtpsLogin):
    """Puts the files in a folder that match a wildcard on an FTPS server."""

    def execute(self, result: Result) -> None:
        result.lines.output = self.send()
        result.ok = True
