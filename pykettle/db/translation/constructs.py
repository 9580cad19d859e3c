"""The list of what is translated: sqlglot's nodes, each with the parts that it may have. The rest is refused."""

import re

from sqlglot import exp

from pykettle.db.translation.dialects import Dialect, Untranslatable

_PARTS = {
    # Statements
    "Select": "expressions from_ joins where group having order limit offset distinct with_ hint",
    "Union Except Intersect": "this expression distinct order limit offset with_",
    "Insert": "this expression with_ hint",
    "Update": "this expressions where hint",
    "Delete": "this where tables hint",
    "TruncateTable": "expressions",
    "Create": "this kind exists expression unique properties",
    "Drop": "this tables kind exists",
    "Alter": "this kind actions",
    # Clauses
    "From Where Having": "this",
    "Group Order Tuple Distinct Hint WithTableHint": "expressions",
    "Values": "expressions",
    "Join": "this on side kind using",
    "Table": "this db catalog alias hints",
    "TableAlias": "this columns",
    "Subquery CTE Alias": "this alias",
    "With": "expressions recursive",
    "Ordered": "this desc nulls_first",
    "Limit": "expression limit_options",
    "Fetch": "direction count limit_options",
    "LimitOptions": "rows",
    "Offset": "expression",
    "Window": "this partition_by order spec over",
    "WindowSpec": "kind start start_side end end_side",
    # Definitions
    "Schema": "this expressions",
    "ColumnDef": "this kind constraints",
    "ColumnConstraint": "this kind",
    "Constraint": "this expressions",
    "NotNullColumnConstraint": "allow_null",
    "DefaultColumnConstraint UniqueColumnConstraint": "this",
    "PrimaryKeyColumnConstraint": "include",
    "AutoIncrementColumnConstraint": "",
    "Properties": "expressions",  # MySQL's table options, which are left out
    "EngineProperty CharacterSetProperty SchemaCommentProperty": "this default",
    "GeneratedAsIdentityColumnConstraint": "this start increment",
    "PrimaryKey": "expressions include",
    "Index": "this table params",
    "IndexParameters": "columns",
    "DataType": "this expressions nested",
    "DataTypeParam": "this expression",
    # Values
    "Column": "this table db",
    "Identifier": "this quoted",
    "Literal": "this is_string",
    "National ByteString Boolean Var Paren Not Neg Exists": "this",
    "Null Star CurrentDate": "",
    "CurrentTimestamp": "sysdate",
    "And Or EQ NEQ GT GTE LT LTE Add Sub Mul IntDiv Escape Extract": "this expression",
    "Is Like ILike": "this expression negate",
    "Div": "this expression typed safe",
    "DPipe Mod": "this expression safe",
    "Between": "this low high",
    "In": "this expressions query",
    "Case": "this ifs default",
    "If": "this true",
    "Cast": "this to",
    "Convert": "this expression style",
    "Interval": "this unit",
    "Anonymous": "this expressions",
}
_ALLOWED = {getattr(exp, name): set(parts.split()) for names, parts in _PARTS.items() for name in names.split()}
_LONGEST_SHOWN = 60


def require_listed(statement: exp.Expr, source: Dialect) -> None:
    for node in statement.walk(prune=lambda node: isinstance(node, exp.Hint)):
        if type(node) not in _ALLOWED:
            raise Untranslatable(shown(node, source))
        for name, part in node.args.items():
            if part and name not in _ALLOWED[type(node)]:
                first = part[0] if isinstance(part, list) else part
                word = name.replace("_", " ").strip().upper()
                raise Untranslatable(shown(first, source) if isinstance(first, exp.Expr) else word)


def shown(node: exp.Expr, source: Dialect) -> str:
    text = node.sql("" if source.name == "db2" else source.name, comments=False, normalize_functions=False).strip()
    text = re.sub(r'["`[]\0\?\d+["`\]]', "?", text) or node.key.upper()
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]} ..."
