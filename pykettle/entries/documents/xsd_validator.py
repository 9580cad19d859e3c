from pykettle.engine import Entry, Result, entry, setting
from pykettle.files.paths import shown
from pykettle.steps.documents.xml_parsing import Malformed, XmlReader
from pykettle.steps.documents.xsd_validator import read_schema, validate


@entry("XSD_VALIDATOR")
class XsdValidatorEntry(Entry):
    """Succeeds if an XML file is valid against a schema."""

    xml_file: str = setting("xmlfilename", variables=True, role="reads_file")
    schema_file: str = setting("xsdfilename", variables=True, role="reads_file")
    allows_doctype: bool = setting("allowExternalEntities")

    def execute(self, result: Result) -> None:
        try:
            self.interruptibly(self._validate)
            result.ok = True
        except Malformed as error:
            self.report(error)
            result.ok = False  # an answer, which Kettle counts as no error

    def _validate(self) -> None:
        schema, path = read_schema(self.path(self.schema_file)), self.path(self.xml_file)
        tree = XmlReader().file(path.open("rb"), shown(path))
        try:
            validate(tree, schema, self.allows_doctype)
        except Malformed as error:
            raise Malformed(f"{shown(path)}: {error}") from None
