"""One rule of the Data validator. Its codes and messages are Kettle's, as they end up in users' tables."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from pykettle.engine import Settings, setting
from pykettle.errors import KettleError
from pykettle.steps.logs.row_text import row_texts
from pykettle.values import Batch, Field, Problem, RowErrors, Type, convert_value, is_null, parse_value
from pykettle.values.columns import only
from pykettle.values.compare import compare, deciding_field, sort_key
from pykettle.values.regex import java_regex
from pykettle.values.text import length, length_of


@dataclass(frozen=True)
class Check:
    """The rows that fail one test. In the message, {value}, {length} and {row} are each row's own."""

    code: int
    fails: pl.Series
    message: str
    limit: object = None


class Validation(Settings):
    title: str = setting("validation_name", inject="NAME")
    field: str = setting("name", role="input_field", inject="FIELD_NAME")
    null_allowed: bool = setting("null_allowed", inject="NULL_ALLOWED")
    only_null: bool = setting("only_null_allowed", inject="ONLY_NULL_ALLOWED")
    only_numeric: bool = setting("only_numeric_allowed", inject="ONLY_NUMERIC_ALLOWED")
    type: Type = setting("data_type", inject="DATA_TYPE")
    verify_type: bool = setting("data_type_verified", inject="DATA_TYPE_VERIFIED")
    mask: str = setting("conversion_mask", inject="CONVERSION_MASK")
    decimal: str = setting("decimal_symbol", inject="DECIMAL_SYMBOL")
    grouping: str = setting("grouping_symbol", inject="GROUPING_SYMBOL")
    min_length: str = setting("min_length", variables=True, inject="MIN_LENGTH")
    max_length: str = setting("max_length", variables=True, inject="MAX_LENGTH")
    minimum: str = setting("min_value", variables=True, inject="MIN_VALUE")
    maximum: str = setting("max_value", variables=True, inject="MAX_VALUE")
    start: str = setting("start_string", variables=True, inject="START_STRING")
    end: str = setting("end_string", variables=True, inject="END_STRING")
    bad_start: str = setting("start_string_not_allowed", variables=True, inject="START_STRING_NOT_ALLOWED")
    bad_end: str = setting("end_string_not_allowed", variables=True, inject="END_STRING_NOT_ALLOWED")
    pattern: str = setting("regular_expression", variables=True, inject="REGULAR_EXPRESSION_EXPECTED")
    bad_pattern: str = setting(
        "regular_expression_not_allowed", variables=True, inject="REGULAR_EXPRESSION_NOT_ALLOWED"
    )
    code: str = setting("error_code", variables=True, inject="ERROR_CODE")
    description: str = setting("error_description", variables=True, inject="ERROR_CODE_DESCRIPTION")
    allowed: list[str] = setting("allowed_value/value", variables=True)
    from_step: bool = setting("is_sourcing_values", inject="SOURCING_VALUES")
    source_step: str = setting("sourcing_step", role="info_step", inject="SOURCING_STEP_NAME")
    source_field: str = setting("sourcing_field", inject="SOURCING_FIELD")


class Rule:
    """A validation whose limits have been read."""

    def __init__(self, line: Validation) -> None:
        self.line = line
        type = Type.STRING if line.type is Type.NONE else line.type
        self._limits = Field(line.field, type, mask=line.mask, decimal=line.decimal, grouping=line.grouping)
        self._minimum, self._maximum = self._column(line.minimum), self._column(line.maximum)
        self._shortest, self._longest = (_length_limit(text) for text in (line.min_length, line.max_length))
        self._pattern, self._bad_pattern = (text and java_regex(text) for text in (line.pattern, line.bad_pattern))
        self.allow(self._column(*line.allowed), self._limits)

    def _column(self, *texts: str) -> pl.Series:
        return pl.Series([parse_value(text or None, self._limits) for text in texts], dtype=self._limits.dtype)

    def allow(self, values: pl.Series, field: Field) -> None:
        self._allowed, self._allowed_field = values.drop_nulls(), field
        self._allowed_keys: pl.Series | None = None

    def checks(self, batch: Batch) -> Iterator[Check]:
        """In Kettle's order."""
        line, values, field = self.line, batch.column(self.line.field), batch.layout[self.line.field]
        null = is_null(values, field)
        if not line.null_allowed:
            yield Check(1, null, "its value is null in row <{row}> when this is not allowed.")
        if line.only_null:
            yield Check(15, ~null, "value [{row}] is not null while only null values are allowed")
        if line.verify_type and line.type not in (Type.NONE, field.type):
            message = f"its data type [{_described(field)}] is different from the expected [{line.type.value}]."
            yield Check(4, batch.constant(True, Type.BOOLEAN), message)
        needs_text = [line.min_length, line.max_length, line.only_numeric, line.pattern, line.bad_pattern]
        needs_text += [line.start, line.end, line.bad_start, line.bad_end]
        texts = only(batch.text(line.field), ~null) if any(needs_text) else pl.Series(dtype=pl.String)
        for check in (*self._lengths(texts), *self._values(values, field.converted), *self._texts(texts, field)):
            yield Check(check.code, check.fails.fill_null(False) & ~null, check.message, check.limit)

    def _lengths(self, texts: pl.Series) -> Iterator[Check]:
        message = "value [{value}] has a %s ({length}) string length than allowed ({limit})."
        if self._shortest >= 0:
            yield Check(3, length(texts) < self._shortest, message % "shorter", self._shortest)
        if self._longest >= 0:
            yield Check(2, length(texts) > self._longest, message % "longer", self._longest)

    def _values(self, values: pl.Series, field: Field) -> Iterator[Check]:
        for code, sign, limit, words in (
            (5, -1, self._minimum, "lower than the specified minimum"),
            (6, 1, self._maximum, "higher than the specified maximum"),
        ):
            if limit.count():
                convert_value(limit[0], self._limits, deciding_field(field, self._limits).type)  # or no row is to blame
                fails = compare(values, field, limit, self._limits) == sign
                text = convert_value(limit[0], self._limits, Type.STRING)
                yield Check(code, fails, f"value [{{value}}] is {words} [{{limit}}]", text)
        if self.line.from_step or self.line.allowed:
            like = deciding_field(field, self._allowed_field)
            if self._allowed_keys is None:
                self._allowed_keys = self._keys_allowed(like)
            found = sort_key(values, field, like).is_in(self._allowed_keys)
            yield Check(7, ~found, "value [{value}] is not in the list of allowed values.")

    def _keys_allowed(self, like: Field) -> pl.Series:
        try:
            return sort_key(self._allowed, self._allowed_field, like).implode()
        except RowErrors as error:
            raise KettleError(f"an allowed value cannot be compared: {error}") from None

    def _texts(self, texts: pl.Series, field: Field) -> Iterator[Check]:
        line = self.line
        if line.only_numeric and not field.type.is_numeric:
            message = "value [{limit}] contains non-numeric information : [{value}]"
            yield Check(8, texts.str.contains("[^0-9]"), message, _described(field))
        for code, sign, test, wanted, words in (
            (9, line.start, texts.str.starts_with, True, "not starting"),
            (10, line.end, texts.str.ends_with, True, "not ending"),
            (11, line.bad_start, texts.str.starts_with, False, "starts"),
            (12, line.bad_end, texts.str.ends_with, False, "ending"),
        ):
            if sign:
                yield Check(
                    code, test(sign) != wanted, f"string value [{{value}}] is {words} with string [{{limit}}]", sign
                )
        message = "value [{value}] is not matching regular expression [{limit}]"
        if self._pattern:
            yield Check(13, ~self._pattern.matches(texts), message, line.pattern)
        if self._bad_pattern:
            yield Check(14, self._bad_pattern.matches(texts), message, line.bad_pattern)

    def problems(self, check: Check, failed: Batch) -> list[Problem]:
        """One for each of the rows that failed the check."""
        field, code = self.line.field, self.line.code or f"KVD{check.code:03}"
        if self.line.description:
            return [Problem(self.line.description, field, code)] * failed.size
        texts = (row_texts(failed) if "{row}" in check.message else failed.text(field).fill_null("")).to_list()
        messages = (
            check.message.format(value=text, row=text, length=length_of(text), limit=check.limit) for text in texts
        )
        return [Problem(f"During validation of field '{field}' we found that {each}", field, code) for each in messages]


def _length_limit(text: str) -> int:
    try:
        return int(text or -1)
    except ValueError:
        raise KettleError(f"the length {text!r} is no whole number") from None


def _described(field: Field) -> str:
    """Kettle's toStringMeta."""
    has_precision = field.type in (Type.NUMBER, Type.BIGNUMBER) and field.precision > 0
    has_length = field.length > 0 and (field.type is Type.STRING or field.type.is_numeric)
    size = f"({field.length}{f', {field.precision}' * has_precision})" * has_length
    return field.type.value + size + "<binary-string>" * bool(field.stored_as)
