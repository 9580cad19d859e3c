import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal

import polars as pl

from pykettle.engine import setting, step
from pykettle.errors import KettleError, Unsupported
from pykettle.steps.documents.document_input import DocumentField, DocumentInput, Documents, owners_of
from pykettle.steps.documents.xml_parsing import Malformed, Tree, XmlReader, well_formed
from pykettle.steps.documents.xml_selection import ABSENT, PLAIN_STEP, Choice, Selection
from pykettle.steps.documents.xml_streaming import in_blocks, is_self_contained, pruned
from pykettle.steps.file_cells import Failures
from pykettle.steps.file_list import FileLine, assembled, file_lines
from pykettle.values import (
    BadValue,
    Batch,
    Field,
    Layout,
    Trim,
    Type,
    conventions,
    java_text_of,
    parse_value,
    trim_value,
)

_PRUNED_TOGETHER = 2000


class XmlField(DocumentField):
    name: str = setting("name", variables=True, inject="INPUTFIELD_NAME")
    xpath: str = setting("xpath", variables=True, inject="INPUTFIELD_XPATH")
    element: Literal["node", "attribute", "attribut"] = setting("element_type", inject="INPUTFIELD_ELEMENT_TYPE")
    result: Literal["valueof", "singlenode"] = setting("result_type", inject="INPUTFIELD_RESULT_TYPE")
    type: Type = setting("type", inject="INPUTFIELD_TYPE")
    format: str = setting("format", inject="INPUTFIELD_FORMAT")
    length: int = setting("length", default=-1, inject="INPUTFIELD_LENGTH")
    precision: int = setting("precision", default=-1, inject="INPUTFIELD_PRECISION")
    currency: str = setting("currency", inject="INPUTFIELD_CURRENCY")
    decimal: str = setting("decimal", inject="INPUTFIELD_DECIMAL")
    grouping: str = setting("group", inject="INPUTFIELD_GROUPING")
    trim: Trim = setting("trim_type", inject="INPUTFIELD_TRIM_TYPE")
    repeats: bool = setting("repeat", default=True, inject="INPUTFIELD_REPEAT")

    @property
    def path(self) -> str:
        before, slash, last = self.xpath.rpartition("/")
        return self.xpath if self.element == "node" else f"{before}{slash}@{last.removeprefix('@')}"


class XmlFileLine(FileLine):
    name: str = setting("name", variables=True, role="reads_file", inject="FILE_PATH")
    wildcard: str = setting("filemask", variables=True, inject="FILE_INCLUDE_MASK")
    exclude: str = setting("exclude_filemask", variables=True, inject="FILE_EXCLUDE_MASK")
    subfolders: bool = setting("include_subfolders", inject="FILE_INCLUDE_SUBFOLDERS")


@step("getXMLData")
class GetXmlData(DocumentInput):
    """Reads XML: a row for each node that the loop's XPath finds, and a field for each XPath from there."""

    fields: list[XmlField] = setting("fields/field", inject="INPUTFIELDS")
    files: list[XmlFileLine] = file_lines("FILENAMES", XmlFileLine)  # type: ignore[assignment]
    short_name_field: str = setting("shortFileFieldName", variables=True, inject="SHORT_FILE_FIELDNAME")
    modified_field: str = setting("lastModificationTimeFieldName", variables=True, inject="FILE_MODIFICATION_FIELDNAME")
    uri_field: str = setting("uriNameFieldName", variables=True, inject="FILE_URI_NAME_FIELDNAME")
    source_field: str = setting("XmlField", inject="XML_FIELD")
    loop: str = setting("loopxpath", variables=True, inject="LOOP_XPATH")
    prune_path: str = setting("prunePath", variables=True, inject="PRUNE_PATH")
    knows_namespaces: bool = setting("namespaceaware", inject="NAMESPACE_AWARE")
    drops_comments: bool = setting("ignorecomments", inject="IGNORE_COMMENTS")
    validates: bool = setting("validating", inject="VALIDATE")
    uses_tokens: bool = setting("usetoken", inject="USE_TOKENS")
    unused_encoding: str = setting("encoding", inject="ENCODING")  # in Kettle too, the file's first line decides

    error_code = "GetXMLData001"

    def specs(self) -> list[XmlField]:
        return self.fields

    def open(self) -> None:
        if not self.loop:
            raise KettleError("the loop's XPath is empty")
        self._loop = self._adapted(self.loop if self.loop.startswith("/") else f"/{self.loop}")
        self._paths = [self._adapted(self._with_tokens(spec.path, at)) for at, spec in enumerate(self.fields)]
        choices = [
            Choice(path, spec.result == "singlenode") for path, spec in zip(self._paths, self.fields, strict=True)
        ]
        self._selection = Selection(
            choices, conventions().switch("KETTLE_XML_MISSING_TAG_YIELDS_NULL_VALUE"), self._token
        )

    def _adapted(self, path: str) -> str:
        """When the step is "namespace aware", a plain name also matches in a default namespace."""
        if not self.knows_namespaces:
            return path
        return PLAIN_STEP.sub(lambda found: found[1] or f"*[name()='{found[2]}']", path)

    def _with_tokens(self, path: str, position: int) -> str:
        """@_name- stands for the value of an earlier field."""
        positions = {spec.name.lower(): at for at, spec in enumerate(self.fields)}

        def variable(token: re.Match[str]) -> str:
            at = positions.get(token[1].lower())
            return token[1] if at is None else f"$f{at} " if at < position else "'null'"

        return re.sub("@_([^-]*)-", variable, path) if self.uses_tokens else path

    def _token(self, at: int, text: str) -> str:
        field = self.fields[at].field()
        try:
            value = None if text == ABSENT else parse_value(trim_value(text, self.fields[at].trim), field)
        except BadValue:
            value = None  # the row fails when its fields are converted
        return "null" if value is None else java_text_of(value, field.type)

    def read(self, documents: Documents) -> None:
        prune_path = "" if self.from_rows else self.prune_path.strip().lstrip("/")
        options = {"remove_comments": self.drops_comments, "strip_cdata": False}
        streams = is_self_contained(self._loop, self._paths) and not self.validates
        if documents.texts is not None:
            self._read_field(documents, documents.texts, XmlReader(**options))
        elif streams and f"{self.loop.lstrip('/')}/".startswith(f"{prune_path}/" if prune_path else ""):
            with documents.open() as file, well_formed(documents.origin):
                texts = itertools.starmap(self._selection.text, in_blocks(file, self._loop, self._paths, **options))
                self._send_parts(documents, texts if prune_path else self._held(texts))
        elif prune_path:
            with documents.open() as file, well_formed(documents.origin):
                each = (self._select(tree, documents) for tree in pruned(file, prune_path, **options))
                groups = iter(lambda: list(itertools.islice(each, _PRUNED_TOGETHER)), [])
                self._send_parts(documents, map("".join, groups))
        else:
            tree = self.interruptibly(lambda: XmlReader(**options).file(documents.open(), documents.origin))
            self._send_parts(documents, [self.interruptibly(lambda: self._select(tree, documents))])

    def _select(self, tree: Tree, documents: Documents) -> str:
        if self.validates:
            _validate(tree, documents.origin)
        return self._selection.text(tree, self._loop)

    def _read_field(self, documents: Documents, texts: pl.Series, reader: XmlReader) -> None:
        found = []
        try:
            for text in texts.to_list():
                self.stop.check()
                found.append(self._select(reader.text(text, documents.origin), documents))
        except Malformed:
            self._send_found(documents, found)  # a malformed document takes no error hop, as in Kettle
            raise
        self._send_found(documents, found)

    def _held(self, texts: Iterable[str]) -> Iterator[str]:
        """Without a prune path, no row goes out until the whole file has proved well-formed."""
        spool, layout = self.spool(), Layout([Field("text")])
        for text in texts:
            self.stop.check()
            spool.append(Batch.from_rows(layout, [[text]]))
        for batch in spool:
            yield from batch.raw(0)
        spool.close()

    def _send_parts(self, documents: Documents, texts: Iterable[str]) -> None:
        held: list[str] = []
        for text in texts:
            self.stop.check()
            held.append(text)
            if sum(map(len, held)) > 2**21:
                self._send_found(documents, ["".join(held)])
                held = []
        self._send_found(documents, ["".join(held)])

    def _send_found(self, documents: Documents, texts: list[str]) -> None:
        counts, columns = self._selection.columns(texts)
        # Kettle tells nothing about a file that a field names.
        self.send_texts(replace(documents, path=None) if self.from_rows else documents, owners_of(counts), columns)

    def rejected_rows(
        self, documents: Documents, owners: pl.Series, columns: list[pl.Series], failures: Failures
    ) -> Batch:
        """The row as far as it was converted."""
        first_bad = pl.Series([min(faults) for faults in failures.values()])
        parts = self.fields_before(documents, owners)
        parts += [column.zip_with(first_bad > at, column.clear(1)) for at, column in enumerate(columns)]
        return assembled(self.outgoing, len(owners), parts + [None] * (len(self.outgoing) - len(parts)))


def _validate(tree: Tree, origin: str) -> None:
    dtd = tree.docinfo.internalDTD
    if tree.docinfo.system_url or tree.xpath("/*/@*[contains(local-name(), 'chemaLocation')]"):  # type: ignore[attr-defined]
        raise Unsupported("validating against a DTD or a schema that the XML data names. Use the XSD validator step")
    if dtd is None:
        raise Malformed(f"{origin} cannot be validated, as it has no DTD")
    if not dtd.validate(tree):
        raise Malformed(f"{origin} is not valid: {dtd.error_log[0].message}")  # type: ignore[index]
