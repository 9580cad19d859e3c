"""Calculations on text."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from pykettle.steps.fields.calculator.calculation import Calculation, Call, giving
from pykettle.values import BadValue, Type, escapes, is_null, map_distinct, phonetics, text
from pykettle.values.columns import only
from pykettle.values.problems import map_pairs


def _rewriting(rewrite: Callable[[pl.Series], pl.Series]) -> Calculation:
    return giving(Type.STRING, lambda call: rewrite(call.a.text))


def _removing(characters: str) -> Calculation:
    return _rewriting(lambda texts: texts.str.replace_all(f"[{characters}]", ""))


def _sound(encode: Callable[[str], str | None]) -> Calculation:
    return giving(Type.STRING, lambda call: map_distinct(call.a.text, encode, pl.String()))


def _measure(type: Type, compare: Callable[[Any, Any, Any], float], ignores_case: bool = False) -> Calculation:
    """`compare` takes RapidFuzz's module of distances, and two texts."""

    def compute(call: Call) -> pl.Series:
        from rapidfuzz import distance

        a, b = (operand.text.str.to_lowercase() if ignores_case else operand.text for operand in (call.a, call.b))
        return map_pairs(a, b, lambda x, y: compare(distance, _units(x), _units(y)), type.dtype)

    return giving(type, compute, 2)


def _units(word: str) -> Sequence[Any]:
    """Java compares UTF-16 units."""
    return word if word.isascii() else memoryview(word.encode("utf-16")).cast("H")[1:].tolist()


def _jaro(distance: Any, a: Sequence[Any], b: Sequence[Any]) -> float:
    return distance.Jaro.similarity(a, b) if a else 0.0


def _jaro_winkler(distance: Any, a: Sequence[Any], b: Sequence[Any]) -> float:
    """Kettle's counts a common prefix of any length."""
    if (jaro := _jaro(distance, a, b)) < 0.7:
        return jaro
    return jaro + min(0.1, 1 / max(len(a), len(b))) * distance.Prefix.similarity(a, b) * (1 - jaro)


def _substituted(call: Call) -> pl.Series:
    def unchanged(texts: pl.Series) -> pl.Series:
        return only(texts, ~texts.str.contains(r"\$|%%"))

    return map_distinct(call.a.text, call.step.substitute, pl.String(), quick=unchanged)


def _present(call: Call) -> pl.Series:
    return call.a.where(~is_null(call.a.column, call.a.field)).to(Type.STRING)


def _bytes_to_hex(call: Call) -> pl.Series:
    """The low byte of each character."""

    def of_ascii(texts: pl.Series) -> pl.Series:
        return only(texts, texts.str.len_bytes() == texts.str.len_chars()).str.encode("hex").str.to_uppercase()

    texts = call.a.to(Type.STRING)
    return map_distinct(texts, lambda each: each.encode("utf-16-le")[::2].hex().upper(), pl.String(), quick=of_ascii)


def _characters_to_hex(call: Call) -> pl.Series:
    return map_distinct(_present(call), lambda each: each.encode("utf-16-be").hex().upper(), pl.String())


def _from_hex(width: int, encoding: str) -> Calculation:
    def decode(digits: str) -> str:
        if not re.fullmatch("[0-9a-fA-F]*", digits):
            raise BadValue(f"{digits!r} is not hexadecimal")
        try:
            return bytes.fromhex("0" * (-len(digits) % width) + digits).decode(encoding)
        except UnicodeDecodeError:
            raise BadValue(f"{digits!r} holds half of a character") from None

    return giving(Type.STRING, lambda call: map_distinct(_present(call), decode, pl.String()))


CALCULATIONS = {
    "UPPER_CASE": _rewriting(text.upper),
    "LOWER_CASE": _rewriting(text.lower),
    "INIT_CAP": _rewriting(text.init_cap),
    "GET_ONLY_DIGITS": _rewriting(text.digits_only),
    "REMOVE_DIGITS": _rewriting(text.without_digits),
    "REMOVE_CR": _removing("\r"),
    "REMOVE_LF": _removing("\n"),
    "REMOVE_CRLF": _removing("\r\n"),
    "REMOVE_TAB": _removing("\t"),
    "MASK_XML": _rewriting(escapes.escape_xml),
    "UNESCAPE_XML": _rewriting(escapes.unescape_xml),
    "ESCAPE_HTML": _rewriting(escapes.escape_html),
    "UNESCAPE_HTML": _rewriting(escapes.unescape_html),
    "ESCAPE_SQL": _rewriting(escapes.escape_sql),
    "USE_CDATA": _rewriting(lambda texts: "<![CDATA[" + texts + "]]>"),
    "STRING_LEN": giving(Type.INTEGER, lambda call: text.length(call.a.text).fill_null(0)),
    "SUBSTITUTE_VARIABLE": giving(Type.STRING, _substituted),
    "BYTE_TO_HEX_ENCODE": giving(Type.STRING, _bytes_to_hex),
    "CHAR_TO_HEX_ENCODE": giving(Type.STRING, _characters_to_hex),
    "HEX_TO_BYTE_DECODE": _from_hex(2, "latin-1"),
    "HEX_TO_CHAR_DECODE": _from_hex(4, "utf-16-be"),
    "SOUNDEX": _sound(phonetics.soundex),
    "REFINED_SOUNDEX": _sound(phonetics.refined_soundex),
    "METAPHONE": _sound(phonetics.metaphone),
    "DOUBLE_METAPHONE": _sound(phonetics.double_metaphone),
    "LEVENSHTEIN_DISTANCE": _measure(Type.INTEGER, lambda distance, a, b: distance.Levenshtein.distance(a, b)),
    "DAMERAU_LEVENSHTEIN": _measure(Type.INTEGER, lambda distance, a, b: distance.OSA.distance(a, b)),
    "NEEDLEMAN_WUNSH": _measure(Type.INTEGER, lambda distance, a, b: -distance.Levenshtein.distance(a, b), True),
    "JARO": _measure(Type.NUMBER, _jaro),
    "JARO_WINKLER": _measure(Type.NUMBER, _jaro_winkler),
}
