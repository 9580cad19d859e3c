"""Trimming, and the rules by which a cell of text means no value."""

import polars as pl

from pykettle.values.columns import only
from pykettle.values.conventions import conventions
from pykettle.values.problems import FEW_ROWS
from pykettle.values.types import Trim, Type

# Java's Character.isWhitespace, which leaves out the no-break spaces.
WHITESPACE = " \t\n\v\f\r\x1c\x1d\x1e\x1f\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a"
WHITESPACE += "\u2028\u2029\u205f\u3000"


def trim_value(text: str, how: Trim, blanks: str = WHITESPACE) -> str:
    if how is Trim.NONE:
        return text
    return text.strip(blanks) if how is Trim.BOTH else text.lstrip(blanks) if how is Trim.LEFT else text.rstrip(blanks)


def trim(texts: pl.Series, how: Trim = Trim.BOTH, blanks: str = WHITESPACE) -> pl.Series:
    if how is Trim.NONE:
        return texts
    if len(texts) <= FEW_ROWS:
        return pl.Series([text and trim_value(text, how, blanks) for text in texts.to_list()], dtype=pl.String)
    if how is Trim.BOTH:
        return texts.str.strip_chars(blanks)
    return texts.str.strip_chars_start(blanks) if how is Trim.LEFT else texts.str.strip_chars_end(blanks)


def clean_cells(texts: pl.Series, type: Type, null_if: str, if_null: str, how: Trim) -> pl.Series:
    """What Kettle's convertDataFromString does before it converts. Here only plain spaces are trimmed."""
    switch = conventions().switch
    nothing = "" if type is Type.STRING else None
    if if_null:
        texts = texts.fill_null("")
        texts = texts.set((texts == "") | _says(texts, null_if), if_null)
    elif nothing == "" and conventions().empty_differs_from_null:
        texts = texts if switch("KETTLE_DO_NOT_NORMALIZE_NULL_STRING_TO_EMPTY") else texts.fill_null("")
    if null_if:
        texts = texts.set(_says(texts, null_if), nothing)
    elif not switch("KETTLE_DO_NOT_NORMALIZE_SPACES_ONLY_STRING_TO_EMPTY") or type in (Type.TIMESTAMP, Type.INET):
        texts = _without_blank_cells(texts, nothing)
    return trim(texts, how, " ")


def _says(texts: pl.Series, word: str) -> pl.Series:
    """Whether each text is this word in any case, with or without spaces after it."""
    matches = texts.str.strip_chars_end(" ").str.to_lowercase() == word.rstrip(" ").lower()
    return (matches & (texts.str.len_chars() >= len(word))).fill_null(False)


def _without_blank_cells(texts: pl.Series, nothing: str | None) -> pl.Series:
    if len(texts) <= FEW_ROWS:
        cells = [nothing if text and not text.strip(WHITESPACE) else text for text in texts.to_list()]
        return pl.Series(cells, dtype=pl.String)
    # Comparing is ten times as quick as stripping, and leaves only the texts that may start with a blank.
    doubtful = (texts < "!") | ((texts >= "\u1680") & (texts < "\u3001"))
    if not doubtful.any():
        return texts
    blank = only(texts, doubtful).str.strip_chars_start(WHITESPACE) == ""
    return texts.set(blank.fill_null(False), nothing) if blank.any() else texts
