"""Java's String functions over columns. Lengths and positions count UTF-16 units, so an emoji is two."""

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from pykettle.values.columns import only
from pykettle.values.conventions import conventions
from pykettle.values.problems import BadValue, Problem, RowErrors, map_distinct

_WIDE = r"[\x{10000}-\x{10FFFF}]"
_BLANKS = "".join(map(chr, range(33)))
_FEW_VALUES = 8


def length(texts: pl.Series) -> pl.Series:
    count = texts.str.len_chars().cast(pl.Int64)
    return count + texts.str.count_matches(_WIDE) if _may_be_wide(texts) else count


def length_of(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def substring(texts: pl.Series, start: pl.Series | int, end: pl.Series | int | None = None) -> pl.Series:
    """From `start` up to `end`, both kept within the text. Half an emoji becomes ?, as when Java writes it."""
    rows = pl.DataFrame({"text": texts}).with_columns(
        start=_position(start), end=_position(2**31 if end is None else end)
    )
    size = (pl.col("end") - pl.col("start")).clip(0)
    cut = rows.select(pl.when(size.is_not_null()).then(pl.col("text").str.slice(pl.col("start"), size))).to_series()
    if _may_be_wide(texts) and (wide := texts.str.contains(_WIDE)).any():
        exact = map_rows([only(texts, wide), rows["start"], rows["end"]], substring_of, pl.String())
        return exact.zip_with(wide.fill_null(False), cut)
    return cut


def substring_of(text: str, start: int, end: int) -> str:
    units = text.encode("utf-16-le")[2 * start : 2 * end]
    return units.decode("utf-16-le", "surrogatepass").encode(errors="replace").decode()


def index_of(texts: pl.Series, sought: pl.Series | str) -> pl.Series:
    """Where the text sought first starts, or -1."""
    rows = pl.DataFrame({"text": texts}).with_columns(sought=pl.lit(sought, pl.String))
    text, part = pl.col("text"), pl.lit(sought) if isinstance(sought, str) else pl.col("sought")
    before = pl.when(part == "").then(pl.lit("")).otherwise(text.str.splitn(part, 2).struct[0])
    rows = rows.select(before=before, found=text.str.contains(part, literal=True))
    return pl.select(pl.when(rows["found"]).then(length(rows["before"])).when(~rows["found"]).then(-1)).to_series()


def upper(texts: pl.Series) -> pl.Series:
    return (texts.str.replace_all("i", "İ", literal=True) if _is_turkic() else texts).str.to_uppercase()


def lower(texts: pl.Series) -> pl.Series:
    return (texts.str.replace_many({"I": "ı", "İ": "i"}) if _is_turkic() else texts).str.to_lowercase()


def java_trim(texts: pl.Series) -> pl.Series:
    """String.trim, which takes blanks and control characters. Kettle's own trimming is convert.trim."""
    return texts.str.strip_chars(_BLANKS)


def init_cap(texts: pl.Series) -> pl.Series:
    """Kettle's initCap: a capital after whatever is no letter, digit or underscore, and lower case elsewhere."""
    marked = lower(texts).str.replace_all(r"(^|[^\p{L}\p{Nd}_])(\p{Ll})", "${1}\0${2}")
    capitals = replace_found(marked, "\0.", lambda found: found[1].upper()[0])
    return mended(capitals, texts, texts.str.contains(rf"[\x00İΣẞ{_WIDE}]"), _init_cap_of)


def _init_cap_of(text: str) -> str:
    inside = (before.isalpha() or before.isdecimal() or before == "_" for before in " " + text[:-1])
    return "".join(
        char if char > "\uffff" else (char.lower() if within else char.upper())[0]
        for char, within in zip(text, inside, strict=True)
    )


def digits_only(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(r"\D+", "")


def without_digits(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(r"\d+", "")


def pad(texts: pl.Series, filler: str, size: int, left: bool) -> pl.Series:
    """Kettle's Lpad and Rpad. A filler of several characters is cut at the outer end."""
    if not filler or size <= 0:
        return texts
    padding = pl.Series([filler * -(-size // length_of(filler))]).new_from_index(0, len(texts))
    missing = size - length(texts)
    return (
        substring(padding, length_of(padding[0]) - missing) + texts if left else texts + substring(padding, 0, missing)
    )


def replace_found(texts: pl.Series, pattern: str, replacement: Callable[[str], str]) -> pl.Series:
    """Replaces the matches of a pattern of Polars', which must not look at what surrounds them."""
    found = texts.filter(texts.str.contains(pattern)).str.extract_all(pattern).explode().drop_nulls().unique()
    return texts.str.replace_many({each: replacement(each) for each in found}) if len(found) else texts


def mended(result: pl.Series, column: pl.Series, doubtful: pl.Series, exact: Callable[[Any], Any]) -> pl.Series:
    """The result of a column operation, but that of a Python function in the few rows where the first may be wrong."""
    if not doubtful.any():
        return result
    return map_distinct(only(column, doubtful), exact, result.dtype).zip_with(doubtful.fill_null(False), result)


def map_rows(columns: Sequence[pl.Series], function: Callable[..., Any], dtype: pl.DataType) -> pl.Series:
    """`map_distinct` for a function of several columns. A null in any of them gives null."""
    rows = pl.DataFrame([column.alias(str(at)) for at, column in enumerate(columns)])
    complete = pl.all_horizontal(pl.col(name).is_not_null() for name in rows.columns)
    numbers = (
        rows.with_row_index().select(pl.when(complete).then(pl.col("index").first().over(rows.columns))).to_series()
    )
    distinct = numbers.drop_nulls().unique()
    arguments = dict(zip(distinct.to_list(), rows[distinct].rows(), strict=True))
    return map_distinct(numbers, lambda number: function(*arguments[number]), dtype)


def by_value(
    column: pl.Series,
    arguments: pl.Series,
    whole: Callable[[pl.Series, Any], pl.Series],
    single: Callable[[Any, Any], Any],
    dtype: pl.DataType,
) -> pl.Series:
    """For an operation whose argument must be a constant: `whole` for each argument if they are few, else `single`."""
    if len(arguments) == 1 and arguments[0] is not None and column.count():
        return whole(column, arguments[0])
    distinct = only(arguments, column.is_not_null()).drop_nulls().unique()
    if len(distinct) > _FEW_VALUES:
        return map_rows([column, arguments], single, dtype)
    result = pl.Series(dtype=dtype).extend_constant(None, len(column))
    for argument in distinct:
        chosen = arguments.eq_missing(argument) & column.is_not_null()
        try:
            result = whole(only(column, chosen), argument).zip_with(chosen, result)
        except BadValue as error:
            raise RowErrors(dict.fromkeys(chosen.arg_true(), Problem(str(error)))) from None
    return result


def _position(position: pl.Series | int) -> pl.Expr:
    return pl.lit(position).cast(pl.Int64).clip(0, 2**31)


def _may_be_wide(texts: pl.Series) -> bool:
    """An emoji has three more bytes than characters, which is quicker to see than the emoji."""
    return (texts.str.len_bytes() - texts.str.len_chars() >= 3).any()


def _is_turkic() -> bool:
    return conventions().locale[:2] in ("tr", "az")
