import codecs
from collections.abc import Mapping
from typing import Literal

import polars as pl

from pykettle.engine import setting, step
from pykettle.errors import KettleError
from pykettle.model.properties import parse_properties
from pykettle.steps.documents.document_input import DocumentField, DocumentInput, Documents, owners_of
from pykettle.steps.documents.property_files import in_java_order, parse_ini
from pykettle.values import Field, charsets


class PropertyField(DocumentField):
    column: Literal["key", "value"] = setting("column")


@step("PropertyInput")
class PropertyInput(DocumentInput):
    """Reads Java properties files and INI files: a row for each key."""

    fields: list[PropertyField] = setting("fields/field")
    file_type: str = setting("file_type")  # "ini", or what the dialog shows in any language
    encoding: str = setting("encoding", default="UTF-8", variables=True)  # of an INI file; the others are Latin-1
    section: str = setting("section", variables=True)
    includes_section: bool = setting("ini_section")
    section_field: str = setting("ini_section_field", variables=True)
    resolves_variables: bool = setting("resolvevaluevariable")
    restarts_numbers: bool = setting("resetrownumber")
    from_rows: bool = setting("filefield")
    source_field: str = setting("filename_Field")
    adds_to_result: bool = setting("isaddresult", default=True)

    error_code = "PropertyInput001"
    name_length = 500

    def specs(self) -> list[PropertyField]:
        return self.fields

    def own_fields(self) -> list[Field]:
        return [Field(self.section_field, length=500)] * (self.includes_section and bool(self.section_field))

    def open(self) -> None:
        self.names_files = True

    def read(self, documents: Documents) -> None:
        if self.restarts_numbers:
            self.next_number = 0  # as in Kettle
        try:
            sections = self._sections(documents.read())
        except KettleError as error:
            raise KettleError(f"{documents.origin}: {error}") from None
        for section, options in sections.items():
            values = [
                value and self.substitute(value) if self.resolves_variables else value for value in options.values()
            ]
            columns = {"key": pl.Series(list(options), dtype=pl.String), "value": pl.Series(values, dtype=pl.String)}
            own = [section and self.substitute(section)] * len(self.own_fields())
            self.send_texts(documents, owners_of([len(values)]), [columns[spec.column] for spec in self.fields], *own)

    def _sections(self, data: bytes) -> Mapping[str | None, Mapping[str, str | None]]:
        if "ini" not in self.file_type.lower():
            encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "latin-1"
            return {None: in_java_order(parse_properties(charsets.decode(data, encoding)))}
        sections = parse_ini(charsets.decode(data, self.encoding))
        if self.section and self.section not in sections:
            raise KettleError(f"there is no section [{self.section}]")
        return {name: options for name, options in sections.items() if self.section in ("", name)}
