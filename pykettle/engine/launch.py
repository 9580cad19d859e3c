"""From a definition to the scope that runs it."""

from pykettle.engine.job import JobRun
from pykettle.engine.run import Run
from pykettle.engine.scope import Call, Scope
from pykettle.engine.transformation import TransformationRun
from pykettle.model.definition import Definition
from pykettle.model.job import Job


def scope_for(run: Run, definition: Definition, call: Call) -> Scope:
    return (JobRun if isinstance(definition, Job) else TransformationRun)(run, definition, call)
