"""Batches as ordinary Polars frames, with names and natural types, for users' own code."""

from collections.abc import Callable

import polars as pl

from pykettle.errors import KettleError
from pykettle.values.batch import Batch
from pykettle.values.layout import Field, Layout
from pykettle.values.types import NANOS_PER_MILLI, Type
from pykettle.values.zones import java_zone

_DECIMAL_DIGITS = 38


def to_frame(batch: Batch) -> pl.DataFrame:
    """Dates become local datetimes. BigNumbers become Decimals, or stay exact as text if 38 digits are too few."""
    names = Layout().add(*batch.layout).names
    columns = [_natural(batch.column(at), field.type).alias(names[at]) for at, field in enumerate(batch.layout)]
    return pl.DataFrame(columns) if columns else batch.frame


def _natural(column: pl.Series, type: Type) -> pl.Series:
    if type is Type.BIGNUMBER:
        whole, scale = (column.str.extract(part).str.len_bytes().max() or 0 for part in (r"(\d+)", r"\.(\d+)"))
        assert isinstance(whole, int) and isinstance(scale, int)
        return column.cast(pl.Decimal(_DECIMAL_DIGITS, scale)) if whole + scale <= _DECIMAL_DIGITS else column
    if type is Type.DATE:
        return java_zone().to_local(column).cast(pl.Datetime("ms"))
    if type is Type.TIMESTAMP:
        local = _shifted(column, java_zone().to_local)
        if (nanos := local.cast(pl.Int64, strict=False)).null_count() == column.null_count():
            return nanos.cast(pl.Datetime("ns"))
        return pl.select(pl.lit(local) // 1000).to_series().cast(pl.Int64).cast(pl.Datetime("us"))
    return column


def _shifted(nanos: pl.Series, shift: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Nanoseconds moved between local time and UTC by a function that works on milliseconds."""
    millis = pl.select(pl.lit(nanos) // NANOS_PER_MILLI).to_series().cast(pl.Int64)
    return pl.select(pl.lit(nanos) + pl.lit(shift(millis) - millis).cast(pl.Int128) * NANOS_PER_MILLI).to_series()


def from_frame(frame: pl.DataFrame, like: Layout | None = None) -> Batch:
    """The way back. A column keeps the mask and length of its namesake in `like` if its type is still the same."""
    fields, columns = [], []
    for column in frame.get_columns():
        known = like[column.name].converted if like and column.name in like else None
        type, stored = _stored(column, known.type if known else None)
        fields.append(known if known and known.type is type else Field(column.name, type))
        columns.append(stored)
    return Batch.of(Layout(fields), columns, frame.height)


def _stored(column: pl.Series, known: Type | None) -> tuple[Type, pl.Series]:
    dtype = column.dtype
    if dtype == pl.Date or isinstance(dtype, pl.Datetime):
        moments = column.cast(pl.Datetime("ms")) if dtype == pl.Date else column
        assert isinstance(moments.dtype, pl.Datetime)
        unit = moments.dtype.time_unit
        to_instant = (lambda millis: millis) if moments.dtype.time_zone else java_zone().to_instant
        if known is Type.DATE or (unit == "ms" and known is not Type.TIMESTAMP):
            return Type.DATE, to_instant(moments.dt.epoch("ms"))
        scale = {"ms": NANOS_PER_MILLI, "us": 1000, "ns": 1}[unit]
        nanos = pl.select(pl.lit(moments.dt.epoch(unit)).cast(pl.Int128) * scale).to_series()
        return Type.TIMESTAMP, _shifted(nanos, to_instant)
    if dtype.is_decimal():
        return Type.BIGNUMBER, column.cast(pl.String)
    if dtype == pl.Null or (known and known.dtype == dtype == pl.String):
        type = known or Type.STRING
    elif dtype.is_numeric():
        type = Type.INTEGER if dtype.is_integer() else Type.NUMBER
    elif dtype in (pl.String, pl.Categorical, pl.Enum, pl.Boolean, pl.Binary):
        type = Type.BOOLEAN if dtype == pl.Boolean else Type.BINARY if dtype == pl.Binary else Type.STRING
    else:
        raise KettleError(f"column {column.name!r} is of {dtype}, for which Kettle has no type")
    return type, column.cast(type.dtype)
