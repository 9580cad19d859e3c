"""From a repository's XML export to a file repository."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from pykettle.errors import KettleError, LoadError
from pykettle.model.xml import Element

_EXTENSIONS = {"job": ".kjb", "transformation": ".ktr"}


def unpack(export: Path, folder: Path) -> list[tuple[str, Path]]:
    """Gives each name with its path in the folder. If the export is broken, nothing is written."""
    folder = folder.resolve()
    if folder.exists() and any(folder.iterdir()):
        raise KettleError(f"{folder} is not empty; choose a new folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    written = []
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch)
        for element in _definitions(export):
            name = element.findtext("info/name") or element.findtext("name") or ""
            directory = element.findtext("info/directory") or element.findtext("directory") or ""
            above = draft.joinpath(*map(_safe, filter(None, directory.split("/"))))
            above.mkdir(parents=True, exist_ok=True)
            path, number = above / f"{_safe(name)}{_EXTENSIONS[element.tag]}", 1
            while path.exists():
                path = path.with_stem(f"{_safe(name)} ({(number := number + 1)})")
            path.write_bytes(etree.tostring(element, encoding="UTF-8", xml_declaration=True, with_tail=False))
            written.append((name, path.relative_to(draft)))
        if not written:
            raise LoadError(f"{export} holds no job or transformation of a repository")
        (draft / "pykettle.toml").write_text('repository = "."\n')
        folder.mkdir(exist_ok=True)
        for path in list(draft.iterdir()):
            path.rename(folder / path.name)
    return written


def _definitions(export: Path) -> Iterator[Element]:
    """One at a time, as an export may be larger than memory."""
    with export.open("rb") as file:
        try:
            for _, element in etree.iterparse(file, tag=list(_EXTENSIONS), resolve_entities=False, no_network=True):
                if [each.tag for each in element.iterancestors()] == [f"{element.tag}s", "repository"]:
                    yield element
                    element.clear()
        except etree.XMLSyntaxError as error:
            raise LoadError(f"{export} is not well-formed XML: {error.msg}") from None


def _safe(name: str) -> str:
    """A name that stays in its folder."""
    return re.sub(r"[/\\\x00-\x1f]|^\.*$|(?<=^[A-Za-z]):", "_", name)
