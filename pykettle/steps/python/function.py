import traceback
from collections.abc import Mapping
from typing import Any

import polars as pl

from pykettle.engine import LayoutUnknown, Step, setting
from pykettle.engine.inputs import Input
from pykettle.errors import KettleError, explain
from pykettle.values import Batch, Layout
from pykettle.values.frames import from_frame, to_frame


class Function(Step):
    """Calls a function with its rows as a Polars frame, and emits the frame that comes back."""

    function: Any = setting()
    inputs: list[str] = setting(role="info_step")
    streaming: bool = setting()

    def layout(self, incoming: Layout) -> Layout:
        raise LayoutUnknown

    def process(self) -> None:
        others = [to_frame(_all_rows(self.stream(name))) for name in self.inputs]
        for batch in self.input if self.streaming and self.input else [_all_rows(self.input)]:
            result = self._call(to_frame(batch), *others)
            for target, frame in result.items() if isinstance(result, Mapping) else [(None, result)]:
                if not isinstance(frame, pl.DataFrame | pl.LazyFrame):
                    raise KettleError(f"the function must return a Polars frame, not {type(frame).__name__}")
                self.emit(from_frame(frame.lazy().collect(), like=batch.layout), target)

    def _call(self, *frames: pl.DataFrame) -> object:
        try:
            return self.interruptibly(lambda: self.function(*frames))
        except Exception as error:
            file = getattr(getattr(self.function, "__code__", None), "co_filename", None)
            own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
            place = f"{file}, line {own[-1].lineno}: " if own else ""
            raise KettleError(place + explain(error)) from None


def _all_rows(stream: Input) -> Batch:
    try:
        return stream.read_all()
    except LayoutUnknown:  # no rows, and nothing to tell their fields
        return Batch.of(Layout(), [])
