from functools import cached_property

import polars as pl

from pykettle.engine import setting, step
from pykettle.steps.database.keyed import ChangingStep, ValueLine
from pykettle.steps.database.writer import Plan
from pykettle.values import Batch, Field, Layout, Type


@step("Update")
class Update(ChangingStep):
    """Updates the rows that a key selects, if they differ. A key that is not found is an error unless it is ignored."""

    skip_lookup: bool = setting("skip_lookup", inject="SKIP_LOOKUP")
    ignore_missing: bool = setting("error_ignored", inject="IGNORE_LOOKUP_FAILURE")
    found_field: str = setting("ignore_flag_field", inject="FLAG_FIELD")
    use_batch: bool = setting("use_batch", inject="BATCH_UPDATE")  # rows are written in bulk either way

    error_code = "UPD001"
    inserts = False
    _in_order = False

    @cached_property
    def updated(self) -> list[ValueLine]:
        return self.values

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(Field(self.found_field, Type.BOOLEAN)) if self.found_field else incoming

    def prepare(self, incoming: Layout) -> None:
        super().prepare(incoming)
        self._table = self.table_named(self.schema, self.table)

    def plan(self, rows: Batch) -> Plan:
        if self.skip_lookup:  # nothing is read, so rows that might meet need only be written in their order
            apart, _ = self.leading(self._table, rows)
            self._in_order = apart.size < rows.size or self.has_doubtful_keys(self._table, rows)
            notes = pl.DataFrame({name: rows.constant(True, Type.BOOLEAN) for name in ("found", "differs")})
        else:
            rows, notes = self.decide(self._table, rows, self.values)
        problems = {} if self.ignore_missing else self.not_found(rows, ~notes["found"])
        return Plan(rows, notes.with_columns(notes["differs"].cast(pl.Int64).alias("writes")), problems)

    def carry_out(self, plan: Plan) -> Batch:
        rows, found = plan.rows, plan.notes["found"]
        self.write(self._table, rows, {"UPDATE": plan.notes["differs"]}, self._in_order)
        self.counters.input += rows.size
        self.counters.updated += int(plan.notes["writes"].sum())
        rows = rows.extended(self.outgoing, [found]) if self.found_field else rows
        return rows if self.ignore_missing else rows.filter(found)
