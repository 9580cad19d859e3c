"""Dates and times in the names of files."""

from pykettle.engine import Settings, setting
from pykettle.values import Field, Type, convert_value

UNIQUE_MASK = "yyyyddMM_hhmmssSSS"  # Kettle's, odd as it is


def stamp(time: int, mask: str) -> str:
    return convert_value(time, Field("", Type.DATE, mask=mask), Type.STRING)


def inserted(name: str, suffix: str, before_extension: bool = True) -> str:
    stem, dot, extension = name.rpartition(".")
    return f"{stem}{suffix}.{extension}" if dot and before_extension else name + suffix


class NameStamp(Settings):
    adds_date: bool = setting("add_date", "adddate")
    adds_time: bool = setting("add_time", "addtime")
    uses_mask: bool = setting("SpecifyFormat")
    mask: str = setting("date_time_format")
    before_extension: bool = setting("AddDateBeforeExtension")

    def suffix(self, time: int) -> str:
        if self.uses_mask and self.mask:
            return stamp(time, self.mask)
        masks = ["yyyyMMdd"] * self.adds_date + ["HHmmssSSS"] * self.adds_time
        return "".join(f"_{stamp(time, mask)}" for mask in masks)

    def applied(self, name: str, time: int) -> str:
        return inserted(name, self.suffix(time), self.before_extension)
