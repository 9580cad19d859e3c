from pykettle.engine import step
from pykettle.steps.database.keyed import KeyedStep
from pykettle.steps.database.writer import Plan
from pykettle.values import Batch, Layout


@step("Delete")
class Delete(KeyedStep):
    """Deletes the rows of a table that each row's key selects."""

    error_code = "DEL001"

    def prepare(self, incoming: Layout) -> None:
        super().prepare(incoming)
        self._table = self.table_named(self.schema, self.table)

    def carry_out(self, plan: Plan) -> Batch:
        self._table.delete(self.table_keys, plan.rows.select(self.key_positions))
        self.counters.updated += plan.rows.size
        return plan.rows
