"""From a row to a document, a query or an update."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import polars as pl
from bson import DatetimeMS, Int64

from pykettle.errors import KettleError
from pykettle.steps.mongodb.base import Document, steps_of
from pykettle.steps.mongodb.json_text import parse, parse_document
from pykettle.values import Batch, Row, Type, is_null
from pykettle.values.columns import only

if TYPE_CHECKING:
    from pykettle.steps.mongodb.output import DocumentField


@dataclass(frozen=True)
class _Leaf:
    at: int  # in the row
    steps: Sequence[str | int]
    keeps_null: bool


def values_of(batch: Batch, line: "DocumentField") -> list[Any]:
    """A field's values as Kettle stores them. A BigNumber is its text."""
    field = batch.layout[line.name]
    column: pl.Series = batch.column(
        line.name, {Type.BIGNUMBER: Type.STRING, Type.TIMESTAMP: Type.DATE}.get(field.type)
    )
    values = only(column, ~is_null(column, field)).to_list()
    stored = Int64 if field.type is Type.INTEGER else DatetimeMS if field.type.is_date else None
    return [None if value is None else stored(value) for value in values] if stored else values


class Mapping:
    """A row has one value for each of the lines."""

    def __init__(self, lines: "Sequence[DocumentField]") -> None:
        self._lines = lines
        self._json = [at for at, line in enumerate(lines) if line.is_json]
        others = [at for at, line in enumerate(lines) if not line.is_match]
        self._whole = next((at for at in others if lines[at].is_whole), None)
        if self._whole is not None and len(others) > 1:
            raise KettleError("a field that holds the whole document as JSON must be the only one but match fields")
        if nameless := next((line for line in lines if not line.full_path and not line.is_whole), None):
            raise KettleError(f"the field {nameless.name} has neither a path nor its own name")
        if any(line.path.startswith("[") for line in lines):
            raise KettleError("a path cannot begin with an array, since a document is none")
        self._leaves: list[_Leaf] | None = None  # the paths of modifiers may hold $[], and are never read as these

    def parsed(self, row: Row) -> Row:
        if not self._json:
            return row
        values = list(row)
        for at in self._json:
            if isinstance(values[at], str):
                values[at] = (parse_document if self._lines[at].is_whole else parse)(values[at])
            elif values[at] is not None and self._lines[at].is_whole:
                raise KettleError(f"the field {self._lines[at].name} should hold JSON, but is no String")
        return values

    def document(self, row: Row) -> Document | None:
        if self._whole is not None:
            return row[self._whole]
        if self._leaves is None:
            self._leaves = [
                _Leaf(at, [*steps_of(line.path), *[line.name] * line.uses_name], line.keeps_null)
                for at, line in enumerate(self._lines)
                if not line.is_whole
            ]
        return _built(self._leaves, row, {})

    def query(self, row: Row) -> Document | None:
        query = {}
        for line, value in zip(self._lines, row, strict=True):
            if line.is_match and line.is_whole and value is not None:
                return value
            if line.is_match and not line.is_whole and (value is not None or line.keeps_null):
                query[line.full_path.replace("[", ".").replace("]", "")] = value
        return query or None

    def modifiers(self, row: Row, left_out: str) -> Document:
        """`left_out` is the policy that does not apply to this row."""
        changes = [(at, line) for at, line in enumerate(self._lines) if line.modifies and line.policy != left_out]
        if not changes:
            raise KettleError("no field has a modifier that applies")
        plain: Document = {}
        structures: dict[tuple[str, str], list[_Leaf]] = {}
        for at, line in changes:
            if row[at] is None and not line.keeps_null:
                continue
            array, bracket, rest = line.full_path.partition("[")
            if line.modifier == "$push" and not line.uses_name and line.path.endswith("]"):
                plain.setdefault("$push", {})[array] = row[at]
            elif bracket and line.modifier in ("$set", "$push") and "$[]" not in line.full_path:
                inside = f"[{rest}" if line.modifier == "$set" else rest.partition("]")[2]
                structures.setdefault((line.modifier, array), []).append(_Leaf(at, steps_of(inside), False))
            else:
                plain.setdefault(line.modifier, {})[line.full_path] = row[at]
        for (modifier, array), leaves in structures.items():
            root: Any = [] if isinstance(leaves[0].steps[0], int) else {}
            plain.setdefault(modifier, {})[array] = _built(leaves, row, root)
        return plain


def _built(leaves: Iterable[_Leaf], row: Row, root: Any) -> Any:
    """None if the row has no value. The documents and arrays on the way to a null are made all the same."""
    filled = False
    for leaf in leaves:
        holder, steps, value = root, leaf.steps, row[leaf.at]
        if len(steps) > 1:
            holder = _holder(root, steps)
        if value is not None or leaf.keeps_null:
            if type(holder) is list:
                _make_room(holder, steps[-1])
            holder[steps[-1]], filled = value, True
    return root if filled else None


def _holder(root: Any, steps: Sequence[Any]) -> Any:
    for step, following in pairwise(steps):
        kind = list if isinstance(following, int) else dict
        if type(root) is list:
            _make_room(root, step)
        if (root[step] if type(root) is list else root.get(step)) is None:
            root[step] = kind()
        if type(root := root[step]) is not kind:
            raise KettleError(f"the paths disagree on whether {step} is an array, a document or a value")
    return root


def _make_room(array: list[Any], position: Any) -> None:
    if not isinstance(position, int) or not 0 <= position < 1_000_000:
        raise KettleError(f"{position} is no position in an array")
    array += [None] * (position + 1 - len(array))
