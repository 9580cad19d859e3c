"""Dates and times as servers write them, in ISO text, to and from the instants that Kettle stores."""

import re

import polars as pl

from pykettle.values import NANOS_PER_MILLI, BadValue, Field, Type, conventions, convert, map_distinct
from pykettle.values.calendar import instant
from pykettle.values.zones import java_zone

_FIRST_GREGORIAN = -12_212_553_600_000  # 1583; Java's calendar is Julian before it, and that of Polars never
_YEAR_9999 = 253_402_214_400_000  # its last day
_NANOS_PER_MICRO, _NANOS_PER_MILLI = (pl.Series([each], dtype=pl.Int128) for each in (1000, NANOS_PER_MILLI))
_PLAIN_PATTERNS = {10: "%Y-%m-%d", 19: "%Y-%m-%d %H:%M:%S"}  # by length; several times faster than the general one
_MOMENT = re.compile(
    r"(?:(\d+)-(\d+)-(\d+))?[ T]?(?:(-?)(\d+):(\d+)(?::(\d+)(?:\.(\d+))?)?)?(Z|[+-]\d+(?::\d+)*)?( BC)?"
)
# PostgreSQL's infinities, as its JDBC driver gives them.
_INFINITIES = {"infinity": 9223372036825200000, "-infinity": -9223372036832400000}


def read(texts: pl.Series, field: Field, zone: str = "") -> pl.Series:
    """Text without an offset is in `zone`, by default the run's. A time alone is on 1970-01-01."""
    if (sample := texts.max()) is None:
        return texts.cast(field.dtype)
    assert isinstance(sample, str)
    zoned = re.search(r":\d\d(\.\d+)?[+-]", sample)
    whole = "1970-01-01 " + texts if sample[2:3] == ":" else texts
    general = "%Y-%m-%d %H:%M:%S%.f" + ("%#z" if zoned else "")
    for pattern in dict.fromkeys([_PLAIN_PATTERNS.get(len(sample), general), general]):
        micros = whole.str.to_datetime(pattern, time_unit="us", strict=False, cache=False).to_physical()
        if micros.null_count() == texts.null_count():
            break
    local = micros // 1000
    values = local if zoned else java_zone(zone).to_instant(local)
    odd = micros.is_null() & texts.is_not_null()
    if (local < _FIRST_GREGORIAN).any():
        odd |= (local < _FIRST_GREGORIAN).fill_null(False)
    if field.type is Type.TIMESTAMP:
        values = (micros + (values - local) * 1000).cast(pl.Int128) * _NANOS_PER_MICRO
        if pattern == general:
            odd |= texts.str.contains(r"\.\d{7}").fill_null(False)
    if not odd.any():
        return values
    exact = map_distinct(texts.set(~odd, None), lambda text: _read_one(text, field, zone), field.dtype, field.name)
    return exact.zip_with(odd, values)


def _read_one(text: str, field: Field, zone: str) -> int:
    nanos = 0
    if text in _INFINITIES:
        millis = _INFINITIES[text]
    elif text and (found := _MOMENT.fullmatch(text)):
        year, month, day, minus, hour, minute, second, fraction, offset, before_christ = found.groups("")
        time, nanos = divmod(int(fraction[:9].ljust(9, "0")), NANOS_PER_MILLI)
        time = (time + _millis(hour, minute, second)) * (-1 if minus else 1)
        if offset:
            zone, time = "UTC", time - _millis(*offset[1:].split(":")) * (-1 if offset[0] == "-" else 1)
        number = 1 - int(year) if before_christ else int(year or 1970)
        millis = instant(number, int(month or 1), int(day or 1), time, java_zone(zone))
    else:
        raise BadValue(f"column {field.name!r} holds {text!r}, which is no date")
    return millis * NANOS_PER_MILLI + nanos if field.type is Type.TIMESTAMP else millis


def _millis(hours: str, minutes: str = "", seconds: str = "") -> int:
    return ((int(hours or 0) * 60 + int(minutes or 0)) * 60 + int(seconds or 0)) * 1000


def write(column: pl.Series, field: Field, zone: str = "", with_offset: bool = False) -> pl.Series:
    """Local text, with a fraction only where there is one. A Date of precision 1 is a day alone, as in Kettle."""
    stamped = field.type is Type.TIMESTAMP
    millis = (column // _NANOS_PER_MILLI).cast(pl.Int64) if stamped else column
    endless = None
    if ((millis > 2**62) | (millis < -(2**62))).any():
        endless = millis.replace_strict({at: text for text, at in _INFINITIES.items()}, default=None)
        millis = millis.set(endless.is_not_null(), None)
    local = java_zone(_own_zone(field) or zone).to_local(millis)
    if (local < _FIRST_GREGORIAN).any():
        texts = convert(
            local, Field("", Type.DATE, mask="yyyy-MM-dd HH:mm:ss.SSS", zone="UTC", locale="en_US"), Type.STRING
        )
    else:
        texts = local.cast(pl.Datetime("ms")).cast(pl.String)
    if stamped and (nanos := (column % _NANOS_PER_MILLI).cast(pl.Int32)).max():
        texts = (texts + nanos.cast(pl.String).str.zfill(6)).str.strip_suffix("000").str.strip_suffix("000")
    texts = texts.str.strip_suffix(".000")
    if not stamped and field.precision == 1:
        texts = texts.str.head(10)
    elif with_offset:
        texts += map_distinct(local - millis, _offset_text, pl.String())
    return texts if endless is None else texts.fill_null(endless)


def local_datetimes(column: pl.Series, field: Field) -> pl.Series | None:
    """What `write` gives, for a writer of CSV to format by itself; None if Polars' datetimes cannot hold it."""
    stamped = field.type is Type.TIMESTAMP
    if field.precision == 1 or (stamped and (column % _NANOS_PER_MICRO).max()):
        return None
    micros = (column // _NANOS_PER_MICRO).cast(pl.Int64, strict=False) if stamped else None
    millis = column if micros is None else micros // 1000
    if millis.null_count() > column.null_count() or ((millis < _FIRST_GREGORIAN) | (millis > _YEAR_9999)).any():
        return None
    local = java_zone(_own_zone(field)).to_local(millis)
    return (
        local.cast(pl.Datetime("ms")) if micros is None else (micros + (local - millis) * 1000).cast(pl.Datetime("us"))
    )


def _own_zone(field: Field) -> str:
    """A Date is written in its field's zone, if it has one. A Timestamp never is."""
    ignored = field.type is not Type.DATE or conventions().switch("KETTLE_COMPATIBILITY_DB_IGNORE_TIMEZONE")
    return "" if ignored else field.zone


def _offset_text(millis: int) -> str:
    minutes, seconds = divmod(abs(millis) // 1000, 60)
    text = f"{'-' if millis < 0 else '+'}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return text.removesuffix(":00").removesuffix(":00")
