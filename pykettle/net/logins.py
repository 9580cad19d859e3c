"""The settings with which steps and entries reach a file server. The protocols are imported only to connect."""

from typing import TYPE_CHECKING, Literal

from pykettle.engine import setting
from pykettle.engine.component import Component
from pykettle.net.remote import Proxy

if TYPE_CHECKING:
    from pykettle.net.ftp import Ftp
    from pykettle.net.ssh import Sftp

FtpSecurity = Literal[
    "FTP_CONNECTION",
    "AUTH_SSL_FTP_CONNECTION",
    "AUTH_TLS_FTP_CONNECTION",
    "IMPLICIT_SSL_FTP_CONNECTION",
    "IMPLICIT_TLS_FTP_CONNECTION",
    "IMPLICIT_SSL_WITH_CRYPTED_DATA_FTP_CONNECTION",
    "IMPLICIT_TLS_WITH_CRYPTED_DATA_FTP_CONNECTION",
]


class Login(Component):
    server: str = setting("servername", variables=True)
    port: int = setting("serverport", "port", variables=True)  # 0 is the protocol's own
    user: str = setting("username", variables=True)
    password: str = setting("password", variables=True, role="password")
    proxy_host: str = setting("proxy_host", "proxyHost", variables=True)
    proxy_port: int = setting("proxy_port", "proxyPort", variables=True)
    proxy_user: str = setting("proxy_username", "proxyUsername", variables=True)
    proxy_password: str = setting("proxy_password", "proxyPassword", variables=True, role="password")

    def proxy(self) -> Proxy | None:
        raise NotImplementedError

    def _proxy(self, kind: Literal["HTTP", "SOCKS4", "SOCKS5"]) -> Proxy | None:
        proxy = Proxy(kind, self.proxy_host, self.proxy_port, self.proxy_user, self.proxy_password)
        return proxy if self.proxy_host else None


class SshLogin(Login):
    uses_key: bool = setting("usekeyfilename", "usePrivateKey", "publicpublickey")
    key_file: str = setting("keyfilename", variables=True, role="reads_file")
    passphrase: str = setting("keyfilepass", "passPhrase", variables=True, role="password")

    def proxy(self) -> Proxy | None:
        return self._proxy("HTTP")

    def compresses(self) -> bool:
        return False

    def sftp(self) -> "Sftp":
        from pykettle.net.ssh import Sftp

        return Sftp(self)


class SftpLogin(SshLogin):
    compression: Literal["none", "zlib"] = setting("compression")
    proxy_type: Literal["HTTP", "SOCKS5"] | None = setting("proxyType")

    def proxy(self) -> Proxy | None:
        return self._proxy(self.proxy_type) if self.proxy_type else None

    def compresses(self) -> bool:
        return self.compression == "zlib"


class FtpLogin(Login):
    timeout: int = setting("timeout", default=10000)  # milliseconds; 0 is for ever
    active: bool = setting("active")

    def account(self) -> tuple[str, int, str, str]:
        """The host and the port to connect to, and the user and the password to give there."""
        return self.server, self.port, self.user, self.password

    def security(self) -> FtpSecurity:
        return "FTP_CONNECTION"

    def name_encoding(self) -> str:
        return "UTF-8"

    def ftp(self, binary: bool = True) -> "Ftp":
        from pykettle.net.ftp import Ftp

        return Ftp(self, binary)


class PlainFtpLogin(FtpLogin):
    """Its proxy is an FTP server that passes the session on. A SOCKS proxy is named apart."""

    socks_host: str = setting("socksproxy_host", variables=True)
    socks_port: int = setting("socksproxy_port", variables=True)
    socks_user: str = setting("socksproxy_username", variables=True)
    socks_password: str = setting("socksproxy_password", variables=True, role="password")

    def proxy(self) -> Proxy | None:
        proxy = Proxy("SOCKS5", self.socks_host, self.socks_port, self.socks_user, self.socks_password)
        return proxy if self.socks_host else None

    def account(self) -> tuple[str, int, str, str]:
        if not self.proxy_host:
            return super().account()
        user = " ".join(filter(None, [f"{self.user}@{self.server}", self.proxy_user]))
        password = f"{self.password} {self.proxy_password}" if self.proxy_password else self.password
        return self.proxy_host, self.proxy_port, user, password


class FtpsLogin(FtpLogin):
    connection_type: FtpSecurity = setting("connection_type", "ftps_connection_type")

    def security(self) -> FtpSecurity:
        return self.connection_type

    def proxy(self) -> Proxy | None:
        return self._proxy("SOCKS4")
