import json
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from types import NoneType
from typing import Any

import polars as pl

from pykettle.engine import setting, step
from pykettle.errors import KettleError
from pykettle.steps.documents import json_text
from pykettle.steps.documents.document_input import DocumentField, DocumentInput, Documents, owners_of
from pykettle.steps.documents.json_path import JsonPath, Nodes, descends, select_all
from pykettle.steps.documents.json_pieces import Piecemeal
from pykettle.steps.documents.json_syntax import compile_path
from pykettle.steps.file_cells import converted, without
from pykettle.steps.file_list import numbers
from pykettle.values import (
    BadValue,
    Field,
    Layout,
    Problem,
    RowErrors,
    Trim,
    Type,
    charsets,
    conventions,
    java_text,
    parse_cells,
)

_NATIVE = {int: Type.INTEGER, float: Type.NUMBER, bool: Type.BOOLEAN}


class JsonField(DocumentField):
    name: str = setting("name", variables=True, inject="FIELD_NAME")
    path: str = setting("path", inject="FIELD_PATH")  # with variables, but `$[0]` is no character code here
    type: Type = setting("type", inject="FIELD_TYPE")
    format: str = setting("format", inject="FIELD_FORMAT")
    length: int = setting("length", default=-1, inject="FIELD_LENGTH")
    precision: int = setting("precision", default=-1, inject="FIELD_PRECISION")
    currency: str = setting("currency", inject="FIELD_CURRENCY")
    decimal: str = setting("decimal", inject="FIELD_DECIMAL")
    grouping: str = setting("group", inject="FIELD_GROUP")
    trim: Trim = setting("trim_type", inject="FIELD_TRIM_TYPE")
    repeats: bool = setting("repeat", default=True, inject="FIELD_REPEAT")

    def field(self) -> Field:
        return super().field().with_(trim=self.trim)


@step("JsonInput")
class JsonInput(DocumentInput):
    """Reads JSON. Each field has a JSONPath, and the nth value that each path finds makes the nth row."""

    fields: list[JsonField] = setting("fields/field", inject="FIELDS")
    removes_source: bool = setting("removeSourceField", inject="REMOVE_SOURCE_FIELDS")
    allows_missing_path: bool = setting("ignoreMissingPath", inject="IGNORE_MISSING_PATH")
    missing_member_is_null: bool = setting("defaultPathLeafToNull", default=True)
    keeps_null_rows: bool | None = setting("includeNulls")

    error_code = "JsonInput001"
    checks_required = False

    def specs(self) -> list[JsonField]:
        return self.fields

    def passed(self, incoming: Layout) -> list[int]:
        removed = incoming.find(self.source_field) if self.removes_source else None
        return [at for at in range(len(incoming)) if at != removed]

    def problem(self, message: str) -> Problem:
        return Problem(message, self.source_field if self.from_rows else None)

    def refuse(self, documents: Documents, message: str) -> None:
        self.reject(documents.rows, {0: self.problem(message)})
        if documents.origin:  # with an error hop, Kettle goes on as for an empty document
            self.read_empty(Documents(documents.rows, documents.origin))

    def open(self) -> None:
        is_legacy = conventions().switch("KETTLE_COMPATIBILITY_JSON_INPUT_LEGACY_MODE")
        self._paths = [
            compile_path(self.variables.substitute(spec.path, hexadecimal=is_legacy)) for spec in self.fields
        ]
        if self.keeps_null_rows is None:
            self.keeps_null_rows = conventions().switch("KETTLE_JSON_INPUT_INCLUDE_NULLS")

    def read_empty(self, documents: Documents) -> None:
        self._read_texts(documents, pl.Series([""]))

    def read(self, documents: Documents) -> None:
        if documents.texts is not None:
            self._read_texts(documents, documents.texts.fill_null("{}"))
        elif documents.path and not documents.path.stat().st_size:
            raise KettleError(f"{documents.origin} is empty")
        elif (found := self._read_piecemeal(documents)) is not None:
            self._send_found(documents, found, {})
        else:
            try:
                texts = pl.Series([_decoded(documents.read())])
            except BadValue as error:
                self.reject(documents.rows, {0: self.problem(f"{documents.origin}: {error}")})
            else:
                self._read_texts(documents, texts)

    def _read_texts(self, documents: Documents, texts: pl.Series) -> None:
        values, faults = json_text.parse_all(texts)
        roots = Nodes.of(values)
        found = self._find(roots, self._paths)
        if self.missing_member_is_null and any(map(descends, self._paths)):
            # $..name gives a null for each object without one. Where that fails, older Kettles' way may not.
            misfit = _is_uneven(found, len(values))
            if misfit.any():
                found = [
                    pl.concat([new.filter(~misfit.gather(new["owner"])), old.filter(misfit.gather(old["owner"]))])
                    for new, old in zip(found, self._find(roots, self._paths, nulls_in_descent=False), strict=True)
                ]
                found = [cells.sort("owner", maintain_order=True) for cells in found]
        self._send_found(documents, found, faults)

    def _read_piecemeal(self, documents: Documents) -> list[pl.DataFrame] | None:
        """A long array costs a fraction of the time and memory if it is never parsed whole."""
        pieces: list[list[pl.DataFrame]] = []
        with documents.open() as file:
            reader = Piecemeal(file, self._paths)
            for nodes in reader:
                self.stop.check()
                pieces.append(self._find(nodes, reader.rests))
        if not reader.ends:
            return None
        first, last = (self._find(nodes, reader.rests) for nodes in reader.ends)
        found = [pl.concat(frames, rechunk=False) for frames in zip(first, *pieces, last, strict=True)]
        return None if any(map(descends, self._paths)) and _is_uneven(found, 1).any() else found

    def _find(self, nodes: Nodes, paths: list[JsonPath], nulls_in_descent: bool = True) -> list[pl.DataFrame]:
        found = select_all(paths, nodes, self.missing_member_is_null, nulls_in_descent)
        return [_cells(each, spec.type) for each, spec in zip(found, self.fields, strict=True)]

    def _send_found(self, documents: Documents, found: list[pl.DataFrame], faults: dict[int, str]) -> None:
        counts, most = _tally(found, documents.rows.size)
        faults = dict(self._misfits(found, counts, most)) | faults
        is_sound = without(faults, len(most))
        most = most.set(~is_sound, 1)  # the one row of a faulty document fails
        owners = owners_of(most)
        found = [
            _aligned(cells, is_sound & (count == most), owners) for cells, count in zip(found, counts, strict=True)
        ]
        if found and not self.keeps_null_rows:
            keep = (most == 1).gather(owners) | pl.select(pl.any_horizontal(map(_has_value, found))).to_series()
            if not keep.all():
                owners, found = owners.filter(keep), [cells.filter(keep) for cells in found]
        size = self.batch_rows(self.outgoing)
        for start in range(0, len(owners), size):
            part, cells = owners.slice(start, size), (each.slice(start, size) for each in found)
            columns, failures = converted(partial(_typed, *each) for each in zip(cells, self.fields, strict=True))
            failures |= {row: {0: faults[part[row]]} for row in (~is_sound).gather(part).arg_true()}
            self.send(documents, part, columns, dict(sorted(failures.items())))

    def _misfits(
        self, found: list[pl.DataFrame], counts: list[pl.Series], most: pl.Series
    ) -> Iterator[tuple[int, str]]:
        """The documents that give no rows, each with the reason. A later one for the same document wins."""
        for spec, cells, count in reversed(list(zip(self.fields, found, counts, strict=True))):
            if not self.allows_missing_path:
                for at in (_counts(cells["owner"].filter(_has_value(cells)), len(most)) == 0).arg_true():
                    yield at, f"the path {spec.path} finds no value"
            for at in ((count > 0) & (count != most)).arg_true():
                other = next(each for each, its in zip(self.fields, counts, strict=True) if its[at] == most[at])
                figures = f"{spec.path} finds {count[at]} and {other.path} finds {most[at]}"
                yield at, f"the paths must find equally many values, but {figures}"


def _decoded(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data), charsets.errors())
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadValue(f"line {line} is not UTF-8 text. Was the file saved in another encoding?") from None


def _cells(nodes: Nodes, type: Type) -> pl.DataFrame:
    """Each value as text, or as a value of the field's type if JSON has it as one, and so no mask applies."""
    values, kinds = nodes.values, nodes.types - {NoneType}
    text, native = pl.repeat(None, len(values), dtype=pl.String, eager=True), None
    if kinds <= {str}:
        text = pl.Series(values, dtype=pl.String)
    elif len(kinds) == 1 and (own := _NATIVE.get(next(iter(kinds)))) and (column := _column(values, own)) is not None:
        if own is type:
            native = column
        else:
            text = java_text(column, own)
    else:
        if kind := {Type.NUMBER: float, Type.BIGNUMBER: Decimal}.get(type):
            own_values = [each if each.__class__ is kind else None for each in values]
            own_values = own_values if kind is float else [each if each is None else f"{each:f}" for each in own_values]
            native = pl.Series(own_values, dtype=type.dtype)
            values = [None if each.__class__ is kind else each for each in values]
        text = pl.Series([each if each is None else json_text.text_of(each) for each in values], dtype=pl.String)
    native = pl.repeat(None, len(values), dtype=type.dtype, eager=True) if native is None else native
    return pl.DataFrame({"owner": nodes.owners, "text": text, "native": native})


def _column(values: list[Any], type: Type) -> pl.Series | None:
    """None if an integer needs more than 64 bits."""
    try:
        return pl.Series(values, dtype=type.dtype)
    except (TypeError, OverflowError):
        return None


def _has_value(cells: pl.DataFrame) -> pl.Series:
    return cells["text"].is_not_null() | cells["native"].is_not_null()


def _tally(found: list[pl.DataFrame], size: int) -> tuple[list[pl.Series], pl.Series]:
    """How many values each path finds in each document, and how many rows that makes: at least one."""
    counts = [_counts(cells["owner"], size) for cells in found]
    return counts, pl.select(pl.max_horizontal(pl.repeat(1, size, dtype=pl.UInt32), *counts)).to_series()


def _is_uneven(found: list[pl.DataFrame], size: int) -> pl.Series:
    counts, most = _tally(found, size)
    return pl.select(pl.any_horizontal((count > 0) & (count != most) for count in counts)).to_series()


def _counts(owners: pl.Series, size: int) -> pl.Series:
    """How often each position below `size` occurs. They are in order."""
    return owners.search_sorted(numbers(0, size + 1).cast(pl.UInt32)).diff().slice(1).cast(pl.UInt32)


def _aligned(cells: pl.DataFrame, full: pl.Series, owners: pl.Series) -> pl.DataFrame:
    """A cell for each row: null, unless its document is `full`."""
    if full.all():
        return cells
    cells, present = cells.filter(full.gather(cells["owner"])), full.gather(owners)
    positions = pl.select(pl.when(present).then(present.cum_sum().cast(pl.Int64) - 1)).to_series()
    return cells.select(pl.all().gather(positions)) if len(cells) else cells.clear(len(present))


def _typed(cells: pl.DataFrame, spec: JsonField) -> pl.Series:
    text, native = cells["text"], cells["native"]
    if native.count() and not text.count():
        return native
    try:
        return parse_cells(text, spec.field(), trim=spec.trim).zip_with(native.is_null(), native)
    except RowErrors as error:
        assert error.partial is not None
        raise RowErrors(error.problems, error.partial.zip_with(native.is_null(), native)) from None
