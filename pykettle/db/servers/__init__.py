"""One module for each kind of server, stating how it differs from `Session`. Each is imported on first use."""

import importlib
import re
from typing import TYPE_CHECKING

from pykettle.errors import KettleError, Unsupported

if TYPE_CHECKING:
    from pykettle.db.session import Session

# Kettle's connection types.
_CLASSES = {
    "SQLITE": "sqlite.SQLite",
    "POSTGRESQL": "postgresql.PostgreSQL",
    "GREENPLUM": "postgresql.Greenplum",
    "REDSHIFT": "postgresql.Redshift",
    "MYSQL": "mysql.MySQL",
    "MARIADB": "mysql.MariaDB",
}
# The schemes of JDBC's and SQLAlchemy's URLs that are not a type's name in lower case.
_SCHEMES = {"postgres": "POSTGRESQL"}


def for_type(type: str) -> type["Session"]:
    if type not in _CLASSES:
        raise Unsupported(f"the database type {type or '(none)'}")
    module, name = _CLASSES[type].split(".")
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)


def for_url(url: str) -> type["Session"]:
    if not (found := re.match(r"(?:jdbc:)?([a-z]\w*)(?:\+\w+)?:", url, re.IGNORECASE)):
        raise KettleError("its URL does not start with a scheme, such as postgresql:// or sqlite:///")
    return for_type(_SCHEMES.get(found[1].lower(), found[1].upper()))


def is_kind(server: type["Session"], type: str) -> bool:
    """Whether a server is of Kettle's type or derives from it, as MariaDB does from MYSQL."""
    return _CLASSES.get(type, "").partition(".")[2] in (base.__name__ for base in server.__mro__)
