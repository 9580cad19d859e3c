import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from pykettle.engine import setting, step
from pykettle.errors import KettleError
from pykettle.net.http import Request
from pykettle.net.trust_store import trusted_certificates
from pykettle.steps.web.request_step import Argument, RequestStep, form, parse_content_type, with_query
from pykettle.values import Row
from pykettle.values.charsets import encode

_WITH_BODY = ("POST", "PUT", "PATCH")
_WITH_PARAMETERS = (*_WITH_BODY, "DELETE")
_METHODS = ("GET", *_WITH_PARAMETERS, "HEAD", "OPTIONS")
_MEDIA_TYPES = {
    "XML": "application/xml",
    "JSON": "application/json",
    "OCTET STREAM": "application/octet-stream",
    "XHTML": "application/xhtml+xml",
    "FORM URLENCODED": "application/x-www-form-urlencoded",
    "ATOM XML": "application/atom+xml",
    "SVG XML": "application/svg+xml",
    "TEXT XML": "text/xml",
}


class RestArgument(Argument):
    field: str = setting("field", variables=True)
    name: str = setting("name", variables=True)


@step("Rest")
class Rest(RequestStep):
    """Calls a REST service for each row. No status is an error."""

    method: str = setting("method", variables=True)
    method_in_field: bool = setting("dynamicMethod")
    method_field: str = setting("methodFieldName", variables=True)
    application_type: str = setting("applicationType")
    body_field: str = setting("bodyField", variables=True)
    headers: list[RestArgument] = setting("headers/header")
    parameters: list[RestArgument] = setting("parameters/parameter")
    matrix_parameters: list[RestArgument] = setting("matrixParameters/matrixParameter")
    trust_store: str = setting("trustStoreFile", variables=True, role="reads_file")
    trust_store_password: str = setting("trustStorePassword", variables=True, role="password")

    ignores = ("preemptive",)  # Kettle sends the login at once either way
    error_code = "Rest001"
    fails_when_unauthorised = False

    def open(self) -> None:
        if not self.method_in_field and not self.method:
            raise KettleError("no HTTP method is chosen")
        # Kettle goes by the method as it is written in the step, even when a variable or a field gives the real one.
        if self.written.method not in _WITH_PARAMETERS:
            self.parameters = self.matrix_parameters = []
        if self.written.method not in _WITH_BODY:
            self.body_field = ""
        self._trusted = ""
        if self.trust_store:
            pem = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory()), "trusted.pem")
            pem.write_text(trusted_certificates(self.path(self.trust_store), self.trust_store_password))
            self._trusted = str(pem)

    def fields_read(self) -> Iterable[str]:
        yield from (each.field for each in (*self.headers, *self.parameters, *self.matrix_parameters))
        yield from [self.body_field] * bool(self.body_field) + [self.method_field] * self.method_in_field

    def request(self, row: Row, basic: Request) -> Request:
        method = self.value(row, self.method_field) if self.method_in_field else self.method
        if method not in _METHODS:
            raise KettleError(f"{method!r} is not one of the HTTP methods {', '.join(_METHODS)}")
        headers, body = self.pairs(row, self.headers), None
        if method in _WITH_BODY:
            content_type = next((value for name, value in headers if name == "Content-Type"), None)
            content_type = content_type or _MEDIA_TYPES.get(self.application_type, "text/plain")
            headers = [pair for pair in headers if pair[0].lower() != "content-type"] + [("Content-Type", content_type)]
            text = self.value(row, self.body_field) if self.body_field else None
            body = encode(text or "", parse_content_type(content_type)[1] or "UTF-8")
        # With a proxy, the login is the proxy's and not the server's.
        login = "" if basic.proxy else basic.login
        url = self._url(row, basic.url)
        return replace(basic, url=url, method=method, headers=headers, body=body, login=login, trusted=self._trusted)

    def _url(self, row: Row, url: str) -> str:
        path, mark, query = url.partition("?")
        for name, value in self.pairs(row, self.matrix_parameters):
            path += f";{quote(name, safe='')}={quote(value or '', safe='')}"
        parameters = [(name, value or "") for name, value in self.pairs(row, self.parameters)]
        return with_query(path + mark + query, form(parameters))

    def default_charset(self, media_type: str) -> str:
        return "UTF-8"
