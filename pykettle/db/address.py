"""Where a database is, and how to log in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self
from urllib.parse import parse_qsl, unquote

from pykettle.errors import KettleError

_URL = re.compile(
    r"""[\w+:]+://
    (?:(?P<user>[^:/?]*?)(?::(?P<password>[^?]*))?@(?=[^@/?]*(?:[/?]|$)))?
    (?:\[(?P<ipv6>[^]]+)]|(?P<host>[^/:?]*)) (?::(?P<port>[^/?]*))?
    (?:/(?P<database>[^?]*))? (?:\?(?P<query>.*))?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Address:
    host: str = ""
    port: int | None = None
    database: str = ""
    user: str = ""
    password: str = field(default="", repr=False)
    options: tuple[tuple[str, str], ...] = field(default=(), repr=False)  # the driver's; the last of a name counts

    @classmethod
    def from_url(cls, url: str) -> Self:
        """Reads scheme://user:password@host:port/database?name=value, the form of SQLAlchemy and mostly of JDBC."""
        if not (found := _URL.fullmatch(url)):
            raise KettleError("its URL is not of the form scheme://user:password@host:port/database")
        part = {name: unquote(text) for name, text in found.groupdict("").items()}
        options = tuple(parse_qsl(found["query"] or "", keep_blank_values=True))
        host = part["ipv6"] or part["host"]
        return cls(host, port_number(part["port"]), part["database"], part["user"], part["password"], options)

    def __str__(self) -> str:
        return f"{self.host}{f':{self.port}' if self.port else ''}{'/' if self.host else ''}{self.database}"

    def option(self, *names: str, default: str = "") -> str:
        """An option's value by any of its names, in any case."""
        wanted = [name.lower() for name in names]
        return next((value for name, value in reversed(self.options) if name.lower() in wanted), default)

    def flag(self, *names: str, default: bool = False) -> bool:
        return self.option(*names, default=str(default)).lower() in ("true", "yes", "1", "")

    def with_options(self, options: Mapping[str, str]) -> Self:
        return replace(self, options=(*self.options, *options.items()))

    def with_login(self, user: str, password: str) -> Self:
        """A login in the URL goes first, as it does for JDBC's drivers."""
        return replace(
            self,
            user=self.user or self.option("user", default=user),
            password=self.password or self.option("password", default=password),
        )


def port_number(text: str) -> int | None:
    """Kettle stores -1 for none."""
    if (text := text.strip()) in ("", "-1"):
        return None
    if not (text.isascii() and text.isdigit() and int(text) < 2**16):
        raise KettleError("its port is no number up to 65535" + (f": {text!r}" if text.startswith(("$", "%")) else ""))
    return int(text)
