"""One V8 isolate, and a synchronous exchange of bytes with the code in it.

mini-racer's Python classes hand V8's callbacks to an event loop, so a script could not wait for an answer. Its C
library calls back on V8's own thread, which is all that a synchronous call needs; hence this module uses that.
"""

import ctypes
import queue
import struct
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from py_mini_racer import init_mini_racer
from py_mini_racer._dll import MR_CALLBACK

from pykettle.scripting.javascript.guard import Guard

_FLAGS = (
    # Optimising in the background is left on, as only then does V8 inline its built-ins. Collecting garbage is not, so
    # that memory runs out on the isolate's own thread. With hyphens mini-racer would take this for --single-threaded.
    "--single_threaded_gc",
    # With protection keys, a thread older than V8 may not read V8's code pages, and crashes when it closes an isolate.
    "--no-memory-protection-keys",
)
_FINISHED, _KNOCK = 0, 1  # ids of callbacks
_STRING, _FIRST_FAILURE = 5, 200  # mini-racer's types of value
_WINDOW = 1 << 20
_HEADER = struct.Struct("iiq")  # the bytes in the window and in the whole message, and the way; see wire.js
_ASK, _BEGIN, _COLLECT = range(3)
_WATCH_SECONDS = 0.05
_GARBAGE = 128 * 2**20  # of typed arrays, which V8 may not have collected yet
_STARTING = threading.Lock()  # V8's first isolate sets up memory for all, and aborts the process if two do so at once


class Aborted(Exception):
    """V8 gave up the evaluation."""


class Isolate:
    """Its code sends a message through `window` and calls `knock`; `answer` gives the reply.

    One that it asks is answered on V8's thread. One that it begins is answered on the thread that waits in `run`, while
    V8 goes on, and collected later. Either way they are answered one at a time, in order.
    """

    def __init__(self, answer: Callable[[bytearray], bytes], memory_bytes: int) -> None:
        self._answer, self._memory_bytes = answer, memory_bytes
        self._guard: Guard | None = None
        self._has_crashed = self._has_huge_arrays = False
        self._request, self._reply = bytearray(), memoryview(b"")
        self._events: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._begun: deque[Future[bytes]] = deque()
        self._callback = MR_CALLBACK(self._called)
        with _STARTING:
            self._v8: Any = init_mini_racer(flags=_FLAGS, ignore_duplicate_init=True)
            self._id = self._v8.mr_init_context(self._callback)
        self._v8.mr_set_hard_memory_limit(self._id, memory_bytes)
        knock = self._v8.mr_make_js_callback(self._id, _KNOCK)
        self._v8.mr_set_object_item(self._id, self._evaluate("globalThis"), self._string("knock"), knock)
        shared = self._evaluate(f"globalThis.window = new SharedArrayBuffer({_HEADER.size + _WINDOW})").contents
        self._window = memoryview((ctypes.c_char * shared.len).from_address(shared.value.value_ptr)).cast("B")

    def run(self, source: str) -> None:
        self._v8.mr_free_value(self._id, self._evaluate(source))

    def abort(self) -> None:
        """Ends the evaluation under way, from any thread. No `catch` or `finally` in it runs."""
        self._events.put(None)

    def recover(self) -> None:
        """Makes it fit to run again after an abort."""
        self._request = bytearray()
        self._begun.clear()
        while not self._events.empty():
            self._events.get()
        with suppress(Aborted):  # this takes an abort that came too late for the last evaluation
            self.run("0")

    @property
    def out_of_memory(self) -> bool:
        return self._has_crashed or self._has_huge_arrays or self._v8.mr_hard_memory_limit_reached(self._id)

    def close(self) -> None:
        """One that has crashed can never be freed."""
        if self._guard and not self._has_crashed:
            self._guard.close()
            self._v8.mr_free_context(self._id)

    def _string(self, text: str) -> Any:
        data = text.encode()
        return self._v8.mr_alloc_string_val(self._id, data, len(data), _STRING)

    def _evaluate(self, source: str) -> Any:
        code = self._string(source)
        task = self._v8.mr_eval(self._id, code, _FINISHED)
        while (result := self._next_event()) is None or callable(result):
            if result:
                result()
            else:
                self._v8.mr_cancel_task(self._id, task)
        self._v8.mr_free_value(self._id, code)
        if result.contents.type >= _FIRST_FAILURE:
            raise Aborted(result.contents.value.bytes_val[: result.contents.len].decode())
        return result

    def _next_event(self) -> Any:
        """The evaluation's result, work for this thread, or None to abort."""
        while True:
            if self._guard and not self._has_huge_arrays and self._guard.array_bytes > self._memory_bytes + _GARBAGE:
                self._has_huge_arrays = True
                return None
            with suppress(queue.Empty):
                return self._events.get(timeout=_WATCH_SECONDS)

    def _crashed(self) -> None:
        def give_up() -> None:
            raise Aborted("V8 has crashed")

        self._has_crashed = True
        self._events.put(give_up)

    def _called(self, callback: int, value: Any) -> None:
        if callback == _FINISHED:
            self._guard = self._guard or Guard(self._v8, self._crashed)
            self._events.put(value)
            return
        self._v8.mr_free_value(self._id, value)
        size, total, way = _HEADER.unpack_from(self._window)
        if size:  # else it asks for more of the reply
            self._request += self._window[_HEADER.size : _HEADER.size + size]
            if len(self._request) < total:
                return
            request, self._request = self._request, bytearray()
            self._reply = memoryview(self._reply_to(request, way))
        part = self._reply[:_WINDOW]
        _HEADER.pack_into(self._window, 0, len(part), len(self._reply), way)
        self._window[_HEADER.size : _HEADER.size + len(part)] = part
        self._reply = self._reply[_WINDOW:] or memoryview(b"")

    def _reply_to(self, request: bytearray, way: int) -> bytes:
        if way == _COLLECT:
            return self._begun.popleft().result()
        if way == _BEGIN:
            self._begun.append(reply := Future[bytes]())
            self._events.put(lambda: reply.set_result(self._answer(request)))
            return b""
        if self._begun:
            self._begun[-1].result()
        return self._answer(request)
