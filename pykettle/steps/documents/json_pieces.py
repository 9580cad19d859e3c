"""Reads a long JSON array a piece at a time, where all the paths start alike: as $.data[*] or as $.. does."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO, Any

import polars as pl

from pykettle.steps.documents import json_text
from pykettle.steps.documents.json_path import Descent, Filter, JsonPath, Members, Nodes, Wildcard, select_all

PIECE_BYTES = 2**20
_MARK = {"\ufdd0": "items"}  # stands for the items that have been read
_MARK_TEXT = b'{"\\ufdd0":"items"}'
_ARRAY_START = re.compile(rb'\[\s*(?=(\{\s*"[^"]*"))')
_TRIES = 8
_ANY_OBJECT = Descent((dict,))


class Piecemeal:
    """Gives what the paths' common start finds in each piece. That counts only if `ends` is set afterwards.

    It cuts where an item seems to start. A cut within a string or an item leaves a piece that does not parse.
    """

    def __init__(self, file: IO[bytes], paths: Sequence[JsonPath]) -> None:
        self._file = file
        starts = set(map(_start_of, paths))
        self._way = starts.pop() if len(starts) == 1 else ()
        self.rests = [path[len(self._way) :] for path in paths]
        self.ends: tuple[Nodes, Nodes] | None = None  # what the start finds before the pieces, and after them

    def __iter__(self) -> Iterator[Nodes]:
        data = self._file.read(PIECE_BYTES) if self._way else b""
        if len(data) < PIECE_BYTES or not (start := self._array_in(data)):
            return
        head, data = data[: start.end()], data[start.end() :]
        while more := self._file.read(max(PIECE_BYTES, len(data))):
            items, data = _whole_items(data + more, start[1])
            yield _in_one_document(_ANY_OBJECT.within(items) if self._way == (_ANY_OBJECT,) else items)
        # With the mark for all that went before, the rest must be a document, and have the mark where it belongs.
        found = self._found_in(head + _MARK_TEXT + b"," + data)
        if found.count(_MARK) == 1:
            at = found.index(_MARK)
            if not any(map(self._leads_into_array, found[:at])):
                self.ends = _in_one_document(found[:at]), _in_one_document(found[at + 1 :])

    def _array_in(self, data: bytes) -> re.Match[bytes] | None:
        for start in islice(_ARRAY_START.finditer(data), _TRIES):
            start_only = data[: start.end()] + _MARK_TEXT + b"]"
            is_long = not _closes_within(data[start.start() :])
            if is_long and any(_MARK in self._found_in(start_only + b"}" * depth) for depth in range(_TRIES)):
                return start
        return None

    def _found_in(self, document: bytes) -> list[Any]:
        return next(select_all([self._way], Nodes.of([json_text.parse_strictly(document)]), False)).values

    def _leads_into_array(self, node: Any) -> bool:
        """Whether a path would go on from an object around the array to the array itself."""
        names = {name for rest in self.rests if rest and isinstance(rest[0], Members) for name in rest[0].names}
        return isinstance(node, dict) and _MARK in _ANY_OBJECT.within([node.get(name) for name in names])


def _start_of(path: JsonPath) -> JsonPath:
    if any(isinstance(selector, Filter) for selector in path):  # it may look at the whole document
        return ()
    if path[:1] == (_ANY_OBJECT,):
        return path[:1]
    for end, selector in enumerate(path, 1):
        if not isinstance(selector, Members) or len(selector.names) > 1:
            return path[:end] if selector == Wildcard() else ()
    return ()


def _closes_within(data: bytes) -> bool:
    """Whether the array that `data` starts with ends in it."""
    try:
        json.JSONDecoder().raw_decode(data.decode("latin-1"))
    except (ValueError, RecursionError):
        return False
    return True


def _in_one_document(values: list[Any]) -> Nodes:
    return Nodes(values, pl.zeros(len(values), pl.UInt32, eager=True), [None])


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
