"""Carte's endpoints, for the schedulers that speak to Kettle's own server."""

import asyncio
import base64
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from pykettle.engine.log import Level
from pykettle.server import carte_xml, orders
from pykettle.server.carte_xml import web_result
from pykettle.server.guards import require_no_browser
from pykettle.server.orders import Rejected
from pykettle.server.records import GOING, LAST_ID, RunRecord, State
from pykettle.server.service import Address, Parts, Service

router = APIRouter(prefix="/kettle", include_in_schema=False)
_LISTED = 200


def _operator(service: Service, address: Address, request: Request) -> str:
    require_no_browser(request.headers)
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    try:
        name, _, token = base64.b64decode(encoded).decode().partition(":")
    except ValueError:
        name = token = ""
    if not (user := scheme.lower() == "basic" and service.gate.admit(address, token, name)):
        message = "Log in with a user's name, and that user's token as the password."
        raise Rejected(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": 'Basic realm="Kettle", charset="UTF-8"'})
    if not user.operator:
        raise Rejected(HTTPStatus.FORBIDDEN, "Carte's endpoints take an operator's token.")
    return user.name


@dataclass(frozen=True)
class Kind:
    name: str
    word: str  # as in executeTrans, trans= and <transstatus>
    extension: str


@dataclass(frozen=True)
class Call:
    service: Parts
    username: str
    address: str
    given: dict[str, str]

    def start(self, kind: Kind, in_repository: bool, options: tuple[str, ...] = ()) -> int:
        if not (name := self.given.get(kind.word)):
            raise Rejected(HTTPStatus.BAD_REQUEST, f"Missing mandatory parameter {kind.word}")
        if not name.lower().endswith(kind.extension):
            name += kind.extension
        level = next((each for each in Level if each.value.lower() == self.given.get("level", "").lower()), Level.BASIC)
        values = {key: value for key, value in self.given.items() if key not in (kind.word, "level", *options)}
        plan = orders.named(self.service.config, name, values, level, in_repository)
        return self.service.supervisor.submit(plan, self.username, self.address)

    def execute(self, kind: Kind) -> int:
        return self.start(kind, bool(self.given.get("rep")), ("rep", "user", "pass"))

    def find(self, kind: Kind) -> RunRecord:
        name, id = self.given.get("name", ""), self.given.get("id", "")
        if not (name or id):
            raise Rejected(HTTPStatus.BAD_REQUEST, f"Give the {kind.name}'s name or its id")
        for run in self.service.history.listed(kind.name, 1, name.replace("\0", " "), _number(id, 0) if id else None):
            return run
        raise Rejected(HTTPStatus.NOT_FOUND, f"The specified {kind.name} [{name or id}] could not be found")

    def log(self, run: RunRecord, start: int = 0) -> str:
        return "".join(f"{line.text}\n" for line in self.service.history.lines(run.id, start, run.log_lines))

    def run(self, kind: Kind) -> Response:
        return web_result("OK", f"{kind.name.title()} started", self.start(kind, in_repository=True))

    def status(self, kind: Kind) -> Response:
        run, start = self.find(kind), _number(self.given.get("from", ""), 9_999_999)
        whole_log = "" if run.state in GOING else self.log(run)
        return carte_xml.response(carte_xml.run_status(run, start, self.log(run, start), whole_log))

    def stop(self, kind: Kind) -> Response:
        run = self.find(kind)
        self.service.supervisor.stop(run.id, self.username)
        return web_result("OK", f"{kind.name.title()} [{run.name}] stop requested.", run.id)

    def remove(self, kind: Kind) -> Response:
        if (run := self.find(kind)).state in GOING:
            raise Rejected(HTTPStatus.CONFLICT, f"The {kind.name} [{run.name}] is running; stop it first")
        self.service.history.remove(run.id)
        return web_result("OK", "", run.id)

    def server_status(self) -> Response:
        jobs, transformations = (self.service.history.listed(kind.name, _LISTED) for kind in (JOB, TRANS))
        return carte_xml.response(carte_xml.server_status(jobs, transformations))


JOB, TRANS = Kind("job", "job", ".kjb"), Kind("transformation", "trans", ".ktr")
_ANSWERS: dict[str, Callable[[Call], Response]] = {
    "status": Call.server_status,
    "executeJob": lambda call: web_result("OK", "Job started", call.execute(JOB)),
    "runJob": lambda call: call.run(JOB),
    "runTrans": lambda call: call.run(TRANS),
    "jobStatus": lambda call: call.status(JOB),
    "transStatus": lambda call: call.status(TRANS),
    "stopJob": lambda call: call.stop(JOB),
    "stopTrans": lambda call: call.stop(TRANS),
    "removeJob": lambda call: call.remove(JOB),
    "removeTrans": lambda call: call.remove(TRANS),
}


@router.api_route("/{endpoint}", methods=["GET", "POST"])
@router.api_route("/{endpoint}/", methods=["GET", "POST"])
async def answer(
    service: Service, address: Address, username: Annotated[str, Depends(_operator)], request: Request, endpoint: str
) -> Response:
    pairs = [*request.query_params.multi_items(), *(await request.form(max_files=0)).multi_items()]
    given: dict[str, str] = {}
    for name, value in pairs:
        given.setdefault(name, str(value))
    call = Call(service, username, address, given)
    if endpoint == "executeTrans":
        id = await asyncio.to_thread(call.execute, TRANS)
        await service.end_of(id)
        return await asyncio.to_thread(_verdict, call, id)
    if endpoint not in _ANSWERS:
        raise Rejected(HTTPStatus.NOT_FOUND, f"pykettle does not support Carte's {endpoint}")
    return await asyncio.to_thread(_ANSWERS[endpoint], call)


def _verdict(call: Call, id: int) -> Response:
    run = call.service.history.find(id)
    assert run
    if run.state is State.SUCCEEDED:
        return web_result("OK", "Transformation finished", id)
    message = f"Error executing Transformation: {run.message}\n{call.log(run)}"
    return web_result("ERROR", message, id, HTTPStatus.INTERNAL_SERVER_ERROR)


def _number(text: str, otherwise: int) -> int:
    return min(int(text), LAST_ID) if text.isdecimal() and len(text) < 20 else otherwise
