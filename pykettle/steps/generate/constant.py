import re
from collections.abc import Iterable
from typing import Any

from pykettle.engine import MapStep, setting, step
from pykettle.errors import KettleError
from pykettle.steps.field_spec import FieldSpec
from pykettle.values import Batch, Field, Layout, Type, charsets, parse_value
from pykettle.values.digits import LONG_MAX, LONG_MIN
from pykettle.values.locales import java_locale
from pykettle.values.reading import big_decimal, jdbc_timestamp


class ConstantField(FieldSpec):
    text: str = setting("nullif")
    set_empty_string: bool = setting("set_empty_string")

    def blank_value(self) -> str | None:
        """Its value if it has no text, or if that is overruled."""
        if self.type is Type.NONE and not self.set_empty_string:
            raise KettleError(f"field {self.name!r} needs a type")
        return "" if self.set_empty_string and self.field().type is Type.STRING else None

    @property
    def is_blank(self) -> bool:
        return self.set_empty_string or not self.text or self.type is Type.NONE


@step("Constant")
class Constant(MapStep):
    """Adds fields that have the same value in every row."""

    fields: list[ConstantField] = setting("fields/field")

    def layout(self, incoming: Layout) -> Layout:
        fields = (spec.field().with_(decimal="", grouping="", currency="") for spec in self.fields if spec.name)
        return incoming.add(*fields)

    def open(self) -> None:
        self._values = list(self._read_values())

    def apply(self, batch: Batch) -> Batch:
        return batch.extended(self.outgoing, [batch.constant(value, type) for value, type in self._values])

    def _read_values(self) -> Iterable[tuple[Any, Type]]:
        # Kettle reads these leniently, and a mask or symbol holds for the lines below until another is given.
        formats = {
            Type.NUMBER: Field("", Type.NUMBER, lenient_number=True),
            Type.DATE: Field("", Type.DATE, mask=java_locale().date_mask, lenient_date=True),
        }
        for spec in self.fields:
            if not spec.name:
                continue
            if spec.is_blank:
                value = spec.blank_value()
            elif spec.type in formats:
                given = {"mask": spec.format, "decimal": spec.decimal, "grouping": spec.grouping}
                given |= {"name": spec.name, "currency": spec.currency}
                formats[spec.type] = formats[spec.type].with_(**{key: text for key, text in given.items() if text})
                value = parse_value(spec.text, formats[spec.type])
            elif (value := _plain_value(spec.text, spec.type)) is None:
                raise KettleError(f"field {spec.name!r}: {spec.text!r} is no {spec.type.value} (no mask applies here)")
            yield value, spec.field().type


def _plain_value(text: str, type: Type) -> Any:
    match type:
        case Type.STRING:
            return text
        case Type.INTEGER if re.fullmatch(r"[-+]?\d{1,99}", text) and LONG_MIN <= int(text) <= LONG_MAX:
            return int(text)
        case Type.BIGNUMBER:
            return big_decimal(text)
        case Type.BOOLEAN:
            return text.upper() in ("Y", "TRUE")
        case Type.BINARY:
            return charsets.encode(text)
        case Type.TIMESTAMP:
            return jdbc_timestamp(text)
    return None
