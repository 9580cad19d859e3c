"""What jobs and transformations share."""

from pathlib import Path
from typing import Any, ClassVar

from pykettle.model.connection import ConnectionDefinition
from pykettle.model.log_tables import LogTable, read_log_tables
from pykettle.model.settings import Settings, setting
from pykettle.model.xml import Element


class Parameter(Settings):
    name: str = setting("name")
    default: str = setting("default_value")
    description: str = setting("description")


class Note(Settings):
    text: str = setting("note")
    x: int = setting("xloc")
    y: int = setting("yloc")
    width: int = setting("width")
    height: int = setting("heigth")


class CountedStep(Settings):
    """A step whose line count stands for its whole transformation, in the log table and in the result."""

    counter: str = setting("id")  # LINES_READ and so on
    step: str = setting("subject")


def _read_counted_steps(root: Element) -> list[CountedStep]:
    counters = ("READ", "WRITTEN", "INPUT", "OUTPUT", "UPDATED", "REJECTED")
    old_tags = ("read", "write", "input", "output", "update", "rejected")
    found = [CountedStep.from_xml(element) for element in root.iterfind("info/log/trans-log-table/field")] or [
        CountedStep(counter=f"LINES_{counter}", step=root.findtext(f"info/log/{tag}") or "")
        for tag, counter in zip(old_tags, counters, strict=True)
    ]
    return [each for each in found if each.step and each.counter.startswith("LINES_")]


class Node(Settings):
    """A step or an entry, in its place on the canvas."""

    name: str = setting("name")
    type: str = setting("type")
    description: str = setting("description")
    x: int = setting("GUI/xloc", "xloc")
    y: int = setting("GUI/yloc", "yloc")
    # Its own settings: XML, which only its class knows how to read, or an instance of that class.
    settings: Any = setting(read=lambda element: element)


class Definition(Settings):
    """A job or a transformation."""

    kind: ClassVar[str]
    extension: ClassVar[str]

    name: str = setting("info/name", "name")
    description: str = setting("info/description", "description")
    parameters: list[Parameter] = setting("info/parameters/parameter", "parameters/parameter")
    connections: list[ConnectionDefinition] = setting("connection")
    shared_objects_file: str = setting("info/shared_objects_file", "shared_objects_file")
    counted_steps: list[CountedStep] = setting("info/log", read=_read_counted_steps)
    log_tables: list[LogTable] = setting("info/log", read=read_log_tables)
    notes: list[Note] = setting("notepads/notepad")
    path: Path = setting(default=Path(), read=lambda element: Path())
    element: Element | None = setting(read=lambda element: element)
