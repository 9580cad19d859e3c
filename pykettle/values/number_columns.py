"""Number masks as column operations. Each gives null where it is not sure, and number_mask.py serves those rows."""

from functools import lru_cache
from typing import cast

import polars as pl

from pykettle.values.columns import DECIMAL_DIGITS, decimals_in, divided, only, scaled_down
from pykettle.values.number_mask import NumberMask
from pykettle.values.types import Type

_EXACT_POWERS = 22  # of ten, in a double


def write_numbers(column: pl.Series, mask: NumberMask, type: Type) -> pl.Series:
    if mask.locale.zero != "0" or (mask.multiplier > 1 and type is not Type.NUMBER):
        return pl.Series(dtype=pl.String).clear(len(column))
    if type is Type.NUMBER:
        column = column * mask.multiplier
    if mask.exponent_digits:
        return _scientific(_double_texts(column) if type is Type.NUMBER else column.cast(pl.String), mask)
    if type is Type.INTEGER:
        return _dressed(column.cast(pl.String), mask, has_point=False)
    if type is Type.BIGNUMBER:
        return _dressed(_rounded_texts(column, mask), mask, has_point=True)
    if _is_plain(mask) and 0 < mask.min_fraction == mask.max_fraction <= _EXACT_POWERS:
        return _with_symbol(_fixed_doubles(column, mask.max_fraction), mask)
    if mask.group_size == 3 and mask.min_whole == 1 and mask.max_fraction <= 3:
        return _in_thousands(column, mask)
    return _dressed(_rounded_doubles(column, mask.max_fraction), mask, has_point=True)


def _has_plain_sign(mask: NumberMask) -> bool:
    return mask.positive == ("", "") and mask.negative == ("-", "")


def _is_plain(mask: NumberMask) -> bool:
    """Whether all before the point is written as Polars writes it."""
    one_zero = mask.min_whole == 1 or not (mask.min_whole or mask.max_fraction)
    return _has_plain_sign(mask) and one_zero and not mask.group_size


def _with_symbol(texts: pl.Series, mask: NumberMask) -> pl.Series:
    return texts if mask.decimal == "." else texts.str.replace(".", mask.decimal, literal=True)


def _double_texts(numbers: pl.Series) -> pl.Series:
    """Where Polars prints Java's digits, and no exponent."""
    size = numbers.abs()
    return only(numbers, (size < 2.0**53) & ((size >= 1e-5) | (size == 0))).cast(pl.String)


def _units(numbers: pl.Series, scale: float) -> pl.Series:
    """The exact product with a power of ten, rounded half to even."""
    scaled = numbers * scale
    units = scaled.round(mode="half_to_even")
    if (halves := (scaled - units).abs() == 0.5).any():  # the product itself was rounded, perhaps onto the half
        error = _product_error(numbers, scale, scaled)
        units = (scaled + error.sign() * 0.5).zip_with(halves & (error != 0), units)
        units = units.zip_with(units != 0, numbers * 0.0)  # zero keeps its sign
    return only(units, scaled.abs() < 2.0**52)


def _fixed_doubles(numbers: pl.Series, places: int) -> pl.Series:
    units = _units(numbers, 10.0**places)
    units = only(units, (units != 0) | (units.reinterpret(dtype=pl.Int64) == 0))  # a Decimal has no negative zero
    return scaled_down(units.cast(pl.Int64), places).cast(pl.String)


def _in_thousands(numbers: pl.Series, mask: NumberMask) -> pl.Series:
    """Masks such as #,##0.00, with each group of digits looked up rather than printed and cut."""
    groups, fractions = _group_texts(mask)
    units = _units(numbers, float(len(fractions))).abs().cast(pl.Int64)
    rest, pieces = units // len(fractions), [fractions.gather(units % len(fractions))]
    count = (len(str(rest.max() or 0)) + 2) // 3
    for level in range(count):
        at = rest % 1000 + (rest >= 1000).cast(pl.Int64) * 1000 if level < count - 1 else rest
        pieces.insert(0, groups.gather(at + (rest == 0).cast(pl.Int64) * 2000 if level else at))
        rest = rest // 1000
    negative = numbers.reinterpret(dtype=pl.Int64) < 0
    prefix, suffix = _affixes(pl.lit(negative), mask) if negative.any() or any(mask.positive) else ([], [])
    return pl.select(pl.concat_str(*prefix, *map(pl.lit, pieces), *suffix)).to_series()


@lru_cache(maxsize=256)
def _group_texts(mask: NumberMask) -> tuple[pl.Series, pl.Series]:
    """Each group as the first, then as a later one, then nothing; and each fraction with its point."""
    digits = pl.int_range(1000, eager=True).cast(pl.String)
    groups = pl.concat([digits, mask.grouping + digits.str.zfill(3), pl.Series([""])], rechunk=True)
    fractions = digits.head(10**mask.max_fraction).str.zfill(mask.max_fraction).str.strip_chars_end("0")
    fractions = mask.decimal + fractions.str.pad_end(mask.min_fraction, "0")
    return groups, fractions if mask.always_point else fractions.replace(mask.decimal, "")


def _rounded_doubles(numbers: pl.Series, places: int) -> pl.Series:
    """Signed text with a point, no needless zeros but one after it, and no more decimals than this."""
    if places <= _EXACT_POWERS:
        rounded = divided(_units(numbers, 10.0**places), 10.0**places)
        if rounded.null_count() == numbers.null_count():
            return _double_texts(rounded)
        numbers = rounded.fill_null(numbers)
    texts = _double_texts(numbers)
    return only(texts, (decimals_in(texts) <= places) | texts.str.ends_with(".0"))


def _product_error(a: pl.Series, b: float, product: pl.Series) -> pl.Series:
    """Exactly what a * b lost in rounding, by Dekker's splitting of each into two short halves."""
    a_high, b_high = (x * (2.0**27 + 1) - (x * (2.0**27 + 1) - x) for x in (a, pl.Series([b])))
    a_low, b_low = a - a_high, b - b_high
    return a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _rounded_texts(texts: pl.Series, mask: NumberMask) -> pl.Series:
    """The same for BigNumbers."""
    decimals = decimals_in(texts)
    if (scale := cast(int, decimals.max() or 0)) > mask.max_fraction:
        if scale > (needed := mask.max_fraction + 2):
            texts, decimals, scale = (
                _shortened(texts, (decimals - needed + 1).clip(0)),
                decimals.clip(0, needed),
                needed,
            )
        scale = min(scale, DECIMAL_DIGITS - 1)
        fits = (decimals <= scale) & (texts.str.len_bytes() - decimals + scale < DECIMAL_DIGITS)
        numbers = only(texts, fits).cast(pl.Decimal(DECIMAL_DIGITS, scale)).round(mask.max_fraction, "half_to_even")
        signs = texts.str.starts_with("-") & (numbers == 0)  # Java keeps the sign of what rounds to zero
        texts = only(numbers.cast(pl.String), ~signs)
    elif not decimals.min():
        texts = texts.zip_with(decimals > 0, texts + ".")
    texts = texts.str.strip_chars_end("0")
    return (texts + "0").zip_with(texts.str.ends_with("."), texts)


def _shortened(texts: pl.Series, surplus: pl.Series) -> pl.Series:
    """With the last digits as one, which says whether any was above zero. That is all that rounding asks of them."""
    kept = texts.str.len_bytes() - surplus
    last = texts.str.slice(kept).str.contains("[1-9]")
    return (texts.str.head(kept) + pl.Series(["0", "1"]).gather(last.cast(pl.UInt8))).zip_with(surplus > 0, texts)


def _dressed(texts: pl.Series, mask: NumberMask, has_point: bool) -> pl.Series:
    """Plain signed digits, with the mask's zeros, symbols and affixes."""
    if _is_plain(mask) and mask.min_fraction <= has_point and not mask.always_point:
        return _with_symbol(texts.str.strip_suffix(".0") if has_point and not mask.min_fraction else texts, mask)

    frame = texts.str.split_exact(".", 1).struct.rename_fields(["whole", "fraction"]).struct.unnest()
    whole, fraction = pl.col("whole"), pl.col("fraction").fill_null("")
    if not mask.min_fraction:
        fraction = fraction.str.strip_chars_end("0")
    frame = frame.with_columns(fraction.str.pad_end(mask.min_fraction, "0"))
    fraction, negative, whole = pl.col("fraction"), whole.str.starts_with("-"), whole.str.strip_prefix("-")
    if mask.min_whole > 1:
        whole = whole.str.pad_start(mask.min_whole, "0")
    elif not mask.min_whole:
        whole = pl.when((whole == "0") & (fraction != "")).then(pl.lit("")).otherwise(whole)
    if mask.group_size:
        whole = _grouped(whole, mask, cast(int, frame["whole"].str.len_bytes().max() or 0))
    return frame.select(_joined(negative, whole, fraction, mask)).to_series()


def _joined(negative: pl.Expr, whole: pl.Expr, fraction: pl.Expr, mask: NumberMask, *exponent: pl.Expr) -> pl.Expr:
    point = pl.lit(mask.decimal)
    if not mask.always_point and (exponent or not mask.min_fraction):
        point = pl.when(fraction == "").then(pl.lit("")).otherwise(point)
    prefix, suffix = _affixes(negative, mask)
    return pl.concat_str(*prefix, whole, point, fraction, *exponent, *suffix)


def _affixes(negative: pl.Expr, mask: NumberMask) -> list[list[pl.Expr]]:
    """The prefix and the suffix, each in a list that is empty if the mask has none."""
    return [
        [pl.when(negative).then(pl.lit(minus)).otherwise(pl.lit(plus))] if plus or minus else []
        for plus, minus in zip(mask.positive, mask.negative, strict=True)
    ]


def _scientific(texts: pl.Series, mask: NumberMask) -> pl.Series:
    """Leaves out zero, exact halves, and what rounds up to a power of ten."""
    count = mask.max_whole + mask.max_fraction
    is_engineering = mask.max_whole > max(mask.min_whole, 1)
    if not (is_engineering or mask.max_whole == mask.min_whole) or not count:
        return texts.clear(len(texts))
    digits = texts.str.replace(".", "", literal=True).str.strip_chars_start("-0")
    sizes = digits.str.len_bytes() - decimals_in(texts)
    if count > 17:  # more than an Int64 can round, so only those that need no rounding
        digits, count = only(digits, digits.str.len_bytes() <= 17), 17
    numbers, unit = digits.str.pad_end(18, "0").str.head(18).cast(pl.Int64), 10 ** (18 - count)
    rounded = (numbers + unit // 2) // unit
    rounded = only(rounded, (numbers > 0) & (numbers % unit != unit // 2) & (rounded < 10**count))
    whole = pl.lit((sizes - 1) % mask.max_whole + 1 if is_engineering else mask.min_whole)
    shown, exponent = pl.lit(rounded.cast(pl.String)).str, pl.lit(sizes) - whole
    least = (mask.min_whole + mask.min_fraction - whole).clip(0)
    fraction = shown.slice(whole).str.strip_chars_end("0").str.pad_end(least, "0")
    letter = pl.when(exponent < 0).then(pl.lit("E-")).otherwise(pl.lit("E"))
    size = exponent.abs().cast(pl.String).str.zfill(mask.exponent_digits)
    negative = pl.lit(texts).str.starts_with("-")
    return pl.select(_joined(negative, shown.head(whole), fraction, mask, letter, size)).to_series()


def _grouped(whole: pl.Expr, mask: NumberMask, longest: int) -> pl.Expr:
    size = mask.group_size
    count = -(-max(longest, mask.min_whole, 1) // size)
    padded = whole.str.pad_start(count * size, mask.grouping)
    groups = [padded.str.slice(number * size, size) for number in range(count)]
    return pl.concat_str(groups, separator=mask.grouping).str.strip_chars_start(mask.grouping)


def read_numbers(texts: pl.Series, mask: NumberMask, type: Type) -> pl.Series:
    if not _is_ordinary(mask) or (mask.multiplier > 1 and type is not Type.NUMBER):
        return pl.Series(dtype=type.dtype).clear(len(texts))
    if type is Type.INTEGER and _has_plain_sign(mask):
        numbers = only(texts.cast(pl.Int64, strict=False), ~texts.str.starts_with("+"))
        if numbers.null_count() - texts.null_count() < len(texts) // 16:
            return numbers
    texts = _undressed(texts, mask, exponents=type is Type.NUMBER)
    if type is Type.BIGNUMBER:
        if texts.str.contains(r"^-?(0[0-9]|\.)|\.$|^-[0.]*$").any():
            texts = texts.str.replace(r"^(-?)0*([0-9])", "${1}${2}").str.replace(r"^(-?)\.", "${1}0.")
            texts = texts.str.strip_suffix(".").str.replace(r"^-([0.]*)$", "${1}")
        return texts
    doubles = texts.cast(pl.Float64)
    if type is Type.INTEGER:
        return texts.cast(pl.Int64, strict=False).fill_null(only(doubles, doubles.abs() < 2.0**53).cast(pl.Int64))
    if mask.multiplier == 1:
        return doubles
    return divided(only(doubles, doubles.abs() < 2.0**53), mask.multiplier)


def takes_plain_digits(mask: NumberMask, type: Type) -> bool:
    """Whether digits with a minus sign, and with a point unless it is an Integer, are read as anyone would."""
    has_point = type is Type.INTEGER or (mask.decimal == "." and mask.grouping != ".")
    return _is_ordinary(mask) and _has_plain_sign(mask) and mask.multiplier == 1 and has_point


def _is_ordinary(mask: NumberMask) -> bool:
    """Whether symbols and affixes cannot be taken for digits or for each other."""
    affixes = "".join(mask.positive + mask.negative)
    symbols = mask.decimal + mask.grouping
    return (
        mask.positive != mask.negative
        and not any(each.isdigit() or each in "E-" for each in symbols)
        and not any(each.isdigit() or each in symbols + "E∞" for each in affixes)
    )


def _undressed(texts: pl.Series, mask: NumberMask, exponents: bool) -> pl.Series:
    """Plain signed digits, from texts that are exactly digits between the mask's affixes."""
    grouped = mask.group_size > 0 and mask.grouping != mask.decimal
    point, comma = pl.escape_regex(mask.decimal), pl.escape_regex(mask.grouping)
    whole = rf"[0-9]+(?:{comma}[0-9]+)*" if grouped else "[0-9]+"
    digits = rf"(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)" + "(?:E-?[0-9]{1,3})?" * exponents
    if _has_plain_sign(mask):
        texts = only(texts, texts.str.contains(f"^-?{digits}$"))
    else:
        plus, minus = (
            texts.str.extract(f"^{pl.escape_regex(prefix)}({digits}){pl.escape_regex(suffix)}$")
            for prefix, suffix in (mask.positive, mask.negative)
        )
        texts = plus.fill_null("-" + minus)
    if grouped and texts.str.contains(mask.grouping, literal=True).any():
        texts = texts.str.replace_all(mask.grouping, "", literal=True)
    return texts if mask.decimal == "." else texts.str.replace(mask.decimal, ".", literal=True)
