"""The statements that steps make up themselves."""

from collections.abc import Sequence
from dataclasses import dataclass

NULL_SAFE = "= ~NULL"  # Kettle's comparator for which null equals null; `Table` turns it into = or IS NULL


@dataclass(frozen=True)
class Key:
    """One line of the grid that says which of a table's rows are meant."""

    column: str
    comparator: str = "="

    @property
    def marks(self) -> int:
        return {"BETWEEN": 2, "IS NULL": 0, "IS NOT NULL": 0}.get(self.comparator, 1)

    @property
    def is_equality(self) -> bool:
        return self.comparator in ("=", NULL_SAFE)

    def __str__(self) -> str:
        return f"{self.column} {self.comparator} {' AND '.join('?' * self.marks)}".rstrip()


@dataclass(frozen=True)
class Statements:
    """Statements on some columns of the rows that keys select. Every name is already quoted."""

    table: str
    columns: Sequence[str]
    keys: Sequence[Key] = ()
    order: str = ""

    @property
    def condition(self) -> str:
        return " AND ".join(map(str, self.keys))

    @property
    def key_columns(self) -> list[str]:
        """The column that each of the condition's marks is compared with."""
        return [key.column for key in self.keys for _ in range(key.marks)]

    @property
    def assignments(self) -> str:
        return ", ".join(f"{column} = ?" for column in self.columns)

    @property
    def into(self) -> str:
        return f"{self.table} ({', '.join(self.columns)})"

    @property
    def select(self) -> str:
        return self.select_where(self.condition)

    def select_where(self, condition: str) -> str:
        order = self.order and f" ORDER BY {self.order}"
        return f"SELECT {', '.join(self.columns)} FROM {self.table} WHERE {condition}{order}"

    @property
    def insert(self) -> str:
        return f"INSERT INTO {self.into} VALUES ({', '.join('?' * len(self.columns))})"

    @property
    def update(self) -> str:
        return f"UPDATE {self.table} SET {self.assignments} WHERE {self.condition}"

    @property
    def delete(self) -> str:
        return f"DELETE FROM {self.table} WHERE {self.condition}"
