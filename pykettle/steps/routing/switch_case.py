from collections.abc import Mapping

import polars as pl

from pykettle.engine import RoutingStep, Settings, setting, step
from pykettle.errors import KettleError
from pykettle.values import Batch, Field, Layout, RowErrors, Type, is_null, parse_cells
from pykettle.values.columns import only


class Case(Settings):
    value: str | None = setting("value", inject=("SWITCH_CASE_TARGET.CASE_VALUE", "CASE_VALUE"))
    target: str = setting(
        "target_step", role="target_step", inject=("SWITCH_CASE_TARGET.CASE_TARGET_STEP_NAME", "CASE_TARGET_STEP_NAME")
    )


@step("SwitchCase")
class SwitchCase(RoutingStep):
    """Sends each row to the steps listed for a field's value, or else to the default step."""

    field: str = setting("fieldname", role="input_field", inject="FIELD_NAME")
    contains: bool = setting("use_contains", inject="CONTAINS")
    type: Type = setting("case_value_type", inject="VALUE_TYPE")
    format: str = setting("case_value_format", inject="VALUE_FORMAT")
    decimal: str = setting("case_value_decimal", inject="VALUE_DECIMAL")
    grouping: str = setting("case_value_group", inject="VALUE_GROUP")
    default_target: str = setting("default_target_step", role="target_step", inject="DEFAULT_TARGET_STEP_NAME")
    cases: list[Case] = setting("cases/case")

    def open(self) -> None:
        if not self.field:
            raise KettleError("no field to switch on is given")

    def prepare(self, incoming: Layout) -> None:
        type = Type.STRING if self.type is Type.NONE else self.type
        self._key = Field(self.field, type, mask=self.format, decimal=self.decimal, grouping=self.grouping)
        try:
            values = parse_cells(pl.Series([case.value for case in self.cases], dtype=pl.String), self._key)
        except RowErrors as error:
            raise KettleError(f"a case's value cannot be read: {error}") from None
        self._values = only(values, ~is_null(values, self._key))
        self._cases_of: dict[str, list[int]] = {}
        for number, case in enumerate(self.cases):
            if not case.target:
                raise KettleError(f"the case {case.value!r} has no target step")
            self._cases_of.setdefault(case.target.lower(), []).append(number)
        self._default = self.default_target.lower()
        if any(channel.target.name.lower() == self._default for channel in self.output.channels):
            self._cases_of.setdefault(self._default, [])

    def route(self, batch: Batch) -> Mapping[str | None, pl.Series]:
        keys = batch.column(self.field, self._key.type)
        keys = only(keys, ~is_null(keys, self._key.with_(type=self.type)))
        if self.contains and self._key.type is Type.STRING:
            keys = self._first_contained(keys)
        shares: dict[str | None, pl.Series] = {}
        for target, numbers in self._cases_of.items():
            chosen = keys.is_in(self._values.gather(numbers).implode(), nulls_equal=True)
            if target == self._default:
                chosen |= ~keys.is_in(self._values.implode(), nulls_equal=True)
            shares[target] = chosen
        return shares

    def _first_contained(self, texts: pl.Series) -> pl.Series:
        """Each text's first case, or the text itself if it holds none."""
        text = pl.col(texts.name)
        found = (
            pl.when(text.str.contains(case, literal=True)).then(pl.lit(case)) for case in self._values.drop_nulls()
        )
        return texts.to_frame().select(pl.coalesce(*found, text)).to_series()
