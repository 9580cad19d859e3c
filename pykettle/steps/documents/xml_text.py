"""XML as Kettle's three libraries print it: dom4j, Saxon and Woodstox. Each escapes a little differently."""

import copy
import re
from collections.abc import Iterable
from typing import Any

import polars as pl
from lxml import etree

from pykettle.errors import KettleError
from pykettle.values import Problem, RowErrors, charsets, map_distinct
from pykettle.values.columns import only
from pykettle.values.text import replace_found

_FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f]"
_NAME = re.compile(r"(?:[^\W\d]|:)[\w.:\xb7\u0300-\u036f-]*")
_MARKUP = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_SAXON = _MARKUP | {'"': "&#34;", "\t": "&#x9;", "\n": "&#xA;", "\r": "&#xD;"}
_WOODSTOX = _MARKUP | {'"': "&quot;"}


def joined(parts: Iterable[str | pl.Series | pl.Expr], size: int) -> pl.Series:
    """For each row, its parts as one text. A null adds nothing."""
    columns = [part if isinstance(part, pl.Expr) else pl.lit(part) for part in parts]
    return pl.select(pl.concat_str(pl.repeat("", size), *columns, ignore_nulls=True)).to_series()


def element(
    name: str, attributes: Iterable[pl.Series], content: list[pl.Series], size: int, end: str = ""
) -> pl.Series:
    """For each row, an element of the parts that are not null."""
    is_bare = pl.all_horizontal(True, *(part.is_null() for part in content))
    closing = pl.when(is_bare).then(pl.lit(f"/>{end}")).otherwise(pl.lit(f"</{name}>{end}"))
    return joined([f"<{name}", *attributes, pl.when(~is_bare).then(pl.lit(">")), *content, closing], size)


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise KettleError(f"{name!r} cannot be the name of an XML element or attribute")
    return name


def saxon_escaped(texts: pl.Series, encoding: str, in_attribute: bool = False) -> pl.Series:
    special = r"[<>&\x22\x00-\x1f\x7f-\x9f\u2028]" if in_attribute else r"[<>&\x00-\x08\x0b-\x1f\x7f-\x9f\u2028]"
    return encodable(replace_found(texts, special, lambda char: _SAXON.get(char) or _reference(char)), encoding)


def woodstox_escaped(texts: pl.Series, encoding: str, field: str, in_attribute: bool = False) -> pl.Series:
    """Raises RowErrors for characters that XML cannot hold."""
    if not texts.str.contains(r"[<>&\x22\x00-\x1f\x7f-\x9f]").any():
        return encodable(texts, encoding)
    RowErrors.check(
        texts.str.contains(_FORBIDDEN),
        lambda row: Problem(f"field {field!r}: {texts[row]!r} holds a control character, which XML forbids", field),
    )
    is_narrow = charsets.codec(encoding) in ("ascii", "iso8859-1")
    special = r"<&\x22\t\n\r" + r"\x7f-\x9f" * is_narrow if in_attribute else r"<&\r\x7f-\x9f"
    texts = replace_found(texts, f"[{special}]", lambda char: _WOODSTOX.get(char) or _reference(char))
    if not in_attribute and texts.str.contains(">", literal=True).any():
        # Only where it could end a CDATA section, for all that Woodstox remembers.
        risky = re.compile(r"(?:^|(?<=\]))>" if is_narrow else r"(^|\]|&[^;]+;)(>+)")
        escaped = (lambda found: "&gt;") if is_narrow else (lambda found: found[1] + "&gt;" * len(found[2]))
        texts = map_distinct(texts, lambda text: risky.sub(escaped, text), pl.String(), quick=_without_bracket)
    return encodable(texts, encoding)


def _without_bracket(texts: pl.Series) -> pl.Series:
    return only(texts, ~texts.str.contains(r"(?:^|[\];])>"))


def encodable(texts: pl.Series, encoding: str) -> pl.Series:
    """With references for the characters that the encoding lacks."""
    if (codec := charsets.codec(encoding)).startswith("utf"):
        return texts
    return replace_found(texts, "[[:^ascii:]]", lambda char: char if char.encode(codec, "ignore") else _reference(char))


def _reference(char: str) -> str:
    return f"&#x{ord(char):x};"


def saxon_declaration(encoding: str) -> str:
    return f'<?xml version="1.0" encoding="{encoding}"?>'


def attribute_order(name: str) -> tuple[bool, str]:
    return not name.startswith("xmlns"), name


def as_saxon(tree: Any, encoding: str, replacements: dict[str, str]) -> str:
    """A document, with the attributes sorted as a DOM keeps them."""
    for node in tree.xpath("//*[@*[2]]"):
        attributes = sorted(node.items(), key=lambda each: attribute_order(each[0]))
        node.attrib.clear()
        node.attrib.update(attributes)
    references = {"&quot;": "&#34;", "&#9;": "&#x9;", "&#10;": "&#xA;", "&#13;": "&#xD;"}
    text = pl.Series([etree.tostring(tree, encoding="unicode")]).str.replace_many(references | replacements)
    return encodable(replace_found(text, r"[\x7f-\x9f\u2028]", _reference), encoding).item()


def as_dom4j(node: Any) -> str:
    if isinstance(node, str):
        name = getattr(node, "attrname", None)
        return f'{_attribute_name(node.getparent(), name)}="{node}"' if name else node  # type: ignore[attr-defined]
    # A copy declares only those of its ancestors' namespaces that it uses.
    text = etree.tostring(copy.copy(node) if node.nsmap else node, encoding="unicode", with_tail=False)
    return re.sub("&#(9|10|13);", lambda found: chr(int(found[1])), text) if "&#" in text else text


def _attribute_name(owner: Any, name: str) -> str:
    if not name.startswith("{"):
        return name
    uri, _, local = name[1:].partition("}")
    return f"{next((prefix for prefix, its in owner.nsmap.items() if prefix and its == uri), 'xml')}:{local}"
