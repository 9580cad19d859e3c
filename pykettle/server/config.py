"""pykettle-server.toml: the limits, and the jobs that the console offers."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from pykettle.engine.log import Level
from pykettle.engine.project import flattened, read_toml
from pykettle.errors import LoadError

FILE_NAME = "pykettle-server.toml"


def _listed_as_tables(choices: Any) -> Any:
    """NAME = ["a", "b"] is short for options that set the variable NAME to their own label."""
    if not isinstance(choices, dict):
        return choices
    return {
        name: {str(label): {name: label} for label in options} if isinstance(options, list) else options
        for name, options in choices.items()
    }


Values = Annotated[
    dict[str, str], BeforeValidator(lambda table: flattened(table) if isinstance(table, dict) else table)
]
Choice = Annotated[dict[str, Values], Field(min_length=1)]  # an option's label -> the variables that it sets


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ConsoleJob(_Table):
    file: str
    title: str = ""
    description: str = ""
    level: Level = Level.BASIC
    variables: Values = Field(default={}, repr=False)
    choices: Annotated[dict[str, Choice], BeforeValidator(_listed_as_tables)] = Field(default={}, repr=False)
    allow_same: bool = False  # copying TEST onto TEST empties it, so two choices must differ unless this is set
    exclusive: list[str] | None = None  # the choices in which two runs at once may not all agree; by default all

    @model_validator(mode="after")
    def _names_its_own_choices(self) -> Self:
        if unknown := set(self.exclusive or ()) - self.choices.keys():
            raise ValueError(f"exclusive names {min(unknown)!r}, which is not one of its choices")
        return self


class Settings(_Table):
    title: str = "pykettle"
    history: str = Field(default="", repr=False)
    hosts: list[str] = []
    proxies: list[str] = []
    max_runs: int = Field(default=os.cpu_count() or 1, ge=1, le=1000)
    max_queued: int = Field(default=1000, ge=1)
    spare_processes: int = Field(default=1, ge=0, le=1000)
    max_log_lines: int = Field(default=100_000, ge=1)
    recorded_values: list[str] = []
    jobs: dict[Annotated[str, Field(max_length=100)], ConsoleJob] = {}


class Config(Settings):
    root: Path
    secrets: list[str] = Field(repr=False)

    @classmethod
    def read(cls, root: Path, file: Path | None = None) -> Self:
        if not (root := root.resolve()).is_dir():
            raise LoadError(f"{root} is not a folder")
        path, secrets = file or root / FILE_NAME, list[str]()
        try:
            settings = Settings.model_validate(read_toml(path, secrets) if file or path.exists() else {})
        except ValidationError as error:
            raise LoadError(f"{path}: {problems(error.errors())}") from None
        return cls(**dict(settings), root=root, secrets=secrets)


def problems(errors: Any) -> str:
    """What pydantic found, less the values, which may be passwords."""

    def told(error: Mapping[str, Any]) -> str:
        message = "there is no such setting" if error["type"] == "extra_forbidden" else error["msg"]
        return f"{'.'.join(map(str, error['loc']))}: {message}"

    return "; ".join(map(told, errors[:10]))
