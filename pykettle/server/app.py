"""The web application, and serving it until a signal comes."""

import asyncio
import ipaddress
import logging
import signal
import socket
from collections.abc import Awaitable, Callable
from contextlib import closing
from http import HTTPStatus

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from pykettle.errors import KettleError, LoadError
from pykettle.server import api, carte, orders
from pykettle.server.carte_xml import web_result
from pykettle.server.config import Config, problems
from pykettle.server.guards import Gate, require_own_site
from pykettle.server.history import History
from pykettle.server.orders import Rejected
from pykettle.server.service import Parts
from pykettle.server.storage import sole_use
from pykettle.server.supervisor import Supervisor, logger
from pykettle.server.users import Users
from pykettle.version import __version__

_LARGEST_BODY = 2**20
_HEADERS = {
    # Diagrams carry their own <style>.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; "
    "form-action 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def application(parts: Parts, hosts: list[str]) -> FastAPI:
    app = FastAPI(title="pykettle", version=__version__, docs_url=None, redoc_url=None)  # those pages load from a CDN
    app.state.parts = parts
    app.include_router(api.router)
    app.include_router(carte.router)
    app.mount("/", StaticFiles(packages=[("pykettle.server", "static")], html=True))
    for kind in (KettleError, HTTPException, RequestValidationError, DBAPIError):
        app.add_exception_handler(kind, _refusal)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=_LARGEST_BODY)

    @app.middleware("http")
    async def guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        try:
            require_own_site(request.headers, hosts, is_page=request.scope["path"] == "/")
        except Rejected as error:
            response = _refusal(request, error)
        else:
            response = await proceed(request)
        response.headers.update(_HEADERS)
        return response

    return app


def _refusal(request: Request, error: Exception) -> Response:
    status: int
    match error:
        case Rejected():
            status, message = error.status, str(error)
        case HTTPException():
            status, message = error.status_code, error.detail
        case RequestValidationError():
            status, message = HTTPStatus.UNPROCESSABLE_ENTITY, problems(error.errors())
        case DBAPIError():
            logger.error("The history cannot be used: %s", error.orig)
            status, message = HTTPStatus.SERVICE_UNAVAILABLE, "The history's database does not answer."
        case _:
            status, message = HTTPStatus.INTERNAL_SERVER_ERROR, str(error)
    if request.scope["path"].startswith("/kettle/"):
        response = web_result("ERROR", message, status=status)
    else:
        response = JSONResponse({"detail": message}, status)
    response.headers.update(getattr(error, "headers", None) or {})
    return response


class _Server(uvicorn.Server):
    supervisor: Supervisor

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """The runs end first, so that those who wait for them get an answer."""
        await asyncio.to_thread(self.supervisor.close)
        await super().shutdown(sockets)


def serve(config: Config, engine: Engine, host: str, port: int, announce: Callable[[str], None]) -> None:
    for name in config.jobs:
        try:
            orders.configured_definition(config, name)
        except Rejected as error:
            raise LoadError(f"jobs.{name}.file: {error}") from None
    history = History(engine)
    with sole_use(engine), closing(_listen(host, port)) as listener, Supervisor(config, history) as supervisor:
        settings = uvicorn.Config(
            application(Parts(config, history, Gate(Users(engine)), supervisor), [host, *config.hosts]),
            log_config=None,
            access_log=False,  # Carte's clients put passwords in their URLs
            proxy_headers=bool(config.proxies),
            forwarded_allow_ips=config.proxies,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        server = _Server(settings)
        server.supervisor = supervisor
        logging.getLogger("uvicorn").setLevel(logging.WARNING)
        for number in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises the signal again when it has shut down
            signal.signal(number, server.handle_exit)
        address, port = listener.getsockname()[:2]
        if not ipaddress.ip_address(address).is_loopback:
            logger.warning("Tokens cross the network unencrypted, unless a proxy in front adds TLS.")
        announce(f"http://{f'[{host}]' if ':' in host else host}:{port}/")
        server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise KettleError(f"cannot listen on {host}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener
