"""Kettle's comparison of values, as keys that Polars orders and equates in the same way."""

import ipaddress
import math
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, cast

import polars as pl

from pykettle.errors import KettleError
from pykettle.values.batch import Batch
from pykettle.values.collation import IDENTICAL, collation_key
from pykettle.values.columns import numbered
from pykettle.values.conventions import conventions
from pykettle.values.convert import convert
from pykettle.values.layout import Field, Layout
from pykettle.values.problems import map_distinct
from pykettle.values.types import Type

_MANY_ROWS = 2000
_DIGITS = list("0123456789")
_SIGNED_BYTES = bytes(byte ^ 0x80 for byte in range(256))


def compare(left: pl.Series, left_field: Field, right: pl.Series, right_field: Field) -> pl.Series:
    """-1, 0 or 1 for each row, never null. Either column may hold one value for all rows. May raise RowErrors.

    Null equals null and is less than all else. A field that was sorted descending compares the other way round.
    """
    field = deciding_field(left_field, right_field)
    ours, theirs = sort_key(left, left_field, field), sort_key(right, right_field, field)
    signs = (ours > theirs).cast(pl.Int8) - (ours < theirs).cast(pl.Int8)
    if signs.has_nulls():
        signs = signs.fill_null(ours.is_not_null().cast(pl.Int8) - theirs.is_not_null().cast(pl.Int8))
    return -signs if field.descending else signs


def equal(left: pl.Series, left_field: Field, right: pl.Series, right_field: Field) -> pl.Series:
    """The same as `compare(...) == 0`, but cheaper."""
    field = deciding_field(left_field, right_field)
    return sort_key(left, left_field, field).eq_missing(sort_key(right, right_field, field))


def deciding_field(left: Field, right: Field) -> Field:
    """The one whose type and flags a comparison goes by: the left, unless an Integer meets a Number."""
    return right if (left.type, right.type) == (Type.INTEGER, Type.NUMBER) else left


def sort_key(column: pl.Series, field: Field, like: Field | None = None) -> pl.Series:
    """Values whose plain order, with null first, is Kettle's ascending order, and which are equal when Kettle's are.

    A value's key does not depend on the rest of the column, so keys compare across batches. With `like`, the column
    is compared as that field, and converted to its type.
    """
    like = like or field
    if like.type is not field.type:
        column = convert(column, field, like.type)
    match like.type:
        case Type.STRING:
            return _text_key(column, like)
        case Type.NUMBER:
            return _number_key(column)
        case Type.BIGNUMBER:
            return _decimal_key(column)
        case Type.BINARY:
            return map_distinct(column, lambda data: len(data).to_bytes(4) + data.translate(_SIGNED_BYTES), pl.Binary())
        case Type.INET:
            return map_distinct(column, lambda text: f"{int(ipaddress.ip_address(text)):032x}", pl.String())
        case Type.NONE | Type.SERIALIZABLE if column.count():
            raise KettleError(f"field {like.name!r} is of type {like.type.value}, which cannot be compared")
    return column


def empty_as_null(texts: pl.Series) -> pl.Series:
    if conventions().empty_differs_from_null or not (empty := texts == "").any():
        return texts
    return texts.set(empty.fill_null(False), None)


def _text_key(column: pl.Series, field: Field) -> pl.Series:
    column = convert(empty_as_null(column), field, Type.STRING)
    if field.collation is not None:
        keys = map_distinct(column, collation_key(conventions().locale, field.collation), pl.String())
        return keys + "\0" + _code_key(column) if field.collation == IDENTICAL else keys
    return _code_key(column, field.case_insensitive)


def _code_key(column: pl.Series, ignores_case: bool = False) -> pl.Series:
    if column.str.len_bytes().sum() == column.str.len_chars().sum():  # all is ASCII
        return column.str.to_lowercase() if ignores_case else column
    if ignores_case:
        column = column.str.replace_many(_odd_folds()).str.to_lowercase()
    # Java goes by UTF-16 units, among which these characters come after the surrogates of an emoji.
    return column.str.replace_all("[\ue000-\uffff]", "\U0010ffff$0")


@cache
def _odd_folds() -> dict[str, str]:
    """Java ignores case a character at a time, by upper case and then lower. For these, lower case alone differs."""
    characters = map(chr, [*range(0x2200), *range(0xA640, 0xA650)])
    folds = {each: each.upper().lower() for each in characters if len(each.upper()) == 1}
    return {each: fold for each, fold in folds.items() if fold != each.lower()} | {"İ": "i", "Σ": "σ"}


def _number_key(column: pl.Series) -> pl.Series:
    """The bits, since Java puts -0.0 before 0.0."""
    bits = (column.fill_nan(float("nan")) if column.is_nan().any() else column).reinterpret(dtype=pl.Int64)
    return (bits ^ (2**63 - 1)).zip_with(negative, bits) if (negative := bits < 0).any() else bits


def _decimal_key(column: pl.Series) -> pl.Series:
    """The length of the whole part, then the digits; for a negative number, their complement."""
    digits = column.str.strip_chars_start("-0")
    whole = digits.str.find(".", literal=True).fill_null(digits.str.len_bytes())
    key = whole.cast(pl.String).str.zfill(7) + digits.str.replace(".", "", literal=True).str.strip_chars_end("0")
    negative = (column.str.starts_with("-") & (key.str.len_bytes() > 7)).fill_null(False)
    if not negative.any():
        return key
    return ("-" + key.str.replace_many(_DIGITS, _DIGITS[::-1]) + "~").zip_with(negative, key)


class Keys:
    """The fields by which rows are ordered or matched."""

    def __init__(self, layout: Layout, fields: Iterable[int | str], like: Sequence[Field] | None = None) -> None:
        """Each field is compared as its counterpart in `like`, if that is given."""
        self.positions = [layout.index(field) for field in fields]
        self.fields = [layout[at] for at in self.positions] if like is None else list(like)
        self.descending = [field.descending for field in self.fields]

    def of(self, batch: Batch) -> pl.DataFrame:
        """A column of sort keys for each field; with no fields, one column that makes all rows equal."""
        pairs = zip(self.positions, self.fields, strict=True)
        keys = [self._key(batch.column(at), batch.layout[at], like) for at, like in pairs]
        keys = keys or [batch.constant(False, Type.BOOLEAN)]
        return pl.DataFrame([key.alias(f"key{number}") for number, key in enumerate(keys)])

    def _key(self, column: pl.Series, field: Field, like: Field) -> pl.Series:
        return sort_key(column, field, like)

    def order(self, keys: pl.DataFrame) -> pl.Series:
        """The positions of the rows in sorted order. Equal rows stay as they came."""
        descending = self.descending or [False]
        if keys.height >= _MANY_ROWS and (order := _packed_order(keys, descending)) is not None:
            return order
        by = pl.arg_sort_by(keys.columns, descending=descending, nulls_last=descending, maintain_order=True)
        return keys.select(by).to_series()

    def compare(self, left: Sequence[Any], right: Sequence[Any]) -> int:
        """-1, 0 or 1 for two rows of keys."""
        for ours, theirs, descending in zip(left, right, self.descending, strict=False):
            if ours != theirs:
                less = ours is None or (theirs is not None and ours < theirs)
                return -1 if less != descending else 1
        return 0


def _packed_order(keys: pl.DataFrame, descending: list[bool]) -> pl.Series | None:
    """Sorts five times faster, if a row's keys and its position can be packed into one integer."""
    packed = pl.int_range(keys.height, eager=True)
    weight = positions = 2 ** keys.height.bit_length()
    for column, is_descending in zip(reversed(keys.get_columns()), reversed(descending), strict=True):
        if not (coded := _small_numbers(column)) or weight * (coded[1] + 1) >= 2**63:
            return None
        numbers, greatest = coded
        packed += (greatest - numbers if is_descending else numbers) * weight
        weight *= greatest + 1
    return (packed.sort() & (positions - 1)).cast(pl.UInt32)


def _small_numbers(column: pl.Series) -> tuple[pl.Series, int] | None:
    """Numbers from 0 that have the column's order, and the greatest of them. None if they would cost a sort."""
    if column.dtype in (pl.Int64, pl.Boolean):
        column = column.cast(pl.Int64)
        least, greatest = cast(int, column.min() or 0), cast(int, column.max() or 0)
        # Dates are often whole days, or whole seconds, apart.
        unit = math.gcd(*(value - least for value in column.head(64).to_list() if value is not None), greatest - least)
        if greatest - least < 2**24:
            return (column - least + 1).fill_null(0), greatest - least + 1
        if greatest - least < min(unit * 2**24, 2**63) and not ((above := column - least) % unit).max():
            return (above // unit + 1).fill_null(0), (greatest - least) // unit + 1
    if column.dtype not in (pl.Int64, pl.String) or cast(int, column.approx_n_unique()) > len(column) // 3:
        return None
    if column.dtype == pl.String:
        distinct, positions = numbered(column)
        ranks = distinct.arg_sort().arg_sort().gather(positions)
    else:
        distinct = column.unique().drop_nulls().sort()
        ranks = column.replace_strict(distinct, pl.int_range(len(distinct), eager=True))
    return (ranks.cast(pl.Int64) + 1).fill_null(0), len(distinct)


class ExactKeys(Keys):
    """The keys of a HashMap: case, blanks and a BigNumber's scale all count. Their order means nothing."""

    def __init__(self, layout: Layout, fields: Iterable[int | str], empty_is_null: bool = True) -> None:
        super().__init__(layout, fields)
        self._empty_is_null = empty_is_null

    def _key(self, column: pl.Series, field: Field, like: Field) -> pl.Series:
        if field.type is Type.STRING and self._empty_is_null:
            return empty_as_null(column)
        return _number_key(column) if field.type is Type.NUMBER else column
