"""What the steps that make a request for each row share."""

import json
from collections.abc import Iterable
from dataclasses import replace
from email.message import Message
from typing import ClassVar
from urllib.parse import quote_plus

import requests

from pykettle.engine import RowStep, Settings, setting
from pykettle.errors import KettleError
from pykettle.net.http import Request, exchange, proxy_url
from pykettle.values import Field, Layout, Row, Type
from pykettle.values.charsets import decode, encode

Pairs = list[tuple[str, str | None]]


class Argument(Settings):
    """A header or a parameter whose value is a field's."""

    field: str = setting("name", role="input_field")
    name: str = setting("parameter", variables=True)


class RequestStep(RowStep):
    url: str = setting("url", variables=True)
    url_in_field: bool = setting("urlInField")
    url_field: str = setting("urlField", variables=True)
    login: str = setting("httpLogin", variables=True)
    password: str = setting("httpPassword", variables=True, role="password")
    proxy_host: str = setting("proxyHost", variables=True)
    proxy_port: int = setting("proxyPort", default=8080, variables=True)
    result_field: str = setting("result/name", variables=True)
    status_field: str = setting("result/code", variables=True)
    milliseconds_field: str = setting("result/response_time", variables=True)
    headers_field: str = setting("result/response_header", variables=True)

    fails_when_unauthorised: ClassVar[bool] = True

    def fields_read(self) -> Iterable[str]:
        """The fields that `request` reads, apart from the URL's."""
        raise NotImplementedError

    def request(self, row: Row, basic: Request) -> Request:
        """This row's request, from one that has the URL, the login and the proxy."""
        raise NotImplementedError

    def default_charset(self, media_type: str) -> str:
        """For a response that names none."""
        return "UTF-8" if media_type == "application/json" else "ISO-8859-1"

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(*(field for field in self._results if field.name))

    def prepare(self, incoming: Layout) -> None:
        for name in (*self.fields_read(), *[self.url_field] * self.url_in_field):
            incoming.index(name)

    def pairs(self, row: Row, arguments: Iterable[Argument]) -> Pairs:
        return [(each.name, self.value(row, each.field)) for each in arguments]

    def apply_row(self, row: Row) -> Iterable[Row]:
        url = self.value(row, self.url_field) or "" if self.url_in_field else self.url
        proxy = proxy_url(self.proxy_host, self.proxy_port, self.login, self.password)
        request = self.request(row, Request(url, login=self.login, password=self.password, proxy=proxy))
        results = self.interruptibly(lambda: self._call(request))
        yield (*row, *(value for field, value in zip(self._results, results, strict=True) if field.name))

    @property
    def _results(self) -> list[Field]:
        numbers = Field(self.status_field, Type.INTEGER), Field(self.milliseconds_field, Type.INTEGER)
        return [Field(self.result_field), *numbers, Field(self.headers_field)]

    def _call(self, request: Request) -> Row:
        began = self.run.now()
        with exchange(self.run, request) as response:
            milliseconds = max(self.run.now() - began, 0)
            if response.status_code == 401 and self.fails_when_unauthorised:
                raise KettleError(f"{request.url.partition('?')[0]} refuses the login (status 401)")
            content = response.content
        media_type, charset = parse_content_type(response.headers.get("Content-Type", ""))
        body = decode(content, charset or self.default_charset(media_type)) if self.result_field else None
        return body, response.status_code, milliseconds, _headers_as_json(response)


class TimedRequestStep(RequestStep):
    """Kettle waits `timeout_ms` both to connect and to read; it never uses its own connection time-out."""

    timeout_ms: int = setting("socketTimeout", variables=True)
    encoding: str = setting("encoding", variables=True)

    ignores = ("connectionTimeout", "closeIdleConnectionsTime")

    def timed(self, request: Request) -> Request:
        return replace(request, connect_timeout_ms=self.timeout_ms, read_timeout_ms=self.timeout_ms)


def parse_content_type(header: str) -> tuple[str, str | None]:
    message = Message()
    message["Content-Type"] = header
    return message.get_content_type(), message.get_content_charset()


def form(pairs: Iterable[tuple[str, str | None]], charset: str = "UTF-8") -> str:
    """As Java's URLEncoder writes it. A null value leaves its name alone."""

    def escaped(text: str) -> str:
        return quote_plus(encode(text, charset), safe="*").replace("~", "%7E")

    return "&".join(escaped(name) + ("" if value is None else f"={escaped(value)}") for name, value in pairs)


def with_query(url: str, query: str) -> str:
    address, mark, fragment = url.partition("#")
    return f"{address}{'&' if '?' in address else '?'}{query}{mark}{fragment}" if query else url


def _headers_as_json(response: requests.Response) -> str:
    lists = {name: response.raw.headers.getlist(name) for name in response.headers}
    headers = {name: values[0] if len(values) == 1 else values for name, values in lists.items()}
    return json.dumps(headers, ensure_ascii=False, separators=(",", ":")).replace("/", "\\/")
