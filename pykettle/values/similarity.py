"""How alike two texts are, by Kettle's measures. Each measures one text against many candidates at once."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import numpy.typing as npt
from rapidfuzz.distance import OSA, Levenshtein
from rapidfuzz.process import cdist

Scores = npt.NDArray[Any]
Measure = Callable[[Sequence[str]], Callable[[str], Scores]]  # takes the candidates, and then a text
_WORD_BITS = 62


def _units(text: str) -> str:
    """Java counts an emoji as two characters."""
    return text if text.isascii() else "".join(map(chr, memoryview(text.encode("utf-16-le")).cast("H")))


class _Edits:
    def __init__(self, scorer: Any, prepare: Callable[[str], str], candidates: Sequence[str]) -> None:
        self._scorer, self._prepare = scorer, prepare
        self._candidates = [_units(prepare(each)) for each in candidates]

    def __call__(self, text: str) -> Scores:
        return cdist([_units(self._prepare(text))], self._candidates, scorer=self._scorer, dtype=np.int64)[0]


class _Jaro:
    """SecondString's, which differs from the textbook's: it ignores case, and looks further for a character."""

    def __init__(self, candidates: Sequence[str], prefix_weight: float = 0) -> None:
        texts = [_units(each.lower()) for each in candidates]
        self._prefix_weight = prefix_weight
        self._count = len(texts)
        # Candidates of like length go together, so that a long one does not make all of them as long.
        classes = defaultdict(list)
        for at, text in enumerate(texts):
            classes[max(len(text), 31).bit_length()].append(at)
        self._classes = [(places, _Letters([texts[at] for at in places])) for places in classes.values()]

    def __call__(self, text: str) -> Scores:
        ours, scores = _Letters([_units(text.lower())]), np.zeros(self._count)
        for places, theirs in self._classes:
            scores[places] = self._scores(ours, theirs)
        return scores

    def _scores(self, ours: "_Letters", theirs: "_Letters") -> Scores:
        reach = np.minimum(ours.lengths, theirs.lengths) // 2 + 1
        our_common, their_common = ours.found_in(theirs, reach), theirs.found_in(ours, reach)
        common = our_common.sum(axis=1)
        our_letters = np.broadcast_to(ours.codes, our_common.shape)[our_common]
        misplaced = our_letters != theirs.codes[their_common]
        swaps = np.bincount(np.repeat(np.arange(len(common)), common)[misplaced], minlength=len(common)) // 2
        with np.errstate(all="ignore"):
            scores = np.nan_to_num((common / theirs.lengths + common / ours.lengths + (common - swaps) / common) / 3)
        width = min(4, ours.codes.shape[1], theirs.codes.shape[1])
        prefix = (theirs.codes[:, :width] == ours.codes[:, :width]).cumprod(axis=1).sum(axis=1)
        return scores + prefix * self._prefix_weight * (1 - scores)


class _Letters:
    """Texts as rows of character codes, filled up with -1."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.lengths = np.array([len(text) for text in texts])
        self.codes = np.full((len(texts), self.lengths.max()), -1, np.int32)
        self.codes[np.arange(self.codes.shape[1]) < self.lengths[:, None]] = list(map(ord, "".join(texts)))
        self._bits: Any = np.int64 if self.codes.shape[1] < _WORD_BITS else object
        self._weights = np.array([1 << at for at in range(self.codes.shape[1])], self._bits)
        self._places: dict[int, Scores] = {}

    def _places_of(self, codes: Scores) -> Scores:
        """As bits, where each text has this one character, or where the one text has each of these."""
        if len(codes) > 1:
            table = np.zeros(2**16 + 1, self._bits)
            np.add.at(table, self.codes[0], self._weights)
            return table[codes]
        if (code := int(codes[0])) not in self._places:
            self._places[code] = (self.codes == code).astype(self._bits) @ self._weights
        return self._places[code]

    def found_in(self, other: "_Letters", reach: Scores) -> Scores:
        """Which characters have a twin near their own place in the other text. Each twin serves once."""
        width = self.codes.shape[1]
        below = np.append(other._weights, 1 << len(other._weights)) - 1
        found, free = np.zeros((len(reach), width), bool), np.full(len(reach), -1, other._bits)
        for at in range(width):
            near = below.take(at + reach + 1, mode="clip") - below.take(at - reach, mode="clip")
            twins = other._places_of(self.codes[:, at]) & near & free
            free ^= twins & -twins
            found[:, at] = twins != 0
        return found


class _Pairs:
    """The share of pairs of neighbouring letters that two texts have in common."""

    def __init__(self, candidates: Sequence[str]) -> None:
        pairs = [self._pairs(each) for each in candidates]
        self._sizes = np.array([len(each) for each in pairs])
        self._is_empty = np.array([not each for each in candidates])
        holders = defaultdict(list)
        for at, its_pairs in enumerate(pairs):
            for pair in its_pairs:
                holders[pair].append(at)
        self._holders = {pair: np.array(places) for pair, places in holders.items()}

    @staticmethod
    def _pairs(text: str) -> list[tuple[str, int]]:
        """Each with how often it came before."""
        words = re.split(r"\s", _units(text.upper()), flags=re.ASCII)
        counts = Counter(word[at : at + 2] for word in words for at in range(len(word) - 1))
        return [(pair, number) for pair, count in counts.items() for number in range(count)]

    def __call__(self, text: str) -> Scores:
        pairs, shared = self._pairs(text), np.zeros(len(self._sizes))
        for pair in self._holders.keys() & pairs:
            shared[self._holders[pair]] += 2
        with np.errstate(all="ignore"):
            return np.where(self._is_empty & (not text), 1.0, shared / (self._sizes + len(pairs)))


LEVENSHTEIN: Measure = partial(_Edits, Levenshtein.distance, str)
DAMERAU_LEVENSHTEIN: Measure = partial(_Edits, OSA.distance, str)
NEEDLEMAN_WUNSCH: Measure = partial(_Edits, Levenshtein.distance, str.lower)  # without its minus sign
JARO: Measure = _Jaro
JARO_WINKLER: Measure = partial(_Jaro, prefix_weight=0.1)
PAIR_SIMILARITY: Measure = _Pairs
