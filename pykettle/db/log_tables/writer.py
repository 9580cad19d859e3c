"""One log table, and its connection."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from pykettle.db import Database, DatabaseError, Key, Table, refusals
from pykettle.db.connection import UndefinedConnection, resolve
from pykettle.db.database import Use
from pykettle.engine.component import Component
from pykettle.engine.scope import Scope
from pykettle.errors import KettleError, Unsupported
from pykettle.model.definition import Node
from pykettle.model.log_tables import KINDS, LogKind, LogTable, variable_prefix
from pykettle.values import Batch, Field, Layout, Type

Record = Mapping[str, Any]  # by the fields' ids
_COUNTS = ("ID_", "LINES_", "NR_", "ERRORS", "SEQ_NR", "STEP_COPY", "COPY_NR", "INPUT_", "OUTPUT_")
_DAY = 86_400_000


class LogUser(Component):
    """Stands in for a step, where a job or a transformation itself opens a connection."""

    kind = "log table"

    @classmethod
    def of(cls, scope: Scope, name: str) -> "LogUser":
        user = cls().attached(scope, Node(name=name), scope.variables)
        user.log = scope.log
        return user

    def database(self, connection: str, use: Use = "autocommit") -> Database:
        """What is logged stays, even if a transactional transformation rolls back."""
        return Database(self, connection, use, joins_transaction=False)

    def knows(self, connection: str) -> bool:
        try:
            resolve(self, connection)
        except KettleError as error:
            return bool(connection) and not isinstance(error, UndefinedConnection)
        return True


class LogWriter:
    def __init__(self, scope: Scope, settings: LogTable) -> None:
        self.settings, self.columns = settings, settings.columns
        self.user = LogUser.of(scope, settings.table)

    @classmethod
    def all_of(cls, scope: Scope) -> dict[LogKind, "LogWriter"]:
        """Those that have a table and a connection, from the file or from variables."""
        written = {table.kind: table for table in scope.definition.log_tables}
        writers = {}
        for kind in KINDS[scope.definition.kind]:
            table = written.get(kind, LogTable(kind=kind)).resolved(lambda text, _: scope.variables.substitute(text))
            named = {
                name: getattr(table, name) or scope.variables.get(variable_prefix(kind) + ending, "")
                for name, ending in (("connection", "DB"), ("schema", "SCHEMA"), ("table", "TABLE"))
            }
            if named["connection"] and named["table"]:
                writers[kind] = cls(scope, table.with_(**named))
        return writers

    def unsupported(self) -> Iterator[str]:
        yield from refusals(self.user, self.settings.connection)
        with suppress(KettleError):
            if self.settings.kind in ("trans", "job") and self._option("AUTOINCREMENT_SQL_FOR_BATCH_ID"):
                yield "the option AUTOINCREMENT_SQL_FOR_BATCH_ID"

    def _option(self, name: str) -> str:
        connection = resolve(self.user, self.settings.connection)
        return connection.attribute(f"EXTRA_OPTION_{connection.type}.{name}")

    @contextmanager
    def opened(self, locked: bool = False) -> Iterator[Table]:
        """A lock lasts until the run has its row, so that no other run takes the same batch id."""
        try:
            with self.user.database(self.settings.connection, "writing" if locked else "autocommit") as database:
                table = Table(database, self.settings.schema, self.settings.table)
                if locked and database.session.locking:
                    table.execute(database.session.locking.format(table.name))
                yield table
        except Unsupported:
            raise
        except KettleError as error:
            raise KettleError(f"log table [{self.settings.table}]: {error}") from None

    @property
    def batch_column(self) -> str:
        return self.columns.get("ID_JOB") or self.columns.get("ID_BATCH", "")

    @property
    def counts_batches(self) -> bool:
        return bool(self.batch_column) and not self._option("SEQUENCE_FOR_BATCH_ID")

    def next_batch_id(self, table: Table) -> int:
        database = table.database
        if database.session.next_value and (sequence := self._option("SEQUENCE_FOR_BATCH_ID")):
            return database.next_values(self.settings.schema, sequence, 1)[0]
        # Kettle counts on from a row of -1 that it puts there for the moment, except on SQL Server.
        largest = table.number(f"MAX({database.wording.name(self.batch_column)})")
        return int(database.connection.type.startswith("MSSQL")) if largest is None else max(largest, -1) + 1

    def insert(self, table: Table, records: Sequence[Record]) -> None:
        with self._tolerating(), table.database.surviving():
            table.insert(list(self.columns.values()), rows_of(list(self.columns), records))

    def update(self, table: Table, record: Record) -> None:
        """Its first field finds the row. Where that is no id, Kettle overwrites every earlier run; this adds a row."""
        key, *others = self.columns
        if not (key.startswith("ID_") or key == "CHANNEL_ID"):
            self.insert(table, [record])
            return
        with self._tolerating():
            table.update(
                [self.columns[id] for id in others], [Key(self.columns[key])], rows_of([*others, key], [record])
            )

    def forget_old(self, table: Table, name: str) -> None:
        days = number(self.settings.timeout_days)
        if days < 0.000001 or not (date := next((id for id in ("LOGDATE", "LOG_DATE") if id in self.columns), None)):
            return
        names = [id for id in ("TRANSNAME", "JOBNAME") if id in self.columns]
        limit: Record = {date: self.user.run.now() - round(days * _DAY)} | dict.fromkeys(names, name)
        keys = [Key(self.columns[date], "<"), *(Key(self.columns[id]) for id in names)]
        with self._tolerating():
            table.delete(keys, rows_of(list(limit), [limit]))

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        try:
            yield
        except DatabaseError as error:
            if self.user.run.properties.get("KETTLE_FAIL_ON_LOGGING_ERROR", "").upper() in ("Y", "YES", "TRUE"):
                raise
            self.user.log.error(f"Unable to write to the log table [{self.settings.table}]: {error}")


def rows_of(ids: Sequence[str], records: Sequence[Record]) -> Batch:
    types = (
        Type.DATE if id.endswith("DATE") else Type.INTEGER if id.startswith(_COUNTS) else Type.STRING for id in ids
    )
    return Batch.from_rows(Layout(map(Field, ids, types)), [[record.get(id) for id in ids] for record in records])


def number(text: str) -> float:
    """As in Kettle, 0 for what is none."""
    try:
        return float(text)
    except ValueError:
        return 0
