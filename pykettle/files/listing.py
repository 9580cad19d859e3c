"""The files in a folder, chosen by Kettle's wildcards."""

from collections.abc import Callable, Iterator
from pathlib import Path

from pykettle.errors import KettleError
from pykettle.files.paths import name_of


def wildcard(include: str, exclude: str = "") -> Callable[[str], bool]:
    """A test of a name. Kettle's wildcards are Java's regular expressions, over the whole name; none lets all pass."""
    if not include and not exclude:
        return lambda name: True
    wanted, unwanted = (_pattern(pattern) if pattern else None for pattern in (include, exclude))
    return lambda name: bool(not wanted or wanted(name)) and not (unwanted and unwanted(name))


def _pattern(pattern: str) -> Callable[[str], object]:
    from pykettle.values.regex import java_regex

    try:
        return java_regex(pattern).match
    except KettleError as error:
        hint = r" A wildcard is a regular expression: write .*\.csv for *.csv" if pattern.startswith("*") else ""
        raise KettleError(f"the wildcard {pattern!r} cannot be read: {error}.{hint}") from None


def walk(folder: Path, deep: bool = False) -> Iterator[Path]:
    """The files and folders in a folder, in no order. A link to a folder above it is listed but not entered."""
    pending: list[tuple[Path, tuple[Path, ...]]] = [(folder, ())]
    while pending:
        folder, above = pending.pop()
        real = folder.resolve() if deep and isinstance(folder, Path) else folder
        if real not in above:
            for path in folder.iterdir():
                yield path
                if deep and path.is_dir():
                    pending.append((path, (*above, real)))


def in_order(paths: list[Path]) -> list[Path]:
    """As Kettle sorts files: by their whole names, as Java compares text."""
    return sorted(paths, key=lambda path: name_of(path).encode("utf-16-be", "surrogatepass"))
