import threading

import polars as pl

from pykettle.engine import Settings, setting, step
from pykettle.engine.scope import Scope
from pykettle.errors import KettleError
from pykettle.steps.database.writer import Plan, WritingStep
from pykettle.values import Batch, Field, Layout, Problem, Type, convert

_MOST_WARNINGS = 20


class ColumnLine(Settings):
    column: str = setting("column_name", inject=("DATABASE_FIELD_NAME", "DATABASE_FIELDNAME"))
    field: str = setting("stream_name", inject=("DATABASE_STREAM_NAME", "STREAM_FIELDNAME"))


class _Truncations:
    """The steps whose table is emptied. No copy of a step may write before that."""

    def __init__(self, scope: Scope) -> None:
        self.lock = threading.Lock()
        self.done: set[str] = set()


@step("TableOutput")
class TableOutput(WritingStep):
    """Inserts rows into a table, or into several by a field's value or by date."""

    schema: str = setting("schema", variables=True, inject="TARGET_SCHEMA")
    table: str = setting("table", variables=True, role="writes_table", inject="TARGET_TABLE")
    commit_size: int = setting("commit", variables=True, inject="COMMIT_SIZE")
    truncate: bool = setting("truncate", inject="TRUNCATE_TABLE")
    ignore_errors: bool = setting("ignore_errors", inject="IGNORE_INSERT_ERRORS")
    use_batch: bool = setting("use_batch", inject="USE_BATCH_UPDATE")
    specify_columns: bool = setting("specify_fields", inject="SPECIFY_DATABASE_FIELDS")
    columns: list[ColumnLine] = setting("fields/field", inject="DATABASE_FIELDS")
    partitioned: bool = setting("partitioning_enabled", inject="PARTITION_OVER_TABLES")
    partition_field: str = setting("partitioning_field", variables=True, inject="PARTITIONING_FIELD")
    daily: bool = setting("partitioning_daily")
    monthly: bool = setting("partitioning_monthly")
    partition_per: str = setting(inject="PARTITION_DATA_PER")  # "day" or "month"; only injection sets it
    table_in_field: bool = setting("tablename_in_field", inject="TABLE_NAME_DEFINED_IN_FIELD")
    table_field: str = setting("tablename_field", variables=True, inject="TABLE_NAME_FIELD")
    store_table_field: bool = setting("tablename_in_table", inject="STORE_TABLE_NAME")
    return_keys: bool = setting("return_keys", inject="RETURN_AUTO_GENERATED_KEY")
    key_field: str = setting("return_field", variables=True, inject="AUTO_GENERATED_KEY_FIELD")

    error_code = "TOP001"
    _warnings = 0

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(Field(self.key_field, Type.INTEGER)) if self.return_keys and self.key_field else incoming

    def commit_interval(self) -> int:
        return 1 if self.commit_size < 0 else self.commit_size

    @property
    def emits_on_commit(self) -> bool:
        """In Kettle's batch mode, later steps can rely on a row being committed."""
        batched = self.use_batch and self.commit_size > 0 and not self.return_keys
        return batched and not self.database.session.is_atomic

    @property
    def survives_errors(self) -> bool:
        """Kettle cannot ignore the errors of a batch."""
        return self.error_hop is not None or (self.ignore_errors and not self.emits_on_commit)

    def prepare(self, incoming: Layout) -> None:
        self._truncate()
        if self.specify_columns:
            self._positions = [incoming.index(line.field) for line in self.columns]
            self._names = [line.column for line in self.columns]
        else:
            left_out = incoming.index(self.table_field) if self.table_in_field and not self.store_table_field else None
            self._positions = [at for at in range(len(incoming)) if at != left_out]
            self._names = [incoming[at].name for at in self._positions]
        if not self._names:
            raise KettleError("there are no fields to insert")

    def finish(self) -> None:
        self._truncate()
        super().finish()

    def _truncate(self) -> None:
        if not self.truncate or self.partitioned or self.table_in_field:
            return
        truncations = self.scope.service(_Truncations)
        with truncations.lock:
            if self.name not in truncations.done:
                by_deleting = self.database.connection.type == "MYSQL"
                self.table_named(self.schema, self.table).truncate(by_deleting)
                if self.copy_count > 1:  # the others would wait for its lock, while it waits for rows
                    self.commit()
                truncations.done.add(self.name)

    def plan(self, rows: Batch) -> Plan:
        plan = super().plan(rows)
        if (tables := self._table_names(rows)) is not None:
            plan.notes = plan.notes.with_columns(counter=tables)
        for name in [self.table] if tables is None else tables.unique():
            self.table_named(self.schema, name)
        return plan

    def _table_names(self, rows: Batch) -> pl.Series | None:
        if self.table_in_field:
            return rows.text(self.table_field).fill_null("")
        per = self.partition_per.lower() or ("day" if self.daily else "month" if self.monthly else "")
        if not (self.partitioned and per and self.partition_field):
            return None
        dates = rows.column(self.partition_field)
        if not rows.layout[self.partition_field].type.is_date or dates.has_nulls():
            raise KettleError(f"field {self.partition_field!r} chooses the table, so it must hold a date in every row")
        period = Field("", Type.DATE, mask="yyyyMMdd" if per == "day" else "yyyyMM")
        return f"{self.table}_" + convert(rows.column(self.partition_field, Type.DATE), period, Type.STRING)

    def carry_out(self, plan: Plan) -> Batch:
        rows, values = plan.rows, plan.rows.select(self._positions)
        parts: list[tuple[str, pl.Series | None]] = [(self.table, None)]
        if "counter" in plan.notes.columns:
            tables = plan.notes["counter"]
            parts = [(name, (tables == name).arg_true()) for name in tables.unique(maintain_order=True)]
        keys = rows.constant(None, Type.INTEGER)
        for name, positions in parts:
            table, part = self.table_named(self.schema, name), values if positions is None else values.take(positions)
            if self.return_keys:
                generated = table.insert_returning(self._names, part)
                keys = generated if positions is None else keys.scatter(positions, generated)
            else:
                table.insert(self._names, part)
        self.counters.output += rows.size
        return self._with_keys(rows, keys)

    def _with_keys(self, rows: Batch, keys: pl.Series) -> Batch:
        return rows.extended(self.outgoing, [keys]) if len(self.outgoing) > len(rows.layout) else rows

    def refused(self, row: Batch, error: KettleError) -> Problem | None:
        if self.error_hop or not self.survives_errors:
            in_batch = self.emits_on_commit and self.database.session.reports_batch_errors
            return Problem(str(error), code="TOP0002" if in_batch else None)
        if (count := self._warnings + 1) <= _MOST_WARNINGS:
            self.log.basic(f"{'FINAL ' * (count == _MOST_WARNINGS)}WARNING: Couldn't insert row into table: {error}")
        self._warnings = count
        self.counters.output += 1
        self.emit(self._with_keys(row, row.constant(None, Type.INTEGER)))
        return None
