"""Which mask a field converts with: its own, one made from its length, or the default of its type."""

from pykettle.values.conventions import conventions
from pykettle.values.layout import Field
from pykettle.values.types import Type

_DEFAULTS = {
    Type.INTEGER: ("KETTLE_DEFAULT_INTEGER_FORMAT", "####0;-####0"),
    Type.NUMBER: ("KETTLE_DEFAULT_NUMBER_FORMAT", "####0.0#########;-####0.0#########"),
    Type.BIGNUMBER: ("KETTLE_DEFAULT_BIGNUMBER_FORMAT", "######0.0###################;-######0.0###################"),
    Type.DATE: ("KETTLE_DEFAULT_DATE_FORMAT", "yyyy/MM/dd HH:mm:ss.SSS"),
    Type.TIMESTAMP: ("KETTLE_DEFAULT_TIMESTAMP_FORMAT", "yyyy/MM/dd HH:mm:ss.SSSSSSSSS"),
}


def default_mask(type: Type) -> str:
    name, usual = _DEFAULTS.get(type, ("", ""))
    return conventions().properties.get(name) or usual


def mask_of(field: Field) -> str:
    """Kettle's getFormatMask. Empty for a String that has none."""
    if field.mask:
        return field.mask
    if field.mask is None or field.length < 1 or not field.type.is_numeric:
        return default_mask(field.type)
    if field.type is Type.INTEGER:
        digits = "0" * field.length
    elif field.precision < 0:
        digits = "0" * field.length + ".00"
    elif field.precision <= field.length:
        digits = "0" * (field.length - field.precision) + "." + "0" * field.precision
    else:
        digits = "0" * (field.length + 1)
        if field.precision == field.length + 1:  # the point lands on the place of the sign
            return f".{digits};-{digits}"
    return f" {digits};-{digits}"


def retyped(field: Field, type: Type) -> Field:
    """The field with another type. It keeps its mask, even the default one of the type that it had."""
    if type is field.type:
        return field
    if field.mask is None:
        decimal = field.decimal or ("." if field.type is Type.BIGNUMBER else "")
        field = field.with_(mask=default_mask(field.type) if field.type.is_numeric else "", decimal=decimal)
    precision = {Type.INTEGER: 0, Type.BINARY: 0, Type.STRING: -1, Type.BOOLEAN: -1}.get(field.type, field.precision)
    return field.with_(type=type, precision=precision, currency="", descending=False, padded=False, stored_as=None)
