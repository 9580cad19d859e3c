"""MySQL and MariaDB. Rows are written as multi-row statements, never by LOAD DATA LOCAL."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from pykettle.db import moments, script
from pykettle.db.connection import Connection
from pykettle.db.literals import STAGED_POSITION, staged_names
from pykettle.db.servers import mysql_login as login
from pykettle.db.servers.mysql_pipeline import PipelinedLink
from pykettle.db.session import POSITION, DatabaseError, Direction, Duplicates, ObjectKind, Result, Statement, Verb
from pykettle.db.statements import Statements
from pykettle.errors import KettleError
from pykettle.values import Batch, Field, Type

_NO_BACKSLASH_ESCAPES = 512
_NULL_INTO_NOT_NULL = 1048
_OBJECTS = """SELECT table_schema, table_name FROM information_schema.tables
    WHERE table_schema = DATABASE() AND table_type {} ORDER BY 2"""
_CSV_AS_SQL: dict[str, Any] = {
    "include_header": False,
    "line_terminator": "),(",
    "quote_char": "'",
    "quote_style": "non_numeric",
    "null_value": "NULL",
}
_FEWEST_JOINED = 8


class MySQL(PipelinedLink):
    quotes = ("`", "`")
    reserved_words = frozenset(Path(__file__).with_suffix(".reserved").read_text().split())
    not_found_key = unknown_row_key = 1
    locking = "LOCK TABLES {} WRITE"  # which lasts until the session is reset
    system_tables = "sys|dtproperties$"
    opaque = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|`[^`]*`|(?:--\s|#)[^\n]*|/\*.*?\*/"""
    longest_list = 999  # MariaDB makes a longer one into a subquery, for which it may read the whole table
    objects: ClassVar[dict[ObjectKind, str]] = {
        "CATALOG": "SELECT '', schema_name FROM information_schema.schemata ORDER BY 2",
        "TABLE": _OBJECTS.format("<> 'VIEW'"),
        "VIEW": _OBJECTS.format("= 'VIEW'"),
        "PROCEDURE": """SELECT '', CONCAT(routine_schema, '.', routine_name) FROM information_schema.routines
            WHERE routine_schema = DATABASE() ORDER BY 2""",
    }
    has_schemas = False
    has_snapshots = True
    primary_keys = """SELECT table_schema, table_name, column_name FROM information_schema.key_column_usage
        WHERE table_schema = DATABASE() AND constraint_name = 'PRIMARY' ORDER BY ordinal_position"""

    @classmethod
    def unsupported(cls, connection: Connection) -> Iterable[str]:
        return login.unsupported(connection.address)

    # Values

    def literals(self, column: pl.Series, field: Field) -> pl.Series:
        if field.type is Type.BINARY:
            return ("_binary x'" + column.bin.encode("hex") + "'").fill_null("NULL")
        values = self._escaped(column, field)
        if values.dtype == pl.String and field.type is not Type.BIGNUMBER:
            values = "'" + values.str.replace_all("'", "''", literal=True) + "'"
        texts = values.cast(pl.String)
        if field.type is Type.NUMBER:
            texts = (texts + "e0").zip_with(_has_exponent(column) & ~texts.str.contains("e"), texts)
        return texts.fill_null("NULL")

    def _escaped(self, column: pl.Series, field: Field) -> pl.Series:
        """Values that are SQL once any text among them is put in quotes."""
        if field.type is Type.NUMBER and not column.is_finite().all():
            raise KettleError(f"field {field.name!r} is not finite, and MySQL has no such number")
        if field.type.is_date:
            return moments.write(column, field, self.zone)
        if field.type is Type.BOOLEAN:
            return column.cast(pl.Int8)
        escapes = field.type is Type.STRING and not self.driver.server_status & _NO_BACKSLASH_ESCAPES
        if escapes and column.str.contains("\\", literal=True).any():
            return column.str.replace_all("\\", "\\\\", literal=True)
        return column

    # Many rows at once

    def _joined(self, parts: pl.Series, separator: str, most: int = 2**31) -> Iterator[str]:
        """The parts in order, joined into texts that fit into one statement each."""
        ends = (parts.str.len_bytes().cast(pl.Int64) + len(separator)).cum_sum()
        start = used = 0
        while start < len(parts):
            stop = min(max(ends.search_sorted(used + self._longest_statement), start + 1), start + most)
            yield parts.slice(start, stop - start).str.join(separator).item()
            start, used = stop, ends[stop - 1]

    def _values(self, rows: Batch) -> Iterator[bytes]:
        """What follows VALUES, in parts that fit into one statement each."""
        numbers = (rows.raw(at) for at, field in enumerate(rows.layout) if field.type is Type.NUMBER)
        if any(field.type is Type.BINARY for field in rows.layout) or any(
            _has_exponent(each).any() for each in numbers
        ):
            return map(str.encode, self._joined(self.tuples(rows), ","))
        return self._as_csv(
            pl.DataFrame({str(at): self._escaped(rows.raw(at), field) for at, field in enumerate(rows.layout)})
        )

    def _as_csv(self, frame: pl.DataFrame) -> Iterator[bytes]:
        """With the right quotes and line ends CSV is SQL, and far quicker to write than by joining texts."""
        start, size = 0, max(frame.height * self._longest_statement // (2 * int(frame.estimated_size()) + 1), 1)
        while start < frame.height:
            data = io.BytesIO()
            frame.slice(start, size).write_csv(data, **_CSV_AS_SQL)
            if data.tell() > self._longest_statement and size > 1:
                size //= 2
            else:
                yield b"(" + data.getvalue()[:-2]
                start += size

    def insert(self, target: Statements, rows: Batch) -> None:
        self.load(target, rows, "fail")

    def load(self, target: Statements, rows: Batch, duplicates: Duplicates) -> None:
        for values in self._values(rows):
            self._insert_values(target, values, duplicates)

    def _insert_values(self, target: Statements, values: bytes, duplicates: Duplicates = "fail") -> int:
        verb = {"fail": "INSERT", "ignore": "INSERT IGNORE", "replace": "REPLACE"}[duplicates]
        count = self.driver.query(f"{verb} INTO {target.into} VALUES ".encode() + values)
        # Outside strict mode a null in a NOT NULL column is an error for one row, but a warning for several.
        if self.driver._result.warning_count and duplicates == "fail":
            result = self.driver._result
            for _, code, message in self.driver.show_warnings():
                if code == _NULL_INTO_NOT_NULL:
                    raise self._pymysql.IntegrityError(code, message)
            self.driver._result = result  # it holds the generated key
        return count

    def insert_returning(self, target: Statements, rows: Batch, key: str = "") -> list[int]:
        """The rows of one statement get consecutive keys, provided that none brings its own."""
        keys: list[int] = []
        if key:
            increment = self._value("SELECT @@auto_increment_increment")
            for values in self._values(rows):
                count = self._insert_values(target, values)
                keys += range(first := self.driver.insert_id(), first + count * increment, increment)
        else:
            keys += (reply.generated_key for reply in self.replies(self.statements(target.insert, rows)))
        if 0 in keys:
            raise DatabaseError(f"{target.table} has no AUTO_INCREMENT column, so there is no key to return", True)
        return keys

    def minds_order(self, table: str, verb: Verb) -> bool:
        """An INSERT takes its rows in order."""
        *schema, name = (part.strip("`") for part in re.findall(r"`[^`]*`|[^.]+", table))
        sql = f"""SELECT COUNT(*) FROM information_schema.triggers WHERE event_manipulation = '{verb}'
            AND event_object_schema = {self.driver.escape(schema[0]) if schema else "DATABASE()"}
            AND event_object_table = {self.driver.escape(name)}"""
        return verb != "INSERT" and bool(self._value(sql))

    def _can_stage(self, target: Statements, columns: Sequence[str], rows: Batch) -> bool:
        """Staged values merge into one type, which changes nothing if they are of their column's kind."""
        if rows.size < _FEWEST_JOINED or not any(key.is_equality for key in target.keys):
            return False
        if (sql := replace(target, columns=columns, order="").select_where("0")) not in self._kinds:
            self._kinds[sql] = self.layout(self.describe(sql))
        return all(_kind(column) == _kind(value) for column, value in zip(self._kinds[sql], rows.layout, strict=True))

    def _staged(self, rows: Batch) -> Iterator[str]:
        """The rows as one table after another."""
        heading = ", ".join(f"NULL AS {name}" for name in staged_names(len(rows.layout)))
        head = f"(SELECT {heading}, 0 AS {STAGED_POSITION} FROM DUAL WHERE 0 UNION ALL"
        numbered = rows.extended(rows.layout.add(POSITION), [pl.int_range(rows.size, eager=True)])
        version = re.search(r"(\d+)\.(\d+)\.\d+-MariaDB", self.driver.server_version)
        if version and (int(version[1]), int(version[2])) >= (10, 3):
            return (f"{head} VALUES {values}) pykettle_k" for values in self._joined(self.tuples(numbered), ","))
        selects = self.filled(["SELECT ", *[","] * len(rows.layout), ""], numbered)
        return (f"{head} {values}) pykettle_k" for values in self._joined(selects, " UNION ALL ", most=500))

    def _staged_condition(self, target: Statements, rows: Batch) -> str:
        """A literal yields to its column's collation. Staged text must be told to. The keys are the last fields."""
        first = len(rows.layout) - len(target.key_columns)
        values = staged_names(len(rows.layout))[first:]
        for at, column in enumerate(target.key_columns):
            if rows.layout[first + at].type is Type.STRING:
                collation = self._value(f"SELECT COLLATION(MAX({column})) FROM {target.table} WHERE 0")
                converted = f"CONVERT({values[at]} USING {collation.partition('_')[0]})"
                intact = f"CAST(CONVERT({converted} USING utf8mb4) AS BINARY) = CAST({values[at]} AS BINARY)"
                values[at] = f"IF({intact}, {converted}, NULL) COLLATE `{collation}`"
        return script.fill(script.around_marks(target.condition, self.opaque), values)

    def match(self, lookup: Statements, keys: Batch, limit: int) -> Iterator[Batch]:
        if not self._can_stage(lookup, lookup.key_columns, keys):
            yield from super().match(lookup, keys, limit)
            return
        condition, columns = self._staged_condition(lookup, keys), [*lookup.columns, STAGED_POSITION]
        for staged in self._staged(keys):
            joined = replace(lookup, table=f"{staged} STRAIGHT_JOIN {lookup.table}", columns=columns)
            yield from self.query(Statement(joined.select_where(condition)))

    def update(self, target: Statements, rows: Batch) -> None:
        if not self._can_stage(target, [*target.columns, *target.key_columns], rows):
            super().update(target, rows)
            return
        assignments, condition = self.on_staged(target.assignments), self._staged_condition(target, rows)
        for staged in self._staged(rows):
            self.driver.query(f"UPDATE {staged} STRAIGHT_JOIN {target.table} SET {assignments} WHERE {condition}")

    def delete(self, target: Statements, keys: Batch) -> None:
        if not self._can_stage(target, target.key_columns, keys):
            super().delete(target, keys)
            return
        condition = self._staged_condition(target, keys)
        for staged in self._staged(keys):
            self.driver.query(f"DELETE {target.table} FROM {staged} STRAIGHT_JOIN {target.table} WHERE {condition}")

    def call_each(
        self, procedure: str, arguments: Batch, directions: Sequence[Direction], result: Field | None
    ) -> Iterator[Batch | Result]:
        outputs = {at: f"@pykettle_{at}" for at, direction in enumerate(directions) if direction != "IN" and not result}
        call = f"{procedure}({', '.join(outputs.get(at, '?') for at in range(len(directions)))})"
        inputs = arguments.select([at for at in range(len(directions)) if at not in outputs])
        parts = [self.statements(f"SELECT {call} AS result" if result else f"CALL {call}", inputs)]
        if outputs:
            setting = "SET " + ", ".join(f"{name} = ?" for name in outputs.values())
            parts.insert(0, self.statements(setting, arguments.select(list(outputs))))
            parts.append([Statement(f"SELECT {', '.join(outputs.values())}")] * arguments.size)
        replies = self.replies([statement for row in zip(*parts, strict=True) for statement in row])
        for reply in islice(replies, len(parts) - 1, None, len(parts)):
            yield Result(reply.result.columns, list(reply.result.rows)) if reply.result else Result([], [])

    # Text for users' SQL

    @classmethod
    def quoted_text(cls, text: str) -> str:
        return "'" + text.replace("'", "\\'").replace("\n", "\\n").replace("\r", "\\r") + "'"

    def column_type(self, field: Field, is_key: bool) -> str:
        length, precision = field.length, field.precision
        if field.type.is_numeric:
            if is_key:
                return "BIGINT NOT NULL PRIMARY KEY"
            if precision == 0:
                return "INT" if length <= 9 else "BIGINT" if length < 19 else f"DECIMAL({length})"
            return "DOUBLE" if length <= 15 else f"DECIMAL({length}{f', {precision}' if precision > 0 else ''})"
        if field.type is Type.STRING:
            sizes = {
                0: "TINYTEXT",
                1: "CHAR(1)",
                2**8 - 1: f"VARCHAR({length})",
                2**16 - 1: "TEXT",
                2**24 - 1: "MEDIUMTEXT",
            }
            return next((name for most, name in sizes.items() if length <= most), "LONGTEXT")
        if field.type is Type.BOOLEAN:
            return "BOOLEAN" if self.connection.flag("SUPPORTS_BOOLEAN_DATA_TYPE") else "CHAR(1)"
        return "DATETIME" if field.type.is_date else "LONGBLOB" if field.type is Type.BINARY else " UNKNOWN"


class MariaDB(MySQL):
    verifies_tls = True


def _has_exponent(numbers: pl.Series) -> pl.Series:
    """As Java prints them, which makes them doubles and not decimals: in a text column, 1.0E10 has no point."""
    sizes = numbers.abs()
    return (sizes >= 1e7) | ((sizes < 1e-3) & (sizes > 0))


def _kind(field: Field) -> object:
    return "number" if field.type.is_numeric or field.type is Type.BOOLEAN else field.type.is_date or field.type
