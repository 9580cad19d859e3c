import polars as pl

from pykettle.engine import setting, step
from pykettle.errors import KettleError
from pykettle.steps.database.keyed import ChangingStep
from pykettle.steps.database.writer import Plan
from pykettle.values import Batch, Layout


@step("InsertUpdate")
class InsertUpdate(ChangingStep):
    """Inserts the rows whose key is not in the table, and updates those that differ from their first match."""

    never_update: bool = setting("update_bypassed", inject="DO_NOT")

    error_code = "ISU001"

    def prepare(self, incoming: Layout) -> None:
        super().prepare(incoming)
        columns = [line.column.lower() for line in self.values]
        if twice := next((column for column in columns if columns.count(column) > 1), None):
            raise KettleError(f"the column {twice!r} is listed twice")
        self._table = self.table_named(self.schema, self.table)

    def plan(self, rows: Batch) -> Plan:
        rows, notes = self.decide(self._table, rows, [] if self.never_update else self.updated)
        return Plan(rows, notes.with_columns((~notes["found"] | notes["differs"]).cast(pl.Int64).alias("writes")))

    def carry_out(self, plan: Plan) -> Batch:
        new, changed = ~plan.notes["found"], plan.notes["differs"]
        self.write(self._table, plan.rows, {"INSERT": new, "UPDATE": changed})
        self.require_separate(self._table, plan.rows, new)
        self.counters.input += plan.rows.size
        self.counters.output += int(new.sum())
        self.counters.updated += int(changed.sum())
        return plan.rows
