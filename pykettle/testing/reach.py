"""How far above their own folder the files under test reach, and so which folder a test must copy."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pykettle.engine.preflight import components_below
from pykettle.engine.scope import Scope
from pykettle.errors import KettleError
from pykettle.files.paths import is_local, locate

_CLIMB = re.compile(r"(?:[^\n]*?[/\\])?\.\.(?:[/\\]+\.\.)*(?=[/\\]|$)")  # a name as far as its ../..


def folder_reached(scope: Scope, home: Path) -> Path:
    """`home` is where relative names start. A name that is absolute is not followed: it leads to the original."""
    repository = scope.run.options.repository
    return Path(os.path.commonpath([home, *_climbed_to(scope, home), *([repository.root] if repository else [])]))


def _climbed_to(top: Scope, home: Path) -> Iterator[Path]:
    for component in components_below(top):
        scope = component.scope
        names = [*component.with_role("reads_file"), *component.with_role("writes_file")]
        names += [child.filename for child in component.children()]
        relative = [name for name in names if name.startswith("..")]
        # A folder is often put together in a variable, and used elsewhere.
        texts = [*scope.parameters.values(), *(value for _, value in component.walk() if isinstance(value, str))]
        texts = [component.substitute(text) for text in texts if ".." in text]
        for name in [*relative, *(text for text in texts if text.startswith(scope.folder) and "://" in scope.folder)]:
            with suppress(KettleError):
                if (climb := _CLIMB.match(name)) and is_local(folder := locate(climb[0], {}, home)):
                    yield folder
