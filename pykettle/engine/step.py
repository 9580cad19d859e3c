"""A step of a transformation. Most steps build on a shape in shapes.py rather than on this directly."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, cast

import polars as pl

from pykettle.engine.board import Worker
from pykettle.engine.channel import Channel
from pykettle.engine.component import Component, T
from pykettle.engine.error_hop import ErrorHop
from pykettle.engine.inputs import Input
from pykettle.engine.outputs import Output
from pykettle.engine.result import Counters
from pykettle.engine.scope import Scope
from pykettle.engine.spool import Spool
from pykettle.engine.stopping import StopSignal
from pykettle.engine.variables import Variables
from pykettle.errors import KettleError
from pykettle.model.definition import Node
from pykettle.values import Batch, Layout, Problem, Row, RowErrors, conventions

if TYPE_CHECKING:
    from pykettle.engine.transformation import TransformationRun

_ALLOW_INCOMPLETE = "KETTLE_ALLOW_EMPTY_FIELD_NAMES_AND_TYPES"
_CELLS_IN_A_BATCH = 1_000_000
_LONGEST_HOLD = 0.1  # seconds that a slow source's rows wait for more


class LayoutUnknown(KettleError):
    def __init__(self, reason: str = "the fields are known only once rows arrive") -> None:
        super().__init__(reason)


class Step(Component):
    """One copy of a step. All steps are opened, then each is processed in a thread of its own, then closed."""

    kind = "step"
    run_state = (
        *Component.run_state,
        *("copy_number", "copy_count", "counters", "errors", "done", "cleanup", "worker", "input", "output"),
        *("error_hop", "taps", "incoming", "outgoing"),
    )
    error_code: ClassVar[str | None] = None  # on the error hop, for a Problem that has none
    mixes_layouts: ClassVar[bool] = False  # it takes each batch in its own layout, not in that of the first

    def _attach(self, scope: Scope, node: Node, variables: Variables) -> None:
        super()._attach(scope, node, variables)
        self.copy_number = int(variables["Internal.Step.CopyNr"])
        self.copy_count = int(variables["Internal.Step.Unique.Count"])
        self.log = scope.log.about(f"{node.name}.{self.copy_number}")
        self.stop = StopSignal()
        self.worker = Worker(self.transformation.board, self.stop)
        self.counters = Counters()
        self.errors = 0
        self.done = False
        self.cleanup = ExitStack()
        self.input = Input(self, [])
        self.output = Output([], distributes=True)
        self.error_hop: ErrorHop | None = None
        self.taps: list[Channel] = []  # they get every row too: how a parent reads a step of its sub-transformation
        self._streams: dict[str, Input] = {}
        self._targets: dict[str, Output] = {}
        self._emitted_layout: Layout | None = None

    # What a step defines

    def layout(self, incoming: Layout) -> Layout:
        """The fields that it emits, without running or opening anything. Raises LayoutUnknown if only a run tells."""
        return incoming

    def open(self) -> None:
        """Kettle's init: a failure here keeps the transformation from starting. Put what to close on `cleanup`."""

    def process(self) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """Follows `open` whatever happened, even a failure in it: see `errors` and `stop`."""

    # What a step uses

    @property
    def transformation(self) -> "TransformationRun":
        return cast("TransformationRun", self.scope)

    def stream(self, step_name: str) -> Input:
        """The rows of one step before this one. A setting with the role info_step keeps them out of `input`."""
        if (key := step_name.lower()) not in self._streams:
            channels = [channel for channel in self.input.channels if channel.source.name.lower() == key]
            if not channels:
                raise KettleError(f"it reads from step [{step_name}], but no enabled hop comes from there")
            self.input.channels = [channel for channel in self.input.channels if channel not in channels]
            self._streams[key] = Input(self, channels)
        return self._streams[key]

    def target(self, step_name: str) -> Output:
        if (key := step_name.lower()) not in self._targets:
            channels = [channel for channel in self.output.channels if channel.target.name.lower() == key]
            if not channels:
                raise KettleError(f"it sends rows to step [{step_name}], but no enabled hop leads there")
            self._targets[key] = Output(channels, distributes=True)
        return self._targets[key]

    def emit(self, batch: Batch, to: str | None = None) -> None:
        """Sends rows down the step's hops, or to one step. An empty batch tells only its layout."""
        self._show_watchers(batch)
        self._pass_on(batch, to)

    def emit_routed(self, batch: Batch, shares: Mapping[str | None, pl.Series]) -> None:
        """Sends each target the rows where its mask is true. Whoever watches sees them in their own order."""
        watched = self.taps or any(hooks.wants_rows(self) for hooks in self.run.hooks)
        picks = [mask.arg_true() for mask in shares.values() if watched]
        self._show_watchers(batch.take(pl.concat(picks).sort()) if picks else batch.slice(0, 0))
        for to, mask in shares.items():
            self._pass_on(batch.filter(mask), to)

    def _show_watchers(self, batch: Batch) -> None:
        self._emitted_layout = batch.layout
        if batch.size:
            self.stop.check()
            for hooks in self.run.hooks:
                hooks.rows_written(self, batch)
            for tap in self.taps:
                tap.put(batch)

    def _pass_on(self, batch: Batch, to: str | None) -> None:
        if batch.size and not to and batch.layout.incomplete and not conventions().switch(_ALLOW_INCOMPLETE):
            raise KettleError(f"{batch.layout.incomplete}; Kettle passes that on only with {_ALLOW_INCOMPLETE}=true")
        output = self.target(to) if to else self.output
        for part in batch.split(self.batch_rows(batch.layout)):
            self.stop.check()
            if to:
                for hooks in self.run.hooks:
                    hooks.rows_routed(self, part, to)
            self.counters.written += output.send(part)

    def attempt(self, work: Callable[[Batch], object], batch: Batch) -> None:
        """Does `work` on the rows for which it raises no RowErrors, and rejects the others.

        It is called again without the bad rows, so it must emit nothing and change no state before it can raise.
        """
        problems: dict[int, Problem] = {}
        while True:
            fatal = self.first_fatal(batch, problems)
            rest = batch.slice(0, fatal[0]) if fatal else batch
            positions = None
            if problems:
                positions = pl.int_range(rest.size, eager=True)
                positions = positions.filter(~positions.is_in(list(problems)))
                rest = rest.take(positions)
            try:
                if rest.size:
                    work(rest)
                break
            except RowErrors as error:
                rows = list(error.problems) if positions is None else positions.gather(list(error.problems)).to_list()
                problems.update(zip(rows, error.problems.values(), strict=True))
        self.reject(batch, problems)

    def reject(self, batch: Batch, problems: Mapping[int, Problem]) -> None:
        """Sends these rows of the batch last read down the error hop. Without one, or past its limit, fails."""
        fatal = self.first_fatal(batch, problems)
        allowed = {row: problem for row, problem in problems.items() if not fatal or row <= fatal[0]}
        if self.error_hop and allowed:
            rejected = self.error_hop.rows(batch, allowed)
            for hooks in self.run.hooks:
                hooks.rows_rejected(self, rejected)
            self.error_hop.output.send(rejected)
            self.counters.rejected += rejected.size
        if fatal:
            self.counters.read -= min(batch.size - fatal[0] - 1, self.counters.read)  # Kettle never got to these
            raise KettleError(fatal[1])

    def first_fatal(self, batch: Batch, problems: Mapping[int, Problem]) -> tuple[int, str] | None:
        """The first row of the batch at which these problems fail the step, and why."""
        if not self.error_hop:
            return (first := min(problems), problems[first].message) if problems else None
        read_before = (self.counters.read if self.input else self.counters.input) - batch.size
        return self.error_hop.limit_passed(list(problems), batch.size, max(read_before, 0), self.counters.rejected)

    def batch_rows(self, layout: Layout) -> int:
        """How many rows of this layout make a full batch."""
        return min(self.run.options.batch_rows, max(_CELLS_IN_A_BATCH // (len(layout) or 1), 1))

    def batched(self, layout: Layout, rows: Iterable[Row]) -> Iterator[Batch]:
        """Rows that come one at a time, in batches that are full or have waited briefly. A failure loses none."""
        held: list[Row] = []
        most, due = self.batch_rows(layout), time.monotonic() + _LONGEST_HOLD
        try:
            for row in rows:
                held.append(row)
                if len(held) >= most or time.monotonic() > due:
                    full, held = held, []
                    yield Batch.from_rows(layout, full)
                    due = time.monotonic() + _LONGEST_HOLD
        except Exception:
            yield Batch.from_rows(layout, held)
            raise
        yield Batch.from_rows(layout, held)

    def ahead(self, items: Iterator[T]) -> Iterator[T]:
        """The same items, each fetched in another thread while the one before it is worked on."""

        def fetch() -> T | None:
            return next(items, None)

        with ThreadPoolExecutor(1, self.name) as fetcher:
            coming = fetcher.submit(self.run.call, fetch)
            while (item := coming.result()) is not None:
                coming = fetcher.submit(self.run.call, fetch)
                yield item

    @property
    def memory_budget(self) -> int:
        """The bytes of rows that the step may hold before it spills."""
        return self.run.options.memory_mb * 2**20

    def spool(self, memory_bytes: int | None = None) -> Spool:
        """A place to hold rows, which spills beyond the budget and goes when the step ends."""
        spool = Spool(
            self.memory_budget if memory_bytes is None else memory_bytes, self.variables.get("java.io.tmpdir")
        )
        self.cleanup.callback(spool.close)
        return spool

    def add_result_file(self, path: Path, comment: str = "") -> None:
        self.transformation.result.files[path] = self.result_file(path, comment)

    def declared_layout(self, to: "Step | None" = None) -> Layout:
        """The layout of what it sends to a step: as emitted if it has been, else as `layout` foretells."""
        if self.error_hop and any(channel.target is to for channel in self.error_hop.output.channels):
            return self.error_hop.layout(self.input.declared_layout())
        if self._emitted_layout is not None:
            return self._emitted_layout
        return self.layout(self.input.declared_layout())

    # What the scheduler uses

    def channels_in(self) -> list[Channel]:
        return [channel for stream in (self.input, *self._streams.values()) for channel in stream.channels]

    def channels_out(self) -> list[Channel]:
        return self.output.channels + (self.error_hop.output.channels if self.error_hop else [])


class MissingStep(Step):
    def unsupported(self) -> Iterable[str]:
        yield f"the step {self.node.type}"

    def layout(self, incoming: Layout) -> Layout:
        raise LayoutUnknown
