"""Reads the XML of Kettle's own files."""

from pathlib import Path
from typing import TypeAlias

from lxml import etree

from pykettle.errors import LoadError, explain

Element: TypeAlias = etree._Element
MOST_BYTES = 64 * 2**20


def read_xml(path: Path) -> Element:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise LoadError(f"cannot read {path}: {error.strerror or explain(error)}") from None
    if len(data) > MOST_BYTES:
        raise LoadError(f"{path} is larger than {MOST_BYTES >> 20} MB, the limit for a Kettle file")
    return parse_xml(data, str(path))


def parse_xml(data: bytes, source: str) -> Element:
    """The root element, with every tag in lower case, since Kettle finds tags without regard to case."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        cause = "it holds an unresolved merge conflict" if b"\n<<<<<<< " in data else error.msg
        raise LoadError(f"{source} is not well-formed XML: {cause}") from None
    if b"<!ENTITY" in data and root.getroottree().docinfo.internalDTD is not None:
        raise LoadError(f"{source} declares XML entities, which pykettle does not read; write their text in place")
    for element in root.iter("*"):
        if not element.tag.islower():
            element.tag = element.tag.lower()
    return root
