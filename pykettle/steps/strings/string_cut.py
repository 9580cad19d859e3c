import polars as pl

from pykettle.engine import setting, step
from pykettle.steps.strings.rewriting import Rewrite, RewritingStep
from pykettle.values import Batch
from pykettle.values.columns import only
from pykettle.values.text import length, substring


class Cut(Rewrite):
    start: int = setting("cut_from", variables=True, inject="CUT_FROM")
    end: int = setting("cut_to", variables=True, inject="CUT_TO")

    def rewrite(self, texts: pl.Series, batch: Batch) -> pl.Series:
        size = length(texts)
        return self._cut(texts, size).zip_with((size > 0).fill_null(False), texts)

    def _cut(self, texts: pl.Series, size: pl.Series) -> pl.Series:
        start, end = self.start, self.end
        if start >= 0 and end >= 0:
            return only(substring(texts, start, end) if end else texts, (size >= start) & (end >= start))
        if start <= 0 and end < 0:
            return only(substring(texts, size + end, size + start), (size >= -start) & (start >= end))
        return texts


@step("StringCut")
class StringCut(RewritingStep):
    """Cuts text by position. Negative positions count back from the end: 0 to -2 is the last two characters."""

    error_code = "StringCut001"

    lines: list[Cut] = setting("fields/field", inject="FIELDS")
