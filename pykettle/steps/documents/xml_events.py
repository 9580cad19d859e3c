"""XML as the events that StAX reports, each with its place in the tree."""

from collections.abc import Iterable, Iterator
from typing import Any
from xml.parsers import expat

from pykettle.errors import KettleError
from pykettle.values import Trim, trim_value

NAMES = {
    1: "START_ELEMENT",
    2: "END_ELEMENT",
    4: "CHARACTERS",
    7: "START_DOCUMENT",
    8: "END_DOCUMENT",
    10: "ATTRIBUTE",
    12: "CDATA",
    13: "NAMESPACE",
}
START, END, TEXT, START_DOCUMENT, END_DOCUMENT, ATTRIBUTE, CDATA, NAMESPACE = NAMES
# An event's values. Many events are one flat list, whose slices are the columns.
COLUMNS = ("type", "name", "value", "line", "column", "id", "parent_id", "level", "path", "parent_path")
DEEPEST = 999


class Events:
    """One document's. They are gathered in `found`, which the caller empties."""

    def __init__(self, found: list[Any], prefixes: bool, trims: bool, texts: bool, locates: bool) -> None:
        self.found, self._prefixes, self._trims, self._locates = found, prefixes, trims, locates
        self._open: list[tuple[Any, ...]] = [(0, None, 0, "", None)]
        self._names, self._last_id = [""], 0
        self._text: list[str] = []
        self._text_start = self._start_at = self._last_tag_end = (1, 1)
        self._block, self._block_start = b"", 0
        self.unreported = 0  # events that make no row, but count as input
        parser = self._parser = expat.ParserCreate()
        parser.ordered_attributes, parser.buffer_text = True, not locates
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CommentHandler = parser.ProcessingInstructionHandler = self._pass_over
        parser.StartCdataSectionHandler, parser.EndCdataSectionHandler = self._flush, lambda: self._flush(CDATA)
        if texts:
            parser.CharacterDataHandler = self._located_text if locates else self._text.append

    def read(self, blocks: Iterable[str], origin: str) -> Iterator[None]:
        """Pauses after each block."""
        self.found += (START_DOCUMENT, None, None, 1, 1, *self._open[0])
        try:
            for block in blocks:
                if self._locates:
                    self._block_start += len(self._block)
                    self._block = block.encode()
                self._parser.Parse(block, False)
                yield
            self._parser.Parse("", True)
        except expat.ExpatError as error:
            raise KettleError(f"{origin} is not well-formed XML: {error}") from None
        self.found += (END_DOCUMENT, None, None, *self._last_tag_end, *self._open[0])

    def _location(self) -> tuple[int, int]:
        return self._parser.CurrentLineNumber, self._parser.CurrentColumnNumber + 1

    def _located_text(self, text: str) -> None:
        if not self._text:
            self._text_start = self._location()
        self._text.append(text)

    def _flush(self, kind: int = TEXT) -> None:
        if self._text:
            text = "".join(self._text)
            self._text.clear()
            if text := trim_value(text, Trim.BOTH) if self._trims else text:
                line, column = self._text_start
                self.found += (kind, self._names[-1], text, line, column - 9 * (kind == CDATA)) + self._open[-1]
            else:
                self.unreported += 1

    def _pass_over(self, *_: str) -> None:
        self._flush()
        self.unreported += 1

    def _start(self, name: str, attributes: list[str]) -> None:
        if self._text:
            self._flush()
        if ":" in name and not self._prefixes:
            name = name.partition(":")[2]
        parent_id, _, level, path, _ = self._open[-1]
        if level >= DEEPEST:
            raise KettleError(f"the XML is nested more than {DEEPEST} elements deep")
        self._last_id += 1
        place = (self._last_id, parent_id, level + 1, f"{path}/{name}", path)
        self._open.append(place)
        self._names.append(name)
        self._start_at = location = self._location() if self._locates else (0, 0)
        self.found += (START, name, None, *location, *place)
        if attributes:
            self._attributes(attributes, location + place)

    def _attributes(self, attributes: list[str], where: tuple[Any, ...]) -> None:
        others: list[Any] = []
        for at in range(0, len(attributes), 2):
            name = attributes[at]
            if name == "xmlns" or name.startswith("xmlns:"):
                self.found += (NAMESPACE, name[6:], attributes[at + 1], *where) * self._prefixes
            else:
                others += (ATTRIBUTE, name if self._prefixes else name.rpartition(":")[2], attributes[at + 1], *where)
        self.found += others

    def _end(self, name: str) -> None:
        if self._text:
            self._flush()
        place = self._open.pop()
        line, column = self._end_location(name, place) if self._locates else (0, 0)
        self.found += (END, self._names.pop(), None, line, column)
        self.found += place

    def _end_location(self, name: str, place: tuple[Any, ...]) -> tuple[int, int]:
        """<a/> ends where it starts. Expat would say that it ends after the tag."""
        at = self._parser.CurrentByteIndex - self._block_start
        is_one_tag = self._last_id == place[0] and self._block[max(at - 2, 0) : at] == b"/>"
        line, column = self._location()
        self._last_tag_end = (line, column if is_one_tag else column + len(f"</{name}>"))
        return self._start_at if is_one_tag else (line, column)
