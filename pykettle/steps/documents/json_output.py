from typing import Literal

import polars as pl

from pykettle.engine import Settings, setting, step
from pykettle.errors import KettleError
from pykettle.steps.documents import json_text
from pykettle.steps.documents.document_output import DocumentOutput
from pykettle.steps.documents.xml_text import joined
from pykettle.steps.file_list import assembled, numbers
from pykettle.values import Batch, Field, Layout, Type, conventions, java_text
from pykettle.values.columns import only
from pykettle.values.hashes import hash_map_bucket, java_hash
from pykettle.values.text import replace_found


class Member(Settings):
    name: str = setting("name", role="input_field", inject="JSON_FIELDNAME")
    key: str = setting("element", variables=True, inject="JSON_ELEMENTNAME")


@step("JsonOutput")
class JsonOutput(DocumentOutput):
    """Makes blocks of rows into JSON, {"name":[{...},...]}, each in a field, in a file of its own, or both."""

    operation: Literal["outputvalue", "writetofile", "both"] = setting("operation_type", inject="OPERATION")
    block_name: str = setting("jsonBloc", variables=True, inject="JSON_BLOC_NAME")
    split_every: int = setting("nrRowsInBloc", variables=True, inject="NR_ROWS_IN_BLOC")
    value_field: str = setting("outputValue", variables=True, inject="OUTPUT_VALUE")
    object_per_field: bool = setting("compatibility_mode", inject="COMPATIBILITY_MODE")
    members: list[Member] = setting("fields/field", inject="JSON_FIELDS")
    file_name: str = setting("file/name", variables=True, role="writes_file", inject="FILE_NAME")
    encoding: str = setting("encoding", variables=True, inject="ENCODING")
    appends: bool = setting("file/append", inject="APPEND")
    partition_in_name: bool = setting("file/haspartno")
    waits_for_rows: bool = setting("file/DoNotOpenNewFileInit", inject="DONT_CREATE_AT_START")
    adds_to_result: bool = setting("AddToResult", inject="ADD_TO_RESULT")

    def layout(self, incoming: Layout) -> Layout:
        return incoming if self.operation == "writetofile" else incoming.add(Field(self.value_field))

    def open(self) -> None:
        if self.operation != "writetofile" and not self.value_field:
            raise KettleError("the field for the JSON has no name")
        self._start = f"{{{json_text.quoted(self.block_name)}:["
        self._held: list[pl.Series] = []  # the objects of the block that is not yet full
        self._in_block = 0
        if self.operation != "outputvalue" and not self.waits_for_rows:
            self._open_next()

    def _open_next(self) -> None:
        stem = "" if self.to_servlet else self.stem(self.files_opened, partition="null" * self.partition_in_name)
        if self.split_every > 0 and conventions().switch("KETTLE_JSON_OUTPUT_FORCE_SAME_OUTPUT_FILE"):
            stem = stem.rpartition("_")[0]
        self.open_file(self.with_extension(stem), self.appends)

    def prepare(self, incoming: Layout) -> None:
        for member in self.members:
            incoming.index(member.name)
        self._order = self.members
        if self.members and not self.object_per_field:  # Kettle's objects are HashMaps
            unique = list({member.key: member for member in self.members}.values())
            buckets = hash_map_bucket(java_hash(pl.Series([each.key for each in unique]), Type.STRING), len(unique))
            self._order = [unique[at] for at in sorted(range(len(unique)), key=buckets.__getitem__)]

    def consume(self, batch: Batch) -> None:
        self.attempt(self._take, batch)

    def _take(self, batch: Batch) -> None:
        objects = self._objects(batch)
        if self.operation != "outputvalue":
            self._write(objects)
        if self.operation == "writetofile":
            self._output(batch)
        else:
            self._emit_full_blocks(batch, objects)
        self._in_block += batch.size
        self._in_block %= self.split_every if self.split_every > 0 else self._in_block + 1

    def _objects(self, batch: Batch) -> pl.Series:
        parts: list[str | pl.Series] = []
        for member in self._order:
            before = "{" if not parts else "},{" if self.object_per_field else ","
            parts += [f"{before}{json_text.quoted(member.key or 'null')}:", _values(batch, member.name)]
        return joined([*(parts or ["{"]), "}"], batch.size)

    def _write(self, objects: pl.Series) -> None:
        in_block = self._in_block
        while len(objects):
            room = self.split_every - in_block if self.split_every > 0 else len(objects) + 1
            if not self.file:
                self._open_next()
            self.put("," if in_block else self._start)
            self.put(objects.head(room).str.join(","))
            if len(objects) >= room:
                self.put("]}")
                self.close_file()
            objects, in_block = objects.slice(room), 0

    def _emit_full_blocks(self, batch: Batch, objects: pl.Series) -> None:
        """Each block rides on its last row."""
        self._held.append(objects)
        size = self.split_every
        if size > 0 and (full := (self._in_block + batch.size) // size):
            held = pl.concat(self._held)
            blocks = held.head(full * size)
            blocks = blocks if size == 1 else blocks.reshape((full, size)).arr.join(",")
            self._held = [held.slice(full * size)]
            last_rows = batch.take(numbers(1, full) * size - self._in_block - 1)
            self._output(last_rows.extended(self.outgoing, [self._start + blocks + "]}"]))

    def _output(self, batch: Batch) -> None:
        self.counters.output += batch.size
        self.emit(batch)

    def finish(self) -> None:
        if self._in_block and self.file:
            self.put("]}")
        if self._in_block and self.operation != "writetofile":
            block = self._start + pl.concat(self._held).str.join(",") + "]}"
            self._output(assembled(self.outgoing, 1, [*[None] * len(self.incoming), block]))


def _values(batch: Batch, name: str) -> pl.Series:
    type = batch.layout[name].type
    if type is Type.NUMBER:
        column = batch.column(name)
        texts = java_text(only(column, column.is_finite()), type)
    elif type.is_numeric or type is Type.BOOLEAN:
        texts = java_text(batch.column(name), type)
    else:
        texts = '"' + replace_found(batch.text(name), json_text.ESCAPED, json_text.escape) + '"'
    return texts.fill_null("null")
