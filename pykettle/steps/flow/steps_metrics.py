from collections.abc import Iterator

from pykettle.engine import Settings, Step, setting, step
from pykettle.errors import KettleError, Stopped
from pykettle.values import Batch, Field, Layout, Row, Type


class MeasuredStep(Settings):
    name: str = setting("name")
    copy: int = setting("copyNr")
    required: bool = setting("stepRequired")


@step("StepsMetrics")
class StepsMetrics(Step):
    """Waits for other steps to finish, and gives a row of counters for each, in the order they are listed."""

    steps: list[MeasuredStep] = setting("steps/step")
    name_field: str = setting("stepnamefield", variables=True)
    id_field: str = setting("stepidfield", variables=True)
    input_field: str = setting("steplinesinputfield", variables=True)
    output_field: str = setting("steplinesoutputfield", variables=True)
    read_field: str = setting("steplinesreadfield", variables=True)
    updated_field: str = setting("steplinesupdatedfield", variables=True)
    written_field: str = setting("steplineswrittentfield", variables=True)
    rejected_field: str = setting("steplineserrorsfield", variables=True)
    milliseconds_field: str = setting("stepsecondsfield", variables=True)

    def _all_fields(self) -> list[Field]:
        counts = [self.input_field, self.output_field, self.read_field, self.updated_field, self.written_field]
        counts += [self.rejected_field, self.milliseconds_field]
        texts = Field(self.name_field), Field(self.id_field, length=10)
        return [*texts, *(Field(name, Type.INTEGER, 10, 0) for name in counts)]

    def layout(self, incoming: Layout) -> Layout:
        return Layout().add(*(field for field in self._all_fields() if field.name))

    def process(self) -> None:
        if not self.steps:
            raise KettleError("no step to measure is named")
        measured = list(self._find_steps())
        for channel in self.channels_in():
            with self.worker.board.lock:
                channel.abandon()  # a hop only makes the step run; its rows are never read
                self.worker.board.changed()
        ended: dict[Step, int] = {}
        while waiting := [other for other in measured if other not in ended]:
            self.worker.wait(lambda: any(other.done for other in waiting))
            ended |= {other: self.run.now() for other in waiting if other.done}
        if any(other.errors or other.stop.is_set for other in measured):
            raise Stopped
        self.counters.read += len(measured)
        self.emit(Batch.from_rows(self.layout(Layout()), [self._row(other, ended[other]) for other in measured]))

    def _find_steps(self) -> Iterator[Step]:
        for each in self.steps:
            copies = self.transformation.copies_of(each.name)
            if copies and (self in copies or copies[0].node in self.transformation.definition.downstream_of(self.node)):
                raise KettleError(f"it cannot measure step [{each.name}], which ends only after it")
            if 0 <= each.copy < len(copies):
                yield copies[each.copy]
            elif each.required:
                raise KettleError(f"it must measure copy {each.copy} of step [{each.name}], which does not run")

    def _row(self, other: Step, ended: int) -> Row:
        n = other.counters
        counts = n.input, n.output, n.read, n.updated, n.written, n.rejected
        values = other.name, other.node.type, *counts, ended - self.transformation.started
        return [value for value, field in zip(values, self._all_fields(), strict=True) if field.name]
