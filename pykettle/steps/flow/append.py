from pykettle.engine import Step, setting, step
from pykettle.engine.inputs import conformed
from pykettle.errors import KettleError
from pykettle.steps.joins.pairing import require_same_fields
from pykettle.values import Layout


class StreamsInTurn(Step):
    """Passes on all of one stream, then all of the next, in the layout of the first rows."""

    def step_names(self) -> list[str]:
        raise NotImplementedError

    def check_fields(self, name: str, layout: Layout) -> None:
        """Called for each stream that has rows, with `outgoing` set."""

    def layout(self, incoming: Layout) -> Layout:
        return self.stream(self.step_names()[0]).declared_layout()

    def process(self) -> None:
        streams = {name: self.stream(name) for name in self.step_names()}
        is_first = True
        for name, stream in streams.items():
            if stream.peek():
                self.outgoing = stream.layout.converted if is_first else self.outgoing
                self.check_fields(name, stream.layout)
                is_first = False
            for batch in stream:
                self.emit(conformed(batch.converted(), self.outgoing, name))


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

    def check_fields(self, name: str, layout: Layout) -> None:
        require_same_fields(self.outgoing, self.head, layout, name)


@step("PrioritizeStreams")
class PrioritizeStreams(StreamsInTurn):
    """Passes on the rows of these steps, one step after the other."""

    steps: list[str] = setting("steps/step/name", role="info_step")

    def step_names(self) -> list[str]:
        if not self.steps:
            raise KettleError("no step to read from is named")
        return self.steps
