import pickle
import subprocess
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from typing import Any, Literal

import polars as pl

from pykettle.engine import LayoutUnknown, Settings, Step, setting, step
from pykettle.engine.process import end_process
from pykettle.errors import KettleError, Unsupported, import_extra
from pykettle.steps.python import script_host
from pykettle.values import Batch, Field, Layout, Type, convert
from pykettle.values.charsets import decode
from pykettle.values.zones import java_zone


class OutputField(Settings):
    name: str = setting("field_name")
    type: Type = setting("type")


def _numbered(group: str, tag: str, **more: Any) -> Any:
    def read(element: Any) -> list[str]:
        return [each.text or "" for each in element.iterfind(f"{group}/*") if each.tag.startswith(tag)]

    return setting(group, read=read, **more)


@step("CPythonScriptExecutor")
class CPythonScriptExecutor(Step):
    """Runs a Python script in a process of its own, with its input streams as pandas frames."""

    script: str = setting("py_script", role="script")
    script_in_file: bool = setting("load_script_at_runtime")
    script_file: str = setting("script_to_load", variables=True, role="reads_file")
    frames: list[str] = _numbered("frame_names", "frame_name", variables=True)
    sources: list[str] = _numbered("incoming_step_names", "step_name", role="info_step")
    rows_at_once: Literal["ALL", "Batch", "Row by Row"] = setting("rows_to_process")
    batch_size: int = setting("rows_to_process_size", variables=True)
    samples: bool = setting("reservoir_sampling")
    wanted: str = setting("py_vars_to_get")
    allows_unset: bool = setting("continue_on_unset_vars")
    with_index: bool = setting("include_frame_row_index")
    with_input: bool = setting("include_input_as_output")
    fields: list[OutputField] = setting("output_fields/output_field")

    ignores = ("reservoir_sampling_size", "reservoir_sampling_seed")

    def unsupported(self) -> Iterable[str]:
        if self.samples:
            yield "sampling within the CPython step. Put a Reservoir sampling step before it"
        if len(self.sources) > 1 and (self._at_once or self.with_input):
            yield "several streams into the CPython step, in batches or passed on with its output"

    def layout(self, incoming: Layout) -> Layout:
        if not self.fields:
            raise LayoutUnknown
        return Layout().add(*(Field(each.name, each.type) for each in self.fields))

    @property
    def _at_once(self) -> int:
        return {"ALL": 0, "Batch": max(self.batch_size, 0), "Row by Row": 1}[self.rows_at_once]

    def open(self) -> None:
        if self.script_in_file:
            self.script = decode(self.path(self.script_file).read_bytes())
        if not self.script or len(self.frames) != len(self.sources):
            raise KettleError("it needs a script, and a frame's name for each of its input steps")
        if self.sources and not find_spec("pandas"):
            import_extra("pandas", "cpython")
        command = [sys.executable, "-P", script_host.__file__]
        self.run.permit("command", " ".join(command))
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._host = subprocess.Popen(command, cwd=self.path("."), start_new_session=True, **pipes)
        self.cleanup.callback(end_process, self._host)

    def process(self) -> None:
        for inputs in self._turns():
            if (result := self._result(inputs)) is not None:
                self.emit(self._shaped(result, inputs[0] if self.with_input and inputs else None))

    def _turns(self) -> Iterator[list[Batch]]:
        streams = [self.stream(name) for name in self.sources]
        if not streams or not self._at_once:
            if not streams or streams[-1].peek():
                yield [stream.read_all() for stream in streams]
            return
        held: list[Batch] = []
        for batch in streams[0]:
            parts = list(Batch.concat([*held, batch]).split(self._at_once))
            held = [parts.pop()] if parts[-1].size < self._at_once else []
            yield from ([part] for part in parts)
        yield from ([part] for part in held)

    def _result(self, inputs: list[Batch]) -> Batch | None:
        wanted = [name.strip() for name in self.wanted.split(",") if name.strip()]
        frames = {name: _columns(batch) for name, batch in zip(self.frames, inputs, strict=True) if batch.size}
        request = {
            "script": self.substitute(self.script),
            "frames": frames,
            "wanted": wanted,
            "with_index": self.with_index,
        }
        reply = self.interruptibly(lambda: self._ask(request))
        if reply["output"]:
            self.log.detailed(reply["output"])
        if reply["errors"]:  # even a warning, as in Kettle
            raise KettleError(f"the script: {reply['errors'].strip()}")
        if "Figure" in reply["kinds"].values():
            raise Unsupported("a figure as the CPython step's output")
        if (unset := [name for name in wanted if name not in reply["kinds"]]) and not self.allows_unset:
            raise KettleError(f"the script did not set the variable {unset[0]}")
        if unset and len(wanted) == 1:
            return None
        found = [*reply["columns"], *((name, "String", [None]) for name in unset)]
        layout = Layout(Field(name, Type(type)) for name, type, _ in found)
        columns = [pl.Series(each[2], dtype=field.dtype) for each, field in zip(found, layout, strict=True)]
        local = [java_zone().to_instant(c) if f.type is Type.DATE else c for c, f in zip(columns, layout, strict=True)]
        return Batch.of(layout, local, size=1)

    def _ask(self, request: dict[str, Any]) -> Any:
        assert self._host.stdin and self._host.stdout
        try:
            pickle.dump(request, self._host.stdin)
            self._host.stdin.flush()
            return pickle.load(self._host.stdout)
        except (EOFError, BrokenPipeError):
            raise KettleError(f"the script's process ended with status {self._host.wait()}") from None

    def _shaped(self, result: Batch, passed: Batch | None) -> Batch:
        """The declared fields by name, or else all that there are. An input's field wins over the script's."""
        if passed and passed.size < result.size:
            raise KettleError(f"the script gave {result.size} rows for {passed.size}, so its input cannot be passed on")
        owners = [passed.slice(0, result.size), result] if passed else [result]
        everything = {field.name.lower(): field.converted for owner in reversed(owners) for field in owner.layout}
        names = dict.fromkeys(field.name.lower() for owner in owners for field in owner.layout)
        layout = self.layout(Layout()) if self.fields else Layout(everything[name] for name in names)
        columns = []
        for field in layout:
            owner = next((each for each in owners if field.name in each.layout), None)
            columns.append(owner.column(field.name, field.type) if owner else result.constant(None, field.type))
        return Batch.of(layout, columns, result.size)


def _columns(batch: Batch) -> script_host.Columns:
    columns = []
    for at, field in enumerate(batch.layout):
        values, type = batch.column(at), Type.DATE if field.type.is_date else field.type
        if type is Type.DATE:
            values = java_zone().to_local(convert(values, field.converted, Type.DATE))
        elif type is Type.BOOLEAN:
            values = values.cast(pl.Int8)
        else:
            values = batch.text(at)
        columns.append((field.name, type.value, values.to_list()))
    return columns
