"""The line of a fields grid that many steps share."""

from pykettle.engine import Settings, setting
from pykettle.values import Field, Type


class FieldSpec(Settings):
    """A step subclasses it to add columns, or to declare one again with another tag or injection key."""

    name: str = setting("name")
    type: Type = setting("type")
    format: str = setting("format")
    length: int = setting("length", default=-1)
    precision: int = setting("precision", default=-1)
    currency: str = setting("currency")
    decimal: str = setting("decimal")
    grouping: str = setting("group")

    def field(self) -> Field:
        return Field(
            self.name,
            Type.STRING if self.type is Type.NONE else self.type,
            self.length,
            self.precision,
            mask=self.format,
            decimal=self.decimal,
            grouping=self.grouping,
            currency=self.currency,
        )


class InjectableFieldSpec(FieldSpec):
    """For a step whose injection keys are the tags in capitals."""

    name: str = setting("name", inject="NAME")
    type: Type = setting("type", inject="TYPE")
    format: str = setting("format", inject="FORMAT")
    length: int = setting("length", default=-1, inject="LENGTH")
    precision: int = setting("precision", default=-1, inject="PRECISION")
    currency: str = setting("currency", inject="CURRENCY")
    decimal: str = setting("decimal", inject="DECIMAL")
    grouping: str = setting("group", inject="GROUP")
