"""Java's DecimalFormat, a value at a time. number_columns.py does the same to ordinary columns."""

import math
import re
from dataclasses import dataclass, fields
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal
from functools import cached_property, lru_cache
from typing import Any

from pykettle.values.digits import EXACT, decimal_of
from pykettle.values.layout import Field
from pykettle.values.locales import Locale, java_locale
from pykettle.values.masks import mask_of
from pykettle.values.problems import BadMask
from pykettle.values.types import Type

INFINITY = "∞"
LARGEST_EXPONENT = 9999  # in a text; beyond it a few characters would ask for megabytes of digits
_TOKEN = re.compile(r"''|'(?:[^']|'')+'|[#0,.]+(?:E0*)?|¤¤|.", re.DOTALL)
_MULTIPLIERS = {"%": 100, "‰": 1000}


@dataclass(frozen=True, eq=False)
class NumberMask:
    pattern: str
    locale: Locale
    positive: tuple[str, str]  # prefix and suffix
    negative: tuple[str, str]
    min_whole: int
    max_whole: int  # counts only with an exponent
    min_fraction: int
    max_fraction: int
    group_size: int  # 0 for no grouping
    always_point: bool
    multiplier: int
    exponent_digits: int  # 0 for no exponent
    decimal: str
    grouping: str

    def as_json(self) -> dict[str, Any]:
        parts = {each.name: getattr(self, each.name) for each in fields(self) if each.name != "locale"}
        return parts | {"minus": "-", "nan": self.locale.nan, "infinity": INFINITY, "zero": self.locale.zero}

    def format(self, value: int | float | Decimal) -> str:
        if isinstance(value, float):
            value *= self.multiplier
            if not math.isfinite(value):
                return self.locale.nan if math.isnan(value) else INFINITY.join(self._affixes(value < 0))
            shown = decimal_of(value)
        else:
            shown = EXACT.multiply(value, self.multiplier)
        digits = (self._scientific if self.exponent_digits else self._fixed)(shown.copy_abs(), value)
        return self.locale.localised(digits).join(self._affixes(shown.is_signed()))

    def _affixes(self, negative: bool) -> tuple[str, str]:
        return self.negative if negative else self.positive

    def _fixed(self, shown: Decimal, value: object) -> str:
        whole, _, fraction = f"{_rounded(shown, value, -self.max_fraction):f}".partition(".")
        whole, fraction = whole.lstrip("0").zfill(self.min_whole), fraction.rstrip("0").ljust(self.min_fraction, "0")
        if size := self.group_size:
            whole = self.grouping.join([whole[max(end - size, 0) : end] for end in range(len(whole), 0, -size)][::-1])
        if fraction:
            return whole + self.decimal + fraction
        return (whole or "0") + self.decimal * self.always_point

    def _scientific(self, shown: Decimal, value: object) -> str:
        rounded = _rounded(shown, value, shown.adjusted() + 1 - (self.max_whole + self.max_fraction))
        digits = "".join(map(str, rounded.as_tuple().digits)).rstrip("0")
        whole = self.min_whole
        if self.max_whole > max(self.min_whole, 1):  # engineering notation
            whole = rounded.adjusted() % self.max_whole + 1 if digits else 1
        exponent = rounded.adjusted() + 1 - whole if digits else 0
        digits = digits.ljust(max(self.min_whole + self.min_fraction, whole), "0")
        point = self.decimal if len(digits) > whole or self.always_point else ""
        return f"{digits[:whole]}{point}{digits[whole:]}E{'-' * (exponent < 0)}{abs(exponent):0{self.exponent_digits}}"

    def parse(self, text: str, lenient: bool = False) -> Decimal | None:
        """None if the text is no number or, unless lenient, goes on after one."""
        number = self.read(text, lenient)
        return number if number is None or self.multiplier == 1 else EXACT.divide(number, self.multiplier)

    def read(self, text: str, lenient: bool) -> Decimal | None:
        """The number as it is written, before a percent sign divides it."""
        if text == self.locale.nan or (lenient and text.startswith(self.locale.nan)):
            return Decimal("NaN")
        signs, start = _longest(text, 0, {"": self.positive[0], "-": self.negative[0]})
        if text.startswith(INFINITY, start):
            digits, end = "Infinity", start + 1
        else:
            digits, end = self._digits(text, start)
        signs, end = _longest(text, end, {sign: self._affixes(sign == "-")[1] for sign in signs})
        return Decimal(signs[0] + digits) if digits and len(signs) == 1 and (lenient or end == len(text)) else None

    def _digits(self, text: str, start: int) -> tuple[str, int]:
        found = self._shape.match(text, start)
        assert found
        written, fraction, exponent = found.groups("")
        whole = written.replace(self.grouping, "")
        if not (whole or fraction) or len(exponent.lstrip("-0")) > len(str(LARGEST_EXPONENT)):
            return "", start
        dangling = written.endswith(self.grouping) and not fraction
        return f"{whole}.{fraction}E{exponent or 0}", found.end(1) - 1 if dangling else found.end()

    @cached_property
    def _shape(self) -> re.Pattern[str]:
        grouping = re.escape(self.grouping) if self.group_size and self.grouping != self.decimal else ""
        return re.compile(rf"([\d{grouping}]*)(?:{re.escape(self.decimal)}(\d*))?(?:E(-?\d+))?")


def _rounded(shown: Decimal, value: object, exponent: int) -> Decimal:
    """Java rounds the digits that it would print, half to even; a double's exact value says if it is truly a half."""
    unit = Decimal((0, (1,), exponent))
    down, up = (shown.quantize(unit, mode, EXACT) for mode in (ROUND_HALF_DOWN, ROUND_HALF_UP))
    if down == up or not isinstance(value, float):
        return shown.quantize(unit, context=EXACT)
    if value.is_integer() and abs(value) < 2**63:  # only an exponent rounds these, and Java does not see the half
        return up
    return Decimal(abs(value)).quantize(unit, context=EXACT)


def _longest(text: str, start: int, affixes: dict[str, str]) -> tuple[list[str], int]:
    """The signs whose affix stands here, keeping only the longer of two, and where it ends."""
    found = {sign: len(affix) for sign, affix in affixes.items() if text.startswith(affix, start)}
    length = max(found.values(), default=0)
    return [sign for sign in found if found[sign] == length], start + length


def number_mask(field: Field) -> NumberMask:
    """The mask with which a field writes its numbers or, if it is a String, reads them. Raises BadMask."""
    new_big_number = field.type is Type.BIGNUMBER and field.mask is None
    return compile_number_mask(mask_of(field), field.decimal or "." * new_big_number, field.grouping, field.currency)


def compile_number_mask(
    pattern: str, decimal: str = "", grouping: str = "", currency: str = "", locale: str = ""
) -> NumberMask:
    """What is left empty is the locale's, the pattern too. Raises BadMask."""
    return _compile(pattern, decimal[:1], grouping[:1], currency, java_locale(locale))


@lru_cache(maxsize=1024)
def _compile(pattern: str, decimal: str, grouping: str, currency: str, locale: Locale) -> NumberMask:
    pattern = pattern or locale.number_mask
    try:
        sides = _sides(pattern)
        (prefix, body, suffix), (negative_prefix, _, negative_suffix) = sides[0], sides[-1]
        multipliers = [_MULTIPLIERS[token] for token in prefix + suffix if token in _MULTIPLIERS]
        if len(multipliers) > 1:
            raise ValueError("it has more than one % or ‰")
        layout = _digit_layout(body)
    except ValueError as error:
        raise BadMask(f"{pattern!r} is not a number mask: {error}") from None

    def spelt(tokens: list[str]) -> str:
        symbols = {"¤": currency or locale.currency, "¤¤": locale.currency_code, "''": "'"}
        return "".join(symbols.get(t) or (t[1:-1].replace("''", "'") if t[0] == "'" else t) for t in tokens)

    positive, negative = (spelt(prefix), spelt(suffix)), (spelt(negative_prefix), spelt(negative_suffix))
    is_money = any(token[0] == "¤" for before, _, after in sides for token in before + after)
    return NumberMask(
        pattern,
        locale,
        positive,
        ("-" + positive[0], positive[1]) if negative == positive else negative,
        multiplier=multipliers[0] if multipliers else 1,
        decimal=locale.decimal if is_money else decimal or locale.decimal,  # money has a symbol that Kettle never sets
        grouping=grouping or locale.grouping,
        **layout,
    )


def _sides(pattern: str) -> list[tuple[list[str], str, list[str]]]:
    """The prefix, digits and suffix of the positive side and, if there is one, of the negative side."""
    sides: list[tuple[list[str], str, list[str]]] = []
    prefix: list[str] = []
    suffix: list[str] = []
    body = ""
    for token in _TOKEN.findall(pattern):
        if token == "'":
            raise ValueError("a quote is not closed")
        if token == ";":
            if sides or not body:
                raise ValueError("a semicolon is out of place")
            sides.append((prefix, body, suffix))
            prefix, body, suffix = [], "", []
        elif token[0] in "#0,.":
            body += token  # Java takes these as digits even amid the suffix
        else:
            (suffix if body else prefix).append(token)
    return [*sides, (prefix, body, suffix)] if prefix or body else sides


def _digit_layout(body: str) -> dict[str, Any]:
    mantissa, scientific, exponent = body.partition("E")
    whole, point, fraction = mantissa.replace(",", "").partition(".")
    group_size = len(mantissa.rpartition(",")[2].partition(".")[0]) if "," in mantissa else 0
    if not re.fullmatch(r"#*0*(\.0*#*)?", mantissa.replace(",", "")) or ("," in mantissa.partition(".")[2]):
        raise ValueError("its digits, commas and point are out of order")
    if ("," in mantissa and not group_size) or (scientific and not (whole + fraction and set(exponent) == {"0"})):
        raise ValueError("a comma or an E lacks its digits")
    if point and "0" not in mantissa and whole + fraction:  # "#.#" means "0.#", and ".#" means ".0"
        whole, fraction = (whole[1:] + "0", fraction) if whole else ("", "0" + fraction[1:])
    return {
        "min_whole": whole.count("0"),
        "max_whole": len(whole),
        "min_fraction": fraction.count("0"),
        "max_fraction": len(fraction),
        "group_size": group_size,
        "always_point": bool(point) and not (whole and fraction),
        "exponent_digits": len(exponent),
    }
