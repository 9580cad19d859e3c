"""Reads a long JSON array a piece at a time, where all the paths lead into its items."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import IO, Any

from pykettle.steps.documents import json_text
from pykettle.steps.documents.json_path import Filter, JsonPath, Members, Wildcard, select_all

PIECE_BYTES = 2**20
_MARK = "\ufdd0items"
_ARRAY_START = re.compile(rb'\[\s*(?=(\{\s*"[^"]*"))')
_TRIES = 8


class Piecemeal:
    """Gives documents whose array holds some of the items. Unless it has `succeeded`, they count for nothing.

    It cuts where an item seems to start. A cut within a string or an item leaves a piece that does not parse.
    """

    def __init__(self, file: IO[bytes], paths: Sequence[JsonPath]) -> None:
        self._file, self.succeeded = file, False
        starts = {path[: len(list(takewhile(_is_member, path))) + 1] for path in paths}
        way = starts.pop() if len(starts) == 1 else ()
        looks_around = any(isinstance(selector, Filter) for path in paths for selector in path)  # it may use $
        self._way = way if way and way[-1] == Wildcard() and not looks_around else ()

    def __iter__(self) -> Iterator[Any]:
        data = self._file.read(PIECE_BYTES) if self._way else b""
        if len(data) < PIECE_BYTES or not (start := self._start(data)):
            return
        head, data = data[: start.end()], data[start.end() :]
        while more := self._file.read(max(PIECE_BYTES, len(data))):
            items, data = _whole_items(data + more, start[1])
            yield self._holding(items)
        # With the mark for all that went before, the rest must be a document, and have the mark where it belongs.
        rest = self._items_in(head + f'"{_MARK}",'.encode() + data)
        if rest[:1] == [_MARK]:
            yield self._holding(rest[1:])
            self.succeeded = True

    def _start(self, data: bytes) -> re.Match[bytes] | None:
        ending = f'"{_MARK}"]{"}" * (len(self._way) - 1)}'.encode()
        candidates = (start for _, start in zip(range(_TRIES), _ARRAY_START.finditer(data), strict=False))
        return next((start for start in candidates if self._items_in(data[: start.end()] + ending) == [_MARK]), None)

    def _items_in(self, document: bytes) -> list[Any]:
        return next(select_all([self._way], [json_text.parse_strictly(document)], False)).values

    def _holding(self, items: list[Any]) -> Any:
        document: Any = items
        for selector in reversed(self._way[:-1]):
            assert isinstance(selector, Members)
            document = {selector.names[0]: document}
        return document


def _is_member(selector: object) -> bool:
    return isinstance(selector, Members) and len(selector.names) == 1


def _whole_items(data: bytes, item_start: bytes) -> tuple[list[Any], bytes]:
    """The items that `data` starts with, and what is left of it."""
    cut = len(data)
    for _ in range(_TRIES):
        if (cut := data.rfind(item_start, 0, cut)) <= 0:
            break
        before = data[:cut].rstrip()
        if before.endswith(b",") and (items := json_text.parse_strictly(b"[" + before[:-1] + b"]")):
            return items, data[cut:]
    return [], data
