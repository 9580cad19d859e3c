"""Java's regular expressions, over columns and single texts.

Polars runs whatever it can run with Java's result; the `regex` package takes the other patterns and rows.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import polars as pl

from pykettle.errors import Unsupported
from pykettle.values.columns import only
from pykettle.values.problems import BadValue, Problem, RowErrors, map_distinct
from pykettle.values.regex_dialects import V8, Inexpressible, Python, Rust, can_be_empty
from pykettle.values.regex_syntax import Anchor, Flag, Parser
from pykettle.values.text import by_value, mended

if TYPE_CHECKING:
    import regex

__all__ = ["Flag", "Pattern", "java_regex", "matches_each", "quote", "quote_replacement"]

_MARKS = r"[\x01-\x03]"
_LONGEST_MATCH = 2  # seconds of backtracking in one text


class Pattern:
    """Made by `java_regex`. Over columns, null gives null."""

    def __init__(self, pattern: str, flags: int) -> None:
        parsed = Parser(pattern, flags)
        self.pattern, self.group_count, self.names, self._tree = pattern, parsed.group_count, parsed.names, parsed.tree

    # Columns

    def matches(self, texts: pl.Series) -> pl.Series:
        """Whether the whole text matches."""
        return self._run(
            texts,
            lambda source: texts.str.contains(rf"\A{source}\z"),
            lambda text: bool(self.match(text)),
            pl.Boolean(),
        )

    def is_found(self, texts: pl.Series) -> pl.Series:
        """Whether some part of the text matches."""
        return self._run(texts, texts.str.contains, lambda text: bool(self.find(text)), pl.Boolean())

    def groups(self, texts: pl.Series) -> list[pl.Series]:
        """Each group's text, from the first group on, where the whole text matches."""
        names = [str(number + 1) for number in range(self.group_count)]

        def captured(text: str) -> dict[str, str | None]:
            return (
                dict(zip(names, found.groups(), strict=True)) if (found := self.match(text)) else dict.fromkeys(names)
            )

        if not names:
            return []
        dtype = pl.Struct(dict.fromkeys(names, pl.String))
        found = self._run(texts, lambda source: texts.str.extract_groups(rf"\A{source}\z"), captured, dtype)
        return found.struct.unnest().get_columns()

    def replace(self, texts: pl.Series, replacement: str, first: bool = False) -> pl.Series:
        """String.replaceAll or replaceFirst. As in Java, a faulty replacement fails only the texts that match."""
        try:
            parts = self._replacement(replacement)
        except BadValue as error:
            problem = Problem(str(error))
            RowErrors.check(self.is_found(texts), lambda row: problem)
            return texts

        def exact(text: str) -> str:
            return self.replace_in(text, replacement, first)

        template = "".join(part.replace("$", "$$") if isinstance(part, str) else f"${{{part}}}" for part in parts)
        if not first and self._has_empty_matches and any(isinstance(part, str) for part in parts):
            return self._replace_empty_too(texts, template, exact)
        replace = texts.str.replace if first else texts.str.replace_all
        return self._run(texts, lambda source: replace(source, template), exact, pl.String())

    def _replace_empty_too(self, texts: pl.Series, template: str, exact: Callable[[str], str]) -> pl.Series:
        """Polars skips an empty match that directly follows another match, so the matches are marked to add those."""
        if not self._rust or self._rust.has_anchors or re.search(_MARKS, template):
            return map_distinct(texts, exact, pl.String())
        marked = texts.str.replace_all(self._rust.source, f"\1${{0}}\2{template}\3")
        nothing = exact("").replace("$", "$$")
        marked = marked.str.replace_all(r"\x01[^\x02]+\x02([^\x03]*)\x03([^\x01]|\z)", f"${{1}}{nothing}${{2}}")
        return mended(marked.str.replace_all(r"\x01[^\x02]*\x02|\x03", ""), texts, texts.str.contains(_MARKS), exact)

    def replace_each(self, texts: pl.Series, replacements: pl.Series) -> pl.Series:
        """String.replaceAll with the replacement in each text's own row."""
        is_plain = not replacements.str.contains(r"[$\\]").any()
        if self._rust and not self._rust.doubts and not self._has_empty_matches and is_plain:
            replaced = pl.select(pl.lit(texts).str.replace_all(self._rust.source, pl.lit(replacements.fill_null(""))))
            return only(replaced.to_series(), replacements.is_not_null())
        return by_value(texts, replacements, self.replace, self.replace_in, pl.String())

    def split(self, texts: pl.Series) -> pl.Series:
        """String.split with a limit of -1, which keeps empty parts at the end: a column of lists."""
        dtype = pl.List(pl.String)
        if can_be_empty(self._tree):
            return map_distinct(texts, lambda text: self.split_text(text, -1), dtype)
        return self._run(
            texts,
            lambda source: pl.select(pl.lit(texts).str.split(source, literal=False)).to_series(),
            lambda text: self.split_text(text, -1),
            dtype,
        )

    # Single texts

    def match(self, text: str) -> "regex.Match[str] | None":
        """Matcher.matches: a match of the whole text."""
        return self._timed(self.python.fullmatch, text, 0)

    def find(self, text: str, start: int = 0) -> "regex.Match[str] | None":
        return self._timed(self.python.search, text, start)

    def find_all(self, text: str) -> Iterator["regex.Match[str]"]:
        start = 0
        while start <= len(text) and (found := self.find(text, start)):
            yield found
            start = found.end() + (not found[0])

    def replace_in(self, text: str, replacement: str, first: bool = False) -> str:
        pieces, done, parts = [], 0, None
        for found in self.find_all(text):
            parts = parts or self._replacement(replacement)
            pieces.append(text[done : found.start()])
            pieces += [part if isinstance(part, str) else found[part] or "" for part in parts]
            done = found.end()
            if first:
                break
        return "".join(pieces) + text[done:]

    def split_text(self, text: str, limit: int = 0) -> list[str]:
        """String.split: a limit of 0 drops the empty parts at the end."""
        parts: list[str] = []
        done = 0
        for found in self.find_all(text):
            if len(parts) == limit - 1:
                break
            if found.end():
                parts.append(text[done : found.start()])
                done = found.end()
        parts.append(text[done:])
        while limit == 0 and text and parts and not parts[-1]:
            parts.pop()
        return parts

    # Engines

    @cached_property
    def python(self) -> "regex.Pattern[str]":
        import regex

        return regex.compile(Python(self._tree).source, regex.VERSION1)

    def for_v8(self) -> dict[str, Any]:
        """As JSON: a RegExp's `source` and `flags`, its number for each of Java's `groups`, and Java's by `names`."""
        try:
            written = V8(self._tree)
        except Inexpressible as error:
            raise Unsupported(f"{error} in a script's regular expression") from None
        return {"source": written.source, "flags": "v", "groups": written.groups, "names": self.names}

    @cached_property
    def _rust(self) -> Rust | None:
        try:
            written = Rust(self._tree)
            pl.Series([""]).str.contains(rf"\A{written.source}\z")  # it has a limit of size
        except (Inexpressible, pl.exceptions.ComputeError):
            return None
        return written

    @cached_property
    def _has_empty_matches(self) -> bool:
        """Whether an empty match can follow another match."""
        starts_only = all(choice[:1] == [Anchor("A")] for choice in self._tree.choices)
        no_width = all(isinstance(node, Anchor) for choice in self._tree.choices for node in choice)
        return can_be_empty(self._tree) and not starts_only and not no_width

    def _run(
        self, texts: pl.Series, fast: Callable[[str], pl.Series], exact: Callable[[str], Any], dtype: pl.DataType
    ) -> pl.Series:
        if not self._rust:
            return map_distinct(texts, exact, dtype)
        result = fast(self._rust.source)
        if self._rust.doubts:
            return mended(result, texts, texts.str.contains("|".join(self._rust.doubts)), exact)
        return result

    def _timed(self, search: Callable[..., Any], text: str, start: int) -> Any:
        try:
            return search(text, start, timeout=_LONGEST_MATCH)
        except TimeoutError:
            raise BadValue(
                f"the regular expression {self.pattern!r} takes more than {_LONGEST_MATCH} seconds on {text[:80]!r}"
            ) from None

    def _replacement(self, replacement: str) -> list[str | int]:
        """Plain texts and the numbers of groups."""
        parts: list[str | int] = []
        for found in re.finditer(r"([^\\$]+)|\\(.)|\$([0-9]+)|\$\{(\w+)\}|.", replacement, re.DOTALL):
            if text := found[1] or found[2]:
                parts.append(text)
            elif (digits := found[3]) and int(digits[0]) <= self.group_count:
                size = 1
                while size < len(digits) and int(digits[: size + 1]) <= self.group_count:
                    size += 1
                parts += [int(digits[:size]), digits[size:]] if digits[size:] else [int(digits)]
            elif found[4] in self.names:
                parts.append(self.names[found[4]])
            else:
                cause = "ends in a backslash" if found[0] == "\\" else f"has {found[0]}, which names no group"
                raise BadValue(f"the replacement {replacement!r} {cause}; write \\{found[0][0]} for the sign itself")
        return parts


@lru_cache(maxsize=512)
def java_regex(pattern: str, flags: int = 0) -> Pattern:
    """Pattern.compile. Raises BadValue for a pattern that Java refuses."""
    return Pattern(pattern, int(flags))


def quote(text: str) -> str:
    """Pattern.quote."""
    return "\\Q" + text.replace("\\E", "\\E\\\\E\\Q") + "\\E"


def quote_replacement(text: str) -> str:
    return text.replace("\\", "\\\\").replace("$", "\\$")


def matches_each(texts: pl.Series, patterns: pl.Series) -> pl.Series:
    """Whether each text matches the pattern in its own row, or the only one."""
    return by_value(
        texts,
        patterns,
        lambda some, pattern: java_regex(pattern).matches(some),
        lambda text, pattern: bool(java_regex(pattern).match(text)),
        pl.Boolean(),
    )
