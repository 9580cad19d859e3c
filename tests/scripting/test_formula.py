import random
import re
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest

from pykettle import Status
from pykettle.scripting.formula import Formula, FormulaSyntaxError, ResultField, decimals
from pykettle.scripting.formula.cells import Column, Kind
from pykettle.scripting.formula.library import FUNCTIONS, TEXT
from pykettle.values import Batch, Field, Layout, RowErrors, Type, parse_value
from tests.kit import error_hop, grid, rows, step


def moment(text):
    return parse_value(text, Field("", Type.DATE, mask="yyyy-MM-dd HH:mm:ss"))


FIELDS = {
    Field("i", Type.INTEGER): 7,
    Field("n", Type.NUMBER): 0.1,
    Field("b", Type.BIGNUMBER): "1.50",
    Field("s"): "a😀 Bé",
    Field("f", Type.BOOLEAN): True,
    Field("d", Type.DATE): moment("2020-02-29 13:05:59"),
    Field("none"): None,
    Field("a (b)"): "odd",
}
NOW = moment("2024-03-04 10:00:00")


def evaluated(source, size=1):
    """The result as Java's toString shows it, which is what a String field gets after a null in the first row."""
    batch = Batch.from_rows(Layout(FIELDS), [list(FIELDS.values())] * size)
    result = ResultField(Field("x"), Type.STRING, source)
    result.column(Formula("NA()").evaluate(batch, NOW))
    return result.column(Formula(source).evaluate(batch, NOW)).unique().item()


CASES = r"""
1+2*3-4/2 → 5
2^3^2 → 64.0
-2^2&"" → 4.0
1+1&1=21 → true
50%*[i] → 3.5
[n]*3 → 0.3
[b]*[b] → 2.2500
1/3*3 → 1
2/3 → 0.6666666666666666666666666666666667
9223372036854775807+[i] → 9223372036854775814
"688"+"x"+[f] → 689
"1,234.5"*2 → 2469.0
-[i] → -7
[i]+[none] → null
[n]&[f]&TRUE()&1.50 → 0.1trueTRUE1.50
["a (b)"]&"\u0041""x" → oddA"x
"10"<"9" → true
"10"<9 → false
"x"=0 → false
[b]=1.5 → true
9007199254740993>9007199254740992.0 → true
[d]>DATE(2020;2;29) → true
DATE(2020;2;29)="2020-02-29" → true
IF([i]>1;"a";1/0) → a
IF([none]="";1;2) → null
IF(0;1) → false
AND(FALSE();[none]) → false
OR(FALSE();[none]) → null
XOR(1;1;1)&NOT("true") → TRUEFALSE
IFNA([none];"x")&CHOOSE(2;"a";"b")&IN([i];1;"7") → xbTRUE
ISBLANK([none])&ISERR([none])&ISERROR([none])&ISERR(1/0)&ISNA(NULL()) → TRUEFALSETRUETRUETRUE
ISTEXT([s])&ISNUMBER([s])&ISLOGICAL([f])&ISREF([i])&ISREF(1)&ISODD(-3.9) → TRUEFALSETRUETRUEFALSETRUE
COUNT(1;"x";"2";{1;"3"})&COUNTA(1;{2;3})&COUNTBLANK([i])&LOOKUP("i") → 3307
INT(-1.5)&INT(1/3*3)&INT([n])&ABS(-[b])&EVEN(1.5)&ODD(-2) → -2101.502-3
MOD(-7;3)&" "&MOD(7.5;-2) → 2 -0.5
SUM([i];{1;"x";2};[b])&" "&SUMA("x";1)&" "&AVERAGE(1;2)&" "&MAX(1;[b];[n])&" "&MIN([i];3) → 11.50 1 1.5 1.50 3
SQRT(16)&POWER(2;3)&LOG10(100)&VAR(1;3)&EXP(0)&N("x")&VALUE("007") → 4822107
PI() → 3.1415926535897931159979634685441852
LEN([s])&LEFT([s];3)&RIGHT([s])&MID([s];5;9) → 6a😀éBé
FIND("B";[s])&SEARCH("b?";[s])&FIND("a";"aba";2)&STRINGCOUNT("aaa";"a") → 5533
UPPER([s])&LOWER([s])&PROPER("aB c-dé") → A😀 BÉa😀 béAB C-Dé
TRIM("  a   b ")&REPT("x";2)&REPLACE("abc";2;1;"__") → a bxxa__c
SUBSTITUTE("a.b.c";".";"$")&SUBSTITUTE("a.b.c";".";"";2) → a$b$ca.bc
EXACT("a";"A")&EXACT("1";"-1.0")&LIKE("abc";"a%c")&BEGINSWITH("ab";"a")&CONTAINS("ab";"c") → FALSETRUETRUETRUEFALSE
CHAR(65)&UNICHAR(20013)&CODE("a")&T(1)&CLEAN("a"&CHAR(9)&"中";"ISO-8859-1")&ASC("Ａガ") → A中97aAｶﾞ
URLENCODE("a b~*中")&" "&URLBUILDER("http://h.example/a/b";"../c") → a%20b~*%E4%B8%AD http://h.example/c
TEXT([d];"dd/MM")&TEXT(1234.5;" #,##0.00")&TEXT([i]) → 29/02 1,234.507
FIXED(1234.567;1)&" "&FIXED(1234.5;0;TRUE())&" "&DOLLAR(-1.5) → 1,234.6 1234 ($1.50)
MESSAGE("{0}''s '{'{1} {1,number,0.0} {2,date,yyyy} {3}";"a";1234;[d]) → a's {1,234 1234.0 2020 {3}
CONCATENATE("a";;1;{2;3}) → a123
YEAR([d])&MONTH([d])&DAY([d])&HOUR([d])&MINUTE([d])&SECOND([d]) → 202022913559
WEEKDAY([d])&WEEKDAY([d];2)&WEEKDAY([d];3)&DAY([d]+1)&MONTH("3/4/21") → 76513
DATE(2020;14;-1) → 2021-01-30
DATE(1900;1;2)+0 → 1
DATE(2020;2;29)&"" → Saturday, February 29, 2020
TEXT(TIME(1;2;3);"d HH:mm:ss")&TEXT(NOW();" H") → 4 01:02:03 10
DAY(TODAY())&DAY(YESTERDAY())&DAY(PREVWEEKDAY())&DAY(PREVWEEKDAY(2)) → 4313
MONTHEND("2023-02-03") → 2023-02-28
DATEVALUE("Mar 4, 2021") → 2021-03-04
TIMEVALUE("1:30 PM") → 13:30:00
HOUR(DATETIMEVALUE("2020-01-02 03:04:05"))&DAY(PARSEDATE("05.01.2020";"dd.MM.yyyy")) → 35
DAYS("2020-12-31";"2021-01-02") → 2
DATEDIF([d];"2021-02-28";"y")&DATEDIF("2020-01-31";"2020-03-29";"m")&DATEDIF("2020-03-01";[d];"d") → 12-1
DATEDIF("2019-11-30";[d];"ym")&DATEDIF("2019-11-30";[d];"md")&DATEDIF("2019-11-30";[d];"yd") → 32891
INDEX({1;"a"|2;[s]};2;2)&INDEX(CSVARRAY("a,,b");2)&ARRAYCONTAINS({1;2};"2") → a😀 BébTRUE
CSVTEXT(ARRAYCONCATENATE(ARRAYLEFT({1;2});ARRAYRIGHT({1;2});ARRAYMID({7;8;9};2;1));TRUE();";") → "1";"2";"8"
SEQUENCEQUOTER(NORMALIZEARRAY({1;2});"-";"'") → '1'-'2'
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_formulas(case):
    source, expected = case.split(" → ")
    assert [str(evaluated(source, size)).replace("None", "null") for size in (1, 40)] == [expected] * 2


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("1/(1-1)", "division by zero"),
        ("[nope]", "no field 'nope'"),
        ("ROUND(1)", "no function ROUND"),
        ("LEFT()", "LEFT cannot take 0 arguments"),
        ('FIND("x";[s])', "does not find"),
        ('YEAR("soon")', "'soon' is no number and no date"),
        ("SQRT(-1)", "no finite number"),
        ('ERROR("mine")&[none]', "mine"),
        ('REPT("ab";2000000000)', "more than 16777216 characters"),
        ("1e999999999", "exponent beyond"),
    ],
)
def test_errors(source, message):
    with pytest.raises(RowErrors, match=message):
        evaluated(source)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("IF(1,2)", "separated by ;"),
        ("=1", "without ="),
        ("a+1", r"written \[a\]"),
        ('"a', "not closed"),
        ("", "expected a value"),
        ("(" * 100_000, "more than 200 levels"),
    ],
    ids=lambda text: text[:20],
)
def test_syntax_errors(source, message):
    with pytest.raises(FormulaSyntaxError, match=message):
        Formula(source)


def test_long_and_deep_formulas():
    assert evaluated("+".join(["1"] * 1200)) == "1200"
    assert evaluated("ABS(" * 199 + "1" + ")" * 199) == "1"


VALUES = [
    "[i]",
    "[n]",
    "[b]",
    "[s]",
    "[f]",
    "[d]",
    "[none]",
    "0",
    "-1",
    "2.5",
    "1e30",
    '""',
    '"y"',
    '"3"',
    "{1;2}",
    "NOW()",
]


def test_any_text_is_a_formula_or_a_syntax_error():
    chance, parsed = random.Random(3), 0
    pieces = [*VALUES, *'()[]{};|"%^&<>=+-*/\\ ,.e\n', "IF(", "LEN(", "\\ud83d", "中"]
    for _ in range(5000):
        try:
            parsed += bool(Formula("".join(chance.choices(pieces, k=chance.randint(1, 7)))))
        except FormulaSyntaxError as error:
            assert "expected" in str(error)
    assert parsed > 100


def test_any_arguments_give_a_value_or_an_error_of_the_row():
    chance, values = random.Random(4), 0
    for name in sorted(filter(str.isupper, FUNCTIONS)):
        for count in (1, 2, 3):
            try:
                values += evaluated(f"{name}({';'.join(chance.choices(VALUES, k=count))})") is not None
            except RowErrors as error:
                assert "formula" in str(error)
    assert values > 50


def test_a_row_gives_the_same_in_a_batch_as_alone():
    chance = random.Random(7)
    choices = (
        [0, 3, -7, 2**62],
        [0.0, 0.1, -2.5, 1e20],
        ["1.50", "-0.001", "9" * 40],
        ["", "a b", "12", "2020-01-31", "true", "😀"],
        [True, False],
        [NOW, moment("1899-12-31 23:59:59")],
        [None],
        ["a"],
    )
    different = [[chance.choice([*values, None]) for values in choices] for _ in range(6)]
    batch = Batch.from_rows(Layout(FIELDS), different * 7)
    calls = ["{}+{}", "{}*{}", "{}/{}", "{}&{}", "{}<{}", "{}={}", "IF({};{};{})", "IFNA({};{})", "ISERR({})"]
    calls += ["INT({})", "MOD({};{})", "MAX({};{})", "DAY({})"]
    calls += ["LEFT({};{})", "FIND({};{})", "SUBSTITUTE({};{};{})", "TEXT({};{})"]

    def formula(depth):
        if not depth:
            return chance.choice(VALUES[:6] * 3 + VALUES)
        return "(" + chance.choice(calls).format(*(formula(chance.randrange(depth)) for _ in range(3))) + ")"

    def shown(cells, row):
        texts = TEXT(cells)
        return texts.values(Kind.TEXT)[row], texts.failed[row]

    for source in (formula(2) for _ in range(40)):
        together = Formula(source).evaluate(batch, NOW)
        for row in range(len(different)):
            assert shown(together, row) == shown(Formula(source).evaluate(batch.slice(row, 1), NOW), 0), source


def test_division_of_columns_is_exact():
    chance = random.Random(6)
    numbers = [
        f"{Decimal(chance.randrange(-(10**size), 10**size) or 1).scaleb(-chance.randrange(9)):f}"
        for size in [1, 3, 9, 25] * 100
    ]
    tops, bottoms = numbers, chance.sample(numbers, len(numbers))
    found = decimals.quotient(Column(Kind.DECIMAL, pl.Series(tops)), Column(Kind.DECIMAL, pl.Series(bottoms)))
    assert found.to_list() == [
        f"{decimals.exact_quotient(Decimal(a), Decimal(b)):f}" for a, b in zip(tops, bottoms, strict=True)
    ]


def formulas(*lines):
    tags = ("field_name", "formula_string", "value_type", "replace_field")
    return step("it", "Formula", formula=[dict(zip(tags, line, strict=False)) for line in lines])


def test_step_converts_chains_and_replaces(lab):
    it = formulas(
        ("half", "[n]/2", "Integer"),
        ("mixed", 'IF([n]>0;[half]+0.5;"1")', "Number"),
        ("x", "[n]*2", "Integer", "n"),
        ("text", "[n]", "String"),
    )
    found = lab.rows(grid("in", "n Integer", 5, -5, None), it)
    assert found == [(10, 2, 2.5, "10.0"), (-10, -2, 1.0, "-10.0"), (None, None, None, None)]


@pytest.mark.parametrize(("declared", "expected"), [("String", "1"), ("Integer", "1.0")])
def test_a_number_meets_a_mask_only_if_the_first_result_needed_converting(lab, declared, expected):
    it = formulas(("x", "IFNA([s];1)", declared, "s"))
    assert lab.rows(grid("in", "s", "a", None), it) == [("a",), (expected,)]


def test_step_rejects_the_rows_that_fail(lab):
    steps = grid("in", "n Integer", 2, 0, 4), formulas(("x", "8/[n]", "Integer")), step("bad", "Dummy")
    outcome = lab.run(lab.transformation(*steps, step_error_handling=error_hop("it", "bad"))).check()
    assert (rows(outcome, "it"), rows(outcome, "bad")) == ([(2, 4), (4, 2)], [(0,)])
    assert "field 'x', formula 8/[n]: division by zero" in lab.failure(*steps[:2])
    assert "must be a Boolean" in lab.failure(steps[0], formulas(("x", "[n]>1", "String")))


def test_a_choice_format_is_refused_before_the_run(lab):
    it = formulas(("x", 'MESSAGE("{0,choice,0#no|1#one}";[n])', "String"))
    assert lab.run(lab.transformation(grid("in", "n Integer", 1), it)).status is Status.UNSUPPORTED


def test_the_manual_lists_every_function():
    manual = (Path(__file__).parents[2] / "docs" / "formulas.md").read_text("utf-8")
    listed = manual.partition("## Functions")[2].partition("These are all")[0]
    assert set(re.findall(r"`(\w+)`", listed)) == set(filter(str.isupper, FUNCTIONS))
