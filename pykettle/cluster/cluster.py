"""A run's connection to a Dask scheduler: somebody else's, or its own with local workers."""

import logging
import subprocess
import sys
import threading
from contextlib import ExitStack
from typing import Any

from pykettle.engine.component import Component
from pykettle.errors import KettleError, explain

_SECONDS_TO_CONNECT, _SECONDS_TO_END = 10, 5


class Cluster:
    def __init__(self, workers: int, scheduler: str) -> None:
        self.is_local = not scheduler
        self._size, self._scheduler = workers, scheduler
        self._workers: list[subprocess.Popen[bytes]] = []
        self._client: Any = None
        self._closing, self._lock = ExitStack(), threading.Lock()

    def connect(self, user: Component) -> Any:
        from distributed import Client

        with self._lock:
            if not self._client:
                try:
                    address = self._scheduler or self._start()
                    self._client = user.interruptibly(
                        lambda: Client(address, set_as_default=False, timeout=_SECONDS_TO_CONNECT)
                    )
                except (OSError, ValueError) as error:
                    raise KettleError(f"cannot reach the scheduler {self._scheduler}: {explain(error)}") from None
                self._closing.callback(self._client.close)
        return self._client

    @property
    def has_died_out(self) -> bool:
        return self.is_local and all(worker.poll() is not None for worker in self._workers)

    def close(self) -> None:
        self._closing.close()

    def _start(self) -> str:
        """Dask's own workers would get the terminal's Ctrl-C, and die without stopping what they have started."""
        from distributed import LocalCluster

        local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
        cluster = self._closing.enter_context(LocalCluster(n_workers=0, silence_logs=logging.CRITICAL, **local))
        self._closing.callback(self._end_workers)
        command = [sys.executable, "-P", "-m", "pykettle.cluster.worker", cluster.scheduler_address]
        group = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        for _ in range(self._size):
            worker = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True, creationflags=group)
            self._workers.append(worker)
        return str(cluster.scheduler_address)

    def _end_workers(self) -> None:
        for worker in self._workers:
            try:
                worker.communicate(timeout=_SECONDS_TO_END)  # closes its input
            except subprocess.TimeoutExpired:
                worker.kill()
                worker.wait()
