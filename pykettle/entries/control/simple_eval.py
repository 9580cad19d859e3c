import operator
import re
from collections.abc import Callable
from typing import Any, Literal

from pykettle.engine import Entry, Result, entry, setting
from pykettle.errors import KettleError
from pykettle.values import Field, Type, parse_value
from pykettle.values.regex import java_regex

TextTest = Literal[
    "equal", "different", "contains", "notcontains", "startswith", "notstatwith", "endswith", "notendwith",
    "regexp", "inlist", "notinlist",
]  # fmt: skip
OrderTest = Literal[
    "equal", "different", "smaller", "smallequal", "greater", "greaterequal", "between", "inlist", "notinlist"
]
ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "equal": operator.eq,
    "different": operator.ne,
    "smaller": operator.lt,
    "smallequal": operator.le,
    "greater": operator.gt,
    "greaterequal": operator.ge,
}
_DOUBLE = re.compile(r"\s*([+-]?(?:NaN|Infinity|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?))[fFdD]?\s*", re.ASCII)


@entry("SIMPLE_EVAL")
class SimpleEval(Entry):
    """Tests a variable, or a field of the first result row, as text, a number, a date or a boolean."""

    source: Literal["field", "variable"] = setting("valuetype")
    field: str = setting("fieldname", variables=True)
    variable: str = setting("variablename")
    only_if_set: bool = setting("successwhenvarset")
    read_as: Literal["string", "number", "datetime", "boolean"] = setting("fieldtype")
    mask: str = setting("mask", variables=True)
    text_test: TextTest = setting("successcondition")
    order_test: OrderTest = setting("successnumbercondition")
    boolean_test: Literal["true", "false"] = setting("successbooleancondition")
    operand: str = setting("comparevalue", variables=True)
    lowest: str = setting("minvalue", variables=True)
    highest: str = setting("maxvalue", variables=True)

    def execute(self, result: Result) -> None:
        if self.source == "field":
            holds = self._holds(self._field_text(result))
        elif not self.variable:
            raise KettleError("it names no variable")
        elif self.only_if_set:
            holds = self._is_set()
        else:
            spelled = re.search(r"\$[{\[]|%%|[}\]]", self.variable)
            holds = self._holds(self.substitute(self.variable if spelled else f"${{{self.variable}}}"))
        result.ok, result.errors = holds, 0

    def _is_set(self) -> bool:
        return re.sub(r"^(\$[{\[]|%%)|([}\]]|%%)$", "", self.variable.strip()) in self.variables

    def _field_text(self, result: Result) -> str:
        if not (row := next(result.each_row(), None)):
            raise KettleError(f"there is no result row to take the field {self.field!r} from")
        return row.text(self.field)[0] or ""

    def _holds(self, text: str) -> bool:
        match self.read_as:
            case "string":
                return self._holds_for_text(text)
            case "number":
                return self._holds_in_order(text, _number, self._items())
            case "datetime":  # Kettle reads a list of dates no further than its first
                return self._holds_in_order(text, self._date, [self.operand])
        if not text:
            raise KettleError("an empty value is neither true nor false")
        return (text.upper() in ("Y", "YES", "TRUE", "1")) == (self.boolean_test == "true")

    def _holds_for_text(self, text: str) -> bool:
        match self.text_test:
            case "equal":
                return text == self.operand or (self.source == "variable" and not self.operand and not self._is_set())
            case "regexp":
                return bool(java_regex(self.operand).match(text))
            case "different":
                return text != self.operand
            case "contains" | "notcontains":
                found = self.operand in text
            case "startswith" | "notstatwith":
                found = text.startswith(self.operand)
            case "endswith" | "notendwith":
                found = text.endswith(self.operand)
            case _:
                found = text in map(str.strip, self._items())
        return found != self.text_test.startswith("not")

    def _holds_in_order(self, text: str, read: Callable[[str], float], items: list[str]) -> bool:
        value = read(text)
        if self.order_test in ORDERS:
            return ORDERS[self.order_test](value, read(self.operand))
        if self.order_test != "between":
            return any(value == read(item) for item in items) == (self.order_test == "inlist")
        lowest, highest = read(self.lowest), read(self.highest)
        if lowest >= highest:
            raise KettleError(f"the minimum {self.lowest} must be below the maximum {self.highest}")
        return lowest <= value <= highest

    def _items(self) -> list[str]:
        return self.operand.rstrip(",").split(",")

    def _date(self, text: str) -> float:
        field = Field(self.field or self.variable, Type.DATE, mask=self.mask or "M/d/yy h:mm a", lenient_date=True)
        if (date := parse_value(text, field)) is None:
            raise KettleError("an empty value is no date")
        return date


def _number(text: str) -> float:
    if not (found := _DOUBLE.fullmatch(text)):
        raise KettleError(f"{text!r} is not a number")
    return float(found[1])
