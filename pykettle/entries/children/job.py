from pykettle.engine import Result, entry
from pykettle.engine.job import JobRun
from pykettle.engine.scope import Call
from pykettle.entries.children.child_entry import ChildEntry
from pykettle.model.definition import Definition
from pykettle.model.job import Job
from pykettle.values import Batch


@entry("JOB")
class RunJob(ChildEntry):
    """Runs a job, once or for every row of the result."""

    child_kind = Job

    def goes_by_name(self) -> bool:
        return bool(self.run.options.repository and self.child_name) or not self.filename

    def run_child(self, child: Definition, result: Result, row: Batch | None) -> None:
        # The child works on this entry's own variables, so what one run sets is there for the next.
        call = Call(self, self.variables, self._parameters_for(row), self.child_arguments(row), result)
        outcome = JobRun(self.run, child, call).execute()
        rows = outcome.rows or result.rows
        result.clear_counts()
        result.add(outcome)
        result.rows = rows
        result.errors += not outcome.ok

    def _parameters_for(self, row: Batch | None) -> dict[str, str]:
        listed = dict(self.job.passed_parameters) if self.parameters_from_row else {}
        for line in self.written.parameters:
            if line.name:
                listed[line.name] = line.value_for(row) if line.field.strip() else self.substitute(line.value)
        inherited = self.job.parameters if self.pass_all_parameters else {}
        return inherited | {name: value for name, value in listed.items() if value}
