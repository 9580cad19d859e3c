"""What a job entry or a transformation hands to the next."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pykettle.values import Batch


@dataclass
class Counters:
    """Kettle's line counts. Input and output are rows from and to the outside; read and written, from and to hops."""

    input: int = 0
    output: int = 0
    read: int = 0
    written: int = 0
    updated: int = 0
    deleted: int = 0
    rejected: int = 0

    @property
    def rows(self) -> int:
        """One figure for how many rows a step has handled."""
        return max(self.input, self.read, self.output) or self.written

    def __add__(self, other: "Counters") -> "Counters":
        return Counters(**{name: count + getattr(other, name) for name, count in vars(self).items()})


@dataclass(frozen=True)
class ResultFile:
    path: Path
    kind: str = "GENERAL"  # or LOG, ERRORLINE, ERROR, WARNING
    origin: str = ""
    origin_parent: str = ""
    comment: str = ""
    timestamp: int = 0


@dataclass
class Result:
    ok: bool = False
    errors: int = 0
    exit_status: int = 0  # of the last shell command
    files_retrieved: int = 0
    hops_taken: int = 0  # since the root job's START
    entry_number: int = 0  # `hops_taken` as of the last transformation, job or shell entry
    stopped: bool = False
    log_text: str | None = None  # of the entries so far, the latest first; see `Entry.reads_log`
    lines: Counters = field(default_factory=Counters)
    rows: list[Batch] = field(default_factory=list)  # their layouts may differ
    files: dict[Path, ResultFile] = field(default_factory=dict)

    def copy(self) -> "Result":
        copied: dict[str, Any] = {
            "lines": Counters(**vars(self.lines)),
            "rows": list(self.rows),
            "files": dict(self.files),
        }
        return Result(**vars(self) | copied)

    def succeed(self) -> None:
        self.ok, self.errors = True, 0

    def fail(self, errors: int = 1) -> None:
        self.ok, self.errors = False, errors

    def clear_counts(self) -> None:
        self.errors, self.files_retrieved, self.lines, self.log_text = 0, 0, Counters(), None

    def add(self, other: "Result") -> None:
        self.errors += other.errors
        self.files_retrieved += other.files_retrieved
        self.lines += other.lines
        self.rows += other.rows
        self.files |= other.files

    @property
    def row_count(self) -> int:
        return sum(batch.size for batch in self.rows)

    def each_row(self) -> Iterator[Batch]:
        """The rows as they are now, each as a batch of one."""
        return (row for batch in list(self.rows) for row in batch.split(1))
