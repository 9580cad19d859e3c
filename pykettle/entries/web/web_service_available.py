from pykettle.engine import Entry, Result, entry, setting
from pykettle.errors import KettleError
from pykettle.net.http import Request, why_unavailable


@entry("WEBSERVICE_AVAILABLE")
class WebServiceAvailable(Entry):
    """Succeeds if a URL answers without an error."""

    url: str = setting("url", variables=True)
    connect_timeout_ms: int = setting("connectTimeOut", variables=True)
    read_timeout_ms: int = setting("readTimeOut", variables=True)

    def execute(self, result: Result) -> None:
        request = Request(self.url, connect_timeout_ms=self.connect_timeout_ms, read_timeout_ms=self.read_timeout_ms)
        if reason := self.interruptibly(lambda: why_unavailable(self.run, request)):
            raise KettleError(reason)
        result.ok = True
