"""The statements that steps make up themselves. Every name in them is already quoted."""

from collections.abc import Sequence
from dataclasses import dataclass

_TESTS = {
    "BETWEEN": "{0} BETWEEN ? AND ?",
    "IS NULL": "{0} IS NULL",
    "IS NOT NULL": "{0} IS NOT NULL",
    "= ~NULL": "({0} = ? OR {0} IS NULL AND {1} IS NULL)",
}


@dataclass(frozen=True)
class Key:
    """One line of the grid that says which of a table's rows are meant."""

    column: str
    comparator: str = "="

    @property
    def marks(self) -> int:
        """How many values it takes. "= ~NULL", for which null equals null, takes its one value twice."""
        return {"BETWEEN": 2, "= ~NULL": 2, "IS NULL": 0, "IS NOT NULL": 0}.get(self.comparator, 1)

    @property
    def is_equality(self) -> bool:
        return self.comparator in ("=", "= ~NULL")


@dataclass(frozen=True)
class Statements:
    """Statements on some columns of the rows that keys select. Their marks take the columns' values, then the keys'."""

    table: str
    columns: Sequence[str]
    keys: Sequence[Key] = ()
    order: str = ""
    any_type: str = "?"  # a mark whose value is only tested for null

    @property
    def condition(self) -> str:
        tests = (
            _TESTS.get(key.comparator, "{0} {2} ?").format(key.column, self.any_type, key.comparator)
            for key in self.keys
        )
        return " AND ".join(tests)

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
        return f"SELECT {', '.join(self.columns)} FROM {self.table} WHERE {condition}{self.order and ' ORDER BY '}{self.order}"

    @property
    def insert(self) -> str:
        return f"INSERT INTO {self.into} VALUES ({', '.join('?' * len(self.columns))})"

    @property
    def update(self) -> str:
        return f"UPDATE {self.table} SET {self.assignments} WHERE {self.condition}"

    @property
    def delete(self) -> str:
        return f"DELETE FROM {self.table} WHERE {self.condition}"
