"""The queue, and what happens when a run or the server dies."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.server.kit import Served, is_gone, stock, until


def shell_run(served):
    """A run that waits in a shell script, and its processes, the run's own first."""
    id = served.waiting(served.start(file="shell.kjb"))
    worker = next(each for each in psutil.Process(served.process.pid).children() if each.children())
    until(lambda: "sleep" in [each.name() for each in worker.children(recursive=True)])
    return id, [worker, *worker.children(recursive=True)]


def test_the_queue_keeps_its_order_and_its_limits(tmp_path):
    with Served(stock(tmp_path / "root", "max_runs = 1\nmax_queued = 2")) as served:
        first = served.waiting(served.start(file="slow.kjb"))
        second, third = served.start(file="etl/hello.kjb"), served.start(file="slow.kjb")
        assert served.call("runs", {"file": "slow.kjb"}).status_code == 429
        assert [served.run(id)["state"] for id in (first, second, third)] == ["running", "queued", "queued"]
        assert [served.stop(third)[key] for key in ("state", "started")] == ["stopped", None]
        assert served.stop(first)["ended"] <= served.ended(second)["started"]


def test_a_crash_takes_only_its_own_run(root):
    with Served(root) as served:
        id, processes = shell_run(served)
        served.run(id, wait=2.5)  # the server notes a run's programs once a second
        processes[0].kill()
        run = served.ended(id)
        assert (run["state"], "signal 9" in run["message"], "waiting" in served.log(id)) == ("crashed", True, True)
        until(lambda: all(map(is_gone, processes)))
        for spare in served.descendants():
            spare.kill()
            until(lambda: is_gone(spare))  # noqa: B023
        assert served.ended(served.start(file="etl/hello.kjb"))["state"] == "succeeded"


def test_a_run_that_does_not_answer_is_killed(served):
    id, processes = shell_run(served)
    processes[0].suspend()
    assert served.stop(id)["state"] == "stopped"
    until(lambda: all(map(is_gone, processes)))


def test_after_kill_9_nothing_goes_on_and_the_history_is_whole(root):
    with Served(root) as served:
        done = served.ended(served.start(file="同步.kjb"))
        stuck, (stuck_process, *_) = shell_run(served)
        stuck_family = [stuck_process, *stuck_process.children(recursive=True)]
        going, queued = served.waiting(served.start(file="shell.kjb")), served.start(file="slow.kjb")
        others = set(served.descendants()) - set(stuck_family)
        stuck_process.suspend()
        served.process.kill()
        until(lambda: all(map(is_gone, others)))
    with Served(root, tokens=served.tokens) as again:
        assert again.run(done["id"]) == done
        until(lambda: all(map(is_gone, stuck_family)))
        assert {again.run(id)["state"] for id in (stuck, going, queued)} == {"interrupted"}
        assert "waiting" in again.log(going)
        assert [diagram["running"] for diagram in again.run(going)["diagrams"]] == [False]


def test_a_signal_stops_the_runs_and_a_second_server_is_refused(root):
    with Served(root) as served:
        ids = [served.waiting(served.start(file="slow.kjb")), *(served.start(file="slow.kjb") for _ in range(2))]
        second = Served(root, tokens={})
        assert (second.process.wait(120), "another pykettle server" in second.printed) == (1, True)
        processes = served.descendants()
        served.process.send_signal(signal.SIGINT)
        assert served.process.wait(60) == 0
        assert all(map(is_gone, processes))
    with Served(root, tokens=served.tokens) as again:
        assert {again.run(id)["message"] for id in ids} == {"The server was shut down."}


def test_twenty_clients_at_once(served):
    """Each run costs a process, so this makes 20. PYKETTLE_TEST_RUNS=200 makes more."""

    def client(number):
        file = "failing.kjb" if number % 4 == 0 else "etl/hello.kjb"
        return served.start(file=file, values={"DAY": f"<{number}>"})

    with ThreadPoolExecutor(20) as clients:
        ids = list(clients.map(client, range(int(os.environ.get("PYKETTLE_TEST_RUNS", 20)))))
    for number, id in enumerate(ids):
        state, logged = ("failed", "no good") if number % 4 == 0 else ("succeeded", f"@day <{number}>")
        run = served.ended(id)
        assert (run["state"], run["choices"], logged in served.log(id)) == (state, {"DAY": f"<{number}>"}, True)
