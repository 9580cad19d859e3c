"""Calculations on the file that field A names."""

import codecs
import hashlib
import io
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any

import polars as pl
from lxml import etree

from pykettle.files.paths import shown
from pykettle.steps.fields.calculator.calculation import Calculation, Call, giving
from pykettle.values import BadValue, Type, conventions, map_distinct


def _of_file(type: Type, read: Callable[[IO[bytes], Call], Any], otherwise: Any = None) -> Calculation:
    def compute(call: Call) -> pl.Series:
        def of_name(name: str) -> Any:
            call.step.stop.check()
            if (path := call.step.path(name)).is_file():
                with path.open("rb") as file:
                    return read(file, call)
            if call.needs_file and not path.exists():
                raise BadValue(f"the file {shown(path)} does not exist")
            return None

        results = map_distinct(call.a.text, of_name, type.dtype, call.a.field.name)
        return results if otherwise is None else results.fill_null(otherwise)

    return giving(type, compute)


def _chunks(file: IO[bytes], call: Call) -> Iterator[bytes]:
    while chunk := file.read(2**20):
        call.step.stop.check()
        yield chunk


def _checksum(update: Callable[..., int]) -> Calculation:
    def read(file: IO[bytes], call: Call) -> int:
        total = update(b"")
        for chunk in _chunks(file, call):
            total = update(chunk, total)
        return total

    return _of_file(Type.INTEGER, read, otherwise=0)


def _digest(algorithm: str) -> Calculation:
    def read(file: IO[bytes], call: Call) -> str:
        digest = hashlib.new(algorithm, usedforsecurity=False)
        for chunk in _chunks(file, call):
            digest.update(chunk)
        return digest.hexdigest()

    return _of_file(Type.STRING, read)


def _encoding(file: IO[bytes], _: Call) -> str:
    """Kettle's guess, from the first 4090 bytes."""
    head = file.read(4090)
    for mark, name in ((codecs.BOM_UTF16_LE, "UTF-16LE"), (codecs.BOM_UTF16_BE, "UTF-16BE")):
        if head.startswith(mark):
            return name
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return conventions().encoding
    return "US-ASCII" if head.isascii() else "UTF-8"


class _Discard:
    """A parser's target that keeps nothing."""

    def close(self) -> None:
        pass


def _is_well_formed(file: IO[bytes], call: Call) -> bool:
    parser = etree.XMLParser(target=_Discard(), resolve_entities=False, no_network=True)  # type: ignore[arg-type]
    try:
        for chunk in _chunks(file, call):
            parser.feed(chunk)
        parser.close()
    except etree.XMLSyntaxError:
        return False
    return True


def _texts_are_well_formed(call: Call) -> pl.Series:
    documents = call.a.to(Type.BINARY)
    return map_distinct(documents, lambda data: _is_well_formed(io.BytesIO(data), call), pl.Boolean()).fill_null(False)


CALCULATIONS = {
    "CRC32": _checksum(zlib.crc32),
    "ADLER32": _checksum(zlib.adler32),
    "MD5": _digest("md5"),
    "SHA1": _digest("sha1"),
    "LOAD_FILE_CONTENT_BINARY": _of_file(Type.BINARY, lambda file, _: file.read()),
    "GET_FILE_ENCODING": _of_file(Type.STRING, _encoding),
    "CHECK_XML_FILE_WELL_FORMED": _of_file(Type.BOOLEAN, _is_well_formed, otherwise=False),
    "CHECK_XML_WELL_FORMED": giving(Type.BOOLEAN, _texts_are_well_formed),
}
