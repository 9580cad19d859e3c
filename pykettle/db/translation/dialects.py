"""The kinds of SQL, and the kinds of values that their meaning depends on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from pykettle.db.columns import Column

_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}


@dataclass(frozen=True, eq=False)
class Dialect:
    title: str
    name: str  # sqlglot's
    default_schema: str = ""
    has_upper_names: bool = False  # so a quoted name in capitals is the same as the unquoted one
    has_exact_names: bool = False  # in quotes
    divides_wholes: bool = True  # 7 / 2 is 3
    rounds_casts: bool = False  # to whole numbers
    like_ignores_case: bool = False
    like_escapes: bool = False  # with a backslash, unless told otherwise
    nulls_first: bool = False  # in ascending order

    def __str__(self) -> str:
        return self.title


DB2 = Dialect("DB2", "db2", has_upper_names=True, has_exact_names=True)
MSSQL = Dialect("SQL Server", "tsql", "dbo", like_ignores_case=True, nulls_first=True)
MYSQL = Dialect(
    "MySQL",
    "mysql",
    divides_wholes=False,
    rounds_casts=True,
    like_ignores_case=True,
    like_escapes=True,
    nulls_first=True,
)
ORACLE = Dialect(
    "Oracle", "oracle", has_upper_names=True, has_exact_names=True, divides_wholes=False, rounds_casts=True
)
POSTGRESQL = Dialect("PostgreSQL", "postgres", "public", has_exact_names=True, rounds_casts=True, like_escapes=True)
SQLITE = Dialect("SQLite", "sqlite", "main", like_ignores_case=True, nulls_first=True)

TARGETS = (SQLITE, POSTGRESQL, MYSQL)
BY_KETTLE_TYPE = {
    "DB2": DB2,
    "GREENPLUM": POSTGRESQL,
    "MARIADB": MYSQL,
    "MSSQL": MSSQL,
    "MSSQLNATIVE": MSSQL,
    "MYSQL": MYSQL,
    "ORACLE": ORACLE,
    "POSTGRESQL": POSTGRESQL,
    "REDSHIFT": POSTGRESQL,
    "SQLITE": SQLITE,
}


class Kind(Enum):
    TEXT = auto()
    WHOLE = auto()
    FRACTION = auto()
    DATE = auto()
    BOOLEAN = auto()

    @classmethod
    def of(cls, column: Column) -> "Kind | None":
        kinds = (kind for kind, types in _SQL_TYPES.items() if column.type.name in types.split())
        return None if column.is_guessed else next(kinds, None)


_SQL_TYPES = {
    Kind.TEXT: "VARCHAR CLOB",
    Kind.WHOLE: "TINYINT SMALLINT INTEGER BIGINT UNSIGNED_BIGINT",
    Kind.FRACTION: "DECIMAL DOUBLE",
    Kind.DATE: "DATE TIMESTAMP",
    Kind.BOOLEAN: "BOOLEAN",
}
NUMBERS = (Kind.WHOLE, Kind.FRACTION)
Columns = Mapping[str, Kind | None]  # by their names in lower case
Catalog = Callable[[str], Columns]  # takes a table's name as the target spells it


class Untranslatable(Exception):
    """Names the construct."""


class Undecided(Untranslatable):
    """With the tables at hand, or with its values pasted in, the statement may yet be translated."""


def spelled(name: str, was_quoted: bool, source: Dialect, target: Dialect) -> str:
    """A name in the target's quotes. Where case did not count and now would, it is put in lower case."""
    is_exact = was_quoted and source.has_exact_names and not (source.has_upper_names and name == name.upper())
    if target is not SQLITE and not is_exact:
        name = name.translate(_ASCII_LOWER)
    quote = '"' if target is POSTGRESQL else "`"  # SQLite takes an unknown name in double quotes for a string
    return quote + name.replace(quote, quote * 2) + quote


def keeps_schema(schema: str, source: Dialect, target: Dialect) -> bool:
    return target is not SQLITE and schema.lower() not in ("", source.default_schema)
