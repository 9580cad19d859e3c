"""From what a client asks for to what may be run."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from pykettle.engine.log import Level, Secrets
from pykettle.engine.project import FILE_NAME, project_options
from pykettle.engine.variable_scopes import SECRET_NAME
from pykettle.errors import KettleError
from pykettle.migrate.stated import without_secrets
from pykettle.model.definition import Definition
from pykettle.model.loading import load_definition
from pykettle.model.repository import Repository
from pykettle.server.config import Config, ConsoleJob
from pykettle.server.records import Order

_PORT = re.compile(r"(?<!re|im|ex)port", re.IGNORECASE)


class Rejected(KettleError):
    """A request that is not carried out."""

    def __init__(self, status: HTTPStatus, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers


@dataclass(frozen=True)
class Plan:
    definition: Definition
    order: Order
    choices: dict[str, str]  # what the history may tell
    job: str | None = None
    claim: dict[str, str] | None = None  # no other run of the job with these choices may be going


def configured(config: Config, name: str, picks: Mapping[str, str]) -> Plan:
    """A job of the console, with one of the offered options for each of its choices."""
    definition, job = configured_definition(config, name), config.jobs[name]
    _require_offered(job, picks)
    values = dict(job.variables)
    for choice, options in job.choices.items():
        values |= options[picks[choice]]
    order = Order(
        root=config.root,
        path=definition.path,
        level=job.level,
        values=values,
        passwords=_passwords(values),
        secrets=_secrets_of(config, job),
        max_log_lines=config.max_log_lines,
    )
    claim = {choice: picks[choice] for choice in (job.choices if job.exclusive is None else job.exclusive)}
    return Plan(definition, order, {choice: picks[choice] for choice in job.choices}, name, claim)


def configured_definition(config: Config, name: str) -> Definition:
    """Fit to be drawn: people write passwords on notes."""
    if not (job := config.jobs.get(name)):
        raise Rejected(HTTPStatus.NOT_FOUND, f"There is no job {name!r}.")
    secrets = Secrets()
    for secret in _secrets_of(config, job):
        secrets.add(secret)
    return without_secrets(_definition_at(config.root, config.root / job.file, job.file), secrets)


def named(config: Config, name: str, values: Mapping[str, str], level: Level, in_repository: bool = False) -> Plan:
    """Any file below the root. Any value may be a password, so the history keeps only those that it is told to."""
    if re.search(r"[\0\ud800-\udfff]", "".join([name, *values, *values.values()])):
        raise Rejected(HTTPStatus.BAD_REQUEST, "A name or a value holds a NUL, or is not Unicode text.")
    if len(name) > 2000 or any(len(part.encode()) > 255 for part in name.split("/")):
        raise Rejected(HTTPStatus.BAD_REQUEST, "The file's name is too long.")
    repository = _repository(config.root) if in_repository else None
    definition = _definition_at(config.root, repository.find(name) if repository else config.root / name, name)
    order = Order(
        root=config.root,
        path=definition.path,
        repository=repository.root if repository else None,
        level=level,
        values=dict(values),
        passwords=_passwords(values),
        secrets=config.secrets,
        max_log_lines=config.max_log_lines,
    )
    told = {key: Secrets().hide(value) if key in config.recorded_values else "***" for key, value in values.items()}
    return Plan(definition, order, told)


def _require_offered(job: ConsoleJob, picks: Mapping[str, str]) -> None:
    if unknown := picks.keys() - job.choices.keys():
        raise Rejected(HTTPStatus.UNPROCESSABLE_ENTITY, f"This job has no choice {min(unknown)!r}.")
    for choice, options in job.choices.items():
        if picks.get(choice) not in options:
            raise Rejected(HTTPStatus.UNPROCESSABLE_ENTITY, f"{choice} must be one of: {', '.join(options)}.")
    for label, count in Counter(picks.values()).items():
        if count > 1 and not job.allow_same:
            both = " and ".join(choice for choice in job.choices if picks[choice] == label)
            raise Rejected(HTTPStatus.UNPROCESSABLE_ENTITY, f"{both} cannot both be {label}.")


def _definition_at(root: Path, path: Path, name: str) -> Definition:
    """What is outside the root gets the same answer as what does not exist."""
    try:
        path = path.resolve()
        found = path.is_relative_to(root) and path.suffix.lower() in (".kjb", ".ktr") and path.is_file()
    except (OSError, RuntimeError):  # a name that is too long, or links that form a loop
        found = False
    if not found:
        raise Rejected(HTTPStatus.NOT_FOUND, f"There is no job or transformation {name!r} in the server's folder.")
    try:
        return load_definition(path)
    except KettleError as error:
        raise Rejected(HTTPStatus.UNPROCESSABLE_ENTITY, str(error)) from None


def _repository(root: Path) -> Repository:
    return project_options(root / FILE_NAME).repository or Repository(root)


def _passwords(values: Mapping[str, str]) -> list[str]:
    return [value for name, value in values.items() if SECRET_NAME.search(name)]


def _secrets_of(config: Config, job: ConsoleJob) -> list[str]:
    """What the browser must not see, whichever options are picked."""
    tables = [("", job.variables), *(option for options in job.choices.values() for option in options.items())]
    private = [value for label, values in tables for name, value in values.items() if not _is_plain(name, value, label)]
    return config.secrets + private


def _is_plain(name: str, value: str, label: str) -> bool:
    """Users know the labels, and to hide plain numbers would garble the row counts."""
    if SECRET_NAME.search(name):
        return False
    return value.lower() in (label.lower(), "true", "false") or (value.isdecimal() and not _PORT.search(name))
