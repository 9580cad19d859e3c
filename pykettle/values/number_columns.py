"""Number masks as column operations. Each gives null where it is not sure, and number_mask.py serves those rows."""

from typing import cast

import polars as pl

from pykettle.values.columns import DECIMAL_DIGITS, decimals_in, divided, only
from pykettle.values.number_mask import NumberMask
from pykettle.values.types import Type

_EXACT_POWERS = 22  # of ten, in a double


def write_numbers(column: pl.Series, mask: NumberMask, type: Type) -> pl.Series:
    if mask.exponent_digits or mask.locale.zero != "0" or (mask.multiplier > 1 and type is not Type.NUMBER):
        return pl.Series(dtype=pl.String).clear(len(column))
    if type is Type.INTEGER:
        return _dressed(column.cast(pl.String), mask, has_point=False)
    texts = _rounded_doubles(column * mask.multiplier, mask) if type is Type.NUMBER else _rounded_texts(column, mask)
    return _dressed(texts, mask, has_point=True)


def _rounded_doubles(numbers: pl.Series, mask: NumberMask) -> pl.Series:
    """Signed text with a point, no needless zeros but one after it, and no more decimals than the mask has."""
    if mask.max_fraction <= _EXACT_POWERS:
        scale = float(10**mask.max_fraction)
        scaled = numbers * scale
        units = scaled.round(mode="half_to_even")
        if (halves := (scaled - units).abs() == 0.5).any():  # the product itself was rounded, perhaps onto the half
            error = _product_error(numbers, scale, scaled)
            units = (scaled + error.sign() * 0.5).zip_with(halves & (error != 0), units)
            units = units.zip_with(units != 0, numbers * 0.0)  # zero keeps its sign
        numbers = divided(units, scale).zip_with(scaled.abs() < 2.0**52, numbers)
    size = numbers.abs()
    texts = only(numbers, (size < 2.0**53) & ((size >= 1e-5) | (size == 0))).cast(pl.String)
    if (
        cast(float, size.max() or 0) * 10.0 ** min(mask.max_fraction, 99) < 2.0**52
        and mask.max_fraction <= _EXACT_POWERS
    ):
        return texts
    return only(texts, (decimals_in(texts) <= mask.max_fraction) | texts.str.ends_with(".0"))


def _product_error(a: pl.Series, b: float, product: pl.Series) -> pl.Series:
    """Exactly what a * b lost in rounding, by Dekker's splitting of each into two short halves."""
    a_high, b_high = (x * (2.0**27 + 1) - (x * (2.0**27 + 1) - x) for x in (a, pl.Series([b])))
    a_low, b_low = a - a_high, b - b_high
    return a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _rounded_texts(texts: pl.Series, mask: NumberMask) -> pl.Series:
    """The same for BigNumbers."""
    decimals = decimals_in(texts)
    if (scale := cast(int, decimals.max() or 0)) > mask.max_fraction:
        scale = min(scale, DECIMAL_DIGITS - 1)
        fits = (decimals <= scale) & (texts.str.len_bytes() - decimals + scale < DECIMAL_DIGITS)
        numbers = only(texts, fits).cast(pl.Decimal(DECIMAL_DIGITS, scale)).round(mask.max_fraction, "half_to_even")
        signs = texts.str.starts_with("-") & (numbers == 0)  # Java keeps the sign of what rounds to zero
        texts = only(numbers.cast(pl.String), ~signs)
    elif not decimals.min():
        texts = texts.zip_with(decimals > 0, texts + ".")
    texts = texts.str.strip_chars_end("0")
    return (texts + "0").zip_with(texts.str.ends_with("."), texts)


def _dressed(texts: pl.Series, mask: NumberMask, has_point: bool) -> pl.Series:
    """Plain signed digits, with the mask's zeros, symbols and affixes."""
    plain_sign = mask.positive == ("", "") and mask.negative == ("-", "")
    plain_whole = not mask.group_size and (mask.min_whole == 1 or not (mask.min_whole or mask.max_fraction))
    if plain_sign and plain_whole and mask.min_fraction <= has_point and not mask.always_point:
        texts = texts.str.strip_suffix(".0") if has_point and not mask.min_fraction else texts
        return texts.str.replace(".", mask.decimal, literal=True) if has_point and mask.decimal != "." else texts

    frame = texts.str.split_exact(".", 1).struct.rename_fields(["whole", "fraction"]).struct.unnest()
    whole, fraction = pl.col("whole"), pl.col("fraction").fill_null("")
    if not mask.min_fraction:
        fraction = fraction.str.strip_chars_end("0")
    frame = frame.with_columns(fraction.str.pad_end(mask.min_fraction, "0"))
    fraction, negative = pl.col("fraction"), whole.str.starts_with("-")
    if not (plain_sign and plain_whole):
        whole = whole.str.strip_prefix("-")
    if mask.min_whole > 1:
        whole = whole.str.pad_start(mask.min_whole, "0")
    elif not mask.min_whole and not plain_whole:
        whole = pl.when((whole == "0") & (fraction != "")).then(pl.lit("")).otherwise(whole)
    if mask.group_size:
        whole = _grouped(whole, mask, cast(int, frame["whole"].str.len_bytes().max() or 0))
    point = pl.lit(mask.decimal)
    if not (mask.min_fraction or mask.always_point):
        point = pl.when(fraction == "").then(pl.lit("")).otherwise(point)
    parts = [whole, point, fraction]
    if not (plain_sign and plain_whole):
        prefix, suffix = (
            pl.when(negative).then(pl.lit(minus)).otherwise(pl.lit(plus))
            for plus, minus in zip(mask.positive, mask.negative, strict=True)
        )
        parts = [prefix, *parts, suffix]
    return frame.select(pl.concat_str(parts)).to_series()


def _grouped(whole: pl.Expr, mask: NumberMask, longest: int) -> pl.Expr:
    size = mask.group_size
    count = -(-max(longest, mask.min_whole, 1) // size)
    padded = whole.str.pad_start(count * size, mask.grouping)
    groups = [padded.str.slice(number * size, size) for number in range(count)]
    return pl.concat_str(groups, separator=mask.grouping).str.strip_chars_start(mask.grouping)


def read_numbers(texts: pl.Series, mask: NumberMask, type: Type) -> pl.Series:
    if not _is_ordinary(mask) or (mask.multiplier > 1 and type is not Type.NUMBER):
        return pl.Series(dtype=type.dtype).clear(len(texts))
    if type is Type.INTEGER and mask.positive == ("", "") and mask.negative == ("-", ""):
        numbers = only(texts.cast(pl.Int64, strict=False), ~texts.str.starts_with("+"))
        if numbers.null_count() - texts.null_count() < len(texts) // 16:
            return numbers
    texts = _undressed(texts, mask)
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


def _is_ordinary(mask: NumberMask) -> bool:
    """Whether symbols and affixes cannot be taken for digits or for each other."""
    affixes = "".join(mask.positive + mask.negative)
    symbols = mask.decimal + mask.grouping
    return (
        mask.positive != mask.negative
        and not any(each.isdigit() or each in "E-" for each in symbols)
        and not any(each.isdigit() or each in symbols + "E∞" for each in affixes)
    )


def _undressed(texts: pl.Series, mask: NumberMask) -> pl.Series:
    """Plain signed digits, from texts that are exactly digits between the mask's affixes."""
    grouped = mask.group_size > 0 and mask.grouping != mask.decimal
    point, comma = pl.escape_regex(mask.decimal), pl.escape_regex(mask.grouping)
    whole = rf"[0-9]+(?:{comma}[0-9]+)*" if grouped else "[0-9]+"
    digits = rf"(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)"
    if mask.positive == ("", "") and mask.negative == ("-", ""):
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
