import re
from typing import Any

from lxml import etree

from pykettle.engine import Step, setting, step
from pykettle.errors import KettleError
from pykettle.steps.documents.xml_parsing import Tree, XmlReader
from pykettle.steps.documents.xml_selection import PLAIN_STEP
from pykettle.steps.documents.xml_text import as_saxon, saxon_declaration
from pykettle.values import Field, Layout, Type, java_text

# Kettle joins with no regard to namespaces, so a part may use a prefix that only the whole declares.
# Letters that no word has in this order hide prefixes and declarations from libxml2.
_COLON, _DECLARATION = "\u0e2f\u02d0", "xmlns\u02d1"


@step("XMLJoin")
class XmlJoin(Step):
    """Appends the XML in each row of one step to an element of the XML in the first row of another."""

    target_step: str = setting("targetXMLstep", role="info_step", inject="TARGET_XML_STEP")
    target_field: str = setting("targetXMLfield", inject="TARGET_XML_FIELD")
    source_step: str = setting("sourceXMLstep", role="info_step", inject="SOURCE_XML_STEP")
    source_field: str = setting("sourceXMLfield", inject="SOURCE_XML_FIELD")
    xpath: str = setting("targetXPath", inject="TARGET_XPATH")
    is_complex: bool = setting("complexJoin", inject="COMPLEX_JOIN")
    compare_field: str = setting("joinCompareField", inject="JOIN_COMPARE_FIELD")
    value_field: str = setting("valueXMLfield", inject="VALUE_XML_FIELD")
    encoding: str = setting("encoding", default="UTF-8", inject="ENCODING")
    omits_declaration: bool = setting("omitXMLHeader", inject="OMIT_XML_HEADER")
    omits_empty: bool = setting("omitNullValues", inject="OMIT_NULL_VALUES")

    def layout(self, incoming: Layout) -> Layout:
        return self.stream(self.target_step).declared_layout().add(Field(self.value_field))

    def process(self) -> None:
        targets, sources = self.stream(self.target_step), self.stream(self.source_step)
        if not (first := targets.peek()):
            self.log.basic("No rows found in target stream.")
            return
        self.counters.read += 1
        self._reader, row = XmlReader(), first.slice(0, 1)
        tree = self._parsed(row.text(self.target_field).item(), self.target_field)
        place = None if self.is_complex else self._place(tree, self.xpath)
        for batch in sources:
            keys = (
                java_text(batch.column(self.compare_field), batch.layout[self.compare_field].type)
                if self.is_complex
                else None
            )
            for at, text in enumerate(batch.text(self.source_field)):
                self.stop.check()
                part = self._parsed(text, self.source_field).getroot()
                if keys is not None:
                    if keys[at] is None:
                        raise KettleError(f"field {self.compare_field!r} is null, so the row has no place in the XML")
                    place = self._place(tree, self.xpath.replace("?", keys[at]))
                place.append(part)  # type: ignore[union-attr]
        self.emit(
            row.extended(row.layout.add(Field(self.value_field)), [row.constant(self._printed(tree), Type.STRING)])
        )

    def _parsed(self, text: str | None, field: str) -> Tree:
        tree = self._reader.text(text and _hidden(text), f"field {field!r}")
        if tree.docinfo.doctype:  # type: ignore[attr-defined]
            raise KettleError(f"field {field!r} holds a DOCTYPE, which this step does not allow")
        return tree

    def _place(self, tree: Tree, path: str) -> Any:
        hidden = re.sub("(::)|:", lambda found: found[1] or _COLON, path)
        by_local_name = PLAIN_STEP.sub(
            lambda found: found[1] or f"*[name()='{found[2]}' or substring-after(name(), '{_COLON}')='{found[2]}']",
            hidden,
        )
        for each in (hidden, by_local_name):
            try:
                # A relative path starts from the document, where lxml would start from its root element.
                found: Any = tree.xpath(each if each.lstrip().startswith(("/", "(")) else f"/{each}")
            except etree.XPathError:
                raise KettleError(f"{path!r} is not a valid XPath") from None
            if isinstance(found, list) and found and etree.iselement(found[0]):
                return found[0]
        raise KettleError(f"the XPath {path} finds no element in the target")

    def _printed(self, tree: Tree) -> str:
        root = tree.getroot()
        if self.omits_empty:
            for element in reversed(list(root.iterdescendants("*"))):
                if _is_empty(element):
                    element.tag = _DECLARATION
            etree.strip_elements(root, _DECLARATION, with_tail=False)
        shown = {_COLON: ":", _DECLARATION: "xmlns"}
        text = "" if self.omits_empty and _is_empty(root) else as_saxon(tree, self.encoding, shown)
        return text if self.omits_declaration else saxon_declaration(self.encoding) + text


def _hidden(text: str) -> str:
    return text.replace(":", _COLON).replace("xmlns", _DECLARATION)


def _is_empty(element: Any) -> bool:
    return not (element.attrib or element.text) and all(each.tag == _DECLARATION and not each.tail for each in element)
