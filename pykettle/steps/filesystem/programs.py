"""Starts a program as Java's Runtime.exec does: with no shell."""

import os
import signal
import subprocess
from contextlib import ExitStack, suppress

from pykettle.engine import Step
from pykettle.errors import KettleError


def start_program(
    step: Step, words: list[str], cleanup: ExitStack, stdin: int = subprocess.DEVNULL, stderr: int = subprocess.PIPE
) -> "subprocess.Popen[bytes]":
    """A stop ends it and its children, and so does `cleanup` if it still runs."""
    if not words:
        raise KettleError("the command is empty")
    step.run.permit("command", " ".join(words))
    program = subprocess.Popen(
        words, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, cwd=step.path("."), start_new_session=True
    )

    def end() -> None:
        with suppress(OSError):
            if os.name == "nt":
                program.kill()
            elif program.returncode is None:
                os.killpg(program.pid, signal.SIGKILL)

    cleanup.enter_context(program)
    cleanup.callback(end)
    cleanup.enter_context(step.stop.on_stop(end))
    return program
