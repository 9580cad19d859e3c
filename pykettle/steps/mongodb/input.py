import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from pykettle.engine import Settings, setting, step
from pykettle.errors import KettleError
from pykettle.steps.mongodb.base import Document, MongoStep, steps_of
from pykettle.values import Batch, Field, Layout, Type

_EACH = "[*]"
_DOCUMENTS_HELD = 1000  # from the queries of several rows, to make one batch


class PathField(Settings):
    name: str = setting("field_name", inject="FIELD_NAME")
    path: str = setting("field_path", variables=True, inject="FIELD_PATH")
    type: Type = setting("field_type", inject="FIELD_TYPE")

    ignores = ("indexed_vals",)


@step("MongoDbInput")
class MongoDbInput(MongoStep):
    """Reads the documents that a query or an aggregation pipeline gives, as JSON or as fields at paths."""

    query: str = setting("json_query", variables=True, inject="JSON_QUERY")
    projection: str = setting("fields_name", variables=True, inject="JSON_FIELD")
    is_pipeline: bool = setting("query_is_pipeline", inject="AGG_PIPELINE")
    allows_disk: bool = setting("allow_disk_use", inject="ALLOWDISKUSE")
    for_each_row: bool = setting("execute_for_each_row", inject="EXECUTE_FOR_EACH_ROW")  # ?{field} is its value
    tag_sets: str = setting("tag_sets", inject="TAG_SET")  # with #@# between them
    as_json: bool = setting("output_json", default=True, inject="OUTPUT_JSON")
    json_field: str = setting("json_field_name", inject="JSON_OUTPUT_FIELD")
    fields: list[PathField] = setting("mongo_fields/mongo_field", inject="FIELDS")

    def _added(self) -> list[Field]:
        if self.as_json or not self.fields:
            return [Field(self.json_field)]
        return [Field(line.name, line.type, mask="") for line in self.fields]

    def layout(self, incoming: Layout) -> Layout:
        return (incoming if self.for_each_row else Layout()).add(*self._added())

    def options(self) -> dict[str, Any]:
        from pykettle.steps.mongodb.json_text import parse_document

        options = super().options()
        if self.tag_sets and self.read_preference != "primary":
            sets = (parse_document(f"{{{text.strip().strip('{}')}}}") for text in self.tag_sets.split("#@#"))
            options["readPreferenceTags"] = [",".join(f"{key}:{value}" for key, value in tags.items()) for tags in sets]
        return options

    def open(self) -> None:
        self._paths = [] if self.as_json else [self._path(line) for line in self.fields]
        arrays = {tuple(path[: path.index(_EACH)]) for path in self._paths if _EACH in path}
        if len(arrays) > 1 or any(path.count(_EACH) > 1 for path in self._paths):
            raise KettleError("its paths may expand only one array with [*]")
        self._array = arrays.pop() if arrays else None
        super().open()

    def _path(self, line: PathField) -> list[str | int]:
        if not (path := steps_of(re.sub(r"^\$(?=[.[]|$)", "", line.path))):
            raise KettleError(f"the field {line.name} has no path")
        return path

    def process(self) -> None:
        for batch in self.input if self.for_each_row else [Batch.from_rows(Layout(), [()])]:
            owners: list[int] = []
            held: list[Document] = []
            for row, (query, projection) in enumerate(self._queries(batch)):
                for documents in self._found(query, projection):
                    owners += [row] * len(documents)
                    held += documents
                    if len(held) >= _DOCUMENTS_HELD:
                        self.emit(self._rows(batch, owners, held))
                        owners, held = [], []
            self.emit(self._rows(batch, owners, held))

    def _queries(self, batch: Batch) -> Iterator[list[str]]:
        marks = {f"?{{{name}}}": at for at, name in enumerate(batch.layout.names)}
        texts = {mark: batch.text(at) for mark, at in marks.items() if mark in self.query + self.projection}
        for row in range(batch.size):
            values = {mark: column[row] for mark, column in texts.items() if column[row] is not None}
            yield [_filled(text, values) for text in (self.query, self.projection)]

    def _found(self, query: str, projection: str) -> Iterator[list[Document]]:
        """As the server sends them, so never more than 16 MB at once."""
        import bson

        from pykettle.steps.mongodb.json_text import parse_document, parse_pipeline

        if self.is_pipeline:
            stages = parse_pipeline(query)
            cursor = self.ask(lambda: self.documents.aggregate_raw_batches(stages, allowDiskUse=self.allows_disk))
        else:
            wanted, kept = (parse_document(text.strip() or "{}") for text in (query, projection))
            cursor = self.documents.find_raw_batches(wanted, kept or None)
        while documents := self.ask(lambda: bson.decode_all(next(cursor, b""), self.documents.codec_options)):
            yield documents

    def _rows(self, batch: Batch, owners: list[int], documents: list[Document]) -> Batch:
        from pykettle.steps.mongodb.json_text import serialize
        from pykettle.steps.mongodb.reading import column, follow, unwind, within

        if self._array is not None:
            parents, items = unwind(documents, self._array)
            owners, documents = [owners[at] for at in parents], [documents[at] for at in parents]
        found = [
            within(items, path[path.index(_EACH) + 1 :]) if _EACH in path else follow(documents, path)
            for path in self._paths
        ]
        columns = list(map(column, found or [list(map(serialize, documents))], self._added()))
        if not len(batch.layout):
            return Batch.of(self.layout(batch.layout), columns)
        return batch.take(pl.Series(owners, dtype=pl.UInt32)).extended(self.layout(batch.layout), columns)


def _filled(text: str, values: dict[str, str]) -> str:
    """As in Kettle, the mark of a field that is null stays."""
    return re.sub(r"\?\{[^}]*\}", lambda mark: values.get(mark[0], mark[0]), text)
