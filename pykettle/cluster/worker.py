"""A local worker's process. It ends with its standard input, and so with the run, however that ends."""

import asyncio
import logging
import os
import sys
import tempfile
import time
from contextlib import suppress

from distributed import Worker

from pykettle.cluster.turn import closing_signal

_SECONDS_TO_STOP = 2


async def work(scheduler: str) -> None:
    with tempfile.TemporaryDirectory(prefix="pykettle-worker-") as folder, suppress(OSError):
        local = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0", "local_directory": folder}
        worker = Worker(scheduler, nthreads=1, memory_limit=0, **local)  # type: ignore[arg-type]
        starting = asyncio.ensure_future(worker)
        await asyncio.to_thread(sys.stdin.read)
        starting.cancel()
        closing_signal(worker).set()
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while worker.active_threads and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
    os._exit(0)  # Dask would take seconds to say goodbye to a scheduler that may be gone


if __name__ == "__main__":
    logging.disable()
    asyncio.run(work(sys.argv[1]))
