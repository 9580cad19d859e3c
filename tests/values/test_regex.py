import random

import polars as pl
import pytest

from pykettle.values import BadValue, RowErrors, escapes, text
from pykettle.values.regex import java_regex, matches_each, quote


def column(*texts):
    return pl.Series(texts, dtype=pl.String)


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        (r"\w+\d\s", "a_1 ", "中1 "),
        (r"(?U)\w+", "中é", "-"),
        ("(?i)aé", "Aé", "AÉ"),
        ("(?iu)aé", "AÉ", "AE"),
        (".", "😀", "\r"),
        ("(?s).", "\n", "ab"),
        (r"[a-z&&[^aeiou]]+", "xyz", "xaz"),
        (r"[\w-.]+", "a-.", "a,"),
        (r"\Qa.\E+", "a..", "ab"),
        (r"\p{InCJKUnifiedIdeographs}\p{IsHan}\p{Punct}", "中文$", "中文。"),
        (r"(?<n>a|b)\k<n>\1", "bbb", "aba"),
        (r"a*+a|b", "b", "aa"),
        (r"(?=.*\d).{3}", "a1b", "abc"),
        ("(?x) a b # note", "ab", "a b"),
        (r"\uD83D\uDE00\x41\0102", "😀AB", "😀ab"),
    ],
)
def test_patterns_mean_what_they_do_in_java(pattern, matching, other):
    assert java_regex(pattern).matches(column(matching, other, None)).to_list() == [True, False, None]


@pytest.mark.parametrize(
    ("pattern", "replacement", "before", "after"),
    [
        (".*", "x", "ab", "xx"),
        ("b$", "x", "ab\r\n", "ax\r\n"),
        ("(?m)^", ">", "a\r\nb\n", ">a\r\n>b\n"),
        (r"\ba", "x", "中a a", "中a x"),
        ("(a)(b)?", r"$12\$$2", "a", "a2$"),
        ("(?<n>a)", "${n}${n}", "a", "aa"),
        (quote(r"\E."), "", r"a\E.b", "ab"),
    ],
)
def test_replacing(pattern, replacement, before, after):
    assert java_regex(pattern).replace(column(before), replacement).to_list() == [after]


def test_a_faulty_replacement_fails_only_where_it_is_used():
    with pytest.raises(RowErrors, match="names no group") as raised:
        java_regex("a").replace(column("b", "a"), "US$")
    assert list(raised.value.problems) == [1]


@pytest.mark.parametrize("pattern", ["(a", "a)", "[a", "*a", "a{2,1}", "a{", r"\y", "[b-a]", r"\p{Nope}", "(" * 5000])
def test_what_java_refuses_is_refused(pattern):
    with pytest.raises(BadValue, match="is no regular expression"):
        java_regex(pattern)


def test_limits():
    assert java_regex("(" * 40 + "a" + ")?+" * 40).matches(column("a")).to_list() == [True]
    for pattern in ("((a{100}){100}){100}", "(" * 20 + "a" + ")+" * 20):
        with pytest.raises(BadValue, match="more than 100000 elements"):
            java_regex(pattern)


def test_each_row_may_have_its_own_pattern():
    patterns = column(*(f"a{{{count}}}" for count in range(12)))
    assert matches_each(column(*["aa"] * 12), patterns).arg_true().to_list() == [2]


def test_v8_is_told_how_groups_are_renumbered():
    assert java_regex("(?>a)(?<n>b)").for_v8() == {
        "source": r"(?:(?:(?=((?:a)))\1)(b))",
        "flags": "v",
        "groups": [0, 2],
        "names": {"n": 1},
    }


def test_columns_and_single_texts_agree():
    pieces = [*"ab.^$*+?|é", "(a)", "(.*)", "[^a]", r"\b", r"\s", r"\Z", "(?i)", "(?m)", "{2}", "(?<!a)"]
    texts = ["", "a", "Ab", "aab\n", "a\r\nb", "é a", "a\u0301b"]
    chance = random.Random(5)
    for _ in range(150):
        try:
            pattern = java_regex("".join(chance.choices(pieces, k=chance.randint(1, 4))))
        except BadValue:
            continue
        assert pattern.matches(column(*texts)).to_list() == [bool(pattern.match(each)) for each in texts]
        assert pattern.replace(column(*texts), "<$0>").to_list() == [pattern.replace_in(each, "<$0>") for each in texts]
        assert pattern.split(column(*texts)).to_list() == [pattern.split_text(each, -1) for each in texts]


def test_positions_count_utf16_units():
    texts = column("a😀b", "中文b", "", None)
    assert text.length(texts).to_list() == [4, 3, 0, None]
    assert text.substring(texts, 1, 3).to_list() == ["😀", "文b", "", None]
    assert text.substring(texts, 2).to_list() == ["?b", "b", "", None]
    assert text.index_of(texts, "b").to_list() == [3, 2, -1, None]


def test_capitals_and_escapes():
    assert text.init_cap(column("o'NEIL a_b 1a éé", "ΟΔΟΣ")).to_list() == ["O'Neil A_b 1a Éé", "Οδοσ"]
    assert escapes.escape_xml(column("<é'😀")).to_list() == ["&lt;&#233;&apos;&#55357;&#56832;"]
    assert escapes.escape_html(column("<é'")).to_list() == ["&lt;&eacute;'"]
    assert escapes.unescape_xml(column("&amp;lt;&#x41;&eacute;&#55357;&#56832;& ;")).to_list() == ["&lt;A&eacute;😀& ;"]
