"""Jobs and transformations written in Python. `pykettle convert` writes its files with these."""

import os
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from pykettle.engine import Entry, Step
from pykettle.engine.entry import MissingEntry
from pykettle.engine.step import MissingStep
from pykettle.model.job import EntryDefinition, Job, JobHop
from pykettle.model.passwords import Secret, require_set
from pykettle.model.transformation import Hop, StepDefinition, Transformation
from pykettle.steps.python.function import Function

__all__ = [
    "Hop",
    "Job",
    "JobHop",
    "Transformation",
    "chain",
    "entry",
    "function",
    "secret",
    "step",
    "text_of",
    "variable",
]


def step(
    name: str, settings: Step | Callable[..., Any] | str, at: tuple[int, int] = (0, 0), **more: Any
) -> StepDefinition:
    """A step, from its settings, from a function over a frame, or from the type id of one that pykettle lacks."""
    if isinstance(settings, str):
        return StepDefinition(name=name, type=settings, settings=MissingStep(), x=at[0], y=at[1], **more)
    made = settings if isinstance(settings, Step) else function(settings)
    return StepDefinition(name=name, type=_type_of(made), settings=made, x=at[0], y=at[1], **more)


def entry(name: str, settings: Entry | str, at: tuple[int, int] = (0, 0), **more: Any) -> EntryDefinition:
    type, made = (settings, MissingEntry()) if isinstance(settings, str) else (_type_of(settings), settings)
    is_start = type == "SPECIAL" and getattr(made, "start", False)
    return EntryDefinition(name=name, type=type, settings=made, is_start=is_start, x=at[0], y=at[1], **more)


def function(work: Callable[..., Any], inputs: Sequence[str] = (), streaming: bool = False) -> Step:
    """A step that calls `work(frame, *frames of inputs)` and emits its frame, or its frames by target step.

    It gets all its rows at once. With `streaming` it gets a batch at a time, in flat memory.
    """
    return Function(function=work, inputs=list(inputs), streaming=streaming)


def chain(*steps: str) -> list[Hop]:
    """Hops from each step to the next."""
    return [Hop(source=source, target=target) for source, target in pairwise(steps)]


def text_of(module_file: str, name: str) -> str:
    """SQL or a script, from a file beside the module."""
    return (Path(module_file).parent / name).read_bytes().decode("utf-8-sig")


def secret(environment_variable: str, required: bool = False) -> str:
    """A password from the environment. If it is not set, what needs it fails; or, if `required`, the module does."""
    text = os.environ.get(environment_variable, f"${{env:{environment_variable}}}")
    return Secret(require_set(text) if required else text)


def variable(text: str) -> Any:
    """Text with Kettle variables, for a setting that is a number or a choice once they are substituted."""
    return text


def _type_of(settings: Step | Entry) -> str:
    return settings.type_ids[0] if settings.type_ids else type(settings).__name__
