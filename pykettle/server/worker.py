"""The process of one run. It reads an order from its standard input, and writes reports, a line of JSON each.

The end of its input means stop. That is how the server asks for it, and also what the server's death looks like.
"""

import gc
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from pykettle.api import Execution, Outcome
from pykettle.api.flow import flow_of
from pykettle.engine.log import Level, LogLine
from pykettle.engine.project import project_options
from pykettle.errors import KettleError, Status, explain
from pykettle.model.repository import Repository
from pykettle.server.process import kill_all
from pykettle.server.records import Ending, Order, Report, State, Totals
from pykettle.server.watch import Watch, storable

_SECONDS_BETWEEN_REPORTS = 0.25
_SECONDS_TO_STOP = 2


def carry_out(order: Order, stop: threading.Event, send: Callable[[Report], None]) -> None:
    watch = Watch(order)
    try:
        execution = _start(order, watch)
    except (KettleError, OSError) as error:
        message = watch.secrets.hide(explain(error))
        watch.log.write(LogLine(time.time(), Level.ERROR, "pykettle", message))
        status = Status.NOT_LOADED if order.path.suffix.lower() == ".kjb" else Status.FAILED
        ending, counts = Ending(state=State.FAILED, status=status, message=storable(message)), {}
    else:
        outcome = _wait(execution, stop, lambda: send(watch.report(execution.counters())))
        ending = _ending(outcome) if outcome else Ending(state=State.STOPPED, status=Status.FAILED)
        counts = execution.counters()
    report = watch.report(counts, is_final=True)
    report.ending = ending
    send(report)


def _start(order: Order, watch: Watch) -> Execution:
    flow = flow_of(order.path, project_options(order.path))
    flow.options.secrets += order.passwords + order.secrets
    flow.options.hooks.append(watch)
    if order.repository:
        flow.options.repository = Repository(order.repository)
    declared = {parameter.name for parameter in flow.definition.parameters}
    variables = {name: value for name, value in order.values.items() if name not in declared}
    return flow.start(params=order.values, variables=variables, level=order.level, log=watch.log.write)


def _wait(execution: Execution, stop: threading.Event, report: Callable[[], None]) -> Outcome | None:
    """None if it was told to stop and did not in time."""
    while not stop.is_set():
        with suppress(TimeoutError):
            return execution.wait(_SECONDS_BETWEEN_REPORTS)
        report()
    execution.stop()
    with suppress(TimeoutError):
        return execution.wait(_SECONDS_TO_STOP)
    kill_all(psutil.Process().children(recursive=True))
    return None


def _ending(outcome: Outcome) -> Ending:
    state = State.SUCCEEDED if outcome.ok else State.STOPPED if outcome.stopped else State.FAILED
    message = (outcome.errors or ["The job ended false."])[-1] if state is State.FAILED else ""
    result = Totals.model_validate(outcome.result, from_attributes=True)
    return Ending(state=state, status=outcome.status, message=storable(message), result=result)


def main() -> None:
    # The pipes move aside, so that nothing that the run prints or reads can touch them.
    orders, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    if not (line := orders.readline()).endswith(b"\n"):
        return
    stop = threading.Event()

    def listen() -> None:
        orders.read()
        stop.set()

    def send(report: Report) -> None:
        if report != Report():
            with suppress(OSError):  # the server is gone, and the run is about to stop
                reports.write(report.model_dump_json().encode() + b"\n")
                reports.flush()

    threading.Thread(target=listen, daemon=True).start()
    carry_out(Order.model_validate_json(line), stop, send)


if __name__ == "__main__":
    gc.set_threshold(200_000, 20, 20)  # as for the command line
    try:
        main()
    except BaseException:
        sys.excepthook(*sys.exc_info())
        os._exit(Status.UNEXPECTED)  # without waiting for the run's threads
    os._exit(Status.SUCCESS)
