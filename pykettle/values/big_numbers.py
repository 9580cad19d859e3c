"""Java's BigDecimal over columns of BigNumbers: by Polars' Decimal where that is exact, and else by Python's."""

import decimal
import operator
from collections.abc import Callable
from decimal import Context, Decimal
from typing import Any, cast

import polars as pl

from pykettle.values.columns import DECIMAL_DIGITS, decimals_in, only, wide
from pykettle.values.digits import EXACT, plain
from pykettle.values.problems import FEW_ROWS, BadValue, map_pairs

_DECIMAL128 = Context(prec=34, rounding=decimal.ROUND_HALF_EVEN, Emin=EXACT.Emin, Emax=EXACT.Emax)


def add(a: pl.Series, b: pl.Series) -> pl.Series:
    return _sum(a, b, operator.add, EXACT.add)


def subtract(a: pl.Series, b: pl.Series) -> pl.Series:
    return _sum(a, b, operator.sub, EXACT.subtract)


def _sum(a: pl.Series, b: pl.Series, quick: Callable[[Any, Any], Any], exact: Callable[..., Decimal]) -> pl.Series:
    if len(a) > FEW_ROWS:
        (a_scales, a_scale, a_width), (b_scales, b_scale, b_width) = measured(a), measured(b)
        if max(a_width, b_width) + 1 + (scale := max(a_scale, b_scale)) <= DECIMAL_DIGITS:
            dtype = pl.Decimal(DECIMAL_DIGITS, scale)
            return _texts(quick(a.cast(dtype), b.cast(dtype)), a_scales.zip_with(a_scales > b_scales, b_scales), scale)
    return _each(a, b, lambda x, y: plain(exact(x, y)))


def product(a: pl.Series, b: pl.Series) -> pl.Series:
    """BigDecimal's own multiply, which has the decimals of both."""
    if len(a) > FEW_ROWS:
        (a_scales, a_scale, a_width), (b_scales, b_scale, b_width) = measured(a), measured(b)
        if a_width + b_width + (scale := a_scale + b_scale) <= DECIMAL_DIGITS:
            dtype = pl.Decimal(DECIMAL_DIGITS, scale)
            return _texts(a.cast(dtype) * b.cast(dtype), a_scales + b_scales, scale)
    return _each(a, b, lambda x, y: plain(EXACT.multiply(x, y)))


def multiply(a: pl.Series, b: pl.Series) -> pl.Series:
    """As in Kettle, this and the next two give a whole number no decimals."""
    if len(a) <= FEW_ROWS:
        return _each(a, b, lambda x, y: _tidy(EXACT.multiply(x, y)))
    texts = product(a, b)
    whole = texts.str.strip_chars_end("0")
    return whole.str.strip_suffix(".").zip_with(whole.str.ends_with("."), texts)


def divide(a: pl.Series, b: pl.Series, precision: Context | None = None) -> pl.Series:
    """Unless a precision is given, a quotient that ends is exact, and one that does not has 34 digits."""

    def quotient(x: Decimal, y: Decimal) -> str:
        _refuse_zero(x, y)
        if precision:
            try:
                return _tidy(precision.divide(x, y))
            except decimal.Inexact:
                return _tidy(_DECIMAL128.divide(x, y))
        denominator = y.as_integer_ratio()[0]
        ends = x.as_integer_ratio()[0] * pow(10, denominator.bit_length(), denominator) % denominator == 0
        if not ends:
            return _tidy(_DECIMAL128.divide(x, y))
        enough = len(str(x)) + 4 * len(str(y))
        return _tidy((_DECIMAL128 if enough <= 34 else Context(enough, Emin=EXACT.Emin, Emax=EXACT.Emax)).divide(x, y))

    if precision or len(a) <= FEW_ROWS:
        return _each(a, b, quotient)
    texts = _short_quotients(a, b)
    left = texts.is_null() & a.is_not_null() & b.is_not_null()
    return texts.fill_null(_each(only(a, left), b, quotient)) if left.any() else texts


def _short_quotients(a: pl.Series, b: pl.Series) -> pl.Series:
    """Long division, for numbers of up to 18 digits. Null where it is not sure."""
    (top, top_size), (bottom, bottom_size) = _leading_digits(a), _leading_digits(b)
    # Only a divisor with many twos in it gives a quotient that ends, but after more than 34 digits.
    units = b.str.replace(".", "", literal=True).cast(pl.Int64, strict=False)
    bottom = only(bottom, units % 2**20 != 0)
    is_less = top < bottom
    places = 33 - top_size + bottom_size + is_less.cast(pl.Int64)
    digits, rest = wide(0), (top * wide(10)).zip_with(is_less, top)
    for count in (19, 14):
        rest = rest * wide(10**count)
        part = rest // bottom
        digits, rest = digits * wide(10**count) + part, rest - part * bottom
    digits = only(digits + (rest + rest > bottom).cast(pl.Int128), places.is_between(20, 100))
    places = places.clip(20, 100)
    padded = digits.cast(pl.String).str.zfill(places + 1)
    whole, fraction = padded.str.head(-places), padded.str.tail(places)
    if (ends := (rest == wide(0)).fill_null(False)).any():
        short = fraction.str.strip_chars_end("0")
        least = (decimals_in(a) - decimals_in(b)).clip(0) * (short != "").cast(pl.Int64)
        fraction = short.str.pad_end(least.fill_null(0), "0").zip_with(ends, fraction)
    negative = (a.str.starts_with("-") ^ b.str.starts_with("-")) & (top != wide(0))
    sign = pl.when(negative).then(pl.lit("-")).otherwise(pl.lit(""))
    return pl.select(pl.concat_str(sign, whole, pl.lit("."), fraction).str.strip_suffix(".")).to_series()


def _leading_digits(texts: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Each number's digits, filled up to 18 with zeros, or null; and how many places before the point they start."""
    digits = texts.str.replace(".", "", literal=True).str.strip_chars_start("-0")
    counts = digits.str.len_bytes().cast(pl.Int64)
    filled = only(digits, counts <= 18).str.pad_end(18, "0").cast(pl.Int64).cast(pl.Int128)
    return filled, counts - decimals_in(texts)


def remainder(a: pl.Series, b: pl.Series) -> pl.Series:
    def rest(x: Decimal, y: Decimal) -> str:
        _refuse_zero(x, y)
        return _tidy(EXACT.remainder(x, y))

    return _each(a, b, rest)


def division_precision(digits: int, mode: str) -> Context | None:
    """Java's MathContext, from the name of a RoundingMode."""
    if digits <= 0:
        return None
    known = mode in ("UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN")
    traps = [decimal.Inexact] if mode == "UNNECESSARY" else []
    return Context(digits, f"ROUND_{mode if known else 'HALF_EVEN'}", EXACT.Emin, EXACT.Emax, traps=traps)


def measured(texts: pl.Series) -> tuple[pl.Series, int, int]:
    """Each number's decimals, the most decimals, and the most characters before a point."""
    scales = decimals_in(texts)
    return scales, cast(int, scales.max() or 0), cast(int, (texts.str.len_bytes() - scales).max() or 0)


def _texts(numbers: pl.Series, scales: pl.Series, common_scale: int) -> pl.Series:
    """Decimals of one scale as text, each with its own. Only zeros are cut."""
    texts = numbers.cast(pl.String)
    if scales.min() == common_scale:
        return texts
    return texts.str.head(texts.str.len_bytes() - (common_scale - scales) - (scales == 0).cast(pl.Int64))


def _each(a: pl.Series, b: pl.Series, function: Callable[[Decimal, Decimal], str]) -> pl.Series:
    return map_pairs(a, b, lambda x, y: function(Decimal(x), Decimal(y)), pl.String())


def _tidy(number: Decimal) -> str:
    whole = number.to_integral_value()
    return plain(whole if whole == number else number)


def _refuse_zero(x: Decimal, y: Decimal) -> None:
    if not y:
        raise BadValue(f"{plain(x)} cannot be divided by zero")
