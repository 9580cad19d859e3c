"""Java's SimpleDateFormat, a value at a time."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from pykettle.errors import KettleError
from pykettle.values.conventions import conventions
from pykettle.values.layout import Field
from pykettle.values.types import Type

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LETTERS = "yMdHmsS"
_DEFAULTS = {
    Type.DATE: ("KETTLE_DEFAULT_DATE_FORMAT", "yyyy/MM/dd HH:mm:ss.SSS"),
    Type.TIMESTAMP: ("KETTLE_DEFAULT_TIMESTAMP_FORMAT", "yyyy/MM/dd HH:mm:ss.SSSSSSSSS"),
}


class DateMask:
    """Reads and writes a Date's milliseconds or a Timestamp's nanoseconds."""

    def __init__(self, pattern: str, type: Type, zone: str) -> None:
        self.pattern, self.zone = pattern, ZoneInfo(zone)
        self.digits = 9 if type is Type.TIMESTAMP else 3
        self.parts = [found[0] for found in re.finditer(r"'[^']*'|([a-zA-Z])\1*|.", pattern, re.DOTALL)]
        if any(part[0].isascii() and part[0].isalpha() and part[0] not in _LETTERS for part in self.parts):
            raise KettleError(f"the date mask {pattern!r} has a letter other than {_LETTERS}")

    def format(self, instant: int) -> str:
        seconds, fraction = divmod(instant, 10**self.digits)
        local = (_EPOCH + timedelta(seconds=seconds)).astimezone(self.zone)
        values = dict(zip(_LETTERS, (*local.timetuple()[:6], fraction), strict=True))
        return "".join(f"{values[p[0]]:0{len(p)}}" if p[0] in values else p.strip("'") for p in self.parts)

    def parse(self, text: str) -> int | None:
        shape = (
            rf"(?P<{p[0]}>\d{{1,{max(len(p), 2)}}})" if p[0] in _LETTERS else re.escape(p.strip("'"))
            for p in self.parts
        )
        if not (found := re.match("".join(shape), text)):
            return None
        y, m, d, hour, minute, second, fraction = map(
            int, ({"y": 1970, "M": 1, "d": 1, **found.groupdict()}.get(letter, 0) for letter in _LETTERS)
        )
        try:
            local = datetime(y, m, d, hour, minute, second, tzinfo=self.zone)
        except ValueError:
            return None
        return (local - _EPOCH) // timedelta(seconds=1) * 10**self.digits + fraction


_compiled = lru_cache(maxsize=1024)(DateMask)


def date_mask(field: Field, type: Type) -> DateMask:
    """The mask with which this field reads or writes a Date or a Timestamp."""
    pattern = field.mask or conventions().properties.get(*_DEFAULTS[type])
    return _compiled(pattern, type, field.zone or conventions().zone)
