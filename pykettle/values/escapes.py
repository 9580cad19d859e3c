"""Kettle's escaping of text columns, which is that of Commons Lang 2."""

import re
from collections.abc import Mapping
from html.entities import codepoint2name, name2codepoint

import polars as pl

from pykettle.values.text import replace_found

_XML = {"quot": 34, "amp": 38, "apos": 39, "lt": 60, "gt": 62}
_XML_NAMES = {code: name for name, code in _XML.items()}
# An entity, or the two that spell an emoji.
_ENTITY = r"&#5(?:5[2-9]|6[0-3])[0-9]{2};&#5[67][0-9]{3};|&#[xX][dD][89abAB]\w\w;&#[xX][dD]\w{3};|&[^&;]+;"


def escape_xml(texts: pl.Series) -> pl.Series:
    return replace_found(texts, r"[\x22&'<>[:^ascii:]]", lambda char: _escaped(char, _XML_NAMES))


def escape_html(texts: pl.Series) -> pl.Series:
    return replace_found(texts, r"[\x22&<>[:^ascii:]]", lambda char: _escaped(char, codepoint2name))


def unescape_xml(texts: pl.Series) -> pl.Series:
    return replace_found(texts, _ENTITY, lambda entities: _unescaped(entities, _XML))


def unescape_html(texts: pl.Series) -> pl.Series:
    return replace_found(texts, _ENTITY, lambda entities: _unescaped(entities, name2codepoint))


def escape_sql(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all("'", "''", literal=True)


def cdata(texts: pl.Series) -> pl.Series:
    """Empty text stays empty."""
    return ("<![CDATA[" + texts + "]]>").zip_with(texts.ne_missing(""), texts)


def _escaped(char: str, names: Mapping[int, str]) -> str:
    if ord(char) in names:
        return f"&{names[ord(char)]};"
    return "".join(f"&#{int(unit, 16)};" for unit in char.encode("utf-16-be").hex(" ", 2).split())


def _unescaped(entities: str, codes: Mapping[str, int]) -> str:
    def meaning(entity: re.Match[str]) -> str:
        number = re.fullmatch("#0*([0-9]{1,5})|#[xX]0*([0-9a-fA-F]{1,4})", entity[1])
        code = (int(number[1]) if number[1] else int(number[2], 16)) if number else codes.get(entity[1])
        return entity[0] if code is None or code > 0xFFFF else chr(code)

    units = re.sub("&([^&;]+);", meaning, entities).encode("utf-16-le", "surrogatepass")
    return units.decode("utf-16-le", "surrogatepass").encode(errors="replace").decode()
