from collections.abc import Iterator

import polars as pl

from pykettle.engine import MapStep, Settings, setting, step
from pykettle.steps.documents.xml_text import attribute_order, check_name, element, saxon_declaration, saxon_escaped
from pykettle.values import Batch, Field, Layout, Type, convert, is_null
from pykettle.values.columns import only

_LOCALE_MASK = "#,##0.###"  # Java's default


class XmlPart(Settings):
    name: str = setting("name", role="input_field", inject="OUTPUT_FIELD_NAME")
    element: str = setting("element", inject="OUTPUT_ELEMENT_NAME")
    format: str = setting("format", inject="OUTPUT_FORMAT")
    currency: str = setting("currency", inject="OUTPUT_CURRENCY_SYMBOL")
    decimal: str = setting("decimal", inject="OUTPUT_DECIMAL_SYMBOL")
    grouping: str = setting("group", inject="OUTPUT_GROUPING_SYMBOL")
    if_null: str = setting("nullif", inject="OUTPUT_NULL_STRING")
    is_attribute: bool = setting("attribute", inject="OUTPUT_ATTRIBUTE")
    parent: str = setting("attributeParentName", inject="OUTPUT_ATTRIBUTE_PARENT_NAME")
    # These can be injected, but change nothing.
    type: str = setting("type", inject="OUTPUT_TYPE")
    length: int = setting("length", default=-1, inject="OUTPUT_LENGTH")
    precision: int = setting("precision", default=-1, inject="OUTPUT_PRECISION")

    @property
    def tag(self) -> str:
        return self.element or self.name


@step("AddXML")
class AddXml(MapStep):
    """Adds a field that holds other fields as one XML element."""

    value_field: str = setting("valueName", inject="VALUE_NAME")
    root: str = setting("xml_repeat_element", inject="ROOT_NODE")
    encoding: str = setting("encoding", default="UTF-8", inject="ENCODING")
    omits_declaration: bool = setting("file/omitXMLheader", inject="OMIT_XML_HEADER")
    omits_nulls: bool = setting("file/omitNullValues", inject="OMIT_NULL_VALUES")
    parts: list[XmlPart] = setting("fields/field", inject="OUTPUT_FIELDS")

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(Field(self.value_field))

    def prepare(self, incoming: Layout) -> None:
        for name in (self.root, *(part.tag for part in self.parts)):
            check_name(name)

    def apply(self, batch: Batch) -> Batch:
        texts = [self._text(batch, part) for part in self.parts]
        attributes = self._attributes(texts)
        content: list[pl.Series] = []
        for at, (part, text) in enumerate(zip(self.parts, texts, strict=True)):
            if part.is_attribute:
                continue
            if part.tag != self.root:
                whole = element(part.tag, _written(attributes[at]), [text], batch.size) if at in attributes else None
                text = f"<{part.tag}>" + text + f"</{part.tag}>" if whole is None else only(whole, text.is_not_null())
            content.append(text)
        xml = element(self.root, _written(attributes.get(-1, {})), content, batch.size)
        xml = xml if self.omits_declaration else saxon_declaration(self.encoding) + xml
        return batch.extended(self.outgoing, [xml])

    def _attributes(self, texts: list[pl.Series]) -> dict[int, dict[str, pl.Series]]:
        """By their element's position, the root's being -1. Each goes to the first earlier element that it names."""
        found: dict[int, dict[str, pl.Series]] = {}
        for at, (part, text) in enumerate(zip(self.parts, texts, strict=True)):
            if not part.is_attribute:
                continue
            parents = [
                position
                for position, other in enumerate(self.parts[:at])
                if not other.is_attribute and other.tag != self.root and part.parent in (other.tag, "*")
            ]
            for parent in (*parents, -1):
                here = text if parent < 0 else only(text, texts[parent].is_not_null())
                earlier = found.setdefault(parent, {}).get(part.tag, here)
                found[parent][part.tag] = here.zip_with(here.is_not_null(), earlier)
                text = only(text, here.is_null())
        return found

    def _text(self, batch: Batch, part: XmlPart) -> pl.Series:
        """Escaped, and null where it is left out."""
        field, column = batch.layout[part.name], batch.column(part.name)
        if field.type.is_numeric:
            mask = part.format or _LOCALE_MASK
            shown = Field(
                field.name, field.type, mask=mask, decimal=part.decimal, grouping=part.grouping, currency=part.currency
            )
        elif field.type.is_date and part.format:
            column, shown = batch.column(part.name, Type.DATE), Field(field.name, Type.DATE, mask=part.format)
        else:
            shown = field.with_(encoding="UTF-8") if field.type is Type.BINARY else field
        text = only(convert(column, shown, Type.STRING), ~is_null(column, field))
        return saxon_escaped(
            text if self.omits_nulls else text.fill_null(part.if_null), self.encoding, part.is_attribute
        )


def _written(attributes: dict[str, pl.Series]) -> Iterator[pl.Series]:
    for name in sorted(attributes, key=attribute_order):
        yield f' {name}="' + attributes[name] + '"'
