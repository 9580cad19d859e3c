"""Parses XML data, which can reach no file and no address: external entities and DTDs are never loaded."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

from lxml import etree

from pykettle.errors import KettleError
from pykettle.files.paths import is_local, shown

Tree: TypeAlias = etree._ElementTree
_SAFE: dict[str, Any] = {"resolve_entities": "internal", "no_network": True, "huge_tree": True, "collect_ids": False}
_CAUSES = {
    "ERR_INVALID_ENCODING": "Was it saved in another encoding than its first line declares?",
    "ERR_RESERVED_XML_NAME": "Nothing may stand before <?xml, not even an empty line",
    "ERR_DOCUMENT_END": "A document has one root element",
    "ERR_UNDECLARED_ENTITY": "Entities that lie in other files are never read",
    "WAR_UNDECLARED_ENTITY": "Entities that lie in other files are never read",
}


class _NothingOutside(etree.Resolver):
    def resolve(self, url: str | None, public_id: str | None, context: Any) -> Any:  # type: ignore[override]
        return self.resolve_string("", context)  # type: ignore[call-arg]


def parser(kind: Any = etree.XMLParser, **options: Any) -> Any:
    made = kind(**_SAFE, attribute_defaults=True, **options)
    made.resolvers.add(_NothingOutside())
    return made


class _LocalFiles(etree.Resolver):
    def resolve(self, url: str | None, public_id: str | None, context: Any) -> Any:  # type: ignore[override]
        if re.match(r"(?!file:/(?:[^/]|//[^/]))[a-zA-Z][a-zA-Z0-9+.-]+:|//|\\\\", url or ""):
            return self.resolve_string("", context)  # type: ignore[call-arg]
        return None


def read_program(path: Path) -> Tree:
    """A schema or a stylesheet that a step names. Unlike data, it may include other local files."""
    reader = etree.XMLParser(**_SAFE)
    reader.resolvers.add(_LocalFiles() if is_local(path) else _NothingOutside())
    with well_formed(shown(path)):
        return etree.fromstring(path.read_bytes(), reader, base_url=shown(path)).getroottree()


class Malformed(KettleError):
    pass


@contextmanager
def well_formed(origin: str) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        code = error.code  # type: ignore[attr-defined]
        cause = next((text for name, text in _CAUSES.items() if getattr(etree.ErrorTypes, name) == code), "")
        raise Malformed(f"{origin} is not well-formed XML: {error.msg}{cause and '. '}{cause}") from None


class XmlReader:
    """For one thread."""

    def __init__(self, **options: Any) -> None:
        self._for_files, self._for_text = parser(**options), parser(encoding="utf-8", **options)

    def text(self, text: str | None, origin: str) -> Tree:
        """Text is decoded already, so the encoding that it declares does not count."""
        if not text:
            raise Malformed(f"{origin} is empty, and should hold XML")
        try:
            return etree.fromstring(text.encode(), self._for_text).getroottree()
        except etree.XMLSyntaxError:
            with well_formed(origin):
                raise

    def file(self, file: IO[bytes], origin: str) -> Tree:
        with file, well_formed(origin):
            return etree.fromstring(file.read(), self._for_files).getroottree()
