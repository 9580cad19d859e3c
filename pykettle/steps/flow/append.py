from pykettle.engine import Step, setting, step
from pykettle.engine.inputs import conformed
from pykettle.errors import KettleError
from pykettle.steps.joins.pairing import require_same_fields
from pykettle.values import Layout


class StreamsInTurn(Step):
    """Passes on all of one stream, then all of the next, in the layout of the first rows."""

    def step_names(self) -> list[str]:
        raise NotImplementedError

    def check_fields(self, first: Layout, later: Layout) -> None:
        """May refuse a stream whose fields differ from those of the first rows."""

    def layout(self, incoming: Layout) -> Layout:
        return self.stream(self.step_names()[0]).declared_layout()

    def process(self) -> None:
        streams = {name: self.stream(name) for name in self.step_names()}
        first: Layout | None = None
        for name, stream in streams.items():
            if stream.peek():
                first = stream.layout.converted if first is None else first
                self.check_fields(first, stream.layout)
                for batch in stream:
                    self.emit(conformed(batch.converted(), first, name))


@step("Append")
class Append(StreamsInTurn):
    """Passes on the rows of one step, then those of another, which must have the same fields."""

    head: str = setting("head_name", role="info_step", inject="HEAD_STEP")
    tail: str = setting("tail_name", role="info_step", inject="TAIL_STEP")

    def step_names(self) -> list[str]:
        if not (self.head and self.tail):
            raise KettleError("it needs the names of both the head step and the tail step")
        return [self.head, self.tail]

    def open(self) -> None:
        for name in self.step_names():
            self.stream(name)

    def check_fields(self, first: Layout, later: Layout) -> None:
        require_same_fields(first, self.head, later, self.tail)


@step("PrioritizeStreams")
class PrioritizeStreams(StreamsInTurn):
    """Passes on the rows of these steps, one step after the other."""

    steps: list[str] = setting("steps/step/name", role="info_step")

    def step_names(self) -> list[str]:
        if not self.steps:
            raise KettleError("no step to read from is named")
        return self.steps
