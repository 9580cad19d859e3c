"""A text file as UTF-8, whatever its encoding, a block of whole lines at a time."""

import codecs
from collections.abc import Iterator
from typing import IO

import polars as pl

from pykettle.errors import KettleError
from pykettle.values import charsets

BLOCK_BYTES = 2 * 2**20
MOST_BLOCKS = 8  # that wait to fill a batch, so that long lines take no more memory than short ones
LONGEST_LINE = 64 * 2**20
_NOT_ASCII = bytes(range(128, 256))
_MARKS = {
    codecs.BOM_UTF8: "UTF-8",
    codecs.BOM_UTF32_LE: "UTF-32LE",
    codecs.BOM_UTF32_BE: "UTF-32BE",
    codecs.BOM_UTF16_LE: "UTF-16LE",
    codecs.BOM_UTF16_BE: "UTF-16BE",
    "\ufeff".encode("gb18030"): "GB18030",
}


class BadLine(KettleError):
    """A fault in a text file. Its reader adds the file's name."""

    def __init__(self, line: int, fault: str) -> None:
        super().__init__(f"line {line}: {fault}")


class Undecodable(Exception):
    """Raised after the lines before it have been given, so that whoever counts them knows where it is."""


def blocks(file: IO[bytes], encoding: str, size: int = -1) -> Iterator[bytes]:
    """Reads `size` bytes, or all. As in Kettle's Text file input, a byte order mark overrules the encoding."""
    held = b""
    for data in _as_utf8(file, encoding, size):
        held += data
        # A last CR may be half of a CR LF.
        if end := held.rfind(b"\n") + 1 or held.rfind(b"\r", 0, -1) + 1:
            yield held[:end]
            held = held[end:]
        elif len(held) > LONGEST_LINE:
            raise Undecodable(f"the line is longer than {LONGEST_LINE >> 20} MB, the limit")
    if held:
        yield held


def _as_utf8(file: IO[bytes], encoding: str, size: int) -> Iterator[bytes]:
    decoder = None
    while data := file.read(BLOCK_BYTES if size < 0 else min(size, BLOCK_BYTES)):
        size -= len(data)
        if not decoder:
            if data.startswith((b"PK\x03\x04", b"\x1f\x8b\x08", b"\xd0\xcf\x11\xe0")):
                raise Undecodable("this is a workbook or a compressed file, not text")
            mark = next(filter(data.startswith, _MARKS), b"")
            data, encoding = data[len(mark) :], _MARKS.get(mark, encoding)
            codec = charsets.codec(encoding)
            codec += "-be" * (codec in ("utf-16", "utf-32"))
            decoder = codecs.getincrementaldecoder(codec)(charsets.errors())
        if codec == "utf-8":
            data = decoder.getstate()[0] + data
            decoder.reset()
            # The last character may be cut short, so what follows the last ASCII one goes through the decoder.
            if _is_utf8(start := data.rstrip(_NOT_ASCII)):
                yield start
                data = data[len(start) :]
        if data:
            yield from _decoded(decoder, data, encoding or codec)
    if decoder:
        yield from _decoded(decoder, b"", encoding or codec)


def _is_utf8(data: bytes) -> bool:
    """Ten times as fast as decoding it."""
    try:
        return data.isascii() or len(pl.Series([data]).cast(pl.String)) > 0
    except pl.exceptions.PolarsError:
        return False


def _decoded(decoder: codecs.IncrementalDecoder, data: bytes, encoding: str) -> Iterator[bytes]:
    try:
        yield decoder.decode(data, final=not data).encode()
    except UnicodeDecodeError as error:
        decoder.reset()
        yield decoder.decode(error.object[: error.start]).encode()
        raise Undecodable(
            f"the bytes {error.object[error.start : error.end].hex(' ')} are not {encoding} text. "
            "Was the file saved in another encoding? Set that one in the step"
        ) from None
