"""Makes this process reuse the memory that it frees.

Each batch allocates and frees megabytes. By default both allocators give those back to the kernel at once, and
getting them again, a page at a time, takes a sixth of a streaming run.
"""

import os
import sys

_M_TOP_PAD, _M_MMAP_THRESHOLD = -2, -3  # from glibc's malloc.h


def keep_freed_memory() -> None:
    """Call it before Polars is imported, and only in a process of our own."""
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:2000,oversize_threshold:0")  # Polars' jemalloc
    if sys.platform == "linux":
        import ctypes

        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):  # musl has none
            mallopt(_M_TOP_PAD, 64 * 2**20)
            mallopt(_M_MMAP_THRESHOLD, 16 * 2**20)
