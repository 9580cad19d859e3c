"""The Python API, on which the command line, the test tools and the server stand."""

from pykettle.api.execution import Execution
from pykettle.api.flow import Flow, load, run
from pykettle.api.outcome import Outcome
from pykettle.engine.hooks import Hooks
from pykettle.engine.log import Level
from pykettle.engine.options import Options

__all__ = ["Execution", "Flow", "Hooks", "Level", "Options", "Outcome", "load", "run"]
