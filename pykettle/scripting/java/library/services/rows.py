"""Layouts as RowMeta holds them, and the conversions of ValueMeta."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from pykettle.engine.component import Component
from pykettle.values import Batch, Field, Layout, Trim, Type, conventions, convert, mask_of
from pykettle.values.masks import default_mask
from pykettle.values.number_mask import number_mask

Described = dict[str, Any]
_USUAL = vars(Field(""))


def describe(layout: Layout) -> list[Described]:
    """Each field as JSON, less what it has by default. Values reach V8 converted, so none is lazy."""
    return [_described(field) for field in layout.converted]


def _described(field: Field) -> Described:
    unusual = {key: getattr(field, key) for key, usual in _USUAL.items() if getattr(field, key) != usual}
    return (
        unusual
        | {"name": field.name, "type": field.type.value}
        | ({"trim": field.trim.value} if "trim" in unusual else {})
    )


def layout_of(fields: Iterable[Mapping[str, Any]]) -> Layout:
    return Layout(map(_field, fields))


def _field(described: Mapping[str, Any]) -> Field:
    name, type, trim = described["name"] or "", Type(described["type"]), Trim(described.get("trim", "none"))
    return Field(**{**described, "name": name, "type": type, "trim": trim})


def crossing(batch: Batch) -> dict[str, Any]:
    """A batch as `RowMeta.rowsIn` takes it."""
    batch = batch.converted()
    return {
        "fields": describe(batch.layout),
        "columns": batch.frame.get_columns(),
        "size": batch.size,
    }


def crossed(rows: dict[str, Any]) -> Batch:
    """The other way."""
    return Batch.of(layout_of(rows["fields"]), rows["columns"], rows["size"])


def convert_cell(component: Component, cell: pl.Series, field: Described, target: str) -> pl.Series:
    return convert(cell, _field(field), Type(target))


def mask(component: Component, described: Described, target_name: str) -> object:
    """What lets V8 make a conversion itself: a parsed number mask, a date pattern, True for plain digits, or None."""
    field, target = _field(described), Type(target_name)
    if field.padded or field.read_mask not in (None, field.mask):
        return None
    if {field.type, target} == {Type.STRING, Type.DATE}:
        is_usual = not (field.zone or field.locale or field.gregorian_change)
        return (field.mask or default_mask(Type.DATE)) if is_usual else None
    if field.type.is_numeric and target is Type.STRING:
        return number_mask(field).as_json()
    if field.type is Type.STRING and target in (Type.INTEGER, Type.NUMBER):
        return not field.mask and number_mask(field).decimal == "."
    return None


def format_mask(component: Component, field: Described) -> str:
    return mask_of(_field(field))


def empty_differs_from_null(component: Component) -> bool:
    return conventions().empty_differs_from_null
