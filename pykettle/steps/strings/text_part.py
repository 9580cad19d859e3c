"""A field that is read from a part of a text."""

import polars as pl

from pykettle.engine import setting
from pykettle.steps.field_spec import FieldSpec
from pykettle.values import Field, Trim, Type, parse_cells


class TextPart(FieldSpec):
    name: str = setting("name", inject="NAME")
    type: Type = setting("type", inject="DATA_TYPE")
    format: str = setting("format", inject="FORMAT")
    length: int = setting("length", default=-1, inject="LENGTH")
    precision: int = setting("precision", default=-1, inject="PRECISION")
    currency: str = setting("currency", inject="CURRENCY")
    decimal: str = setting("decimal", inject="DECIMAL")
    grouping: str = setting("group", inject="GROUPING")
    null_if: str = setting("nullif", inject="NULL_IF")
    if_null: str = setting("ifnull", inject="DEFAULT")
    trim: Trim = setting("trimtype", inject="TRIM_TYPE")

    def field(self) -> Field:
        return super().field().with_(trim=self.trim)

    def read(self, texts: pl.Series) -> pl.Series:
        return parse_cells(texts, self.field(), self.null_if, self.if_null, self.trim)
