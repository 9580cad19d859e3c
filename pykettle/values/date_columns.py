"""Date masks as column operations. Each gives null where it is not sure, and the general code serves those rows."""

from functools import cache, lru_cache
from typing import Any, cast

import polars as pl

from pykettle.values.calendar import LocalTime, day_number, weekday_of
from pykettle.values.columns import once_each, only, wide
from pykettle.values.date_mask import DateMask
from pykettle.values.date_parts import FRACTION, NUMBERS, Part
from pykettle.values.date_reader import match_name, match_zone
from pykettle.values.types import NANOS_PER_MILLI
from pykettle.values.zones import DAY, HOUR, MINUTE

_FURTHEST = 10**15  # milliseconds from 1970: some 30,000 years
_TOPS = {"M": 12, "H": 23, "h": 12, "m": 59, "s": 59, "S": 999}
_FIXED = {
    "yyyy": ("[0-9]{4}", "%Y"),
    "MM": ("[0-9]{2}", "%m"),
    "dd": ("[0-9]{2}", "%d"),
    "HH": ("[0-9]{2}", "%H"),
    "mm": ("[0-9]{2}", "%M"),
    "ss": ("[0-5][0-9]", "%S"),
    "SSS": ("[0-9]{3}", "%3f"),
}
_READABLE = {*"yMdHhmsSEaXZz", FRACTION, ""}


def write_dates(values: pl.Series, mask: DateMask) -> pl.Series:
    instants = (values // NANOS_PER_MILLI).cast(pl.Int64, strict=False) if mask.in_nanos else values
    instants = only(instants, instants.is_between(-_FURTHEST, _FURTHEST))
    if mask.locale.zero != "0" or not instants.count():
        return pl.Series(dtype=pl.String).clear(len(values))
    time = LocalTime.at(instants, mask.zone, mask.change)
    first, last = cast(int, time.days.min()), cast(int, time.days.max())
    if last - first < len(values) // 2 and all(part.letter in "GyYMLwWDdFEu" for part in mask.parts):
        midnights = pl.int_range(first, last + 1, eager=True) * DAY  # few days: write each once
        return _written(LocalTime(midnights, mask.change), midnights, midnights, mask).gather(time.days - first)
    return _written(time, instants, values, mask)


def _written(time: LocalTime[pl.Series], instants: pl.Series, values: pl.Series, mask: DateMask) -> pl.Series:
    pieces = [pl.lit(part.text or _shown(part, mask, time, instants, values)) for part in mask.parts]
    texts = pl.select(pl.concat_str(pieces)).to_series()
    return only(texts if len(texts) == len(values) else texts.new_from_index(0, len(values)), instants.is_not_null())


def _shown(part: Part, mask: DateMask, time: LocalTime[pl.Series], instants: pl.Series, values: pl.Series) -> pl.Series:
    if part.letter == FRACTION:
        return (values % wide(10**9)).cast(pl.Int64).cast(pl.String).str.zfill(part.width).str.head(part.width)
    if part.letter not in NUMBERS:
        states = (instants * 0 + mask.zone.offset(instants)) * 2 + (mask.zone.saving(instants) > 0)
        firsts = states.arg_unique()
        texts = [None if instant is None else mask.zone_text(part, instant) for instant in instants.gather(firsts)]
        return states.replace_strict(states.gather(firsts), texts, return_dtype=pl.String)
    numbers = NUMBERS[part.letter](time, mask.locale)
    if not part.is_number:
        names = part.names(mask.locale, part.width > 3)
        return pl.Series([names.get(number) for number in range(13)]).gather(numbers)
    if part.letter in "yY":
        numbers = only(numbers, numbers.is_between(0, 9999))
        return (
            _padded(2, 100).gather(numbers % 100) if part.is_short_year else _padded(part.width, 10**4).gather(numbers)
        )
    return _padded(part.width, 1000).gather(numbers)


@cache
def _padded(width: int, count: int) -> pl.Series:
    return pl.int_range(count, eager=True).cast(pl.String).str.zfill(width)


def read_dates(texts: pl.Series, mask: DateMask, whole: bool = False) -> pl.Series:
    """Serves dates that are valid and plainly written. With `whole`, nothing may follow them."""
    return once_each(texts, lambda distinct: _read(distinct, mask, whole))


def _read(texts: pl.Series, mask: DateMask, whole: bool) -> pl.Series:
    values = _read_fixed(texts, mask)
    if values.null_count() - texts.null_count() > len(texts) // 32 and (shape := _shape(mask)):
        ending = "$" if whole or mask.parts[-1].letter == FRACTION else "(?:$|[ T.Z+])"
        values = values.fill_null(_read_groups(texts.str.extract_groups(shape + ending).struct.unnest(), mask))
    return values


def _read_fixed(texts: pl.Series, mask: DateMask) -> pl.Series:
    """The commonest masks, with every field at its full width, are ones that Polars can read itself."""
    if not (spelt := _fixed_shape(mask)):
        return pl.Series(dtype=pl.Int128 if mask.in_nanos else pl.Int64).clear(len(texts))
    shape, format = spelt
    texts = only(texts, texts.str.contains(shape))
    local = texts.str.to_datetime(format, time_unit="ms", strict=False, cache=False).to_physical()
    instants = _instants(only(local, local // DAY > mask.change + 31), mask)
    return instants * wide(NANOS_PER_MILLI) if mask.in_nanos else instants


@lru_cache(maxsize=1024)
def _fixed_shape(mask: DateMask) -> tuple[str, str] | None:
    """A regular expression, and the mask as Polars spells it."""
    runs = [part.letter * part.width for part in mask.parts]
    if sorted(filter(None, runs)) not in (sorted(list(_FIXED)[:count]) for count in (3, 5, 6, 7)):
        return None
    if any(character.isdigit() or character == "%" for part in mask.parts for character in part.text):
        return None
    pieces = [
        _FIXED.get(run, (pl.escape_regex(part.text), part.text)) for run, part in zip(runs, mask.parts, strict=True)
    ]
    shape, format = map("".join, zip(*pieces, strict=True))
    return f"^{shape}$", format


def _instants(local: pl.Series, mask: DateMask) -> pl.Series:
    """But for the times that the zone's clock skips."""
    instants = mask.zone.to_instant(local)
    return instants if mask.zone.fixed is not None else only(instants, mask.zone.to_local(instants) == local)


def _read_groups(groups: pl.DataFrame, mask: DateMask) -> pl.Series:
    parts = [part for part in mask.parts if part.letter]
    frame = groups.select(_value(pl.nth(at), part, mask) for at, part in enumerate(parts))
    fields: dict[str, Any] = {part.letter: column for part, column in zip(parts, frame.get_columns(), strict=True)}
    sure = frame.select(pl.all_horizontal(pl.all().is_not_null())).to_series()

    year, month, day = (fields.get(letter, default) for letter, default in (("y", 1970), ("M", 1), ("d", 1)))
    days = sure.cast(pl.Int64) * 0 + day_number(year, month, day, mask.change)
    sure &= (days > mask.change + 31) & (LocalTime(days * DAY, mask.change).day == day)
    if "E" in fields:
        sure &= weekday_of(days) == fields["E"]
    hour = fields["H"] if "H" in fields else fields.get("h", 0) % 12 + fields.get("a", 0) * 12
    time = hour * HOUR + fields.get("m", 0) * MINUTE + fields.get("s", 0) * 1000 + fields.get("S", 0)
    local = only(days * DAY + time, sure)
    if "z" in fields:
        instants = _in_named_zones(local, fields["z"], mask)
    elif "X" in fields or "Z" in fields:
        instants = local - fields["X" if "X" in fields else "Z"]
    else:
        instants = _instants(local, mask)
    if any(part.letter == "y" and part.width <= 2 for part in parts):
        instants = only(instants, instants >= mask.century_start)
    return instants * wide(NANOS_PER_MILLI) + fields.get(FRACTION, wide(0)) if mask.in_nanos else instants


def _in_named_zones(local: pl.Series, names: pl.Series, mask: DateMask) -> pl.Series:
    instants = only(local, names.is_in(["UTC", "GMT"]))
    for name in names.filter(instants.is_null() & local.is_not_null()).unique().head(32):
        found = None if name.startswith("GMT") else match_zone(name, mask)
        if found and found.length == len(name) and found.saving is not None:
            instants = instants.fill_null(found.zone.to_instant(only(local, names == name), found.saving))
    return instants


@lru_cache(maxsize=1024)
def _shape(mask: DateMask) -> str:
    """A regular expression with a group for each field; empty if the mask needs the general reader."""
    letters = {part.letter for part in mask.parts}
    rivals = ({"H", "h"}, {"H", "a"}, {"X", "Z"}, {"X", "z"}, {"Z", "z"}, {"S", FRACTION})
    if not letters <= _READABLE or letters == {""} or any(pair <= letters for pair in rivals):
        return ""
    if ("E" in letters and "d" not in letters) or any(part.text[:1].isdigit() for part in mask.parts):
        return ""
    shape = "^"
    for part, following in zip(mask.parts, (*mask.parts[1:], Part()), strict=True):
        if part.text:
            shape += pl.escape_regex(part.text)
        elif part.is_number:
            shape += f"([0-9]{{{_digit_counts(part, following.is_number)}}})"
        elif part.letter == "z":
            shape += r"([A-Z]{3,5})(?-u:\b)" + "$" * (not following.text.startswith(" "))
        elif part.letter in "XZ":
            minutes = ("", "[0-5][0-9]", ":[0-5][0-9]")[part.width - 1 if part.letter == "X" else 1]
            shape += f"({'Z|' * (part.letter == 'X')}[-+](?:0[0-9]|1[0-2]){minutes})"
        elif any(name[0].isdigit() for name in _names(part, mask)) and part is not mask.parts[0]:
            return ""
        else:
            shape += f"({'|'.join(map(pl.escape_regex, _names(part, mask)))})"
    return shape


def _digit_counts(part: Part, abuts: bool) -> str:
    if part.letter == "y" and part.width <= 2:
        return "2" if part.width == 2 or not abuts else "0"
    if abuts:
        return str(part.width if part.width <= 9 else 0)
    return f"1,{min(part.width, 9)}" if part.letter == FRACTION else "1,4" if part.letter in "yS" else "1,2"


def _names(part: Part, mask: DateMask) -> dict[str, int]:
    """The usual spellings of its names, longest first, but not those that the general reader takes otherwise."""
    names = {name: number for long in (False, True) for number, name in part.names(mask.locale, long).items()}
    spellings = {spelt: number for name, number in names.items() for spelt in (name, name.upper(), name.lower())}
    ordered = sorted(spellings.items(), key=lambda item: -len(item[0]))
    return {name: number for name, number in ordered if match_name(name, 0, part, mask.locale) == (number, len(name))}


def _value(text: pl.Expr, part: Part, mask: DateMask) -> pl.Expr:
    if part.letter == "z":
        return text
    if part.letter in "XZ":
        digits = text.str.replace(":", "", literal=True).str.replace("Z", "+", literal=True).str.pad_end(5, "0")
        number = digits.cast(pl.Int64)
        return number.sign() * (number.abs() // 100 * HOUR + number.abs() % 100 * MINUTE)
    if not part.is_number:
        return text.replace_strict(_names(part, mask), default=None, return_dtype=pl.Int64)
    number = (text.str.pad_end(9, "0") if part.letter == FRACTION else text).cast(pl.Int64, strict=False)
    if part.letter == "y" and part.width <= 2:
        return (number - mask.century_start_year) % 100 + mask.century_start_year
    if part.letter in _TOPS:
        return pl.when(number.is_between(int(part.letter in "Mh"), _TOPS[part.letter])).then(number)
    return number
