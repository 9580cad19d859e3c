"""What one run costs when its rows cost nothing: a one-row transformation, many times over."""

import subprocess
import sys
import time

import psutil
import requests

from benchmarks.case import Case
from benchmarks.measure import Cost, Failed, environment, measure
from benchmarks.race import PYKETTLE
from benchmarks.workloads import TINY

_API = "import sys, pykettle\nfor _ in range(int(sys.argv[2])): pykettle.run(sys.argv[1]).check()"
_RUNS_FOR_EACH_PROCESS = 50


def tiny_runs(race, count):
    """Yields each way to run, its number of runs, and their cost together."""
    file, _, _ = race.save(Case(TINY), 1)
    processes = max(count // _RUNS_FOR_EACH_PROCESS, 1)
    yield "API", count, measure([sys.executable, "-c", _API, file, count], file.parent)
    yield "server", count, _served(file, count)
    yield "CLI", processes, _repeated([*PYKETTLE, "run", file], file.parent, processes)
    if race.kettle:
        yield "Kettle's Pan", processes, _repeated(race.kettle_command(file), file.parent, processes)


def _repeated(command, folder, count):
    walls, cpus, peaks = zip(*(measure(command, folder) for _ in range(count)), strict=True)
    return Cost(sum(walls), sum(cpus), max(peaks))


def _served(file, count):
    """One run after the other. The memory is that of all the server's processes, at the end."""
    root, start = file.parent, {"env": environment(file.parent), "text": True}
    user = [*PYKETTLE, "user", "add", f"benchmark{time.time_ns()}", "--operator", "--root", root]
    token = subprocess.run(user, check=True, capture_output=True, **start).stdout.strip()
    command = [*PYKETTLE, "serve", root, "--port", "0"]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, **start) as server:
        try:
            if not (url := next((line.split()[-1] for line in server.stdout if line.startswith("Serving")), "")):
                raise Failed("the server did not start")
            session, runs = requests.Session(), url.rstrip("/") + "/api/runs"
            session.trust_env, session.headers["Authorization"] = False, f"Bearer {token}"
            began, cpu_before = time.perf_counter(), _usage(server)[0]
            for _ in range(count):
                run = session.post(runs, json={"file": file.name}).json()
                run = session.get(f"{runs}/{run['id']}", params={"wait": 300}).json()
                if run["state"] != "succeeded":
                    raise Failed(f"a run of the server's is {run['state']}")
            cpu, megabytes = _usage(server)
            return Cost(time.perf_counter() - began, cpu - cpu_before, megabytes)
        finally:
            server.terminate()


def _usage(server):
    family = [each.as_dict(["cpu_times", "memory_info"]) for each in (server, *server.children(recursive=True))]
    return sum(sum(each["cpu_times"][:4]) for each in family), sum(each["memory_info"].rss for each in family) / 2**20
