"""Loading a file and starting it."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypedDict, Unpack

from pykettle.api.execution import Execution
from pykettle.api.outcome import Outcome
from pykettle.engine.log import Level, Sink
from pykettle.engine.options import Options
from pykettle.engine.project import project_options
from pykettle.engine.scope import Call
from pykettle.files.paths import locate
from pykettle.model.converted import load_converted
from pykettle.model.definition import Definition
from pykettle.model.loading import load_definition


class RunOptions(TypedDict, total=False):
    """For one run, over the flow's own."""

    params: Mapping[str, object]  # one that the file does not declare is ignored, as in Kettle
    variables: Mapping[str, object]
    connections: Mapping[str, str]
    arguments: Sequence[str]
    level: Level | str
    log: Sink  # called with each message; `print` gives Kettle's log
    capture: bool | Collection[str]  # keep the rows of all steps, or of those named, for Outcome.frame


@dataclass
class Flow:
    """A job or a transformation, ready to run any number of times, also at once."""

    definition: Definition
    options: Options = field(default_factory=Options)
    params: dict[str, str] = field(default_factory=dict)

    @property
    def variables(self) -> dict[str, str]:
        return self.options.variables

    @property
    def connections(self) -> dict[str, str]:
        return self.options.connections

    def start(self, **given: Unpack[RunOptions]) -> Execution:
        """Starts a run in the background."""
        if unknown := given.keys() - RunOptions.__optional_keys__:
            raise TypeError(f"a run has no option {unknown.pop()!r}")
        options = replace(
            self.options,
            variables=self.variables | _as_text(given.get("variables", {})),
            connections=self.connections | dict(given.get("connections", {})),
            level=Level(given.get("level", self.options.level)),
            log=self.options.log + ([given["log"]] if "log" in given else []),
        )
        call = Call(parameters=self.params | _as_text(given.get("params", {})), arguments=given.get("arguments", ()))
        return Execution(self.definition, options, call, given.get("capture", False))

    def run(self, **given: Unpack[RunOptions]) -> Outcome:
        """Runs to the end. Ctrl-C stops the run cleanly before it is raised here."""
        execution = self.start(**given)
        try:
            return execution.wait()
        except KeyboardInterrupt:
            execution.stop()
            execution.wait()
            raise


def load(path: str | os.PathLike[str]) -> Flow:
    """Reads a .kjb, a .ktr or a converted .py, and the pykettle.toml beside or above it. Raises LoadError."""
    file = locate(os.fspath(path), {})
    return flow_of(file, project_options(file))


def flow_of(file: Path, options: Options) -> Flow:
    options.converted = file.suffix == ".py"
    return Flow(load_converted(file) if options.converted else load_definition(file), options)


def run(path: str | os.PathLike[str], **given: Unpack[RunOptions]) -> Outcome:
    return load(path).run(**given)


def _as_text(values: Mapping[str, object]) -> dict[str, str]:
    return {name: str(value) for name, value in values.items()}
