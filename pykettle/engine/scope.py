"""What a running job and a running transformation share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pykettle.engine.log import Log
from pykettle.engine.result import Result
from pykettle.engine.run import Run
from pykettle.engine.services import Services
from pykettle.engine.stopping import StopSignal
from pykettle.engine.variables import Variables
from pykettle.errors import KettleError, Stopped
from pykettle.files.paths import url_of
from pykettle.model.definition import Definition

if TYPE_CHECKING:
    from pykettle.engine.component import Component

DEEPEST = 64
_WITHOUT_A_JOB = {
    "Internal.Job.Name": "Parent Job Name",
    "Internal.Job.Filename.Name": "Parent Job Filename",
    "Internal.Job.Filename.Directory": "Parent Job File Directory",
    "Internal.Job.Repository.Directory": "Parent Job Repository Directory",
}


@dataclass
class Call:
    """What a job or a transformation is started with."""

    caller: "Component | None" = None
    variables: Variables | None = None  # becomes its own, not copied; by default a copy of the run's properties
    parameters: Mapping[str, str] = field(default_factory=dict)  # an empty value takes the default
    arguments: Sequence[str | None] = ()
    previous: Result = field(default_factory=Result)
    log: Log | None = None  # by default the caller's


class Scope:
    def __init__(self, run: Run, definition: Definition, call: Call) -> None:
        self.run, self.definition, self.caller = run, definition, call.caller
        self.arguments, self.previous = call.arguments, call.previous
        self.parent: Scope | None = call.caller.scope if call.caller else None
        self.depth: int = self.parent.depth + 1 if self.parent else 0
        if self.depth > DEEPEST:
            error = KettleError(f"{definition.path} is called more than {DEEPEST} levels deep; does it call itself?")
            run.report(error, "", run.log)
            run.stop.set()  # or a file that calls itself twice would go on for ever by its failure hops
            raise error
        self.log: Log = (call.log or (call.caller or run).log).about(definition.name)
        self.stop = StopSignal()
        self.service = Services(self, run.options.stand_ins)
        self.started = run.now()
        self.errors = 0
        self.passed_parameters = {each.name: call.parameters.get(each.name, "") for each in definition.parameters}
        self.parameters = {each.name: call.parameters.get(each.name) or each.default for each in definition.parameters}
        self.variables = Variables(run.properties) if call.variables is None else call.variables
        directory = run.options.repository and run.options.repository.directory_of(definition.path)
        self.folder = directory or url_of(definition.path.parent)  # as its variables tell it
        for name, value in _WITHOUT_A_JOB.items():
            self.variables.setdefault(name, value)
        self.variables.update(self._internal_variables() | self.parameters)

    def _internal_variables(self) -> dict[str, str]:
        prefix, path = f"Internal.{self.definition.kind.title()}", self.definition.path
        in_repository = self.folder.startswith("/")
        return {
            f"{prefix}.Name": path.stem if in_repository else self.definition.name,
            f"{prefix}.Filename.Name": "" if in_repository else path.name,
            f"{prefix}.Filename.Directory": self.folder,
            f"{prefix}.Repository.Directory": self.folder,
            "Internal.Entry.Current.Directory": self.folder,
        }

    @property
    def jobs_above(self) -> list["Scope"]:
        """The parent job, the grandparent job and so on up to the root job. A job that a step runs has none."""
        if not self.parent or (self.definition.kind, self.parent.definition.kind) == ("job", "transformation"):
            return []
        return [self.parent] * (self.parent.definition.kind == "job") + self.parent.jobs_above

    def components(self) -> Iterable["Component"]:
        """The steps or entries that can run, attached but not started."""
        raise NotImplementedError

    def execute(self) -> Result:
        """Runs to its end. A failure is logged and shows in the result."""
        result = Result()
        with (self.caller or self.run).stop.on_stop(self.stop.set):
            try:
                try:
                    for hooks in self.run.hooks:
                        hooks.started(self)
                    result = self._execute()
                finally:
                    self.service.close()
            except Stopped:
                result.fail()
            except Exception as error:
                self.run.report(error, self.definition.path.name, self.log)
                result.fail()
        result.stopped = self.stop.is_set
        for hooks in self.run.hooks:
            hooks.finished(self, result)
        return result

    def _execute(self) -> Result:
        raise NotImplementedError
