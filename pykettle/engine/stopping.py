"""Asking work to stop."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from pykettle.errors import Stopped


class StopSignal:
    def __init__(self) -> None:
        self._event = threading.Event()
        self._callbacks: list[Callable[[], object]] = []

    @property
    def is_set(self) -> bool:
        return self._event.is_set()

    def set(self) -> None:
        if not self._event.is_set():
            self._event.set()
            for callback in list(self._callbacks):
                with suppress(Exception):  # what it would interrupt may have ended meanwhile
                    callback()

    def check(self) -> None:
        if self._event.is_set():
            raise Stopped

    def sleep(self, seconds: float) -> None:
        if self._event.wait(min(seconds, threading.TIMEOUT_MAX)):
            raise Stopped

    @contextmanager
    def on_stop(self, interrupt: Callable[[], object]) -> Iterator[None]:
        """Around a long call: `interrupt` cancels it from another thread, and may be called twice."""
        self._callbacks.append(interrupt)
        try:
            if self.is_set:
                interrupt()
            yield
        finally:
            self._callbacks.remove(interrupt)
