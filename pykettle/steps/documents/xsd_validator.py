from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from lxml import etree

from pykettle.engine import RowStep, setting, step
from pykettle.errors import KettleError
from pykettle.files.paths import shown
from pykettle.steps.documents.xml_parsing import Malformed, Tree, XmlReader, read_program
from pykettle.values import Field, Layout, Row, Type


def read_schema(path: Path) -> etree.XMLSchema:
    try:
        return etree.XMLSchema(read_program(path))
    except etree.XMLSchemaParseError as error:
        raise Malformed(f"{shown(path)} is not a valid schema: {error}") from None


def validate(tree: Tree, schema: etree.XMLSchema, allows_doctype: bool) -> None:
    if tree.docinfo.doctype and not allows_doctype:  # type: ignore[attr-defined]
        raise Malformed("the XML has a DOCTYPE, which is not allowed")
    if not schema.validate(tree):
        first = schema.error_log[0]  # type: ignore[index]
        raise Malformed(f"line {first.line}: {first.message}")


@step("XSDValidator")
class XsdValidator(RowStep):
    """Tells whether the XML in a field, or in the file that it names, is valid against a schema."""

    xml_field: str = setting("xmlstream", role="input_field")
    names_file: bool = setting("xmlsourcefile")
    schema_source: Literal["filename", "fieldname", "noneed"] = setting("xsdsource")
    schema_file: str = setting("xdsfilename", variables=True, role="reads_file")
    schema_field: str = setting("xsddefinedfield")
    result_field: str = setting("resultfieldname", variables=True)
    answers_in_text: bool = setting("outputstringfield")
    if_valid: str = setting("ifxmlvalid", variables=True)
    if_invalid: str = setting("ifxmlunvalid", variables=True)
    adds_message: bool = setting("addvalidationmsg")
    message_field: str = setting("validationmsgfield", variables=True)
    allows_doctype: bool = setting("allowExternalEntities")

    error_code = "XSD001"

    def unsupported(self) -> Iterable[str]:
        if self.schema_source == "noneed":
            yield "a schema that the XML data names. Name the schema's file in the step"

    def layout(self, incoming: Layout) -> Layout:
        result = Field(self.result_field, Type.STRING if self.answers_in_text else Type.BOOLEAN)
        return incoming.add(result, *[Field(self.message_field)] * (self.adds_message and bool(self.message_field)))

    def prepare(self, incoming: Layout) -> None:
        incoming.index(self.xml_field)
        if self.schema_source == "fieldname":
            incoming.index(self.schema_field)
        elif not self.path(self.schema_file).is_file():
            raise KettleError(f"there is no schema file {shown(self.path(self.schema_file))}")
        self._reader = XmlReader()
        self._schemas: dict[str, etree.XMLSchema] = {}

    def apply_row(self, row: Row) -> Iterable[Row]:
        fault = self._fault(row)
        answer = (self.if_invalid if fault else self.if_valid) or None if self.answers_in_text else not fault
        return [(*row, answer, fault)[: len(self.outgoing)]]

    def _fault(self, row: Row) -> str | None:
        xml = self.value(row, self.xml_field)
        name = self.schema_file if self.schema_source == "filename" else self.value(row, self.schema_field) or ""
        try:
            if self.names_file:
                tree = self._reader.file((path := self.path(xml or "")).open("rb"), shown(path))
            else:
                tree = self._reader.text(xml, f"field {self.xml_field!r}")
            if name not in self._schemas:
                if not self.path(name).is_file():
                    return f"there is no schema file {shown(self.path(name))}"
                self._schemas[name] = read_schema(self.path(name))
            validate(tree, self._schemas[name], self.allows_doctype)
        except Malformed as error:
            return str(error)
        return None
