"""XML as the events that StAX reports, each with its place in the tree.

Expat's handlers only note a token for each event. Levels, ids and paths are then worked out by column.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any
from xml.parsers import expat

import numpy as np
import polars as pl

from pykettle.errors import KettleError
from pykettle.values import trim
from pykettle.values.columns import only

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
DEEPEST = 999
# A token is text, or starts with a mark: a control character, which XML cannot hold.
_START, _END, _ATTRIBUTE, _NAMESPACE, _OTHER, _CDATA, _DOCUMENT, _FINISH = "\1\2\3\4\5\6\7\10"
_TYPES = np.array([TEXT, START, END, ATTRIBUTE, NAMESPACE, 0, 0, START_DOCUMENT, END_DOCUMENT, *[TEXT] * 247])


class Tokens:
    """Those of one document after another, with their lines and columns if it `locates`."""

    def __init__(self, locates: bool) -> None:
        self.found: list[str] = []
        self.locations: list[tuple[int, int]] = []
        self.locates = locates

    def read(self, blocks: Iterable[str], origin: str) -> Iterator[None]:
        """Pauses after each block."""
        parser, add = expat.ParserCreate(), self.found.append

        def start(name: str, attributes: dict[str, str]) -> None:
            add(_START + name)
            if attributes:
                self.found += _attribute_tokens(attributes)

        handlers: dict[str, Callable[..., None]] = {
            "StartElement": start,
            "EndElement": lambda _: add(_END),
            "CharacterData": add,
            "StartCdataSection": lambda: add(_CDATA),
            **dict.fromkeys(["EndCdataSection", "Comment", "ProcessingInstruction"], lambda *_: add(_OTHER)),
        }
        for event, handler in handlers.items():
            setattr(parser, f"{event}Handler", self._locating(parser, handler) if self.locates else handler)
        parser.buffer_text = not self.locates
        self._block, self._block_start, self._tag_end = b"", 0, (1, 1)
        self._add(_DOCUMENT)
        try:
            for block in blocks:
                self._block_start += len(self._block) - len(kept := self._block[-1:])
                self._block = kept + block.encode() if self.locates else b""
                parser.Parse(block, False)
                yield
            parser.Parse("", True)
        except expat.ExpatError as error:
            raise KettleError(f"{origin} is not well-formed XML: {error}") from None
        self._add(_FINISH)
        yield

    def _add(self, token: str) -> None:
        self.found.append(token)
        self.locations += [self._tag_end] * self.locates

    def _locating(self, parser: Any, handler: Callable[..., None]) -> Callable[..., None]:
        def located(*arguments: Any) -> None:
            before = len(self.found)
            handler(*arguments)
            location = line, column = parser.CurrentLineNumber, parser.CurrentColumnNumber + 1
            if self.found[-1] == _END:
                is_bare = before and self.found[-2][0] in (_START, _ATTRIBUTE, _NAMESPACE)
                at = parser.CurrentByteIndex - self._block_start
                if is_bare and self._block[max(at - 2, 0) : at] == b"/>":  # <a/> ends where it starts
                    self._tag_end, location = location, self.locations[-1]
                else:
                    self._tag_end = line, column + len(f"</{arguments[0]}>")
            self.locations += [location] * (len(self.found) - before)

        return located

    def take(self) -> tuple[list[str], list[tuple[int, int]]]:
        """All but the last text, which may go on in the next block."""
        end = len(self.found)
        while end and (self.found[end - 1][0] > _FINISH or self.found[end - 1] == _CDATA):
            end -= 1
        taken = self.found[:end], self.locations[:end]
        del self.found[:end], self.locations[:end]
        return taken


def _attribute_tokens(attributes: dict[str, str]) -> list[str]:
    tokens = [f"{_ATTRIBUTE}{name} {value}" for name, value in attributes.items()]
    declared = [token for token in tokens if token.startswith(("xmlns ", "xmlns:"), 1)]
    if not declared:
        return tokens
    others = [token for token in tokens if token not in declared]
    return [_NAMESPACE + token[len("_xmlns") :].removeprefix(":") for token in declared] + others


class Events:
    """Turns tokens into rows, and remembers which elements are still open."""

    def __init__(self, prefixes: bool, trims: bool, texts: bool) -> None:
        self._prefixes, self._trims, self._texts = prefixes, trims, texts
        self._open: list[str] = []  # their tokens, which are put before the next ones
        self._open_ids: list[int] = []
        self._last_id, self._last_number, self._documents = 0, 0, 0

    def rows(self, tokens: list[str], locations: list[tuple[int, int]]) -> pl.DataFrame:
        carried = len(self._open)
        column, types, places = _classified(self._open + tokens, [(0, 0)] * carried + locations if locations else [])
        is_start, is_document = types == START, types == START_DOCUMENT
        depth = np.cumsum(is_start.astype(np.int64) - (types == END))
        levels = depth + (types == END)
        if levels.max() > DEEPEST:
            raise KettleError(f"the XML is nested more than {DEEPEST} elements deep")
        is_start[:carried] = is_document[:carried] = False
        ids = _counted(is_start, is_document, self._last_id)
        self._last_id, ids[:carried] = int(ids[-1]), self._open_ids

        elements, owners = self._elements(column, (types == START) | (types == START_DOCUMENT), levels, ids)
        still_open = elements.group_by("level").last().sort("level").head(int(depth[-1]) + 1)
        self._open, self._open_ids = still_open["token"].to_list(), still_open["id"].to_list()

        is_text, is_pair = (types == TEXT) | (types == CDATA), (types == ATTRIBUTE) | (types == NAMESPACE)
        values = only(column, pl.Series(is_text))
        values = trim(values) if self._trims else values
        keep = np.where(is_text, self._texts and (values != "").fill_null(False).to_numpy(), types > 0)
        keep &= (types != NAMESPACE) | self._prefixes
        keep[:carried] = False
        numbers, documents = _counted(keep, is_document, self._last_number), np.cumsum(is_document) + self._documents
        self._last_number, self._documents = int(numbers[-1] + is_document.any()), int(documents[-1])
        numbers += np.cumsum(is_document) > 0  # a document's start is its first row

        rows = elements.drop("token")[owners]
        pairs = column.filter(is_pair).str.slice(1).str.splitn(" ", 2).struct.unnest()
        at = np.flatnonzero(is_pair)
        names = rows["name"].scatter(at, self._named(pairs.to_series(0))) if len(at) else rows["name"]
        values = values.scatter(at, pairs.to_series(1)) if len(at) else values
        rows = rows.with_columns(name=names, value=values, type=types, number=numbers, document=documents)
        return rows.with_columns(**places).filter(keep)

    def _named(self, names: pl.Series) -> pl.Series:
        return names if self._prefixes or not names.str.contains(":").any() else names.str.replace("^[^:]*:", "")

    def _elements(self, tokens: pl.Series, opens: Any, levels: Any, ids: Any) -> tuple[pl.DataFrame, Any]:
        """The documents and elements, level by level, and for each token the position of its own among them."""
        parts: list[pl.DataFrame] = []
        owners, count, above = np.zeros(len(levels), np.int64), 0, np.zeros(0, np.int64)
        for level in range(levels.max() + 1):
            here = np.flatnonzero(levels == level)
            starts = here[opens[here]]
            owners[here] = np.cumsum(opens[here]) + (count - 1)
            part = pl.DataFrame({"token": tokens.gather(starts), "id": ids[starts], "level": levels[starts]})
            if level:
                parents, names = parts[-1][np.searchsorted(above, starts) - 1], self._named(part["token"].str.slice(1))
                path = parents["path"]
                part = part.with_columns(name=names, parent_id=parents["id"], path=path + "/" + names, parent_path=path)
            else:
                nothing = pl.lit(None, pl.String)
                part = part.with_columns(
                    name=nothing, parent_id=pl.lit(None, pl.Int64), path=pl.lit(""), parent_path=nothing
                )
            parts.append(part)
            count, above = count + len(starts), starts
        return pl.concat(parts, rechunk=True), owners


def _classified(tokens: list[str], locations: list[tuple[int, int]]) -> tuple[pl.Series, Any, dict[str, Any]]:
    """The tokens with each text in one piece, their types, and their lines and columns."""
    column = pl.Series(tokens, dtype=pl.String)
    marks = column.cast(pl.Binary).bin.get(0).to_numpy()
    is_text, after_cdata = marks > ord(_FINISH), np.roll(marks == ord(_CDATA), 1)
    types = np.where(is_text & after_cdata, CDATA, _TYPES[marks])
    firsts = ~(is_text & np.roll(is_text, 1))
    if not firsts.all():
        pieces = pl.DataFrame({"token": column, "run": np.cumsum(firsts)}).filter(~firsts | np.roll(~firsts, -1))
        whole = pieces.group_by("run").agg(pl.col("token").str.join(""))
        column = column.filter(firsts).scatter(whole["run"] - 1, whole["token"])
    if not locations:
        return column, types[firsts], {}
    lines, columns = np.array(locations, np.int64).T
    return (
        column,
        types[firsts],
        {"line": lines[firsts], "column": (columns - len("<![CDATA[") * (types == CDATA))[firsts]},
    )


def _counted(counts: Any, restarts: Any, before: int) -> Any:
    """How many of `counts` are true up to each position, since the last restart."""
    total = np.cumsum(counts) + before
    return total - np.maximum.accumulate(np.where(restarts, total, 0))
