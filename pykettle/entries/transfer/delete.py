from typing import Literal

from pykettle.engine import Result, entry, setting
from pykettle.entries.files.file_entry import ManyFilesEntry
from pykettle.entries.transfer.base import TransferEntry
from pykettle.files.listing import wildcard
from pykettle.net.logins import FtpLogin, FtpSecurity, FtpsLogin, PlainFtpLogin, SshLogin
from pykettle.net.remote import Proxy, Remote


@entry("FTP_DELETE")
class FtpDelete(TransferEntry, ManyFilesEntry, PlainFtpLogin, FtpsLogin, SshLogin):
    """Deletes the files on an FTP, FTPS or SFTP server that match a wildcard, or that the result rows name."""

    protocol: Literal["FTP", "FTPS", "SFTP", "SSH"] = setting("protocol")
    uses_proxy: bool = setting("useproxy")
    from_rows: bool = setting("copyprevious")
    condition: Literal["success_is_all_files_downloaded", "success_when_at_least", "success_if_errors_less"] = setting(
        "success_condition"
    )
    limit: int = setting("nr_limit_success", default=10, variables=True)

    def account(self) -> tuple[str, int, str, str]:
        return super().account() if self.protocol == "FTP" else FtpLogin.account(self)

    def security(self) -> FtpSecurity:
        return self.connection_type if self.protocol == "FTPS" else "FTP_CONNECTION"

    def proxy(self) -> Proxy | None:
        if self.protocol == "FTP":
            return PlainFtpLogin.proxy(self)
        if self.protocol == "FTPS":
            return FtpsLogin.proxy(self)
        return SshLogin.proxy(self) if self.protocol == "SSH" and self.uses_proxy else None

    def _remote(self) -> Remote:
        if self.protocol in ("FTP", "FTPS"):
            return self.ftp()
        self.uses_key &= self.protocol == "SSH"  # the dialog keeps the tick when it hides the box
        return self.sftp()

    def is_hopeless(self) -> bool:
        most = max(self.limit, 1) if self.condition == "success_if_errors_less" else 1
        return self.condition != "success_when_at_least" and self.failures >= most  # Kettle never counts up to "least"

    def has_succeeded(self) -> bool:
        return not self.is_hopeless()

    def work(self, result: Result) -> None:
        if self.from_rows and not result.row_count:
            return
        with self._remote() as remote:
            self.enter_folder(remote)
            wanted = self.named_by(result) if self.from_rows else wildcard(self.mask)
            for name in remote.files(wanted) if self.from_rows or self.mask else ():  # no wildcard, no file
                with self.attempt():
                    remote.delete(name)
                    self.successes += 1
                    result.files_retrieved = self.successes
