"""Files for java.io and its kin. Nothing stays open between calls, so a script cannot leak a handle."""

import os
import shutil
import stat
from pathlib import Path
from typing import Any

from pykettle.engine.component import Component
from pykettle.files.paths import name_of, url_of


def _path(component: Component, name: str, writing: bool = False) -> Path:
    """In Kettle's URLs a percent sign begins an escape; in the names that Java's own classes take, it does not."""
    return component.path(name if "://" in name else name.replace("%", "%25"), writing)


def url(component: Component, name: str) -> str:
    return url_of(component.path(name))


def resolved(component: Component, name: str) -> str:
    return name_of(_path(component, name).resolve()).replace("%25", "%")


def status(component: Component, name: str) -> dict[str, Any]:
    path = _path(component, name)
    found, is_local = path.stat(), isinstance(path, Path)
    return {
        "is_file": stat.S_ISREG(found.st_mode),
        "is_folder": stat.S_ISDIR(found.st_mode),
        "size": found.st_size,
        "modified": int(found.st_mtime * 1000),
        "readable": not is_local or os.access(path, os.R_OK),
        "writable": not is_local or os.access(path, os.W_OK),
    }


def names(component: Component, folder: str) -> list[str]:
    return sorted(path.name for path in _path(component, folder).iterdir())


def read(component: Component, name: str, start: int, size: int) -> bytes:
    with _path(component, name).open("rb") as file:
        file.seek(start)
        return file.read(size)


def write(component: Component, name: str, data: bytes, append: bool) -> None:
    with _path(component, name, writing=True).open("ab" if append else "wb") as file:
        file.write(data)


def create(component: Component, name: str) -> bool:
    try:
        _path(component, name, writing=True).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def make_folder(component: Component, name: str, parents: bool) -> bool:
    _path(component, name, writing=True).mkdir(parents=parents)
    return True


def delete(component: Component, name: str) -> bool:
    path = _path(component, name, writing=True)
    path.rmdir() if path.is_dir() else path.unlink()
    return True


def copy(component: Component, source: str, target: str) -> None:
    origin, destination = _path(component, source), _path(component, target, writing=True)
    if destination.exists() and destination.samefile(origin):
        return
    with origin.open("rb") as reading, destination.open("wb") as writing:
        shutil.copyfileobj(reading, writing)


def move(component: Component, source: str, target: str) -> bool:
    _path(component, source, writing=True).replace(_path(component, target, writing=True))
    return True
