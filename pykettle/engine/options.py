"""How a run is set up, apart from the Kettle file itself."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pykettle.engine.hooks import Hooks
from pykettle.engine.log import Level, Sink
from pykettle.model.repository import Repository


@dataclass
class Options:
    variables: dict[str, str] = field(default_factory=dict)  # over those of kettle.properties
    connections: dict[str, str] = field(default_factory=dict)  # a Kettle connection's name -> the URL to use for it
    paths: dict[str, str] = field(default_factory=dict)  # a prefix such as C:\etl -> a folder
    repository: Repository | None = None  # where children named by a repository path lie
    working_folder: Path | None = None  # where relative file names start; by default the process's
    read_kettle_properties: bool = True
    locale: str = ""  # empty is the machine's, as for the next two
    timezone: str = ""
    encoding: str = ""
    replace_characters: bool = False
    batch_rows: int = 65_536
    memory_mb: int = 256  # what one step may hold before it spills to disk
    safe_mode: bool = False  # as Pan's: a step fails if rows of different fields reach it
    converted: bool = False  # the run is of a converted file
    secrets: list[str] = field(default_factory=list)  # to keep out of the log
    level: Level = Level.BASIC
    log: list[Sink] = field(default_factory=list)
    hooks: list[Hooks] = field(default_factory=list)
    stand_ins: dict[Any, Callable[[Any], Any]] = field(default_factory=dict)  # a service -> what to build instead
    clock: Callable[[], float] = time.time
    seed: int | None = None
    project_file: Path | None = None  # the pykettle.toml that these came from
