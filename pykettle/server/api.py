"""The JSON API, which the console uses too. There are no cookies, so no other site can borrow a login."""

import asyncio
from contextlib import suppress
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, ConfigDict, Field

from pykettle.engine.log import Level
from pykettle.migrate.diagram import svg
from pykettle.server import orders
from pykettle.server.orders import Rejected
from pykettle.server.records import GOING, LAST_ID, Line, RunRecord, RunSummary
from pykettle.server.service import Address, Service
from pykettle.server.users import User


class Problem(BaseModel):
    detail: str


class Drawing(Response):
    media_type = "image/svg+xml"


router = APIRouter(prefix="/api", responses={"4XX": {"model": Problem, "description": "Refused"}})
_bearer = HTTPBearer(auto_error=False, description="A token from `pykettle user add`")


def _user(
    service: Service, address: Address, login: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> User:
    if not (user := login and service.gate.admit(address, login.credentials)):
        message = "That token is not known, or has been revoked." if login else "Send a token, as a Bearer."
        raise Rejected(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})
    return user


Caller = Annotated[User, Depends(_user)]


def _run(service: Service, user: Caller, id: Annotated[int, Path(ge=0, le=LAST_ID)]) -> RunRecord:
    if not (run := service.history.find(id)) or (run.job is None and not user.operator):
        raise Rejected(HTTPStatus.NOT_FOUND, f"There is no run {id}.")
    return run


Run = Annotated[RunRecord, Depends(_run)]


class Offer(BaseModel):
    name: str
    title: str
    description: str
    choices: list[tuple[str, list[str]]] = Field(description="Each choice's name, and the labels of its options")


class Console(BaseModel):
    title: str
    username: str
    operator: bool
    jobs: list[Offer]


class JobStart(BaseModel):
    model_config = ConfigDict(extra="forbid")

    job: str
    choices: dict[str, str] = {}


class FileStart(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    file: str = Field(description="A .kjb or a .ktr below the root")
    values: dict[str, str] = Field({}, description="Parameters where the file declares them, else variables")
    level: Level = Level.BASIC


class LogPage(BaseModel):
    lines: list[Line]
    next: int = Field(description="The `start` of the next request")
    complete: bool = Field(description="The run has ended, and no line follows")


@router.get("/console")
def console(service: Service, user: Caller) -> Console:
    """Who is signed in, and the jobs on offer."""
    jobs = [
        Offer(
            name=name,
            title=job.title or name,
            description=job.description,
            choices=[(choice, list(options)) for choice, options in job.choices.items()],
        )
        for name, job in service.config.jobs.items()
    ]
    return Console(title=service.config.title, username=user.name, operator=user.operator, jobs=jobs)


@router.get("/console/diagram", response_class=Drawing)
def job_diagram(service: Service, user: Caller, job: str) -> str:
    """A configured job, before it runs."""
    return svg(orders.configured_definition(service.config, job))


@router.post("/runs", status_code=HTTPStatus.CREATED)
def start(service: Service, user: Caller, address: Address, wanted: JobStart | FileStart) -> RunRecord:
    """Queues a configured job or, for an operator, any file."""
    if isinstance(wanted, JobStart):
        plan = orders.configured(service.config, wanted.job, wanted.choices)
    elif user.operator:
        plan = orders.named(service.config, wanted.file, wanted.values, wanted.level)
    else:
        raise Rejected(HTTPStatus.FORBIDDEN, "Running a file by its name takes an operator's token.")
    return _run(service, user, service.supervisor.submit(plan, user.name, address))


@router.get("/runs")
def history(
    service: Service,
    user: Caller,
    before: Annotated[int | None, Query(ge=1, le=LAST_ID, description="Only runs with a lower id")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> list[RunSummary]:
    """The newest first. Only operators see the runs of files that were named."""
    return service.history.latest(limit, before, configured_only=not user.operator)


@router.get("/runs/{id}")
async def poll(
    service: Service,
    user: Caller,
    run: Run,
    wait: Annotated[float, Query(ge=0, le=300, description="Seconds to wait for the run's end")] = 0,
) -> RunRecord:
    if not wait or run.state not in GOING:
        return run
    with suppress(TimeoutError):
        await asyncio.wait_for(service.end_of(run.id), wait)
    return await asyncio.to_thread(_run, service, user, run.id)


@router.get("/runs/{id}/log")
def log(
    service: Service,
    run: Run,
    start: Annotated[int, Query(ge=0, le=LAST_ID)] = 0,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 10_000,
) -> LogPage:
    lines = service.history.lines(run.id, start, min(start + limit, run.log_lines))
    end = start + len(lines)
    return LogPage(lines=lines, next=end, complete=run.state not in GOING and end >= run.log_lines)


@router.get("/runs/{id}/diagrams/{number}", response_class=Drawing)
def diagram(service: Service, run: Run, number: Annotated[int, Path(ge=0, le=LAST_ID)]) -> str:
    """One of the run's `diagrams`, counted from 0, marked with how far it has come."""
    if not (drawing := service.history.drawing(run.id, number)):
        raise Rejected(HTTPStatus.NOT_FOUND, f"Run {run.id} has no diagram {number}.")
    return drawing


@router.post("/runs/{id}/stop", status_code=HTTPStatus.ACCEPTED)
def stop(service: Service, user: Caller, run: Run) -> RunRecord:
    """Asks the run to stop, and returns at once."""
    if not (user.operator or user.name == run.username):
        raise Rejected(HTTPStatus.FORBIDDEN, f"Only {run.username} or an operator can stop this run.")
    service.supervisor.stop(run.id, user.name)
    return _run(service, user, run.id)
