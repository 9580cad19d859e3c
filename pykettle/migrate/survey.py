"""One file, set up as for a run but never started, so that tools see it just as the engine would."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from pykettle.engine.hooks import D, Effect, Hooks
from pykettle.engine.launch import scope_for
from pykettle.engine.options import Options
from pykettle.engine.project import project_options
from pykettle.engine.run import Run
from pykettle.engine.scope import Call, Scope
from pykettle.engine.variables import unresolved
from pykettle.errors import KettleError
from pykettle.model.job import Job
from pykettle.model.transformation import Transformation

T = TypeVar("T")
EXTENSIONS = (Job.extension, Transformation.extension)


class _HandsOff(Hooks):
    def before_effect(self, effect: Effect, target: str) -> None:
        raise KettleError(f"{target} is not looked at without a run")

    def adapt(self, definition: D) -> D:
        """A number of copies that only a run can tell must not keep the steps from being seen."""
        if isinstance(definition, Transformation) and any(unresolved(step.copies) for step in definition.steps):
            return definition.with_(steps=[step.with_(copies="1") for step in definition.steps])
        return definition


def kettle_files(paths: list[Path]) -> Iterator[Path]:
    """The files named, and the jobs and transformations in the folders named."""
    for path in paths:
        if not path.exists():
            raise KettleError(f"there is no file or folder {path}")
        found = (each for each in sorted(path.rglob("*")) if each.suffix.lower() in EXTENSIONS and each.is_file())
        yield from found if path.is_dir() else [path]


def survey(path: Path, look: Callable[[Scope], T]) -> T:
    """Gives what `look` finds in the file's unstarted scope. Raises KettleError if the file cannot be read."""
    path = Path(os.path.abspath(path))
    run = Run(replace(options_without_secrets(path), hooks=[_HandsOff()], converted=path.suffix == ".py"))
    try:
        return run.call(lambda: look(scope_for(run, run.load(path), Call())))
    finally:
        run.service.close()


def options_without_secrets(file: Path) -> Options:
    """Those of pykettle.toml, with nothing for what it takes from the environment."""
    return project_options(file, defaultdict(str))
