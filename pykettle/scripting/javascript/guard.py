"""Keeps a script's appetite for memory from ending the process. mini-racer offers neither of these, so they use V8's
own C++ functions, which its library exports."""

import ctypes
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

_CURRENT_ISOLATE = "_ZN2v87Isolate10GetCurrentEv"
_ADJUST_EXTERNAL_MEMORY = "_ZN2v87Isolate37AdjustAmountOfExternalAllocatedMemoryEl"
_SET_PRINT_STACK_TRACE = "_ZN2v84base18SetPrintStackTraceEPFvvE"
_on_crash: dict[int, Callable[[], object]] = {}  # by the thread of an isolate; V8 has one hook for the process


def _about_to_abort() -> None:
    """V8 aborts when one allocation is beyond it, but only once this has returned. So its thread stays here."""
    if tell := _on_crash.get(threading.get_ident()):
        tell()
        threading.Event().wait()


_HOOK = ctypes.CFUNCTYPE(None)(_about_to_abort)


@cache
def _function(library: Any, name: str, result: Any, *parameters: Any) -> Any:
    """Where the library does not export it, a function that does nothing."""
    return ctypes.CFUNCTYPE(result, *parameters)((name, library)) if hasattr(library, name) else lambda *_: 0


class Guard:
    """Of one isolate, on whose thread it must be made."""

    def __init__(self, library: Any, on_crash: Callable[[], object]) -> None:
        self._library, self._thread = library, threading.get_ident()
        self._isolate = _function(library, _CURRENT_ISOLATE, ctypes.c_void_p)()
        _function(library, _SET_PRINT_STACK_TRACE, None, type(_HOOK))(_HOOK)
        _on_crash[self._thread] = on_crash

    @property
    def array_bytes(self) -> int:
        """What typed arrays hold, which lies outside the heap and its limit. Any thread may ask."""
        adjust = _function(self._library, _ADJUST_EXTERNAL_MEMORY, ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64)
        return adjust(self._isolate, 0)

    def close(self) -> None:
        del _on_crash[self._thread]
