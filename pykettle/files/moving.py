"""Copies and moves a file, so that the target is either whole or as it was."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pykettle.errors import KettleError
from pykettle.files.streams import replacing


def refuse_same(source: Path, target: Path) -> None:
    if source == target or (isinstance(source, Path) and source.resolve() == target.resolve()):
        raise KettleError(f"{source} is both the source and the destination")


def copy_file(source: Path, target: Path, check_stop: Callable[[], None]) -> None:
    refuse_same(source, target)
    target.parent.mkdir(parents=True, exist_ok=True)
    with source.open("rb") as reader, replacing(target) as writer:
        while chunk := reader.read(2**20):
            check_stop()
            writer.write(chunk)


def move_file(source: Path, target: Path, check_stop: Callable[[], None]) -> None:
    refuse_same(source, target)
    target.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(source, Path) and isinstance(target, Path):
        with suppress(OSError):  # another file system, or a fault that copying will tell of
            source.replace(target)
            return
    copy_file(source, target, check_stop)
    source.unlink()


def is_locked(path: Path) -> bool:
    """Kettle's test: the file cannot be renamed to its own name. Only on Windows does an open file prevent that."""
    if not isinstance(path, Path) or not path.exists():
        return False
    try:
        path.rename(path)
    except OSError:
        return True
    return not os.access(path.parent, os.W_OK)
