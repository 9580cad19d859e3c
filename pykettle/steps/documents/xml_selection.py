"""Evaluates Get data from XML's paths. They become one stylesheet, so that libxslt does the looping."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from xml.sax.saxutils import quoteattr

import polars as pl
from lxml import etree

from pykettle.errors import KettleError
from pykettle.steps.documents.xml_parsing import Tree
from pykettle.steps.documents.xml_text import as_dom4j
from pykettle.values.number_mask import compile_number_mask

# Characters that Unicode sets aside for a program's own use.
END, ABSENT = "\ufdd0", "\ufdd1"
XSL = "http://www.w3.org/1999/XSL/Transform"
_OWN = "urn:pykettle"
_LITERAL = r"""'[^']*'|"[^"]*\""""

# A literal, to be passed over, or a step's name that has no prefix.
PLAIN_STEP = re.compile(rf"({_LITERAL})|(?<![^/])([^\W\d][\w-]*)(?=\[|/|$)")


@dataclass(frozen=True)
class Choice:
    """What a field takes from a node."""

    path: str  # $f0 is the token of the first field, and so on
    as_xml: bool = False


class Selection:
    def __init__(self, choices: Sequence[Choice], marks_absent: bool, token: Callable[[int, str], str]) -> None:
        self._choices, self._marks_absent = choices, marks_absent
        self._functions = {
            (_OWN, "xml"): lambda _, nodes, root: as_dom4j(nodes[0]) if nodes else "".join(map(_as_document, root)),
            (_OWN, "number"): lambda _, number: _number_text(number),
            (_OWN, "token"): lambda _, at, text: token(int(at), text),
        }
        self._prefixes = {prefix for choice in choices for prefix in prefixes_in(choice.path)}
        self._compiled: dict[tuple[Any, ...], etree.XSLT] = {}
        self._loops: dict[str, list[str]] = {}

    def text(self, tree: Tree, loop: str) -> str:
        """Each field of each node that `loop` finds, followed by END."""
        if loop not in self._loops:
            self._loops[loop] = sorted(self._prefixes | prefixes_in(loop))
        known = namespaces(tree, self._loops[loop])
        key = (loop, *known.items())
        try:
            if key not in self._compiled:
                self._compiled[key] = self._compile(loop, known)
            return str(self._compiled[key](tree))
        except (etree.XSLTError, etree.XPathError) as error:
            cause = "; ".join(dict.fromkeys(each.message for each in error.error_log))
            unknown = [prefix for prefix in self._loops[loop] if prefix not in known]
            cause = f"the XML does not declare the prefix {unknown[0]}" if unknown else cause or str(error)
            raise KettleError(f"an XPath cannot be evaluated: {cause}") from None

    def columns(self, texts: Sequence[str]) -> tuple[pl.Series, list[pl.Series]]:
        """How many rows each text holds, and each field's column."""
        width, whole = max(len(self._choices), 1), pl.Series(texts, dtype=pl.String)
        counts = whole.str.count_matches(END, literal=True)
        if (counts % width != 0).any():
            raise KettleError("the XML holds U+FDD0, which is no character")
        cells = pl.Series(["".join(texts)]).str.split(END).explode().head(-1)
        cells = cells.set(cells == ABSENT, None) if self._marks_absent else cells
        return counts // width, [cells.gather_every(width, at) for at in range(len(self._choices))]

    def _compile(self, loop: str, prefixes: dict[str, str]) -> etree.XSLT:
        values = [self._value(choice, prefixes) for choice in self._choices]
        tokens = "".join(
            f'<pyxsl:variable name="f{at}" select={quoteattr(f"pykettle:token({at}, string({value}))")}/>'
            for at, value in enumerate(values)
            if any(re.search(rf"\$f{at}\b", other) for other in values)
        )
        row = f""", '{END}', """.join(values or ["''"])
        declared = "".join(f" xmlns:{prefix}={quoteattr(uri)}" for prefix, uri in prefixes.items())
        check_xpath(loop)
        sheet = f"""<pyxsl:stylesheet version="1.0" xmlns:pyxsl="{XSL}" xmlns:pykettle="{_OWN}"{declared}>
            <pyxsl:output method="text" encoding="UTF-8"/>
            <pyxsl:template match="/"><pyxsl:for-each select={quoteattr(loop)}>
                {tokens}<pyxsl:value-of select={quoteattr(f"concat({row}, '{END}')")}/>
            </pyxsl:for-each></pyxsl:template>
        </pyxsl:stylesheet>"""
        no_access = etree.XSLTAccessControl.DENY_ALL  # type: ignore[attr-defined]
        return etree.XSLT(etree.fromstring(sheet), extensions=self._functions, access_control=no_access)

    def _value(self, choice: Choice, prefixes: dict[str, str]) -> str:
        path, kind = choice.path, _result_type(choice.path, prefixes)
        if kind is not list:
            return f"pykettle:number({path})" if kind is float else path
        # lxml hands no document node to a function, so its root element goes too.
        value = f"pykettle:xml(({path})[1], ({path})[1][not(..)]/*)" if choice.as_xml else path
        return f"concat({value}, substring('{ABSENT}', 1 + count({path})))" if self._marks_absent else value


def check_xpath(path: str) -> None:
    try:
        etree.XPath(path)
    except etree.XPathError:
        raise KettleError(f"{path!r} is not a valid XPath") from None


def prefixes_in(path: str) -> set[str]:
    return set(re.findall(r"([^\W\d][\w.-]*):(?!:)", re.sub(_LITERAL, "", path))) - {"xml"}


def namespaces(tree: Tree, prefixes: Sequence[str]) -> dict[str, str]:
    """What these prefixes mean on the root element, or else where they are first declared."""
    at_root = tree.getroot().nsmap if prefixes else {}
    found = {each: at_root.get(each) or str(tree.xpath(f"string(//namespace::{each})")) for each in prefixes}
    return {prefix: uri for prefix, uri in found.items() if uri}


def _result_type(path: str, prefixes: dict[str, str]) -> type:
    check_xpath(path)
    try:
        return type(etree.Element("any").xpath(re.sub(r"\$f\d+", "''", path), namespaces=prefixes))
    except etree.XPathError:
        return list


def _number_text(number: float) -> str:
    if number != number or abs(number) == float("inf"):
        return str(number).replace("nan", "NaN").replace("inf", "Infinity")
    return compile_number_mask("0." + "#" * 32, ".", locale="en_US").format(number or 0.0)


def _as_document(root: Any) -> str:
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + as_dom4j(root)
