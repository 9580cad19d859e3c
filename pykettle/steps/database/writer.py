"""Writing a batch at a time, and leaving what a row at a time would: the same commits and the same error rows."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from pykettle.db import DatabaseError, Table
from pykettle.db.database import Use
from pykettle.engine import StreamStep
from pykettle.errors import KettleError, Unsupported
from pykettle.steps.database.base import DatabaseStep
from pykettle.values import Batch, Problem, Type

_FEWEST_IN_BULK = 16  # rows that must have gone well since the last bad one before several are tried at once


@dataclass
class Plan:
    """What is to be done for the first rows of a batch.

    `notes` has a row for each. In its column `writes` is the number of statements that Kettle would send for that
    row, and in `counter`, if it is there, what they count towards. Other columns are the step's own.
    """

    rows: Batch
    notes: pl.DataFrame
    problems: dict[int, Problem] = field(default_factory=dict)

    def head(self, size: int) -> "Plan":
        problems = {at: problem for at, problem in self.problems.items() if at < size}
        return Plan(self.rows.slice(0, size), self.notes.head(size), problems)


class WritingStep(DatabaseStep, StreamStep):
    """Plans many rows and writes them in bulk, committing where Kettle's last commit among them would be.

    When that fails, it is taken back and tried on fewer rows, until one row is to blame.
    """

    use = "writing"

    # What a step defines

    def commit_interval(self) -> int:
        """Statements between commits; 0 for a single commit at the end."""
        raise NotImplementedError

    def plan(self, rows: Batch) -> Plan:
        """Only reads. It covers at least the first row, and ends before one that needs an earlier one written."""
        return Plan(rows, pl.DataFrame({"writes": rows.constant(1, Type.INTEGER)}))

    def carry_out(self, plan: Plan) -> Batch:
        """Writes, then counts, and gives the rows to pass on."""
        raise NotImplementedError

    @property
    def survives_errors(self) -> bool:
        return self.error_hop is not None

    @property
    def emits_on_commit(self) -> bool:
        return False

    def refused(self, row: Batch, error: KettleError) -> Problem | None:
        """What becomes of a row that could not be written. None lets it go by."""
        return Problem(str(error))

    # What a step uses

    def connect(self, use: Use, other_database: str = "") -> None:
        super().connect(use, other_database)
        self._tables: dict[tuple[str, str], Table] = {}
        self.can_undo = True
        self._statements: Counter[str] = Counter()
        self._unsent = self.spool()
        self._streak = 0 if self.survives_errors else 2**31
        self._farthest = 2**31  # the most rows that are worth planning at once

    def table_named(self, schema: str, name: str) -> Table:
        if (schema, name) not in self._tables:
            table = self._tables[schema, name] = Table(self.database, schema, name)
            with self.database.working() as session:
                self.can_undo &= session.prepare_writes(table.name)
        return self._tables[schema, name]

    def commit(self) -> None:
        self.database.commit()
        for batch in self._unsent.drain():
            self.emit(batch)

    def finish(self) -> None:
        self.commit()

    # The loop

    def consume(self, batch: Batch) -> None:
        problems: dict[int, Problem] = {}
        at, end, suspects_end = 0, batch.size, 0
        while at < end:
            reach = (suspects_end - at) // 2 if at < suspects_end else self._streak * (self._streak >= _FEWEST_IN_BULK)
            rows, writing = batch.slice(at, min(max(reach, 1), self._farthest, end - at)), False
            try:
                plan = self._planned(rows)
                if fatal := plan.problems and self.first_fatal(batch, problems | _shifted(plan.problems, at)):
                    plan = plan.head(fatal[0] + 1 - at)
                committed = self._rows_to_last_commit(plan)
                plan = plan.head(committed) if committed else plan
                rows, writing = plan.rows, True
                with self.database.undoing():
                    written = self.carry_out(plan)
            except KettleError as error:
                is_final = isinstance(error, Unsupported) or (isinstance(error, DatabaseError) and error.fatal)
                if is_final or (rows.size > 1 and writing and not self.can_undo):
                    raise
                if rows.size > 1:
                    suspects_end = at + rows.size
                    continue
                if problem := self.refused(rows, error):
                    problems[at] = problem
                suspects_end = self._streak = 0
            else:
                problems |= _shifted(plan.problems, at)
                self._conclude(plan, written, commits=committed > 0)
            at += rows.size
            if problems and (fatal := self.first_fatal(batch, problems)):
                end = min(end, fatal[0] + 1)
        self.reject(batch, problems)

    def _planned(self, rows: Batch) -> Plan:
        with self.database.surviving():
            plan = self.plan(rows)
        if self.survives_errors and not self.can_undo:
            plan = plan.head(1)
        self._streak = self._streak + rows.size if plan.rows.size == rows.size else plan.rows.size * 2
        return plan

    def _rows_to_last_commit(self, plan: Plan) -> int:
        """How many rows there are up to the last after which Kettle commits; 0 if it commits after none."""
        interval, writes = self.commit_interval(), plan.notes["writes"]
        if not interval:
            return 0
        if "counter" in plan.notes.columns:
            before = plan.notes["counter"].replace_strict(self._statements, default=0, return_dtype=pl.Int64)
            totals = before + plan.notes.select(pl.col("writes").cum_sum().over("counter")).to_series()
        elif self._statements[""] % interval + writes.sum() < interval:
            return 0
        else:
            totals = writes.cum_sum() + self._statements[""]
        due = (totals // interval != (totals - writes) // interval).arg_true()
        if not len(due):
            return 0
        if len(due) > 1 and any(table.defers_checks for table in self._tables.values()):
            self._farthest = max(2 * interval, _FEWEST_IN_BULK)
            return due[0] + 1  # any of Kettle's commits might be the one that fails
        return due[-1] + 1 if writes.slice(due[-1] + 1).sum() else plan.rows.size  # rows that write nothing go along

    def _conclude(self, plan: Plan, written: Batch, commits: bool) -> None:
        if "counter" in plan.notes.columns:
            self._statements.update(dict(plan.notes.group_by("counter").agg(pl.sum("writes")).rows()))
        else:
            self._statements[""] += int(plan.notes["writes"].sum())
        if commits or self.emits_on_commit:
            self._unsent.append(written)
        else:
            self.emit(written)
        if commits:
            self.commit()


def _shifted(problems: dict[int, Problem], by: int) -> dict[int, Problem]:
    return {at + by: problem for at, problem in problems.items()}
