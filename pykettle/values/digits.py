"""Java's numbers as digits: the decimal that a double stands for, and the text that stores a BigNumber."""

import itertools
import math
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

EXACT = Context(prec=MAX_PREC, rounding=ROUND_HALF_EVEN, Emin=MIN_EMIN, Emax=MAX_EMAX)
LONG_MIN, LONG_MAX = -(2**63), 2**63 - 1


def plain(number: Decimal) -> str:
    """As a BigNumber is stored: with its scale, no exponent and no negative zero."""
    return f"{number if number else number.copy_abs():f}"


def wrapped(number: int, bits: int = 64) -> int:
    """What is left of a whole number in a long, or in an int."""
    return (number + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def clamped(number: float) -> int:
    """Java's cast of a double to a long."""
    return 0 if math.isnan(number) else int(min(max(number, LONG_MIN), LONG_MAX))


def decimal_of(number: float) -> Decimal:
    """The digits that Java up to 18 prints for a finite double. They are not always the fewest that would do."""
    size = abs(number)
    is_power_of_two = math.frexp(size)[0] == 0.5
    if size < 2**53 and not (is_power_of_two and size < 1e-7):
        return Decimal(repr(number))
    if 1 < size < 2**63:
        dropped = len(str(2 ** max(int(size).bit_length() - 55, 0))) - 1
        return Decimal(number).quantize(Decimal(f"1E{dropped}"), ROUND_HALF_UP, EXACT)
    margin = Fraction(math.ulp(size)) / (4 if is_power_of_two else 2)
    for exponent in itertools.count(Decimal(size).adjusted() - 1, -1):  # add digits until only this double is near
        unit = Fraction(10) ** exponent
        digits, rest = divmod(Fraction(size), unit)
        if rest < margin or unit - rest < margin:
            break
    digits += unit - rest < margin and (rest >= margin or (2 * rest, digits % 2) > (unit, 0))
    return Decimal(f"{digits}E{exponent}").copy_sign(Decimal(number))


def double_text(number: float) -> str:
    """Java's Double.toString."""
    if not number or 1e-3 <= abs(number) < 1e7:
        return repr(number)
    if not math.isfinite(number):
        return str(Decimal(number))
    digits, _, exponent = f"{decimal_of(number).normalize(EXACT):E}".partition("E")
    return f"{digits if '.' in digits else digits + '.0'}E{int(exponent)}"
