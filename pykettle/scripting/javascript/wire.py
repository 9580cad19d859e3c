"""Messages to and from V8: JSON, with columns and bytes beside it in binary. The other end is runtime/wire.js.

A message is its blocks, then its JSON in UTF-16, then where the JSON starts. Text is UTF-16 because V8 has no decoder.
"""

import json
from typing import Any

import polars as pl

_TAG = "\0"  # the key of an object that stands for something else
_SEPARATOR = "\uffff"  # between the cells of a column of text: not a character, so next to never in one
_SAFE = 2**53 - 1
_FEW = 16  # cells that go quicker as JSON
_BLANKS: dict[object, object] = {pl.String: "", pl.Boolean: False}
_NUMBERS = {"doubles": "<f8", "longs": "<i8", "ints": "<i4", "flags": "?"}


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
        if item.null_count() == len(item):
            return {_TAG: "nulls", "data": len(item)}
        kind, data = _pack(item)
        if data is None:
            return {_TAG: "cells", "cells": item.to_list()}
        nulls = block(item.is_null().to_numpy().tobytes()) if item.has_nulls() else None
        return {_TAG: kind, "data": block(data), "nulls": nulls}

    text = json.dumps(value, default=special, allow_nan=False, ensure_ascii=False)
    return b"".join((blocks, text.encode("utf-16-le", "surrogatepass"), len(blocks).to_bytes(4, "little")))


def _pack(column: pl.Series) -> tuple[str, bytes | None]:
    """Nulls are sent apart, so any value may stand for them."""
    if column.dtype == pl.Binary or (len(column) <= _FEW and column.dtype != pl.Int128 and all(map(_is_json, column))):
        return "cells", None
    filled: Any = column.fill_null(_BLANKS.get(column.dtype.base_type(), 0)) if column.has_nulls() else column
    if column.dtype == pl.Int128:
        return "bigints", filled.cast(pl.String).str.join(_SEPARATOR).item().encode("utf-16-le")
    if column.dtype == pl.String:
        joined = filled.str.join(_SEPARATOR).item()
        return "texts", joined.encode("utf-16-le") if joined.count(_SEPARATOR) < len(column) else None
    numbers = filled.to_numpy()
    if column.dtype.is_integer():
        size = max(-int(numbers.min()), int(numbers.max()))
        kind = "ints" if size < 2**31 else "doubles" if size <= _SAFE else "longs"
    else:
        kind = "flags" if column.dtype == pl.Boolean else "doubles"
    return kind, numbers.astype(_NUMBERS[kind], copy=False).tobytes()


def _is_json(cell: Any) -> bool:
    return cell is None or isinstance(cell, str) or abs(cell) <= _SAFE


def decode(message: bytearray) -> Any:
    view = memoryview(message)

    def numbers(kind: str, span: list[int]) -> pl.Series:
        import numpy as np

        return pl.Series(np.frombuffer(view[slice(*span)], _NUMBERS[kind]).copy())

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
            column = column.set(numbers("flags", item["nulls"]), None)
        dtype = getattr(pl, item["dtype"])
        return column if column.dtype == dtype else column.cast(dtype)

    start = int.from_bytes(view[-4:], "little")
    return json.loads(str(view[start:-4], "utf-16-le"), object_hook=special)
