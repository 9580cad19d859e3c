"""From a file name as Kettle files write it to a path, and back."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import cast
from urllib.parse import unquote

from pykettle.errors import KettleError

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+]+:(//|[a-z]+:|/)")
_WINDOWS = re.compile(r"[a-zA-Z]:(/|$)|//[^/]+/[^/]+")


def locate(name: str, path_map: Mapping[str, str]) -> Path:
    """An absolute path. That of a remote URL is a UPath, which has the same methods."""
    text = name.replace("\\", "/")
    if text.startswith("file:"):
        text = unquote(text.removeprefix("file:"))
        rest = text.lstrip("/")
        slashes = len(text) - len(rest)
        text = rest if not slashes or _WINDOWS.match(rest) else f"//{rest}" if slashes > 4 else f"/{rest}"
    for prefix in sorted(path_map, key=len, reverse=True):
        start = prefix.replace("\\", "/").rstrip("/")
        if f"{text}/".lower().startswith(f"{start}/".lower()):
            text = path_map[prefix] + text[len(start) :]
            break
    if _URL.match(text):
        from upath import UPath

        return cast(Path, UPath(text))
    if os.name != "nt" and (root := _WINDOWS.match(text)):
        prefix = root[0].rstrip("/").replace("/", "\\")
        raise KettleError(
            f"{name} is a Windows path. Map it to a folder here, under [paths] in pykettle.toml: '{prefix}' = '/folder'"
        )
    return Path(os.path.abspath(text))


def url_of(path: Path) -> str:
    """A path as Kettle shows it in variables and result files."""
    if not isinstance(path, Path):
        return str(path)
    return "file:///" + path.as_posix().removeprefix("/").replace("%", "%25")
