from collections.abc import Callable
from typing import Literal

import polars as pl

from pykettle.engine import setting, step
from pykettle.steps.strings.rewriting import Rewrite, RewritingStep
from pykettle.values import Batch, Field, Trim, escapes, text, trim
from pykettle.values.columns import once_each

_Operation = Callable[[pl.Series], pl.Series]


def _without(characters: str) -> _Operation:
    return lambda texts: texts.str.replace_many(list(characters), [""])


# Files have either a choice's code or its label.
_OPERATIONS: dict[str, _Operation] = {
    choice: operation
    for *choices, operation in (
        ("lower", text.lower),
        ("upper", text.upper),
        ("yes", "Y", text.init_cap),
        ("escapexml", "Escape XML", escapes.escape_xml),
        ("cdata", "Use CDATA", escapes.cdata),
        ("unescapexml", "Unescape XML", escapes.unescape_xml),
        ("escapesql", "Escape SQL", escapes.escape_sql),
        ("escapehtml", "Escape HTML", escapes.escape_html),
        ("unescapehtml", "Unescape HTML", escapes.unescape_html),
        ("digits_only", "only", text.digits_only),
        ("remove_digits", "remove", text.without_digits),
        ("cr", "carriage return (CR)", _without("\r")),
        ("lf", "line feed (LF)", _without("\n")),
        ("crlf", "carriage return  & line feed", _without("\r\n")),
        ("tab", "horizontal tab", _without("\t")),
        ("espace", "space", _without(" ")),
    )
    for choice in choices
}


class Operations(Rewrite):
    trim: Trim = setting("trim_type", inject="TRIM_TYPE")
    case: Literal["none", "lower", "upper"] = setting("lower_upper", inject="LOWER_UPPER")
    padding: Literal["none", "left", "right"] = setting("padding_type", inject="PADDING_TYPE")
    filler: str = setting("pad_char", variables=True, inject="PADDING_CHAR")
    padded_length: int = setting("pad_len", variables=True, inject="PADDING_LENGTH")
    init_cap: Literal["no", "yes", "Y"] = setting("init_cap", inject="INIT_CAP")
    escape: Literal[
        "none", "escapexml", "cdata", "unescapexml", "escapesql", "escapehtml", "unescapehtml",
        "Escape XML", "Use CDATA", "Unescape XML", "Escape SQL", "Escape HTML", "Unescape HTML",
    ] = setting("mask_xml", inject="ESCAPE")  # fmt: skip
    digits: Literal["none", "digits_only", "remove_digits", "only", "remove"] = setting("digits", inject="DIGITS")
    remove: Literal[
        "none", "cr", "lf", "crlf", "tab", "espace",
        "carriage return (CR)", "line feed (LF)", "carriage return  & line feed", "horizontal tab", "space",
    ] = setting("remove_special_characters", inject="REMOVE_SPECIAL_CHARACTERS")  # fmt: skip

    ignores = ("replace_string",)

    def rewritten_field(self, source: Field) -> Field:
        length = source.length if self.padding == "none" else max(source.length, self.padded_length)
        return source.converted.with_(length=length)

    def rewrite(self, texts: pl.Series, batch: Batch) -> pl.Series:
        return once_each(texts, self._operate)

    def _operate(self, texts: pl.Series) -> pl.Series:
        texts = _apply(trim(texts, self.trim), self.case)
        if self.padding != "none":
            padded = text.pad(texts, self.filler, self.padded_length, left=self.padding == "left")
            texts = padded.zip_with(texts.ne_missing(""), texts)
        return _apply(texts, self.init_cap, self.escape, self.digits, self.remove)


def _apply(texts: pl.Series, *choices: str) -> pl.Series:
    for choice in choices:
        if choice in _OPERATIONS:
            texts = _OPERATIONS[choice](texts)
    return texts


@step("StringOperations")
class StringOperations(RewritingStep):
    """Trims, changes case, pads, capitalises, escapes and removes characters, in that order."""

    error_code = "StringOperations001"

    lines: list[Operations] = setting("fields/field")
