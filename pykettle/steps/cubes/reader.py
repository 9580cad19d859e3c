"""Reads what writer.py describes. Where a row begins shows only once the one before is read, so this is a loop."""

import ipaddress
import struct
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import IO, Any, TypeVar

import polars as pl

from pykettle.values import Batch, Field, Layout, Row, Trim, Type, charsets, conventions, map_distinct
from pykettle.values.addresses import read_address
from pykettle.values.masks import default_mask

T = TypeVar("T")
_BLOCK_BYTES = 2**20
_LAZY, _INDEXED = 1, 2
_INT = struct.Struct(">i")
_FIXED = {
    type: struct.Struct(form)
    for type, form in {
        Type.INTEGER: ">q",
        Type.DATE: ">q",
        Type.NUMBER: ">d",
        Type.BOOLEAN: "?",
        Type.TIMESTAMP: "12s",
    }.items()
}


class NoCube(Exception):
    pass


class CubeReader:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._data, self._at = file, b"", 0
        try:
            described = [self._description() for _ in range(self._take(">i")[0])]
        except (ValueError, IndexError, RecursionError):
            raise NoCube("its fields cannot be read") from None
        self.layout = Layout().add(*(field for field, _ in described))
        self._indexes = [index for _, index in described]

    def _more(self) -> bool:
        """Drops what has been read. It reads as much as it holds, so that a long value costs no more than its size."""
        block = self._file.read(max(_BLOCK_BYTES, len(self._data) - self._at))
        self._data, self._at = self._data[self._at :] + block, 0
        return bool(block)

    def _take(self, form: str) -> tuple[Any, ...]:
        while len(self._data) - self._at < (size := struct.calcsize(form)):
            if not self._more():
                raise NoCube("it ends among its fields")
        self._at += size
        return struct.unpack_from(form, self._data, self._at - size)

    def _bytes(self) -> bytes:
        return self._take(f"{max(self._take('>i')[0], 0)}s")[0]

    def _texts(self, count: int) -> list[str]:
        return [self._bytes().decode() for _ in range(count)]

    def _description(self) -> tuple[Field, list[Any] | None]:
        """A field, and the values that its rows give by number if they do."""
        code, storage = self._take(">ii")
        type, stored_as, index = Type.from_code(code), None, None
        if storage == _INDEXED:
            form = _FIXED.get(type)
            index = [self._take(form.format)[0] if form else self._bytes() for _ in range(self._take(">i")[0])]
        elif storage == _LAZY and self._take("?")[0]:
            stored_as = self._description()[0]
        (name,), (length, precision) = self._texts(1), self._take(">ii")
        origin, comment, mask, decimal, grouping, currency = self._texts(6)
        (trim, case_insensitive), _ = self._take(">i?"), self._bytes()
        by_code, strength, descending, padded, lenient_date = self._take(">?i???")
        gregorian_change, locale, zone = self._texts(3)
        is_usual = mask == default_mask(type) if type.is_numeric else not mask
        field = Field(name, type, length, precision, None if is_usual else mask, decimal, grouping, currency).with_(
            trim=list(Trim)[trim],
            case_insensitive=case_insensitive,
            collation=None if by_code else strength,
            descending=descending,
            padded=padded,
            lenient_date=lenient_date,
            lenient_number=self._take("?")[0],
            locale="" if locale == conventions().locale else locale,
            zone="" if zone == conventions().zone else zone,
            gregorian_change=gregorian_change,
            origin=origin,
            comment=comment,
        )
        if storage == _LAZY:
            field = field.with_(stored_as=(stored_as or field).with_(type=Type.STRING), read_mask=field.mask)
        return field, index

    def rows(self) -> Iterator[Row]:
        """Text is still bytes in them: see `batch`."""
        forms = [
            _INT if index is not None else None if field.stored_as else _FIXED.get(field.type)
            for field, index in zip(self.layout, self._indexes, strict=True)
        ]
        cells = [(form.unpack_from, form.size + 1) if form else (_INT.unpack_from, 0) for form in forms]
        while True:
            data, at, end = self._data, self._at, len(self._data)
            try:
                while at < end:
                    row: list[Any] = []
                    for unpack, size in cells:
                        if data[at]:
                            row.append(None)
                            at += 1
                        elif size:
                            row.append(unpack(data, at + 1)[0])
                            at += size
                        elif (length := unpack(data, at + 1)[0]) >= 0:
                            at += 5 + length
                            row.append(data[at - length : at])
                        else:
                            raise NoCube("a value has a negative length")
                    if at > end:
                        break
                    self._at = at = at if cells else at + 1  # a row without fields is one byte
                    yield row
            except (IndexError, struct.error):
                pass  # the row goes on in the next block
            if not self._more():
                if self._data:
                    raise NoCube("it ends within a row")
                return

    def batch(self, rows: Sequence[Row]) -> Batch:
        try:
            columns = list(map(_column, zip(*rows, strict=True), self.layout, self._indexes))
        except (ValueError, IndexError, ArithmeticError, pl.exceptions.PolarsError):
            raise NoCube("a value does not fit its field") from None
        return Batch.of(self.layout, columns, len(rows))


def _column(values: Sequence[Any], field: Field, index: list[Any] | None) -> pl.Series:
    if index is not None:
        values = _each(index.__getitem__, values)
    if field.stored_as:  # text in the machine's encoding
        return map_distinct(pl.Series(values, dtype=pl.Binary), charsets.decode, pl.String())
    if field.type is Type.TIMESTAMP:
        values = _each(_nanoseconds, values)
    elif field.type is Type.INET:
        values = _each(lambda packed: read_address(str(ipaddress.ip_address(packed))), values)
    elif field.type is Type.BIGNUMBER:
        values = _each(lambda text: f"{Decimal(text.decode()):f}" if b"E" in text else text.decode(), values)
    elif field.dtype == pl.String:
        return pl.Series(values, dtype=pl.Binary).cast(pl.String)
    return pl.Series(values, dtype=field.dtype)


def _each(function: Callable[[Any], T], values: Sequence[Any]) -> list[T | None]:
    return [None if value is None else function(value) for value in values]


def _nanoseconds(data: bytes) -> int:
    millis, nanos = struct.unpack(">qi", data)
    return millis // 1000 * 10**9 + nanos
