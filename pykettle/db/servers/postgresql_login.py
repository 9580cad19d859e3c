"""The options of PostgreSQL's JDBC driver, and of a URL, as libpq's."""

from collections.abc import Iterator
from typing import Any

from pykettle.db.address import Address

_RENAMED = {
    "applicationname": "application_name",
    "connecttimeout": "connect_timeout",
    "logintimeout": "connect_timeout",
    "gssencmode": "gssencmode",
    "channelbinding": "channel_binding",
    "kerberosservername": "krbsrvname",
}
_LIBPQ = {
    *("sslmode", "sslcert", "sslkey", "sslrootcert", "sslpassword", "sslcrl", "sslsni", "sslnegotiation"),
    *("ssl_min_protocol_version", "ssl_max_protocol_version", "require_auth", "passfile", "service", "options"),
    *("host", "port", "target_session_attrs", "keepalives", "keepalives_idle", *_RENAMED.values()),
}
_UNCHECKED = "NonValidatingFactory"


def unsupported(address: Address) -> Iterator[str]:
    for name, value in address.options:
        known = name.lower() in (*_LIBPQ, "ssl") or value.endswith((_UNCHECKED, "LibPQFactory"))
        if name.lower().startswith("ssl") and not known:
            yield f"the option {name}"
    if address.option("sslkey").endswith((".p12", ".pfx")):
        yield "a client key in PKCS #12 (give it as PEM)"


def keywords(address: Address, default_port: int) -> dict[str, Any]:
    given = {"host": address.host or "localhost", "port": address.port or default_port, "dbname": address.database}
    given |= {"user": address.user, "password": address.password, "application_name": "pykettle", "connect_timeout": 30}
    if address.flag("ssl"):
        given["sslmode"] = "require" if address.option("sslfactory").endswith(_UNCHECKED) else "verify-full"
    for name, value in address.options:
        if (name := _RENAMED.get(name.lower(), name.lower())) in _LIBPQ:
            given[name] = value.lower() if name in ("sslmode", "gssencmode") else value
    if address.flag("readOnly") and address.option("readOnlyMode") != "ignore":
        given["options"] = f"{given.get('options', '')} -c default_transaction_read_only=on"
    return {name: value for name, value in given.items() if value} | {"client_encoding": "UTF8"}
