import socket

from pykettle.engine import Entry, Result, entry, setting
from pykettle.errors import KettleError, explain


@entry("TELNET")
class Telnet(Entry):
    """Succeeds if a host takes a connection on a port."""

    host: str = setting("hostname", variables=True)
    port: int = setting("port", default=23, variables=True)
    timeout_ms: int = setting("timeout", variables=True)

    def execute(self, result: Result) -> None:
        if not self.host or not 0 <= self.port <= 65535:
            raise KettleError(f"{self.host}:{self.port} is not a host and a port")
        self.run.permit("transfer", self.host)
        seconds = self.timeout_ms / 1000 if self.timeout_ms > 0 else None
        try:
            self.interruptibly(lambda: socket.create_connection((self.host, self.port), seconds).close())
        except OSError as error:
            raise KettleError(f"cannot connect to {self.host} on port {self.port}: {explain(error)}") from None
        result.succeed()
