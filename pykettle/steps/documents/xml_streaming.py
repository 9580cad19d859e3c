"""Reads a large XML file without holding it whole."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import IO, Any

from lxml import etree

from pykettle.steps.documents.xml_parsing import Tree, parser
from pykettle.steps.documents.xml_selection import namespaces, prefixes_in

BLOCK_BYTES = 2**19
_NAME = r"[^\W\d][\w.:-]*(?<!:)"
_STEP = rf"(?:(?![\w.-]*::){_NAME}|\*(?:\[name\(\)='[^']*'\])?)"
_PLAIN = re.compile(rf"(?:/{_STEP}){{2,}}")
_OUTWARD = re.compile(r"\.\.|::|(?:^|[\s(\[,|=<>+])/|\b(?:id|last|position)\(")
_ATTRIBUTE_ABOVE = re.compile(rf"(?:\.\.?/)+@{_NAME}")
_DONE = "{urn:pykettle}done"


def is_self_contained(loop: str, paths: Sequence[str]) -> bool:
    """Whether a row needs nothing but its own element, and the attributes of those around it."""
    unquoted = (re.sub("'[^']*'", "''", path) for path in paths)
    return bool(_PLAIN.fullmatch(loop)) and all(
        _ATTRIBUTE_ABOVE.fullmatch(path) or not _OUTWARD.search(path) for path in unquoted
    )


def in_blocks(file: IO[bytes], loop: str, paths: Sequence[str], **options: Any) -> Iterator[tuple[Tree, str]]:
    """The growing tree, with a path to the loop's elements that are complete. These are then dropped."""
    first = file.read(BLOCK_BYTES)
    root_tag = _root_tag(first) if len(first) == BLOCK_BYTES else None
    reader = parser(etree.XMLPullParser, events=["start"] if root_tag else [], tag=root_tag, **options)
    reader.feed(first)
    prefixes = sorted(prefixes_in(" ".join([loop, *paths])))
    tree = next((element.getroottree() for _, element in reader.read_events()), None)
    complete = f"({loop})[position() < last()]"  # the last may still be open
    for data in iter(partial(file.read, BLOCK_BYTES), b""):
        if tree is not None and len(known := namespaces(tree, prefixes)) == len(prefixes):
            yield tree, complete
            for element in tree.xpath(complete, namespaces=known):
                element.clear()  # quicker than moving what it holds
                element.getparent().remove(element)
        reader.feed(data)
        list(reader.read_events())
    yield reader.close().getroottree(), loop


def _root_tag(data: bytes) -> str | None:
    reader = parser(etree.XMLPullParser, events=["start"])
    reader.feed(data[: 2**14])
    return next((element.tag for _, element in reader.read_events()), None)


def pruned(file: IO[bytes], prune_path: str, **options: Any) -> Iterator[Tree]:
    """The tree as it is at the end of each element of this path, which is then dropped: Kettle's own streaming."""
    names = [name.rpartition(":")[2] for name in reversed(prune_path.strip("/").split("/"))]
    reader = parser(etree.XMLPullParser, events=["end"], tag=f"{{*}}{names[0]}", **options)
    last = None
    for data in iter(partial(file.read, BLOCK_BYTES), b""):
        # Fed no further than a tag's end, the parser has seen nothing of what follows the element.
        for piece in re.split(b"(?<=>)", data):
            reader.feed(piece)
            for _, element in reader.read_events():
                if [etree.QName(each).localname for each in (element, *element.iterancestors())] == names:
                    if last is not None:
                        last.getparent().remove(last)
                    yield element.getroottree()
                    element.clear()
                    element.tag, last = _DONE, element  # the parser still refers to it
    reader.close()
