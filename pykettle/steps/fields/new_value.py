"""What If field value is null and Set field value to a constant share."""

import polars as pl

from pykettle.engine import Settings, setting
from pykettle.values import BadValue, Field, Problem, RowErrors, parse_value


class NewValue(Settings):
    name: str = setting("name", role="input_field", inject="FIELD_NAME")
    value: str | None = setting("value", inject="REPLACE_VALUE")
    mask: str = setting("mask", inject="REPLACE_MASK")
    set_empty_string: bool = setting("set_empty_string", inject=("SET_EMPTY_STRING", "EMPTY_STRING"))

    def column(self, field: Field, wanted: pl.Series) -> pl.Series:
        """The value in every row, read with its mask or else the field's. Only the rows that want it can fail."""
        value = None
        try:
            text = "" if self.set_empty_string else self.value
            value = parse_value(text, field.converted.with_(mask=self.mask or field.mask))
        except BadValue as error:
            problem = Problem(str(error))
            RowErrors.check(wanted, lambda row: problem)
        return pl.Series([value], dtype=field.type.dtype).new_from_index(0, len(wanted))
