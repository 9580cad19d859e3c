from pykettle.engine import Entry, Result, entry, setting
from pykettle.errors import KettleError


@entry("ABORT")
class Abort(Entry):
    """Fails its job and stops the job's other branches. A parent job goes on by its failure hop."""

    message: str = setting("message", variables=True)

    resets_errors = False

    def execute(self, result: Result) -> None:
        self.report(KettleError(self.message or "Aborting job."))
        result.fail()
        self.job.stop.set()
