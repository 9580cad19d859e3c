"""How a run ended."""

from pathlib import Path
from typing import Any, Self

import polars as pl

from pykettle.api.recorder import Recorder
from pykettle.engine.result import Counters, Result
from pykettle.engine.run import Run
from pykettle.engine.scope import Scope
from pykettle.errors import KettleError, Status, Unsupported
from pykettle.values import Batch
from pykettle.values.frames import to_frame


class Outcome:
    def __init__(
        self, status: Status, result: Result, seconds: float, run: Run, scope: Scope | None, recorder: Recorder
    ) -> None:
        self.status = status
        self.result = result  # Kettle's own, as the last entry left it
        self.seconds = seconds
        self.stopped = run.stop.is_set and not run.refusals
        self.errors: list[str] = list(run.errors)  # the last hundred, handled by a failure hop or not
        self.refusals = run.refusals
        self.variables: dict[str, str] = dict(scope.variables if scope else {})
        self.files: list[Path] = list(result.files)
        self.counters: dict[tuple[str, str], Counters] = recorder.counters()  # by transformation and step
        self.captured: dict[tuple[str, str], list[Batch]] = recorder.batches
        self.call = run.call  # does work under the run's locale and zone

    def __repr__(self) -> str:
        return f"Outcome({self.status.name}, {self.seconds:.2f} s, errors={self.errors})"

    @property
    def ok(self) -> bool:
        return self.status is Status.SUCCESS

    def check(self) -> Self:
        """Raises KettleError unless the run succeeded."""
        if self.refusals:
            raise Unsupported(self.refusals)
        if not self.ok:
            raise KettleError(
                "\n".join(self.errors) or ("the run was stopped" if self.stopped else "the job ended false")
            )
        return self

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The result rows: those of Copy rows to result."""
        return self.call(lambda: [row for batch in self.result.rows for row in to_frame(batch).to_dicts()])

    def batches(self, step: str, transformation: str | None = None) -> list[Batch]:
        """What a captured step emitted, over all its copies and runs, as the engine stores it."""
        found = [key for key in self.captured if key[1] == step and transformation in (None, key[0])]
        if len(found) > 1:
            raise KettleError(f"{step!r} is a step of {' and '.join(key[0] for key in found)}; name the transformation")
        if not found:
            known = ", ".join(key[1] for key in self.captured) or "none; run with capture=True"
            raise KettleError(f"the rows of step {step!r} were not captured. Captured: {known}")
        return self.captured[found[0]]

    def frame(self, step: str, transformation: str | None = None) -> pl.DataFrame:
        """The same as a Polars frame."""
        batches = self.batches(step, transformation)
        if batches and all(batch.layout == batches[0].layout for batch in batches):
            batches = [Batch.concat(batches)]  # so that a BigNumber gets one scale
        frames = self.call(lambda: [to_frame(batch) for batch in batches])
        return pl.concat(frames, how="diagonal_relaxed") if frames else pl.DataFrame()
