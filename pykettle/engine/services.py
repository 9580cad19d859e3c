"""Things that are made on first use and closed with their owner, such as a run's connection pool."""

import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any, TypeVar

T = TypeVar("T")


class Services:
    def __init__(self, owner: object, stand_ins: Mapping[Any, Callable[[Any], Any]]) -> None:
        self._owner, self._stand_ins = owner, stand_ins
        self._made: dict[object, Any] = {}
        self._lock = threading.RLock()
        self._closing = ExitStack()

    def __call__(self, service: Callable[[Any], T]) -> T:
        """The one `service(owner)`. If it has a close(), that is called when the owner ends."""
        with self._lock:
            if service not in self._made:
                made = self._made[service] = self._stand_ins.get(service, service)(self._owner)
                if close := getattr(made, "close", None):
                    self._closing.callback(close)
            return self._made[service]

    def close(self) -> None:
        self._closing.close()
