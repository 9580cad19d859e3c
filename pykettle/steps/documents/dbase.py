"""dBase tables, read a block of records at a time."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
import polars as pl

from pykettle.errors import KettleError
from pykettle.values import Field, Problem, RowErrors, Trim, Type, charsets, convert, parse, trim
from pykettle.values.columns import only

_TYPES = dict.fromkeys("CM", Type.STRING) | dict.fromkeys("NFI", Type.NUMBER) | {"L": Type.BOOLEAN, "D": Type.DATE}
_DELETED, _END = b"*\x1a"


@dataclass
class Column:
    field: Field
    kind: str
    start: int
    size: int


class Table:
    def __init__(self, file: IO[bytes], encoding: str) -> None:
        self._file, self._encoding = file, encoding
        self.columns: list[Column] = []
        self._count, header_size, self._record_size = struct.unpack("<4xIHH20x", file.read(32).ljust(32, b"\0"))
        header, start = file.read(max(header_size - 32, 0)), 1
        for at in range(0, len(header) - 31, 32):
            if header[at] == 0x0D:
                break
            name, letter, size, decimals = struct.unpack_from("<11sc4xBB", header, at)
            if type := _TYPES.get(kind := letter.decode("latin-1")):
                sizes = {Type.STRING: (size, -1), Type.NUMBER: (size, decimals)}.get(type, (-1, -1))
                field = Field(charsets.decode(name.partition(b"\0")[0], encoding), type, *sizes)
                self.columns.append(Column(field, kind, start, size))
            start += size
        if not self.columns or not 1 < start <= self._record_size or not all(each.size for each in self.columns):
            raise KettleError("it is not a dBase file")

    def blocks(self, rows: int) -> Iterator[list[pl.Series]]:
        """The columns of the records that are not deleted."""
        seen = 0
        while data := self._file.read(rows * self._record_size):
            whole = len(data) // self._record_size
            records = np.frombuffer(data, np.uint8, whole * self._record_size).reshape(whole, self._record_size)
            ends = np.flatnonzero(records[:, 0] == _END)
            records = records[: ends[0]] if len(ends) else records
            seen += len(records)
            records = records[records[:, 0] != _DELETED]
            yield [
                self._values(column, records[:, column.start : column.start + column.size]) for column in self.columns
            ]
            if len(ends):
                return
        if seen < self._count:
            raise KettleError(f"it is cut short after {seen} of its {self._count} records")

    def _values(self, column: Column, cells: np.ndarray) -> pl.Series:
        field, cells = column.field, np.ascontiguousarray(cells)
        if column.kind == "I":
            return pl.Series(cells.view("<i4").ravel()).cast(pl.Float64)
        if column.kind == "L":
            return pl.Series(np.isin(cells[:, 0], list(b"YyTt")))
        if column.kind == "M":  # the text lies in another file, which Kettle does not read
            return pl.repeat(None, len(cells), dtype=pl.String, eager=True)
        data = pl.Series(cells.view(f"S{column.size}").ravel().tolist(), dtype=pl.Binary)
        if cells.max(initial=0) < 128:
            text = data.cast(pl.String)
        else:
            text = convert(data, Field(field.name, Type.BINARY, encoding=self._encoding), Type.STRING).fill_null("")
        if column.kind == "C":
            return trim(text, Trim.RIGHT)
        if column.kind == "D":
            return parse(only(text, text.str.contains("^[0-9]{8}$")), field.with_(mask="yyyyMMdd", lenient_date=True))
        text = trim(text)
        text = only(text, ~text.str.contains(r"^$|\?"))
        values = text.cast(pl.Float32 if column.kind == "F" else pl.Float64, strict=False)
        bad = values.is_null() & text.is_not_null()
        RowErrors.check(bad, lambda row: Problem(f"field {field.name!r}: {text[row]!r} is not a number"))
        return values.cast(pl.Float64)
