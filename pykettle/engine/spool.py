"""Batches kept in order: in memory up to a limit, and on disk beyond it."""

import io
import tempfile
from collections import deque
from collections.abc import Iterator
from typing import IO, NamedTuple

import polars as pl

from pykettle.values import Batch, Layout

_VIEW_BYTES = 16  # Polars holds this much for each text value besides its characters, and leaves it out of its estimate


def bytes_of(batch: Batch) -> int:
    return bytes_of_frame(batch.frame)


def bytes_of_frame(frame: pl.DataFrame) -> int:
    texts = sum(isinstance(dtype, pl.String | pl.Binary) for dtype in frame.dtypes)
    return int(frame.estimated_size()) + texts * _VIEW_BYTES * frame.height


class _Spilled(NamedTuple):
    layout: Layout
    size: int
    start: int
    length: int


class Spool:
    def __init__(self, memory_bytes: int, folder: str | None = None) -> None:
        self.rows = 0
        self._room, self._folder = memory_bytes, folder
        self._items: deque[tuple[Batch | _Spilled, int]] = deque()
        self._file: IO[bytes] | None = None

    def append(self, batch: Batch) -> None:
        self.rows += batch.size
        if (size := bytes_of(batch)) <= self._room:
            self._room -= size
            self._items.append((batch, size))
            return
        # The file has no name, so it goes even when the process is killed.
        self._file = self._file or tempfile.TemporaryFile(prefix="pykettle-", dir=self._folder)  # noqa: SIM115
        start = self._file.seek(0, io.SEEK_END)
        # Compressing would take as long again. The oldest format holds just the characters of these rows' texts.
        data = batch.frame.write_ipc_stream(None, compression="uncompressed", compat_level=pl.CompatLevel.oldest())
        self._items.append((_Spilled(batch.layout, batch.size, start, self._file.write(data.getbuffer())), 0))

    def peek(self) -> tuple[Layout, int]:
        """The first batch's layout and size."""
        item = self._items[0][0]
        return item.layout, item.size

    def pop(self) -> Batch:
        item, size = self._items.popleft()
        self._room += size
        self.rows -= item.size
        batch = self._read(item)
        if not self._items:
            self.close()
        return batch

    def __iter__(self) -> Iterator[Batch]:
        """Leaves the batches in place, to be read again."""
        return (self._read(item) for item, _ in self._items)

    def drain(self) -> Iterator[Batch]:
        while self._items:
            yield self.pop()

    def close(self) -> None:
        self._room += sum(size for _, size in self._items)
        self._items.clear()
        self.rows = 0
        if self._file:
            self._file.close()
            self._file = None

    def _read(self, item: Batch | _Spilled) -> Batch:
        if isinstance(item, Batch):
            return item
        assert self._file
        self._file.seek(item.start)
        return Batch(item.layout, pl.read_ipc_stream(self._file.read(item.length)))
