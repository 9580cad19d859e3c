from collections.abc import Iterable
from dataclasses import replace

from pykettle.engine import setting, step
from pykettle.net.http import Request
from pykettle.steps.web.request_step import Argument, TimedRequestStep, form
from pykettle.values import Row, conventions
from pykettle.values.charsets import encode


class PostArgument(Argument):
    is_header: bool = setting("header")


@step("HTTPPOST")
class HttpPost(TimedRequestStep):
    """Posts a field, a file or a form for each row."""

    arguments: list[PostArgument] = setting("lookup/arg")
    query: list[Argument] = setting("lookup/query")
    body_field: str = setting("requestEntity", variables=True, role="input_field")
    body_is_file_name: bool = setting("postafile")

    error_code = "HTTPPOST001"

    def fields_read(self) -> Iterable[str]:
        return [each.field for each in (*self.arguments, *self.query)] + [self.body_field] * bool(self.body_field)

    def request(self, row: Row, basic: Request) -> Request:
        headers = self.pairs(row, (each for each in self.arguments if each.is_header))
        if not any(name.lower() == "content-type" for name, _ in headers):
            headers.insert(0, ("Content-type", f"text/xml; {self.encoding}" if self.encoding else "text/xml"))
        return replace(self.timed(basic), method="POST", headers=headers, body=self._body(row))

    def _body(self, row: Row) -> bytes:
        """Kettle sends only one of the three, and the "query" parameters too go in the body."""
        if self.body_field:
            text = self.value(row, self.body_field) or ""
            if self.body_is_file_name:
                return self.path(text).read_bytes()
            return encode(text, self.encoding or conventions().encoding)
        if self.query:
            return form(self.pairs(row, self.query), "ISO-8859-1").encode()
        pairs = self.pairs(row, (each for each in self.arguments if not each.is_header))
        return form([(name, value or "") for name, value in pairs], self.encoding or "UTF-8").encode()
