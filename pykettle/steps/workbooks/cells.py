"""Kettle's values as a sheet holds them: numbers, booleans and text."""

import polars as pl

from pykettle.errors import KettleError
from pykettle.values import Batch, Problem, RowErrors, Type
from pykettle.values import text as java
from pykettle.values.columns import divided
from pykettle.values.zones import java_zone

XLSX_SIZE, XLS_SIZE = (1_048_576, 16_384), (65_536, 256)
_LONGEST_TEXT = 32_767
_DAY = 86_400_000
_EPOCH = 25_569  # Excel's number for 1 January 1970


def cell_type(type: Type) -> Type:
    return Type.NUMBER if type.is_numeric or type is Type.DATE else type if type is Type.BOOLEAN else Type.STRING


def cell_values(batch: Batch, at: int, type: Type) -> pl.Series:
    """A field as one of the three types of cell. Raises RowErrors."""
    field = batch.layout[at]
    if (field.type, type) == (Type.DATE, Type.NUMBER):
        local = java_zone().to_local(batch.column(at))
        day = local // _DAY + _EPOCH
        # Excel counts a 29 February 1900, and has no dates before that year: Kettle writes -1 for them.
        serial = (day - (day < 61)).cast(pl.Float64) + divided(local % _DAY, _DAY)
        return serial.set((day < 2).fill_null(False), -1.0)
    values = batch.column(at, type)
    if type is Type.STRING and (values.str.len_bytes() > _LONGEST_TEXT).any():
        fault = f"field {field.name!r} has more than the {_LONGEST_TEXT} characters that a cell can hold"
        RowErrors.check((java.length(values) > _LONGEST_TEXT).fill_null(False), lambda row: Problem(fault, field.name))
    return values


def jxl_serials(dates: pl.Series) -> pl.Series:
    """Dates as Excel output's library counts them: it rounds otherwise, and goes on below zero before 1900."""
    serial = divided(java_zone().to_local(dates), _DAY) + _EPOCH
    return serial - (serial < 61).cast(pl.Float64)


def escaped(texts: pl.Series) -> pl.Series:
    """Text for an .xlsx file, which writes _x0001_ for the characters that XML cannot hold."""
    if not texts.str.contains(r"[\x00-\x08\x0b-\x1f\x{fffe}\x{ffff}]|_x").any():
        return texts
    barred = [chr(code) for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)]
    texts = texts.str.replace_all(r"_(x[0-9a-fA-F]{4}_)", "_x005F_${1}")
    return texts.str.replace_many(barred, [f"_x{ord(each):04X}_" for each in barred])


def width_of(values: pl.Series, format: str) -> float:
    """About how many digits wide the widest value shows. Chinese characters take two."""
    texts = values.cast(pl.String)
    widths = (texts.str.len_chars() + texts.str.len_bytes()) // 2
    widest = widths.max() or 0
    assert isinstance(widest, int)
    return min(max(min(widest, 13), len(format)) if values.dtype == pl.Float64 else widest, 253) + 2


def check_size(rows: int, columns: int, most: tuple[int, int]) -> None:
    if rows > most[0] or columns > most[1]:
        raise KettleError(
            f"a sheet of this format holds {most[0]} rows and {most[1]} columns, and this one would have "
            f'{rows} and {columns}. Use the step\'s "Split every" option' + ", or write .xlsx" * (most == XLS_SIZE)
        )


def column_letters(column: int) -> str:
    """Of a column counted from 0."""
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def column_number(letters: str) -> int:
    """Counted from 1."""
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
