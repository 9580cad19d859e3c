"""Jobs and transformations that have been converted to Python: x.ktr.py stands for x.ktr."""

import runpy
import traceback
from pathlib import Path

from pykettle.errors import LoadError, explain
from pykettle.model.job import Job
from pykettle.model.transformation import Transformation


def converted_name(path: Path) -> Path:
    return path.with_name(f"{path.name}.py")


def load_converted(path: Path) -> Job | Transformation:
    """The module's `flow`. It keeps the Kettle file's name, so that variables and snapshots do not change."""
    try:
        flow = runpy.run_path(str(path)).get("flow")
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        raise LoadError(f"{path}{f', line {lines[-1]}' if lines else ''}: {explain(error)}") from None
    if not isinstance(flow, Job | Transformation):
        raise LoadError(f"{path} must set `flow` to a Job or a Transformation")
    stem = path.stem.removesuffix(flow.extension)
    return flow.with_(path=path.with_name(stem + flow.extension), name=flow.name or stem)
