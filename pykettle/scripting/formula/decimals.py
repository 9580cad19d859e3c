"""libformula's numbers. All are BigDecimals; whole numbers and doubles stay in their own columns while they can."""

import decimal
import operator
from collections.abc import Callable
from decimal import Decimal

import polars as pl

from pykettle.scripting.formula.cells import Column, Kind, require
from pykettle.values import BadValue, Field, Type, big_numbers, convert
from pykettle.values.columns import only, wide
from pykettle.values.compare import compare
from pykettle.values.digits import EXACT, plain
from pykettle.values.text import map_rows, mended

PLACES = 40  # of a quotient
_RESULT_PLACES = 34
_LARGEST_EXPONENT = 10_000
_DECIMAL = Field("number", Type.BIGNUMBER)
_OPERATORS = {
    "+": (operator.add, big_numbers.add),
    "-": (operator.sub, big_numbers.subtract),
    "*": (operator.mul, big_numbers.product),
}


def read_decimal(text: str) -> str:
    try:
        if abs((number := Decimal(text)).adjusted()) <= _LARGEST_EXPONENT:
            return plain(number)
    except decimal.InvalidOperation:
        pass
    raise BadValue(f"the number {text[:40]} has an exponent beyond {_LARGEST_EXPONENT}")


def as_decimals(numbers: Column) -> pl.Series:
    kind, values = numbers
    if kind.type is not Type.NUMBER:
        return values.cast(pl.String)
    require_finite(values)
    if kind is Kind.DOUBLE:
        return convert(values, Field("number", Type.NUMBER), Type.BIGNUMBER)
    whole = only(values, values == values.floor()).cast(pl.Int64, strict=False).cast(pl.String)
    return mended(whole, values, whole.is_null() & values.is_not_null(), lambda number: plain(Decimal(number)))


def as_doubles(numbers: Column) -> pl.Series:
    return numbers.values.cast(pl.Float64)


def require_finite(doubles: pl.Series) -> pl.Series:
    require(doubles.is_finite(), "the result is no finite number")
    return doubles


def narrowed(decimals: pl.Series) -> Column:
    longs = decimals.cast(pl.Int64, strict=False)
    return Column(Kind.LONG, longs) if longs.count() == decimals.count() else Column(Kind.DECIMAL, decimals)


def calculate(sign: str, a: Column, b: Column) -> Column:
    """Adds, subtracts or multiplies, exactly."""
    plainly, exactly = _OPERATORS[sign]
    if a.kind is b.kind is Kind.LONG and (plainly(as_doubles(a), as_doubles(b)).abs() < 9e18).all():
        return Column(Kind.LONG, plainly(a.values, b.values))
    return Column(Kind.DECIMAL, exactly(as_decimals(a), as_decimals(b)))


def divide(a: Column, b: Column) -> Column:
    return Column(Kind.DECIMAL, quotient(a, b).str.strip_chars_end("0").str.strip_suffix("."))


def quotient(a: Column, b: Column) -> pl.Series:
    """With 40 places, rounded half up: long division, many digits at a time."""
    require(as_decimals(b).str.contains("[1-9]") if b.kind is Kind.DECIMAL else b.values != 0, "division by zero")
    top, bottom = _in_one_unit(a, b)
    rest, divisor = top.abs(), bottom.abs()
    whole = rest // divisor
    digits, rest = [whole.cast(pl.String) + "."], rest - whole * divisor
    for count in (14, 14, 12):
        rest = rest * wide(10**count)
        part = rest // divisor
        part, rest = part.cast(pl.Int64), rest - part * divisor
        if count == 12:
            part = part + (rest + rest >= divisor).cast(pl.Int64)
            part = only(part, part < 10**count)  # a carry is left to the exact way
        digits.append(part.cast(pl.String).str.zfill(count))
    sign = pl.when(top.cast(pl.Float64) * bottom.cast(pl.Float64) < 0).then(pl.lit("-")).otherwise(pl.lit(""))
    texts = pl.select(pl.concat_str(sign, *digits)).to_series()
    return _completed(texts, a, b, exact_quotient)


def exact_quotient(a: Decimal, b: Decimal) -> Decimal:
    halves = EXACT.divide_int(EXACT.scaleb(a, PLACES + 1), b)
    return EXACT.scaleb(halves, -PLACES - 1).quantize(Decimal(f"1e-{PLACES}"), decimal.ROUND_HALF_UP, EXACT)


def modulo(a: Column, b: Column) -> Column:
    """With the sign of the divisor."""
    require(as_doubles(b) != 0, "division by zero")
    if a.kind is b.kind is Kind.LONG:
        return Column(Kind.LONG, a.values % b.values)
    top, bottom = _in_one_unit(a, b)
    times = _completed((top // bottom).cast(pl.String), a, b, _floor_quotient)
    return calculate("-", a, calculate("*", b, Column(Kind.DECIMAL, times)))


def _floor_quotient(a: Decimal, b: Decimal) -> Decimal:
    times, rest = EXACT.divmod(a, b)
    return EXACT.subtract(times, bool(rest) and (rest < 0) != (b < 0))


def _in_one_unit(a: Column, b: Column) -> tuple[pl.Series, pl.Series]:
    """Whole numbers in the same ratio, or null where they would be too long to divide."""
    if a.kind is b.kind is Kind.LONG:
        return a.values.cast(pl.Int128), b.values.cast(pl.Int128)
    parts = [as_decimals(each).str.split_exact(".", 1).struct.unnest().get_columns() for each in (a, b)]
    places = pl.select(pl.max_horizontal(pl.lit(0), *(fraction.str.len_bytes() for _, fraction in parts))).to_series()
    top, bottom = (whole + fraction.fill_null("").str.pad_end(places, "0") for whole, fraction in parts)
    fits = (top.str.len_bytes() <= 37) & (bottom.str.len_bytes() <= 23)
    return only(top, fits).cast(pl.Int128), only(bottom, fits).cast(pl.Int128)


def _completed(texts: pl.Series, a: Column, b: Column, exact: Callable[[Decimal, Decimal], Decimal]) -> pl.Series:
    if texts.null_count() == a.values.null_count():
        return texts
    operands = [only(as_decimals(a), texts.is_null()), as_decimals(b)]
    return texts.fill_null(map_rows(operands, lambda x, y: plain(exact(Decimal(x), Decimal(y))), pl.String()))


def floor(numbers: Column) -> Column:
    """A number that falls short of the next by a quotient's rounding counts as that one."""
    if numbers.kind is Kind.LONG:
        return numbers
    doubles = as_doubles(numbers)
    longs = doubles.floor().cast(pl.Int64, strict=False)
    doubtful = ~(doubles.abs() < 2.0**53)
    if numbers.kind is Kind.DECIMAL:
        doubtful |= (doubles == doubles.floor()) & numbers.values.str.contains(r"\.0*[1-9]")
    if not doubtful.any():
        return Column(Kind.LONG, longs)

    def exact(text: str) -> str:
        number = Decimal(text) if text[0] == "-" else EXACT.add(Decimal(text), Decimal("5e-39"))
        return plain(number.to_integral_value(decimal.ROUND_FLOOR))

    return narrowed(mended(longs.cast(pl.String), as_decimals(numbers), doubtful, exact))


def signs(a: Column, b: Column) -> pl.Series:
    """-1, 0 or 1 as the first is less, equal or greater. Doubles decide, unless they tie and have lost digits."""
    x, y = (a.values, b.values) if a.kind is b.kind is Kind.LONG else (as_doubles(a), as_doubles(b))
    if (a.kind is not b.kind or a.kind is Kind.DECIMAL) and ((x == y) & (_is_long(a) | _is_long(b))).any():
        return compare(as_decimals(a), _DECIMAL, as_decimals(b), _DECIMAL)
    return (x > y).cast(pl.Int8) - (x < y).cast(pl.Int8)


def _is_long(numbers: Column) -> pl.Series:
    kind, values = numbers
    if kind is Kind.DECIMAL:
        return values.str.len_bytes() > 15
    doubles = as_doubles(numbers)
    return (doubles.abs() >= 2.0**53) | ((doubles != doubles.floor()) & (kind is Kind.EXACT_DOUBLE))


def tuned(decimals: pl.Series) -> pl.Series:
    """A formula's result is rounded to 34 places, which makes 1/3*3 one."""
    return mended(decimals, decimals, decimals.str.contains(rf"\.[0-9]{{{_RESULT_PLACES}}}0*[1-9]"), _tuned)


def _tuned(text: str) -> str:
    size = EXACT.add(Decimal(text).copy_abs(), Decimal("5e-35"))
    rounding = decimal.ROUND_UP if text[0] == "-" else decimal.ROUND_DOWN
    size = size.quantize(Decimal(f"1e-{_RESULT_PLACES}"), rounding, EXACT)
    return "-" * (text[0] == "-") + plain(size).rstrip("0").rstrip(".")
