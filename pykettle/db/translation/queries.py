"""Queries: tables, order, and the many ways to ask for the first rows."""

from collections.abc import Iterator
from typing import Any

from sqlglot import exp

from pykettle.db.translation.dialects import DB2, MSSQL, MYSQL, ORACLE, POSTGRESQL, SQLITE, Kind
from pykettle.db.translation.functions import AGGREGATES, FunctionWriter
from pykettle.db.translation.templates import ResultColumn
from pykettle.db.translation.writer import Sql

_ALL_ROWS = str(2**63 - 1)
_HARMLESS_HINTS = ("NOLOCK", "READUNCOMMITTED", "READCOMMITTED", "TABLOCK", "ROWLOCK")
_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)


def _conditions(select: exp.Expr) -> list[exp.Expr]:
    """What WHERE joins by AND."""
    if not (where := select.args.get("where")):
        return []
    return list(where.this.flatten()) if isinstance(where.this, exp.And) else [where.this.unnest()]


class QueryWriter(FunctionWriter):
    is_recursive = False

    def hint_sql(self, expression: exp.Hint) -> str:
        return ""

    def table_sql(self, expression: exp.Table, sep: str = " AS ") -> str:
        for hint in expression.args.get("hints") or ():
            if any(each.name.upper() not in _HARMLESS_HINTS for each in hint.expressions):
                self.refuse(hint)
        if not isinstance(expression.this, exp.Identifier) or expression.alias_column_names or "@" in expression.name:
            self.refuse(expression)
        alias = self.sql(expression, "alias")
        if self.is_dummy(expression):
            return f"(SELECT 'X' AS dummy) AS {alias or 'pykettle_dual'}"
        return self.table_name(expression) + (alias and f" AS {alias}")

    def tablealias_sql(self, expression: exp.TableAlias) -> str:
        columns = ", ".join(map(self.sql, expression.columns))
        return self.sql(expression.this) + (columns and f"({columns})")

    def subquery_sql(self, expression: exp.Subquery, sep: str = " AS ") -> Sql:
        query, alias = self.sql(expression.this), self.sql(expression, "alias")
        if isinstance(expression.parent, exp.SetOperation) and self.target is SQLITE:
            return Sql(f"SELECT * FROM ({query})")
        if isinstance(expression.parent, exp.From | exp.Join):
            if self.target is MYSQL and expression.this.args.get("order") and not self._limit(expression.this):
                query += f" LIMIT {_ALL_ROWS}"  # or MariaDB ignores the order
            alias = alias or f"pykettle_{len(self._written)}"
        selected = expression.this.selects if isinstance(expression.this, exp.Query) else []
        kind = self.sql(selected[0].unalias()).kind if len(selected) == 1 else None
        return Sql(f"({query}){alias and f' AS {alias}'}", kind)

    def join_sql(self, expression: exp.Join, join_op: str | None = None) -> str:
        if expression.kind not in ("", "INNER", "OUTER", "CROSS") or (
            expression.side == "FULL" and self.target is MYSQL
        ):
            self.refuse(expression)
        return super().join_sql(expression)

    def with_sql(self, expression: exp.With) -> str:
        """Oracle, DB2 and SQL Server do without the word RECURSIVE."""
        tables = ((cte.alias, table) for cte in expression.expressions for table in cte.find_all(exp.Table))
        implied = self.source not in (POSTGRESQL, MYSQL) and any(
            table.name.lower() == name.lower() and not table.db for name, table in tables
        )
        self.is_recursive |= (recursive := implied or bool(expression.args.get("recursive")))
        return f"WITH {'RECURSIVE ' * recursive}{', '.join(map(self.sql, expression.expressions))}"

    # The clauses of a query

    def select_sql(self, expression: exp.Select) -> str:
        if expression.args.get("limit") and isinstance(expression.parent, exp.SetOperation):
            self.refuse(expression, "as a part of a UNION")
        head = ["SELECT", self.sql(expression, "distinct"), ", ".join(map(self.sql, expression.expressions))]
        source = self.sql(expression, "from_") + "".join(map(self.sql, expression.args.get("joins") or ()))
        rest = (self.sql(expression, part) for part in ("group", "having"))
        return self._query(expression, *head, source, self._where(expression), *rest)

    def union_sql(self, expression: exp.SetOperation) -> str:
        if isinstance(left := expression.this, exp.SetOperation) and "intersect" in {left.key} ^ {expression.key}:
            self.refuse(expression, "without brackets")  # servers differ in which goes first
        operator = expression.key.upper() + ("" if expression.args.get("distinct") else " ALL")
        return self._query(expression, self.sql(left), operator, self.sql(expression.expression))

    except_sql = intersect_sql = union_sql

    def _query(self, query: exp.Expr, *body: str) -> str:
        parts = self.sql(query, "with_"), *body, self.sql(query, "order"), self._limit(query)
        return " ".join(part.strip() for part in parts if part)

    def _limit(self, query: exp.Expr) -> str:
        """The offset is written first if it came first, since either may be a ?."""
        limit, offset = query.args.get("limit"), query.args.get("offset")
        if isinstance(limit, exp.Fetch):
            count = self.sql(limit, "count") or "1"
        else:
            count = self.sql(limit.expression) if limit else self._rownum_limit(query)
        if not offset:
            return count and f"LIMIT {count}"
        skipped, count = self.sql(offset.expression), count or _ALL_ROWS
        if isinstance(limit, exp.Limit):
            return f"LIMIT {count} OFFSET {skipped}"
        return f"OFFSET {skipped} LIMIT {count}" if self.target is POSTGRESQL else f"LIMIT {skipped}, {count}"

    def ordered_sql(self, expression: exp.Ordered) -> str:
        node, descends = expression.this, bool(expression.args.get("desc"))
        text, nulls_first = f"{self.sql(node)}{' DESC' * descends}", bool(expression.args.get("nulls_first"))
        query: Any = expression.parent and expression.parent.parent
        if not isinstance(query, exp.Query | exp.Window) or nulls_first == (self.target.nulls_first != descends):
            return text
        if any(isinstance(each, _COMPARISONS) and each.this == node for each in _conditions(query)):
            return text  # it is never null, and so an index can give the order
        if self.target is not MYSQL:
            return f"{text} NULLS {'FIRST' if nulls_first else 'LAST'}"
        if isinstance(query, exp.Query):
            selected = query.selects
            if position := self.whole(node):
                if any(each.is_star for each in selected[:position]) or position > len(selected):
                    self.refuse(expression, "after *")
                node = selected[position - 1]
            elif isinstance(node, exp.Column) and not node.table:
                node = next((each for each in selected if each.alias.lower() == node.name.lower()), node)
            node = node.unalias() if isinstance(query, exp.Select) else exp.column(node.alias_or_name)
        return f"({self.sql(node)}) IS {'NOT ' * nulls_first}NULL, {text}"

    # Oracle's ROWNUM counts the rows that WHERE has let through, before they are grouped or sorted.

    def _is_rownum(self, node: exp.Expr) -> bool:
        return self.source is ORACLE and isinstance(node, exp.Column) and node.name.upper() == "ROWNUM"

    def _require_plain(self, select: exp.Expr, node: exp.Expr) -> None:
        calls = (call for each in select.expressions for call in each.find_all(exp.Anonymous, exp.Window))
        gathers = any(isinstance(call, exp.Window) or call.name.upper() in AGGREGATES for call in calls)
        if gathers or any(select.args.get(part) for part in ("order", "group", "distinct", "limit", "offset")):
            self.refuse(node, "in a query that groups or sorts")

    def _rownum_conditions(self, select: exp.Expr) -> list[exp.Expr]:
        limits: Iterator[exp.Expr] = (
            each for each in _conditions(select) if isinstance(each, exp.LT | exp.LTE | exp.EQ)
        )
        return [each for each in limits if self._is_rownum(each.this)][:1]

    def _where(self, select: exp.Select) -> str:
        if not (limits := self._rownum_conditions(select)):
            return self.sql(select, "where")
        others = " AND ".join(f"({self.sql(each)})" for each in _conditions(select) if each is not limits[0])
        return others and f"WHERE {others}"

    def _rownum_limit(self, select: exp.Expr) -> str:
        for condition in self._rownum_conditions(select):
            self._require_plain(select, condition)
            if isinstance(select.parent, exp.SetOperation):
                self.refuse(condition, "in a part of a UNION")
            if isinstance(condition, exp.LTE) and not condition.expression.find(exp.Neg, exp.Sub):
                return self.sql(condition.expression)
            if (bound := self.whole(condition.expression)) is None:
                self.refuse(condition)
            return str(max(bound - 1, 0) if isinstance(condition, exp.LT) else int(bound == 1))
        return ""

    def column_sql(self, expression: exp.Column) -> Sql:
        if not self._is_rownum(expression):
            return super().column_sql(expression)
        select = expression.find_ancestor(exp.Select, exp.Where, exp.Join)
        if not isinstance(select, exp.Select):
            self.refuse(expression.parent or expression)
        self._require_plain(select, expression)
        return Sql("ROW_NUMBER() OVER ()", Kind.WHOLE)

    # The result

    def result_columns(self, query: exp.Query) -> list[ResultColumn]:
        """Those that stand before the first * or after the last."""
        selected = query.selects
        stars = [at for at, node in enumerate(selected) if node.is_star] or [len(selected)]
        positions = [*range(stars[0]), *range(stars[-1] + 1 - len(selected), 0)]
        return [
            ResultColumn(at, self._result_name(selected[at], at), self.sql(selected[at].unalias()).kind is Kind.DATE)
            for at in positions
        ]

    def _result_name(self, node: exp.Expr, position: int) -> str:
        name = node.args.get("alias") or (node.this if isinstance(node, exp.Column) else None)
        if isinstance(name, exp.Identifier):
            folded = name.name.upper() if self.source.has_upper_names else name.name.lower()
            return folded if self.source.has_exact_names and not name.quoted else name.name
        if self.source is POSTGRESQL:
            return node.name.lower() if isinstance(node, exp.Anonymous) else "?column?"
        if self.source in (DB2, MSSQL):
            return "" if position < 0 else str(position + 1) if self.source is DB2 else f"Field{position + 2}"
        for literal in node.find_all(exp.Literal):
            self.value(literal)
        text = node.sql(self.source.name, comments=False, normalize_functions=False)
        return text.upper().replace(" ", "") if self.source is ORACLE else text
