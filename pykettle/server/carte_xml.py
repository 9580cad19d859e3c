"""Carte's answers."""

import base64
import gzip
import os
import platform
import time
from collections.abc import Iterable
from http import HTTPStatus

import psutil
from fastapi import Response
from lxml import etree

from pykettle.engine.result import Counters
from pykettle.model.xml import Element
from pykettle.server.records import GOING, RunRecord, State, StepCounts, Totals
from pykettle.server.watch import UNFIT

_NO_RESULT = Totals(ok=False, errors=1, exit_status=0, files_retrieved=0, entry_number=0, lines=Counters())


def response(root: Element, status: int = HTTPStatus.OK) -> Response:
    return Response(
        etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True), status, media_type="text/xml"
    )


def web_result(result: str, message: str, id: int | None = None, status: int = HTTPStatus.OK) -> Response:
    return response(_element("webresult", result=result, message=message, id=id), status)


def run_status(run: RunRecord, start: int = 0, log: str = "", whole_log: str = "") -> Element:
    word = "job" if run.kind == "job" else "trans"
    packed = base64.b64encode(gzip.compress(log.encode(), 1)).decode()
    status = _element(
        f"{word}status",
        **{f"{word}name": run.name},
        id=run.id,
        status_desc=_description(run),
        error_desc=run.message if _has_errors(run) else "",
        log_date=(run.started or run.submitted).astimezone().strftime("%Y/%m/%d %H:%M:%S.%f")[:-3],
        logging_string=f"<![CDATA[{packed}]]>",  # as text, so that it is escaped: clients expect that
        first_log_line_nr=start,
        last_log_line_nr=run.log_lines,
    )
    if word == "trans":
        status.append(_element("paused", text=False))
        status.append(_element("stepstatuslist", [_step_status(run, step) for step in run.steps]))
    if run.state not in GOING:
        status.append(_result(run, whole_log))
    return status


def server_status(jobs: list[RunRecord], transformations: list[RunRecord]) -> Element:
    memory, process = psutil.virtual_memory(), psutil.Process()
    return _element(
        "serverstatus",
        [
            _element("transstatuslist", map(run_status, transformations)),
            _element("jobstatuslist", map(run_status, jobs)),
        ],
        statusdesc="Online",
        memory_free=memory.available,
        memory_total=memory.total,
        cpu_cores=os.cpu_count(),
        cpu_process_time=time.process_time_ns(),
        uptime=round((time.time() - process.create_time()) * 1000),
        thread_count=process.num_threads(),
        load_avg=psutil.getloadavg()[0],
        os_name=platform.system(),
        os_version=platform.release(),
        os_arch=platform.machine(),
    )


def _has_errors(run: RunRecord) -> bool:
    """To Carte, a job that ends false without an error has simply finished."""
    if run.state is State.FAILED:
        return not (run.kind == "job" and run.status == 1 and run.result and not run.result.errors)
    return run.state in (State.CRASHED, State.INTERRUPTED)


def _description(run: RunRecord) -> str:
    if run.state in GOING:
        return "Running"
    return (
        "Stopped" if run.state in (State.STOPPED, State.INTERRUPTED) else "Finished"
    ) + " (with errors)" * _has_errors(run)


def _step_status(run: RunRecord, step: StepCounts) -> Element:
    stopped = run.state not in (*GOING, State.SUCCEEDED)
    return _element(
        "stepstatus",
        stepname=step.step,
        copy=0,
        **{f"lines{name.title()}": count for name, count in vars(step.counters).items() if name != "deleted"},
        errors=int(step.failed),
        statusDescription="Running" if run.state in GOING else "Stopped" if stopped else "Finished",
        seconds=round(step.seconds, 1),
        speed=f"{step.counters.rows / step.seconds:,.0f}" if step.seconds else "-",
        priority="-",
        stopped=stopped,
        paused=False,
    )


def _result(run: RunRecord, log: str) -> Element:
    totals = run.result or _NO_RESULT
    return _element(
        "result",
        **{f"lines_{name}": count for name, count in vars(totals.lines).items()},
        nr_errors=totals.errors or int(_has_errors(run)),
        nr_files_retrieved=totals.files_retrieved,
        entry_nr=totals.entry_number,
        result=run.state is State.SUCCEEDED,
        exit_status=totals.exit_status,
        is_stopped=run.state in (State.STOPPED, State.INTERRUPTED),
        log_text=log,
        elapsedTimeMillis=round((run.ended - run.started).total_seconds() * 1000) if run.ended and run.started else 0,
    )


def _element(tag: str, children: Iterable[Element] = (), /, text: object = None, **values: object) -> Element:
    element = etree.Element(tag)
    if text not in (None, ""):
        element.text = "NY"[text] if isinstance(text, bool) else UNFIT.sub("\ufffd", str(text))
    element.extend([*(_element(name, text=value) for name, value in values.items()), *children])
    return element
