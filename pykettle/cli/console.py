"""A run as a command: Kettle's log on the standard streams, its closing lines, and signals."""

import signal
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from pykettle.api import Execution, Flow, Level, Outcome
from pykettle.engine.log import Log, LogLine, Secrets
from pykettle.errors import KettleError, Status

_SECONDS_TO_STOP = 1.8


class Console:
    """Writes the log and nothing else, as a scheduler expects."""

    def __init__(self) -> None:
        self._lock = threading.Lock()

    @staticmethod
    def for_output() -> "Console":
        if not sys.stdout.isatty():
            return Console()
        from pykettle.cli.progress import LiveConsole

        return LiveConsole()

    def write(self, line: LogLine) -> None:
        with self._lock, suppress(BrokenPipeError):  # a reader that has left must not fail a load halfway
            stream = sys.stderr if line.level is Level.ERROR else sys.stdout
            stream.write(f"{line}\n")
            stream.flush()

    def begin(self, flow: Flow) -> None:
        pass

    def refresh(self, execution: Execution) -> None:
        pass

    def end(self, outcome: Outcome | None) -> None:
        pass


def load_failure_status(is_job: bool) -> Status:
    return Status.NOT_LOADED if is_job else Status.FAILED


def run_to_end(flow: Flow, console: Console, arguments: Sequence[str], capture: bool = False) -> Outcome:
    """Runs between Kitchen's or Pan's opening and closing lines. Ctrl-C and SIGTERM stop it."""
    flow.options.log.append(console.write)
    program = "Kitchen" if flow.definition.kind == "job" else "Pan"
    log = Log(program, flow.options.level, tuple(flow.options.log), Secrets())
    signalled: list[float] = []
    for number in _stopping_signals():
        signal.signal(number, lambda *_: signalled.append(time.monotonic()))
    began, outcome = time.time(), None
    console.begin(flow)
    try:
        log.minimal("Start of run.")
        outcome = _wait(flow.start(arguments=arguments, capture=capture), console, signalled)
        if outcome.stopped:
            log.error("The run was stopped.")
        _log_closing_lines(log, began, time.time())
    finally:
        console.end(outcome)
    return outcome


def _stopping_signals() -> list[signal.Signals]:
    """A hang-up is one too, unless `nohup` says otherwise: child processes would not get it by themselves."""
    hangs_up = sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL
    return [signal.SIGINT, signal.SIGTERM, *([signal.SIGHUP] if hangs_up else [])]


def _wait(execution: Execution, console: Console, signalled: list[float]) -> Outcome:
    while True:
        with suppress(TimeoutError):
            return execution.wait(0.1)
        console.refresh(execution)
        if signalled:
            execution.stop()
            if time.monotonic() > signalled[0] + _SECONDS_TO_STOP:
                raise KettleError("the run was stopped; a step did not answer in time, and ends with the process")


def _log_closing_lines(log: Log, began: float, ended: float) -> None:
    start, stop = (
        time.strftime("%Y/%m/%d %H:%M:%S", time.localtime(t)) + f".{int(t % 1 * 1000):03}" for t in (began, ended)
    )
    log.minimal("Finished!")
    log.minimal(f"Start={start}, Stop={stop}")
    total = int(ended - began)
    parts = [(total // 86400, "days"), (total // 3600 % 24, "hours"), (total // 60 % 60, "minutes")]
    larger = [f"{count} {unit}" for (count, unit), limit in zip(parts, (86400, 3600, 60), strict=True) if total > limit]
    if larger:
        log.minimal(f"Processing ended after {', '.join(larger)} and {total % 60} seconds ({total} seconds total).")
    else:
        log.minimal(f"Processing ended after {total} seconds.")
