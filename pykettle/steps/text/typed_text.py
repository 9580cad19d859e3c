"""What CSV file input and Fixed file input share: lazy conversion."""

from collections.abc import Iterable
from functools import partial

import polars as pl

from pykettle.engine import setting
from pykettle.errors import KettleError
from pykettle.steps.field_spec import FieldSpec
from pykettle.steps.file_cells import Failures, converted
from pykettle.values import Field, Trim, Type, conventions, parse
from pykettle.values.columns import only
from pykettle.values.number_columns import takes_plain_digits
from pykettle.values.number_mask import number_mask


class TextField(FieldSpec):
    name: str = setting("name", inject="FIELD_NAME")
    type: Type = setting("type", inject="FIELD_TYPE")
    format: str = setting("format", inject="FIELD_FORMAT")
    length: int = setting("length", default=-1, inject="FIELD_LENGTH")
    precision: int = setting("precision", default=-1, inject="FIELD_PRECISION")
    currency: str = setting("currency", inject="FIELD_CURRENCY")
    decimal: str = setting("decimal", inject="FIELD_DECIMAL")
    grouping: str = setting("group", inject="FIELD_GROUP")
    trim: Trim = setting("trim_type", inject="FIELD_TRIM_TYPE")

    def field(self) -> Field:
        return super().field().with_(trim=self.trim)


def lazily(field: Field) -> Field:
    return field.with_(stored_as=field.with_(type=Type.STRING, length=-1, precision=-1))


def reads_digits(field: Field) -> bool:
    """Whether a cell such as -12, or -12.5 for a Number, means just that under the field's mask."""
    if field.stored_as or field.type not in (Type.INTEGER, Type.NUMBER):
        return False
    try:
        return takes_plain_digits(number_mask(field.with_(type=Type.STRING)), field.type)
    except KettleError:  # a bad mask shows when a value needs it
        return False


def typed(cells: Iterable[pl.Series], fields: Iterable[Field]) -> tuple[list[pl.Series], Failures]:
    return converted(partial(_column, texts, field) for texts, field in zip(cells, fields, strict=False))


def _column(texts: pl.Series, field: Field) -> pl.Series:
    if field.stored_as or texts.dtype != pl.String:  # it stays as it was read, or the reader has converted it
        return texts
    if not conventions().empty_differs_from_null:
        texts = only(texts, texts != "")
    return parse(texts, field)


def described(field: Field) -> str:
    """A field's type as Kettle writes it in error fields: "Number(9, 2)"."""
    sizes = [field.length] * (field.length > 0 and (field.type.is_numeric or field.type is Type.STRING))
    if sizes and field.precision > 0 and field.type in (Type.NUMBER, Type.BIGNUMBER):
        sizes.append(field.precision)
    return field.type.value + (f"({', '.join(map(str, sizes))})" if sizes else "")
