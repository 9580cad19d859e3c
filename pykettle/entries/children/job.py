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

    def run_child(self, child: Definition, result: Result, row: Batch | None) -> None:
        listed = {line.name: value for line in self.parameters if (value := line.value_for(row))}
        parameters = (self.scope.parameters if self.pass_all_parameters else {}) | listed
        # The child works on this entry's own variables, so what one run sets is there for the next.
        outcome = JobRun(
            self.run, child, Call(self, self.variables, parameters, self.child_arguments(row), result)
        ).execute()
        rows = outcome.rows or result.rows
        result.clear_counts()
        result.add(outcome)
        result.rows = rows
        result.errors += not outcome.ok
