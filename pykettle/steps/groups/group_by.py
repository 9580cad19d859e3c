import polars as pl

from pykettle.engine import Settings, StreamStep, setting, step
from pykettle.steps.groups.aggregates import COUNTS, Aggregate, Function, gives_row_for_none
from pykettle.steps.groups.folds import average
from pykettle.steps.groups.grouper import ALL_NULLS_ARE_ZERO, MIN_NULL_IS_VALUED, Grouper, Groups, is_on, zeroed
from pykettle.steps.order.runs import PlaceInRun
from pykettle.values import Batch, Field, Layout, Type, mask_of
from pykettle.values.compare import Keys
from pykettle.values.sums import running_sums


class GroupField(Settings):
    name: str = setting("name", role="input_field", inject=("GROUP_FIELDNAME", "GROUPFIELD"))


@step("GroupBy")
class GroupBy(StreamStep):
    """Aggregates each run of rows with equal group fields, so its input should be sorted on those."""

    group: list[GroupField] = setting("group/field", inject="GROUP_FIELDS")
    aggregates: list[Aggregate] = setting("fields/field", inject="AGG_FIELDS")
    all_rows: bool = setting("all_rows", inject="PASS_ALL_ROWS")
    add_line_number: bool = setting("add_linenr", inject="GROUP_LINE_NUMBER_ENABLED")
    line_number_field: str = setting("linenr_fieldname", inject="GROUP_LINE_NUMBER_FIELDNAME")
    give_back_row: bool | None = setting("give_back_row", inject="ALLWAYS_PASS_A_ROW")

    ignores = ("directory", "prefix", "ignore_aggregate", "field_ignore")

    def layout(self, incoming: Layout) -> Layout:
        if not self.all_rows:
            return Layout().add(*(incoming[each.name] for each in self.group), *self._fields(incoming))
        line_number = Field(self.line_number_field, Type.INTEGER, length=10, precision=0)
        return incoming.add(*self._fields(incoming), *[line_number] * self._numbers_lines)

    @property
    def _numbers_lines(self) -> bool:
        return self.add_line_number and bool(self.line_number_field)

    def _fields(self, incoming: Layout) -> list[Field]:
        return [_beside_rows(each, incoming) if self.all_rows else each.field(incoming) for each in self.aggregates]

    def prepare(self, incoming: Layout) -> None:
        pairs = list(zip(self.aggregates, self._fields(incoming), strict=True))
        self._folds = [each.fold(incoming, field, is_on(self, MIN_NULL_IS_VALUED)) for each, field in pairs]
        self._keys = Keys(incoming, (each.name for each in self.group))
        self._grouper = Grouper(self._keys, self._folds, is_on(self, ALL_NULLS_ARE_ZERO))
        self._running = {
            len(incoming) + at: _RunningTotal(each, field, incoming)
            for at, (each, field) in enumerate(pairs)
            if each.function in (Function.CUM_SUM, Function.CUM_AVG)
        }
        self._lines = PlaceInRun()
        self._open_rows = self.spool()  # with all rows: those of the group that has not ended
        self._open_group = -1

    def consume(self, batch: Batch) -> None:
        self.attempt(self._pass_rows if self.all_rows else self._fold_rows, batch)

    def _fold_rows(self, batch: Batch) -> None:
        self._emit_groups(self._grouper.add(batch))

    def finish(self) -> None:
        if self.counters.read and self.all_rows:
            self._release(self._grouper.finish())
        elif self.counters.read:
            self._emit_groups(self._grouper.finish())
        elif not self.all_rows and gives_row_for_none(self.give_back_row, self.aggregates):
            self._emit_for_no_rows(self.input.layout)

    def _emit_groups(self, groups: Groups | None) -> None:
        if groups:
            self.emit(groups.last_rows.select(self._keys.positions).extended(self.outgoing, groups.results))

    def _emit_for_no_rows(self, incoming: Layout) -> None:
        layout = self.layout(incoming)
        columns = [pl.Series([None], dtype=field.dtype) for field in layout.fields[: len(self.group)]]
        for each, field in zip(self.aggregates, layout.fields[len(self.group) :], strict=True):
            counts = each.function in (Function.COUNT_ALL, Function.COUNT_DISTINCT)
            known = incoming.add(Field(each.subject)) if counts else incoming
            column = pl.Series([each.fold(known, field, False).default], dtype=field.dtype)
            columns.append(zeroed(column, field) if is_on(self, ALL_NULLS_ARE_ZERO) else column)
        self.emit(Batch.of(layout, columns, 1))

    def _pass_rows(self, batch: Batch) -> None:
        terms = {at: total.terms(batch) for at, total in self._running.items()}
        groups = self._grouper.add(batch)
        numbers = self._grouper.numbers
        columns = {len(batch.layout) + at: batch.constant(None, fold.field.type) for at, fold in enumerate(self._folds)}
        columns |= {at: total.over(terms[at], numbers) for at, total in self._running.items()}
        if self._numbers_lines:
            columns[len(self.outgoing) - 1] = self._lines.of(numbers != numbers.shift(fill_value=self._open_group)) + 1
        rows = batch.replaced(self.outgoing, columns)
        if groups:
            self._release(groups)
            ended = numbers.search_sorted(numbers[-1])
            self._emit_rows(rows.slice(0, ended), groups, numbers.head(ended) - max(self._open_group, 0))
            rows = rows.slice(ended)
        self._open_rows.append(rows)
        self._open_group = numbers[-1]

    def _release(self, groups: Groups | None) -> None:
        """The rows that were held belong to the first of these groups."""
        assert groups
        for rows in self._open_rows.drain():
            self._emit_rows(rows, groups, rows.constant(0, Type.INTEGER))

    def _emit_rows(self, rows: Batch, groups: Groups, which: pl.Series) -> None:
        results = enumerate(groups.results, len(self.incoming))
        self.emit(
            rows.replaced(self.outgoing, {at: its.gather(which) for at, its in results if at not in self._running})
        )


def _beside_rows(aggregate: Aggregate, incoming: Layout) -> Field:
    """With all rows, an aggregate takes only the mask of its subject, even if it is a count."""
    field = aggregate.field(incoming)
    is_running_average = aggregate.function is Function.CUM_AVG and field.type is Type.INTEGER
    if aggregate.function in COUNTS:
        field = field.with_(length=10)
    else:
        field = Field(field.name, Type.NUMBER if is_running_average else field.type)
    if aggregate.subject not in incoming:
        return field
    subject = incoming[aggregate.subject]
    if subject.mask is None and subject.type is not field.type:
        return field.with_(mask=mask_of(subject) if subject.type.is_numeric else "")
    # A new BigNumber has a decimal point in any locale.
    return field.with_(mask=subject.mask, decimal="." if field.type is Type.BIGNUMBER else "")


class _RunningTotal:
    def __init__(self, aggregate: Aggregate, field: Field, incoming: Layout) -> None:
        self._subject, self._field = incoming[aggregate.subject], field
        self._averaged = aggregate.function is Function.CUM_AVG
        self._type = Type.INTEGER if self._subject.type is Type.INTEGER else field.type
        self._last = pl.DataFrame(schema={"group": pl.Int64, "sum": self._type.dtype, "count": pl.Int64})

    def terms(self, batch: Batch) -> pl.Series:
        return batch.column(self._subject.name, self._type)

    def over(self, terms: pl.Series, groups: pl.Series) -> pl.Series:
        """A null leaves the total as it was."""
        rows = pl.DataFrame(
            {"group": groups, "sum": terms, "count": pl.repeat(1, len(terms), dtype=pl.Int64, eager=True)}
        )
        rows = pl.concat([self._last, rows])
        totals = rows.drop_nulls()
        totals = totals.with_columns(
            sum=running_sums(totals["sum"], totals["group"], self._type),
            count=running_sums(totals["count"], totals["group"], Type.INTEGER),
        )
        self._last = totals.tail(1)
        results = totals["sum"].cast(self._field.dtype)
        results = average(results, totals["count"], self._field.type) if self._averaged else results
        latest = (rows["sum"].is_not_null().cum_sum().cast(pl.Int64) - 1).tail(len(terms)).replace(-1, None)
        return results.gather(latest.set(totals["group"].gather(latest).ne_missing(groups), None))
