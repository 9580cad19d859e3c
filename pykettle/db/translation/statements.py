"""Statements that change rows and tables, and the whole of a translation."""

from sqlglot import exp

from pykettle.db.translation.dialects import MYSQL, POSTGRESQL, SQLITE, Kind
from pykettle.db.translation.queries import QueryWriter
from pykettle.db.translation.templates import Template
from pykettle.db.translation.types import type_of
from pykettle.db.translation.writer import Sql

_STATEMENTS = (exp.Query, exp.Insert, exp.Update, exp.Delete, exp.TruncateTable, exp.Create, exp.Drop, exp.Alter)
_GENERATED = (exp.AutoIncrementColumnConstraint, exp.GeneratedAsIdentityColumnConstraint)
# After 1,000 turns MariaDB would end a recursion with a mere warning. MySQL skips the comment, and fails.
_NO_RECURSION_LIMIT = "/*M! SET STATEMENT max_recursive_iterations = 4294967295 FOR */ "


class StatementWriter(QueryWriter):
    def template(self) -> Template:
        if not isinstance(self.root, _STATEMENTS):
            self.refuse(self.root)
        text = self.sql(self.root)
        if isinstance(self.root, exp.Query):
            self.made.results = self.result_columns(self.root)
        return self.finished(_NO_RECURSION_LIMIT + text if self.is_recursive and self.target is MYSQL else text)

    # Rows

    def insert_sql(self, expression: exp.Insert) -> str:
        into, rows = expression.this, expression.expression
        table = into.this if isinstance(into, exp.Schema) else into
        names = ", ".join(map(self.sql, into.expressions))
        if isinstance(rows, exp.Values):
            columns = self.columns_of(table)
            kinds = [columns.get(name) for name in [each.name.lower() for each in into.expressions] or columns]
            source = "VALUES " + ", ".join(self._row(row.expressions, kinds) for row in rows.expressions)
        else:
            source = f"{self.sql(expression, 'with_')} {self.sql(rows.unnest() if rows else None)}".strip()
        return f"INSERT INTO {self.table_name(table)}{names and f' ({names})'} {source}"

    def _row(self, nodes: list[exp.Expr], kinds: list[Kind | None]) -> str:
        return f"({', '.join(map(self._stored, nodes, [*kinds, *[None] * len(nodes)]))})"

    def _stored(self, node: exp.Expr, kind: Kind | None) -> Sql:
        if kind is Kind.WHOLE and self.sql(node).kind is Kind.FRACTION and self.source is not SQLITE:
            return self.cast(node, exp.DataType.build("BIGINT"))
        return self.converted(node, kind) if kind in (Kind.DATE, Kind.BOOLEAN) else self.sql(node)

    def values_sql(self, expression: exp.Values, values_as_table: bool = True) -> str:
        self.refuse(expression, "as a table")

    def update_sql(self, expression: exp.Update) -> str:
        assignments, assigned = [], set[str]()
        for each in expression.expressions:
            if not (isinstance(each, exp.EQ) and isinstance(column := each.left, exp.Column)):
                self.refuse(each)
            read = {other.name.lower() for other in each.right.find_all(exp.Column)}
            if read & assigned and MYSQL in (self.source, self.target):  # which alone reads the new value
                self.refuse(each, "after a column that it reads was set")
            assigned.add(column.name.lower())
            assignments.append(f"{self.sql(column.this)} = {self._stored(each.right, self.kind_of_column(column))}")
        return f"UPDATE {self.sql(expression.this)} SET {', '.join(assignments)}{self.sql(expression, 'where')}"

    def delete_sql(self, expression: exp.Delete) -> str:
        """FROM may be left out."""
        tables = [*filter(None, [expression.this]), *(expression.args.get("tables") or ())]
        if len(tables) > 1:
            self.refuse(expression, "with a join")
        alias = f"{self.sql(tables[0], 'alias')} " if self.target is MYSQL and tables[0].alias else ""
        return f"DELETE {alias}FROM {self.sql(tables[0])}{self.sql(expression, 'where')}"

    def truncatetable_sql(self, expression: exp.TruncateTable) -> str:
        if len(expression.expressions) > 1:
            self.refuse(expression)
        return f"{'DELETE FROM' if self.target is SQLITE else 'TRUNCATE TABLE'} {self.sql(expression.expressions[0])}"

    # Tables

    def create_sql(self, expression: exp.Create) -> str:
        made, kind = expression.this, expression.kind
        unless_there = "IF NOT EXISTS " * bool(expression.args.get("exists"))
        if kind == "INDEX":
            columns = ", ".join(map(self.sql, made.args["params"].args["columns"]))
            index = f"{'UNIQUE ' * bool(expression.args.get('unique'))}INDEX {unless_there}{self.sql(made.this)}"
            return f"CREATE {index} ON {self.sql(made.args['table'])} ({columns})"
        if kind not in ("TABLE", "VIEW"):
            self.refuse(expression)
        table = self.table_name(made.this if isinstance(made, exp.Schema) else made)
        columns = ", ".join(map(self.sql, made.expressions))
        defined = [each for each in made.expressions if isinstance(each, exp.ColumnDef) and each.kind]
        if not (unless_there and self._catalog(table)):
            self.made.redefined[table] = {each.name.lower(): type_of(each.args["kind"], self).kind for each in defined}
        if unless_there:
            self.columns_of(made.this if isinstance(made, exp.Schema) else made)
        query = f" AS {self.sql(expression.expression.unnest())}" if expression.expression else ""
        return f"CREATE {kind} {unless_there}{table}{columns and f' ({columns})'}{query}"

    def drop_sql(self, expression: exp.Drop) -> str:
        tables = [*filter(None, [expression.this]), *(expression.args.get("tables") or ())]
        if expression.kind not in ("TABLE", "VIEW") or len(tables) > 1:
            self.refuse(expression)
        self.made.redefined[table := self.table_name(tables[0])] = {}
        return f"DROP {expression.kind} {'IF EXISTS ' * bool(expression.args.get('exists'))}{table}"

    def alter_sql(self, expression: exp.Alter) -> str:
        added = [column for action in expression.actions for column in action.expressions or [action]]
        if expression.kind != "TABLE" or len(added) > 1 or not isinstance(added[0], exp.ColumnDef):
            self.refuse(expression)
        self.made.redefined[table := self.table_name(expression.this)] = {}
        return f"ALTER TABLE {table} ADD COLUMN {self.sql(added[0])}"

    def columndef_sql(self, expression: exp.ColumnDef, sep: str = " ") -> str:
        if not expression.kind:
            self.refuse(expression, "without a type")
        type = type_of(expression.kind, self)
        rules = [each.args["kind"] for each in expression.constraints]
        declared = type.declared_on(self.target)
        is_key = any(isinstance(rule, exp.PrimaryKeyColumnConstraint) for rule in rules)
        is_row_id = self.source is SQLITE and is_key and declared == "INTEGER"
        if is_row_id or "SERIAL" in expression.kind.this.name or any(isinstance(rule, _GENERATED) for rule in rules):
            steps = (rule.args.get(part) for rule in rules for part in ("start", "increment"))
            if any(step and self.whole(step) != 1 for step in steps) or not (is_key or self.target is POSTGRESQL):
                self.refuse(expression, "as a generated key")
            declared = self.choose(
                f"{declared} GENERATED BY DEFAULT AS IDENTITY", f"{declared} AUTO_INCREMENT", "INTEGER"
            )
        written = [
            f"DEFAULT ({self._stored(rule.this.unnest(), type.kind)})"
            if isinstance(rule, exp.DefaultColumnConstraint)
            else self.sql(rule)
            for rule in rules
            if not isinstance(rule, _GENERATED)
        ]
        return " ".join([self.sql(expression.this), declared, *written])
