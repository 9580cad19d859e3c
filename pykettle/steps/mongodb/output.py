import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from pykettle.engine import Settings, setting, step
from pykettle.engine.shapes import StreamStep
from pykettle.errors import KettleError
from pykettle.steps.mongodb.base import Document, MongoStep
from pykettle.values import Batch, Layout, Problem, Row

_WRITES_AT_ONCE = 1000


class DocumentField(Settings):
    name: str = setting("incoming_field_name", variables=True, role="input_field", inject="INCOMING_FIELD_NAME")
    path: str = setting("mongo_doc_path", variables=True, inject="MONGO_DOCUMENT_PATH")
    uses_name: bool = setting("use_incoming_field_name_as_mongo_field_name", inject="INCOMING_AS_MONGO")
    is_json: bool = setting("json_field", inject="JSON")
    keeps_null: bool = setting("allow_null", inject="INSERT_NULL")
    is_match: bool = setting("update_match_field", inject="UPDATE_MATCH_FIELD")
    modifier: str = setting("modifier_update_operation", default="N/A", variables=True, inject="MODIFIER_OPERATION")
    policy: Literal["Insert&Update", "Insert", "Update"] = setting("modifier_policy", inject="MODIFIER_POLICY")

    @property
    def full_path(self) -> str:
        return ".".join(filter(None, (self.path, self.name * self.uses_name)))

    @property
    def is_whole(self) -> bool:
        """It holds a whole document or query."""
        return self.is_json and not self.path and not self.uses_name

    @property
    def modifies(self) -> bool:
        return not self.is_match and self.modifier not in ("", "N/A")


class Index(Settings):
    keys: str = setting("path_to_fields", inject="INDEX_FIELD")  # such as a.b:1,c:-1
    drops: bool = setting("drop", inject="DROP")
    unique: bool = setting("unique", inject="UNIQUE")
    sparse: bool = setting("sparse", inject="SPARSE")

    def directions(self) -> list[tuple[str, int]]:
        parts = [re.sub(r"\[.*?\]", "", part).partition(":") for part in self.keys.split(",")]
        return [(key.strip(), int(direction or 1)) for key, _, direction in parts]


@dataclass(slots=True)
class _Write:
    row: int
    document: Document
    query: Document | None = None  # None inserts

    @property
    def is_modifier(self) -> bool:
        return self.query is not None and next(iter(self.document), "").startswith("$")


@step("MongoDbOutput")
class MongoDbOutput(MongoStep, StreamStep):
    """Inserts, replaces or modifies a document for each row, and then creates or drops indexes."""

    truncates: bool = setting("truncate", inject="TRUNCATE")
    updates: bool = setting("update", inject="UPDATE")
    upserts: bool = setting("upsert", inject="UPSERT")
    updates_many: bool = setting("multi", inject="MULTI")
    uses_modifiers: bool = setting("modifier_update", inject="MODIFIER_UPDATE")
    write_concern: str = setting("write_concern")
    write_timeout_ms: int = setting("w_timeout")
    journaled: bool = setting("journaled_writes")
    retries: int = setting("write_retries", default=5, inject="RETRY_NUMBER")
    retry_seconds: int = setting("write_retry_delay", default=10, inject="RETRY_DELAY")
    batch_size: str = setting("batch_insert_size", inject="BATCH_INSERT_SIZE")  # changes no result
    fields: list[DocumentField] = setting("mongo_fields/mongo_field", inject="FIELDS")
    indexes: list[Index] = setting("mongo_indexes/mongo_index", inject="INDEXES")

    error_code = "MongoDbOutput"

    def options(self) -> dict[str, Any]:
        concern = self.write_concern.strip()
        given = {"wTimeoutMS": self.write_timeout_ms, "journal": self.journaled}
        wanted = {"w": max(int(concern), 0) if re.fullmatch(r"-?\d+", concern) else concern or 1}
        return super().options() | wanted | {name: value for name, value in given.items() if value}

    def open(self) -> None:
        if not self.fields:
            raise KettleError("it has no fields to write")
        super().open()

    def prepare(self, incoming: Layout) -> None:
        from pykettle.steps.mongodb.writing import Mapping

        for line in self.fields:
            incoming.index(line.name)
        self._mapping = Mapping(self.fields)
        self._matches = self.updates or self.upserts or self.updates_many
        if self._matches and not any(line.is_match for line in self.fields):
            raise KettleError("an update needs a match field")
        policies = {line.policy for line in self.fields if line.modifies} - {"Insert&Update"}
        self._looks_first = self._matches and self.uses_modifiers and bool(policies)
        self._is_due_to_truncate = self.truncates

    def consume(self, batch: Batch) -> None:
        from pykettle.steps.mongodb.writing import values_of

        rows = zip(*(values_of(batch, line) for line in self.fields), strict=True)
        problems: dict[int, Problem] = {}
        for writes in self._grouped(rows):
            if self._is_due_to_truncate:  # only now, when the settings have proved fit for some rows
                self.ask(lambda: self.documents.delete_many({}))
                self._is_due_to_truncate = False
            while writes and not self.first_fatal(batch, problems):
                writes = self._send(writes, problems)
            if self.first_fatal(batch, problems):
                break
        fatal = self.first_fatal(batch, problems)
        done = batch.slice(0, fatal[0]) if fatal else batch
        self.counters.output += done.size
        self.emit(done)  # rejected rows too, as in Kettle
        self.reject(batch, problems)

    def _grouped(self, rows: Iterator[Row]) -> Iterator[list[_Write]]:
        writes = []
        for position, row in enumerate(rows):
            if write := self._write_for(position, self._mapping.parsed(row)):
                writes.append(write)
            if self._looks_first or len(writes) == _WRITES_AT_ONCE:
                yield writes
                writes = []
        yield writes

    def _write_for(self, position: int, row: Row) -> _Write | None:
        query = self._mapping.query(row) if self._matches else None
        if self._matches and query is None:
            return None
        if self._matches and self.uses_modifiers:
            exists = self._looks_first and self.ask(lambda: self.documents.find_one(query, ["_id"]))
            document = self._mapping.modifiers(row, left_out="Insert" if exists else "Update") or None
        else:
            document = self._mapping.document(row)
        return None if document is None else _Write(position, document, query)

    def _send(self, writes: list[_Write], problems: dict[int, Problem]) -> list[_Write]:
        """Gives the writes that are left after one that the server refuses."""
        for tries in range(max(self.retries, 0) + 1):
            if tries:
                self.log.basic(f"MongoDB does not answer; trying again in {self.retry_seconds} seconds")
                self.stop.sleep(self.retry_seconds)
            if (refusals := self.ask(lambda: self._try(writes, tries))) is not None:  # noqa: B023
                break
        if not refusals:
            return []
        at, refusal = refusals[0]["index"], refusals[0]
        if self.retries > 0 and refusal["code"] == 11000 and not self._matches and writes[at].query is None:
            return list(map(_as_save, writes[at:]))  # Kettle's retry replaces the document that has this _id
        problems[writes[at].row] = Problem(refusal["errmsg"])
        return writes[at + 1 :]

    def _try(self, writes: list[_Write], tries: int) -> list[Document] | None:
        """The server's refusals; or None if the connection failed and trying again can do no harm."""
        errors = self._pymongo.errors
        try:
            self.documents.bulk_write([self._request(_as_save(write) if tries else write) for write in writes])
        except errors.BulkWriteError as error:
            if unconfirmed := error.details["writeConcernErrors"]:
                raise KettleError(f"MongoDB does not confirm the write: {unconfirmed[0]['errmsg']}") from None
            return error.details["writeErrors"]
        except errors.ConnectionFailure as error:
            may_have_arrived = not isinstance(error, errors.ServerSelectionTimeoutError)
            if tries >= self.retries or (may_have_arrived and any(write.is_modifier for write in writes)):
                raise
            return None
        return []

    def _request(self, write: _Write) -> Any:
        if write.query is None:
            return self._pymongo.InsertOne(write.document)
        if write.is_modifier:
            kind = self._pymongo.UpdateMany if self.updates_many else self._pymongo.UpdateOne
            return kind(write.query, write.document, self.upserts)
        if self.updates_many:
            raise KettleError("a multi-update needs modifiers: MongoDB replaces only one document at a time")
        return self._pymongo.ReplaceOne(write.query, write.document, self.upserts or not self._matches)

    def finish(self) -> None:
        self.ask(self._change_indexes)

    def _change_indexes(self) -> None:
        for index in self.indexes:
            if not index.drops:
                self.documents.create_index(index.directions(), unique=index.unique, sparse=index.sparse)
            elif not self.truncates:
                self.documents.drop_index(index.directions())


def _as_save(write: _Write) -> _Write:
    """An insert that can be repeated. The driver gives a document its _id when it is first sent."""
    if write.query is not None or "_id" not in write.document:
        return write
    return _Write(write.row, write.document, {"_id": write.document["_id"]})
