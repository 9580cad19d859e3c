"""Dates: the clock, arithmetic and masks. SQLite holds them as ISO text."""

import re
from contextlib import suppress
from datetime import datetime

from sqlglot import exp

from pykettle.db.translation.dialects import MYSQL, ORACLE, SQLITE, Kind
from pykettle.db.translation.templates import ISO_DATE
from pykettle.db.translation.writer import Sql, Writer, is_text

# A mask is held as strftime's. These are the parts that it may have, as Oracle, DB2 and PostgreSQL spell them.
_WORDS = {"%Y": "YYYY", "%m": "MM", "%d": "DD", "%H": "HH24", "%M": "MI", "%S": "SS"}
MASK_WORDS = {word: part for part, word in _WORDS.items()}
MYSQL_MASK_WORDS = {"%Y": "%Y", "%m": "%m", "%d": "%d", "%H": "%H", "%i": "%M", "%s": "%S", "%S": "%S"}
SQLITE_MASK_WORDS = {part: part for part in _WORDS}
_ISO_MASKS = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S")
_PARTS = {"YEAR": "%Y", "MONTH": "%m", "DAY": "%d", "HOUR": "%H", "MINUTE": "%M", "SECOND": "%S"}
_SECONDS = {"WEEK": 604800, "DAY": 86400, "HOUR": 3600, "MINUTE": 60, "SECOND": 1}
_MONTHS = {"YEAR": 12, "QUARTER": 3, "MONTH": 1}
# Also SQL Server's 20240131, and DB2's 2024-01-31-13.45.10.
_MOMENT = re.compile(r"(\d{4})[-/]?(\d\d)[-/]?(\d\d)(?:[-T ](\d\d)[:.](\d\d)(?:[:.](\d\d)(\.\d+)?)?)?", re.ASCII)


def _moment(*arguments: str) -> str:
    return f"REPLACE(STRFTIME('%Y-%m-%d %H:%M:%f', {', '.join(arguments)}), '.000', '')"


class DateWriter(Writer):
    def now(self) -> Sql:
        postgresql = "CAST(STATEMENT_TIMESTAMP() AS TIMESTAMP)"
        return self.choose(postgresql, "NOW(6)", _moment("'now'", "'localtime'"), Kind.DATE)

    def now_in_seconds(self) -> Sql:
        postgresql = f"DATE_TRUNC('second', {self.now()})"
        return self.choose(postgresql, "NOW()", "DATETIME('now', 'localtime')", Kind.DATE)

    def currenttimestamp_sql(self, expression: exp.CurrentTimestamp) -> Sql:
        if self.source is SQLITE:  # whose clock gives text, in UTC
            utc = self.choose("(STATEMENT_TIMESTAMP() AT TIME ZONE 'UTC')", "UTC_TIMESTAMP()", "")
            return self.formatted(utc, _ISO_MASKS[1])
        return self.now_in_seconds() if self.source is MYSQL else self.now()

    def currentdate_sql(self, expression: exp.CurrentDate) -> Sql:
        if self.source is SQLITE:
            return Sql(f"LEFT({self.currenttimestamp_sql(exp.CurrentTimestamp())}, 10)", Kind.TEXT)
        return self.now_in_seconds() if self.source is ORACLE else self.day_of(self.now())

    def iso(self, node: exp.Expr) -> Sql:
        """A value that stands for a date. A string must be one that every server reads alike."""
        if isinstance(node.unnest(), exp.Add | exp.Sub) and self.sql(node).kind is None:
            self.undecided(node)
        if not is_text(node) or ISO_DATE.fullmatch(node.name) or self.sql(node) == "NULL":
            return self.sql(node)
        if not (found := _MOMENT.fullmatch(self.value(node) or "")):
            self.refuse(node, "as a date")
        *parts, fraction = (part or "00" for part in found.groups())
        return self.string("{}-{}-{} {}:{}:{}".format(*parts) + (fraction if "." in fraction else ""))

    def date(self, node: exp.Expr) -> Sql:
        value = self.iso(node)
        if value.kind in (Kind.WHOLE, Kind.FRACTION):
            self.refuse(node, "as a date")
        if value.kind is Kind.DATE and self.target is not SQLITE:
            return value
        return self.choose(f"CAST({value} AS TIMESTAMP)", f"CAST({value} AS DATETIME(6))", _moment(value), Kind.DATE)

    def day_of(self, date: str) -> Sql:
        return self.choose(f"CAST({date} AS DATE)", f"DATE({date})", f"DATETIME({date}, 'start of day')", Kind.DATE)

    def start_of(self, date: str, unit: str) -> Sql:
        mask = {"year": "%Y-01-01", "month": "%Y-%m-01", "day": "%Y-%m-%d"}[unit]
        return self.choose(
            f"DATE_TRUNC('{unit}', CAST({date} AS TIMESTAMP))",
            f"CAST(DATE_FORMAT({date}, '{mask}') AS DATETIME)",
            f"DATETIME({date}, 'start of {unit}')",
            Kind.DATE,
        )

    def part(self, node: exp.Expr, unit: str) -> Sql:
        if unit not in _PARTS:
            self.refuse(node.parent or node)
        date = self.date(node)
        return self.choose(
            f"CAST(FLOOR(EXTRACT({unit} FROM CAST({date} AS TIMESTAMP))) AS INTEGER)",
            f"{unit}({date})",
            f"CAST(STRFTIME('{_PARTS[unit]}', {date}) AS INTEGER)",
            Kind.WHOLE,
        )

    def extract_sql(self, expression: exp.Extract) -> Sql:
        if (unit := expression.name.upper()) == "SECOND":  # has a fraction on some servers
            self.refuse(expression)
        return self.part(expression.expression, unit)

    def later(self, node: exp.Expr, amount: str, unit: str) -> Sql:
        """A day that the month lacks becomes its last."""
        date = self.date(node)
        if unit in _SECONDS:
            seconds = f"(({amount}) * {_SECONDS[unit]}.0)"
            return self.choose(
                f"({date} + ROUND({seconds}) * INTERVAL '1 second')",
                f"({date} + INTERVAL ROUND({seconds}) SECOND)",
                _moment(date, f"ROUND({seconds}) || ' seconds'"),
                Kind.DATE,
            )
        if unit not in _MONTHS:
            self.refuse(node.parent or node)
        months = f"(({amount}) * {_MONTHS[unit]})"
        last_day = f"DATE({date}, 'start of month', ({months} + 1) || ' months', '-1 day') || SUBSTR({date}, 11)"
        overflowing = _moment(date, f"{months} || ' months'")
        return self.choose(
            f"({date} + {months} * INTERVAL '1 month')",
            f"({date} + INTERVAL {months} MONTH)",
            f"MIN({overflowing}, {last_day})",
            Kind.DATE,
        )

    def days_between(self, later: str, earlier: str) -> Sql:
        return self.choose(
            f"(EXTRACT(EPOCH FROM CAST({later} AS TIMESTAMP) - CAST({earlier} AS TIMESTAMP)) / 86400)",
            f"(-TIMESTAMPDIFF(SECOND, {later}, {earlier}) / 86400e0)",
            f"((STRFTIME('%s', {later}) - STRFTIME('%s', {earlier})) / 86400.0)",
            Kind.FRACTION,
        )

    # Masks

    def mask(self, node: exp.Expr, words: dict[str, str]) -> str:
        text = self.value(node) or "?"
        parts = re.findall(f"{'|'.join(words)}|.", text.upper() if words is MASK_WORDS else text, re.DOTALL)
        if not all(part in words or part in "-/:., _" for part in parts):
            self.refuse(node, "as the mask of a date")
        return "".join(words.get(part, part) for part in parts)

    def _own_mask(self, mask: str) -> Sql:
        postgresql = re.sub("%.", lambda part: _WORDS[part[0]], mask)
        return self.string(self.choose(postgresql, mask.replace("%M", "%i"), mask))

    def formatted(self, date: str, mask: str) -> Sql:
        own = self._own_mask(mask)
        return self.choose(
            f"TO_CHAR({date}, {own})", f"DATE_FORMAT({date}, {own})", f"STRFTIME({own}, {date})", Kind.TEXT
        )

    def parsed(self, node: exp.Expr, mask: str) -> Sql:
        if not all(part in mask for part in ("%Y", "%m", "%d")):
            self.refuse(node.parent or node, "without a whole date")
        if is_text(node) and not (mask in _ISO_MASKS and ISO_DATE.fullmatch(node.name)):
            with suppress(ValueError):
                return self.date(exp.Literal.string(datetime.strptime(self.value(node) or "", mask).isoformat(" ")))
            self.refuse(node, "by a mask that it does not fit")
        if mask in _ISO_MASKS:
            return self.date(node)
        if self.target is SQLITE:
            self.refuse(node.parent or node, "with a mask other than ISO's")
        text, own = self.sql(node), self._own_mask(mask)
        postgresql = f"CAST(TO_TIMESTAMP({text}, {own}) AS TIMESTAMP)"
        return self.choose(postgresql, f"CAST(STR_TO_DATE({text}, {own}) AS DATETIME)", "", Kind.DATE)
