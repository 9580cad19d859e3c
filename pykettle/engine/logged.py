"""What a job or a transformation knows of its place among the runs in its log table."""

from pykettle.engine.scope import Scope
from pykettle.model.job import Job

EARLIEST = -2_208_992_400_000  # where a date range starts when no run has been logged


class Logged:
    """A service of the scope. As it is made, it is right for one that has no log table."""

    def __init__(self, scope: Scope) -> None:
        is_job = isinstance(scope.definition, Job)
        self.batch_id = self.passed_batch_id = -1 if is_job else 0
        self.start, self.end = EARLIEST, scope.started
        parent = scope.parent
        if parent and isinstance(parent.definition, Job) and parent.definition.passes_batch_id:
            above = parent.service(Logged)
            self.passed_batch_id = above.batch_id if is_job else above.passed_batch_id
