"""Runs definitions: the job walker and the batch scheduler. It knows no step or entry by name.

What a step or an entry needs, here or in a plugin, is exported from this package.
"""

from pykettle.engine.children import ChildReference
from pykettle.engine.entry import Entry
from pykettle.engine.log import Level
from pykettle.engine.registry import entry, step
from pykettle.engine.result import Result, ResultFile
from pykettle.engine.shapes import BlockingStep, MapStep, RoutingStep, RowStep, SinkStep, SourceStep, StreamStep
from pykettle.engine.step import LayoutUnknown, Step
from pykettle.model.settings import Settings, setting

__all__ = [
    "BlockingStep",
    "ChildReference",
    "Entry",
    "LayoutUnknown",
    "Level",
    "MapStep",
    "Result",
    "ResultFile",
    "RoutingStep",
    "RowStep",
    "Settings",
    "SinkStep",
    "SourceStep",
    "Step",
    "StreamStep",
    "entry",
    "setting",
    "step",
]
