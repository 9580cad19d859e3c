"""HTTP requests as Kettle's clients make them: no cookies between requests, no retries, no proxy but the one named."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, Any
from urllib.parse import quote, urlsplit

import requests
from requests.adapters import BaseAdapter, HTTPAdapter

from pykettle.engine.run import Run
from pykettle.errors import KettleError
from pykettle.values.charsets import encode

_CONNECTIONS_KEPT = 64  # to one host, for a step's copies


@dataclass
class Request:
    url: str
    method: str = "GET"
    headers: Iterable[tuple[str, str | None]] = ()
    body: bytes | IO[bytes] | None = None
    login: str = ""
    password: str = field(default="", repr=False)
    proxy: str = field(default="", repr=False)  # see proxy_url
    connect_timeout_ms: int = 0  # 0 or less waits for ever
    read_timeout_ms: int = 0
    trusted: str = ""  # a PEM file of the certificates to trust, in place of the usual ones


def proxy_url(host: str, port: int, login: str = "", password: str = "") -> str:
    user = f"{quote(login, safe='')}:{quote(password, safe='')}@" if login else ""
    return f"http://{user}{host}:{port}" if host.strip() else ""


class Transport(HTTPAdapter):
    """A run's connections, kept alive. A test stands its stubs in for this service."""

    def __init__(self, run: Run) -> None:
        super().__init__(pool_maxsize=_CONNECTIONS_KEPT)
        self._run = run

    def send(self, request: requests.PreparedRequest, *args: Any, **options: Any) -> requests.Response:
        self._run.permit("http", str(request.url))
        return super().send(request, *args, **options)


class _Session(requests.Session):
    def __init__(self, transport: BaseAdapter) -> None:
        super().__init__()
        self.trust_env = False  # Java reads neither HTTP_PROXY nor .netrc
        self.mount("http://", transport)
        self.mount("https://", transport)

    def get_redirect_target(self, response: requests.Response) -> str | None:
        follows = response.request.method in ("GET", "HEAD") or response.status_code == 303
        return super().get_redirect_target(response) if follows else None


@contextmanager
def exchange(run: Run, request: Request) -> Iterator[requests.Response]:
    """The response, whose body is still to be read. Whatever goes wrong on the way becomes a KettleError."""
    headers: dict[str, bytes] = {}
    for name, value in request.headers:
        text = encode((value or "").strip(), "ISO-8859-1")
        name = next((known for known in headers if known.lower() == name.lower()), name)
        headers[name] = headers[name] + b", " + text if name in headers else text
    try:
        with _Session(run.service(Transport)).request(
            request.method,
            request.url,
            headers=headers,
            data=request.body,
            auth=(encode(request.login, "UTF-8"), encode(request.password, "UTF-8")) if request.login else None,  # type: ignore[arg-type]
            proxies={"all": request.proxy} if request.proxy else {},
            timeout=(_seconds(request.connect_timeout_ms), _seconds(request.read_timeout_ms)),
            verify=request.trusted or os.environ.get("REQUESTS_CA_BUNDLE") or True,
            stream=True,
        ) as response:
            yield response
    except (requests.RequestException, ValueError) as error:
        # The query is left out, as it often holds a key.
        raise KettleError(f"{request.method} {request.url.partition('?')[0]!r} failed: {_cause(error)}") from None


def why_unavailable(run: Run, request: Request) -> str | None:
    """None if the URL can be opened and read."""
    try:
        if urlsplit(request.url).scheme == "file":
            return None if run.path(request.url).exists() else f"there is no file {request.url}"
        with exchange(run, request) as response:
            return (
                None if response.ok else f"{request.url.partition('?')[0]} answers with status {response.status_code}"
            )
    except (KettleError, ValueError) as error:
        return str(error)


def _seconds(milliseconds: int) -> float | None:
    return milliseconds / 1000 if milliseconds > 0 else None


def _cause(error: BaseException) -> str:
    """The innermost error: the outer ones only repeat it among the pool's own details."""
    if isinstance(error, requests.exceptions.InvalidHeader):
        return "a header's name or value holds a line break or another character that HTTP forbids"
    if isinstance(error, requests.exceptions.MissingSchema | requests.exceptions.InvalidSchema):
        return "the URL must start with http:// or https://"
    remedy = "; to trust a private authority, name its PEM file in REQUESTS_CA_BUNDLE"
    remedy *= isinstance(error, requests.exceptions.SSLError)
    while inner := error.__cause__ or error.__context__:
        error = inner
    return f"{error}{remedy}"
