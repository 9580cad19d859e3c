"""A run's process, as the server sees it."""

import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from pykettle.server.records import Order, Report

SECONDS_TO_END = 4  # a process gives its run two to stop


def kill_all(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):  # psutil also refuses if the id has passed to another process
            process.kill()


def end_orphan(pid: int, born: float) -> None:
    """The process of a dead server ends by itself, unless it is stuck or the server died just now."""
    with suppress(psutil.Error):
        if abs((process := psutil.Process(pid)).create_time() - born) > 1:
            return
        deadline = time.monotonic() + SECONDS_TO_END
        while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
            time.sleep(0.05)
        kill_all([*process.children(recursive=True), process])


class Worker:
    """Starts at once, does its imports, and waits for its one order."""

    def __init__(self, root: Path) -> None:
        # -P keeps the root's .py files from standing in for modules; a session of its own keeps Ctrl-C from it.
        command, pipe = [sys.executable, "-P", "-m", "pykettle.server.worker"], subprocess.PIPE
        self._process = psutil.Popen(command, cwd=root, stdin=pipe, stdout=pipe, start_new_session=True)
        self.identity = self._process.pid, self._process.create_time()
        self._children: list[psutil.Process] = []
        self._input_lock = threading.Lock()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def reports(self, order: Order) -> Iterator[Report]:
        with self._input_lock, suppress(OSError, ValueError):  # it has died, or been stopped already
            self._process.stdin.write(order.model_dump_json().encode() + b"\n")
            self._process.stdin.flush()
        for line in self._process.stdout:
            if line.endswith(b"\n"):  # else it died while writing
                yield Report.model_validate_json(line)

    def note_children(self) -> None:
        """Once it has crashed, nothing tells which programs were its own."""
        with suppress(psutil.Error):
            if (children := self._process.children(recursive=True)) or self.is_alive:
                self._children = children

    def stop(self) -> None:
        timer = threading.Timer(SECONDS_TO_END, self.kill)
        timer.daemon = True
        timer.start()
        with self._input_lock, suppress(OSError):
            self._process.stdin.close()

    def kill(self) -> None:
        if self.is_alive:
            self.note_children()
            kill_all([self._process, *self._children])

    def close(self, ended_well: bool) -> str:
        """Leaves nothing of it behind, and tells how it ended."""
        if not ended_well:
            self.kill()
            kill_all(self._children)
        with self._input_lock, suppress(OSError), self._process:
            pass
        status = self._process.wait()
        return f"{signal.strsignal(-status)} (signal {-status})" if status < 0 else f"exit status {status}"
