"""The phonetic codes of Apache Commons Codec, which Kettle uses."""

import itertools
import re
import string

from pykettle.values.problems import BadValue

_SOUNDEX = dict(zip(string.ascii_uppercase, "01230120022455012623010202", strict=True))
_REFINED_SOUNDEX = dict(zip(string.ascii_uppercase, "01360240043788015936020505", strict=True))
_LONGEST_METAPHONE = 4

# At each letter, the first pattern that matches gives its sound. A letter that none matches is silent.
_METAPHONE_RULES = [
    (r"(?P<doubled>[^C])(?<=(?P=doubled){2})", ""),
    (r"^[AEIOU]|[FJLMNR]", None),  # as it is written
    (r"(?<=M)B\Z|(?<=S)C(?=[EIY])|(?<=C)K|(?<=[CSPTG])H|T(?=CH)", ""),
    (r"G(?=H(?![AEIOU]))|(?<!^)G(?=N)", ""),
    (r"(?<=S)C(?=H)|^C(?=H[AEIOU])", "K"),
    (r"C(?=IA|H)|S(?=H|I[OA])|T(?=I[OA])", "X"),
    (r"C(?=[EIY])|[SZ]", "S"),
    (r"DG[EIY]|(?<!G)G(?=[EIY])", "J"),
    (r"[CGKQ]", "K"),
    (r"T(?=H)", "0"),
    (r"[DT]", "T"),
    (r"P(?=H)|V", "F"),
    (r"[BP]|[HWY](?=[AEIOU])", None),
    (r"X", "KS"),
]
_METAPHONE = re.compile("|".join(f"(?P<rule{at}>{rule})" for at, (rule, _) in enumerate(_METAPHONE_RULES)))


def soundex(text: str) -> str:
    if not (letters := _letters(text)):
        return ""
    sounded = letters[0] + re.sub("[HW]", "", letters[1:])
    digits = [digit for digit, _ in itertools.groupby(_digits(sounded, _SOUNDEX))]
    return (letters[0] + "".join(digits[1:]).replace("0", "") + "000")[:4]


def refined_soundex(text: str) -> str:
    letters = _letters(text)
    return letters[:1] + "".join(digit for digit, _ in itertools.groupby(_digits(letters, _REFINED_SOUNDEX)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).upper()


def _digits(letters: str, codes: dict[str, str]) -> list[str]:
    if unknown := [letter for letter in letters if letter not in codes]:
        raise BadValue(f"Soundex knows only the letters A to Z, and {letters!r} has {unknown[0]!r}")
    return [codes[letter] for letter in letters]


def metaphone(text: str) -> str:
    if len(text) == 1:
        return text.upper()
    word = re.sub(r"^(?:[KGP](?=N)|A(?=E)|W(?=R))|(?<=^W)H", "", re.sub("^X", "S", text.upper()), count=1)
    code = ""
    for match in _METAPHONE.finditer(word):
        sound = _METAPHONE_RULES[int(str(match.lastgroup).removeprefix("rule"))][1]
        code += match[0] if sound is None else sound
    return code[:_LONGEST_METAPHONE]


def double_metaphone(text: str) -> str | None:
    """The primary code; None for blank text."""
    from doublemetaphone import doublemetaphone

    word = text.strip().upper().replace("Ç", "S").replace("Ñ", "N")  # the library knows only ASCII
    return doublemetaphone(word)[0][:_LONGEST_METAPHONE] if word else None
