import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress

import psutil
import pytest
from distributed import Client

from pykettle.cluster import spread
from pykettle.migrate.conversion import convert
from pykettle.migrate.survey import kettle_files
from tests.database.test_log_tables import info, make, tables
from tests.job_kit import give_rows
from tests.kit import entry, fields, grid, step

HERE = "${Internal.Entry.Current.Directory}"


@contextmanager
def dask_cluster(folder):
    """A real scheduler and two worker processes on loopback. Gives the scheduler's address."""
    common = [
        "--host",
        "127.0.0.1",
        "--scheduler-file",
        folder / "scheduler.json",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    worker = ["distributed.cli.dask_worker", "--no-nanny", "--nthreads", "1", "--local-directory", folder]
    commands = [["distributed.cli.dask_scheduler", "--port", "0"], worker, worker]
    processes = [
        subprocess.Popen([sys.executable, "-m", *each, *common], cwd=folder, stderr=subprocess.DEVNULL)
        for each in commands
    ]
    try:
        with Client(scheduler_file=folder / "scheduler.json", set_as_default=False, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("dask")) as address:
        yield address


def looping_job(lab, pages, *turn):
    """A job whose entry "each" runs these entries for every page, which they see as ${PAGE}."""
    lab.transformation(grid("pages", "page", *pages), step("keep", "RowsToResult"), name="pages")
    lab.job(*turn, name="turn", parameters={"PAGE": ""})
    parameters = {"parameter": {"name": "PAGE", "stream_name": "page"}}
    each = entry("each", "JOB", filename=f"{HERE}/turn.kjb", exec_per_row=True, parameters=parameters)
    return lab.job(
        entry("list", "TRANS", filename=f"{HERE}/pages.ktr"),
        each,
        entry("after", "WRITE_TO_LOG", logmessage="last ${LAST}"),
    )


def shell(script):
    return entry("shell", "SHELL", insertScript=True, script=script)


def start(lab, job, **where):
    flow = lab.load(job)
    spread(flow, ["each"], **where)
    return flow.start()


def test_logs_counters_variables_and_files_come_back_as_in_a_local_run(plain_lab, scheduler):
    lab = plain_lab
    write = step("write", "TextFileOutput", file={"name": f"{HERE}/out-${{PAGE}}", "add_to_result_filenames": True})
    lab.transformation(grid("in", "a", 1, 2), write, name="copy")
    last = entry(
        "set",
        "SET_VARIABLES",
        replacevars=True,
        fields=fields({"variable_name": "LAST", "variable_value": "${PAGE}", "variable_type": "ROOT_JOB"}),
    )
    job = looping_job(lab, range(5), entry("copy", "TRANS", filename=f"{HERE}/copy.ktr"), last)
    local = lab.run(job)
    local_log, lab.log = lab.log, []
    remote = start(lab, job, scheduler=scheduler).wait(120).check()
    assert sorted(lab.log) == sorted(local_log) and "last 4" in lab.log
    assert (remote.counters, remote.files, remote.variables) == (local.counters, local.files, local.variables)
    assert remote.counters["copy", "write"].read == 10 and len(remote.files) == 5


def test_the_files_travel_with_the_work(plain_lab, scheduler):
    plain_lab.transformation(grid("in", "a", 1), name="child")
    remove = shell(f"rm -f {plain_lab.folder}/*.k??")
    job = looping_job(plain_lab, range(3), remove, entry("child", "TRANS", filename=f"{HERE}/child.ktr"))
    assert start(plain_lab, job, scheduler=scheduler).wait(120).check().counters["child", "in"].written == 3


def test_the_first_failure_stops_what_has_not_started(plain_lab, scheduler):
    job = looping_job(plain_lab, range(100), shell(f"touch {plain_lab.folder}/ran-${{PAGE}}; test ${{PAGE}} != 1"))
    assert not start(plain_lab, job, scheduler=scheduler).wait(120).ok
    assert 1 <= len(list(plain_lab.folder.glob("ran-*"))) <= 10


def test_a_stop_reaches_the_workers(plain_lab, scheduler):
    execution = start(
        plain_lab,
        looping_job(plain_lab, range(9), shell(f"touch {plain_lab.folder}/begun; sleep 100")),
        scheduler=scheduler,
    )
    while not (plain_lab.folder / "begun").exists():
        time.sleep(0.02)
    execution.stop()
    assert execution.wait(60).stopped


def test_a_run_whose_worker_is_killed_fails_by_name_and_is_not_repeated(plain_lab, tmp_path_factory):
    folder = plain_lab.folder
    tell_worker = f"echo $PPID > {folder}/pid.new; mv {folder}/pid.new {folder}/pid; sleep 3"
    script = f"echo ${{PAGE}} >> {folder}/inserted; if [ ${{PAGE}} = 2 ]; then {tell_worker}; fi"
    with dask_cluster(tmp_path_factory.mktemp("dask")) as address:
        execution = start(plain_lab, looping_job(plain_lab, range(4), shell(script)), scheduler=address)
        while not (folder / "pid").exists():
            assert not execution.poll()
            time.sleep(0.02)
        os.kill(int((folder / "pid").read_text()), signal.SIGKILL)
        outcome = execution.wait(120)
    inserted = (folder / "inserted").read_text().split()
    assert not outcome.ok and len(inserted) == len(set(inserted))
    assert any("entry [each]: run 3 of 4 failed: its worker was lost" in error for error in outcome.errors)


def test_a_name_that_is_no_loop_is_refused_before_anything_runs(plain_lab):
    flow = plain_lab.load(looping_job(plain_lab, [1], shell("true")))
    spread(flow, ["list"], workers=1)
    assert flow.run().errors == ["main.kjb: no entry called 'list' runs for every row; these do: each"]


def test_the_paged_copy_on_local_workers(tmp_path):
    example = os.path.join(os.path.dirname(__file__), "../../examples/onetable_A.kjb")
    words = ["--spread", "Copy each page", "--workers", "2", "--param", "ROWS=1000", "--param", "PAGE_SIZE=150"]
    words += [f"--connection={name}=sqlite:///{tmp_path}/{name}.sqlite" for name in ("source", "target")]
    done = subprocess.run([sys.executable, "-m", "pykettle", "run", example, *words], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    with closing(sqlite3.connect(tmp_path / "target.sqlite")) as target:
        assert target.execute("SELECT count(*), sum(id) FROM orders_copy").fetchone() == (1000, 500500)


def test_nothing_is_left_on_the_scheduler(plain_lab, scheduler):
    job = looping_job(plain_lab, range(20), shell("test ${PAGE} != 9"))
    assert not start(plain_lab, job, scheduler=scheduler).wait(120).ok
    with Client(scheduler, set_as_default=False) as client:
        assert client.run_on_scheduler(lambda dask_scheduler: [*dask_scheduler.extensions["events"]._events]) == []


@pytest.mark.parametrize("kind", ["converted", "repository", "shared.xml", "JNDI"])
def test_what_a_child_needs_travels_too(plain_lab, scheduler, tmp_path_factory, monkeypatch, kind):
    lab, database = plain_lab, tmp_path_factory.mktemp("data") / "erp.sqlite"
    connection = {"name": "erp", "type": "SQLITE", "database": database}
    child = {"filename": f"{HERE}/lib/child.ktr"}
    if kind == "repository":
        lab.save("erp.kdb", {"connection": connection})
        (lab.folder / "pykettle.toml").write_text('repository = "."')
        child = {"transname": "child", "directory": "/lib"}
    elif kind == "shared.xml":
        lab.save(".kettle/shared.xml", {"sharedobjects": {"connection": connection}})
        monkeypatch.setenv("KETTLE_HOME", str(lab.folder))
    elif kind == "JNDI":
        (lab.folder / "jdbc.properties").write_text(f"erp/url=jdbc:sqlite:{database}")
        (lab.folder / "pykettle.toml").write_text(f"variables.KETTLE_JNDI_ROOT = '{lab.folder}'")
        connection |= {"access": "JNDI", "database": "erp"}
    read = step("in", "TableInput", connection="erp", sql="SELECT 1 AS a\nUNION SELECT 2")
    lab.transformation(read, name="lib/child", connection=[connection] * (kind in ("converted", "JNDI")))
    job = looping_job(
        lab, range(3), shell(f"find {lab.folder} -type f -delete; true"), entry("child", "TRANS", **child)
    )
    if kind == "converted":
        for file in list(kettle_files([lab.folder])):
            assert convert(file, file.parent, {}).written
            file.unlink()
        job = job.with_name("main.kjb.py")
    assert start(lab, job, scheduler=scheduler).wait(120).check().counters["child", "in"].written == 6


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_a_run_on_local_workers(plain_lab, ending):
    job = looping_job(plain_lab, range(9), shell(f"touch {plain_lab.folder}/begun; sleep 100"))
    command = [sys.executable, "-m", "pykettle", "run", job, "--spread", "each", "--workers", "1"]
    with subprocess.Popen(command, start_new_session=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        while not (plain_lab.folder / "begun").exists():
            assert run.poll() is None
            time.sleep(0.02)
        children = psutil.Process(run.pid).children(recursive=True)
        os.killpg(run.pid, ending)  # as a terminal does
        assert b"Traceback" not in run.communicate(timeout=60)[1]
    for child in children:
        with suppress(psutil.NoSuchProcess):
            assert child.status() == psutil.STATUS_ZOMBIE or child.wait(10) is None


def test_children_on_workers_write_their_log_tables(plain_lab, scheduler, sqlite):
    make(sqlite, "job", "trans")
    sqlite.execute("INSERT INTO job_log (id_job) VALUES (41)")
    note = step("note", "RowsToResult")
    logs = {"info": {"log": tables("trans")}, "connection": sqlite.connection()}
    plain_lab.transformation(info("job batch ID"), note, name="child", **logs)
    each = entry("each", "TRANS", filename=f"{HERE}/child.ktr", exec_per_row=True)
    rows = give_rows(plain_lab, "a", 1, 2, 3)
    job = plain_lab.job(rows, each, connection=sqlite.connection(), pass_batchid=True, **tables("job"))
    outcome = start(plain_lab, job, scheduler=scheduler).wait(120).check()
    assert sqlite.rows("trans_log", "id_batch, status") == [(0, "end"), (1, "end"), (2, "end")]
    assert outcome.rows == [{"f0": 42}]
