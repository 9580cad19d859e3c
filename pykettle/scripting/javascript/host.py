"""Where users' JavaScript, and Java translated to it, runs: V8 with modules, calls into Python, stop and limits."""

import contextvars
import importlib
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from pykettle.engine.chance import random_for
from pykettle.engine.component import Component
from pykettle.engine.run import Run
from pykettle.engine.stopping import StopSignal
from pykettle.errors import KettleError, Stopped, Unsupported, explain
from pykettle.scripting.javascript import wire

Services = Mapping[str, Callable[..., Any]]
_MODULES = Path(__file__).parent.parent
_BUDGETS_FOR_A_SCRIPT = 4  # a script cannot spill, so it may hold more than a step that can
_GRACE_SECONDS = 1.0
_IDLE_KEPT = 16
_BRIEF_SECONDS = 2.0  # after a longer use an isolate may hold much memory, and a new one costs little


class ScriptError(KettleError):
    """What code in V8 threw and did not catch."""

    def __init__(self, message: str, stack: str = "") -> None:
        super().__init__(message)
        self.stack = stack


class _Uncatchable(BaseException):
    """From a failure that is not the script's. `Host.call` then raises that failure."""


class Host:
    """An isolate that serves one step or entry at a time. Its side of this is runtime/host.js."""

    def __init__(self, run: Run) -> None:
        from pykettle.scripting.javascript.isolate import Isolate

        self._limit_mb = run.options.memory_mb * _BUDGETS_FOR_A_SCRIPT
        self._isolate = Isolate(self._answer, self._limit_mb * 2**20)
        self._fatal: BaseException | None = None
        self._outcome: list[Any] = []
        self.usable = True
        conventions = run.conventions
        self._start: dict[str, Any] = {
            "locale": conventions.locale,
            "zone": conventions.zone,
            "encoding": conventions.encoding,
        }
        self._start["memory"] = self._limit_mb * 2**20
        self._isolate.run(_bootstrap())

    def attach(self, component: Component, services: Services) -> None:
        self._component, self._services = component, services
        self._fresh = True

    def call(self, module: str, function: str, *arguments: Any) -> Any:
        """Calls what a .js file below scripting/ exports."""
        from pykettle.scripting.javascript.isolate import Aborted

        stop = self._component.stop
        stop.check()
        self._context = self._component.run.call(contextvars.copy_context)
        self._task = [module, function, arguments, self._start if self._fresh else None]
        self._fresh = self.usable = False
        try:
            with stop.on_stop(self._isolate.abort):
                self._isolate.run("$serve()")
        except Aborted as error:
            if self._fatal:
                raise self._fatal from None
            stop.check()
            if self._isolate.out_of_memory:
                raise KettleError(
                    f"the script needs more than its limit of {self._limit_mb} MB, "
                    f"which is {_BUDGETS_FOR_A_SCRIPT} times the option memory_mb, or than V8 can hold"
                ) from None
            raise ScriptError(str(error)) from None
        self.usable = not stop.is_set and not self._isolate.out_of_memory  # else an abort may still be on its way
        (result, thrown), self._outcome = self._outcome, []
        if thrown:
            raise ScriptError(*thrown)
        return result

    @contextmanager
    def last_call(self) -> Iterator[bool]:
        """Lets code clean up though a stop or a failure has cut it short. Tells whether it can.

        Within, the component counts as stopped only a moment after the whole run is.
        """
        component, run, was_stopped = self._component, self._component.run, self._component.stop
        if self.usable and not was_stopped.is_set:
            yield True
        elif self._isolate.out_of_memory:
            yield False
        else:
            self._isolate.recover()
            self._fatal = None
            component.stop = stop = StopSignal()

            def stop_soon() -> None:
                time.sleep(_GRACE_SECONDS)
                stop.set()

            try:
                with suppress(Stopped), run.stop.on_stop(lambda: run.spawn(stop_soon, component.name)):
                    yield True
            finally:
                self.usable, component.stop = False, was_stopped

    def close(self) -> None:
        self._isolate.close()

    def _answer(self, request: bytearray) -> bytes:
        if self._fatal:
            return wire.encode([])
        try:
            return wire.encode([self._context.run(self._serve, *wire.decode(request))])
        except BaseException as error:
            if isinstance(error, KettleError | OSError) and not isinstance(error, Unsupported):
                return wire.encode([None, type(error).__name__, explain(error)])
            self._fatal = error.__cause__ if isinstance(error, _Uncatchable) else error
            self._isolate.abort()
            return wire.encode([])

    def _serve(self, name: str, *arguments: Any) -> Any:
        if name == "$task":
            task, self._task = self._task, []
            return task
        if name == "$done":
            self._outcome = list(arguments)
            return None
        if name == "$post":
            try:
                return self._serve(*arguments)
            except (KettleError, OSError) as error:
                raise _Uncatchable from error
        if "." in name:
            return _function(name)(self._component, *arguments)
        return self._services[name](*arguments)


class Pool:
    """A run's idle isolates. They keep what they have compiled, so a script in a job's loop starts at once."""

    def __init__(self, run: Run) -> None:
        self._run, self._lock = run, threading.Lock()
        self._idle: list[tuple[object, Host]] = []

    def take(self, key: object) -> Host:
        """For choice, the isolate that last served this key."""
        with self._lock:
            if self._idle:
                found = (at for at, (served, _) in enumerate(self._idle) if served is key)
                return self._idle.pop(next(found, 0))[1]
        return Host(self._run)

    def give_back(self, key: object, host: Host) -> None:
        with self._lock:
            if host.usable and len(self._idle) < _IDLE_KEPT:
                self._idle.append((key, host))
                return
        host.close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[1].close()


@contextmanager
def lease(component: Component, services: Services | None = None) -> Iterator[Host]:
    """A V8 for this step or entry, in which nothing is left of the script before."""
    pool = component.run.service(Pool)
    host = pool.take(component.node)
    host.attach(component, services or {})
    started = time.monotonic()
    try:
        yield host
    finally:
        host.usable &= time.monotonic() - started < _BRIEF_SECONDS
        pool.give_back(component.node, host)


@cache
def _function(name: str) -> Callable[..., Any]:
    module, _, function = name.rpartition(".")
    return getattr(importlib.import_module(f"pykettle.scripting.{module}"), function)


@cache
def _bootstrap() -> str:
    """The two files that must be in V8 before it can ask for the others."""
    wire, host = (module_source(None, f"javascript/runtime/{name}") for name in ("wire", "host"))
    scope = "const { Array, BigInt, Date, Error, JSON, Map, Math, Number, Object, Set, String, Symbol } = globalThis;"
    return f"{{ {scope} const wire = {{}}; (exports => {{ {wire} }})(wire); (() => {{ {host} }})(); }}"


# What runtime/host.js calls


def module_source(component: Component | None, name: str) -> str:
    return (_MODULES / f"{name}.js").read_text("utf-8")


def now(component: Component) -> int:
    return component.run.now()


def random_seed(component: Component) -> list[int]:
    return [random_for(component).getrandbits(32) for _ in range(4)]


def refuse(component: Component, feature: str) -> None:
    raise Unsupported(feature)
