"""Runs a command and measures its process.

A child's peak memory starts from its parent's, so the parent is this file, run as a small process of its own.
"""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self):
        return f"{self.wall:7.2f} s {self.cpu:7.2f} CPU s {self.megabytes:5.0f} MB"


class Failed(Exception):
    pass


def environment(folder):
    """The same for both programs, and free of the user's kettle.properties."""
    return os.environ | {"TZ": "UTC", "LC_ALL": "C.UTF-8", "KETTLE_HOME": str(folder)}


def measure(command, folder):
    launcher = [sys.executable, "-S", __file__, *map(str, command)]
    with (folder / "last.log").open("w+", errors="replace") as log:
        done = subprocess.run(launcher, cwd=folder, env=environment(folder), stdout=subprocess.PIPE, stderr=log)
        if done.returncode:
            log.seek(0)
            lines = [line.strip() for line in log if line.strip()] or [f"exit status {done.returncode}"]
            raise Failed(next((line for line in lines if "ERROR" in line), lines[-1])[:300])
    return Cost(*map(float, done.stdout.split()))


if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=sys.stderr).pid, 0)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak)
    sys.exit(bool(status))
