"""The condition of Filter rows and Join rows."""

import operator
from collections.abc import Iterator
from typing import Literal

import polars as pl

from pykettle.engine import Settings, setting
from pykettle.errors import KettleError
from pykettle.values import (
    BadValue,
    Batch,
    Field,
    RowErrors,
    Trim,
    Type,
    convert,
    convert_value,
    is_null,
    java_text,
    parse_value,
)
from pykettle.values.columns import only
from pykettle.values.compare import compare, deciding_field, equal
from pykettle.values.regex import matches_each

_DATE_MASK = "yyyy/MM/dd HH:mm:ss.SSS"
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def compatible_text(column: pl.Series, field: Field) -> pl.Series:
    """Kettle's getCompatibleString, which heeds no mask of an Integer, a Number or a Date."""
    if field.type in (Type.INTEGER, Type.NUMBER):
        return java_text(column, field.type)
    return convert(
        column, Field(field.name, Type.DATE, mask=_DATE_MASK) if field.type is Type.DATE else field, Type.STRING
    )


class Constant(Settings):
    ignores = ("name",)

    type: Type = setting("type")
    text: str | None = setting("text")
    is_null: bool = setting("isnull")
    length: int = setting("length", default=-1)
    precision: int = setting("precision", default=-1)
    mask: str | None = setting("mask")

    def field(self) -> Field:
        type = Type.STRING if self.type is Type.NONE else self.type
        return Field("constant", type, self.length, self.precision, self.mask)

    def value(self) -> object:
        """Kettle takes for null what it cannot read, which includes every Timestamp and Internet Address."""
        if self.is_null or self.type in (Type.TIMESTAMP, Type.INET):
            return None
        if self.field().type is Type.STRING:
            return self.text
        mask = _DATE_MASK if self.type is Type.DATE else None
        try:
            return parse_value(
                self.text, Field("constant", self.type, mask=mask, decimal=".", grouping=",", trim=Trim.BOTH)
            )
        except BadValue:
            return None


class Condition(Settings):
    """One comparison, or several conditions that are joined from left to right."""

    operator: Literal["-", "OR", "AND", "NOT", "OR NOT", "AND NOT", "XOR"] = setting("operator")
    negated: bool = setting("negated")
    left: str = setting("leftvalue", role="input_field")
    function: Literal[
        "=", "<>", "<", "<=", ">", ">=", "REGEXP", "IS NULL", "IS NOT NULL", "IN LIST",
        "CONTAINS", "STARTS WITH", "ENDS WITH", "LIKE", "TRUE",
    ] = setting("function")  # fmt: skip
    right: str = setting("rightvalue", role="input_field")
    constant: Constant | None = setting("value")
    parts: "list[Condition]" = setting("conditions/condition")

    def field_names(self) -> Iterator[str]:
        if not self.parts:
            yield from filter(None, (self.left, self.right))
        for part in self.parts:
            yield from part.field_names()

    def holds(self, batch: Batch) -> pl.Series:
        """True or false for each row. May raise RowErrors."""
        if self.parts:
            result = self._joined(batch)
        elif self.function == "TRUE":
            result = batch.constant(True, Type.BOOLEAN)
        elif self.left in batch.layout:
            result = self._test(batch).fill_null(False)
        else:
            return batch.constant(False, Type.BOOLEAN)
        return ~result if self.negated else result

    def _joined(self, batch: Batch) -> pl.Series:
        result = self.parts[0].holds(batch)
        for part in self.parts[1:]:
            if part.operator == "XOR":
                result ^= part.holds(batch)
            elif part.operator != "NOT":
                is_or = part.operator.startswith("OR")
                other = part._holds_where(batch, ~result if is_or else result)
                other = ~other if part.operator.endswith("NOT") else other
                result = result | other if is_or else result & other
        return result

    def _holds_where(self, batch: Batch, undecided: pl.Series) -> pl.Series:
        """A row that earlier conditions have decided cannot fail in this one."""
        try:
            return self.holds(batch)
        except KettleError:
            result, rows = batch.constant(False, Type.BOOLEAN), undecided.arg_true()
        try:
            return result.scatter(rows, self.holds(batch.take(rows))) if len(rows) else result
        except RowErrors as error:
            raise RowErrors({rows[row]: problem for row, problem in error.problems.items()}) from None

    def _test(self, batch: Batch) -> pl.Series:
        left, left_field = batch.column(self.left), batch.layout[self.left].converted.with_(descending=False)
        if self.function in ("IS NULL", "IS NOT NULL"):
            return is_null(left, left_field) == (self.function == "IS NULL")
        right, right_field = self._right_side(batch)
        if self.function in ("=", "<>", *_ORDERS) and len(right) < len(left):
            convert_value(right[0], right_field, deciding_field(left_field, right_field).type)  # or no row is to blame
        if self.function in ("=", "<>"):
            return equal(left, left_field, right, right_field) == (self.function == "=")
        if self.function in _ORDERS:
            return _ORDERS[self.function](compare(left, left_field, right, right_field), 0)
        texts = compatible_text(left, left_field)
        if self.function == "IN LIST":
            return _in_list(texts, convert(right, right_field, Type.STRING))
        sought = compatible_text(right, right_field)
        match self.function:
            case "CONTAINS":
                return texts.str.contains(pl.lit(sought), literal=True)
            case "STARTS WITH":
                return texts.str.starts_with(pl.lit(sought))
            case "ENDS WITH":
                return texts.str.ends_with(pl.lit(sought)) & (texts != "")
            case "LIKE":
                sought = sought.str.replace_many({"%": ".*", "?": "."})
        return matches_each(only(texts, ~is_null(left, left_field)), sought)

    def _right_side(self, batch: Batch) -> tuple[pl.Series, Field]:
        """A constant is a column of one value."""
        value = self.constant.value() if self.constant else None
        if value is None and self.right and self.right in batch.layout:
            return batch.column(self.right), batch.layout[self.right].converted.with_(descending=False)
        if not self.constant:
            raise KettleError(f"the condition '{self.left} {self.function}' has nothing to compare with")
        field = self.constant.field()
        return pl.Series([value], dtype=field.dtype), field


def _in_list(texts: pl.Series, lists: pl.Series) -> pl.Series:
    """Semicolons part the items, unless they follow a backslash."""
    items = only(lists, lists != "").str.replace_all("\\;", "\0", literal=True).str.strip_suffix(";")
    items = items.str.replace_all("\\", "", literal=True).str.split(";")
    texts = texts.str.replace_all(";", "\0", literal=True)
    return texts.is_in(items.fill_null([])) if len(items) == 1 else items.list.contains(texts)
