"""Messages to and from V8: JSON, with columns and bytes beside it in binary. The other end is runtime/wire.js.

A message is its blocks, then its JSON in UTF-16, then where the JSON starts. Text is UTF-16 because V8 has no decoder.
"""

import json
import struct
from typing import Any

import polars as pl

_TAG = "\0"  # the key of an object that stands for something else
_SEPARATOR = "\uffff"  # between the cells of a column of text: not a character, so next to never in one
_SAFE = 2**53 - 1
_NUMBERS: dict[str, tuple[pl.DataType, int]] = {
    "doubles": (pl.Float64(), 8),
    "longs": (pl.Int64(), 8),
    "flags": (pl.UInt8(), 1),
}


def encode(value: Any) -> bytes:
    blocks = bytearray()

    def block(data: Any) -> list[int]:
        start = len(blocks)
        blocks.extend(data)
        end = len(blocks)
        blocks.extend(bytes(-end % 8))
        return [start, end]

    def special(item: Any) -> dict[str, Any]:
        if not isinstance(item, pl.Series):
            return {_TAG: "bytes", "data": block(memoryview(item))}
        if item.dtype == pl.Binary or item.null_count() == len(item):
            return {_TAG: "cells", "cells": item.to_list()}
        kind, data = _pack(item)
        if data is None:
            return {_TAG: "cells", "cells": item.to_list()}
        nulls = block(bytes(item.is_null().to_list())) if item.has_nulls() else None
        return {_TAG: kind, "data": block(data), "nulls": nulls}

    text = json.dumps(value, default=special, allow_nan=False, ensure_ascii=False)
    return b"".join((blocks, text.encode("utf-16-le", "surrogatepass"), len(blocks).to_bytes(4, "little")))


def _pack(column: pl.Series) -> tuple[str, Any]:
    if column.dtype == pl.Boolean:
        return "flags", bytes(column.fill_null(False).to_list())
    if column.dtype.is_numeric():
        numbers: Any = column.fill_null(0)
        if column.dtype.is_float() or (column.dtype != pl.Int128 and -_SAFE <= numbers.min() <= numbers.max() <= _SAFE):
            return "doubles", struct.pack(f"{len(column)}d", *numbers.cast(pl.Float64).to_list())
        if column.dtype != pl.Int128:
            return "longs", struct.pack(f"{len(column)}q", *numbers.to_list())
    joined = column.cast(pl.String).fill_null("").str.join(_SEPARATOR).item()
    data = joined.encode("utf-16-le") if joined.count(_SEPARATOR) < len(column) else None
    return "bigints" if column.dtype == pl.Int128 else "texts", data


def decode(message: bytearray) -> Any:
    view = memoryview(message)

    def numbers(kind: str, span: list[int]) -> pl.Series:
        (dtype, width), data = _NUMBERS[kind], bytes(view[span[0] : span[1]])
        return pl.Series([data]).bin.reinterpret(dtype=pl.Array(dtype, len(data) // width)).explode()

    def special(item: dict[str, Any]) -> Any:
        match kind := item.get(_TAG):
            case None:
                return item
            case "bigint":
                return int(item["text"])
            case "bytes":
                return bytes(view[slice(*item["data"])])
            case "cells":
                return pl.Series(item["cells"], dtype=getattr(pl, item["dtype"]))
            case "texts" | "bigints":
                joined = str(view[slice(*item["data"])], "utf-16-le", "replace")
                column = pl.Series([joined]).str.split(_SEPARATOR).explode()
            case _:
                column = numbers(kind, item["data"])
        if item["nulls"]:
            column = column.set(numbers("flags", item["nulls"]).cast(pl.Boolean), None)
        return column.cast(getattr(pl, item["dtype"]))

    start = int.from_bytes(view[-4:], "little")
    return json.loads(str(view[start:-4], "utf-16-le"), object_hook=special)
