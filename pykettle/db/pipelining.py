"""Sending statements without waiting for each one's reply."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from pykettle.db.session import Statement

CHANGE = re.compile(r"\s*(INSERT|UPDATE|DELETE|REPLACE|MERGE)\b", re.IGNORECASE)
_FEWEST = 4


def runs(
    statements: list[Statement], fits: Callable[[str], object], most: int
) -> Iterator[tuple[bool, list[Statement]]]:
    """The statements in order, in runs that either can go together or must go one by one."""
    for together, alike in groupby(statements, lambda statement: bool(fits(statement.sql))):
        run = list(alike)
        for start in range(0, len(run), most):
            yield together and len(run) >= _FEWEST, run[start : start + most]


def unterminated(sql: str) -> str:
    return sql.rstrip("; \t\r\n")
