from contextlib import suppress
from typing import Any, Literal

import numpy as np
import polars as pl

from pykettle.engine import MapStep, Settings, setting, step
from pykettle.errors import KettleError
from pykettle.steps.joins.key_index import KeyIndex
from pykettle.steps.joins.pairing import null_rows, rows_or_nulls
from pykettle.values import Batch, Field, Layout, Type, map_distinct, phonetics, similarity
from pykettle.values.text import lower

_DISTANCES = {
    "levenshtein": similarity.LEVENSHTEIN,
    "dameraulevenshtein": similarity.DAMERAU_LEVENSHTEIN,
    "needlemanwunsch": similarity.NEEDLEMAN_WUNSCH,
}
_SIMILARITIES = {
    "jaro": similarity.JARO,
    "jarowinkler": similarity.JARO_WINKLER,
    "pairsimilarity": similarity.PAIR_SIMILARITY,
}
_SOUNDS = {
    "metaphone": phonetics.metaphone,
    "doublemataphone": phonetics.double_metaphone,
    "soundex": phonetics.soundex,
    "refinedsoundex": phonetics.refined_soundex,
}


class FuzzyValue(Settings):
    field: str = setting("name")
    rename: str = setting("rename")


@step("FuzzyMatch")
class FuzzyMatch(MapStep):
    """Finds the text of another stream that is most like a field's, or all that are like enough.

    Of equally close texts the first counts; of those that sound the same, the last. The other stream stays in memory.
    """

    lookup_step: str = setting("from", role="info_step")
    lookup_field: str = setting("lookupfield", variables=True)
    field: str = setting("mainstreamfield", variables=True, role="input_field")
    algorithm: Literal[
        "levenshtein", "dameraulevenshtein", "needlemanwunsch", "jaro", "jarowinkler", "pairsimilarity",
        "metaphone", "doublemataphone", "soundex", "refinedsoundex",
    ] = setting("algorithm")  # fmt: skip
    case_sensitive: bool = setting("caseSensitive")
    closest: bool = setting("closervalue")
    minimum: str = setting("minimalValue", variables=True)
    maximum: str = setting("maximalValue", variables=True)
    separator: str = setting("separator", variables=True)
    match_field: str = setting("outputmatchfield", variables=True)
    measure_field: str = setting("outputvaluefield", variables=True)
    values: list[FuzzyValue] = setting("lookup/value")

    error_code = "FuzzyMatch001"
    _has_rows = True  # with no lookup rows, the values are Strings

    @property
    def _returned(self) -> list[FuzzyValue]:
        return self.values if self.closest or self.algorithm in _SOUNDS else []

    @property
    def _measure_fields(self) -> list[Field]:
        if not (self.measure_field and self.closest):
            return []
        if self.algorithm in ("levenshtein", "dameraulevenshtein"):
            return [Field(self.measure_field, Type.INTEGER, 10, 0)]
        return [Field(self.measure_field, Type.NUMBER if self.algorithm in _SIMILARITIES else Type.STRING)]

    def layout(self, incoming: Layout) -> Layout:
        lookup = self.stream(self.lookup_step).declared_layout if self._has_rows else None
        values = (
            (lookup()[each.field].converted if lookup else Field("")).with_(name=each.rename or each.field)
            for each in self._returned
        )
        return incoming.add(Field(self.match_field), *self._measure_fields, *values)

    def open(self) -> None:
        if not (self.lookup_step and self.lookup_field and self.field and self.match_field):
            raise KettleError("it needs a lookup step, a lookup field, a main stream field and a match field")

    def process(self) -> None:
        lookup = self.stream(self.lookup_step)
        self._has_rows = lookup.peek() is not None
        if self._has_rows:
            rows = lookup.read_all()
            self._candidates = _untrimmed(rows, self.lookup_field).fill_null("")
            self._values = rows.select([rows.layout.index(each.field) for each in self._returned]).converted()
        super().process()

    def prepare(self, incoming: Layout) -> None:
        if not self._has_rows:
            return
        if self.algorithm in _SOUNDS:
            self._index = KeyIndex(self._sounds(self._candidates).to_frame("code"))
            return
        is_distance = self.algorithm in _DISTANCES
        self._measure = (_DISTANCES | _SIMILARITIES)[self.algorithm](self._folded(self._candidates).to_list())
        read, most = (int, 5) if is_distance else (float, 1)
        self._bounds = _number(self.minimum, read, 0), _number(self.maximum, read, most)

    def _folded(self, texts: pl.Series) -> pl.Series:
        return lower(texts) if self.algorithm in _DISTANCES and not self.case_sensitive else texts

    def _sounds(self, texts: pl.Series) -> pl.Series:
        return map_distinct(texts, _SOUNDS[self.algorithm], pl.String(), self.field)

    def apply(self, batch: Batch) -> Batch:
        if not self._has_rows:
            return batch.extended(
                self.outgoing, null_rows(Layout(self.outgoing.fields[len(batch.layout) :]), batch.size).frame
            )
        texts = self._folded(batch.text(self.field)) if self.algorithm in _DISTANCES else _untrimmed(batch, self.field)
        if self.algorithm in _SOUNDS:
            measures = self._sounds(texts)
            rows = self._index.find(measures.to_frame("code")).set(measures.is_null(), None)
            measures = measures.set(rows.is_null(), None)
        elif self.closest:
            best = map_distinct(texts, self._closest, pl.Struct({"row": pl.Int64, "score": pl.Float64}))
            rows, measures = best.struct.unnest()
            measures = measures.cast(pl.Int64) if self.algorithm in _DISTANCES else measures
        else:
            return batch.extended(self.outgoing, [map_distinct(texts, self._all_within_bounds, pl.String())])
        measured = (measures.cast(field.dtype) for field in self._measure_fields)
        return batch.extended(
            self.outgoing, [self._candidates.gather(rows), *measured, *rows_or_nulls(self._values, rows).frame]
        )

    def _scores(self, text: str) -> tuple[similarity.Scores, similarity.Scores]:
        """The candidates within the bounds, and their scores."""
        self.stop.check()
        scores = self._measure(text)
        rows = np.flatnonzero((self._bounds[0] <= scores) & (scores <= self._bounds[1]))
        return rows, scores[rows]

    def _closest(self, text: str) -> dict[str, float] | None:
        rows, scores = self._scores(text)
        if not len(rows):
            return None
        best = scores.argmin() if self.algorithm in _DISTANCES else scores.argmax()
        if self.algorithm in _SIMILARITIES and scores[best] == 0:  # only for the same text, which must be empty
            same = (self._candidates == text).arg_true()
            return {"row": same[-1], "score": 0.0} if len(same) else None
        return {"row": int(rows[best]), "score": float(scores[best])}

    def _all_within_bounds(self, text: str) -> str | None:
        rows, _ = self._scores(text)
        return self.separator.join(self._candidates.gather(rows)) if len(rows) else None


def _untrimmed(batch: Batch, name: str) -> pl.Series:
    return batch.column(name) if batch.layout[name].type is Type.STRING else batch.text(name)


def _number(text: str, read: Any, default: float) -> float:
    with suppress(ValueError):
        return read(text)
    return default
