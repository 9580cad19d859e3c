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
    "MSSQL": "mssql.SQLServer",
    "MSSQLNATIVE": "mssql.SQLServer",
    "ORACLE": "oracle.Oracle",
    "DB2": "db2.DB2",
    "ODBC": "odbc.ODBC",
}
# The schemes of JDBC's and SQLAlchemy's URLs that are not a type's name in lower case.
_SCHEMES = {"postgres": "POSTGRESQL", "sqlserver": "MSSQLNATIVE", "jtds:sqlserver": "MSSQL", "ibm_db_sa": "DB2"}


def for_type(type: str) -> type["Session"]:
    if type not in _CLASSES:
        raise Unsupported(f"the database type {type or '(none)'}")
    module, name = _CLASSES[type].split(".")
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)


def for_odbc(type: str) -> type["Session"]:
    """With ODBC access, the type still says how SQL is written."""
    from pykettle.db.servers import mssql, odbc

    if type not in _CLASSES:
        return odbc.ODBC
    return mssql.SQLServerSource if type.startswith("MSSQL") else odbc.writing_for(type)


def type_of_url(url: str) -> str:
    """Kettle's type for it, or "" if it has no scheme."""
    found = re.match(r"(?:jdbc:)?((?:jtds:)?[a-z]\w*)(?:\+\w+)?:", url.strip(), re.IGNORECASE)
    return _SCHEMES.get(found[1].lower(), found[1].upper()) if found else ""


def for_url(url: str) -> type["Session"]:
    if not (type := type_of_url(url)):
        raise KettleError("its URL does not start with a scheme, such as postgresql:// or sqlite:///")
    return for_type(type)


def is_kind(server: type["Session"], type: str) -> bool:
    """Whether a server is of Kettle's type or derives from it, as MariaDB does from MYSQL."""
    return _CLASSES.get(type, "").partition(".")[2] in (base.__name__ for base in server.__mro__)
