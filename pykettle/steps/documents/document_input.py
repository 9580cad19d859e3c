"""What steps that take rows out of documents share: where the documents come from, and the fields added to each row."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, ClassVar

import polars as pl

from pykettle.engine import setting
from pykettle.errors import KettleError
from pykettle.files.paths import name_of, shown
from pykettle.steps.field_spec import FieldSpec
from pykettle.steps.file_cells import Failures, Repeater, converted, without
from pykettle.steps.file_facts import FileFacts
from pykettle.steps.file_list import FileListStep, assembled, numbers
from pykettle.values import Batch, Field, Layout, Problem, Trim, Type, parse, trim
from pykettle.values.columns import only


class DocumentField(FieldSpec):
    name: str = setting("name", variables=True)
    trim: Trim = setting("trim_type")
    repeats: bool = setting("repeat")


@dataclass
class Documents:
    """Documents that are read together: those in a batch's field, or one file."""

    rows: Batch  # the incoming row of each; it has no fields for a file of the grid
    origin: str  # for messages
    texts: pl.Series | None = None
    path: Path | None = None
    downloaded: bytes = b""

    def open(self) -> IO[bytes]:
        """The one document, if there are no `texts`."""
        return self.path.open("rb") if self.path else io.BytesIO(self.downloaded)

    def read(self) -> bytes:
        with self.open() as file:
            return file.read()


class _LimitReached(Exception):
    pass


class DocumentInput(FileListStep, FileFacts):
    """Reads the files of its grid, or the documents, file names or URLs in a field."""

    from_rows: bool = setting("IsInFields", inject=("SOURCE_IN_FIELD", "IN_FIELD"))
    names_files: bool = setting("IsAFile", inject=("SOURCE_FIELD_IS_FILENAME", "IN_FILE"))
    names_urls: bool = setting("readurl", inject=("READ_SOURCE_AS_URL", "READ_URL"))
    source_field: str = setting("valueField", inject="SOURCE_FIELD_NAME")
    skips_empty: bool = setting("IsIgnoreEmptyFile", inject=("IGNORE_EMPTY_FILE", "IGNORE_EMPTY_FILES"))
    allows_no_file: bool = setting("doNotFailIfNoFile", inject=("DO_NOT_FAIL_IF_NO_FILE", "IGNORE_MISSING_FILES"))
    adds_to_result: bool = setting("addresultfile", inject="ADD_RESULT_FILE")
    includes_name: bool = setting("include", inject="FILE_NAME_OUTPUT")
    file_field: str = setting("include_field", variables=True, inject="FILE_NAME_FIELDNAME")
    numbers_rows: bool = setting("rownum", inject=("ROW_NUMBER_OUTPUT", "INCLUDE_ROWNUMBER"))
    row_number_field: str = setting("rownum_field", variables=True, inject=("ROW_NUMBER_FIELDNAME", "ROWNUMBER_FIELD"))
    limit: int = setting("limit", inject=("ROW_LIMIT", "ROWLIMIT"))

    checks_required: ClassVar[bool] = True
    name_length: ClassVar[int] = 250

    # What a step defines

    def specs(self) -> Sequence[DocumentField]:
        raise NotImplementedError

    def read(self, documents: Documents) -> None:
        """Finds their rows, and calls `send`."""
        raise NotImplementedError

    def passed(self, incoming: Layout) -> list[int]:
        """The positions of the incoming fields that go on."""
        return list(range(len(incoming)))

    def own_fields(self) -> list[Field]:
        """Those between the row number and the file's facts."""
        return []

    def read_empty(self, documents: Documents) -> None:
        """For a file of no bytes, which the step was told to ignore."""
        self.log.basic(f"Skipped {documents.origin}, which is empty")

    def refuse(self, documents: Documents, message: str) -> None:
        """For a file that is missing."""
        raise KettleError(message)

    # What it inherits

    def layout(self, incoming: Layout) -> Layout:
        before = Layout(incoming[at] for at in self.passed(incoming)) if self.from_rows else Layout()
        fields = [spec.field() for spec in self.specs()]
        fields += [Field(self.file_field, length=self.name_length)] * self.includes_name
        fields += [Field(self.row_number_field, Type.INTEGER, 10, 0)] * self.numbers_rows
        return before.add(*fields, *self.own_fields(), *self.fact_fields())

    def process(self) -> None:
        self.next_number, self._repeater = 1, Repeater()
        if self.from_rows and not self.input.peek():
            return
        self.outgoing = self.layout(self.input.layout if self.from_rows else Layout())
        with suppress(_LimitReached):
            for documents in self._in_field() if self.from_rows else self._in_grid():
                if documents.path:
                    self._read_file(documents, documents.path)
                else:
                    self.read(documents)

    def _in_grid(self) -> Iterator[Documents]:
        listing, row = self.list_files(), Batch.of(Layout(), [], 1)
        if self.checks_required:
            listing.check()
        if not listing.found and not self.allows_no_file:
            names = ", ".join(shown(self.path(line.name)) for line in self.files if line.name)
            self.refuse(Documents(row, ""), f"there is no file to read: {names or 'none is named'}")
        return (Documents(row, shown(path), path=path) for path in listing.found)

    def _in_field(self) -> Iterator[Documents]:
        origin = f"field {self.source_field!r}"
        for batch in self.input:
            texts = batch.text(self.source_field)
            if not self.names_files and not self.names_urls:
                yield Documents(batch, origin, texts)
                continue
            for name, row in zip(texts, batch.split(1), strict=True):
                if not name:
                    self.refuse(Documents(row, origin), f"{origin} is empty, and should name a file")
                elif not self.names_files and name.lower().startswith(("http:", "https:")):
                    data = self.interruptibly(partial(self._download, self.substitute(name)))
                    yield Documents(row, f"the URL in {origin}", downloaded=data)
                else:
                    path = self.path(self.substitute(name))
                    yield Documents(row, shown(path), path=path)

    def _download(self, url: str) -> bytes:
        from pykettle.net.http import Request, exchange

        with exchange(self.run, Request(url)) as response:
            if not response.ok:
                raise KettleError(f"the URL in field {self.source_field!r} answers with status {response.status_code}")
            return response.content

    def _read_file(self, documents: Documents, path: Path) -> None:
        if not path.is_file():
            self.refuse(documents, f"there is no file {documents.origin}")
            return
        self.start_file(path)
        if self.skips_empty and not path.stat().st_size:
            self.read_empty(documents)
        else:
            self.read(documents)

    def send_texts(self, documents: Documents, owners: pl.Series, texts: Sequence[pl.Series], *own: object) -> None:
        """Trims and converts each field's text, and sends the rows. A field that repeats does so for empty text."""

        def typed(column: pl.Series, spec: DocumentField) -> pl.Series:
            column = trim(column, spec.trim)
            return parse(only(column, column != "") if spec.repeats else column, spec.field())

        columns, failures = converted(partial(typed, *each) for each in zip(texts, self.specs(), strict=True))
        self.send(documents, owners, columns, failures, *own)

    def send(
        self, documents: Documents, owners: pl.Series, columns: list[pl.Series], failures: Failures, *own: object
    ) -> None:
        """Emits rows, each of which comes from the document whose position `owners` gives."""
        if not failures:
            self._emit_rows(documents, owners, columns, own)
        else:
            bad, good = list(failures), without(failures, len(owners))
            rejected = self.rejected_rows(documents, owners[bad], [column[bad] for column in columns], failures)
            messages = (f"{documents.origin}: {faults[min(faults)]}" for faults in failures.values())
            problems = dict(enumerate(map(self.problem, messages)))
            if self.limit > 0 and len(last := good.arg_true().slice(self.limit - self.next_number, 1)):
                problems = {at: problem for at, problem in problems.items() if bad[at] < last[0]}
            if fatal := self.first_fatal(rejected, problems):
                good &= numbers(0, len(owners)) < bad[fatal[0]]
            self._emit_rows(documents, owners.filter(good), [column.filter(good) for column in columns], own)
            self.reject(rejected, problems)
        if 0 < self.limit < self.next_number:
            raise _LimitReached

    def _emit_rows(
        self, documents: Documents, owners: pl.Series, columns: list[pl.Series], own: Sequence[object]
    ) -> None:
        size = len(owners) if self.limit <= 0 else min(len(owners), self.limit - self.next_number + 1)
        for at, spec in enumerate(self.specs()):
            columns[at] = self._repeater.fill(at, columns[at].head(size)) if spec.repeats else columns[at].head(size)
        path = documents.path
        parts: list[object] = [*self.fields_before(documents, owners.head(size)), *columns]
        parts += [path and name_of(path)] * self.includes_name + [numbers(self.next_number, size)] * self.numbers_rows
        facts = self.facts(path) if path else [None] * len(self.fact_fields())
        self.next_number += size
        self.counters.input += size
        self.emit(assembled(self.outgoing, size, [*parts, *own, *facts]))

    def fields_before(self, documents: Documents, owners: pl.Series) -> list[pl.Series]:
        return [documents.rows.raw(at).gather(owners) for at in self.passed(documents.rows.layout)]

    def rejected_rows(
        self, documents: Documents, owners: pl.Series, columns: list[pl.Series], failures: Failures
    ) -> Batch:
        """What the error hop gets for the rows that failed: by default, the incoming row of each."""
        return documents.rows.take(owners)

    def problem(self, message: str) -> Problem:
        return Problem(message)


def owners_of(counts: Sequence[int] | pl.Series) -> pl.Series:
    """Each position, as often as its count says."""
    repeated = pl.int_range(len(counts), dtype=pl.UInt32).repeat_by(pl.Series(counts, dtype=pl.UInt32))
    return pl.select(repeated).to_series().explode(empty_as_null=False)
