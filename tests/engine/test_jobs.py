import threading
import tracemalloc
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from pykettle import Hooks
from pykettle.engine.scope import DEEPEST
from pykettle.entries.control.start import Schedule, Start
from pykettle.errors import Status
from tests.job_kit import assign, call, echo_variable, failure, falsehood, give_rows, said, say
from tests.kit import entry, fields, grid, step


@pytest.fixture
def lab(plain_lab):
    return plain_lab


def test_branches_run_depth_first_and_a_join_runs_once_for_each(lab):
    hops = [("START", "a"), ("a", "b"), ("a", "c"), ("b", "d"), ("c", "d"), ("a", "off", "disabled")]
    assert lab.run(lab.job(*map(say, "abcd"), entry("off", "NoSuchEntry"), hops=hops)).ok
    assert said(lab) == list("abdcd")
    finished = [line for line in lab.log if line.startswith("Finished job entry")]
    assert finished == [f"Finished job entry [{name}] (result=[true])" for name in "dbdca"]


@pytest.mark.parametrize(
    ("first", "then", "ok"),
    [
        (failure, entry("then", "SUCCESS"), True),
        (failure, say("then"), False),  # it keeps the count of errors
        (falsehood, say("then"), True),
        (falsehood, entry("then", "SPECIAL", dummy=True), False),
        (failure, entry("then", "DELAY"), False),
        (failure, entry("then", "MSGBOX_INFO"), False),
    ],
)
def test_the_last_entry_decides(lab, first, then, ok):
    job = lab.job(first("first"), then, hops=[("START", "first"), ("first", "then", "failure")])
    assert lab.run(job).ok is ok


@pytest.mark.parametrize(("order", "ok"), [(("bad", "good"), True), (("good", "bad"), False)])
def test_the_last_branch_decides(lab, order, ok):
    assert lab.run(lab.job(failure("bad"), say("good"), hops=[("START", name) for name in order])).ok is ok


@pytest.mark.parametrize(("branch", "ok"), [(falsehood, True), (failure, False)])
@pytest.mark.parametrize("order", ["xy", "yx"])
def test_parallel_branches_fail_the_job_only_by_errors(lab, branch, ok, order):
    hops = [("START", "fork"), *(("fork", name) for name in order)]
    assert lab.run(lab.job(say("fork", parallel=True), branch("x"), say("y"), hops=hops)).ok is ok
    assert said(lab) == ["fork", "y"]


def test_parallel_branches_run_at_once(lab):
    class Meeting(Hooks):
        barrier = threading.Barrier(3)

        def entry_started(self, entry):
            if entry.name in "xyz":
                self.barrier.wait(30)

    hops = [("START", "fork"), *(("fork", name) for name in "xyz")]
    assert lab.run(lab.job(say("fork", parallel=True), *map(say, "xyz"), hops=hops), {"hooks": [Meeting()]}).ok


def test_abort_stops_only_its_own_job(lab):
    hops = [("START", "abort"), ("START", "never")]
    lab.job(entry("abort", "ABORT", message="no ${WHAT}"), say("never"), hops=hops, name="child")
    job = lab.job(call("child.kjb"), say("after"), hops=[("START", "child.kjb"), ("child.kjb", "after", "failure")])
    assert lab.run(job, variables={"WHAT": "data"}).errors == ["child.kjb, entry [abort]: no data"]
    assert said(lab) == ["after"]


class Turns(Hooks):
    """Sets DONE after so many runs of the entry `body`."""

    def __init__(self, count):
        self.left, self.threads = count, 0

    def entry_finished(self, entry, result):
        self.left -= entry.name == "body"
        self.threads = max(self.threads, threading.active_count())
        if not self.left:
            entry.job.variables["DONE"] = "Y"


def loop(lab, **more):
    test = entry("test", "SIMPLE_EVAL", valuetype="variable", variablename="DONE", successwhenvarset=True)
    return lab.job(say("body", **more), test, hops=[("START", "body"), ("body", "test"), ("test", "body", "failure")])


def test_a_long_loop_keeps_no_more_than_a_pointer_for_each_entry(lab):
    def peak(turns):
        tracemalloc.start()
        assert lab.run(loop(lab), {"hooks": [Turns(turns)], "log": []}).ok
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)
    assert peak(6000) - peak(1000) < 5000 * 32


def test_a_loop_through_a_parallel_entry_piles_up_no_threads(lab):
    before, turns = threading.active_count(), Turns(300)
    assert lab.run(loop(lab, parallel=True), {"hooks": [turns]}).ok
    assert turns.threads < before + 5


def test_a_job_that_calls_itself_ends_at_the_limit_whatever_its_hops(lab):
    hops = [("START", "say"), ("say", "one"), ("one", "two", "always")]
    outcome = lab.run(lab.job(say("say"), call("main.kjb", "one"), call("main.kjb", "two"), hops=hops))
    assert outcome.status is Status.FAILED
    assert f"more than {DEEPEST} levels deep" in outcome.errors[0]
    assert len(said(lab)) == DEEPEST + 1


def test_start_repeats_until_the_job_is_stopped(lab):
    start = entry("START", "SPECIAL", start=True, repeat=True, schedulerType=1, intervalSeconds=0)
    test = entry("test", "SIMPLE_EVAL", valuetype="variable", variablename="N", comparevalue="xxx")
    job = lab.job(start, assign("grow", "ROOT_JOB", N="${N}x"), test, entry("end", "ABORT"))
    assert lab.run(job, variables={"N": ""}).variables["N"] == "xxx"


@pytest.mark.parametrize(
    ("settings", "hours"),
    [
        ({"schedule": Schedule.INTERVAL, "interval_minutes": 59, "interval_seconds": 60}, 1),
        ({"schedule": Schedule.DAILY, "hour": 12}, 2),
        ({"schedule": Schedule.DAILY, "hour": 10}, 23),  # the clocks go forward that night
        ({"schedule": Schedule.WEEKLY, "hour": 10, "weekday": 1}, 47),
        ({"schedule": Schedule.WEEKLY, "hour": 9, "weekday": 6}, 7 * 24 - 2),
        ({"schedule": Schedule.MONTHLY, "hour": 10, "day_of_month": 1}, 47),
        ({"schedule": Schedule.MONTHLY, "hour": 10, "day_of_month": 30}, 31 * 24 - 1),
    ],
)
def test_the_schedule(settings, hours):
    saturday = datetime(2024, 3, 30, 10, 0, 15, tzinfo=ZoneInfo("Europe/Berlin"))
    assert Start(**settings).seconds_after(saturday) == hours * 3600


@pytest.mark.parametrize(
    "waiting",
    [
        entry("START", "SPECIAL", start=True, schedulerType=1, intervalMinutes=60),
        entry("wait", "DELAY", maximumTimeout=1, scaletime=2),
        entry("wait", "WAIT_FOR_FILE", filename="never.txt"),
    ],
)
def test_a_stop_ends_a_wait(lab, waiting):
    began = threading.Event()

    class Beginning(Hooks):
        def entry_started(self, entry):
            if entry.name == waiting["name"]:
                began.set()

    execution = lab.load(lab.job(waiting, say("never")), hooks=[Beginning()]).start()
    began.wait(30)
    execution.stop()
    assert execution.wait(30).stopped
    assert not said(lab)


@pytest.mark.parametrize(
    ("parameters", "pass_all", "transformation_sees", "job_sees"),
    [
        ([], True, "outer|outer|outer", "outer|default|outer"),
        ([], False, "default|default|${PLAIN}", "default|default|outer"),
        ([("P", "given"), ("PLAIN", "${P}!")], False, "given|default|given!", "given|default|outer"),
        ([("V", "")], False, "default|outer|${PLAIN}", "default|default|outer"),
    ],
)
def test_what_a_child_inherits(lab, parameters, pass_all, transformation_sees, job_sees):
    declared, text = {"P": "default", "V": "default"}, "${P}|${V}|${PLAIN}"
    echo_variable(lab, text, parameters=declared)
    lab.job(say("say", text), name="child", parameters=declared)
    calls = [call(file, parameters=parameters, pass_all=pass_all) for file in ("child.ktr", "child.kjb")]
    outcome = lab.run(lab.job(assign("set", V="outer", PLAIN="outer"), *calls, parameters={"P": "outer"})).check()
    assert (outcome.variables["SEEN"], said(lab)) == (transformation_sees, [job_sees])


@pytest.mark.parametrize(
    ("scope", "seen"),
    [("CURRENT_JOB", "x${V}${V}"), ("PARENT_JOB", "xx${V}"), ("ROOT_JOB", "xxx"), ("JVM", "xxx")],
)
def test_variable_scopes(lab, scope, seen):
    lab.job(assign("set", scope, V="x"), say("say", "${V}"), name="inner")
    lab.job(call("inner.kjb"), say("say", "${V}"), name="middle")
    lab.run(lab.job(call("middle.kjb"), say("say", "${V}"))).check()
    assert "".join(said(lab)) == seen


def test_a_scope_that_is_not_there_fails_after_the_nearer_ones_are_set(lab):
    outcome = lab.run(lab.job(assign("set", "PARENT_JOB", V="x")))
    assert "cannot set the variable V in the parent job" in outcome.errors[0]
    assert outcome.variables["V"] == "x"


def test_set_variables_first_empties_what_it_set_in_the_current_job_before(lab):
    lab.job(assign("set", V="${V}+"), say("say", "${V}"), name="child")
    lab.run(lab.job(call("child.kjb", "one"), call("child.kjb", "two")), variables={"V": "a"}).check()
    assert said(lab) == ["a+", "+"]


def test_for_every_row_stops_at_the_first_failure(lab):
    test = entry("test", "SIMPLE_EVAL", fieldname="id", successcondition="different", comparevalue="b")
    lab.job(say("say", "${ID}"), test, name="child", parameters={"ID": ""})
    each = call("child.kjb", parameters=[("ID", "", "id")], exec_per_row=True)
    assert not lab.run(lab.job(give_rows(lab, "id", "a", "b", "c"), each)).ok
    assert said(lab) == ["a", "b"]


def test_result_rows_stay_until_replaced_or_cleared(lab):
    echo_variable(lab, "x")
    rows = give_rows(lab, "id", "a")
    assert lab.run(lab.job(rows, call("child.ktr"))).rows == [{"id": "a"}]
    assert lab.run(lab.job(rows, give_rows(lab, "id", name="none"))).rows == []
    assert lab.run(lab.job(rows, call("child.ktr", clear_rows=True))).rows == []


@pytest.mark.parametrize(
    "log", [{"trans-log-table": fields({"id": "LINES_WRITTEN", "subject": "grid"})}, {"write": "grid"}]
)
def test_the_log_settings_name_the_steps_that_count(lab, log):
    lab.transformation(grid("grid", "id", "a", "b"), step("end", "Dummy"), name="child", info={"log": log})
    lines = lab.run(lab.job(call("child.ktr"))).result.lines
    assert (lines.written, lines.read) == (2, 0)


def test_an_entry_logs_to_its_own_file_at_its_own_level(lab):
    lab.job(say("detail", loglevel="Detailed"), failure("bad"), name="child")
    logged = {"set_logfile": True, "logfile": f"{lab.folder}/logs/run", "logext": "txt", "add_date": True}
    child = call("child.kjb", loglevel="Detailed", create_parent_folder=True, **logged)
    outcome = lab.run(lab.job(say("outside"), child), {"clock": lambda: 86400.0})
    assert outcome.files == [lab.folder / "logs/run_19700102.txt"]
    text = outcome.files[0].read_text()
    assert ("@detail" in text, "missing.ktr" in text, "@outside" in text) == (True, True, False)


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"slave_server_name": "far"}, "'far'"),
        ({"cluster": True}, "cluster"),
        ({"run_configuration": "Spark"}, "Spark"),
    ],
)
def test_running_elsewhere_is_refused(lab, settings, named):
    echo_variable(lab, "x")
    outcome = lab.run(lab.job(say("never"), call("child.ktr", **settings)))
    assert (outcome.status, said(lab)) == (Status.UNSUPPORTED, [])
    assert named in outcome.errors[0]


def test_a_run_configuration_that_the_job_defines_as_local_runs(lab):
    echo_variable(lab, "x")
    attribute = {"key": "mine", "value": '{"children": [{"id": "local", "value": "Y"}]}'}
    job = lab.job(call("child.ktr", run_configuration="mine"), attributes={"group": {"attribute": attribute}})
    assert lab.run(job).ok


def test_a_grandchild_is_refused_before_anything_runs_if_its_name_is_known(lab):
    lab.transformation(step("odd", "NoSuchStep"), name="odd")
    lab.job(call("${NAME}.ktr"), name="child", parameters={"NAME": ""})
    outcome = lab.run(lab.job(say("first"), call("child.kjb", parameters=[("NAME", "odd")])))
    assert (outcome.status, said(lab)) == (Status.UNSUPPORTED, [])
    outcome = lab.run(lab.job(say("first"), assign("set", LATE="odd"), call("${LATE}.ktr")))
    assert (outcome.status, said(lab)) == (Status.UNSUPPORTED, ["first"])


def test_children_by_repository_path(lab):
    by_name = entry("child", "JOB", specification_method="rep_name", directory="/ETL/daily", jobname="Load")
    job = lab.job(by_name)
    lab.job(say("say", "${Internal.Entry.Current.Directory}"), call("../child.ktr"), name="etl/daily/load")
    echo_variable(lab, "${Internal.Transformation.Repository.Directory}", name="etl/child")
    assert "set repository = " in lab.run(job).errors[0]
    (lab.folder / "pykettle.toml").write_text('repository = "."')
    assert (lab.run(job).check().variables["SEEN"], said(lab)) == ("/etl", ["/etl/daily"])
