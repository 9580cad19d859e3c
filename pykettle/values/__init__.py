"""Kettle's types, masks, conversion and comparison, over whole columns."""

from pykettle.values.batch import Batch, Row
from pykettle.values.blanks import trim, trim_value
from pykettle.values.conventions import Conventions, conventions
from pykettle.values.convert import (
    convert,
    convert_value,
    converter,
    is_null,
    java_text,
    java_text_of,
    parse,
    parse_cells,
    parse_value,
)
from pykettle.values.layout import Field, Layout, MissingField
from pykettle.values.masks import mask_of, retyped
from pykettle.values.problems import BadValue, Problem, RowErrors, map_distinct
from pykettle.values.types import NANOS_PER_MILLI, Trim, Type

__all__ = [
    "NANOS_PER_MILLI",
    "BadValue",
    "Batch",
    "Conventions",
    "Field",
    "Layout",
    "MissingField",
    "Problem",
    "Row",
    "RowErrors",
    "Trim",
    "Type",
    "conventions",
    "convert",
    "convert_value",
    "converter",
    "is_null",
    "java_text",
    "java_text_of",
    "map_distinct",
    "mask_of",
    "parse",
    "parse_cells",
    "parse_value",
    "retyped",
    "trim",
    "trim_value",
]
