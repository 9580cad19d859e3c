"""The functions that are translated, by the source's name for them and the number of their arguments."""

from collections.abc import Callable

from sqlglot import exp

from pykettle.db.translation import dates
from pykettle.db.translation.dialects import DB2, MSSQL, MYSQL, NUMBERS, ORACLE, POSTGRESQL, SQLITE, Dialect, Kind
from pykettle.db.translation.operators import OperatorWriter
from pykettle.db.translation.writer import Sql, common_kind

Rule = Callable[..., Sql]  # takes the writer and the arguments
_RULES: dict[tuple[str, Dialect], Rule] = {}
_ALL = (DB2, MSSQL, MYSQL, ORACLE, POSTGRESQL, SQLITE)
AGGREGATES = ("COUNT", "COUNT_BIG", "SUM", "MIN", "MAX", "AVG")
_ABBREVIATIONS = {"YEAR": "YY YYYY", "QUARTER": "QQ Q", "MONTH": "MM M", "WEEK": "WK WW", "DAY": "DD D", "HOUR": "HH"}
_ABBREVIATIONS |= {"MINUTE": "MI N", "SECOND": "SS S"}
_UNITS = {word: unit for unit, words in _ABBREVIATIONS.items() for word in (unit, *words.split())}
_TRUNCATIONS = {"YYYY": "year", "YEAR": "year", "YY": "year", "MM": "month", "MONTH": "month", "DD": "day"}
_NEVER_NEGATIVE = ("INSTR", "CHARINDEX", "LOCATE", "STRPOS", "POSSTR", "LEN", "LENGTH", "CHAR_LENGTH")


class FunctionWriter(OperatorWriter):
    def anonymous_sql(self, expression: exp.Anonymous) -> Sql:
        name, arguments = expression.name.upper(), expression.expressions
        calls = [f"{name}/{len(arguments)}"] + [f"{name}/*"] * (len(arguments) > 1)
        if not (rule := next(filter(None, (_RULES.get((call, self.source)) for call in calls)), None)):
            self.refuse(expression)
        return rule(self, *arguments)

    def distinct_sql(self, expression: exp.Distinct) -> Sql:
        values = list(map(self.sql, expression.expressions))
        return Sql(f"DISTINCT {', '.join(values)}".strip(), common_kind(*values))


def rule(calls: str, *sources: Dialect) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        _RULES.update({(call, source): function for call in calls.split() for source in sources or _ALL})
        return function

    return register


def _written_as(calls: str, kind: Kind | None, *sources: Dialect, sql: str, mysql: str = "", sqlite: str = "") -> None:
    """Without a kind, the result has that of the first argument."""

    @rule(calls, *sources)
    def write(w: FunctionWriter, *nodes: exp.Expr) -> Sql:
        values = list(map(w.sql, nodes))
        return Sql(w.choose(sql, mysql or sql, sqlite or sql).format(*values), kind or values[0].kind)


def _call(node: exp.Expr) -> exp.Expr:
    return node.parent or node


# Aggregates and windows

_written_as("COUNT/1 COUNT_BIG/1", Kind.WHOLE, sql="COUNT({0})")
_written_as("ROW_NUMBER/0 ROWNUMBER/0", Kind.WHOLE, sql="ROW_NUMBER()")
for _name in ("RANK", "DENSE_RANK"):
    _written_as(f"{_name}/0", Kind.WHOLE, sql=f"{_name}()")
for _name in ("SUM", "MIN", "MAX", "ABS", "LAG", "LEAD"):
    _written_as(f"{_name}/1", None, sql=f"{_name}({{0}})")
for _name in ("LAG", "LEAD"):
    _written_as(f"{_name}/2", None, sql=f"{_name}({{0}}, {{1}})")


@rule("AVG/1")
def _average(w: FunctionWriter, node: exp.Expr) -> Sql:
    value = w.sql(node)
    if w.source in (MSSQL, DB2) and value.kind is not Kind.FRACTION:  # that of whole numbers is whole
        if value.kind is None or isinstance(_call(node).parent, exp.Window):
            w.undecided(_call(node))
        return w.truncated(f"AVG({value})")
    return Sql(f"AVG({value})", Kind.FRACTION)


# Nulls and choices


@rule("COALESCE/*")
@rule("NVL/2", ORACLE, DB2)
@rule("VALUE/*", DB2)
@rule("IFNULL/2", MYSQL, SQLITE, DB2)
@rule("ISNULL/2", MSSQL)
def _coalesce(w: FunctionWriter, *nodes: exp.Expr) -> Sql:
    values = list(map(w.sql, nodes))
    kind = common_kind(*values)
    if Kind.TEXT in (value.kind for value in values) and kind in NUMBERS:
        if values[0].kind is not Kind.TEXT:
            w.refuse(_call(nodes[0]), "on both numbers and text")
        return Sql(f"COALESCE({', '.join(map(w.text, nodes))})", Kind.TEXT)
    return Sql(f"COALESCE({', '.join(w.converted(node, kind) for node in nodes)})", kind)


_written_as("NULLIF/2", None, sql="NULLIF({0}, {1})")


def _case(w: FunctionWriter, conditions: list[str], results: list[exp.Expr]) -> Sql:
    values = list(map(w.sql, results))
    branches = (f"WHEN {condition} THEN {value}" for condition, value in zip(conditions, values, strict=False))
    otherwise = f" ELSE {values[-1]}" if len(values) > len(conditions) else ""
    return Sql(f"CASE {' '.join(branches)}{otherwise} END", common_kind(*values))


@rule("IIF/3", MSSQL, SQLITE)
@rule("IF/3", MYSQL)
def _if(w: FunctionWriter, condition: exp.Expr, *results: exp.Expr) -> Sql:
    return _case(w, [w.sql(condition)], list(results))


@rule("NVL2/3", ORACLE, DB2)
def _if_not_null(w: FunctionWriter, node: exp.Expr, *results: exp.Expr) -> Sql:
    return _case(w, [f"({w.sql(node)}) IS NOT NULL"], list(results))


@rule("DECODE/*", ORACLE, DB2)
def _decode(w: FunctionWriter, node: exp.Expr, *rest: exp.Expr) -> Sql:
    """Null matches null."""
    equals = w.choose("IS NOT DISTINCT FROM", "<=>", "IS")
    conditions = [f"({pair[0]}) {equals} ({pair[1]})" for pair in (w.comparable(node, each) for each in rest[:-1:2])]
    return _case(w, conditions, [*rest[1::2], *rest[len(rest) // 2 * 2 :]])


# Numbers

_written_as("FLOOR/1", None, sql="FLOOR({0})")
_written_as("CEIL/1 CEILING/1", None, sql="CEILING({0})")
_written_as("SIGN/1", None, sql="SIGN({0})")
_written_as("SQRT/1", Kind.FRACTION, sql="SQRT({0})")
_written_as("POWER/2", Kind.FRACTION, MYSQL, ORACLE, POSTGRESQL, SQLITE, sql="POWER({0}, {1})")
_written_as("TO_NUMBER/1", Kind.FRACTION, ORACLE, sql="CAST({0} AS NUMERIC)", mysql="CAST({0} AS DECIMAL(65, 20))")
rule("MOD/2", DB2, MYSQL, ORACLE, POSTGRESQL)(lambda w, left, right: w.remainder(w.sql(left), w.sql(right)))
rule("INT/1 INTEGER/1 BIGINT/1 SMALLINT/1", DB2)(lambda w, node: w.cast(node, exp.DataType.build("BIGINT")))


@rule("ROUND/1 ROUND/2")
def _round(w: FunctionWriter, node: exp.Expr, digits: exp.Expr | None = None) -> Sql:
    count = w.whole(digits) if digits else 0
    if count is None or w.sql(node).kind is Kind.DATE:
        w.refuse(_call(node))
    return w.rounded(w.sql(node), str(count))


@rule("TRUNC/1 TRUNC/2", ORACLE, DB2, POSTGRESQL)
def _truncate(w: FunctionWriter, node: exp.Expr, unit: exp.Expr | None = None) -> Sql:
    if (kind := w.sql(node).kind) is None:
        w.undecided(_call(node))
    if kind in NUMBERS and not unit:
        return w.truncated(w.sql(node))
    if kind is not Kind.DATE or not (start := _TRUNCATIONS.get((w.value(unit) or "").upper() if unit else "DD")):
        w.refuse(_call(node))
    return w.start_of(w.sql(node), start)


# Text


def _on_text(calls: str, function: str) -> None:
    rule(calls)(lambda w, node: w.never_empty(f"{function}({w.text(node)})"))


for _name in ("TRIM", "LTRIM", "RTRIM", "UPPER", "LOWER"):
    _on_text(f"{_name}/1", _name)
_written_as(
    "CHR/1", Kind.TEXT, ORACLE, DB2, POSTGRESQL, sql="CHR({0})", mysql="CHAR({0} USING utf8mb4)", sqlite="CHAR({0})"
)
_written_as("CHAR/1", Kind.TEXT, MSSQL, SQLITE, sql="CHR({0})", mysql="CHAR({0} USING utf8mb4)", sqlite="CHAR({0})")
rule("TO_CHAR/1", ORACLE)(lambda w, node: w.text(node))
rule("CONCAT/*", MYSQL, DB2)(lambda w, *nodes: w.joined(list(nodes), skip_nulls=False))
rule("CONCAT/*", MSSQL, ORACLE, POSTGRESQL)(lambda w, *nodes: w.joined(list(nodes), skip_nulls=True))


def _characters(w: FunctionWriter, text: str) -> Sql:
    return w.choose(f"LENGTH({text})", f"CHAR_LENGTH({text})", f"LENGTH({text})", Kind.WHOLE)


rule("CHAR_LENGTH/1", MYSQL, POSTGRESQL)(lambda w, node: _characters(w, w.text(node)))
rule("LENGTH/1", ORACLE, POSTGRESQL, SQLITE)(lambda w, node: _characters(w, w.text(node)))
rule("LEN/1", MSSQL)(lambda w, node: _characters(w, f"RTRIM({w.text(node)})"))


@rule("LENGTH/1", MYSQL, DB2)
def _bytes(w: FunctionWriter, node: exp.Expr) -> Sql:
    text = w.text(node)
    return w.choose(f"OCTET_LENGTH({text})", f"LENGTH({text})", f"LENGTH(CAST({text} AS BLOB))", Kind.WHOLE)


@rule("REPLACE/3")
def _replace(w: FunctionWriter, node: exp.Expr, *parts: exp.Expr) -> Sql:
    old, new = (f"COALESCE({text}, '')" if w.source is ORACLE else text for text in map(w.text, parts))
    return w.never_empty(f"REPLACE({w.text(node)}, {old}, {new})")


def _at_least(w: FunctionWriter, least: int, node: exp.Expr) -> str:
    """Servers differ on positions before the first and on negative lengths, so those must be out of the question."""

    def smallest(node: exp.Expr) -> int | None:
        if isinstance(node, exp.Add) and None not in (terms := [smallest(node.left), smallest(node.right)]):
            return sum(filter(None, terms))
        return 0 if isinstance(node, exp.Anonymous) and node.name.upper() in _NEVER_NEGATIVE else w.whole(node)

    if (found := smallest(node)) is None or found < least:
        w.refuse(_call(node), f"with an argument that may be below {least}")
    return w.sql(node)


@rule("SUBSTR/2 SUBSTR/3 SUBSTRING/2 SUBSTRING/3")
def _substring(w: FunctionWriter, node: exp.Expr, start: exp.Expr, length: exp.Expr | None = None) -> Sql:
    first = "1" if w.source is ORACLE and w.whole(start) == 0 else _at_least(w, 1, start)
    return w.never_empty(f"SUBSTR({w.text(node)}, {first}{f', {_at_least(w, 0, length)}' if length else ''})")


@rule("LEFT/2", MSSQL, MYSQL, POSTGRESQL, DB2)
def _left(w: FunctionWriter, node: exp.Expr, length: exp.Expr) -> Sql:
    return Sql(f"SUBSTR({w.text(node)}, 1, {_at_least(w, 0, length)})", Kind.TEXT)


@rule("RIGHT/2", MSSQL, MYSQL, POSTGRESQL, DB2)
def _right(w: FunctionWriter, node: exp.Expr, length: exp.Expr) -> Sql:
    text, count = w.text(node), _at_least(w, 1, length)
    return Sql(f"SUBSTR({text}, -({count}))" if w.target is SQLITE else f"RIGHT({text}, {count})", Kind.TEXT)


@rule("INSTR/2", ORACLE, MYSQL, SQLITE, DB2)
@rule("STRPOS/2", POSTGRESQL)
@rule("POSSTR/2", DB2)
def _position(w: FunctionWriter, node: exp.Expr, sought: exp.Expr) -> Sql:
    text, part = w.text(node), w.text(sought)
    if w.source in (MSSQL, MYSQL):
        text, part = Sql(f"LOWER({text})"), Sql(f"LOWER({part})")
    mysql = f"INSTR(CONVERT({text} USING utf8mb4) COLLATE utf8mb4_bin, {part})"
    return w.choose(f"STRPOS({text}, {part})", mysql, f"INSTR({text}, {part})", Kind.WHOLE)


rule("CHARINDEX/2 LOCATE/2", MSSQL, MYSQL, DB2)(lambda w, sought, node: _position(w, node, sought))

# Dates

rule("GETDATE/0 SYSDATETIME/0 NOW/0", MSSQL, POSTGRESQL)(lambda w: w.now())
rule("NOW/0 SYSDATE/0", MYSQL)(lambda w: w.now_in_seconds())
rule("CURDATE/0", MYSQL)(lambda w: w.day_of(w.now()))
rule("DATE/1", DB2, MYSQL, POSTGRESQL)(lambda w, node: w.day_of(w.date(node)))
rule("TIMESTAMP/1", DB2, MYSQL)(lambda w, node: w.date(node))
rule("DATEPART/2", MSSQL)(lambda w, unit, node: w.part(node, _UNITS.get(unit.name.upper(), "")))
rule("DATE_FORMAT/2", MYSQL)(lambda w, node, mask: w.formatted(w.date(node), w.mask(mask, dates.MYSQL_MASK_WORDS)))
rule("STR_TO_DATE/2", MYSQL)(lambda w, node, mask: w.parsed(node, w.mask(mask, dates.MYSQL_MASK_WORDS)))
rule("STRFTIME/2", SQLITE)(lambda w, mask, node: w.formatted(w.date(node), w.mask(mask, dates.SQLITE_MASK_WORDS)))
rule("DATE_ADD/2", MYSQL)(lambda w, node, interval: w.add_sql(exp.Add(this=node.copy(), expression=interval.copy())))
rule("DATE_SUB/2", MYSQL)(lambda w, node, interval: w.add_sql(exp.Sub(this=node.copy(), expression=interval.copy())))


@rule("YEAR/1 MONTH/1 DAY/1 HOUR/1 MINUTE/1 SECOND/1", MSSQL, MYSQL, DB2)
def _part(w: FunctionWriter, node: exp.Expr) -> Sql:
    return w.part(node, _call(node).name.upper())


@rule("TO_CHAR/2 VARCHAR_FORMAT/2", ORACLE, DB2, POSTGRESQL)
def _format(w: FunctionWriter, node: exp.Expr, mask: exp.Expr) -> Sql:
    return w.formatted(w.date(node), w.mask(mask, dates.MASK_WORDS))


@rule("TO_DATE/2 TO_TIMESTAMP/2 TIMESTAMP_FORMAT/2", ORACLE, DB2, POSTGRESQL)
def _parse(w: FunctionWriter, node: exp.Expr, mask: exp.Expr) -> Sql:
    date = w.parsed(node, w.mask(mask, dates.MASK_WORDS))
    return w.day_of(date) if w.source is POSTGRESQL and _call(node).name.upper() == "TO_DATE" else date


@rule("DATEADD/3", MSSQL)
def _add(w: FunctionWriter, unit: exp.Expr, amount: exp.Expr, node: exp.Expr) -> Sql:
    whole = w.sql(amount)
    return w.later(node, whole if whole.kind is Kind.WHOLE else w.truncated(whole), _UNITS.get(unit.name.upper(), ""))


@rule("DATEDIFF/2", MYSQL)
def _days(w: FunctionWriter, later: exp.Expr, earlier: exp.Expr) -> Sql:
    return w.truncated(w.days_between(w.day_of(w.date(later)), w.day_of(w.date(earlier))))


@rule("DATEDIFF/3", MSSQL)
def _boundaries(w: FunctionWriter, unit: exp.Expr, earlier: exp.Expr, later: exp.Expr) -> Sql:
    """Counts the starts of days, months or years between the two."""

    def passed(unit: str) -> str:
        return f"({w.part(later, unit)} - {w.part(earlier, unit)})"

    if (name := _UNITS.get(unit.name.upper())) not in ("DAY", "MONTH", "YEAR"):
        w.refuse(_call(unit))
    if name == "DAY":
        return _days(w, later, earlier)
    return Sql(passed("YEAR") if name == "YEAR" else f"({passed('YEAR')} * 12 + {passed('MONTH')})", Kind.WHOLE)
