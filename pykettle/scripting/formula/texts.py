"""Functions of text. Positions count from 1."""

import operator
import re
import unicodedata
from collections.abc import Callable
from functools import cache, reduce
from urllib.parse import quote, urljoin, urlsplit

import polars as pl

from pykettle.errors import Unsupported
from pykettle.scripting.formula.cells import Cells, Column, Kind, compute, pick, repeated, require
from pykettle.scripting.formula.conversions import formatted, locale_masks, to_string, to_text
from pykettle.scripting.formula.library import ANY, DOUBLE, INTEGER, LOGICAL, NUMBER, TEXT, function, special
from pykettle.scripting.formula.logic import flattened
from pykettle.values import BadValue, Type, charsets, map_distinct, text
from pykettle.values.blanks import WHITESPACE
from pykettle.values.locales import java_locale
from pykettle.values.regex import Flag, java_regex
from pykettle.values.text import by_value, length, map_rows, replace_found, substring

LONGEST_REPEAT = 2**24
CHOICE_FORMAT = "a choice format in the formula function MESSAGE"


def each_value(column: pl.Series, arguments: pl.Series, work: Callable[..., pl.Series], type: Type) -> pl.Series:
    """For an operation whose argument must be a constant, which it nearly always is."""

    def single(value: object, argument: object) -> object:
        return work(pl.Series([value], dtype=column.dtype), argument)[0]

    return by_value(column, arguments, work, single, type.dtype)


function("LEN", TEXT, gives=Kind.LONG)(length)
function("LOWER", TEXT, gives=Kind.TEXT)(text.lower)
function("UPPER", TEXT, gives=Kind.TEXT)(text.upper)
function("BEGINSWITH", TEXT, gives=Kind.LOGICAL)(lambda texts, part: texts.str.starts_with(part))
function("ENDSWITH", TEXT, gives=Kind.LOGICAL)(lambda texts, part: texts.str.ends_with(part))
function("CONTAINS", TEXT, gives=Kind.LOGICAL)(lambda texts, part: texts.str.contains(part, literal=True))
function("T", ANY)(lambda column: to_text(column) if column.kind.type is Type.STRING else Cells.constant(Kind.TEXT, ""))


@special("CONCATENATE")
def concatenate(first: Cells, *others: Cells) -> Cells:
    parts = [Cells.constant(Kind.TEXT, ""), *map(TEXT, flattened(first, *others))]
    return compute(lambda *columns: Column(Kind.TEXT, reduce(operator.add, (each.values for each in columns))), *parts)


def _counts(counts: pl.Series | None) -> pl.Series | int:
    if counts is None:
        return 1
    require(counts >= 0, "a number of characters is negative")
    return counts


def _starts(starts: pl.Series) -> pl.Series:
    require(starts >= 1, "a position is less than 1")
    return starts - 1


@function("LEFT", TEXT, INTEGER, gives=Kind.TEXT)
def left(texts: pl.Series, counts: pl.Series | None = None) -> pl.Series:
    return substring(texts, 0, _counts(counts))


@function("RIGHT", TEXT, INTEGER, gives=Kind.TEXT)
def right(texts: pl.Series, counts: pl.Series | None = None) -> pl.Series:
    return substring(texts, length(texts) - _counts(counts))


@function("MID", TEXT, INTEGER, gives=Kind.TEXT)
def middle(texts: pl.Series, starts: pl.Series, counts: pl.Series) -> pl.Series:
    return substring(texts, _starts(starts), starts - 1 + _counts(counts))


@function("REPLACE", TEXT, INTEGER, INTEGER, TEXT, gives=Kind.TEXT)
def replace(texts: pl.Series, starts: pl.Series, counts: pl.Series, new: pl.Series) -> pl.Series:
    return substring(texts, 0, _starts(starts)) + new + substring(texts, starts - 1 + _counts(counts))


@function("REPT", TEXT, INTEGER, gives=Kind.TEXT)
def repeat(texts: pl.Series, counts: pl.Series) -> pl.Series:
    require(length(texts) * _counts(counts) <= LONGEST_REPEAT, f"REPT would give more than {LONGEST_REPEAT} characters")
    return map_rows([texts, counts], operator.mul, pl.String())


@function("FIND", TEXT, TEXT, INTEGER, gives=Kind.LONG)
def find(sought: pl.Series, texts: pl.Series, starts: pl.Series | None = None) -> pl.Series:
    found = text.index_of(texts if starts is None else substring(texts, _starts(starts)), sought)
    require(found >= 0, "FIND does not find the text")
    return found + (1 if starts is None else starts)


@function("SEARCH", TEXT, TEXT, INTEGER, gives=Kind.LONG)
def search(sought: pl.Series, texts: pl.Series, starts: pl.Series | None = None) -> pl.Series:
    def before(some: pl.Series, wildcard: str) -> pl.Series:
        pattern = re.sub(r"[.{}()+\\]", r"\\\g<0>", wildcard).replace("?", ".").replace("*", ".*?")
        return java_regex(f"((?s:.*?))(?:{pattern})(?s:.*)", Flag.CASE_INSENSITIVE).groups(some)[0]

    found = each_value(texts if starts is None else substring(texts, _starts(starts)), sought, before, Type.STRING)
    require(found.is_not_null() | texts.is_null(), "SEARCH does not find the text")
    return length(found) + (1 if starts is None else starts)


@function("LIKE", TEXT, gives=Kind.LOGICAL)
def like(texts: pl.Series, patterns: pl.Series) -> pl.Series:
    def found(some: pl.Series, pattern: str) -> pl.Series:
        return java_regex(re.sub("[*%]", ".*", pattern)).is_found(some)

    return each_value(texts, patterns, found, Type.BOOLEAN)


@function("STRINGCOUNT", TEXT, gives=Kind.LONG)
def string_count(texts: pl.Series, sought: pl.Series) -> pl.Series:
    return texts.str.count_matches(sought, literal=True).cast(pl.Int64) * (sought != "").cast(pl.Int64)


@function("SUBSTITUTE", TEXT, TEXT, TEXT, INTEGER, gives=Kind.TEXT)
def substitute(texts: pl.Series, old: pl.Series, new: pl.Series, which: pl.Series | None = None) -> pl.Series:
    if which is None:
        replaced = texts.str.split(old).list.join(new)
        return replaced.zip_with(old.ne_missing(""), texts)
    require(which >= 1, "an occurrence is less than 1")
    return map_rows([texts, old, new, which], _substitute_one, pl.String())


def _substitute_one(whole: str, old: str, new: str, which: int) -> str:
    at = -1
    for _ in range(which):
        if not old or (at := whole.find(old, at + 1)) < 0:
            return whole
    return whole[:at] + new + whole[at + len(old) :]


@function("TRIM", TEXT, gives=Kind.TEXT)
def trim(texts: pl.Series) -> pl.Series:
    """Within the text, the first of several blanks stays."""
    return texts.str.strip_chars(WHITESPACE).str.replace_all(f"([{WHITESPACE}])[{WHITESPACE}]+", "${1}")


@function("PROPER", TEXT, gives=Kind.TEXT)
def proper(texts: pl.Series) -> pl.Series:
    """The other letters keep their case."""
    marked = texts.str.replace_all(r"(^|\P{L})(\p{Ll})", "${1}\uffff${2}")
    return replace_found(
        marked, r"\x{ffff}\p{Ll}", lambda found: found[1].title() if len(found[1].title()) == 1 else found[1]
    )


@special("EXACT")
def exact(a: Cells, b: Cells) -> Cells:
    """Texts that read as numbers are compared roughly, and without their signs."""
    a, b = TEXT(a), TEXT(b)
    close = compute(
        lambda x, y: Column(Kind.LOGICAL, (x.values.abs() - y.values.abs()).abs() < 5e-5), DOUBLE(a), DOUBLE(b)
    )
    same = compute(lambda x, y: Column(Kind.LOGICAL, x.values == y.values), a, b)
    return pick((close.present, close), (~close.present, same), failures=Cells(1))


@function("CODE UNICODE", TEXT, gives=Kind.LONG)
def code(texts: pl.Series) -> pl.Series:
    require(texts != "", "an empty text has no code")
    return map_distinct(texts.str.head(1), lambda char: int.from_bytes(char.encode("utf-16-be")[:2]), pl.Int64())


@function("UNICHAR", INTEGER, gives=Kind.TEXT)
def character(codes: pl.Series) -> pl.Series:
    return map_distinct(codes % 0x10000, lambda code: chr(code).encode(errors="replace").decode(), pl.String())


@function("CHAR", INTEGER, gives=Kind.TEXT)
def latin_character(codes: pl.Series) -> pl.Series:
    require(codes <= 255, "CHAR takes codes up to 255")
    return character(codes)


@function("CLEAN", TEXT, gives=Kind.TEXT)
def clean(texts: pl.Series, encodings: pl.Series | None = None) -> pl.Series:
    def encodable(some: pl.Series, encoding: str) -> pl.Series:
        codec = charsets.codec(encoding or "UTF-8")
        return replace_found(some, "[[:^ascii:]]", lambda char: char.encode(codec, "ignore").decode(codec))

    texts = texts if encodings is None else each_value(texts, encodings, encodable, Type.STRING)
    return texts.str.replace_all(r"[\p{Cc}\p{Cn}]", "")


@function("ASC", TEXT, gives=Kind.TEXT)
def half_width(texts: pl.Series) -> pl.Series:
    return texts.str.replace_many(_half_widths())


@cache
def _half_widths() -> dict[str, str]:
    kana = [chr(code) for code in range(0xFF66, 0xFF9E)]
    voiced = [letter + mark for letter in kana[0x10:0x1F] + kana[0x24:0x29] for mark in "ﾞﾟ"]
    table = {unicodedata.normalize("NFKC", half): half for half in kana + voiced}
    table |= {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
    table |= dict(zip("―‘’”、。「」゛゜・￥", "ｰ`'\"､｡｡｡ﾞﾟ･\\", strict=True))
    return {full: half for full, half in table.items() if len(full) == 1}


@function("URLENCODE", TEXT, gives=Kind.TEXT)
def url_encode(texts: pl.Series, encodings: pl.Series | None = None) -> pl.Series:
    def encoded(some: pl.Series, encoding: str) -> pl.Series:
        def escaped(char: str) -> str:
            return quote(charsets.encode(char, encoding), safe="")

        unsafe = r"[^a-zA-Z0-9.*_~!'()\-]"
        try:
            return replace_found(some, unsafe, escaped)
        except BadValue:
            return map_distinct(some, lambda whole: re.sub(unsafe, lambda found: escaped(found[0]), whole), pl.String())

    return encoded(texts, "UTF-8") if encodings is None else each_value(texts, encodings, encoded, Type.STRING)


@function("URLBUILDER", TEXT, gives=Kind.TEXT)
def url_builder(bases: pl.Series, paths: pl.Series, queries: pl.Series | None = None) -> pl.Series:
    """Given a query, libformula puts the path in its place."""

    def built(base: str, path: str) -> str:
        try:
            url = urlsplit(urljoin(base, path))
        except ValueError:
            url = urlsplit("")
        if not url.scheme or " " in base + path:
            raise BadValue(f"{base!r} and {path!r} make no URL")
        return (url if queries is None else url._replace(query=path)).geturl()

    return map_rows([bases, paths], built, pl.String())


@function("TEXT", ANY, TEXT, gives=Kind.TEXT)
def as_text(column: Column, masks: pl.Series | None = None, *ignored: pl.Series) -> pl.Series:
    if masks is None:
        return to_text(column).values
    if not (column.kind.type.is_numeric or column.kind.type.is_date):
        raise BadValue(f"TEXT can format a number or a date, not: {column.kind.value}")
    return each_value(column.values, masks, lambda some, mask: formatted(Column(column.kind, some), mask), Type.STRING)


def _with_places(mask: str, numbers: Column, places: pl.Series | None) -> pl.Series:
    def written(some: pl.Series, count: int) -> pl.Series:
        return formatted(
            Column(numbers.kind, some), re.sub(r"0(\.[0#]*)?", "0" + ("." + "0" * count).rstrip("."), mask)
        )

    if places is None:
        return formatted(numbers, mask)
    return each_value(numbers.values, places.clip(0, 340), written, Type.STRING)


@function("DOLLAR", NUMBER, INTEGER, gives=Kind.TEXT)
def dollar(numbers: Column, places: pl.Series | None = None) -> pl.Series:
    return _with_places(locale_masks("currency")[0], numbers, places)


@function("FIXED", NUMBER, INTEGER, LOGICAL, gives=Kind.TEXT)
def fixed(numbers: Column, places: pl.Series | None = None, ungrouped: pl.Series | None = None) -> pl.Series:
    mask = java_locale().number_mask
    grouped = _with_places(mask, numbers, places)
    if ungrouped is None:
        return grouped
    return _with_places(mask.replace(",", ""), numbers, places).zip_with(ungrouped.fill_null(False), grouped)


@function("MESSAGE", TEXT, ANY, gives=Kind.TEXT)
def message(patterns: pl.Series, *arguments: Column) -> pl.Series:
    """Java's MessageFormat."""
    result = repeated(None, Type.STRING, len(patterns))
    for pattern in patterns.drop_nulls().unique():
        texts = repeated("", Type.STRING, len(patterns))
        for found in re.finditer(r"''|'((?:[^']|'')*)'?|\{([^{}]*)\}?|[^'{]+", pattern):
            literal = "'" if found[0] == "''" else found[0] if found[1] is None else found[1].replace("''", "'")
            texts = texts + (literal if found[2] is None else _placeholder(found[2], arguments))
        result = texts.zip_with(patterns.eq_missing(pattern), result)
    return result


def _placeholder(placeholder: str, arguments: tuple[Column, ...]) -> pl.Series | str:
    number, type, style = (*(part.strip() for part in placeholder.split(",", 2)), "", "")[:3]
    if type == "choice":
        raise Unsupported(CHOICE_FORMAT)
    if not re.fullmatch("[0-9]{1,9}", number) or type not in ("", "number", "date", "time"):
        raise BadValue(f"MESSAGE cannot read {{{placeholder}}}")
    if int(number) >= len(arguments):
        return f"{{{number}}}"
    column = arguments[int(number)]
    if column.kind.type.is_numeric and type in ("", "number"):
        usual = java_locale().number_mask
        named = {"": usual, "integer": re.sub(r"\.#+", "", usual)}
        return formatted(
            column, locale_masks(style)[0] if style in ("currency", "percent") else named.get(style, style)
        )
    if column.kind.type.is_date and type != "number":
        masks = dict(zip(("full", "long", "medium", "short"), locale_masks(type or "datetime"), strict=True))
        return formatted(column, masks.get(style or ("medium" if type else "short"), style))
    if type:
        raise BadValue(f"MESSAGE cannot format as a {type}: {column.kind.value}")
    return to_string(column)
