from pykettle.engine import MapStep, setting, step
from pykettle.errors import KettleError
from pykettle.steps.fields.new_value import NewValue
from pykettle.values import Batch, Layout, Type, is_null


class FieldDefault(NewValue):
    value: str | None = setting("value", variables=True, inject="REPLACE_VALUE")
    mask: str = setting("mask", variables=True, inject="REPLACE_MASK")


class TypeDefault(NewValue):
    name: str = setting("name", inject="TYPE_NAME")
    value: str | None = setting("value", variables=True, inject="TYPE_REPLACE_VALUE")
    mask: str = setting("mask", variables=True, inject="TYPE_REPLACE_MASK")
    set_empty_string: bool = setting("set_type_empty_string", inject="SET_TYPE_EMPTY_STRING")


@step("IfNull")
class IfNull(MapStep):
    """Replaces null by a value: in the fields listed, in those of the types listed, or in all."""

    error_code = "IFNULL001"

    by_field: bool = setting("selectFields", inject="SELECT_FIELDS")
    by_type: bool = setting("selectValuesType", inject="SELECT_VALUES_TYPE")
    value: str | None = setting("replaceAllByValue", variables=True, inject="REPLACE_ALL_BY_VALUE")
    date_mask: str = setting("replaceAllMask", variables=True, inject="REPLACE_ALL_MASK")
    set_empty_string: bool = setting("setEmptyStringAll", inject="SET_EMPTY_STRING_ALL")
    fields: list[FieldDefault] = setting("fields/field", inject="FIELDS")
    types: list[TypeDefault] = setting("valuetypes/valuetype", inject="VALUE_TYPES")

    def layout(self, incoming: Layout) -> Layout:
        changed = {at for at, _ in self._defaults(incoming)}
        return Layout(field.converted if at in changed else field for at, field in enumerate(incoming))

    def _defaults(self, layout: Layout) -> list[tuple[int, NewValue]]:
        if self.by_field:
            return [(layout.index(line.name), line) for line in self.fields]
        if self.by_type:
            lines = {Type(line.name): line for line in self.types}
            return [(at, lines[field.type]) for at, field in enumerate(layout) if field.type in lines]
        for_dates = NewValue(value=self.value, mask=self.date_mask)
        for_others = NewValue(value=self.value, set_empty_string=self.set_empty_string)
        return [(at, for_dates if field.type.is_date else for_others) for at, field in enumerate(layout)]

    def prepare(self, incoming: Layout) -> None:
        if (self.by_field or self.by_type) and not (self.fields if self.by_field else self.types):
            raise KettleError(f"no {'fields' if self.by_field else 'types'} are listed")
        self._lines = self._defaults(incoming)

    def apply(self, batch: Batch) -> Batch:
        columns = {at: batch.column(at) for at, _ in self._lines}
        for at, line in self._lines:
            if (missing := is_null(columns[at], self.outgoing[at])).any():
                columns[at] = line.column(self.outgoing[at], missing).zip_with(missing, columns[at])
        return batch.replaced(self.outgoing, columns)
