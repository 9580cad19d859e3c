from collections.abc import Iterable

from pykettle.engine import RowStep, setting, step
from pykettle.errors import KettleError
from pykettle.net.http import Request, why_unavailable
from pykettle.values import Field, Layout, Row, Type


@step("WebServiceAvailable")
class WebServiceAvailable(RowStep):
    """Tells whether each row's URL answers without an error."""

    url_field: str = setting("urlField", role="input_field")
    result_field: str = setting("resultfieldname")
    connect_timeout_ms: int = setting("connectTimeOut", variables=True)
    read_timeout_ms: int = setting("readTimeOut", variables=True)

    error_code = "WebServiceAvailable001"

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(Field(self.result_field, Type.BOOLEAN))

    def open(self) -> None:
        if not self.result_field:
            raise KettleError("the result field has no name")

    def prepare(self, incoming: Layout) -> None:
        incoming.index(self.url_field)

    def apply_row(self, row: Row) -> Iterable[Row]:
        if not (url := self.value(row, self.url_field)):
            raise KettleError(f"the URL in field {self.url_field!r} is empty")
        request = Request(url, connect_timeout_ms=self.connect_timeout_ms, read_timeout_ms=self.read_timeout_ms)
        yield (*row, self.interruptibly(lambda: why_unavailable(self.run, request)) is None)
