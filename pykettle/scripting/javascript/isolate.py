"""One V8 isolate, and a synchronous exchange of bytes with the code in it.

mini-racer's Python classes hand V8's callbacks to an event loop, so a script could not wait for an answer. Its C
library calls back on V8's own thread, which is all that a synchronous call needs; hence this module uses that.
"""

import ctypes
import queue
import struct
from collections.abc import Callable
from typing import Any

from py_mini_racer import init_mini_racer
from py_mini_racer._dll import MR_CALLBACK

# With protection keys, a thread older than V8 may not read V8's code pages, and crashes when it closes an isolate.
_FLAGS = ("--single-threaded", "--no-memory-protection-keys")
_FINISHED, _KNOCK = 0, 1  # ids of callbacks
_STRING, _FIRST_FAILURE = 5, 200  # mini-racer's types of value
_WINDOW = 1 << 20
_HEADER = struct.Struct("ii")  # the bytes in the window, and in the whole message; see `exchange` in wire.js


class Aborted(Exception):
    """V8 gave up the evaluation; the isolate is of no further use."""


class Isolate:
    """Its code sends a message through `window` and calls `knock`; `answer` gives the reply, on V8's thread."""

    def __init__(self, answer: Callable[[bytearray], bytes], memory_bytes: int) -> None:
        self._answer = answer
        self._request, self._reply = bytearray(), memoryview(b"")
        self._events: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._v8: Any = init_mini_racer(flags=_FLAGS, ignore_duplicate_init=True)
        self._callback = MR_CALLBACK(self._called)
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

    @property
    def out_of_memory(self) -> bool:
        return self._v8.mr_hard_memory_limit_reached(self._id)

    def close(self) -> None:
        self._v8.mr_free_context(self._id)

    def _string(self, text: str) -> Any:
        data = text.encode()
        return self._v8.mr_alloc_string_val(self._id, data, len(data), _STRING)

    def _evaluate(self, source: str) -> Any:
        code = self._string(source)
        task = self._v8.mr_eval(self._id, code, _FINISHED)
        while (result := self._events.get()) is None:
            self._v8.mr_cancel_task(self._id, task)
        self._v8.mr_free_value(self._id, code)
        if result.contents.type >= _FIRST_FAILURE:
            raise Aborted(result.contents.value.bytes_val[: result.contents.len].decode())
        return result

    def _called(self, callback: int, value: Any) -> None:
        if callback == _FINISHED:
            self._events.put(value)
            return
        self._v8.mr_free_value(self._id, value)
        size, total = _HEADER.unpack_from(self._window)
        if size:  # else it asks for more of the reply
            self._request += self._window[_HEADER.size : _HEADER.size + size]
            if len(self._request) < total:
                return
            request, self._request = self._request, bytearray()
            self._reply = memoryview(self._answer(request))
        part = self._reply[:_WINDOW]
        _HEADER.pack_into(self._window, 0, len(part), len(self._reply))
        self._window[_HEADER.size : _HEADER.size + len(part)] = part
        self._reply = self._reply[_WINDOW:] or memoryview(b"")
