"""XSLT 1.0 on libxslt. A stylesheet can open no file and no address while it runs."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from lxml import etree

from pykettle.engine import Settings, setting
from pykettle.errors import KettleError, Unsupported
from pykettle.steps.documents.xml_parsing import Tree
from pykettle.steps.documents.xml_selection import XSL
from pykettle.values import charsets


class OutputProperty(Settings):
    name: str = setting("name")
    value: str = setting("value", variables=True)


class Parameter(Settings):
    name: str = setting("name", variables=True)
    source: str = setting("field", variables=True)  # a field in the step, and the value itself in the job entry


class Stylesheet:
    def __init__(self, tree: Tree, properties: Iterable[OutputProperty]) -> None:
        root = tree.getroot()
        if not (root.get("version") or root.get(f"{{{XSL}}}version") or "1").startswith("1"):
            raise Unsupported("XSLT 2.0 or later. A stylesheet that needs only 1.0 runs if it says so")
        if any(re.search(r"(?<![\w-])document\s*\(", str(value)) for node in root.iter("*") for value in node.values()):
            raise Unsupported("XSLT's document(), with which data could name a file to read")
        self._output = {name: value for each in root.iterchildren(f"{{{XSL}}}output") for name, value in each.items()}
        self._output |= {each.name: each.value for each in properties}
        self.encoding = str(self._output.get("encoding") or "UTF-8")
        if etree.QName(root).namespace == XSL:
            known = {name: value for name, value in self._output.items() if re.fullmatch(r"[\w-]+", str(name))}
            etree.SubElement(root, f"{{{XSL}}}output", known | {"encoding": self.encoding})  # type: ignore[arg-type]
        try:
            self._transform = etree.XSLT(tree, access_control=etree.XSLTAccessControl.DENY_ALL)  # type: ignore[attr-defined]
        except etree.LxmlError as error:
            raise KettleError(f"the stylesheet is not valid: {error}") from None

    def apply(self, tree: Tree, parameters: Mapping[str, Any]) -> str:
        given = {name: _expression(value) for name, value in parameters.items() if value is not None}
        try:
            result: Any = self._transform(tree, **given)
        except etree.XSLTError as error:
            raise KettleError(f"the stylesheet failed: {error}") from None
        text = charsets.decode(bytes(result), self.encoding)
        if self._output.get("method") == "text":
            return text
        # Saxon always declares the encoding, and adds line ends only when it indents.
        text = re.sub(r'^<\?xml version="1.0"\?>', '<?xml version="1.0" encoding="UTF-8"?>', text)
        if self._output.get("indent") == "yes":
            return text
        return re.sub(r"^(<\?xml [^>]*>)\n", r"\1", text).removesuffix("\n")


def _expression(value: Any) -> Any:
    if isinstance(value, bool):
        return f"{str(value).lower()}()"
    return repr(value) if isinstance(value, int | float) else etree.XSLT.strparam(value)
