"""Finds a child that is not where its caller says: files leave their machines and repositories, but stay together."""

import re
from pathlib import Path
from typing import NamedTuple

from pykettle.engine.children import ChildReference
from pykettle.engine.scope import Scope
from pykettle.model.repository import Repository

_LEVELS_ABOVE = 6


class Moved(NamedTuple):
    file: Path
    prefix: str  # the start of the name as it is written; "" for a repository's root
    folder: Path  # what that stands for here


def find_nearby(reference: ChildReference, scope: Scope) -> Moved | None:
    """The longest end of its name that leads to a file from the caller's folder, or from one above that."""
    name, extension = str(reference).replace("\\", "/"), reference.kind.extension
    folders = scope.definition.path.parents[:_LEVELS_ABOVE]
    complete = name.removesuffix(extension) + extension
    if not reference.filename and ":" not in name:
        for folder in () if scope.run.options.repository else folders:
            if (file := Repository(folder).find(complete)).is_file():
                return Moved(file, "", folder)
    elif not name.startswith(scope.folder) and (
        absolute := re.fullmatch(r"(?:file:)?/*?(/(?!\w:)[^/].*|\w:/.*)", complete)
    ):
        parts = absolute[1].split("/")
        for cut in range(1 if parts[0] else 2, len(parts)):
            for folder in folders:
                if (file := folder.joinpath(*parts[cut:])).is_file() and file != scope.definition.path:
                    return Moved(file, "/".join(parts[:cut]), folder)
    return None
