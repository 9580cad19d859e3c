"""`--capture`: each step's rows as JSON."""

import json
import math
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pykettle.api import Outcome
from pykettle.errors import KettleError
from pykettle.values import Batch, Field, Type, convert

_ISO = {Type.DATE: "yyyy-MM-dd'T'HH:mm:ss.SSS", Type.TIMESTAMP: "yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSS"}


def write_capture(outcome: Outcome, transformation: str, path: Path) -> None:
    steps = {}
    for (owner, name), batches in outcome.captured.items():
        if owner == transformation and batches:
            with suppress(KettleError):  # lazy text that does not convert, which the run itself never read
                steps[name] = outcome.call(partial(_step, batches))
    path.write_text(json.dumps({"steps": steps}, ensure_ascii=False), "utf-8")


def _step(batches: list[Batch]) -> dict[str, Any]:
    batches = [batch for batch in batches if batch.size] or batches
    rows: list[Any] = []
    for batch in batches:
        columns = [_values(batch, at) for at in range(len(batch.layout))]
        rows += zip(*columns, strict=True) if columns else [()] * batch.size
    return {"fields": [{"name": field.name, "type": field.type.value} for field in batches[0].layout], "rows": rows}


def _values(batch: Batch, at: int) -> list[Any]:
    column, type = batch.column(at), batch.layout[at].type
    if type in _ISO:
        column = convert(column, Field("", type, mask=_ISO[type]), Type.STRING)
    elif type is Type.BINARY:
        column = column.bin.encode("base64")
    elif type is Type.NUMBER:
        return [value if value is None or math.isfinite(value) else json.dumps(value) for value in column]
    return column.to_list()
