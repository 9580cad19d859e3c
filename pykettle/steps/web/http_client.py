from collections.abc import Iterable
from dataclasses import replace

from pykettle.engine import setting, step
from pykettle.net.http import Request
from pykettle.steps.web.request_step import Argument, TimedRequestStep, form, with_query
from pykettle.values import Row


@step("HTTP")
class HttpClient(TimedRequestStep):
    """Makes a GET request for each row."""

    parameters: list[Argument] = setting("lookup/arg")
    headers: list[Argument] = setting("lookup/header")

    error_code = "HTTP001"

    def fields_read(self) -> Iterable[str]:
        return (each.field for each in (*self.parameters, *self.headers))

    def request(self, row: Row, basic: Request) -> Request:
        url = with_query(basic.url, form(self.pairs(row, self.parameters)))
        return replace(self.timed(basic), url=url, headers=self.pairs(row, self.headers))

    def default_charset(self, media_type: str) -> str:
        return self.encoding or super().default_charset(media_type)
