"""PostgreSQL and its relatives. Rows travel by COPY, or as arrays."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from pykettle.db import script
from pykettle.db.columns import CLOB_LENGTH
from pykettle.db.connection import Connection
from pykettle.db.literals import STAGED_POSITION, staged_names
from pykettle.db.servers import postgresql_login as login
from pykettle.db.servers import postgresql_types as types
from pykettle.db.servers.postgresql_link import QUERY, quoted
from pykettle.db.servers.postgresql_pipeline import PipelinedLink
from pykettle.db.session import (
    POSITION,
    DatabaseError,
    Direction,
    Duplicates,
    ObjectKind,
    Result,
    Session,
    Statement,
    Verb,
)
from pykettle.db.statements import Statements
from pykettle.values import Batch, Field, Type

_FEWEST_JOINED = 16  # fewer rows each get their own plan, which suits a large page of a table better
_COPIED_ROWS = 8192
_OBJECTS = """SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind = '{}' AND nspname !~ '^pg_' AND nspname <> 'information_schema' ORDER BY 1, 2"""
# Where COPY does what INSERT does, by the first version that can be asked.
_IS_PLAIN_TABLE = {
    0: "relkind IN ('r', 'p') AND NOT relhasrules",
    90500: "NOT relrowsecurity",
    100000: "NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attidentity = 'a')",
}
# By the bits of a trigger's type. One that runs before each inserted row sees the rows before it, also in a COPY.
_MINDS_ORDER = {"INSERT": "tgtype & 4 > 0 AND tgtype & 3 < 3", "DELETE": "tgtype & 8 > 0", "UPDATE": "tgtype & 16 > 0"}


class PostgreSQL(PipelinedLink):
    reserved_words = frozenset(Path(__file__).with_suffix(".reserved").read_text().split())
    folds_to_upper = False
    reports_batch_errors = False
    locking = "LOCK TABLE {}"
    next_value = "SELECT nextval('{}')"
    opaque = r"(?<!\w)[eE]'(?:[^'\\]|\\.|'')*+'|(?<![\w$])(\$(?:[^\W\d]\w*)?\$).*?\1|\?\?|" + Session.opaque
    aborts_on_error = True
    longest_list = 50_000
    objects: ClassVar[dict[ObjectKind, str]] = {
        "CATALOG": "SELECT '', datname FROM pg_database WHERE datallowconn ORDER BY 2",
        "SCHEMA": "SELECT '', nspname FROM pg_namespace WHERE nspname !~ '^pg_t(oast|emp)' ORDER BY 2",
        "TABLE": _OBJECTS.format("r"),
        "VIEW": _OBJECTS.format("v"),
        "PROCEDURE": """SELECT '', proname FROM pg_proc JOIN pg_user ON usesysid = proowner
            WHERE usename = user ORDER BY 2""",
    }
    primary_keys = """SELECT table_schema, table_name, column_name FROM information_schema.table_constraints
        JOIN information_schema.key_column_usage USING (table_schema, table_name, constraint_name)
        WHERE constraint_type = 'PRIMARY KEY' ORDER BY ordinal_position"""

    @classmethod
    def unsupported(cls, connection: Connection) -> Iterable[str]:
        return login.unsupported(connection.address)

    # Values

    def _oid(self, field: Field) -> int:
        """0 leaves the type to the server, as the JDBC driver does for dates."""
        return 0 if field.type is Type.STRING and self._untyped_text else types.BOUND_AS.get(field.type, 0)

    def literals(self, column: pl.Series, field: Field) -> pl.Series:
        texts = types.texts(column, field).str.replace_many(["\\", "'"], ["\\\\", "''"])
        cast = f"::{types.NAMES[oid]}" if (oid := self._oid(field)) else ""
        return (" E'" + texts + f"'{cast}").fill_null(f" NULL{cast}")

    def _prepared(self, sql: str, rows: Batch) -> Any:
        """The server checks the statement for these types of values, and settles those that were left to it."""
        pieces = script.around_marks(sql, self.opaque)
        script.require_values(pieces, len(rows.layout))
        numbered = script.fill(pieces, (f" ${at + 1}" for at in range(len(rows.layout))))
        return self._described(self._unescaped(numbered), [self._oid(field) for field in rows.layout])

    def _staged(self, sql: str, rows: Batch) -> str:
        """The rows as a table, with the types that they would have as the parameters of `sql`."""
        prepared, names = self._prepared(sql, rows), staged_names(len(rows.layout))
        arrays, selected = [], []
        for at, field in enumerate(rows.layout):
            # As a subquery its size is hidden, so the server plans as it would for one row, and does not stop to JIT.
            element = types.NAMES.get(self._oid(field), "text")
            arrays.append(f"(SELECT {quoted(types.array(rows.raw(at), field))}::{element}[])")
            selected.append(f"{names[at]}::{self._type_name(prepared.param_type(at))} AS {names[at]}")
        source = f"unnest({', '.join(arrays)}) WITH ORDINALITY u({', '.join(names)}, n)"
        return f"(SELECT {', '.join(selected)}, n - 1 AS {STAGED_POSITION} FROM {source}) pykettle_k"

    def _type_name(self, oid: int) -> str:
        if oid not in types.NAMES and oid not in self._type_names:
            self._type_names[oid] = self._run(f"SELECT format_type({oid}, -1)").get_value(0, 0).decode()
        return types.NAMES.get(oid) or self._type_names[oid]

    # Many rows at once

    def defers_checks(self, table: str) -> bool:
        sql = f"SELECT 1 FROM pg_trigger WHERE tgrelid = {quoted(table)}::regclass AND tginitdeferred"
        return self.has_bulk_paths and bool(self._run(sql).ntuples)

    def minds_order(self, table: str, verb: Verb) -> bool:
        """Foreign keys are triggers too, and count if they lead to the same table."""
        if not self.has_bulk_paths:
            return False
        own = f"tgrelid = {quoted(table)}::regclass AND (NOT tgisinternal OR tgconstrrelid = tgrelid)"
        return bool(self._run(f"SELECT 1 FROM pg_trigger WHERE {own} AND {_MINDS_ORDER[verb]}").ntuples)

    def _in_bulk(self, rows: Batch, fewest: int = 2) -> bool:
        return self.has_bulk_paths and rows.size >= fewest and len(rows.layout) > 0

    def query_each(self, sql: str, rows: Batch, limit: int = 0) -> Iterator[Batch]:
        if not (
            self._in_bulk(rows, _FEWEST_JOINED) and QUERY.match(sql) and (joined := self._lateral(sql, rows, limit))
        ):
            yield from super().query_each(sql, rows, limit)
            return
        for batch in self.query(Statement(joined)):
            yield Batch(batch.layout.replace(len(batch.layout) - 1, POSITION), batch.frame)

    def _lateral(self, sql: str, rows: Batch, limit: int) -> str | None:
        """One query that runs `sql` for each row, if it is one that can stand inside another."""
        if self._is_volatile(sql):
            return None
        each = f"SELECT * FROM ({self.on_staged(self._as_subquery(sql))}) pykettle_q LIMIT {limit or 'ALL'} OFFSET 0"
        joined = f"SELECT pykettle_r.*, {STAGED_POSITION} FROM {self._staged(sql, rows)}, LATERAL ({each}) pykettle_r"
        if self.in_transaction:
            self._run("SAVEPOINT pykettle_trial")
        try:
            self._described(self._unescaped(joined))
        except (self._psycopg.ProgrammingError, self._psycopg.NotSupportedError):
            if self.in_transaction:
                self._run("ROLLBACK TO SAVEPOINT pykettle_trial")
            joined = ""
        if self.in_transaction:
            self._run("RELEASE SAVEPOINT pykettle_trial")
        return joined or None

    def _is_volatile(self, sql: str) -> bool:
        """A function such as nextval must be called for each row, and what it writes committed for each."""
        if not (names := re.findall(r'(\w+)"?\s*\(', sql.lower())):
            return False
        listed = ", ".join(map(quoted, names))
        return bool(
            self._run(f"SELECT 1 FROM pg_proc WHERE lower(proname) IN ({listed}) AND provolatile = 'v'").ntuples
        )

    def insert(self, target: Statements, rows: Batch) -> None:
        if not self._in_bulk(rows):
            self._send(f"INSERT INTO {target.into} VALUES {self.tuples(rows).str.join(',').item()}")
        elif (frame := self._for_copy(target, rows)) is not None:
            self._copy_in(target, frame)
        else:
            self._run(self._insert_staged(target, rows))

    def load(self, target: Statements, rows: Batch, duplicates: Duplicates) -> None:
        if duplicates != "fail" or not self.has_bulk_paths:
            super().load(target, rows, duplicates)
        else:
            texts = (types.texts(rows.raw(at), field) for at, field in enumerate(rows.layout))
            self._copy_in(target, pl.DataFrame(texts))

    def _copy_in(self, target: Statements, frame: pl.DataFrame) -> None:
        """In slices, so that the server stores one while the next is put into words."""
        self._send(f"COPY {target.into} FROM STDIN (FORMAT csv)")
        self.is_spoiled = True
        for rows in frame.iter_slices(_COPIED_ROWS):
            data = io.BytesIO()
            # Alone on its line, \. would end the data unless it is quoted.
            rows.write_csv(data, include_header=False, quote_style="necessary" if frame.width > 1 else "non_numeric")
            data.seek(0)
            while part := data.read(2**20):
                self._pq.put_copy_data(part)
                self._flush()
        self._pq.put_copy_end()
        list(self._results())

    def _for_copy(self, target: Statements, rows: Batch) -> pl.DataFrame | None:
        """The rows as COPY takes them, if it is sure to store what INSERT would."""
        if (key := target.into) not in self._inserts:
            described, version = self.describe(target.select_where("false")), self._pq.server_version
            tests = " AND ".join(test for since, test in _IS_PLAIN_TABLE.items() if version >= since)
            plain = self._run(f"SELECT {tests} FROM pg_class c WHERE oid = {quoted(target.table)}::regclass")
            self._inserts[key] = described if plain.get_value(0, 0) == b"t" else None
        if not (columns := self._inserts[key]):
            return None
        copied = []
        for at, field in enumerate(rows.layout):
            if (values := types.copied(rows.raw(at), field, columns[at], untyped=not self._oid(field))) is None:
                return None
            copied.append(values.alias(str(at)))
        return pl.DataFrame(copied)

    def _insert_staged(self, target: Statements, rows: Batch) -> str:
        names = ", ".join(staged_names(len(rows.layout)))
        return f"INSERT INTO {target.into} SELECT {names} FROM {self._staged(target.insert, rows)}"

    def insert_returning(self, target: Statements, rows: Batch, key: str = "") -> list[int]:
        """With no key named, Kettle takes the table's first column."""
        inserts = (
            [self._insert_staged(target, rows)]
            if self._in_bulk(rows)
            else [each.sql for each in self.statements(target.insert, rows)]
        )
        returned = (self.query_all(Statement(f"{sql} RETURNING {key or '*'}")) for sql in inserts)
        return [number for batch in returned for number in batch.column(0, Type.INTEGER)]

    def update(self, target: Statements, rows: Batch) -> None:
        if not self._in_bulk(rows):
            super().update(target, rows)
            return
        assignments, condition = (
            self.on_staged(target.assignments),
            self.on_staged(target.condition, len(target.columns)),
        )
        self._run(f"UPDATE {target.table} SET {assignments} FROM {self._staged(target.update, rows)} WHERE {condition}")

    def delete(self, target: Statements, keys: Batch) -> None:
        if not self._in_bulk(keys):
            super().delete(target, keys)
            return
        staged = self._staged(target.delete, keys)
        self._run(f"DELETE FROM {target.table} USING {staged} WHERE {self.on_staged(target.condition)}")

    def next_values(self, sequence: str, count: int) -> list[int]:
        sql = f"SELECT nextval({quoted(sequence)}) FROM generate_series(1, {count})"
        return self.query_all(Statement(sql)).raw(0).to_list()

    def call_each(
        self, procedure: str, arguments: Batch, directions: Sequence[Direction], result: Field | None
    ) -> Iterator[Batch | Result]:
        mode = self.address.option("escapeSyntaxCallMode", default="select").lower()
        is_procedure = mode == "call" or (mode == "callifnoreturn" and not result)
        given = arguments.select([at for at, each in enumerate(directions) if is_procedure or each != "OUT"])
        sql = f"{'CALL' if is_procedure else 'SELECT * FROM'} {procedure}({', '.join('?' * len(given.layout))})"
        calls = self.statements(sql, given)
        if is_procedure and set(directions) <= {"IN"}:
            return (Result([], []) for _ in self.execute_each(calls))
        return (Result(columns, list(rows)) for columns, rows in self.fetch_each(calls))

    # Text for users' SQL

    @classmethod
    def quoted_text(cls, text: str) -> str:
        return "E" + super().quoted_text(text)

    def column_type(self, field: Field, is_key: bool) -> str:
        length, precision = field.length, field.precision
        if field.type.is_numeric:
            if is_key or length <= 0:
                return "BIGSERIAL" if is_key else "DOUBLE PRECISION"
            if precision > 0 or length > 18:
                return f"NUMERIC({length + precision}, {precision})"
            return "BIGINT" if length > 9 else "SMALLINT" if length < 5 else "INTEGER"
        if field.type is Type.STRING:
            return f"VARCHAR({length})" if 0 < length < CLOB_LENGTH else "TEXT"
        if field.type is Type.BOOLEAN:
            return "BOOLEAN" if self.connection.flag("SUPPORTS_BOOLEAN_DATA_TYPE") else "CHAR(1)"
        return "TIMESTAMP" if field.type.is_date else "INET" if field.type is Type.INET else " UNKNOWN"


class Greenplum(PostgreSQL):
    reserved_words = PostgreSQL.reserved_words | {"ERRORS"}


class Redshift(PostgreSQL):
    """It has no COPY to or from a client, no arrays and no savepoints."""

    default_port = 5439
    has_bulk_paths = False

    @classmethod
    def unsupported(cls, connection: Connection) -> Iterable[str]:
        yield from super().unsupported(connection)
        if connection.attribute("jdbcAuthMethod") in ("IAM Credentials", "Profile") and not connection.redirected:
            yield "logging in to Redshift through IAM"

    def reset(self) -> bool:
        return False

    def prepare_writes(self, table: str) -> bool:
        return False

    def mark(self) -> None:
        pass

    def keep(self) -> None:
        pass

    def undo(self) -> None:
        raise DatabaseError("Redshift has no savepoints", fatal=True)
