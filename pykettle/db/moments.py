"""Dates and times as servers write them, in ISO text, to and from the instants that Kettle stores."""

import re

import polars as pl

from pykettle.values import NANOS_PER_MILLI, BadValue, Field, Type, convert, map_distinct
from pykettle.values.calendar import instant
from pykettle.values.zones import java_zone

_FIRST_GREGORIAN = -12_212_553_600_000  # 1583; Java's calendar is Julian before it, and that of Polars never
_NANOS_PER_MICRO, _NANOS_PER_MILLI = (pl.Series([each], dtype=pl.Int128) for each in (1000, NANOS_PER_MILLI))
_MOMENT = re.compile(
    r"(?:(\d+)-(\d+)-(\d+))?[ T]?(?:(-?)(\d+):(\d+)(?::(\d+)(?:\.(\d+))?)?)?(Z|[+-]\d+(?::\d+)*)?( BC)?"
)
# PostgreSQL's infinities, as its JDBC driver gives them.
_INFINITIES = {"infinity": 9223372036825200000, "-infinity": -9223372036832400000}


def read(texts: pl.Series, field: Field, zone: str = "") -> pl.Series:
    """Text without an offset is in `zone`, by default the run's. A time alone is on 1970-01-01."""
    sizes = texts.str.len_bytes()
    longest = sizes.max()
    if not isinstance(longest, int):
        return texts.cast(field.dtype)
    sample = texts[sizes.arg_max() or 0]
    whole = texts if sample[2:3] != ":" else "1970-01-01 " + texts
    if zoned := re.search(r":\d\d(\.\d+)?[+-]", sample):
        pattern = "%Y-%m-%d %H:%M:%S%.f%#z"
    else:  # the stricter patterns are several times faster
        pattern = {10: "%Y-%m-%d", 19: "%Y-%m-%d %H:%M:%S"}.get(
            longest if whole is texts else 0, "%Y-%m-%d %H:%M:%S%.f"
        )
    micros = whole.str.to_datetime(pattern, time_unit="us", strict=False, cache=False).to_physical()
    local = micros // 1000
    values = local if zoned else java_zone(zone).to_instant(local)
    if field.type is Type.TIMESTAMP:
        values = (micros + (values - local) * 1000).cast(pl.Int128) * _NANOS_PER_MICRO
    odd = (local < _FIRST_GREGORIAN).fill_null(True) & texts.is_not_null()
    if longest > 26 and not zoned:
        odd |= (sizes > 26).fill_null(False)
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
    if (millis.abs() > 2**62).any():
        endless = millis.replace_strict({at: text for text, at in _INFINITIES.items()}, default=None)
        millis = millis.set(endless.is_not_null(), None)
    local = java_zone(zone).to_local(millis)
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


def _offset_text(millis: int) -> str:
    minutes, seconds = divmod(abs(millis) // 1000, 60)
    text = f"{'-' if millis < 0 else '+'}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return text.removesuffix(":00").removesuffix(":00")
