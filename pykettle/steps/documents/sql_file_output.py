from collections.abc import Iterable

import polars as pl

from pykettle.db.connection import refusals, resolve
from pykettle.db.wording import Wording
from pykettle.engine import setting, step
from pykettle.errors import KettleError
from pykettle.steps.documents.document_output import DocumentOutput
from pykettle.steps.documents.xml_text import joined
from pykettle.values import Batch, Field, Layout, Type, convert, is_null
from pykettle.values.text import replace_found


@step("SQLFileOutput")
class SqlFileOutput(DocumentOutput):
    """Writes rows as INSERT statements, in the dialect of a connection that it never opens."""

    connection: str = setting("connection", role="connection")
    schema: str = setting("schema", variables=True)
    table: str = setting("table", variables=True)
    creates_table: bool = setting("create")
    truncates: bool = setting("truncate")
    encoding: str = setting("encoding", variables=True)
    date_format: str = setting("dateformat")
    line_for_each: bool = setting("StartNewLine")
    appends: bool = setting("file/append")
    waits_for_rows: bool = setting("file/DoNotOpenNewFileInit")
    adds_to_result: bool = setting("AddToResult", "addtoresult")

    error_code = "SFO001"
    ignores = ("file/haspartno",)

    def unsupported(self) -> Iterable[str]:
        return refusals(self, self.connection)

    def open(self) -> None:
        if not self.table:
            raise KettleError("no table is named")
        self._wording = Wording(resolve(self, self.connection))
        self._table, self._end = self._wording.table(self.schema, self.table), self.variables["line.separator"]
        if not self.waits_for_rows:
            self._open_next()

    def _open_next(self) -> None:
        self.close_file()
        self.open_file(self.with_extension(self.stem(self.files_opened)), self.appends)

    def prepare(self, incoming: Layout) -> None:
        if not self.file:
            self._open_next()
        connection, end = self._wording.connection, self._end
        if self.creates_table:
            session = connection.server(connection, self.run)
            lines = [f"{self._wording.name(field.name)} {session.column_type(field, False)}" for field in incoming]
            self.put(f"CREATE TABLE {self._table}{end}({end}  {f'{end}, '.join(lines)}{end}){end};{end}{end}")
        if self.truncates:
            truncation = "DELETE FROM {}" if connection.is_generic else connection.server.truncation
            self.put(f"{truncation.format(self._table)};{end}{end}")

    def write(self, batch: Batch) -> None:
        names = ", ".join(self._wording.name(field.name) for field in batch.layout)
        values = [part for at in range(len(batch.layout)) for part in (",", self._literals(batch, at))][1:]
        ending = ");" + self._end * self.line_for_each
        statements = joined([f"INSERT INTO {self._table}({names}) VALUES (", *values, ending], batch.size)
        while len(statements):
            room = len(statements)
            if self.split_every > 0:  # the first file gets a row less, as in Kettle
                past = (self.counters.output + 1) % self.split_every
                if self.counters.output and not past:
                    self._open_next()
                room = min(room, self.split_every - past)
            self.put(statements.head(room))
            self.counters.output += room
            statements = statements.slice(room)

    def _literals(self, batch: Batch, at: int) -> pl.Series:
        field, values = batch.layout[at], batch.column(at)
        if field.type is Type.DATE and self.date_format:
            texts = "'" + convert(values, Field(field.name, Type.DATE, mask=self.date_format), Type.STRING) + "'"
        elif field.type is Type.DATE and self._wording.connection.type == "ORACLE":
            shown = convert(values, Field(field.name, Type.DATE, mask="yyyy/MM/dd HH:mm:ss"), Type.STRING)
            texts = "TO_DATE('" + shown + "', 'YYYY/MM/DD HH24:MI:SS')"
        elif field.type.is_date:
            texts = "'" + batch.text(at) + "'"
        else:
            texts = batch.text(at) if field.type.is_numeric else self._quoted(batch.text(at))
        return texts.set(is_null(values, field), "null").fill_null("null")

    def _quoted(self, texts: pl.Series) -> pl.Series:
        start = self._wording.text("")[:-1]

        def escaped(char: str) -> str:
            return self._wording.text(char)[len(start) : -1]

        # Where a backslash escapes, Kettle leaves it bare, so that a value could end its own literal.
        if start != "'" or escaped("'") != "''":
            texts = texts.str.replace_all("\\", "\\\\", literal=True)
        return start + replace_found(texts, r"['\n\r]", escaped) + "'"
