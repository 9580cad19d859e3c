"""The rows of a MySQL result, read in bulk. Drivers make a Python object of each value, which costs most of a copy.

A row is a packet of values, each either 0xFB for null, or its length and then its text.
"""

from itertools import count
from typing import Any

import polars as pl

from pykettle.db.session import Rows

_NULL, _END = 0xFB, 0xFE
_LENGTH_BYTES = {0xFC: 2, 0xFD: 3, 0xFE: 8}
_FEWEST_IN_BULK = 200
_FEW_ROWS = 32  # for a result that short, a look at the whole buffer costs too much


def packets(connection: Any) -> Rows:
    """The rows of PyMySQL's unbuffered result. Whatever is not a plain row in the buffer is left to PyMySQL."""
    result, stream = connection._result, connection._rfile
    for number in count():
        packet = connection._read_packet()
        if result._check_packet_is_eof(packet):
            result.unbuffered_active = False
            return
        yield packet.get_all_data()
        if number < _FEW_ROWS:
            continue
        try:
            data = stream.peek()
        except OSError:
            continue  # PyMySQL meets the same error, and words it
        rows, at, end = [], 0, len(data)
        while at + 4 < end and data[at + 4] < _END:
            start = at + 4
            stop = start + (data[at] | data[at + 1] << 8 | data[at + 2] << 16)
            if stop > end:
                break
            rows.append(data[start:stop])
            at = stop
        stream.read(at)
        connection._next_seq_id = (connection._next_seq_id + len(rows)) % 256
        yield from rows


def cells(rows: list[bytes], width: int) -> list[pl.Series]:
    """Each column's values, as bytes."""
    if len(rows) < _FEWEST_IN_BULK:
        values = zip(*(_cells_of(row, width) for row in rows), strict=True) if rows else [()] * width
        return [pl.Series(column, dtype=pl.Binary) for column in values]
    packed = pl.Series(rows, dtype=pl.Binary)
    columns = []
    at = pl.zeros(len(rows), pl.Int64, eager=True)
    for _ in range(width):
        first = packed.bin.get(at).cast(pl.Int64)
        null, start = first == _NULL, at + 1
        size = first * ~null
        if (first > _NULL).any():
            extra = first.replace_strict(_LENGTH_BYTES, default=0)
            parts = (
                packed.bin.get(start + n, null_on_oob=True).fill_null(0).cast(pl.Int64) * (extra > n) * 256**n
                for n in range(4)
            )
            size, start = sum(parts, size * (extra == 0)), start + extra
        column = pl.select(pl.lit(packed).bin.slice(start, size)).to_series()
        columns.append(column.set(null, None) if null.any() else column)
        at = start + size
    return columns


def _cells_of(row: bytes, width: int) -> list[bytes | None]:
    values, at = [], 0
    for _ in range(width):
        first, extra = row[at], _LENGTH_BYTES.get(row[at], 0)
        start = at + 1 + extra
        at = start + (int.from_bytes(row[at + 1 : start], "little") if extra else first * (first != _NULL))
        values.append(None if first == _NULL else row[start:at])
    return values
