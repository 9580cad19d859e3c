"""SQL as text: where its statements, comments and parameter marks are."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from pykettle.errors import KettleError
from pykettle.values import charsets

_COMMENT = r"--[^\r\n]*|/\*.*?(?:\*/|\Z)"


@cache
def _tokens(backslash_escapes: bool) -> re.Pattern[str]:
    """Kettle's view of a script. It knows no dollar quotes or backticks, and its users write around that."""
    quoted = r"{0}(?:[^{0}\\]+|\\[\\{0}]?)*+{0}?" if backslash_escapes else "{0}[^{0}]*{0}?"
    texts = "|".join(map(quoted.format, "'\""))
    return re.compile(f"{texts}|{_COMMENT}|;", re.DOTALL)


def read_file(path: Path) -> str:
    """A script in the run's encoding, with Unix line ends and without a byte order mark."""
    text = charsets.decode(path.read_bytes()).removeprefix("\ufeff")
    return "\n" + re.sub(r"\r\n?", "\n", text).removesuffix("\n")


def split(script: str, backslash_escapes: bool = True) -> list[str]:
    """A script's statements, without their comments."""
    statements, start = [], 0
    for token in _tokens(backslash_escapes).finditer(script):
        if token[0] == ";":
            statements.append(script[start : token.start()])
            start = token.end()
    statements.append(script[start:])
    return list(filter(None, (without_comments(each, backslash_escapes) for each in statements)))


def without_comments(sql: str, backslash_escapes: bool = True) -> str:
    """Hints, which start with /*+, stay."""

    def kept(token: re.Match[str]) -> str:
        return "" if token[0].startswith(("--", "/*")) and not token[0].startswith("/*+") else token[0]

    return (_tokens(backslash_escapes).sub(kept, sql) if "--" in sql or "/*" in sql else sql).strip()


@lru_cache(maxsize=256)
def around_marks(sql: str, opaque: str) -> tuple[str, ...]:
    """The text before, between and after the marks. `opaque` matches a server's strings, quoted names and comments."""
    pieces, start = [], 0
    for token in re.finditer(rf"{opaque}|\?", sql, re.DOTALL):
        if token[0] == "?":
            pieces.append(sql[start : token.start()])
            start = token.end()
    return (*pieces, sql[start:])


def fill(pieces: tuple[str, ...], values: Iterable[str]) -> str:
    """The statement with these texts for its marks."""
    return "".join(piece + value for piece, value in zip(pieces, [*values, ""], strict=True))


def require_values(pieces: tuple[str, ...], count: int) -> None:
    if len(pieces) - 1 != count:
        raise KettleError(f"the SQL has {len(pieces) - 1} parameter marks (?), but {count} values are given for them")
