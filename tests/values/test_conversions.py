"""The expected values are those that Java and Kettle give."""

import contextvars

import polars as pl
import pytest

from pykettle.errors import KettleError, Unsupported
from pykettle.values import (
    BadValue,
    Conventions,
    Field,
    RowErrors,
    Trim,
    Type,
    charsets,
    convert,
    convert_value,
    java_text_of,
    parse,
    parse_cells,
    parse_value,
)
from pykettle.values.conventions import active

INTEGER, NUMBER, BIG, DATE, STRING = Type.INTEGER, Type.NUMBER, Type.BIGNUMBER, Type.DATE, Type.STRING
MOMENT = 1_709_214_310_123  # Thursday 2024-02-29 13:45:10.123 UTC


def under(work, locale="en_US", replace_characters=False, **properties):
    context = contextvars.copy_context()
    context.run(active.set, Conventions(locale, "UTC", "UTF-8", replace_characters, properties, lambda: MOMENT / 1000))
    return context.run(work)


def shown(value, type, **formats):
    return convert_value(value, Field("v", type, **formats), STRING)


def read(text, type, **formats):
    return parse_value(text, Field("v", type, **formats))


@pytest.mark.parametrize(
    ("value", "type", "formats", "text"),
    [
        (0.15, NUMBER, {"mask": "0.0"}, "0.1"),
        ("0.15", BIG, {"mask": "0.0"}, "0.2"),
        (-0.05, NUMBER, {"mask": "#"}, "-0"),
        (0.5, NUMBER, {"mask": "#.00"}, ".50"),
        (1 / 3, NUMBER, {}, "0.3333333333"),
        (-1234567.891, NUMBER, {"mask": "¤#,##0.00;(¤#,##0.00)", "currency": "€"}, "(€1,234,567.89)"),
        (1234.5, NUMBER, {"mask": "#,##0.00", "decimal": ",", "grouping": "."}, "1.234,50"),
        (0.256, NUMBER, {"mask": "0.0%"}, "25.6%"),
        (12345, INTEGER, {"mask": "##0.##E0"}, "12.345E3"),
        (7, INTEGER, {"mask": "'#'0 'o''clock'"}, "#7 o'clock"),
        (123, INTEGER, {"mask": "", "length": 9}, " 000000123"),
        (10.0, NUMBER, {"mask": "", "length": 7, "precision": 0}, " 0000010."),
        (10.0, NUMBER, {"mask": "", "length": 3, "precision": 4}, "10.0000"),
        (1.23456, NUMBER, {"mask": "0.00", "read_mask": "#.#"}, "1.23456"),
        (7, INTEGER, {"length": 3, "padded": True}, "7  "),
        (True, Type.BOOLEAN, {"length": 3}, "true"),
        (MOMENT, DATE, {}, "2024/02/29 13:45:10.123"),
        (MOMENT, DATE, {"mask": "G yy D F w W u E a h k K"}, "AD 24 60 5 9 5 4 Thu PM 1 13 1"),
        (MOMENT, DATE, {"mask": "z Z X XXX", "zone": "Asia/Kolkata"}, "IST +0530 +05 +05:30"),
        (MOMENT, DATE, {"mask": "HH z", "zone": "GMT+8"}, "21 GMT+08:00"),
        (MOMENT, DATE, {"mask": "EEEE MMM", "locale": "zh_CN"}, "星期四 二月"),
        (MOMENT, DATE, {"mask": "MMMM MMM", "locale": "pt_BR"}, "Fevereiro fev"),
        (-62_135_769_600_000, DATE, {"mask": "yyyy-MM-dd E"}, "0001-01-01 Sat"),
        (-62_135_596_800_000, DATE, {"mask": "yyyy-MM-dd", "gregorian_change": "0000-01-01"}, "0001-01-01"),
        (MOMENT * 10**6 + 456_789, Type.TIMESTAMP, {}, "2024/02/29 13:45:10.123456789"),
    ],
)
def test_written(value, type, formats, text):
    assert shown(value, type, **formats) == text


@pytest.mark.parametrize(
    ("text", "type", "formats", "value"),
    [
        ("12.99", INTEGER, {}, 12),
        ("1,234", INTEGER, {}, 1234),
        ("1E3", NUMBER, {"mask": "#"}, 1000.0),
        ("12 kg", NUMBER, {"lenient_number": True}, 12.0),
        ("\u3000 5\t", INTEGER, {"trim": Trim.BOTH}, 5),
        ("(5.50)", BIG, {"mask": "0.0;(0.0)"}, "-5.50"),
        ("+1e-2", BIG, {}, "0.01"),
        ("yes", Type.BOOLEAN, {}, True),
        ("on", Type.BOOLEAN, {}, False),
        ("1970-01-02 and more", DATE, {"mask": "yyyy-MM-dd"}, 86_400_000),
        ("1970-01-32", DATE, {"mask": "yyyy-MM-dd", "lenient_date": True}, 31 * 86_400_000),
        ("Thu Jan 01 01:00:00 CET 1970", DATE, {"mask": "EEE MMM dd HH:mm:ss zzz yyyy"}, 0),
        ("1970-W02-1", DATE, {"mask": "YYYY-'W'ww-u", "locale": "de_DE"}, 4 * 86_400_000),
        ("1970-01-01 00:00:01.5", Type.TIMESTAMP, {"mask": "dd.MM.yyyy"}, 1_500_000_000),
        ("10.1", Type.INET, {}, "10.0.0.1"),
        ("::1", Type.INET, {}, "0:0:0:0:0:0:0:1"),
    ],
)
def test_read(text, type, formats, value):
    assert read(text, type, **formats) == value


@pytest.mark.parametrize(
    ("text", "type", "formats", "message"),
    [
        (" 5", INTEGER, {"mask": "#"}, "' 5' is no Integer under the mask '#'"),
        ("1,234", INTEGER, {"mask": "#"}, "is no Integer"),
        ("9223372036854775808", INTEGER, {}, "too large"),
        ("-9223372036854775809", INTEGER, {}, "too large"),
        ("1E999999999", BIG, {}, "is no BigNumber"),
        ("1", NUMBER, {"mask": "0.0.0"}, "not a number mask"),
        ("2023-02-29", DATE, {"mask": "yyyy-MM-dd"}, "is no Date under the mask 'yyyy-MM-dd'"),
        ("1582-10-10", DATE, {"mask": "yyyy-MM-dd"}, "is no Date"),
        ("2021-03-28 02:30", DATE, {"mask": "yyyy-MM-dd HH:mm", "zone": "Europe/Berlin"}, "is no Date"),
        ("printer", Type.INET, {}, "is no Internet Address"),
    ],
)
def test_refused(text, type, formats, message):
    with pytest.raises(BadValue, match=f"field 'v': .*{message}"):
        read(text, type, **formats)


def test_a_bad_mask_shows_only_when_a_value_needs_it():
    assert shown(None, DATE, mask="yyyy-MM-ddTHH") is None
    with pytest.raises(KettleError, match="T means nothing"):
        shown(0, DATE, mask="yyyy-MM-ddTHH")
    with pytest.raises(Unsupported, match="Buddhist calendar"):
        shown(0, DATE, locale="th_TH")


def test_all_bad_rows_are_told_at_once():
    with pytest.raises(RowErrors) as raised:
        parse(pl.Series(["1", "x", "", None] * 50), Field("v", INTEGER))
    assert list(raised.value.problems) == list(range(1, 200, 4))
    assert raised.value.partial.to_list() == [1, None, None, None] * 50


@pytest.mark.parametrize(
    ("value", "source", "target", "result"),
    [
        (-2.5, NUMBER, INTEGER, -2),
        (0.49999999999999994, NUMBER, INTEGER, 0),
        ("-2.9", BIG, INTEGER, -2),
        (0.9, NUMBER, Type.BOOLEAN, False),
        ("0.4", BIG, Type.BOOLEAN, True),
        (1e7, NUMBER, BIG, "10000000"),
        (5, INTEGER, Type.TIMESTAMP, 5),
        (5_000_000, Type.TIMESTAMP, INTEGER, 5),
        ("1.0.0.2", Type.INET, INTEGER, 2**24 + 2),
    ],
)
def test_between_types(value, source, target, result):
    assert convert_value(value, Field("v", source), target) == result


@pytest.mark.parametrize(
    ("value", "type", "text"),
    [
        (1e7, NUMBER, "1.0E7"),
        (0.0001, NUMBER, "1.0E-4"),
        (2.82879384806159e17, NUMBER, "2.82879384806159008E17"),
        ("0.00000001", BIG, "1E-8"),
        (MOMENT, DATE, "Thu Feb 29 13:45:10 UTC 2024"),
        (0, Type.TIMESTAMP, "1970-01-01 00:00:00.0"),
    ],
)
def test_java_text(value, type, text):
    assert java_text_of(value, type) == text


def test_the_run_decides_the_defaults():
    assert under(lambda: (shown(1.5, NUMBER), shown("1.5", BIG), read("1.000,5", NUMBER)), "de_DE") == (
        "1,5",
        "1.5",
        1000.5,
    )
    assert under(lambda: shown(1.5, NUMBER), KETTLE_DEFAULT_NUMBER_FORMAT="0.000") == "1.500"
    assert under(lambda: read("5x", INTEGER), KETTLE_LENIENT_STRING_TO_NUMBER_CONVERSION="Y") == 5
    mode = {"KETTLE_TIMESTAMP_NUMBER_CONVERSION_MODE": "MILLISECONDS"}
    assert under(lambda: convert_value(5, Field("v", INTEGER), Type.TIMESTAMP), **mode) == 5_000_000


def test_two_digit_years_reach_eighty_years_back():
    def year(text):
        return shown(read(text, DATE, mask="yy-MM"), DATE, mask="yyyy")

    assert under(lambda: [year(text) for text in ("44-01", "44-03", "5-01")]) == ["2044", "1944", "0005"]


@pytest.mark.parametrize("copies", [1, 30])
@pytest.mark.parametrize(
    ("options", "properties", "values"),
    [
        ({}, {}, [None, "", "", "n/a ", " a"]),
        ({"null_if": "N/A"}, {}, [None, "", " ", "", " a"]),
        ({"null_if": "N/A", "if_null": "?", "trim": Trim.LEFT}, {}, ["?", "?", "", "?", "a"]),
        ({}, {"KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL": "Y"}, ["", "", "", "n/a ", " a"]),
        ({}, {"KETTLE_DO_NOT_NORMALIZE_SPACES_ONLY_STRING_TO_EMPTY": "Y"}, [None, "", " ", "n/a ", " a"]),
    ],
)
def test_cells(options, properties, values, copies):
    cells = pl.Series([None, "", " ", "n/a ", " a"] * copies)
    assert under(lambda: parse_cells(cells, Field("v"), **options).to_list(), **properties) == values * copies


def test_character_sets():
    assert convert(pl.Series(["中"]), Field("v", encoding="x-mswin-936"), Type.BINARY).to_list() == [b"\xd6\xd0"]
    assert charsets.encode("a", "UTF-16") == b"\xfe\xff\x00a"
    assert charsets.decode(b"\xc1", "IBM037") == "A"
    with pytest.raises(BadValue, match="'中' cannot be written in ISO-8859-1"):
        charsets.encode("中", "ISO-8859-1")
    assert under(lambda: charsets.encode("中", "ISO-8859-1"), replace_characters=True) == b"?"
    with pytest.raises(KettleError, match="not known"):
        charsets.codec("zip")
