"""The options of MySQL's and MariaDB's JDBC drivers, and of a URL, as PyMySQL's."""

from collections.abc import Iterator
from typing import Any

from pykettle.db.address import Address

_FOUND_ROWS, _MULTI_STATEMENTS = 2, 1 << 16
_AUTHORITY = ("serverSslCert", "ssl_ca", "sslca")
_JAVA_STORES = ("trustCertificateKeyStoreUrl", "clientCertificateKeyStoreUrl", "trustStore", "keyStore")
_MODES = ("disabled", "preferred", "required", "verify_ca", "verify_identity")
_MODE_NAMES = {"disable": "disabled", "trust": "required", "verify_full": "verify_identity"}


def unsupported(address: Address) -> Iterator[str]:
    for name in _JAVA_STORES:
        if address.option(name):
            yield f"Java's key stores ({name}; give PEM files as ssl_ca, ssl_cert and ssl_key)"
    if tls_mode(address, verifies=False) not in _MODES:
        yield f"the sslMode {address.option('sslMode', 'ssl_mode', 'ssl-mode')!r}"


def tls_mode(address: Address, verifies: bool) -> str:
    """`verifies`: asking for TLS means checking the certificate too, as it does for MariaDB's driver."""
    if mode := address.option("sslMode", "ssl_mode", "ssl-mode").lower().replace("-", "_"):
        return _MODE_NAMES.get(mode, mode)
    authority = bool(address.option(*_AUTHORITY))
    by_name = address.flag("ssl_verify_identity", "ssl_check_hostname", default=verifies or authority)
    by_name &= not address.flag("disableSslHostnameVerification")
    checked = address.flag("verifyServerCertificate", "ssl_verify_cert") or address.flag("ssl_verify_identity")
    implied = checked or authority or address.flag("requireSSL") or bool(address.option("ssl_cert"))
    if not address.flag("useSSL", "ssl", default=implied) and not address.flag("requireSSL"):
        return "disabled" if address.option("useSSL", "ssl") or address.flag("ssl_disabled") else "preferred"
    trusting = address.flag("trustServerCertificate") or not address.flag("verifyServerCertificate", default=True)
    if checked or ((verifies or authority) and not trusting):
        return "verify_identity" if by_name else "verify_ca"
    return "required"


def keywords(address: Address, verifies: bool) -> dict[str, Any]:
    timeout = address.option("connectTimeout")
    given = {
        "host": address.host or "localhost",
        "port": address.port or 3306,
        "unix_socket": address.option("unix_socket", "localSocket") or None,
        "database": address.database or None,
        "user": address.user or None,
        "password": address.password.encode(),
        "connect_timeout": int(timeout) / 1000 if timeout.isdecimal() and int(timeout) else 30,
        "client_flag": _FOUND_ROWS * (not address.flag("useAffectedRows"))
        | _MULTI_STATEMENTS * address.flag("allowMultiQueries"),
        "charset": "utf8mb4",
        "local_infile": False,  # with it, a server could ask for any of this machine's files
    }
    mode = tls_mode(address, verifies)
    if mode in ("disabled", "preferred"):
        return given | {"ssl_disabled": mode == "disabled"}
    return given | {"ssl": _context(address, mode)}


def _context(address: Address, mode: str) -> Any:
    import ssl

    authority = address.option(*_AUTHORITY)
    trusted = {"cadata" if authority.startswith("-----") else "cafile": authority} if authority else {}
    context = ssl.create_default_context(**trusted)  # type: ignore[arg-type]
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # the certificates that MySQL makes for itself fail that
    context.check_hostname = mode == "verify_identity"
    context.verify_mode = ssl.CERT_NONE if mode == "required" else ssl.CERT_REQUIRED
    if certificate := address.option("ssl_cert"):
        context.load_cert_chain(certificate, address.option("ssl_key") or None, address.option("ssl_key_password"))
    return context
