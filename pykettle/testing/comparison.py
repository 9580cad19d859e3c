"""Says how two tables differ, by key, row and cell."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal, InvalidOperation
from itertools import islice

from pykettle.testing.table import SEPARATOR, Table

IGNORED = "(ignored)"
_MOST_LINES = 20
_NUMERIC = ("Integer", "Number", "BigNumber")


@dataclass(frozen=True)
class Comparison:
    """A column is named by itself, or as `step.column` or `table.column`."""

    ignore: Collection[str] = ()
    tolerance: Mapping[str, float] = field(default_factory=dict)
    unordered: bool | Collection[str] = False  # all tables, or those named
    key: Sequence[str] = ()  # by default, the first column that tells the rows apart

    def normalised(self, table: Table) -> Table:
        """Without what is not compared, so that it is not recorded either."""
        rows = table.rows
        if ignored := {at for at in range(len(table.names)) if self._names(table, at) & {*self.ignore}}:
            rows = [tuple(IGNORED if at in ignored else text for at, text in enumerate(row)) for row in rows]
        if self._is_unordered(table):
            loose = self.tolerances(table)
            order = sorted(range(len(table.names)), key=lambda at: at in loose)
            rows = sorted(
                rows, key=lambda row: [(len(row[at]) * (table.types[at] == "Integer"), row[at]) for at in order]
            )
        return replace(table, rows=rows)

    def tolerances(self, table: Table) -> dict[int, Decimal]:
        return {
            at: Decimal(str(margin))
            for at in range(len(table.names))
            for name, margin in self.tolerance.items()
            if name in self._names(table, at)
        }

    def differences(self, expected: Table, actual: Table) -> list[str]:
        """Of two normalised tables. Empty if they agree."""
        lines = list(islice(self._differences(expected, actual), _MOST_LINES + 1))
        return [*lines[:-1], "..."] if len(lines) > _MOST_LINES else lines

    def _differences(self, expected: Table, actual: Table) -> Iterator[str]:
        if (expected.names, expected.types) != (actual.names, actual.types):
            yield f"columns: expected {_heading(expected)}"
            yield f"              got {_heading(actual)}"
            if expected.names != actual.names:
                return
        margins = self.tolerances(actual)
        if len(expected.rows) != len(actual.rows) and not (expected.rest or actual.rest):
            yield f"expected {len(expected.rows)} rows, got {len(actual.rows)}"
        if expected.rows != actual.rows:
            key = self._key(expected, actual)
            wanted, seen = _by_key(expected, key), _by_key(actual, key)
            for label, row in wanted.items():
                if label not in seen:
                    yield f"- {label}: missing ({SEPARATOR.join(row)})"
                    continue
                for at, (a, b) in enumerate(zip(row, seen[label], strict=True)):
                    if a != b and not (actual.types[at] in _NUMERIC and _close(a, b, margins.get(at, Decimal(0)))):
                        yield f"~ {label}: {actual.names[at]} is {b}, expected {a}"
            yield from (f"+ {label}: new ({SEPARATOR.join(row)})" for label, row in seen.items() if label not in wanted)
            if [label for label in wanted if label in seen] != [label for label in seen if label in wanted]:
                yield "the rows come in another order"
        if expected.rest != actual.rest:
            yield f"beyond the recorded rows: {actual.rest or 'nothing'}; expected {expected.rest or 'nothing'}"

    def _key(self, expected: Table, actual: Table) -> list[int]:
        if self.key and set(self.key) <= set(actual.names):
            return [actual.names.index(name) for name in self.key]
        loose = self.tolerances(actual)
        for at in range(len(actual.names)):
            wanted, seen = ({row[at] for row in table.rows} for table in (expected, actual))
            unique = len(wanted) == len(expected.rows) and len(seen) == len(actual.rows)
            if unique and wanted & seen and at not in loose and actual.types[at] not in ("Number", "BigNumber"):
                return [at]
        return []

    def _is_unordered(self, table: Table) -> bool:
        if table.unordered or self.unordered is True:
            return True
        return bool(self.unordered and {*self.unordered} & _short_names(table))

    @staticmethod
    def _names(table: Table, at: int) -> set[str]:
        return {table.names[at], *(f"{name}.{table.names[at]}" for name in _short_names(table))}


def _short_names(table: Table) -> set[str]:
    return {table.name or table.title, table.name.partition(":" if table.kind == "step" else ".")[2]} - {""}


def _heading(table: Table) -> str:
    return ", ".join(f"{name} {type}" for name, type in zip(table.names, table.types, strict=True))


def _by_key(table: Table, key: list[int]) -> dict[str, Sequence[str]]:
    if not key:
        return {f"row {number}": row for number, row in enumerate(table.rows, 1)}
    rows, repeats = {}, Counter[str]()
    for row in table.rows:
        label = ", ".join(f"{table.names[at]}={row[at]}" for at in key)
        repeats[label] += 1
        rows[label if repeats[label] == 1 else f"{label} (number {repeats[label]})"] = row
    return rows


def _close(a: str, b: str, margin: Decimal) -> bool:
    try:
        return Decimal(a) == Decimal(b) or abs(Decimal(a) - Decimal(b)) <= margin
    except InvalidOperation:
        return False
