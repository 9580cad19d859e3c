"""The process in which a CPython script runs. It is started by its path, and imports nothing of pykettle."""

import contextlib
import csv
import io
import os
import pickle
import sys
import traceback
from typing import Any

Columns = list[tuple[str, str, list[Any]]]  # each with its name and its Kettle type


def frame_of(columns: Columns) -> Any:
    """By way of CSV, as in Kettle's plugin, so that pandas gives the columns the types that scripts expect."""
    import pandas

    csv.writer(text := io.StringIO()).writerows(
        [[name for name, _, _ in columns], *zip(*(each[2] for each in columns), strict=True)]
    )
    frame = pandas.read_csv(io.StringIO(text.getvalue()), na_values="?", skip_blank_lines=False)
    for name, type, _ in columns:
        if type == "Boolean":
            frame[name] = frame[name] == 1
        elif type == "Date":
            frame[name] = pandas.to_datetime(frame[name], unit="ms")
    return frame


def columns_of(frame: Any, with_index: bool) -> Columns:
    columns = []
    for name, values in [("index", frame.index.to_series())] * with_index + list(frame.items()):
        type = {"b": "Boolean", "M": "Date", "i": "Number", "u": "Number", "f": "Number"}.get(
            values.dtype.kind, "String"
        )
        plain: Any = {"Boolean": bool, "Number": float, "String": str}.get(type, _local_millis)
        columns.append(
            (str(name), type, [None if gap else plain(each) for each, gap in zip(values, values.isna(), strict=True)])
        )
    return columns


def _local_millis(moment: Any) -> int:
    return int(moment.tz_localize(None).as_unit("ms").asm8.astype("int64"))


def answer(request: dict[str, Any], variables: dict[str, Any]) -> dict[str, Any]:
    variables.update((name, frame_of(columns)) for name, columns in request["frames"].items())
    with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.redirect_stderr(io.StringIO()) as errors:
        try:
            exec(compile(request["script"], "the script", "exec"), variables)
        except (Exception, SystemExit) as error:
            lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == "the script"]
            print(*(f"line {line}:" for line in lines[-1:]), f"{type(error).__name__}: {error}", file=sys.stderr)
    found = {name: variables[name] for name in request["wanted"] if variables.get(name) is not None}
    kinds = {name: type(value).__name__ for name, value in found.items()}
    reply = {"output": output.getvalue(), "errors": errors.getvalue(), "kinds": kinds}
    if len(request["wanted"]) == 1 and "DataFrame" in kinds.values():
        return reply | {"columns": columns_of(found[request["wanted"][0]], request["with_index"])}
    return reply | {"columns": [(name, "String", [str(value)]) for name, value in found.items()]}


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(quiet := os.open(os.devnull, os.O_RDWR), 0)  # programs that the script starts must not reach the two pipes
    os.dup2(quiet, 1)
    variables: dict[str, Any] = {}
    with contextlib.suppress(EOFError):
        while True:
            pickle.dump(answer(pickle.load(requests), variables), replies)
            replies.flush()


if __name__ == "__main__":
    main()
