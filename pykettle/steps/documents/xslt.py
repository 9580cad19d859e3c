from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from pykettle.engine import RowStep, setting, step
from pykettle.errors import KettleError
from pykettle.files.paths import shown
from pykettle.steps.documents.stylesheets import OutputProperty, Parameter, Stylesheet
from pykettle.steps.documents.xml_parsing import XmlReader, read_program
from pykettle.values import Field, Layout, Row, Type


@step("XSLT")
class Xslt(RowStep):
    """Transforms the XML in a field with an XSLT 1.0 stylesheet."""

    xml_field: str = setting("fieldname", role="input_field")
    result_field: str = setting("resultfieldname", variables=True)
    stylesheet_file: str = setting("xslfilename", variables=True, role="reads_file")
    stylesheet_in_field: bool = setting("xslfilefielduse")
    stylesheet_field: str = setting("xslfilefield")
    field_names_file: bool = setting("xslfieldisafile", default=True)
    parameters: list[Parameter] = setting("parameters/parameter")
    properties: list[OutputProperty] = setting("outputproperties/outputproperty")

    error_code = "XSLT01"
    ignores = ("xslfactory",)

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(Field(self.result_field))

    def prepare(self, incoming: Layout) -> None:
        for name in (self.xml_field, *(each.source for each in self.parameters)):
            incoming.index(name)
        if self.stylesheet_in_field:
            incoming.index(self.stylesheet_field)
        elif not self.path(self.stylesheet_file).is_file():
            raise KettleError(f"there is no stylesheet {shown(self.path(self.stylesheet_file))}")
        self._reader, self._stylesheet = XmlReader(), lru_cache(64)(self._compile)

    def _compile(self, source: str) -> Stylesheet:
        if self.stylesheet_in_field and not self.field_names_file:
            return Stylesheet(self._reader.text(source, f"field {self.stylesheet_field!r}"), self.properties)
        return Stylesheet(read_program(self.path(source)), self.properties)

    def apply_row(self, row: Row) -> Iterable[Row]:
        source = self.value(row, self.stylesheet_field) if self.stylesheet_in_field else self.stylesheet_file
        stylesheet = self._stylesheet(source or "")
        tree = self._reader.text(self.value(row, self.xml_field), f"field {self.xml_field!r}")
        return [
            (*row, stylesheet.apply(tree, {each.name: self._argument(row, each.source) for each in self.parameters}))
        ]

    def _argument(self, row: Row, name: str) -> Any:
        type = self.incoming[name].type
        return self.value(row, name, type if type.is_numeric or type is Type.BOOLEAN else Type.STRING)
