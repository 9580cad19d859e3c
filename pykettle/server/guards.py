"""What stands between a request and a run: the site that it comes from, and its token."""

import ipaddress
import math
import threading
import time
from collections.abc import Callable, Collection
from http import HTTPStatus

from starlette.datastructures import Headers

from pykettle.server.orders import Rejected
from pykettle.server.users import User, Users, hashed

FAILURES_A_MINUTE = 10


def require_own_site(headers: Headers, hosts: Collection[str], is_page: bool) -> None:
    """Another site can point a name of its own at this server (DNS rebinding), but not an address or `localhost`."""
    host = headers.get("host", "").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if name != "localhost" and name not in map(str.lower, hosts) and not _is_address(name):
        raise Rejected(
            HTTPStatus.FORBIDDEN, f"This server does not answer to {name!r}; add it to `hosts` if it should."
        )
    is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    origin = headers.get("origin")
    if not is_page and (is_foreign or (origin is not None and origin.lower().partition("://")[2] != host)):
        raise Rejected(HTTPStatus.FORBIDDEN, "Requests from other sites are refused.")


def require_no_browser(headers: Headers) -> None:
    """A browser repeats a Basic login by itself, even for an <img> on another site, and over plain HTTP nothing in the
    request tells so. Carte starts jobs on a GET, so no browser is ever asked for that login, or let in with it.
    """
    agent = headers.get("user-agent", "")
    if (agent.startswith("Mozilla/") and "PowerShell/" not in agent) or {"origin", "sec-fetch-site"} & {*headers}:
        raise Rejected(HTTPStatus.FORBIDDEN, "Carte's endpoints are for programs. In a browser, use the console.")


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


class Gate:
    """Checks tokens, and limits the failures of each address.

    Many people can share an address, so a token that has worked from it goes on working while it is barred.
    """

    def __init__(self, users: Users, clock: Callable[[], float] = time.monotonic) -> None:
        self._users, self._clock = users, clock
        self._failures: dict[str, tuple[float, int]] = {}  # an address -> the end of its minute, and the count
        self._proven: set[tuple[str, str]] = set()
        self._lock = threading.Lock()

    def admit(self, address: str, token: str, name: str | None = None) -> User | None:
        user, attempt = self._users.holder_of(token), (address, hashed(token))
        user = user if user and name in (None, user.name) else None
        with self._lock:
            now = self._clock()
            while self._failures and self._failures[oldest := next(iter(self._failures))][0] <= now:
                del self._failures[oldest]
            until, count = self._failures.get(address, (now + 60, 0))
            if count >= FAILURES_A_MINUTE and not (user and attempt in self._proven):
                seconds = str(math.ceil(until - now))
                message = f"Too many failed sign-ins. Try again in {seconds} seconds."
                raise Rejected(HTTPStatus.TOO_MANY_REQUESTS, message, {"Retry-After": seconds})
            if user:
                self._proven.add(attempt)
            else:
                self._failures[address] = until, count + 1
        return user
