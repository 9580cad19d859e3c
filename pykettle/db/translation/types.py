"""The types of columns and casts."""

from typing import NamedTuple

from sqlglot import exp

from pykettle.db.translation.dialects import MSSQL, MYSQL, ORACLE, POSTGRESQL, SQLITE, Dialect, Kind
from pykettle.db.translation.writer import Writer

# Standard names, each for sqlglot's names of the types that it can hold.
_NAMES = {
    ("SMALLINT", Kind.WHOLE): "TINYINT UTINYINT SMALLINT",
    ("INTEGER", Kind.WHOLE): "INT MEDIUMINT USMALLINT SERIAL",
    ("BIGINT", Kind.WHOLE): "BIGINT UINT BIGSERIAL",
    ("DECIMAL", Kind.FRACTION): "DECIMAL",
    ("DOUBLE PRECISION", Kind.FRACTION): "DOUBLE FLOAT",
    ("CHAR", Kind.TEXT): "CHAR NCHAR",
    ("VARCHAR", Kind.TEXT): "VARCHAR NVARCHAR",
    ("TEXT", Kind.TEXT): "TEXT TINYTEXT MEDIUMTEXT LONGTEXT",
    ("DATE", Kind.DATE): "DATE",
    ("TIMESTAMP", Kind.DATE): "TIMESTAMP DATETIME DATETIME2 SMALLDATETIME",
    ("BOOLEAN", Kind.BOOLEAN): "BOOLEAN BIT",
    ("BLOB", None): "BLOB VARBINARY MEDIUMBLOB LONGBLOB IMAGE",
}
_STANDARD = {name: standard for standard, names in _NAMES.items() for name in names.split()}
_OWN_NAMES = {
    MYSQL: {"TIMESTAMP": "DATETIME(6)", "TEXT": "LONGTEXT", "BLOB": "LONGBLOB", "DECIMAL": "DECIMAL(65, 20)"},
    POSTGRESQL: {"BLOB": "BYTEA"},
    SQLITE: {},
}


class ColumnType(NamedTuple):
    name: str
    kind: Kind | None
    sizes: tuple[int, ...] = ()

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.sizes))})" if self.sizes else self.name

    def declared_on(self, target: Dialect) -> str:
        return _OWN_NAMES[target].get(str(self), str(self))


def type_of(type: exp.DataType, writer: Writer) -> ColumnType:
    written, source = type.this.name, writer.source
    if source is MYSQL and written == "TIMESTAMPTZ":  # as sqlglot reads its TIMESTAMP
        written = "TIMESTAMP"
    if written not in _STANDARD:
        writer.refuse(type)
    name, kind = _STANDARD[written]
    sizes = tuple(int(each.name) for each in type.expressions if each.name.isdecimal())
    if name == "VARCHAR" and not sizes:
        return ColumnType("TEXT", kind)
    if name == "DECIMAL" and not sizes and source in (MSSQL, MYSQL):
        sizes = (18 if source is MSSQL else 10,)
    if kind is Kind.WHOLE and source in (ORACLE, SQLITE):  # whose whole numbers are all of one size
        name = "BIGINT" if source is ORACLE or name != "INTEGER" else name
    if name == "DATE" and source is ORACLE:
        name = "TIMESTAMP"
    return ColumnType(name, kind, sizes if name in ("CHAR", "VARCHAR", "DECIMAL") else ())
