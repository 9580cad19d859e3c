"""Runs Pentaho Kettle (PDI) jobs and transformations unchanged, without Java."""

from typing import TYPE_CHECKING, Any

from pykettle.errors import KettleError, LoadError, Status, Unsupported
from pykettle.version import __version__

if TYPE_CHECKING:
    from pykettle.api import Execution, Flow, Hooks, Level, Options, Outcome, load, run

__all__ = [
    "Execution",
    "Flow",
    "Hooks",
    "KettleError",
    "Level",
    "LoadError",
    "Options",
    "Outcome",
    "Status",
    "Unsupported",
    "__version__",
    "load",
    "run",
]


def __getattr__(name: str) -> Any:
    """The API brings in Polars, which takes a quarter of a second, so it is imported on first use."""
    if name not in __all__:
        raise AttributeError(f"module 'pykettle' has no attribute {name!r}")
    import pykettle.api

    return getattr(pykettle.api, name)
