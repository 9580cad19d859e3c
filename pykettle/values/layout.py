"""What Kettle knows about a row besides its values."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from pykettle.errors import KettleError
from pykettle.values.types import Trim, Type


@dataclass(frozen=True)
class Field:
    """A field's name, its type, and how it converts to and from text."""

    name: str
    type: Type = Type.STRING
    length: int = -1
    precision: int = -1
    # None is the default mask that Kettle gives a new field. "" is a mask that a step set to nothing, as it does for
    # an empty Format cell; a number is then padded to its length.
    mask: str | None = None
    decimal: str = ""  # an empty symbol is the locale's
    grouping: str = ""
    currency: str = ""
    trim: Trim = Trim.NONE
    case_insensitive: bool = False
    collation: int | None = None  # the collator's strength, 0 to 3; None compares by character code
    descending: bool = False
    padded: bool = False
    lenient_date: bool = False
    lenient_number: bool = False
    locale: str = ""  # of dates; empty is the run's, as for the next two
    zone: str = ""
    encoding: str = ""
    gregorian_change: str = ""  # the first Gregorian day, as yyyy-MM-dd; empty is 1582-10-15
    read_mask: str | None = None  # the mask that it was read with lazily; under any other, a Number prints 50 decimals
    origin: str = ""
    comment: str = ""
    stored_as: "Field | None" = None  # lazy conversion: the column still holds text, which this field describes

    def with_(self, **changes: Any) -> "Field":
        if unknown := changes.keys() - vars(self).keys():
            raise TypeError(f"a Field has no {unknown.pop()}")
        copy = object.__new__(Field)  # dataclasses.replace takes ten times as long, and wide rows have many fields
        vars(copy).update(vars(self), **changes)
        return copy

    @property
    def converted(self) -> "Field":
        """This field once its column holds values of its own type."""
        return self.with_(stored_as=None) if self.stored_as else self

    @property
    def dtype(self) -> pl.DataType:
        return (self.stored_as or self).type.dtype


class Layout:
    """The fields of a row, in order. Names are found without regard to case, and may repeat."""

    def __init__(self, fields: Iterable[Field] = ()) -> None:
        self.fields = tuple(fields)

    def __len__(self) -> int:
        return len(self.fields)

    def __iter__(self) -> Iterator[Field]:
        return iter(self.fields)

    def __getitem__(self, field: int | str) -> Field:
        return self.fields[self.index(field)]

    def __contains__(self, name: str) -> bool:
        return self.find(name) is not None

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Layout) and self.fields == other.fields)

    def __hash__(self) -> int:
        return hash(self.fields)

    def __repr__(self) -> str:
        return f"Layout({', '.join(f'{field.name} {field.type.value}' for field in self)})"

    @property
    def names(self) -> list[str]:
        return [field.name for field in self]

    @cached_property
    def dtypes(self) -> list[pl.DataType]:
        return [field.dtype for field in self]

    @cached_property
    def is_lazy(self) -> bool:
        return any(field.stored_as for field in self)

    @cached_property
    def incomplete(self) -> str:
        """Says so if a field lacks a name or a type."""
        for number, field in enumerate(self, 1):
            if not field.name.strip() or field.type is Type.NONE:
                return f"the field {field.name!r} has no type" if field.name.strip() else f"field {number} has no name"
        return ""

    @cached_property
    def converted(self) -> "Layout":
        return Layout(field.converted for field in self) if self.is_lazy else self

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {field.name.lower(): position for position, field in reversed(list(enumerate(self)))}

    def find(self, name: str) -> int | None:
        return self._positions.get(name.lower())

    def index(self, field: int | str) -> int:
        position = field if isinstance(field, int) else self.find(field)
        if position is None:
            raise MissingField(str(field), self)
        return position

    def add(self, *fields: Field) -> "Layout":
        """Appends fields as Kettle does: a name that is taken becomes name_1, name_2 and so on."""
        taken, added = set(self._positions), []
        for field in fields:
            name, number = field.name, 0
            while name.lower() in taken:
                number += 1
                name = f"{field.name}_{number}"
            taken.add(name.lower())
            added.append(field.with_(name=name) if number else field)
        return Layout((*self.fields, *added))

    def replace(self, field: int | str, by: Field) -> "Layout":
        position = self.index(field)
        return Layout((*self.fields[:position], by, *self.fields[position + 1 :]))


class MissingField(KettleError):
    def __init__(self, name: str, layout: Layout) -> None:
        self.name = name
        super().__init__(f"there is no field {name!r}; the fields are: {', '.join(layout.names) or '(none)'}")
