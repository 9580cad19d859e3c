"""A snapshot file: what a run did, recorded to be compared with later runs."""

import hashlib
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import accumulate, repeat
from pathlib import Path

from pykettle.testing import Failure
from pykettle.testing.comparison import Comparison
from pykettle.testing.repeatable import Place
from pykettle.testing.table import PART, Table

Runs = Mapping[str, list[Place]]  # each transformation's runs
FORMAT = 1
_HEADER = "# pykettle snapshot, format "
_HOW_TO_UPDATE = "`pykettle test --update`, or `pytest --kettle-update`"


def check_snapshot(
    path: Path, tables: list[Table], comparison: Comparison, most_rows: int, update: bool, runs: Runs
) -> None:
    tables = [_abridged(comparison.normalised(table), comparison, most_rows) for table in tables]
    if update:
        path.parent.mkdir(parents=True, exist_ok=True)
        blocks = (f"{_HEADER}{FORMAT}", *("\n".join(table.lines()) for table in tables))
        path.write_text("\n\n".join(blocks) + "\n", "utf-8", newline="\n")
        return
    if not path.exists():
        raise Failure(f"there is no snapshot {path}; record it with {_HOW_TO_UPDATE}")
    before = read_snapshot(path)
    recorded = {table.title: table for table in before}
    found: dict[str, list[str]] = {}
    for table in tables:
        if expected := recorded.pop(table.title, None):
            expected = comparison.normalised(replace(expected, unordered=table.unordered))
        found[table.title] = comparison.differences(expected, table) if expected else ["not in the snapshot"]
    found |= {title: ["in the snapshot, but not in this run"] for title in recorded}
    if found := {title: lines for title, lines in found.items() if lines}:
        raise Failure(_report(path, found, _diverged_steps(before, tables, found, runs)))


def _diverged_steps(before: list[Table], now: list[Table], differing: Collection[str], runs: Runs) -> list[str]:
    """By the run in which they first differ, as in a loop a change comes round to earlier steps; then in order."""
    old, new = ({table.title: table for table in tables if table.kind == "step"} for tables in (before, now))
    steps: dict[str, Place] = {table.name: ((sys.maxsize, ""),) for table in (new | old).values()}
    diverged = set()
    for title, table in (new | old).items():
        if title in differing:
            moments = runs.get(table.name.partition(":")[0], [])
            pairs = zip(moments, _by_run(old.get(title)), _by_run(new.get(title)), strict=False)
            steps[table.name] = min([steps[table.name], *(moment for moment, a, b in pairs if a != b)])
            diverged.add(table.name)
    return sorted((name for name in steps if name in diverged), key=steps.__getitem__)


def _by_run(table: Table | None) -> Iterator[object]:
    """Each run's rows. A table that is not there had none in any."""
    if not table:
        return repeat((0, []))
    if len(table.runs) < 2:
        return iter([(table.rest or len(table.rows), table.rows)])
    ends = accumulate(table.runs)
    return ((count, table.rows[end - count : end]) for count, end in zip(table.runs, ends, strict=True))


def read_snapshot(path: Path) -> list[Table]:
    header, *blocks = re.split(r"\n\n+", path.read_text("utf-8-sig").strip("\n"))
    if header != f"{_HEADER}{FORMAT}":
        cause = "was written by a later pykettle" if re.fullmatch(rf"{_HEADER}\d+", header) else "is not a snapshot"
        raise Failure(f"{path} {cause}: it starts with {header[:60]!r}")
    try:
        return [Table.from_lines(block.split("\n")) for block in blocks]
    except ValueError as error:
        raise Failure(f"{path} is damaged ({error}); record it again with {_HOW_TO_UPDATE}") from None


def _abridged(table: Table, comparison: Comparison, most_rows: int) -> Table:
    if len(table.rows) <= most_rows or comparison.tolerances(table):  # a digest knows no tolerance
        return table
    rest = table.rows[most_rows:]
    digest = hashlib.sha256("\n".join(map("|".join, rest)).encode()).hexdigest()[:16]
    return replace(table, rows=table.rows[:most_rows], rest=f"{len(rest)} more rows, digest {digest}")


def _report(path: Path, found: dict[str, list[str]], steps: list[str]) -> str:
    lines = [f"the run differs from its snapshot {path}", *(f"first step that diverged: {name}" for name in steps[:1])]
    for title, differences in found.items():
        if title.partition(PART)[0].removeprefix("step ") not in steps[1:]:
            lines += ["", f"[{title}]", *(f"  {line}" for line in differences)]
    if steps[1:]:
        lines += ["", f"later steps that differ: {'; '.join(steps[1:])}"]
    return "\n".join([*lines, "", f"If the change is meant, record it with {_HOW_TO_UPDATE}."])
