"""Whatever a column operation gives, the general code gives too, errors included."""

import random

import polars as pl
import pytest

from pykettle.values import BadValue, Field, RowErrors, Trim, Type, convert, convert_value, java_text, java_text_of

NUMBER_MASKS = [
    *(None, "#", "0", "#.#", "0.00", "#.00", "#,##0.###", "#,##0.00", " #", "000.00", "0.", ".##", "0.0%", "#,#"),
    *(
        "$#,##0.00;($#,##0.00)",
        "0.00;0.00-",
        "0000000000000",
        "0.###E0",
        "00.00E00",
        *("##0.###E0", "##0.00E0", "#00.0#E00", "0." + "#" * 20 + "E0"),
        "0.000",
        "#,##0",
        "#,##0.",
        "#." + "#" * 47,
        " 0000.00;-0000.00",
    ),
]
DATE_MASKS = [
    *(None, "yyyy-MM-dd", "yyyyMMdd", "dd/MM/yy", "yyyyMMddHHmmss", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "HH:mm", "MMM"),
    *("EEEE, MMMM d, yyyy G", "EEE dd-MMM-yyyy h:mm a Z", "yyyy-mm-dd", "YYYY-'W'ww-u D F W k K", "yyyy年M月d日 z"),
    *(
        "yyyy-MM-dd HH:mm:ss",
        "yyyy-MM-dd HH:mm:ss.SSSSSS",
        "yyMMdd X",
        "EEE MMM dd HH:mm:ss zzz yyyy",
        "dd.MM.yyyy HH:mm",
        "yyyyMMddHHmmssSSS",
        "'today'",
    ),
]
PLACES = [("UTC", "en_US"), ("America/Sao_Paulo", "pt_BR"), ("Europe/Berlin", "fr_FR"), ("Asia/Shanghai", "zh_CN")]


def some(type, rng):
    digits = rng.randrange(10 ** rng.randrange(1, 19)) * rng.choice([1, -1])
    if type is Type.NUMBER:
        odd = rng.choice([0.0, -0.0, float("nan"), float("inf"), 1e300, 0.005, -0.005, 0.5, 2.5])
        return rng.choice([digits / 10 ** rng.randrange(22), (digits % 9999 * 10 + 5) / 10 ** rng.randrange(6), odd])
    if type is Type.BIGNUMBER:
        fraction = "".join(rng.choices("00559", k=rng.choice([0, 1, 3, 25, 45])))
        return f"{digits}.{fraction}".removesuffix(".")
    if type.is_date:
        hourly = rng.randrange(400_000, 430_000) * 3_600_000
        millis = rng.choice([hourly, rng.randrange(-(10**12), 3 * 10**12), rng.randrange(-(10**14), 2 * 10**14)])
        return millis if type is Type.DATE else millis * 10**6 + rng.randrange(10**6)
    return digits > 0 if type is Type.BOOLEAN else digits


def sample(type, rng):
    return [some(type, rng) for _ in range(150)] + [None]


def spoilt(text, rng):
    at = rng.randrange(len(text or "") + 1)
    return text and text[:at] + rng.choice(["", *"0139-+.,E :x"]) + text[at + rng.randrange(2) :]


def agreed(values, field, target):
    try:
        column, problems = convert(pl.Series(values, dtype=field.dtype), field, target), {}
    except RowErrors as error:
        column, problems = error.partial, error.problems
    assert column.dtype == target.dtype
    for row, (value, result) in enumerate(zip(values, column.to_list(), strict=True)):
        try:
            expected = repr(convert_value(value, field, target))
        except BadValue as error:
            expected = str(error)
        assert (problems[row].message if row in problems else repr(result)) == expected, (value, field)
    return column.to_list()


def there_and_back(field, rng):
    texts = agreed(sample(field.type, rng), field, Type.STRING)
    texts += [spoilt(text, rng) for text in texts] + ["", " "]
    agreed(texts, field.with_(type=Type.STRING, trim=rng.choice(list(Trim))), field.type)


@pytest.mark.parametrize("mask", NUMBER_MASKS)
@pytest.mark.parametrize("type", [Type.INTEGER, Type.NUMBER, Type.BIGNUMBER])
def test_numbers(type, mask):
    for decimal, grouping in [("", ""), (",", "."), (",", ",")]:
        there_and_back(Field("n", type, mask=mask, decimal=decimal, grouping=grouping), random.Random(f"{mask}"))


@pytest.mark.parametrize("mask", DATE_MASKS)
@pytest.mark.parametrize("type", [Type.DATE, Type.TIMESTAMP])
def test_dates(type, mask):
    rng = random.Random(f"{mask}")
    for zone, locale in PLACES:
        there_and_back(Field("d", type, mask=mask, zone=zone, locale=locale, lenient_date=rng.random() < 0.3), rng)


def test_many_rows_of_few_days():
    rng = random.Random(1)
    moments = [1_616_800_000_000 + rng.randrange(10**9) for _ in range(200)] + [None]
    agreed(moments, Field("d", Type.DATE, mask="EEE dd/MM/yyyy", zone="Europe/Berlin"), Type.STRING)


@pytest.mark.parametrize("source", [Type.INTEGER, Type.NUMBER, Type.BIGNUMBER, Type.DATE, Type.TIMESTAMP, Type.BOOLEAN])
def test_between_types(source):
    values = sample(source, random.Random(1))
    for target in Type:
        agreed(values, Field("v", source), target)
    texts = java_text(pl.Series(values, dtype=source.dtype), source).to_list()
    assert texts == [None if value is None else java_text_of(value, source) for value in values]
