"""Arithmetic and rounding."""

from collections.abc import Callable
from decimal import Decimal

import polars as pl

from pykettle.errors import KettleError
from pykettle.steps.fields.calculator.calculation import Calculation, Call, Outcome
from pykettle.values import BadValue, Field, Problem, RowErrors, Type, convert, map_distinct
from pykettle.values.arithmetic import Rounding, absolute, add, divide, multiply, remainder, round_to, subtract
from pykettle.values.big_numbers import division_precision
from pykettle.values.columns import only
from pykettle.values.digits import plain

LONGEST_REPEAT = 2**28  # bytes in one value


def _in_type_of_a(compute: Callable[..., pl.Series], count: int = 1, default: Type = Type.NUMBER) -> Calculation:
    """`compute` takes the call, the type and the operands."""

    def calculate(call: Call) -> Outcome:
        type = call.numeric_type
        return Outcome(type, compute(call, type, *call.values(*[type] * count)))

    return Calculation(calculate, default, count)


def _cast(column: pl.Series, source: Type, target: Type) -> pl.Series:
    return convert(column, Field("result", source), target)


def _sum(call: Call, count: int) -> Outcome:
    type = call.a.type if call.a.type in (Type.STRING, Type.BOOLEAN) else call.numeric_type
    total, *others = call.values(*[type] * count)
    for operand, other in zip(call.operands[1:], others, strict=False):
        result = total | other if type is Type.BOOLEAN else add(total, other, type)
        if count == 2 and operand.type is Type.STRING:  # an empty text adds nothing
            result = result.fill_null(only(total, operand.column.is_not_null()))
        total = result
    return Outcome(type, total, any(operand.type is Type.STRING for operand in call.operands[:count]))


def _difference(call: Call) -> Outcome:
    type = call.a.type if call.a.type.is_numeric else Type.INTEGER
    a, b = call.values(type, type)
    return Outcome(type, subtract(a, b, type), call.a.type is Type.STRING)


def _product(call: Call) -> Outcome:
    types = [call.a.type, call.b.type]
    if Type.STRING not in types or not any(type.is_numeric for type in types):
        a, b = call.values(type := call.numeric_type, type)
        return Outcome(type, multiply(a, b, type))
    values = call.values(*(type if type is Type.STRING else Type.INTEGER for type in types))
    texts, counts = values if types[0] is Type.STRING else values[::-1]
    counts = counts.clip(1).zip_with(counts < 0, counts)
    too_long = texts.str.len_bytes().clip(1).cast(pl.Float64) * counts > LONGEST_REPEAT
    RowErrors.check(too_long, lambda row: Problem(f"a text repeated {counts[row]} times is too long for one value"))
    return Outcome(Type.STRING, only(texts.repeat_by(counts).list.join(""), texts.is_not_null()))


def _quotient(call: Call, type: Type, a: pl.Series, b: pl.Series) -> pl.Series:
    variables = call.step.variables
    digits = variables.get("KETTLE_BIGDECIMAL_DIVISION_PRECISION", "0") if type is Type.BIGNUMBER else "0"
    if not digits.removeprefix("-").isdecimal() or int(digits) > 10**6:
        raise KettleError(f"KETTLE_BIGDECIMAL_DIVISION_PRECISION is {digits!r}, which is no count of digits")
    precision = division_precision(int(digits), variables.get("KETTLE_BIGDECIMAL_DIVISION_ROUNDING_MODE", ""))
    return divide(a, b, type, precision)


def _hundred(type: Type, size: int) -> pl.Series:
    return pl.Series([100]).cast(type.dtype).new_from_index(0, size)


def _percentage(call: Call, type: Type, a: pl.Series, b: pl.Series) -> pl.Series:
    return _quotient(call, type, multiply(a, _hundred(type, len(a)), type), b)


def _share(call: Call, type: Type, a: pl.Series, b: pl.Series) -> pl.Series:
    return _quotient(call, type, multiply(a, b, type), _hundred(type, len(a)))


def _root(column: pl.Series, source: Type, type: Type) -> pl.Series:
    return _cast(_cast(column, source, Type.NUMBER).sqrt(), Type.NUMBER, type)


def _hypotenuse(_: Call, type: Type, a: pl.Series, b: pl.Series) -> pl.Series:
    working = Type.NUMBER if type is Type.BIGNUMBER else type
    a, b = _cast(a, type, working), _cast(b, type, working)
    return _root(a * a + b * b, working, type)


def _remainder(call: Call) -> Outcome:
    if not (type := call.target.type).is_numeric:
        raise KettleError(f"a remainder is a number, not a {type.value}")
    a, b = (operand.to(type) for operand in call.operands[:2])
    return Outcome(type, remainder(a, b, type))


def _nearest(_: Call, type: Type, a: pl.Series) -> pl.Series:
    """Java's Math.round, for which even a BigNumber becomes a double first."""
    if type is Type.INTEGER:
        return a
    return _cast(_cast(_cast(a, type, Type.NUMBER), Type.NUMBER, Type.INTEGER), Type.INTEGER, type)


def _whole(direction: Callable[[pl.Series], pl.Series]) -> Calculation:
    def exactly(number: float) -> str:
        if not (exact := Decimal(number)).is_finite():
            raise BadValue("the number is too large to be rounded")
        return plain(exact)

    def compute(_: Call, type: Type, a: pl.Series) -> pl.Series:
        if type is not Type.BIGNUMBER:
            return a if type is Type.INTEGER else direction(a)
        numbers = direction(_cast(a, type, Type.NUMBER))
        return map_distinct(numbers, exactly, pl.String(), quick=lambda c: c.cast(pl.Int64, strict=False).cast(str))

    return _in_type_of_a(compute, default=Type.INTEGER)


def _rounding(mode: Callable[[], Rounding] | None, has_places: bool, default: Type = Type.NUMBER) -> Calculation:
    """Without a mode, the last operand holds its number."""
    count = 1 + has_places + (mode is None)

    def compute(call: Call) -> Outcome:
        numbers, *rest = call.values(type := call.numeric_type, *[Type.INTEGER] * (count - 1))
        places = rest[0] if has_places else 0
        if mode:
            return Outcome(type, round_to(numbers, places, type, mode()))
        modes, result = rest[-1], numbers.clear(len(numbers))
        RowErrors.check(~modes.is_between(-1, 6), lambda row: Problem(f"{modes[row]} is no rounding mode (-1 to 6)"))
        for each in modes.drop_nulls().unique():
            result = result.fill_null(round_to(only(numbers, modes == each), places, type, Rounding(each)))
        return Outcome(type, result)

    return Calculation(compute, default, count)


CALCULATIONS = {
    "ADD": Calculation(lambda call: _sum(call, 2), Type.NUMBER, 2),
    "ADD3": Calculation(lambda call: _sum(call, 3), Type.NUMBER, 3),
    "SUBTRACT": Calculation(_difference, Type.NUMBER, 2),
    "MULTIPLY": Calculation(_product, Type.NUMBER, 2),
    "DIVIDE": _in_type_of_a(_quotient, 2),
    "REMAINDER": Calculation(_remainder, Type.NUMBER, 2),
    "SQUARE": _in_type_of_a(lambda _, type, a: multiply(a, a, type)),
    "SQUARE_ROOT": _in_type_of_a(lambda _, type, a: _root(a, type, type)),
    "PERCENT_1": _in_type_of_a(_percentage, 2),
    "PERCENT_2": _in_type_of_a(lambda call, type, a, b: subtract(a, _share(call, type, a, b), type), 2),
    "PERCENT_3": _in_type_of_a(lambda call, type, a, b: add(a, _share(call, type, a, b), type), 2),
    "COMBINATION_1": _in_type_of_a(lambda _, type, a, b, c: add(a, multiply(b, c, type), type), 3),
    "COMBINATION_2": _in_type_of_a(_hypotenuse, 2),
    "ABS": _in_type_of_a(lambda _, type, a: absolute(a, type), default=Type.INTEGER),
    "CEIL": _whole(pl.Series.ceil),
    "FLOOR": _whole(pl.Series.floor),
    "ROUND_1": _in_type_of_a(_nearest, default=Type.INTEGER),
    "ROUND_2": _rounding(Rounding.usual, has_places=True),
    "ROUND_STD_1": _rounding(lambda: Rounding.HALF_UP, has_places=False, default=Type.INTEGER),
    "ROUND_STD_2": _rounding(lambda: Rounding.HALF_UP, has_places=True),
    "ROUND_CUSTOM_1": _rounding(None, has_places=False),
    "ROUND_CUSTOM_2": _rounding(None, has_places=True),
}
