"""The ways in which the values of a group become one value."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from pykettle.steps.order.runs import run_starts
from pykettle.values import Batch, Field, Type, convert, is_null
from pykettle.values.compare import sort_key
from pykettle.values.sums import group_ends, group_sums

_GROUP, _VALUE = pl.col("group"), pl.col("value")
_STARTS_GROUP, _ENDS_GROUP = _GROUP.ne_missing(_GROUP.shift()), _GROUP.ne_missing(_GROUP.shift(-1))


@dataclass
class Fold:
    """Works on frames of terms, which have a rising column "group" and whatever `terms` gives."""

    subject: int  # the position of the field that it reads
    field: Field  # what it gives
    default: Any = None  # for a group with no terms

    def terms(self, batch: Batch) -> dict[str, pl.Series]:
        """Columns as long as the batch, one of them "value". May raise RowErrors."""
        raise NotImplementedError

    def reduce(self, terms: pl.DataFrame) -> pl.DataFrame:
        """Fewer terms that come to the same, even if more of the last group follow them."""
        raise NotImplementedError

    def results(self, reduced: pl.DataFrame) -> pl.DataFrame:
        """The columns "group" and "value", with at most one row for a group."""
        return reduced

    def _is_null(self, batch: Batch) -> pl.Series:
        return is_null(batch.column(self.subject), batch.layout[self.subject])


def _per_group(terms: pl.DataFrame, *values: pl.Expr) -> pl.DataFrame:
    return terms.group_by("group", maintain_order=True).agg(*values)


def _summed(terms: pl.DataFrame, **types: Type) -> pl.DataFrame:
    groups = terms["group"]
    sums = {name: group_sums(terms[name], groups, type) for name, type in types.items()}
    return pl.DataFrame({"group": groups.filter(group_ends(groups)), **sums})


@dataclass
class Count(Fold):
    nulls_too: bool = False

    def terms(self, batch: Batch) -> dict[str, pl.Series]:
        return {"value": batch.constant(1, Type.INTEGER) if self.nulls_too else (~self._is_null(batch)).cast(pl.Int64)}

    def reduce(self, terms: pl.DataFrame) -> pl.DataFrame:
        return _summed(terms, value=Type.INTEGER)

    def results(self, reduced: pl.DataFrame) -> pl.DataFrame:
        return reduced.with_columns(value=convert(reduced["value"], Field("", Type.INTEGER), self.field.type))


class CountDistinct(Fold):
    def terms(self, batch: Batch) -> dict[str, pl.Series]:
        subject = batch.layout[self.subject]
        return {"value": sort_key(batch.column(self.subject), Field(subject.name, subject.type))}

    def reduce(self, terms: pl.DataFrame) -> pl.DataFrame:
        return terms.drop_nulls().unique(maintain_order=True)

    def results(self, reduced: pl.DataFrame) -> pl.DataFrame:
        return _per_group(reduced, _VALUE.len().cast(pl.Int64))


@dataclass
class Sum(Fold):
    averaged: bool = False

    def terms(self, batch: Batch) -> dict[str, pl.Series]:
        return {"value": batch.column(self.subject, self.field.type), "count": batch.constant(1, Type.INTEGER)}

    def reduce(self, terms: pl.DataFrame) -> pl.DataFrame:
        return _summed(terms.filter(terms["value"].is_not_null()), value=self.field.type, count=Type.INTEGER)

    def results(self, reduced: pl.DataFrame) -> pl.DataFrame:
        if not self.averaged:
            return reduced
        return reduced.with_columns(value=average(reduced["value"], reduced["count"], self.field.type))


def average(sums: pl.Series, counts: pl.Series, type: Type) -> pl.Series:
    from pykettle.values.arithmetic import divide

    return divide(sums, counts.cast(type.dtype), type)


@dataclass
class Pick(Fold):
    """The first or the last value. If all are to be skipped, the first of them."""

    last: bool = False
    skips_null: bool = False
    skips_empty: bool = False

    def terms(self, batch: Batch) -> dict[str, pl.Series]:
        values = _as_type(batch, self.subject, self.field.type)
        skipped = self._is_null(batch) if self.skips_empty else values.is_null() & self.skips_null
        return {"value": values, "skipped": skipped}

    def reduce(self, terms: pl.DataFrame) -> pl.DataFrame:
        terms = terms.filter(_STARTS_GROUP | ~pl.col("skipped"))
        if self.last:
            return terms.filter(_ENDS_GROUP)
        return terms.filter(~(pl.col("skipped") & _VALUE.is_null()) | _ENDS_GROUP).filter(_STARTS_GROUP)


@dataclass
class Extreme(Fold):
    """The first of the least values, or of the greatest. Null and empty text are less than all else."""

    greatest: bool = False
    skips_null: bool = False
    skips_empty: bool = False

    def terms(self, batch: Batch) -> dict[str, pl.Series]:
        key = sort_key(batch.column(self.subject), batch.layout[self.subject])
        return {"value": _as_type(batch, self.subject, self.field.type), "key": key}

    def reduce(self, terms: pl.DataFrame) -> pl.DataFrame:
        key = pl.col("key")
        terms = terms.drop_nulls("value") if self.skips_null else terms
        best = key.max() if self.greatest else key.min()
        if not (self.greatest or self.skips_empty) and terms["key"].has_nulls():
            best = pl.when(~key.has_nulls()).then(best)
        bests = _per_group(terms, best)["key"].gather(terms["group"].rle_id())
        terms = terms.filter(terms["key"].eq_missing(bests))
        return terms.filter(run_starts(terms["group"].to_frame()))


def _as_type(batch: Batch, at: int, type: Type) -> pl.Series:
    """Text that stays text is not trimmed."""
    return batch.column(at, None if batch.layout[at].type is type else type)


@dataclass
class Concatenation(Fold):
    """No separator comes before there is some text."""

    separator: str = ", "

    def terms(self, batch: Batch) -> dict[str, pl.Series]:
        return {"value": batch.text(self.subject)}

    def reduce(self, terms: pl.DataFrame) -> pl.DataFrame:
        terms = terms.drop_nulls()
        return self._joined(terms, begins=terms["value"] != "")

    def _joined(self, terms: pl.DataFrame, begins: pl.Series) -> pl.DataFrame:
        if not begins.all():
            terms = terms.filter(pl.when(begins).then(_GROUP).forward_fill() == _GROUP)
        return _per_group(terms, _VALUE).with_columns(_VALUE.list.join(self.separator))


class ConcatenationWithNulls(Concatenation):
    """Once there is a value, a null is written as Java writes it."""

    def reduce(self, terms: pl.DataFrame) -> pl.DataFrame:
        return self._joined(terms.with_columns(_VALUE.fill_null("null")), begins=terms["value"].is_not_null())

    def results(self, reduced: pl.DataFrame) -> pl.DataFrame:
        return reduced.with_columns(value=convert(reduced["value"], Field(self.field.name), self.field.type))


@dataclass
class Percentile(Fold):
    percent: float = 50
    nearest_rank: bool = False

    def terms(self, batch: Batch) -> dict[str, pl.Series]:
        return {"value": batch.column(self.subject, Type.NUMBER)}

    def reduce(self, terms: pl.DataFrame) -> pl.DataFrame:
        return terms.drop_nulls()

    def results(self, reduced: pl.DataFrame) -> pl.DataFrame:
        values = reduced.sort("group", "value")["value"]
        groups = _per_group(reduced, _VALUE.len().cast(pl.Int64).alias("size"))
        size = groups["size"]

        def at(rank: pl.Series) -> pl.Series:
            return values.gather(size.cum_sum() - size + rank.cast(pl.Int64).clip(1, size) - 1)

        if self.nearest_rank:
            return groups.with_columns(value=at((size * (self.percent / 100)).ceil()))
        # Polars would divide by a constant by multiplying, which rounds differently.
        rank = (size + 1) * self.percent / pl.repeat(100.0, len(size), eager=True).rechunk()
        lower, upper = at(rank.floor()), at(rank.floor() + 1)
        between = lower + (rank - rank.floor()) * (upper - lower)
        return groups.with_columns(value=between.zip_with((rank >= 1) & (rank < size), lower))


@dataclass
class Deviation(Fold):
    """Welford's method. Each step rounds the one before, so only a loop gives Kettle's last digits."""

    of_sample: bool = False

    def terms(self, batch: Batch) -> dict[str, pl.Series]:
        means = batch.column(self.subject, Type.NUMBER)
        return {"value": means - means, "mean": means, "count": batch.constant(1, Type.INTEGER)}

    def reduce(self, terms: pl.DataFrame) -> pl.DataFrame:
        terms = terms.drop_nulls()
        groups = _per_group(terms, pl.exclude("group").first(), pl.len())
        means, start, reduced = terms["mean"].to_list(), 0, []
        for group, squares, mean, count, size in groups.select("group", "value", "mean", "count", "len").iter_rows():
            for value in means[start + 1 : start + size]:
                count += 1
                delta = value - mean
                mean += delta / count
                squares += delta * (value - mean)
            start += size
            reduced.append((group, squares, mean, count))
        return pl.DataFrame(reduced, schema=terms.select("group", "value", "mean", "count").schema, orient="row")

    def results(self, reduced: pl.DataFrame) -> pl.DataFrame:
        return reduced.with_columns((_VALUE / (pl.col("count") - int(self.of_sample))).sqrt())


class Nothing(Fold):
    def terms(self, batch: Batch) -> dict[str, pl.Series]:
        return {"value": batch.constant(None, self.field.type)}

    def reduce(self, terms: pl.DataFrame) -> pl.DataFrame:
        return terms.clear()
