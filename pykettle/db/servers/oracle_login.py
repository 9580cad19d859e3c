"""Oracle's addresses, and the options of its JDBC driver, as python-oracledb's."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pykettle.db.address import Address, port_number
from pykettle.errors import KettleError

_JDBC = re.compile(r'jdbc:oracle:\w+:(?:([^/@]*)/("[^"]*"|[^@]*))?@(.*)', re.IGNORECASE | re.DOTALL)
_PLAIN = re.compile(r"(?://)?(\[[^]]*]|[\w.-]+)(?::(\d+))?([:/])([\w.$#-]+)")
_PASSED_ON = {
    "oracle.net.tns_admin": "config_dir",
    "oracle.net.ssl_server_cert_dn": "ssl_server_cert_dn",
    "oracle.net.wallet_password": "wallet_password",
    "v$session.program": "program",
    **{name: name for name in ("protocol", "config_dir", "wallet_location", "wallet_password", "ssl_server_cert_dn")},
}
_NATIVE_SECURITY = ("oracle.net.encryption_client", "oracle.net.crypto_checksum_client")
_JAVA_ONLY = (
    "javax.net.ssl.",
    "oracle.net.wallet_location",
    "oracle.net.ssl_cipher",
    "oracle.net.authentication_services",
)


def from_url(url: str) -> Address:
    """In oracle://user:password@host:port/name, as in SQLAlchemy, the name is a SID; ?service_name= gives a service."""
    if not url.lower().startswith("jdbc:"):
        address = Address.from_url(url)
        is_alias = not (address.port or address.database or address.option("service_name"))
        return replace(address, host="", database=address.host) if is_alias else address
    if not (found := _JDBC.fullmatch(url)):
        raise KettleError("its URL is not of the form jdbc:oracle:thin:@host:port:SID or @//host:port/service")
    user, password, target = found.groups("")
    return replace(located(target), user=user, password=password.strip('"'))


def located(target: str) -> Address:
    """What follows the @. A descriptor, an alias or a long Easy Connect string is left for the driver to read."""
    if not (found := _PLAIN.fullmatch(target := target.strip())):
        return Address(database=target)
    host, port, separator, name = found.groups("")
    options = (("service_name", name),) if separator == "/" else ()
    return Address(host.strip("[]"), port_number(port), name, options=options)


def unsupported(address: Address) -> Iterator[str]:
    for name, value in address.options:
        if name.lower().startswith(_JAVA_ONLY):
            yield f"the option {name}"
        elif name.lower() in _NATIVE_SECURITY and value.strip("() ").upper() in ("REQUIRED", "REQUESTED"):
            yield f"the option {name} (use TCPS, or thick_mode=true and sqlnet.ora)"
        elif name.lower() == "protocol" and not address.host:
            yield "the option protocol beside a descriptor or an alias, which has its own"


def keywords(address: Address) -> dict[str, Any]:
    given: dict[str, Any] = {"user": address.user, "password": address.password, "program": "pykettle"}
    if address.host:
        service = address.option("service_name")
        given |= {"host": address.host, "port": address.port or 1521}
        given |= {"service_name": service} if service else {"sid": address.database}
    else:
        given["dsn"] = address.database
    given |= {_PASSED_ON[name.lower()]: value for name, value in address.options if name.lower() in _PASSED_ON}
    if not address.flag("oracle.net.ssl_server_dn_match", "ssl_server_dn_match", default=True):
        given["ssl_server_dn_match"] = False
    return {name: value for name, value in given.items() if value != ""}
