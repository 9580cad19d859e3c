"""Tells when a file is not what its step describes. Kettle reads such a file into the wrong fields."""

import re
from collections.abc import Sequence

from pykettle.files.text import BadLine

LINES_SEEN = 30
_SEPARATORS = (",", ";", "\t", "|")


def check_fit(lines: Sequence[tuple[int, str]], separator: str, names: Sequence[str], header_lines: int) -> None:
    """Looks at a delimited file's first lines, with their numbers, and raises only on plain evidence."""
    if not (filled := [(number, line) for number, line in lines if line]):
        return
    number, first = filled[0]
    if len(first) > 3 and {"\0"} in (set(first[::2]), set(first[1::2])):
        raise BadLine(number, "every second byte is zero. Is the file UTF-16? Set its encoding in the step")
    if late := late_header([line.split(separator) for _, line in lines], names, header_lines):
        fault = "this looks like the header, yet the step expects data here. Remove the lines above it"
        raise BadLine(lines[late][0], fault)
    if len(names) < 2 or header_lines > 1 or separator in first:
        return
    for other in _SEPARATORS:
        even = all(line.count(other) == len(names) - 1 and separator not in line for _, line in filled)
        if even or _is_header(first.split(other), names):
            raise BadLine(number, f"the values are separated by {other!r}, but the step expects {separator!r}")


def late_header(rows: Sequence[Sequence[str]], names: Sequence[str], header_rows: int) -> int:
    """The position of the row with the fields' names, if it lies below the header; else 0."""
    found = next((at for at, row in enumerate(rows) if _is_header(row, names)), 0)
    return found if 0 < header_rows <= found else 0


def misplaced(header: Sequence[str], names: Sequence[str]) -> str:
    """For a step that reads by position: what to tell if a field's name heads another column than the field's."""
    headings = list(map(_bare, header))
    for at, name in enumerate(map(_bare, names)):
        if name and name in headings and headings[at : at + 1] != [name]:
            headed = headings.index(name)
            return f"field {names[at]!r} is read from column {at + 1}, but its name heads column {headed + 1}"
    return ""


def _is_header(cells: Sequence[str], names: Sequence[str]) -> bool:
    wanted = set(map(_bare, names)) - {""}
    return len(wanted.intersection(map(_bare, cells))) > max(len(wanted) // 2, 1)


def _bare(name: str) -> str:
    """Kettle's "Get fields" writes underscores for a heading's blanks."""
    return re.sub(r"[\W_]", "", name).lower()
