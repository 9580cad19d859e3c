"""Writes converted files, and never over one that somebody has edited."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pykettle.engine.scope import Scope
from pykettle.errors import explain
from pykettle.migrate.converter import Converter
from pykettle.migrate.survey import survey
from pykettle.model.converted import converted_name
from pykettle.model.loading import load_definition

_HEADER = "# Written by `pykettle convert`; edit freely. Checksum {}\n"


@dataclass
class Conversion:
    source: Path
    target: Path
    written: bool = False
    notes: list[str] = field(default_factory=list)


def convert(source: Path, folder: Path, secrets: dict[str, str], force: bool = False) -> Conversion:
    """`secrets` is shared by the files of one conversion, so that one name never stands for two passwords."""
    conversion = Conversion(source, converted_name(folder / source.name))

    def write(scope: Scope) -> None:
        converter = Converter(load_definition(source), secrets)
        body = converter.source()
        conversion.notes = converter.notes
        body = "".join(f"# Not converted: {' '.join(note.splitlines())}\n" for note in converter.notes) + body
        texts = [converter.side_files[name] for name in sorted(converter.side_files)]
        for name, text in {
            **converter.side_files,
            conversion.target.name: _HEADER.format(_checksum([body, *texts])) + body,
        }.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())
        conversion.written = True

    side_folder = folder / f"{source.name}.d"
    try:
        if not force and _is_edited(conversion.target, side_folder):
            conversion.notes = [f"{conversion.target} has been edited, and is left as it is; --force overwrites it"]
        else:
            survey(source, write)
    except Exception as error:
        conversion.notes = [explain(error)]
    return conversion


def _is_edited(module: Path, side_folder: Path) -> bool:
    if not module.exists():
        return side_folder.exists()
    header, _, body = module.read_bytes().decode(errors="replace").partition("\n")
    names = sorted(set(re.findall(rf'["\']({re.escape(side_folder.name)}/\w+\.\w+)["\']', body)))
    files = [module.parent / name for name in names]
    texts = [file.read_bytes().decode(errors="replace") for file in files if file.is_file()]
    return header.strip() != _HEADER.format(_checksum([body, *texts])).strip()


def _checksum(texts: Iterable[str]) -> str:
    """Line ends do not count, since git may change them."""
    return hashlib.sha256("\0".join(texts).replace("\r\n", "\n").encode()).hexdigest()[:12]
