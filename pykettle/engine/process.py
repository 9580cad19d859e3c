"""Running another program, so that it and all that it starts end when the run is stopped."""

import os
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from pykettle.engine.component import Component
from pykettle.values import conventions

_SECONDS_TO_END = 0.5
_LONGEST_LINE = 2**20


def run_process(
    owner: Component,
    command: str | Sequence[str],
    output: Callable[[str], object],
    errors: Callable[[str], object],
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> int:
    """Gives the exit status, once each line of the two streams has been handed over. Call `permit` first."""
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding=conventions().encoding,
        errors="replace",
        start_new_session=True,
    )
    readers = [
        owner.run.spawn(partial(_read_lines, stream, take), owner.name)
        for stream, take in ((process.stdout, output), (process.stderr, errors))
        if stream
    ]

    def wait() -> int:
        for reader in readers:
            reader.join()
        return process.wait()

    try:
        status = owner.interruptibly(wait)
    except BaseException:
        end_process(process)
        raise
    return status if status >= 0 else 128 - status  # as Java and the shell tell of a signal


def _read_lines(stream: IO[str], take: Callable[[str], object]) -> None:
    with stream:
        while line := stream.readline(_LONGEST_LINE):
            take(line.removesuffix("\n"))


def end_process(process: "subprocess.Popen[Any]") -> None:
    if os.name == "nt":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        return
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(OSError, subprocess.TimeoutExpired):
            os.killpg(process.pid, number)
            process.wait(_SECONDS_TO_END)
