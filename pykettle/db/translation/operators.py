"""Operators and casts, whose meaning depends on the server and on the kinds of their values."""

import re
from typing import Any

from sqlglot import exp

from pykettle.db.translation.dates import DateWriter
from pykettle.db.translation.dialects import DB2, MSSQL, MYSQL, NUMBERS, ORACLE, POSTGRESQL, SQLITE, Kind
from pykettle.db.translation.types import type_of
from pykettle.db.translation.writer import Sql, common_kind, is_mark, is_text

_COMPARISONS = {"eq": "=", "neq": "<>", "gt": ">", "gte": ">=", "lt": "<", "lte": "<="}
_PSEUDO_COLUMNS = {
    ORACLE: ("ROWID", "LEVEL", "USER", "UID", "NEXTVAL", "CURRVAL"),
    DB2: ("USER", "ROWNUM", "NEXTVAL", "CURRVAL"),
    MSSQL: ("USER", "SYSTEM_USER"),
    POSTGRESQL: ("USER", "CTID"),
    SQLITE: ("ROWID", "OID", "_ROWID_"),
}
_STYLES = {20: "%Y-%m-%d %H:%M:%S", 23: "%Y-%m-%d", 24: "%H:%M:%S", 101: "%m/%d/%Y", 102: "%Y.%m.%d", 103: "%d/%m/%Y"}
_STYLES |= {104: "%d.%m.%Y", 105: "%d-%m-%Y", 108: "%H:%M:%S", 111: "%Y/%m/%d", 112: "%Y%m%d", 120: _STYLES[20]}
_NUMBER = re.compile(r" *[-+]?(\d+\.?\d*|\.\d+) *")
_AS_GLOB = (("[", "[[]"), ("*", "[*]"), ("?", "[?]"), ("%", "*"), ("_", "?"))


def _numeric(*values: Sql) -> Kind | None:
    kinds = {value.kind for value in values}
    return Kind.FRACTION if Kind.FRACTION in kinds else Kind.WHOLE if kinds == {Kind.WHOLE} else None


class OperatorWriter(DateWriter):
    def column_sql(self, expression: exp.Column) -> Sql:
        word = "" if expression.this.args.get("quoted") else expression.name.upper()
        if self.source in (ORACLE, DB2) and word in ("SYSDATE", "SYSTIMESTAMP"):
            return self.now_in_seconds() if word == "SYSDATE" else self.now()
        if word in _PSEUDO_COLUMNS.get(self.source, ()):
            self.refuse(expression)
        if word == "DEFAULT" or is_mark(expression):
            return Sql(word or expression.name)
        text = ".".join(map(self.sql, expression.parts[-2:]))
        return Sql(text, None if expression.is_star else self.kind_of_column(expression))

    def paren_sql(self, expression: exp.Paren) -> Sql:
        inner = self.sql(expression.this)
        return Sql(f"({inner})", inner.kind)

    def case_sql(self, expression: exp.Case) -> Sql:
        results = [each.args["true"] for each in expression.args["ifs"]] + [expression.args.get("default")]
        return Sql(super().case_sql(expression), common_kind(*map(self.sql, filter(None, results))))

    def window_sql(self, expression: exp.Window) -> Sql:
        return Sql(super().window_sql(expression), self.sql(expression.this).kind)

    def not_sql(self, expression: exp.Not) -> str:
        return f"NOT ({self.sql(expression.this)})"

    # Arithmetic

    def neg_sql(self, expression: exp.Neg) -> Sql:
        inner = self.sql(expression.this)
        return Sql(f"(-{inner})", inner.kind)

    def add_sql(self, expression: exp.Add | exp.Sub) -> Sql:
        sign = "+" if isinstance(expression, exp.Add) else "-"
        if isinstance(interval := expression.right, exp.Interval):
            amount = interval.this if not is_text(interval.this) else exp.Literal.number(self._amount(interval))
            unit = interval.text("unit").upper().removesuffix("S")
            return self.later(expression.left, f"{sign}({self.sql(amount)})", unit)
        left, right = self.sql(expression.left), self.sql(expression.right)
        kinds = {left.kind, right.kind}
        if self.source is MSSQL and sign == "+" and kinds == {Kind.TEXT}:
            return self.joined([expression.left, expression.right], skip_nulls=False)
        if Kind.DATE in kinds:
            return self._on_dates(expression, sign, left, right)
        # PostgreSQL takes nothing but numbers here. The others would make numbers of dates and text.
        may_differ = self.source is not SQLITE and (self.target is not POSTGRESQL or Kind.TEXT in kinds)
        is_unknown = left.kind is None and not (is_mark(expression.left) and right.kind in NUMBERS)
        if may_differ and (
            is_unknown or (right.kind is None and (left.kind is Kind.TEXT or not is_mark(expression.right)))
        ):
            self.undecided(expression)
        return Sql(f"{left} {sign} {right}", _numeric(left, right))

    sub_sql = add_sql

    def _amount(self, interval: exp.Interval) -> str:
        if not re.fullmatch(r"-?\d+", amount := self.value(interval.this) or ""):
            self.refuse(interval)
        return amount

    def interval_sql(self, expression: exp.Interval) -> str:
        self.refuse(expression, "anywhere but after a date")

    def _on_dates(self, expression: exp.Binary, sign: str, left: Sql, right: Sql) -> Sql:
        if self.source in (ORACLE, MSSQL, POSTGRESQL) and right.kind in NUMBERS:
            return self.later(expression.left, f"{sign}({right})", "DAY")
        if None in (left.kind, right.kind):
            self.undecided(expression)
        if not (self.source is ORACLE and sign == "-" and left.kind is right.kind):
            self.refuse(expression, "on dates")
        return self.days_between(left, right)

    def mul_sql(self, expression: exp.Mul) -> Sql:
        left, right = self.sql(expression.left), self.sql(expression.right)
        return Sql(f"{left} * {right}", _numeric(left, right))

    def div_sql(self, expression: exp.Div) -> Sql:
        left, right = self.sql(expression.left), self.sql(expression.right)
        if self.source in (MYSQL, SQLITE):  # which give null
            right = Sql(f"NULLIF({right}, 0)", right.kind)
        kind = _numeric(left, right) if self.source.divides_wholes else Kind.FRACTION
        if kind is Kind.FRACTION:
            # MySQL gives only four decimals more than the dividend has.
            mysql = f"{left} * 1.000000000000 / {right}"
            return self.choose(f"{left} * 1.0 / {right}", mysql, f"{left} * 1.0 / {right}", kind)
        if kind is None and self.target is MYSQL:
            self.undecided(expression)
        return self.choose(f"{left} / {right}", f"{left} DIV {right}", f"{left} / {right}", kind)

    def intdiv_sql(self, expression: exp.IntDiv) -> Sql:
        return self.truncated(f"{self.sql(expression.left)} * 1.0 / NULLIF({self.sql(expression.right)}, 0)")

    def truncated(self, number: str) -> Sql:
        postgresql = f"CAST(TRUNC(CAST({number} AS NUMERIC)) AS BIGINT)"
        return self.choose(
            postgresql, f"CAST(TRUNCATE({number}, 0) AS SIGNED)", f"CAST({number} AS INTEGER)", Kind.WHOLE
        )

    def rounded(self, number: Sql, digits: str = "0") -> Sql:
        """Halves go away from zero, which those of a double would not on PostgreSQL and MySQL."""
        if number.kind is Kind.WHOLE and digits == "0":
            return Sql(f"({number})", Kind.WHOLE)
        exact = self.choose(f"CAST({number} AS NUMERIC)", f"CAST({number} AS DECIMAL(65, 20))", number)
        return Sql(f"ROUND({exact}, {digits})", Kind.FRACTION)

    def mod_sql(self, expression: exp.Mod) -> Sql:
        return self.remainder(self.sql(expression.left), self.sql(expression.right))

    def remainder(self, left: Sql, right: Sql) -> Sql:
        if self.source is SQLITE and Kind.FRACTION in (left.kind, right.kind):
            left, right = self.truncated(left), self.truncated(right)
        kind = _numeric(left, right)
        is_plain = kind is Kind.WHOLE or self.target is not SQLITE
        return Sql(f"(({left}) % ({right}))" if is_plain else f"MOD({left}, {right})", kind)

    # Text

    def text(self, node: exp.Expr) -> Sql:
        value = self.sql(node)
        if value.kind in (Kind.DATE, Kind.BOOLEAN):
            self.refuse(node, "as text, without a mask")
        if value.kind is Kind.TEXT:
            return value
        return self.choose(f"CAST({value} AS TEXT)", f"CAST({value} AS CHAR)", f"CAST({value} AS TEXT)", Kind.TEXT)

    def never_empty(self, text: str) -> Sql:
        """Oracle has no empty string."""
        if self.source is not ORACLE:
            return Sql(text, Kind.TEXT)
        mysql = f"CONVERT(NULLIF(CAST({text} AS BINARY), '') USING utf8mb4)"  # as text, a space equals nothing
        return Sql(mysql if self.target is MYSQL else f"NULLIF({text}, '')", Kind.TEXT)

    def joined(self, nodes: list[exp.Expr], skip_nulls: bool) -> Sql:
        texts = [f"COALESCE({text}, '')" if skip_nulls else text for text in map(self.text, nodes)]
        return self.never_empty(f"CONCAT({', '.join(texts)})" if self.target is MYSQL else f"({' || '.join(texts)})")

    def dpipe_sql(self, expression: exp.DPipe) -> Sql:
        nodes = list(expression.flatten(unnest=False))
        if self.source is not POSTGRESQL and any(isinstance(node, exp.Binary) for node in nodes):
            self.refuse(expression, "beside arithmetic, without brackets")  # servers differ in which goes first
        return self.joined(nodes, skip_nulls=self.source is ORACLE)

    def like_sql(self, expression: exp.Like | exp.ILike, escape: exp.Expr | None = None) -> str:
        text, pattern, known = self.text(expression.left), self.sql(expression.right), self.value(expression.right)
        ignores_case = self.source.like_ignores_case or isinstance(expression, exp.ILike)
        literals = [self.value(each) or "" for each in expression.right.find_all(exp.Literal, exp.National)]
        if self.source is MSSQL and any("[" in literal for literal in literals):
            self.refuse(expression.right, "as a pattern")
        negation, backslash = "NOT " * bool(expression.args.get("negate")), self.string("\\")
        may_escape = known is None or "\\" in known
        escaping = f" ESCAPE {self.sql(escape)}" if escape else ""
        if may_escape and not escape and self.source.like_escapes != self.target.like_escapes:
            if self.source.like_escapes:
                escaping = f" ESCAPE {backslash}"
            else:
                pattern = f"REPLACE({pattern}, {backslash}, {self.string(chr(92) * 2)})"
        if ignores_case:
            return f"{text} {negation}{'ILIKE' if self.target is POSTGRESQL else 'LIKE'} {pattern}{escaping}"
        if self.target is not SQLITE:
            exact = f"CONVERT({text} USING utf8mb4) COLLATE utf8mb4_bin" if self.target is MYSQL else text
            return f"{exact} {negation}LIKE {pattern}{escaping}"
        if escape or (escaping and known):
            self.refuse(expression, "with an escape")
        for old, new in _AS_GLOB:
            pattern = f"REPLACE({pattern}, '{old}', '{new}')"
        return f"{text} {negation}GLOB {pattern}"

    ilike_sql = like_sql

    def escape_sql(self, expression: exp.Escape) -> str:
        if not isinstance(expression.this, exp.Like | exp.ILike):
            self.refuse(expression)
        return self.like_sql(expression.this, expression.expression)

    # Comparing

    def comparable(self, *nodes: exp.Expr) -> list[Sql]:
        """The source converts them to one kind. SQLite would not, and PostgreSQL only in part."""
        kinds = {self.sql(node).kind for node in nodes}
        if Kind.DATE in kinds and self.source is not SQLITE:
            return list(map(self.date if self.target is SQLITE else self.iso, nodes))
        wanted = Kind.BOOLEAN if Kind.BOOLEAN in kinds else Kind.FRACTION if kinds.intersection(NUMBERS) else None
        return [self.converted(node, wanted) for node in nodes]

    def converted(self, node: exp.Expr, kind: Kind | None) -> Sql:
        """A value for a column of this kind."""
        value = self.sql(node)
        if kind is Kind.DATE:
            return self.iso(node)
        if kind is Kind.BOOLEAN and value.kind is Kind.WHOLE and self.target is POSTGRESQL:
            return Sql(f"({value} <> 0)", kind)
        if kind in NUMBERS and value.kind is Kind.TEXT and self.target is not MYSQL:
            if is_text(node) and not _NUMBER.fullmatch(self.value(node) or ""):
                self.refuse(node, "as a number")
            return Sql(f"CAST({value} AS NUMERIC)", Kind.FRACTION)
        return value

    def eq_sql(self, expression: exp.Binary) -> str:
        return f" {_COMPARISONS[expression.key]} ".join(self.comparable(expression.left, expression.right))

    neq_sql = gt_sql = gte_sql = lt_sql = lte_sql = eq_sql

    def between_sql(self, expression: exp.Between) -> str:
        return "{} BETWEEN {} AND {}".format(
            *self.comparable(*(expression.args[part] for part in ("this", "low", "high")))
        )

    def in_sql(self, expression: exp.In) -> str:
        if query := expression.args.get("query"):
            return f"{self.sql(expression.this)} IN {self.sql(query)}"
        value, *listed = self.comparable(expression.this, *expression.expressions)
        return f"{value} IN ({', '.join(listed)})"

    # Casts

    def cast_sql(self, expression: exp.Cast, safe_prefix: Any = None) -> Sql:
        return self.cast(expression.this, expression.to)

    def convert_sql(self, expression: exp.Convert) -> Sql:
        """SQL Server's, whose style is the mask of a date."""
        node, style = expression.expression, expression.args.get("style")
        if not style:
            return self.cast(node, expression.this)
        to = type_of(expression.this, self)
        if not (mask := _STYLES.get(self.whole(style) or 0)) or to.kind not in (Kind.DATE, Kind.TEXT):
            self.refuse(expression)
        if to.kind is Kind.DATE:
            date = self.parsed(node, mask)
            return self.day_of(date) if to.name == "DATE" else date
        if self.sql(node).kind is Kind.TEXT:  # on which the style has no effect
            return self.cast(node, expression.this)
        return Sql(f"SUBSTR({self.formatted(self.date(node), mask)}, 1, {to.sizes[0] if to.sizes else 30})", Kind.TEXT)

    def cast(self, node: exp.Expr, type: exp.DataType) -> Sql:
        to, value = type_of(type, self), self.sql(node)
        if to.kind is Kind.DATE and self.source is not SQLITE:
            return self.day_of(self.date(node)) if to.name == "DATE" else self.date(node)
        if to.kind is Kind.TEXT and (to.name != "CHAR" or self.source in (MYSQL, SQLITE)):  # the others pad
            sizes = to.sizes if self.source is not SQLITE else ()
            return Sql(f"SUBSTR({self.text(node)}, 1, {sizes[0]})" if sizes else f"({self.text(node)})", Kind.TEXT)
        if to.kind not in NUMBERS or value.kind is Kind.DATE:
            self.refuse(node.parent or node)
        if to.kind is Kind.WHOLE:
            return self.truncated(self.rounded(value) if self.source.rounds_casts else value)
        if to.name == "DECIMAL" and to.sizes and self.source is not SQLITE:
            if self.source is DB2:  # which cuts digits off
                self.refuse(node.parent or node)
            return Sql(
                f"ROUND({value}, {[*to.sizes, 0][1]})" if self.target is SQLITE else f"CAST({value} AS {to})", to.kind
            )
        postgresql = f"CAST({value} AS {'NUMERIC' if to.name == 'DECIMAL' else 'DOUBLE PRECISION'})"
        return self.choose(postgresql, f"CAST({value} AS DOUBLE)", f"CAST({value} AS REAL)", Kind.FRACTION)
