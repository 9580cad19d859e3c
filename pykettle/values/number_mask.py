"""Java's DecimalFormat, a value at a time."""

import re
from decimal import MAX_PREC, ROUND_HALF_EVEN, Context, Decimal
from functools import lru_cache

from pykettle.errors import KettleError
from pykettle.values.conventions import conventions
from pykettle.values.layout import Field
from pykettle.values.types import Type

EXACT = Context(prec=MAX_PREC, rounding=ROUND_HALF_EVEN)
_PATTERN = re.compile(r"((?:'[^']*'|[^#0,.;'])*)([#,]*[0,]*)(\.0*#*)?((?:'[^']*'|[^#0,.;'])*)")
_DEFAULTS = {
    Type.INTEGER: ("KETTLE_DEFAULT_INTEGER_FORMAT", "####0;-####0"),
    Type.NUMBER: ("KETTLE_DEFAULT_NUMBER_FORMAT", "####0.0#########;-####0.0#########"),
    Type.BIGNUMBER: ("KETTLE_DEFAULT_BIGNUMBER_FORMAT", "######0.0###################;-######0.0###################"),
}


class NumberMask:
    def __init__(self, pattern: str, decimal: str, grouping: str) -> None:
        positive, negative = (_PATTERN.fullmatch(part) for part in pattern.partition(";")[::2])
        if not positive or not negative:
            raise KettleError(f"{pattern!r} is not a number mask")
        prefix, whole, fraction, suffix = positive.groups("")
        self.pattern, self.decimal, self.grouping = pattern, decimal, grouping
        self.positive = (prefix, suffix)
        self.negative = (negative[1], negative[4]) if negative[0] else (f"-{prefix}", suffix)
        self.group_size = len(whole.rpartition(",")[2]) if "," in whole else 0
        self.min_whole = whole.count("0") or int(bool(whole and fraction) and "0" not in fraction)
        self.min_fraction, self.max_fraction = fraction.count("0"), len(fraction[1:])
        self.always_point = fraction == "."

    def format(self, value: int | float | Decimal) -> str:
        exact = Decimal(value)
        rounded = exact.copy_abs().quantize(Decimal(1).scaleb(-self.max_fraction), context=EXACT)
        whole, _, fraction = f"{rounded:f}".partition(".")
        whole, fraction = whole.lstrip("0").zfill(self.min_whole), fraction.rstrip("0").ljust(self.min_fraction, "0")
        if self.group_size:
            whole = re.sub(rf"\B(?=(\d{{{self.group_size}}})+$)", self.grouping, whole)
        digits = whole + self.decimal + fraction if fraction or self.always_point else whole or "0"
        return digits.join(self.negative if exact.is_signed() else self.positive)

    def parse(self, text: str) -> Decimal | None:
        for sign, (prefix, suffix) in (("-", self.negative), ("", self.positive)):
            if text.startswith(prefix) and text.endswith(suffix):
                digits = text[len(prefix) : len(text) - len(suffix)]
                digits = digits.replace(self.grouping if self.grouping != self.decimal else "", "")
                if re.fullmatch(r"(\d+\.?\d*|\.\d+)(E-?\d{1,4})?", digits := digits.replace(self.decimal, ".")):
                    return Decimal(sign + digits)
        return None


_compiled = lru_cache(maxsize=1024)(NumberMask)


def number_mask(field: Field, type: Type) -> NumberMask:
    """The mask with which this field reads or writes a number of this type."""
    pattern = field.mask or conventions().properties.get(*_DEFAULTS[type])
    return _compiled(pattern, field.decimal[:1] or ".", field.grouping[:1] or ",")
