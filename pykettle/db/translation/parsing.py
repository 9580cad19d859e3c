"""sqlglot's parsers, made to leave every function call as it was written, and the DB2 dialect that sqlglot lacks."""

import logging
import re
from functools import cache
from itertools import count
from typing import Any, ClassVar

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.errors import SqlglotError
from sqlglot.parser import Parser

from pykettle.db.translation.dialects import DB2, MSSQL, Dialect, Undecided, Untranslatable

MARK = "\0?"  # starts the name that a ? is read as; its number follows
_DURATION = re.compile(r"(YEAR|MONTH|DAY|HOUR|MINUTE|SECOND)S?", re.IGNORECASE)
# How DB2 is to lock and to plan, which changes no result.
_DB2_ADVICE = re.compile(
    r"(?:\s(?:WITH\s+(?:UR|CS|RS|RR)|FOR\s+(?:READ|FETCH)\s+ONLY|OPTIMIZE\s+FOR\s+\d+\s+ROWS?|IMMEDIATE)\s*)+;?\s*\Z",
    re.IGNORECASE,
)
logging.getLogger("sqlglot").addHandler(logging.NullHandler())  # it warns of what is refused here anyway


class _DB2(sqlglot.Dialect):
    NULL_ORDERING = "nulls_are_large"

    class Tokenizer(sqlglot.Tokenizer):
        KEYWORDS: ClassVar[dict[str, TokenType]] = {
            **sqlglot.Tokenizer.KEYWORDS,
            "CURRENT DATE": TokenType.CURRENT_DATE,
            "CURRENT TIME": TokenType.CURRENT_TIME,
            "CURRENT TIMESTAMP": TokenType.CURRENT_TIMESTAMP,
            "MINUS": TokenType.EXCEPT,
            "VARGRAPHIC": TokenType.NVARCHAR,
        }

    class Parser(sqlglot.Parser):
        def _parse_unary(self) -> Any:
            """An operand may be a labelled duration, as in CURRENT DATE - 1 DAY, or be followed by CONCAT."""
            follows_sign = self._prev and self._prev.token_type in (TokenType.PLUS, TokenType.DASH)
            operand = super()._parse_unary()
            word = self._curr.text if self._curr and self._curr.token_type is not TokenType.IDENTIFIER else ""
            if operand and follows_sign and (unit := _DURATION.fullmatch(word)):
                self._advance()
                return exp.Interval(this=operand, unit=exp.var(unit[1]))
            if operand and self._match_text_seq("CONCAT"):
                return exp.DPipe(this=operand, expression=self._parse_unary())
            return operand


@cache
def _grammar(source: Dialect) -> tuple[sqlglot.Dialect, type[Parser]]:
    """sqlglot would rewrite calls into a form of its own, and lose what tells one server's function from another's."""
    dialect = _DB2() if source is DB2 else sqlglot.Dialect.get_or_raise(source.name)
    base = dialect.parser_class
    kept = ("CAST", "EXTRACT", "CONVERT") if source is MSSQL else ("CAST", "EXTRACT")
    tables = {
        "FUNCTIONS": {},
        "FUNCTION_PARSERS": {name: base.FUNCTION_PARSERS[name] for name in kept},
        "NO_PAREN_FUNCTION_PARSERS": {"CASE": base.NO_PAREN_FUNCTION_PARSERS["CASE"]},
        "TYPE_LITERAL_PARSERS": {},
    }
    return dialect, type(base.__name__, (base,), tables)


def parse(sql: str, source: Dialect) -> exp.Expr:
    dialect, parser = _grammar(source)
    if "\0" in sql:
        raise Untranslatable("the character 0x00")
    sql = _DB2_ADVICE.sub("", sql) if source is DB2 else sql
    try:
        tokens, numbers = dialect.tokenize(sql), count()
        for token in tokens:
            if token.token_type is TokenType.PLACEHOLDER:
                token.token_type, token.text = TokenType.IDENTIFIER, f"{MARK}{next(numbers)}"
        statements = [each for each in parser(dialect=dialect).parse(tokens, sql) if each]
    except SqlglotError as error:
        places = getattr(error, "errors", None)
        raise Undecided(f"the SQL near {places[0]['highlight']!r}" if places else "SQL that cannot be read") from None
    if len(statements) != 1:
        raise Untranslatable("several statements sent as one")
    return statements[0]
