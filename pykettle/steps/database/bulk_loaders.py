"""The loaders that in Kettle go round JDBC. Here they use the same connection as any step, and no file or pipe."""

from typing import Literal

import polars as pl

from pykettle.db.session import Duplicates
from pykettle.engine import Settings, setting, step
from pykettle.errors import KettleError
from pykettle.steps.database.base import beside, column_of
from pykettle.steps.database.writer import Plan, WritingStep
from pykettle.values import Batch, Field, Layout, Type, convert, java_text


class Mapping(Settings):
    column: str = setting("stream_name", inject="FIELD_TABLE")
    field: str = setting("field_name", "stream_name", inject="FIELD_STREAM")
    format: Literal["OK", "PASS THROUGH", "DATE", "DATETIME", "TIMESTAMP", "NUMBER", "STRING_ESC"] = setting(
        "date_mask", "field_format_ok", inject="FIELD_FORMAT"
    )


class BulkLoader(WritingStep):
    schema: str = setting("schema", variables=True, inject="SCHEMA_NAME")
    table: str = setting("table", variables=True, role="writes_table", inject="TABLE_NAME")
    mappings: list[Mapping] = setting("mapping", inject="FIELDS")
    # How Kettle writes the text in between, which leaves no trace in the table.
    delimiter: str = setting("delimiter", inject="DELIMITER")
    enclosure: str = setting("enclosure", inject="ENCLOSURE")

    @property
    def duplicates(self) -> Duplicates:
        return "fail"

    def text_of(self, rows: Batch, at: int) -> pl.Series:
        return rows.text(at)

    def prepare(self, incoming: Layout) -> None:
        if not self.mappings:
            raise KettleError("no field is given to load")
        self._table = self.table_named(self.schema, self.table)

    def carry_out(self, plan: Plan) -> Batch:
        values = beside(*(self._loaded(plan.rows, mapping) for mapping in self.mappings))
        self._table.load([mapping.column for mapping in self.mappings], values, self.duplicates)
        self.counters.output += plan.rows.size
        return plan.rows

    def _loaded(self, rows: Batch, mapping: Mapping) -> Batch:
        at = rows.layout.index(mapping.field)
        type = rows.layout[at].type
        if type in (Type.INTEGER, Type.BIGNUMBER, Type.BINARY):
            return rows.select([at])
        if type is Type.NUMBER:
            return column_of(Field(mapping.field), java_text(rows.column(at), type))
        masks = {"DATE": "yyyy-MM-dd", "DATETIME": "yyyy-MM-dd HH:mm:ss.SSS", "TIMESTAMP": "yyyy-MM-dd HH:mm:ss"}
        if type.is_date and mapping.format in masks:
            texts = convert(rows.column(at, Type.DATE), Field("", Type.DATE, mask=masks[mapping.format]), Type.STRING)
            return column_of(Field(mapping.field), texts)
        return column_of(Field(mapping.field), self.text_of(rows, at))


@step("PGBulkLoader")
class PostgreSqlBulkLoader(BulkLoader):
    """Loads rows with COPY: all of them, or after an error none."""

    action: str = setting("load_action", variables=True)
    other_database: str = setting("dbname_override", variables=True)

    ignores = ("stop_on_error", "PsqlPath")  # Kettle reads the first, and stops either way

    def open(self) -> None:
        self.connect("writing", self.other_database.strip())

    def commit_interval(self) -> int:
        return 0

    def prepare(self, incoming: Layout) -> None:
        super().prepare(incoming)
        if self.action.lower() == "truncate":
            self._table.truncate()
            self.commit()

    def text_of(self, rows: Batch, at: int) -> pl.Series:
        return rows.column(at).cast(pl.Int8).cast(pl.String) if rows.layout[at].type is Type.BOOLEAN else rows.text(at)


@step("MySQLBulkLoader")
class MySqlBulkLoader(BulkLoader):
    """Loads rows in multi-row statements. As with LOAD DATA, a local load skips duplicates and mends bad values."""

    bulk_size: int = setting("bulk_size", variables=True, inject="BULK_SIZE")
    replace: bool = setting("replace", inject="USE_REPLACE_CLAUSE")
    ignore: bool = setting("ignore", inject="USE_IGNORE_CLAUSE")
    local: bool = setting("local", inject="LOCAL_FILE")
    pipe: str = setting("fifo_file_name", inject="FIFO_FILE")
    encoding: str = setting("encoding", inject="ENCODING")
    escape: str = setting("escape_char", inject="ESCAPE_CHAR")

    @property
    def duplicates(self) -> Duplicates:
        return "replace" if self.replace else "ignore" if self.ignore or self.local else "fail"

    def commit_interval(self) -> int:
        return max(self.bulk_size, 0)
