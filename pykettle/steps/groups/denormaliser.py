import polars as pl

from pykettle.engine import Settings, StreamStep, setting, step
from pykettle.errors import KettleError
from pykettle.steps.condition import compatible_text
from pykettle.steps.field_spec import FieldSpec
from pykettle.steps.groups import folds
from pykettle.steps.groups.grouper import ALL_NULLS_ARE_ZERO, MIN_NULL_IS_VALUED, Grouper, Groups, is_on
from pykettle.values import Batch, Field, Layout, Type, convert_value
from pykettle.values.compare import Keys, equal


class GroupField(Settings):
    name: str = setting("name", role="input_field")


class Target(FieldSpec):
    source: str = setting("field_name", role="input_field", inject="NAME")
    key_value: str = setting("key_value", variables=True, inject="KEY_VALUE")
    name: str = setting("target_name", inject="TARGET_NAME")
    type: Type = setting("target_type", inject="TARGET_TYPE")
    format: str = setting("target_format", inject="TARGET_FORMAT")
    length: int = setting("target_length", default=-1, inject="TARGET_LENGTH")
    precision: int = setting("target_precision", default=-1, inject="TARGET_PRECISION")
    currency: str = setting("target_currency_symbol", inject="TARGET_CURRENCY")
    decimal: str = setting("target_decimal_symbol", inject="TARGET_DECIMAL")
    grouping: str = setting("target_grouping_symbol", inject="TARGET_GROUP")
    null_if: str = setting("target_null_string")
    aggregation: str = setting("target_aggregation_type", inject="TARGET_AGGREGATION")

    def fold(self, source: Field, min_null_is_valued: bool) -> folds.Fold:
        """It reads the one field that `values` gives."""
        at, field = 0, self.field()
        match self.aggregation.strip().lower():
            case "sum" | "average" as function:
                if field.type.is_numeric:
                    return folds.Sum(at, field, averaged=function == "average")
                if function == "average":
                    return folds.Nothing(at, field)
                if field.type is Type.STRING:
                    return folds.Concatenation(at, field, separator="")
                if field.type is Type.BOOLEAN:
                    return folds.Extreme(at, field, greatest=True)
            case "min" | "minimum":
                if min_null_is_valued and not source.descending:
                    return folds.Nothing(at, field)  # the least so far starts as null, and nothing is less
                return folds.Extreme(at, field, greatest=source.descending, skips_null=True)
            case "max" | "maximum":
                return folds.Nothing(at, field) if source.descending else folds.Extreme(at, field, greatest=True)
            case "count_all" | "number of values":
                return folds.Count(at, field, convert_value(0, Field("", Type.INTEGER), field.type), nulls_too=True)
            case "concat_comma" | "concatenate strings separated by ,":
                return folds.ConcatenationWithNulls(at, field, separator=",")
        return folds.Pick(at, field, last=True)

    def values(self, batch: Batch) -> Batch:
        """Its source, with null for `null_if`. A date is read with the target's format."""
        field, column = batch.layout[self.source].converted, batch.column(self.source)
        if self.null_if:
            text = Field("", case_insensitive=True)
            column = column.set(equal(batch.text(self.source), text, pl.Series([self.null_if]), text), None)
        if self.type.is_date and self.format and field.type is Type.STRING:
            field = field.with_(mask=self.format, lenient_date=False, locale="", zone="")
        return Batch.of(Layout([field]), [column])


@step("Denormaliser")
class Denormaliser(StreamStep):
    """Turns each run of rows with equal group fields into one row, with a field for each value of a key."""

    key_field: str = setting("key_field", role="input_field")
    group: list[GroupField] = setting("group/field")
    targets: list[Target] = setting("fields/field", inject="FIELDS")

    def _kept(self, incoming: Layout) -> list[int]:
        key, sources = incoming.index(self.key_field), {incoming.index(each.source) for each in self.targets}
        if key in sources:
            raise KettleError(f"the key field {self.key_field!r} cannot also be a value field")
        return [at for at in range(len(incoming)) if at != key and at not in sources]

    def layout(self, incoming: Layout) -> Layout:
        return Layout(incoming[at] for at in self._kept(incoming)).add(*(each.field() for each in self.targets))

    def prepare(self, incoming: Layout) -> None:
        null_is_valued = is_on(self, MIN_NULL_IS_VALUED)
        its_folds = [each.fold(incoming[each.source], null_is_valued) for each in self.targets]
        keys = Keys(incoming, (each.name for each in self.group))
        self._grouper = Grouper(keys, its_folds, is_on(self, ALL_NULLS_ARE_ZERO))

    def consume(self, batch: Batch) -> None:
        keys = compatible_text(batch.column(self.key_field), batch.layout[self.key_field].converted)
        shares = []
        for target in self.targets:
            rows = (keys == target.key_value).arg_true().head(batch.size if target.key_value else 0)
            shares.append((rows, target.values(batch.select([batch.layout.index(target.source)]).take(rows))))
        self._emit_groups(self._grouper.add(batch, shares))

    def finish(self) -> None:
        if self.counters.read:
            self._emit_groups(self._grouper.finish())

    def _emit_groups(self, groups: Groups | None) -> None:
        if groups:
            self.emit(groups.last_rows.select(self._kept(self.incoming)).extended(self.outgoing, groups.results))
