from pykettle.engine import Settings, Step, setting, step
from pykettle.errors import KettleError, Stopped


class AwaitedStep(Settings):
    name: str = setting("name")
    copy: int = setting("CopyNr")


@step("BlockUntilStepsFinish")
class BlockUntilStepsFinish(Step):
    """Passes rows on once other steps have finished."""

    steps: list[AwaitedStep] = setting("steps/step")

    mixes_layouts = True

    def process(self) -> None:
        if not self.steps:
            raise KettleError("no step to wait for is named")
        awaited = [self._find(each) for each in self.steps]
        self.worker.wait(lambda: all(other.done for other in awaited))
        if any(other.errors or other.stop.is_set for other in awaited):
            raise Stopped
        for batch in self.input:
            self.emit(batch)

    def _find(self, awaited: AwaitedStep) -> Step:
        copies = self.transformation.copies_of(awaited.name)
        if not 0 <= awaited.copy < len(copies):
            raise KettleError(f"it waits for copy {awaited.copy} of step [{awaited.name}], which does not run")
        return copies[awaited.copy]
