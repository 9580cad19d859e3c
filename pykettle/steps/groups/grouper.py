"""Folds each run of a stream into one row, holding no more of an unfinished run than its folds need."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from pykettle.engine import Step
from pykettle.errors import KettleError
from pykettle.steps.groups.folds import Fold
from pykettle.steps.order.runs import Runs
from pykettle.values import Batch, Field, Type
from pykettle.values.compare import Keys
from pykettle.values.sums import group_ends

ALL_NULLS_ARE_ZERO = "KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO"
MIN_NULL_IS_VALUED = "KETTLE_AGGREGATION_MIN_NULL_IS_VALUED"
_ZEROS = {Type.INTEGER: 0, Type.NUMBER: 0.0, Type.BIGNUMBER: "0", Type.STRING: ""}


def is_on(step: Step, variable: str) -> bool:
    return step.variables.get(variable, "").upper() in ("Y", "YES", "TRUE", "1")


class Groups(NamedTuple):
    """Groups that have ended."""

    last_rows: Batch
    results: list[pl.Series]


class Grouper:
    def __init__(self, keys: Keys, folds: Sequence[Fold], nulls_are_zero: bool) -> None:
        self._runs = Runs(keys)
        self._accumulators = [_Accumulator(fold) for fold in folds]
        self._nulls_are_zero = nulls_are_zero
        self._last_row: Batch | None = None
        self._ended = 0
        self.numbers = pl.Series(dtype=pl.Int64)  # the group of each row of the latest batch

    def add(self, batch: Batch, shares: Sequence[tuple[pl.Series | None, Batch]] = ()) -> Groups | None:
        """Raises RowErrors before anything has changed.

        If the folds are not to see the whole batch, `shares` has for each the positions of its rows, and the rows.
        """
        seen = list(zip(self._accumulators, shares or [(None, batch)] * len(self._accumulators), strict=True))
        terms = [pl.DataFrame(each.fold.terms(rows)) for each, (_, rows) in seen]
        self.numbers = numbers = self._runs.numbers(batch)
        for its_terms, (each, (positions, _)) in zip(terms, seen, strict=True):
            each.add(its_terms.with_columns(group=numbers if positions is None else numbers.gather(positions)))
        before, self._last_row = self._last_row, batch.slice(-1)
        if numbers[-1] == self._ended:
            return None
        last_rows = batch.take(group_ends(numbers).arg_true()[:-1])
        if before and numbers[0] > self._ended:
            last_rows = Batch.concat([before, last_rows])
        return self._end(last_rows)

    def finish(self) -> Groups | None:
        return self._end(self._last_row) if self._last_row else None

    def _end(self, last_rows: Batch) -> Groups:
        first, self._ended = self._ended, self._ended + last_rows.size
        results = [each.results(first, self._ended) for each in self._accumulators]
        if self._nulls_are_zero:
            results = [zeroed(its, each.fold.field) for its, each in zip(results, self._accumulators, strict=True)]
        return Groups(last_rows, results)


def zeroed(results: pl.Series, field: Field) -> pl.Series:
    if results.has_nulls() and field.type not in _ZEROS:
        raise KettleError(f"{ALL_NULLS_ARE_ZERO} is set, but field {field.name!r}, a {field.type.value}, has no zero")
    return results.fill_null(_ZEROS[field.type]) if results.has_nulls() else results


class _Accumulator:
    def __init__(self, fold: Fold) -> None:
        self.fold = fold
        self._terms: list[pl.DataFrame] = []
        self._reduced_bytes = self._new_bytes = 0.0

    def add(self, terms: pl.DataFrame) -> None:
        self._terms.append(terms)
        self._new_bytes += terms.estimated_size()
        # Some terms, such as those of a median, do not shrink. Waiting until they double keeps the time linear.
        if len(self._terms) > 2 and self._new_bytes > self._reduced_bytes:
            self._hold(self._reduced())

    def results(self, first: int, end: int) -> pl.Series:
        """Those of the groups from `first` to before `end`, whose terms it then forgets."""
        reduced = self._reduced()
        ended = reduced["group"].search_sorted(end)
        self._hold(reduced.slice(ended))
        found = self.fold.results(reduced.head(ended))
        if found.height == end - first:
            return found["value"]
        defaults = pl.Series([self.fold.default], dtype=self.fold.field.dtype)
        places = pl.repeat(found.height, end - first, dtype=pl.Int64, eager=True)
        places.scatter(found["group"] - first, pl.int_range(found.height, eager=True))
        return pl.concat([found["value"], defaults]).gather(places)

    def _reduced(self) -> pl.DataFrame:
        terms = pl.concat(self._terms, how="diagonal", rechunk=True)
        return self.fold.reduce(terms.with_columns(terms["group"].set_sorted()))

    def _hold(self, reduced: pl.DataFrame) -> None:
        self._terms, self._reduced_bytes, self._new_bytes = [reduced], reduced.estimated_size(), 0
