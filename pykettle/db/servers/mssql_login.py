"""The options of SQL Server's two JDBC drivers, Microsoft's and jTDS, as those of its ODBC drivers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from pykettle.db.address import Address, port_number
from pykettle.db.servers import keywords
from pykettle.errors import KettleError, Unsupported

Encryption = Literal["off", "offered", "required", "verified", "strict"]
_JDBC = re.compile(r"jdbc:(?:jtds:)?sqlserver://(\[[^]]*]|[^:/;]*)(?::([^/;]*))?(?:/([^;]*))?(;.*)?", re.I | re.DOTALL)
_JTDS: dict[str, Encryption] = {"off": "off", "request": "offered", "require": "required", "authenticate": "verified"}
_PASSED_ON = {
    "applicationname": "APP",
    "appname": "APP",
    "applicationintent": "ApplicationIntent",
    "authentication": "Authentication",
    "failoverpartner": "Failover_Partner",
    "hostnameincertificate": "HostNameInCertificate",
    "servercertificate": "ServerCertificate",
    "serverspn": "ServerSPN",
    "columnencryptionsetting": "ColumnEncryption",
}
_JAVA_ONLY = (
    "truststore",
    "trustmanagerclass",
    "clientcertificate",
    "keystore",
    "accesstoken",
    "socketfactory",
    "fips",
)


def from_url(url: str) -> Address:
    if not url.lower().startswith("jdbc:"):
        return Address.from_url(url)
    if not (found := _JDBC.fullmatch(url)):
        raise KettleError("its URL is not of the form jdbc:sqlserver://host:port;databaseName=name")
    host, port, database, options = found.groups("")
    address = located(host, port, database + options)
    # jTDS asks for an instance's port whatever the URL says; Microsoft's driver prefers the port.
    return replace(address, port=None) if "jtds" in url[:10].lower() and address.option("instance") else address


def located(host: str, port: str, database: str) -> Address:
    """Kettle pastes the database's name into a URL, so people put options after it."""
    name, _, options = database.partition(";")
    given = Address(options=tuple(keywords.parse(options).items()))
    return replace(
        given,
        host=given.option("serverName", default=host.strip().strip("[]")),
        port=port_number(given.option("portNumber", "port", default=port)),
        database=given.option("databaseName", "database", default=name.strip()),
    )


def encryption(address: Address) -> Encryption:
    """A word that is not known asks for the most, so that no request is lost to its spelling."""
    asked = address.option("encrypt").lower()
    if asked == "strict":
        return "strict"
    if asked not in ("", "false", "no", "optional"):
        return "required" if address.flag("trustServerCertificate") else "verified"
    if ssl := address.option("ssl").lower():
        return _JTDS.get(ssl, "verified")
    return "off" if asked else "offered" if address.flag("trustServerCertificate", default=True) else "verified"


def unsupported(address: Address) -> Iterator[str]:
    return (f"the option {name}" for name, _ in address.options if name.lower().startswith(_JAVA_ONLY))


def driver(address: Address, installed: Sequence[str]) -> str:
    """Microsoft's newest; but for a domain's login with a password, which only FreeTDS can send."""
    microsoft = sorted(
        (name for name in installed if re.fullmatch(r"ODBC Driver \d\d for SQL Server", name)), reverse=True
    )
    free = [name for name in installed if "freetds" in name.lower()]
    choices = free if address.option("domain") and address.user else microsoft + free
    if not (chosen := address.option("driver", default=next(iter(choices), ""))):
        wanted = "FreeTDS" if address.option("domain") else "Microsoft's msodbcsql18, or FreeTDS"
        raise KettleError(f"no ODBC driver for SQL Server is installed; it needs {wanted} (Debian's package tdsodbc)")
    return chosen


def is_freetds(driver: str) -> bool:
    return "tds" in driver.lower()


def connection_keywords(address: Address, driver: str) -> dict[str, object]:
    host, _, instance = (address.host or "localhost").partition("\\")
    instance, wanted = address.option("instanceName", "instance", default=instance), encryption(address)
    by_instance = instance and not address.port
    given: dict[str, object] = {"Driver": driver, "Database": address.database, "APP": "pykettle"}
    if address.flag("integratedSecurity", "trusted_connection", "useKerberos") or not address.user:
        given["Trusted_Connection"] = "yes"
    else:
        domain = address.option("domain")
        given |= {"UID": f"{domain}\\{address.user}" if domain else address.user, "PWD": address.password}
    given |= {_PASSED_ON[name.lower()]: value for name, value in address.options if name.lower() in _PASSED_ON}
    given["Server"] = f"{host}\\{instance}" if by_instance else f"{host},{address.port or 1433}"
    if is_freetds(driver):
        if wanted in ("verified", "strict"):
            raise Unsupported("checking a server's certificate through FreeTDS. Install Microsoft's msodbcsql18")
        mode = {"off": "off", "offered": "request", "required": "require"}[wanted]
        return given | {
            "Encryption": mode,
            "TDS_Version": address.option("TDS_Version", default="7.4"),
            "ClientCharset": "UTF-8",
        }
    return given | {
        "Encrypt": {"off": "no", "strict": "strict"}.get(wanted, "yes"),
        "TrustServerCertificate": "no" if wanted in ("verified", "strict") else "yes",
        "MultiSubnetFailover": address.flag("multiSubnetFailover") and "yes",
    }
