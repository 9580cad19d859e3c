"""Answers a run's HTTP requests without a network."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

import requests
import urllib3

from pykettle.engine.run import Run
from pykettle.net.http import Transport
from pykettle.testing.written import as_text


@dataclass
class Stub:
    url: str
    method: str | None
    status: int
    body: Any
    headers: Mapping[str, str]
    times: int | None

    def matches(self, request: requests.PreparedRequest) -> bool:
        """Only * is special in the URL. One without a query matches any query."""
        url = str(request.url) if "?" in self.url else str(request.url).partition("?")[0]
        pattern = requests.utils.requote_uri(self.url).replace("[", "[[]").replace("?", "[?]")
        return self.times != 0 and fnmatchcase(url, pattern) and (self.method or "").upper() in ("", request.method)

    def response(self) -> urllib3.HTTPResponse:
        self.times = self.times and self.times - 1
        is_json = not isinstance(self.body, str | bytes)
        body = json.dumps(self.body, ensure_ascii=False, default=str) if is_json else self.body
        headers = urllib3.HTTPHeaderDict(
            {"Content-Type": f"{'application/json' if is_json else 'text/plain'}; charset=utf-8"}
        )
        headers.update({name: as_text(value) for name, value in self.headers.items()})
        data = io.BytesIO(body.encode() if isinstance(body, str) else body)
        return urllib3.HTTPResponse(data, headers, self.status, preload_content=False)


@dataclass
class SentRequest:
    method: str
    url: str
    body: str
    headers: dict[str, str] = field(repr=False)

    @property
    def json(self) -> Any:
        return json.loads(self.body)


class StubbedTransport(Transport):
    """What no stub answers goes to the real transport, and so meets the guard."""

    def __init__(self, stubs: list[Stub], sent: list[SentRequest], run: Run) -> None:
        super().__init__(run)
        self._stubs, self._sent = stubs, sent

    def send(self, request: requests.PreparedRequest, *args: Any, **options: Any) -> requests.Response:
        headers = {name: _text(value) for name, value in request.headers.items()}
        self._sent.append(SentRequest(str(request.method), str(request.url), _text(request.body or ""), headers))
        if stub := next((stub for stub in self._stubs if stub.matches(request)), None):
            return self.build_response(request, stub.response())
        return super().send(request, *args, **options)


def _text(value: object) -> str:
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
