import polars as pl

from pykettle.db import DatabaseError, Table
from pykettle.engine import setting, step
from pykettle.errors import KettleError
from pykettle.steps.database.keyed import ChangingStep
from pykettle.steps.database.repeats import first_true
from pykettle.steps.database.writer import Plan
from pykettle.values import Batch, Problem


@step("SynchronizeAfterMerge")
class SynchronizeAfterMerge(ChangingStep):
    """Inserts, updates or deletes, as a field such as the flag of Merge rows says."""

    operation_field: str = setting("operation_order_field", role="input_field", inject="OPERATION_ORDER_FIELD")
    insert_when: str = setting("order_insert", variables=True, inject="ORDER_INSERT")
    update_when: str = setting("order_update", variables=True, inject="ORDER_UPDATE")
    delete_when: str = setting("order_delete", variables=True, inject="ORDER_DELETE")
    perform_lookup: bool = setting("perform_lookup", inject="PERFORM_LOOKUP")
    table_in_field: bool = setting("tablename_in_field", inject="TABLE_NAME_IN_FIELD")
    table_field: str = setting("tablename_field", inject="TABLE_NAME_FIELD")
    use_batch: bool = setting("use_batch", inject="USE_BATCH_UPDATE")

    error_code = "SUYNC001"

    @property
    def emits_on_commit(self) -> bool:
        """Kettle's batch mode. Outside it, a row that takes the error hop is passed on as well."""
        by_row = self.error_hop is not None and self.database.session.reports_batch_errors
        return self.use_batch and self.commit_size > 0 and not by_row

    def _table(self, rows: Batch) -> Table:
        name = rows.slice(0, 1).text(self.table_field)[0] if self.table_in_field else self.table
        return self.table_named(self.schema, name or "")

    def plan(self, rows: Batch) -> Plan:
        if self.table_in_field:
            names = rows.text(self.table_field)
            rows = rows.slice(0, first_true(names.ne_missing(names.head(1))))
        table = self._table(rows)
        rows, _ = self.leading(table, rows, repeats_allowed=False)
        if (operations := rows.text(self.operation_field)).has_nulls():
            raise DatabaseError(f"the field {self.operation_field!r} names no operation", fatal=rows.size == 1)
        insert, update, delete = (
            (operations == value) & bool(value) for value in (self.insert_when, self.update_when, self.delete_when)
        )
        update, delete, missing = update & ~insert, delete & ~insert & ~update, insert & False
        if self.perform_lookup:
            notes = self.look_up(table, rows, None, self.updated)
            missing = ~notes["found"] & ~insert
            update, delete = update & notes["differs"], delete & ~missing
        writes = (insert | update | delete).cast(pl.Int64)
        notes = pl.DataFrame(
            {"insert": insert, "update": update, "delete": delete, "missing": missing, "writes": writes}
        )
        return Plan(rows, notes, self.not_found(rows, missing))

    def carry_out(self, plan: Plan) -> Batch:
        rows, notes, table = plan.rows, plan.notes, self._table(plan.rows)
        self.write(table, rows, {"DELETE": notes["delete"], "UPDATE": notes["update"], "INSERT": notes["insert"]})
        inserted = int(notes["insert"].sum())
        self.counters.input += (rows.size - inserted) * self.perform_lookup
        self.counters.output += inserted
        self.counters.updated += int(notes["writes"].sum()) - inserted
        return rows if self.error_hop and not self.emits_on_commit else rows.filter(~notes["missing"])

    def refused(self, row: Batch, error: KettleError) -> Problem:
        if self.error_hop and not self.emits_on_commit:
            self.emit(row)
        return Problem(str(error), code="SUYNC002" if self.emits_on_commit else None)
