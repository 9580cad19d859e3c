from pykettle.engine import Result, step
from pykettle.engine.job import JobRun
from pykettle.engine.log import Log
from pykettle.engine.scope import Call
from pykettle.engine.variables import Variables
from pykettle.errors import KettleError
from pykettle.model.job import Job
from pykettle.steps.subflows.executor import Executor
from pykettle.values import Batch, Field, Layout


@step("JobExecutor")
class JobExecutor(Executor):
    """Runs a job for each row or group of rows. A failed run is told in a row, and fails no step."""

    child_kind = Job

    def layout(self, incoming: Layout) -> Layout:
        return Layout()

    def file_layout(self) -> Layout:
        return Layout([Field("filename", length=255, precision=0)] if self.file_field else [])

    def open(self) -> None:
        super().open()
        self._job_variables: Variables | None = None  # what one run sets is there for the next

    def run_child(self, rows: list[Batch], log: Log, is_full: bool) -> Result:
        first = rows[0].slice(0, 1)
        for line in self.lines:
            if line.field:
                self.variables[line.name] = first.text(line.field)[0] or ""
        variables, parameters = self.hand_down([(each.name, each.value) for each in self.written.lines], self.inherits)
        self._job_variables = self._job_variables or variables
        self._job_variables.update({line.name: parameters[line.name] for line in self.lines if line.name})
        call = Call(self, self._job_variables, parameters, self.scope.arguments, Result(rows=rows), log)
        return JobRun(self.run, self.child, call).execute()

    def result_rows(self, batch: Batch) -> Batch:
        """The declared fields, by position."""
        layout = self.rows_layout()
        if [field.type for field in batch.layout][: len(layout)] != [field.type for field in layout]:
            raise KettleError(f"the job's result rows have {batch.layout}, but the step declares {layout}")
        return Batch.of(layout, map(batch.column, range(len(layout))), batch.size)
