from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

import polars as pl

from pykettle.engine import MapStep, Settings, setting, step
from pykettle.errors import KettleError
from pykettle.values import Batch, Field, Layout, Problem, RowErrors, Type, convert, retyped

_UNCHANGED = -2


class Selection(Settings):
    name: str = setting("name", role="input_field", inject="FIELD_NAME")
    rename: str = setting("rename", inject="FIELD_RENAME")
    length: int = setting("length", default=_UNCHANGED, inject="FIELD_LENGTH")
    precision: int = setting("precision", default=_UNCHANGED, inject="FIELD_PRECISION")

    def applied_to(self, field: Field) -> Field:
        return field.with_(
            name=self.rename or field.name,
            length=field.length if self.length == _UNCHANGED else self.length,
            precision=field.precision if self.precision == _UNCHANGED else self.precision,
        )


class Removal(Settings):
    name: str = setting("name", inject="REMOVE_NAME")


class Change(Selection):
    name: str = setting("name", inject="META_NAME")
    rename: str = setting("rename", inject="META_RENAME")
    length: int = setting("length", default=_UNCHANGED, inject="META_LENGTH")
    precision: int = setting("precision", default=_UNCHANGED, inject="META_PRECISION")
    type: Type = setting("type", inject="META_TYPE")
    storage: Literal["", "normal", "binary-string", "indexed"] = setting("storage_type", inject="META_STORAGE_TYPE")
    mask: str = setting("conversion_mask", inject="META_CONVERSION_MASK")
    lenient_date: bool = setting("date_format_lenient", inject="META_DATE_FORMAT_LENIENT")
    gregorian_change: str = setting("date_gregorian_change", inject="META_DATE_GREGORIAN_CHANGE")
    locale: str = setting("date_format_locale", inject="META_DATE_FORMAT_LOCALE")
    zone: str = setting("date_format_timezone", inject="META_DATE_FORMAT_TIMEZONE")
    lenient_number: bool = setting("lenient_string_to_number", inject="META_LENIENT_STRING_TO_NUMBER")
    encoding: str = setting("encoding", inject="META_ENCODING")
    decimal: str = setting("decimal_symbol", inject="META_DECIMAL")
    grouping: str = setting("grouping_symbol", inject="META_GROUPING")
    currency: str = setting("currency_symbol", inject="META_CURRENCY")

    def formatting(self, field: Field) -> Field:
        """The field with this line's formats. Kettle puts them on both sides of the conversion."""
        always = ("lenient_date", "lenient_number", "locale", "zone")
        if_given = ("mask", "gregorian_change", "encoding", "decimal", "grouping", "currency")
        formats: dict[str, Any] = {name: getattr(self, name) for name in (*always, *if_given)}
        return field.with_(**{name: value for name, value in formats.items() if value or name in always})


@step("SelectValues")
class SelectValues(MapStep):
    """Selects, orders and renames fields, then removes some, then changes their types and formats."""

    error_code = "SELECT001"

    selections: list[Selection] = setting("fields/field", inject="FIELDS")
    keep_others: bool = setting("fields/select_unspecified", inject="SELECT_UNSPECIFIED")
    removals: list[Removal] = setting("fields/remove", inject="REMOVES")
    changes: list[Change] = setting("fields/meta", inject="METAS")

    def layout(self, incoming: Layout) -> Layout:
        layout, _ = self._kept(incoming)
        for change in self.changes:
            if (at := layout.find(change.name)) is not None:
                field = self._changed(layout[at], change)
                if field.name != layout[at].name:  # a name that is taken gets a number
                    field = Layout(layout.fields[:at] + layout.fields[at + 1 :]).add(field).fields[-1]
                layout = layout.replace(at, field)
        return layout

    def _kept(self, incoming: Layout) -> tuple[Layout, list[int]]:
        """The fields that are selected and not removed, and where each is in the input."""
        layout, positions = incoming, list(range(len(incoming)))
        if self.selections:
            chosen = [line for line in self.selections if line.name in incoming]
            named = {line.name.lower() for line in chosen}
            others = sorted(name for name in incoming.names if self.keep_others and name.lower() not in named)
            chosen += [Selection(name=name) for name in others]
            layout = Layout().add(*(line.applied_to(incoming[line.name]) for line in chosen))
            positions = [incoming.index(line.name) for line in chosen]
        removed = {layout.index(line.name) for line in self.removals}
        kept = [at for at in range(len(layout)) if at not in removed]
        return Layout(layout[at] for at in kept), [positions[at] for at in kept]

    def _changed(self, field: Field, change: Change) -> Field:
        if change.type not in (Type.NONE, field.type):
            switch = self.variables.get("KETTLE_COMPATIBILITY_SELECT_VALUES_TYPE_CHANGE_USES_TYPE_DEFAULTS", "")
            fresh = switch.upper() in ("Y", "YES", "TRUE", "1")
            field = Field(field.name, change.type) if fresh else retyped(field, change.type)
        return change.formatting(change.applied_to(field.converted if change.storage == "normal" else field))

    def open(self) -> None:
        if not (self.selections or self.removals or self.changes):
            raise KettleError("it has no field to select, remove or change")

    def prepare(self, incoming: Layout) -> None:
        for line in self.selections:
            incoming.index(line.name)
        _refuse_repeats((line.rename or line.name for line in self.selections), "selected")
        _refuse_repeats((line.name for line in self.removals), "removed")
        _refuse_repeats((line.name for line in self.changes), "changed")
        self._before, self._positions = self._kept(incoming)
        self._conversions: dict[int, Field] = {}  # the field to convert from, by position
        for change in self.changes:
            at = self._before.index(change.name)
            source, target = self._before[at], self.outgoing[at]
            if (source.type, source.stored_as) != (target.type, target.stored_as):
                self._conversions[at] = change.formatting(source)

    def apply(self, batch: Batch) -> Batch:
        columns = [batch.raw(at) for at in self._positions]
        problems: dict[int, Problem] = {}
        for at, source in self._conversions.items():
            try:
                columns[at] = self._converted(batch.column(self._positions[at]), source, self.outgoing[at].type)
            except RowErrors as error:  # go on, so that one more pass serves for the bad rows of every field
                name = self.outgoing[at].name
                problems = {row: replace(problem, field=name) for row, problem in error.problems.items()} | problems
        if problems:
            raise RowErrors(problems)
        return Batch.of(self.outgoing, columns, batch.size)

    @staticmethod
    def _converted(column: pl.Series, source: Field, type: Type) -> pl.Series:
        return column if type is source.type else convert(column, source, type)


def _refuse_repeats(names: Iterable[str], what: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise KettleError(f"the field {name!r} is {what} {count} times")
